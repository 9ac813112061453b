"""Constraints hold in the result of every decoder."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pair_matrices import (
    CANONICAL,
    build_matrix,
    build_stem,
    compute_expected_costs,
    compute_min_matching_cost,
    count_max_partners,
    decode_matrix,
    has_crossing,
    random_matrices,
    stem_matrices,
)

from knotfold_tool.core.errors import InputError
from knotfold_tool.core.evidence import Evidence
from knotfold_tool.core.molecule import Molecule
from knotfold_tool.core.probabilities import PairProbabilities
from knotfold_tool.core.request import FoldRequest
from knotfold_tool.decode import Decoding
from knotfold_tool.decode.settings import DECODERS
from knotfold_tool.prediction.result import decode_record

decoder_settings = st.sampled_from([*({"decoder": decoder} for decoder in DECODERS), {"triples": True}])


@settings(max_examples=150)
@given(random_matrices(), decoder_settings, st.booleans(), st.randoms(use_true_random=False))
def test_forced_pairs_and_unpaired_bases_hold(rna, choices, lone_pairs, random):
    sequence, matrix = rna
    bases = random.sample(range(len(sequence)), len(sequence) // 3)
    unpaired = bases[::3]
    forced = [(min(p), max(p)) for p in zip(bases[1::3], bases[2::3], strict=False) if abs(p[0] - p[1]) >= 3]
    evidence = Evidence(forced_pairs=forced, forced_unpaired=unpaired)
    pairs = decode_matrix(sequence, matrix, evidence, pairs="canonical", lone_pairs=lone_pairs, **choices)

    assert set(forced) <= set(pairs) and not set(unpaired) & set(np.ravel(pairs))
    assert count_max_partners(pairs) <= 1 + ("triples" in choices)
    free_pairs = [pair for pair in pairs if pair not in forced]
    if choices == {"decoder": "nested"}:
        assert not any(has_crossing([*free_pairs, pair]) for pair in forced)
    if choices == {"decoder": "flow"} and lone_pairs:
        constrained = {*unpaired, *np.ravel(forced)}
        costs = compute_expected_costs(*rna, "canonical")
        costs = {pair: cost for pair, cost in costs.items() if constrained.isdisjoint(pair)}
        expected = compute_min_matching_cost(costs)
        assert sum(costs[pair] for pair in free_pairs) == pytest.approx(expected, abs=1e-6)


@settings(max_examples=200)
@given(stem_matrices(), decoder_settings, st.booleans(), st.booleans(), st.integers(0, 2**32))
def test_satisfiable_partnerless_constraints_hold(rna, choices, lone_pairs, circular, seed):
    """The constraints come from a valid structure that is unrelated to the decoded probabilities."""
    (sequence, matrix), rng = rna, np.random.default_rng(seed)
    molecule = Molecule(sequence, circular=circular)
    rules = {"pairs": "canonical", "lone_pairs": lone_pairs}
    witness = decode_matrix(molecule, rng.random(matrix.shape), decoder="nested", **rules)
    fields = {"forced_paired": [], "forced_opening": [], "forced_closing": [], "forced_pairs": []}
    for i, j in witness:
        draws = rng.random(3)
        if draws[0] < 0.1:
            fields["forced_pairs"].append((i, j))
            continue
        for base, draw, parameter in ((i, draws[1], "forced_opening"), (j, draws[2], "forced_closing")):
            if draw < 0.4:
                fields[parameter if draw < 0.2 else "forced_paired"].append(base)
    request = FoldRequest(molecule, Evidence(**fields))
    decoding = Decoding(**rules, **choices)
    prediction = decode_record(request, PairProbabilities.from_matrix(matrix), decoding, suboptimal=2)

    for pairs in (each.pairs for each in (prediction, *prediction.suboptimal)):
        assert set(fields["forced_paired"]) <= set(pairs.ravel())
        assert set(fields["forced_opening"]) <= set(pairs[:, 0]) - set(pairs[:, 1])
        assert set(fields["forced_closing"]) <= set(pairs[:, 1]) - set(pairs[:, 0])
        assert count_max_partners(pairs) <= 1 + decoding.triples
        assert all(sequence[i] + sequence[j] in CANONICAL and j - i > 3 for i, j in pairs)
        assert decoding.decoder != "nested" or not has_crossing(pairs)
    repeated = decode_record(request, prediction.pair_probabilities, decoding)
    assert repeated.pairs.tolist() == prediction.pairs.tolist()


@pytest.mark.parametrize("decoder", DECODERS)
def test_direction_selects_the_stem(decoder):
    upstream, downstream = build_stem(0, 18, 4, 0.8), build_stem(15, 35, 4, 0.1)
    matrix = build_matrix(40, upstream | downstream)
    choices = {"decoder": decoder, "lone_pairs": False}
    opening, closing = Evidence(forced_opening=range(15, 19)), Evidence(forced_closing=[16])
    assert decode_matrix("A" * 40, matrix, opening, **choices) == sorted(downstream)
    assert decode_matrix("A" * 40, matrix, closing, **choices) == sorted(upstream)


def test_satisfied_constraints_leave_a_pseudoknot_unchanged():
    knot = build_stem(0, 20, 4, 0.9) | build_stem(8, 30, 4, 0.8)
    evidence = Evidence(forced_paired=[1, 9, 29])
    assert decode_matrix("A" * 31, build_matrix(31, knot), evidence, lone_pairs=False) == sorted(knot)


def test_unlisted_partner_is_stacked_and_crosses_no_stem():
    sequence = "GGGGAAGGAAAACCAACCCCAACC"
    stem = build_stem(0, 19, 4, 0.9)
    pairs = decode_matrix(
        sequence, build_matrix(24, stem), Evidence(forced_opening=[6]), pairs="canonical", lone_pairs=False
    )
    assert pairs == sorted([*stem, (6, 13), (7, 12)])


@pytest.mark.parametrize("decoder", DECODERS)
@pytest.mark.parametrize(
    ("sequence", "constraints"),
    [("AAAAAAAAAA", {"forced_paired": [4]}), ("GGGAAAACCC", {"forced_closing": [1]})],
)
def test_unsatisfiable_constraint_names_its_base(decoder, sequence, constraints):
    [[base]] = constraints.values()
    with pytest.raises(InputError, match=f"cannot be satisfied: base {base + 1} must pair"):
        decode_matrix(
            sequence, np.zeros((10, 10)), Evidence(**constraints), decoder=decoder, pairs="canonical"
        )


def test_constraints_that_require_a_pseudoknot_fail_only_with_the_nested_decoder():
    sequence, evidence = "GNNNANNNCNNNU", Evidence(forced_paired=[0, 4, 8, 12])
    matrix = np.zeros((13, 13))
    assert decode_matrix(sequence, matrix, evidence, pairs="canonical") == [(0, 8), (4, 12)]
    with pytest.raises(InputError, match="cannot be satisfied"):
        decode_matrix(sequence, matrix, evidence, pairs="canonical", decoder="nested")


def test_base_without_a_stackable_partner_forms_a_lone_pair():
    evidence = Evidence(forced_paired=[1])
    pairs = decode_matrix("AGAAAACA", np.zeros((8, 8)), evidence, pairs="canonical", lone_pairs=False)
    assert pairs == [(1, 6)]


def test_constraints_move_a_stem_instead_of_forming_a_pseudoknot():
    preferred, alternative = build_stem(0, 20, 2, 0.6), build_stem(0, 10, 2, 0.3)
    required = build_stem(14, 30, 2, 0.1)
    matrix, evidence = build_matrix(31, preferred | alternative | required), Evidence(forced_paired=[1, 15])
    assert decode_matrix("A" * 31, matrix, evidence, lone_pairs=False) == sorted(alternative | required)
