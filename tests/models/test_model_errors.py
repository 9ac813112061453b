"""A damaged model file and a failed allocation each give one line."""

import numpy as np
import onnx
import onnx.parser
import pytest

from knotfold_tool.models.onnx_session import Network
from knotfold_tool.models.registry import resolve_model_path

HAIRPIN = "GGGGAAAACCCC"


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("format_version", '"two"'),
        ("architecture", "[]"),
        ("max_length", '"long"'),
        ("max_length", "0"),
        ("lambda_at_100", "null"),
        ("reference", "7"),
        ("calibration", '["a"]'),
        ("name", "5"),
        pytest.param("training", "[" * 100_000, id="deep-json"),
        ("refiner", "not base 64"),
        ("refiner", "AAAA"),
        ("energy", "AAAA"),
        ("energy", ""),
    ],
)
def test_damaged_metadata_gives_one_line(cli, save, key, value):
    model = onnx.load(resolve_model_path("hybrid"))
    [entry] = [entry for entry in model.metadata_props if entry.key == key]
    entry.value = value
    path = save(model.SerializeToString(), "damaged.onnx")
    assert "damaged.onnx" in cli("predict", save(HAIRPIN), "--model", path).error


def test_failed_allocation_raises_memory_error():
    graph = (
        '<ir_version: 10, opset_import: ["" : 18]> g (int64[1] n) => (float[N] y) {y = ConstantOfShape(n)}'
    )
    network = Network(onnx.parser.parse_model(graph).SerializeToString(), "cpu")
    assert network(np.array([3]))[0].shape == (3,)
    with pytest.raises(MemoryError):
        network(np.array([2**55]))


def test_memory_error_gives_the_line_that_workflow_engines_match(cli, save, monkeypatch):
    def raise_memory_error(*inputs, threads=1):
        raise MemoryError

    monkeypatch.setattr(Network, "__call__", raise_memory_error)
    result = cli("predict", save(HAIRPIN), "--model", "knotfold")
    assert (result.status, result.error) == (3, "knotfold-tool: error: out of memory")
