"""RNAs that are too long for a model: overlapping windows and long-range helices."""

import csv
import gzip
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from stem_model import KNOT, StemModel, random_rna, reverse_complement

from knotfold_tool import Evidence, PairProbabilities, Predictor, predict
from knotfold_tool.core.fragments import extract_fragment
from knotfold_tool.core.molecule import Molecule
from knotfold_tool.core.request import FoldRequest
from knotfold_tool.prediction.duplex_search import find_distant_duplexes
from knotfold_tool.prediction.windows import blend_windows, plan_windows

HELIX = "GCUAGGCAUCCGAUGCGUUCAGCG"


def insert_helix(length, first_side=HELIX, second_side=None, seed=0):
    """Return a random RNA with the two sides of a helix 300 nt from each end."""
    second_side = second_side or reverse_complement(first_side)
    middle = random_rna(length - 600 - len(first_side) - len(second_side), seed)
    return random_rna(300, seed + 1) + first_side + middle + second_side + random_rna(300, seed + 2)


def list_distant_pairs(result, min_span=600):
    return [(i, j) for i, j in result.pairs.tolist() if j - i > min_span]


@given(st.integers(3, 700), st.integers(0, 500), st.integers(1, 5000), st.booleans())
def test_every_pair_is_in_a_window(span, spare_length, excess_length, circular):
    max_window_length = 2 * span + spare_length
    length = max_window_length + excess_length
    windows = plan_windows(Molecule("A" * length, circular=circular), span, max_window_length)
    assert windows[0].start == 0 and max(map(len, windows)) <= max_window_length
    assert windows[-1].stop >= length + span if circular else windows[-1].stop == length
    assert all(first.start < second.start <= first.stop - span for first, second in pairwise(windows))


def test_blending_favors_the_window_with_more_context():
    first = PairProbabilities(100, np.array([(0, 9), (59, 70)]), [0.7, 0.8], [0.005] * 2)
    second = PairProbabilities(100, np.array([(80, 99)]), [0.6], [0.005])
    blended = blend_windows(Molecule("A" * 150), [range(100), range(50, 150)], [first, second])
    assert blended.pairs.tolist() == [[0, 9], [59, 70], [130, 149]]
    assert blended.values == pytest.approx([0.7, 0.8 * 30 / (30 + 10), 0.6])


def test_windows_equal_a_whole_fold_for_a_local_model():
    sequence = "".join(KNOT + "N" * (25 + count % 7) for count in range(35))
    small_model = StemModel(max_length=500)
    evidence = Evidence(forced_pairs=[(6, 1500)], forced_unpaired=[0, len(sequence) - 7])
    whole = Predictor(StemModel(), max_span=25).predict(sequence, evidence)
    windowed = Predictor(small_model, max_span=25, threads=3).predict(sequence, evidence)
    assert len(small_model.calls) > 4 and max(len(call[0]) for call in small_model.calls) <= 500
    assert windowed.pairs.tolist() == whole.pairs.tolist() and len(whole.pairs) > 250
    assert list_distant_pairs(whole, 25) == [(6, 1500)]


def test_fragment_has_its_own_strands_and_evidence():
    evidence = Evidence(np.arange(30.0), None, [(2, 12), (11, 21), (14, 28)], [1, 22], forced_paired=[13, 29])
    indices = np.r_[10:15, 20:25]
    fragment = extract_fragment(FoldRequest(Molecule(random_rna(30)), evidence), indices)
    assert fragment.molecule == Molecule(random_rna(30)[10:15] + random_rna(30)[20:25], (5,))
    assert fragment.evidence.shape.tolist() == indices.tolist() and fragment.evidence.dms is None
    assert fragment.evidence.forced_pairs.tolist() == [[1, 6]]
    assert fragment.evidence.forced_unpaired.tolist() == [2, 4, 7]
    assert fragment.evidence.forced_paired.tolist() == [3]


@pytest.mark.parametrize("length", [5000, 100_000])
def test_search_finds_a_helix_with_a_bulge_and_a_wobble_pair(length):
    second_side = (
        reverse_complement(HELIX[12:]) + "AAA" + reverse_complement(HELIX[:12]).replace("AGC", "GGC")
    )
    duplexes = find_distant_duplexes(Molecule(insert_helix(length, HELIX, second_side)), 600, None)
    assert {(302, length - 303), (320, length - 324)} <= set(map(tuple, duplexes[0].tolist()))


