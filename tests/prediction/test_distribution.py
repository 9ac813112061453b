"""Accessibility, samples and clusters, against enumeration and against the pair probabilities."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stem_model import random_rna

from knotfold_tool import (
    InputError,
    PairProbabilities,
    Structure,
    cluster_structures,
    compute_accessibility,
    decode_probabilities,
    predict,
    sample_structures,
)
from knotfold_tool.core.dot_bracket import parse_dot_bracket
from knotfold_tool.core.pairs import find_stem_rows
from knotfold_tool.prediction.distribution import nested
from knotfold_tool.prediction.distribution.helices import Helices, decompose_into_helices

HDV = "GGCCGGCAUGGUCCCAGCCUCCUCGCUGGCGCCGGCUGGGCAACAUUCCGAGGGGACCGUCCCCUCGGUAAUGGCGAAUGGGAC"
TWO_STATES = {"((((((....))))))..............": 0.7, "..........((((((........))))))": 0.3}
PSEUDOKNOT = {
    "((((..[[[[..))))....]]]]": 0.9 * 0.6,
    "((((........))))........": 0.9 * 0.4,
    "......((((..........))))": 0.1 * 0.6,
    "........................": 0.1 * 0.4,
}
FRAYING = {"(((((....)))))..": 0.5, ".((((....))))...": 0.3, ".(((......)))...": 0.1, "." * 16: 0.1}


def decode_mixture(weights, sequence=None, **options):
    """Return the prediction that has the pair probabilities of weighted dot-bracket strings."""
    length = len(next(iter(weights)))
    matrix = np.zeros((length, length))
    for dot_bracket, weight in weights.items():
        matrix[tuple(parse_dot_bracket(dot_bracket).T)] += weight
    return decode_probabilities(sequence or "A" * length, matrix, **options)


def sum_unpaired_weights(weighted_pairs, length, segment_length):
    """Return, for each start, the weight of the structures in which the segment is unpaired on a circle."""
    totals = np.zeros(length)
    for pairs, weight in weighted_pairs:
        is_unpaired = ~np.isin(np.arange(length), pairs)
        totals += weight * np.all([np.roll(is_unpaired, -offset) for offset in range(segment_length)], axis=0)
    return totals


def compute_frequencies(samples):
    length = len(samples[0].sequence)
    matrix = np.zeros((length, length))
    np.add.at(matrix, tuple(np.concatenate([sample.pairs for sample in samples]).T), 1 / len(samples))
    return matrix + matrix.T


def list_helix_pairs(start, end, size):
    return [(start + offset, end - offset) for offset in range(size)]


@st.composite
def weighted_helices(draw, length=14):
    ends = st.lists(st.integers(0, length - 1), min_size=2, max_size=2, unique=True).map(sorted)
    bounds = sorted(draw(st.lists(ends, min_size=1, max_size=7, unique_by=tuple)))
    rows = [(start, end, draw(st.integers(1, min(3, (end - start + 1) // 2)))) for start, end in bounds]
    return rows, np.array([draw(st.floats(-3, 5)) for _ in rows])


@given(weighted_helices(), st.integers(1, 6))
def test_nested_layer_equals_enumeration(helices, segment_length):
    (rows, log_weights), length = helices, 14
    structures, memberships = [], []
    for chosen in itertools.product((False, True), repeat=len(rows)):
        pairs = [pair for row in itertools.compress(rows, chosen) for pair in list_helix_pairs(*row)]
        is_nested = not any(i < k < j < m for i, j in pairs for k, m in pairs)
        if is_nested and len(set(itertools.chain(*pairs))) == 2 * len(pairs):
            structures.append(pairs)
            memberships.append(chosen)
    weights = np.exp(np.array(memberships) @ log_weights)
    shares = weights / weights.sum()
    expected = sum_unpaired_weights(zip(structures, shares, strict=True), length, segment_length)

    starts, ends, sizes = np.array(rows).T.copy()
    index = nested.build_index(Helices(starts, ends, sizes, sizes, log_weights), length)
    inside = nested.run_inside_pass(index, log_weights)
    probabilities, segments = nested.run_outside_pass(index, inside, segment_length)
    for start in range(length - segment_length + 1, length):
        segments[start] = nested.compute_flank_probability(
            index, inside, start + segment_length - length, start
        )
    assert inside.log_suffixes[0] == pytest.approx(math.log(weights.sum()))
    assert probabilities == pytest.approx(shares @ np.array(memberships))
    assert segments == pytest.approx(expected)
    partners = nested.draw_structures(index, inside, 4000, np.random.default_rng(0))
    is_unpaired = np.all([np.roll(partners < 0, -offset, 1) for offset in range(segment_length)], axis=0)
    assert is_unpaired.mean(axis=0) == pytest.approx(expected, abs=0.04)


@given(st.lists(st.integers(1, 100), min_size=1, max_size=8))
def test_helices_sum_to_the_probabilities_with_the_fewest_lone_pairs(percentages):
    values = np.array(percentages) / 100
    helices, _ = decompose_into_helices(np.array(list_helix_pairs(0, 29, len(values))), values, (), 30)
    assert helices.sum_by_base(helices.probabilities, 30)[: len(values)] == pytest.approx(values)
    excess = np.convolve(values, [-1, 1, -1])[1:-1].clip(min=0)
    assert helices.probabilities[helices.sizes == 1].sum() == pytest.approx(excess.sum())


@pytest.mark.parametrize("weights", [TWO_STATES, PSEUDOKNOT, FRAYING])
@pytest.mark.parametrize("segment_length", [1, 3, 8])
@pytest.mark.parametrize("circular", [False, True])
def test_accessibility_equals_that_of_the_enumerated_structures(weights, segment_length, circular):
    prediction = decode_mixture(weights, circular=circular, min_hairpin=0)
    length = len(prediction.sequence)
    structures = [(parse_dot_bracket(each), weight) for each, weight in weights.items()]
    expected = sum_unpaired_weights(structures, length, segment_length)
    if not circular:
        expected[length - segment_length + 1 :] = np.nan
    assert compute_accessibility(prediction, segment_length) == pytest.approx(expected, abs=0.01, nan_ok=True)


@pytest.mark.parametrize("weights", [TWO_STATES, PSEUDOKNOT, FRAYING])
def test_samples_have_the_weights_of_the_enumerated_structures(weights):
    dot_brackets = [sample.dot_bracket for sample in sample_structures(decode_mixture(weights), 4000)]
    assert {each: dot_brackets.count(each) / 4000 for each in weights} == pytest.approx(weights, abs=0.03)


@pytest.mark.parametrize(
    "rna, options",
    [
        (HDV, {}),
        (HDV, {"circular": True}),
        (HDV, {"shape": [index % 5 / 4 for index in range(len(HDV))]}),
        (HDV[:40] + "&" + HDV[40:], {}),
        (random_rna(150), {"max_span": 40}),
    ],
)
def test_samples_and_accessibility_agree_with_the_prediction(rna, options):
    prediction = predict(rna, threads=1, **options)
    samples, length = sample_structures(prediction, 2000), len(prediction.sequence)
    errors = compute_frequencies(samples) - prediction.pair_probabilities.matrix()
    assert errors.max() < 0.05
    assert np.abs(errors).sum() < 0.1 * prediction.paired_probability.sum()
    rules = prediction.decoding.build_rules(prediction.max_span)
    for sample in samples[:200]:
        assert not sample.has_triples and sample.molecule == prediction.molecule
        assert prediction.circular or all(len(stem) > 1 for stem in find_stem_rows(sample.pairs))
        assert prediction.molecule.mask_allowed_pairs(sample.pairs, rules).all()
    assert compute_accessibility(prediction, 1) == pytest.approx(1 - prediction.paired_probability, abs=1e-9)
    accessibility = compute_accessibility(prediction, 5)
    sampled = sum_unpaired_weights([(sample.pairs, 1 / 500) for sample in samples[:500]], length, 5)
    assert np.nanmean(np.abs(accessibility - sampled)) < 0.03
    assert np.isnan(accessibility).sum() == (0 if prediction.circular else 4 * (1 + rna.count("&")))


@settings(max_examples=20)
@given(st.integers(1, 25), st.integers(0, 1000), st.integers(1, 30))
def test_any_matrix_gives_valid_samples_and_bounded_accessibility(length, seed, segment_length):
    matrix = np.triu(np.random.default_rng(seed).random((length, length)) ** 8, 1)
    prediction = decode_probabilities("A" * length, matrix)
    assert not any(sample.has_triples for sample in sample_structures(prediction, 30))
    accessibility = compute_accessibility(prediction, segment_length)
    for start in range(length - segment_length + 1):
        limit = 1 - prediction.paired_probability[start : start + segment_length].max()
        assert 0 <= accessibility[start] <= limit + 1e-9


def test_long_rna_with_many_stable_helices_does_not_overflow():
    pairs = np.array([(start + offset, 19_999 - start - offset) for start in range(0, 9990, 30)
                      for offset in range(20)])  # fmt: skip
    probabilities = PairProbabilities(20_000, pairs, np.full(len(pairs), 0.999), np.full(len(pairs), 0.005))
    prediction = decode_probabilities("A" * 20_000, probabilities)
    accessibility = compute_accessibility(prediction, 10)
    assert accessibility[20:9990:30] == pytest.approx(1)
    assert accessibility[:9990:30] == pytest.approx(0.001, rel=0.01)
    assert np.mean([len(each.pairs) for each in sample_structures(prediction, 20)]) > 0.99 * len(pairs)


def test_long_helix_with_uneven_probabilities_is_sampled_whole():
    pairs, values = np.array(list_helix_pairs(0, 1203, 600)), np.random.default_rng(0).uniform(0.97, 1, 600)
    prediction = decode_probabilities("A" * 1204, PairProbabilities(1204, pairs, values, np.full(600, 0.005)))
    frequencies = compute_frequencies(sample_structures(prediction))
    assert frequencies[tuple(pairs.T)] == pytest.approx(values, abs=0.03)


def test_every_sample_satisfies_the_constraints():
    constraints = "." * 7 + "|<" + "..(xxx" + "." * 20 + ">" + "." * 47 + ")"
    prediction = predict(HDV, constraints=constraints, threads=1)
    for sample in sample_structures(prediction, 500):
        opening, closing = sample.pairs.T
        assert [11, 83] in sample.pairs.tolist() and not np.isin([12, 13, 14], sample.pairs).any()
        assert 7 in sample.pairs and 8 in opening and 35 in closing and not sample.has_triples


def test_samples_depend_only_on_the_seed():
    prediction = decode_mixture(PSEUDOKNOT)
    first, again, other = (
        [(sample.name, sample.dot_bracket) for sample in sample_structures(prediction, 30, seed)]
        for seed in (0, 0, 1)
    )
    assert first == again != other
    assert first[-1][0] == "seq1_sample_30"


@pytest.mark.parametrize("minor_share", [0.3, 0.05])
def test_clusters_separate_two_states(minor_share):
    weights = dict(zip(TWO_STATES, (1 - minor_share, minor_share), strict=True))
    samples = sample_structures(decode_mixture(weights))
    clusters = cluster_structures(samples)
    assert [cluster.representative.dot_bracket for cluster in clusters] == list(weights)
    assert [cluster.share for cluster in clusters] == pytest.approx(list(weights.values()), abs=0.04)
    assert sorted(np.concatenate([cluster.indices for cluster in clusters])) == list(range(1000))
    assert len(cluster_structures(samples, 1)) == 1


def test_fraying_is_one_cluster_with_its_medoid_as_representative():
    dot_brackets = ["(((((....)))))", ".((((....)))).", ".((((....)))).", ".(((......)))."]
    [cluster] = cluster_structures(Structure.from_dot_bracket("A" * 14, each) for each in dot_brackets)
    assert (cluster.representative.dot_bracket, cluster.mean_distance) == (dot_brackets[1], 0.5)


def test_one_pair_pseudoknot_is_sampled_only_with_lone_pairs():
    weights = {"((((..[[..))))...]]": 0.5, "((((..[...))))....]": 0.04, "((((......)))).....": 0.46}
    for lone_pairs, expected_counts in ((True, {4, 5, 6}), (False, {4, 6})):
        samples = sample_structures(decode_mixture(weights, lone_pairs=lone_pairs), 200)
        assert {len(sample.pairs) for sample in samples if 0 in sample.pairs} == expected_counts


def test_representative_avoids_a_frequent_lone_pair():
    dot_brackets = ["(((.(....).)))"] * 9 + ["(((........)))"]
    [cluster] = cluster_structures(Structure.from_dot_bracket("A" * 14, each) for each in dot_brackets)
    assert cluster.representative.dot_bracket == dot_brackets[-1]


def test_rna_without_pairs_is_accessible_and_one_cluster():
    prediction = decode_mixture({"....": 1.0})
    assert compute_accessibility(prediction, 3)[:2].tolist() == [1, 1]
    assert [cluster.share for cluster in cluster_structures(sample_structures(prediction, 3))] == [1]


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda prediction: sample_structures(prediction, 0), "`count` must be an integer"),
        (lambda prediction: sample_structures(prediction, 10**9), "`count` must be at most"),
        (lambda prediction: sample_structures(prediction, seed=-1), "`seed`"),
        (lambda prediction: sample_structures(prediction.sequence), "result of predict, not str"),
        (lambda prediction: compute_accessibility(prediction, 2.5), "`segment_length`"),
        (lambda _: compute_accessibility(decode_mixture(FRAYING, triples=True)), "`triples`"),
        (lambda prediction: cluster_structures([prediction, Structure("other", "ACGU")]), "one sequence"),
    ],
)
def test_invalid_arguments_are_refused(call, message):
    with pytest.raises(InputError, match=message):
        call(decode_mixture(FRAYING))
