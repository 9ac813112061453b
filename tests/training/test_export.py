"""The exported graphs compute what their PyTorch networks do."""

from pathlib import Path

import numpy as np
import pytest
import torch
from hairpin_data import compute_raw_scores, create_hairpin, create_random_codes

from knotfold_tool import Structure, load_model
from knotfold_tool.models.hybrid.graph import build_graph
from knotfold_tool.models.hybrid.tokens import tokenize
from knotfold_tool.models.transufold import PAD
from knotfold_tool.training.data.batches import collate_samples
from knotfold_tool.training.data.corpus import Record
from knotfold_tool.training.data.samples import Sample
from knotfold_tool.training.stage_weights import read_exported_stages

MODEL_FILES = Path(__file__).parents[1] / "model_files"
TRNA = "GCGGAUUUAGCUCAGUUGGGAGAGCGCCAGACUGAAGAUCUGGAGGUCCUGUGUUCGAUCCACAGAAUUCGCACCA"


def collate_structures(structures, length):
    return collate_samples([(Record.from_structure(s).sample, "") for s in structures], length, {})


@pytest.mark.parametrize("stage", ["specialist", "knotfold", "transufold"])
@torch.no_grad()
def test_padding_does_not_change_probabilities(bundled_networks, stage):
    network, trna = bundled_networks[stage], Structure("tRNA", TRNA)
    tight = network.compute_probabilities(collate_structures([trna], 80))[0, :76, :76]
    loose = network.compute_probabilities(collate_structures([trna, create_hairpin(1)], 128))[0, :76, :76]
    assert tight.max() > 2 * tight.mean()
    torch.testing.assert_close(tight, loose, atol=1e-4, rtol=0)


@pytest.mark.parametrize("length", [9, 77, 300])
@torch.no_grad()
def test_specialist_graph_equals_pytorch(bundled_networks, length):
    model, tokens = load_model(), tokenize(create_random_codes(length))[None]
    # The specialist's graph rounds its activations to eight bits.
    _, probabilities, _ = bundled_networks["specialist"](torch.from_numpy(tokens))
    assert np.abs(model.network(tokens)[1] - probabilities.numpy()).mean() < 0.02


@pytest.mark.parametrize(
    "path", ["hybrid", *(MODEL_FILES / f"format{v}-hybrid.onnx" for v in (1, 2, 3, 4))], ids=str
)
@torch.no_grad()
def test_refiner_of_each_format_is_restored_exactly(path):
    model, sample = load_model(path), Sample.create_background(create_random_codes(60))
    graph = build_graph(model.compute_thermodynamics(sample.build_request()), *model.propose([sample.codes]))
    refiner = read_exported_stages(path)["refiner"].build_network("refiner")
    np.testing.assert_allclose(refiner(*map(torch.from_numpy, graph)), *model.refine([graph]), atol=1e-3)


@pytest.mark.parametrize("name", ["knotfold", "transufold"])
@torch.no_grad()
def test_paper_graph_equals_pytorch(bundled_networks, name):
    batch = collate_structures([Structure("tRNA", TRNA)], 80)
    assert (batch.codes[0, 76:] == PAD).all()
    pairs, actual = compute_raw_scores(load_model(name), Structure("tRNA", TRNA))
    expected = bundled_networks[name].compute_probabilities(batch)[0].numpy()[tuple(pairs.T)]
    assert (expected > 0.5).sum() > 15
    assert np.abs(actual - expected).sum() < 0.05 * expected.sum()
