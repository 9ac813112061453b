"""The decoders against independent solvers."""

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
)
from scipy.optimize import LinearConstraint, milp

from knotfold_tool.core.errors import InputError
from knotfold_tool.decode import blossom, flow, lagrangian
from knotfold_tool.decode.settings import DECODERS

many_examples = settings(max_examples=150)
pair_sets = st.sampled_from(["any", "canonical"])


@many_examples
@given(random_matrices(), pair_sets, st.sampled_from([0.0, 4.2, 6.0]), st.integers(0, 4))
def test_flow_equals_maximum_weight_matching(rna, pair_set, penalty, min_hairpin):
    costs = compute_expected_costs(*rna, pair_set, penalty, min_hairpin)
    pairs = decode_matrix(*rna, pairs=pair_set, penalty=penalty, min_hairpin=min_hairpin)
    assert count_max_partners(pairs) <= 1 and pairs == sorted(pairs)
    assert sum(costs[pair] for pair in pairs) == pytest.approx(compute_min_matching_cost(costs), abs=1e-6)


@many_examples
@given(random_matrices(max_length=18), pair_sets)
def test_triples_equal_integer_program_with_capacity_two(rna, pair_set):
    costs = compute_expected_costs(*rna, pair_set)
    pairs = decode_matrix(*rna, pairs=pair_set, triples=True)
    assert count_max_partners(pairs) <= 2 and len(set(pairs)) == len(pairs)
    expected = 0
    if costs:
        capacity = LinearConstraint([[base in pair for pair in costs] for base in range(len(rna[0]))], ub=2)
        options = {"mip_rel_gap": 0}
        expected = milp(
            list(costs.values()), integrality=1, bounds=(0, 1), constraints=capacity, options=options
        ).fun
    assert sum(costs[pair] for pair in pairs) == pytest.approx(expected, abs=1e-5)


def test_odd_cycle_gives_its_most_probable_pair():
    assert decode_matrix("A" * 11, build_matrix(11, {(0, 5): 0.9, (5, 10): 0.91, (0, 10): 0.9})) == [(5, 10)]


def test_canonical_pairs_do_not_need_the_blossom_algorithm(monkeypatch):
    monkeypatch.delattr(flow, "find_best_matching")
    assert len(decode_matrix("GCAU" * 10, np.full((40, 40), 0.9), pairs="canonical")) == 20


def test_flow_prefers_two_weaker_pairs_to_one_stronger_pair():
    matrix = build_matrix(16, {(0, 5): 0.8, (5, 10): 0.9, (10, 15): 0.8})
    assert decode_matrix("A" * 16, matrix) == [(0, 5), (10, 15)]


@many_examples
@given(random_matrices())
def test_nested_equals_nussinov(rna):
    costs, length = compute_expected_costs(*rna), len(rna[0])
    best = np.zeros((length + 1, length + 1))
    for i in reversed(range(length)):
        for end in range(i + 1, length + 1):
            closed = [costs[i, j] + best[i + 1, j] + best[j + 1, end] for j in range(i + 4, end)]
            best[i, end] = min([best[i + 1, end], *closed])
    pairs = decode_matrix(*rna, decoder="nested")
    assert count_max_partners(pairs) <= 1 and not has_crossing(pairs)
    assert sum(costs[pair] for pair in pairs) == pytest.approx(best[0, length], abs=1e-6)


@many_examples
@given(random_matrices(max_length=20))
def test_lagrangian_equals_the_papers_dense_iteration(rna):
    costs = {pair: cost for pair, cost in compute_expected_costs(*rna).items() if cost < 0}
    length = len(rna[0])
    scores = build_matrix(length, {pair: lagrangian.ZERO_COST_SCORE - cost for pair, cost in costs.items()})
    scores += scores.T
    mask = scores > 0

    def soft_step(x):
        return 1 / (1 + np.exp(-2 * x))

    def transform(a):
        return (a * a + (a * a).T) / 2 * mask

    u = scores * soft_step(scores - 1.5)
    a = soft_step(u - 1.5) / (1 + np.exp(-u))
    multiplier = np.maximum(transform(a).sum(1) - 1, 0)
    for t in range(100):
        gradient = (multiplier * soft_step(transform(a).sum(1) - 1))[:, None] - u / 2
        a = a - 0.01 * 0.99**t * a * mask * (gradient + gradient.T)
        a = np.maximum(a - 1.6 * 0.01 * 0.99 ** (t + 1), 0)
        multiplier += 0.1 * 0.99**t * np.maximum(transform(a).sum(1) - 1, 0)

    pairs = np.array(list(costs), dtype=np.int64).reshape(-1, 2)
    values = lagrangian.compute_relaxed_values(pairs, scores[tuple(pairs.T)], length)
    assert values == pytest.approx(transform(a)[tuple(pairs.T)], abs=1e-6)


@many_examples
@given(random_matrices())
def test_lagrangian_satisfies_its_three_constraints(rna):
    sequence = rna[0]
    pairs = decode_matrix(*rna, decoder="lagrangian", pairs="canonical", min_hairpin=2)
    assert count_max_partners(pairs) <= 1
    assert all(j - i >= 4 and sequence[i] + sequence[j] in CANONICAL for i, j in pairs)


@pytest.mark.parametrize("decoder", DECODERS)
def test_penalty_sets_the_same_threshold_for_every_decoder(decoder):
    matrix = build_matrix(30, {(0, 9): 0.26, (10, 19): 0.24, (20, 29): 1.0})
    assert decode_matrix("A" * 30, matrix, decoder=decoder) == [(0, 9), (20, 29)]
    assert decode_matrix("A" * 30, matrix, decoder=decoder, penalty=4.5) == [(20, 29)]


def test_only_nested_decoder_omits_a_pseudoknot():
    knot = build_stem(0, 20, 4, 0.9) | build_stem(8, 30, 3, 0.9)
    matrix = build_matrix(31, knot)
    for decoder in ("flow", "lagrangian"):
        assert decode_matrix("A" * 31, matrix, decoder=decoder) == sorted(knot)
    assert decode_matrix("A" * 31, matrix, decoder="nested") == sorted(build_stem(0, 20, 4, 0.9))


def test_dense_matrix_exceeds_the_pair_limit():
    matrix = np.random.default_rng(0).random((1000, 1000))
    with pytest.raises(InputError, match=r"exceeds the limit of 50,000 for 1,000 bases.*`penalty`"):
        decode_matrix("A" * 1000, matrix)


def test_large_odd_component_exceeds_the_matching_limit(monkeypatch):
    monkeypatch.setattr(blossom, "MAX_GRAPH_SIZE", 8)
    with pytest.raises(InputError, match="3 candidate pairs compete for 3 bases"):
        decode_matrix("A" * 11, build_matrix(11, {(0, 5): 0.9, (5, 10): 0.91, (0, 10): 0.9}))