@pytest.mark.parametrize(("length", "duplex_count"), [(15, 1), (22, 2)])
def test_crossing_duplex_needs_a_higher_score(length, duplex_count):
    weak, strong = HELIX[:length], random_rna(40)
    for closing_sides, expected in (((strong, weak), 2), ((weak, strong), duplex_count)):
        sides = ["", weak, strong, *map(reverse_complement, closing_sides), ""]
        assert len(find_distant_duplexes(Molecule(("N" * 1000).join(sides)), 600, None)) == expected


def test_random_genomes_have_few_candidates():
    molecules = [Molecule(random_rna(30_000, seed)) for seed in range(10)]
    assert sum(len(find_distant_duplexes(molecule, 600, None)) for molecule in molecules) <= 15


@pytest.mark.parametrize("sequence", ["AU" * 50_000, "A" * 50_000 + "U" * 50_000], ids=["AU", "A-U"])
def test_simple_repeats_give_no_candidates(sequence):
    assert find_distant_duplexes(Molecule(sequence), 600, None) == []


def test_long_duplex_is_folded_in_pieces_of_bounded_length():
    side, model = random_rna(1500), StemModel(max_length=1300, max_probability=1.0)
    model.span_scale = 10**6
    result = predict(side + "A" * 101 + reverse_complement(side), model=model)
    assert np.count_nonzero(result.pair_probabilities.pairs.sum(axis=1) == 3100) >= 1500
    assert np.count_nonzero(result.pairs.sum(axis=1) == 3100) >= 1200 and result.max_span is None
    assert max(len(call[0]) for call in model.calls) <= 1300
    assert result.pair_probabilities.matrix().sum(axis=1).max() <= 1


@pytest.mark.parametrize(("max_span", "is_found"), [(None, True), (2500, True), (2000, False), (600, False)])
def test_max_span_limits_long_range_helices(max_span, is_found):
    result = predict(insert_helix(3000), model=StemModel(max_length=1300), max_span=max_span)
    assert ((310, 2689) in list_distant_pairs(result)) == is_found
    assert np.diff(result.pairs).max() <= (max_span or 3000)


def test_constraints_apply_to_long_range_helices():
    predictor = Predictor(StemModel(max_length=1300))
    result = predictor.predict(insert_helix(3000), Evidence(forced_unpaired=[310]))
    assert 310 not in result.pairs and (315, 2684) in list_distant_pairs(result)


def test_short_strand_binds_anywhere_on_a_long_strand():
    target = random_rna(3000)
    result = predict(f"{target}&{reverse_complement(target[1500:1520])}", model=StemModel(max_length=1300))
    assert [1510, 3009] in result.pairs.tolist()


def test_default_model_finds_a_long_range_helix_without_a_false_pseudoknot():
    result = predict(insert_helix(4600), threads=1)
    helix = {(300 + offset, 4299 - offset) for offset in range(len(HELIX))}
    assert len(helix & set(list_distant_pairs(result))) >= len(HELIX) - 2
    i, j = result.pairs.T
    assert not np.any((i < 312) & (j > 312) & (j < 4200))


def test_default_model_finds_a_duplex_just_past_its_length_limit():
    side = random_rna(2200)
    result = predict(side + random_rna(101, 1) + reverse_complement(side), threads=1)
    assert np.count_nonzero(result.pairs.sum(axis=1) == 4500) >= 2190 and result.knot_type == "none"


def test_dengue_genome_is_cyclized(shared):
    with gzip.open(shared / "data" / "test_genomes.tsv.gz", "rt") as file:
        csv.field_size_limit(10**7)
        [genome] = [row["sequence"] for row in csv.DictReader(file, delimiter="\t") if "DENV2" in row["id"]]
    start, end = genome.index("UCAAUAUGCUG"), genome.rindex("CAGCAUAUUGA") + 10
    expected = {(start + offset, end - offset) for offset in range(11)}
    assert len(expected & set(list_distant_pairs(predict(genome, threads=1)))) >= 9
