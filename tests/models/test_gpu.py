"""The CUDA graph and the choice of device. Without a GPU, the CPU provider runs the converted graph."""

import numpy as np
import onnx.parser
import onnxruntime
import pytest

from knotfold_tool import Predictor, accuracy
from knotfold_tool.models import onnx_session
from knotfold_tool.models.cuda_graph import convert_for_cuda
from knotfold_tool.models.registry import ARCHITECTURES, load_model, resolve_model_path

TRNA = "GCGGAUUUAGCUCAGUUGGGAGAGCGCCAGACUGAAGAUCUGGAGGUCCUGUGUUCGAUCCACAGAAUUCGCACCA"
HAS_CUDA = onnx_session.CUDA in onnxruntime.get_available_providers()


def create_trna_variants(count):
    """Return copies of the tRNA with a few substitutions and one of three lengths."""
    rng = np.random.default_rng(0)
    letters = np.where(rng.random((count, 76)) < 0.04, rng.choice(list("ACGU"), (count, 76)), list(TRNA))
    return ["".join(row[: 76 - number % 3]) for number, row in enumerate(letters)]


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_cuda_graph_gives_the_structures_of_the_cpu(name, monkeypatch):
    if not HAS_CUDA:
        monkeypatch.setattr(onnx_session, "CUDA", onnx_session.CPU)
    cpu_model, sequences = load_model(name, "cpu"), create_trna_variants(6)
    cuda_model = ARCHITECTURES[name](onnx_session.Network(resolve_model_path(name), "cuda"), cpu_model.info)
    actual, expected = (
        Predictor(model, threads=1).predict_many(sequences) for model in (cuda_model, cpu_model)
    )
    assert np.mean([accuracy(a.pairs, b.pairs).f1 for a, b in zip(actual, expected, strict=True)]) > 0.95


def test_float32_graph_is_unchanged():
    graph = (
        '<ir_version: 10, opset_import: ["" : 18]> g (float[2, 2] x) => (float[2, 2] y) {y = MatMul(x, x)}'
    )
    content = onnx.parser.parse_model(graph).SerializeToString()
    assert convert_for_cuda(content) == content


@pytest.mark.skipif(HAS_CUDA, reason="the CUDA provider is installed")
def test_cuda_without_the_provider_gives_the_install_command(cli, save):
    assert "onnxruntime-gpu[cuda,cudnn]" in cli("predict", save(TRNA), "--device", "cuda").error


def test_provider_failure_gives_one_line_and_auto_never_tries_it(cli, save, monkeypatch):
    create_session, events = onnx_session._create_session, []

    def fail_on_cuda(source, provider, threads):
        if provider == onnx_session.CPU:
            return create_session(source, provider, threads)
        events.append("create")
        print("EP Error: raw provider output")
        raise RuntimeError("CUDA failure 100:\nno CUDA-capable device is detected")

    monkeypatch.setattr(onnx_session, "_create_session", fail_on_cuda)
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: [onnx_session.CUDA, onnx_session.CPU])
    monkeypatch.setattr(onnxruntime, "preload_dlls", lambda: events.append("preload"))
    assert not onnx_session.Network(resolve_model_path("knotfold"), "auto").on_gpu and not events
    result = cli("predict", save(TRNA), "--model", "knotfold", "--device", "cuda")
    assert result.out == "" and "--device cuda: the CUDA provider did not start" in result.error
    assert events == ["preload", "create"]
