"""The stable-helix rule of model formats 1 and 2, with a table of probabilities as the refiner's output."""

from pathlib import Path

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from stem_model import COMPLEMENT

from knotfold_tool import Evidence, load_model
from knotfold_tool.core.molecule import Molecule
from knotfold_tool.core.request import FoldRequest
from knotfold_tool.models.hybrid.cascade import Proposal
from knotfold_tool.models.hybrid.graph import build_graph
from knotfold_tool.models.hybrid.helices import restore_stable_helices

FORMAT_2_MODEL = Path(__file__).parents[1] / "model_files" / "format2-hybrid.onnx"
FLANK_LENGTH = 6
SHORT_STEM, MEDIUM_STEM, LONG_STEM = "GUCA", "GUCAGCA", "GUCAGCAUGCGAC"


def build_hairpin(stem):
    sequence = "A" * FLANK_LENGTH + stem + "UUCG" + stem[::-1].translate(COMPLEMENT) + "A" * FLANK_LENGTH
    return sequence, [(FLANK_LENGTH + k, len(sequence) - 1 - FLANK_LENGTH - k) for k in range(len(stem))]


def apply_rule(sequence, refined, shape=None):
    """Return each candidate's probability, if the refiner gave `refined` and 0 to all other pairs."""
    request, length = FoldRequest(Molecule(sequence), Evidence(shape=shape)), len(sequence)
    thermodynamics = load_model().compute_thermodynamics(request)
    partners = np.full((length, 1), -1)
    for i, j in refined:
        partners[i] = j
    proposal = Proposal(partners, np.ones((length, 1), np.float32), np.ones((length, 3), np.float32))
    graph = build_graph(thermodynamics, proposal)
    pairs = list(map(tuple, graph.pairs.tolist()))
    values = np.array([refined.get(pair, 0) for pair in pairs], np.float32)
    return dict(zip(pairs, restore_stable_helices(thermodynamics, graph, values), strict=True))


def test_only_old_formats_declare_the_rule():
    assert "stable_helices" in load_model(FORMAT_2_MODEL).info.rules
    assert load_model().info.rules == ("repeat_register",)


def test_short_helix_keeps_the_refined_probabilities():
    sequence, helix = build_hairpin(SHORT_STEM)
    probabilities = apply_rule(sequence, {})
    assert [probabilities[pair] for pair in helix] == [0] * len(helix)


def test_medium_helix_takes_only_unpaired_bases():
    sequence, helix = build_hairpin(MEDIUM_STEM)
    conflicting = (helix[3][0], helix[1][1])
    probabilities = apply_rule(sequence, {conflicting: 0.9})
    assert probabilities[helix[5]] > 0.5
    assert probabilities[conflicting] > 0.8 and max(probabilities[helix[1]], probabilities[helix[3]]) < 0.2


def test_medium_helix_makes_no_pseudoknot():
    sequence, helix = build_hairpin(MEDIUM_STEM)
    probabilities = apply_rule(sequence, {(0, helix[-1][0] + 2): 0.9})
    assert not any(probabilities[pair] for pair in helix)


def test_medium_helix_is_not_restored_against_probing_data():
    sequence, helix = build_hairpin(MEDIUM_STEM)
    shape = np.zeros(len(sequence))
    shape[np.ravel(helix)] = 1
    assert apply_rule(sequence, {})[helix[3]] > 0.5
    assert apply_rule(sequence, {}, shape)[helix[3]] == 0


def test_long_helix_displaces_conflicting_pairs():
    sequence, helix = build_hairpin(LONG_STEM)
    conflicting = (0, helix[5][0])
    probabilities = apply_rule(sequence, {conflicting: 0.9})
    assert min(probabilities[pair] for pair in helix) > 0.8 and probabilities[conflicting] < 0.1


def test_triple_on_a_refined_helix_is_kept():
    sequence, helix = build_hairpin(LONG_STEM)
    third = (0, helix[5][0])
    assert apply_rule(sequence, dict.fromkeys(helix, 0.95) | {third: 0.6})[third] > 0.55


@given(st.text("ACGU", min_size=1, max_size=25), st.text("ACGUN", max_size=30))
def test_probabilities_of_a_base_sum_to_at_most_one(stem, tail):
    sequence = build_hairpin(stem)[0] + tail
    probabilities = apply_rule(sequence, {(FLANK_LENGTH, len(sequence) - 1): 0.7})
    totals = np.bincount(np.ravel(list(probabilities)), np.repeat(list(probabilities.values()), 2))
    assert min(probabilities.values()) >= 0 and totals.max() < 1.001
