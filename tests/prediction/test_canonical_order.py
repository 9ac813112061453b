"""Complexes and circles: a result does not depend on the strand order or on the rotation."""

from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from stem_model import HAIRPIN, StemModel, random_rna, reverse_complement

from knotfold_tool import InputError, predict
from knotfold_tool.prediction.canonical_order import _find_minimal_rotation

TRNA = "GCGGAUUUAGCUCAGUUGGGAGAGCGCCAGACUGAAGAUCUGGAGGUCCUGUGUUCGAUCCACAGAAUUCGCACCA"


def map_pairs(pairs, indices):
    return sorted(np.sort(indices[pairs]).tolist())


def fold_in_order(strands, order, **settings):
    """Fold `strands` in `order`. Return the result, and its pairs in the original order's coordinates."""
    starts = np.cumsum([0, *map(len, strands)])
    indices = np.concatenate([np.arange(starts[strand], starts[strand + 1]) for strand in order])
    result = predict("&".join(strands[strand] for strand in order), threads=1, **settings)
    return result, map_pairs(result.pairs, indices)


@given(st.text("AC", min_size=1, max_size=12))
def test_minimal_rotation_equals_brute_force(text):
    start = _find_minimal_rotation(text)
    assert text[start:] + text[:start] == min(text[k:] + text[:k] for k in range(len(text)))


@pytest.mark.parametrize("model", ["hybrid", "knotfold"])
def test_rotation_gives_the_same_pairs_and_probabilities(model):
    expected = predict(TRNA, model=model, circular=True, suboptimal=1, threads=1)
    assert expected.circular and len(expected.pairs) > 3
    for shift in (3, 40):
        indices = np.roll(np.arange(len(TRNA)), -shift)
        actual = predict(TRNA[shift:] + TRNA[:shift], model=model, circular=True, suboptimal=1, threads=1)
        assert map_pairs(actual.pairs, indices) == expected.pairs.tolist()
        assert map_pairs(actual.suboptimal[0].pairs, indices) == expected.suboptimal[0].pairs.tolist()
        assert actual.paired_probability == pytest.approx(expected.paired_probability[indices])
        assert actual.probabilities == pytest.approx(actual.pair_probabilities.get_values(actual.pairs))


def test_swapping_strands_gives_the_same_pairs():
    strands = [TRNA[:34], TRNA[34:]]
    (result, expected), (_, actual) = (fold_in_order(strands, order) for order in ((0, 1), (1, 0)))
    assert actual == expected and result.dot_bracket.index("&") == 34
    assert result.molecule.mask_intermolecular_pairs(result.pairs).sum() >= 5


def test_three_way_junction_forms_in_every_strand_order():
    arms = ["GGACUCAGCG", "CCUGAGUGCC", "GCAUCGGAUC"]
    strands = [arms[k] + "AA" + reverse_complement(arms[(k + 1) % 3]) for k in range(3)]
    results = [fold_in_order(strands, order)[1] for order in permutations(range(3))]
    assert all(pairs == results[0] for pairs in results) and len(results[0]) >= 27


def test_evidence_follows_its_nucleotides():
    result = predict(
        "GGCGCGAA&AACGCGCCAAAA",
        model=StemModel(),
        shape=[2.0] + [0.1] * 19,
        constraints=".x......&" + "." * 12,
    )
    assert result.dot_bracket == "..((((..&..))))......"
    assert result.evidence.shape[0] == 2 and result.evidence.forced_unpaired.tolist() == [1]


def test_directional_constraints_refer_to_the_given_rotation():
    result = predict(HAIRPIN + "AAAA", model=StemModel(), circular=True, constraints="<" + "." * 19)
    assert result.dot_bracket == "((((((....))))))...."


def test_long_circle_pairs_across_its_origin_at_any_rotation():
    arms = [random_rna(8, seed) for seed in range(40)]
    sequence = "".join(f"{arm}AAAA{reverse_complement(arm)}NNNNNNNNNNNN" for arm in arms)
    settings = {"circular": True, "max_span": 25}
    expected = [[32 * unit + offset, 32 * unit + 19 - offset] for unit in range(40) for offset in range(8)]
    for shift in (0, 10, 500):
        result = predict(sequence[shift:] + sequence[:shift], model=StemModel(max_length=400), **settings)
        assert map_pairs(result.pairs, np.roll(np.arange(len(sequence)), -shift)) == expected


def test_complex_cannot_be_circular():
    with pytest.raises(InputError, match="'seq1': `circular` requires a single strand"):
        predict("GGGG&CCCC", model=StemModel(), circular=True)
