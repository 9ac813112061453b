"""A default prediction of a bundled model is a secondary structure that other RNA tools accept."""

import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pair_matrices import CANONICAL, find_lone_pairs

from knotfold_tool import load_model, predict, simplify
from knotfold_tool.core.molecule import Molecule, PairRules
from knotfold_tool.core.request import FoldRequest

TRNA_PHE = "GCGGAUUUAGCUCAGUUGGGAGAGCGCCAGACUGAAGAUCUGGAGGUCCUGUGUUCGAUCCACAGAAUUCGCACCA"
CLOVERLEAF = "(((((((..((((........)))).(((((.......))))).....(((((.......))))))))))))...."
MODELS = ("hybrid", "knotfold", "transufold")


@st.composite
def sequences(draw):
    """A strategy for random sequences and for mutants of a tRNA."""
    rng = random.Random(draw(st.integers(0, 2**32)))
    if draw(st.booleans()):
        return "".join(rng.choice("ACGUN") if rng.random() < 0.08 else base for base in TRNA_PHE)
    return "".join(rng.choices("ACGU", k=draw(st.integers(1, 90))))


@pytest.mark.parametrize("model", MODELS)
@settings(max_examples=20)
@given(sequence=sequences())
def test_nested_part_has_a_finite_viennarna_energy(model, sequence):
    vienna = pytest.importorskip("RNA")
    best = predict(sequence, model=model, suboptimal=2, threads=1)
    for prediction in (best, *best.suboptimal):
        nested = simplify(prediction, remove_pseudoknots=True)
        assert vienna.energy_of_struct(sequence, nested.dot_bracket) < 1000
        assert not find_lone_pairs(set(map(tuple, prediction.pairs.tolist())))
    probabilities = best.pair_probabilities
    assert all(sequence[i] + sequence[j] in CANONICAL and j - i > 3 for i, j in probabilities.pairs)
    assert probabilities.matrix().sum(axis=1).max() <= 1


def test_yeast_trna_phe_is_a_cloverleaf():
    prediction = predict(TRNA_PHE)
    assert prediction.dot_bracket == CLOVERLEAF
    assert prediction.pair_probabilities.matrix()[53, 57] < 0.1  # U54-A58 is a lone pair.


@pytest.mark.parametrize("loop", ["UUCG", "GAAA", "GCAA", "GUGA", "GAGA"])
def test_tetraloop_is_unpaired(loop):
    assert predict(f"GGCAC{loop}GUGCC").dot_bracket == "(((((....)))))"


@pytest.mark.parametrize("model", MODELS)
def test_partnerless_constraints_hold(model):
    constraints = "".join({17: "|", 34: "<", 56: ">"}.get(index, ".") for index in range(len(TRNA_PHE)))
    pairs = predict(TRNA_PHE, model=model, constraints=constraints).pairs
    assert 17 in pairs and 34 in pairs[:, 0] and 56 in pairs[:, 1]


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("rules", [PairRules(), PairRules("any", 2, lone_pairs=True, max_span=30)])
def test_batched_probabilities_equal_single_probabilities(model, rules):
    loaded = load_model(model)
    requests = [
        FoldRequest(Molecule(each), rules=rules) for each in (TRNA_PHE, "GC", "GGGGAAANCCCC", TRNA_PHE)
    ]
    for request, batched in zip(requests, loaded.compute_probabilities(requests), strict=True):
        [single] = loaded.compute_probabilities([request])
        np.testing.assert_array_equal(batched.matrix(), single.matrix())
        np.testing.assert_array_equal(batched.reference, single.reference)
