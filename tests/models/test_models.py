"""The bundled models, and model files of every format version."""

import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from knotfold_tool import InputError, Structure, accuracy, load_model, predict, read_structures
from knotfold_tool.core.molecule import Molecule
from knotfold_tool.core.probabilities import PairProbabilities
from knotfold_tool.core.request import FoldRequest
from knotfold_tool.models.metadata import ModelInfo
from knotfold_tool.models.registry import ARCHITECTURES, resolve_model_path

TRNA = Structure.from_dot_bracket(
    "GCGGAUUUAGCUCAGUUGGGAGAGCGCCAGACUGAAGAUCUGGAGGUCCUGUGUUCGAUCCACAGAAUUCGCACCA",
    "(((((((..((((........)))).(((((.......))))).....(((((.......))))))))))))....",
)
MODEL_FILES = Path(__file__).parents[1] / "model_files"
HOLDOUT_MODEL = Path(__file__).parents[2] / "benchmarks" / "models" / "hybrid-holdout.onnx"


def create_random_sequence(length, seed):
    return "".join(np.random.default_rng(seed).choice(list("ACGU"), length))


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_each_model_folds_a_trna(name):
    assert accuracy(predict(TRNA.sequence, model=name), TRNA).recall > 0.9


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_each_model_describes_itself(name):
    info = load_model(name).info
    assert info.name == info.architecture == name
    assert "train.tsv.gz" in json.dumps(info.training) and info.calibration
    assert b"site-packages" not in resolve_model_path(name).read_bytes()


def test_only_the_bundled_model_is_trained_on_the_release_set():
    assert "train_release" in json.dumps(load_model().info.training)
    assert "train_release" not in json.dumps(load_model(HOLDOUT_MODEL).info.training)


@pytest.mark.parametrize("name", ARCHITECTURES)
@given(sequence=st.text("ACGUN", min_size=1, max_size=40))
def test_short_sequence_gets_valid_probabilities(name, sequence):
    probabilities = load_model(name).probabilities(sequence)
    assert ((probabilities.values > 0) & (probabilities.values <= 1)).all()
    assert all(j - i > 3 and "N" not in sequence[i] + sequence[j] for i, j in probabilities.pairs.tolist())


@pytest.mark.parametrize(
    ("name", "min_f1"), [("val_knots", 0.85), ("val_new_families", 0.68), ("val_mrna", 0.45)]
)
def test_holdout_accuracy_on_the_validation_sets(shared, name, min_f1):
    references = list(read_structures(shared / "data" / f"{name}.tsv.gz"))
    predictions = predict([reference.sequence for reference in references], model=HOLDOUT_MODEL)
    assert np.mean([accuracy(*pair).f1 for pair in zip(predictions, references, strict=True)]) > min_f1


@pytest.mark.parametrize("path", ["hybrid", MODEL_FILES / "format3-hybrid.onnx"], ids=["bundled", "screener"])
def test_batched_probabilities_equal_single_probabilities(path):
    lengths = [40] * 12 + [9, 5, 110, 40, 300, 41, 500]
    sequences = [
        TRNA.sequence,
        "A" * 30,
        "A" * 400 + TRNA.sequence,
        *(create_random_sequence(n, seed) for seed, n in enumerate(lengths)),
    ]
    model, requests = load_model(path), [FoldRequest(Molecule(sequence)) for sequence in sequences]
    for request, (pairs, values, _) in zip(requests, model._score_batch(requests, 1), strict=True):
        [(single_pairs, single_values, _)] = model._score_batch([request], 1)
        np.testing.assert_array_equal(pairs, single_pairs)
        np.testing.assert_array_equal(values, single_values)


def test_threads_do_not_change_a_long_result():
    sequence = create_random_sequence(700, 2)
    one, two = (load_model().probabilities(sequence, threads=threads) for threads in (1, 2))
    np.testing.assert_array_equal(one.pairs, two.pairs)
    np.testing.assert_array_equal(one.values, two.values)


@pytest.mark.parametrize(
    ("version", "name"), [*((1, name) for name in ARCHITECTURES), (2, "hybrid"), (3, "hybrid"), (4, "hybrid")]
)
def test_stored_models_give_their_stored_scores(version, name):
    # The raw scores are compared, since `probabilities` also scales each base's sum down to 1.
    model = load_model(MODEL_FILES / f"format{version}-{name}.onnx")
    [(pairs, values, _)] = model._score_batch([FoldRequest(TRNA.molecule)], threads=1)
    actual = PairProbabilities(len(TRNA.sequence), pairs, values, values).get_values(TRNA.pairs)
    expected = json.loads((MODEL_FILES / f"format{version}.json").read_text())[name]
    np.testing.assert_allclose(actual, expected, rtol=0.01)


def test_newer_format_is_refused():
    with pytest.raises(InputError, match="newer knotfold-tool"):
        ModelInfo.from_metadata({"format_version": "99"}, "new.onnx")


@pytest.mark.parametrize(
    "content", [b"", b">not a model\nACGU\n", resolve_model_path("hybrid").read_bytes()[:5000]], ids=len
)
def test_damaged_model_gets_one_line(cli, save, content):
    result = cli("predict", save(">a\nGGGAAACCC\n"), "--model", save(content, "damaged.onnx"))
    assert "damaged.onnx" in result.error
