"""Variant effects with the bundled model. No assertion depends on its exact probabilities."""

import numpy as np
import pytest
from stem_model import random_rna, reverse_complement

from knotfold_tool import InputError, Predictor, decode_probabilities, predict, score_variants
from knotfold_tool.core.dot_bracket import parse_dot_bracket

TRNA = "GCGGAUUUAGCUCAGUUGGGAGAGCGCCAGACUGAAGAUCUGGAGGUCCUGUGUUCGAUCCACAGAAUUCGCACCA"
KNOT = "GGACGGAACUCUGCAACCGUCCAAAGCAGAG"
KNOT_FOLD = "((((((..[[[[[[..))))))...]]]]]]"


@pytest.fixture(scope="module")
def trna():
    return predict(TRNA, threads=1)


def compute_distances(prediction, *variants):
    return [effect.distance for effect in score_variants(prediction, variants)]


@pytest.mark.parametrize("i, j", [(3, 70), (11, 24), (28, 42), (51, 63)])
def test_stem_mismatch_outranks_loop_change_and_is_rescued(trna, i, j):
    mismatch = f"{TRNA[i - 1]}{i}{TRNA[j - 1]}"
    swap = f"{mismatch}+{TRNA[j - 1]}{j}{TRNA[i - 1]}"
    broken, rescued, loop = score_variants(trna, [mismatch, swap, "A35C"])
    assert broken.distance > 3 * max(loop.distance, rescued.distance)
    assert [i - 1, j - 1] in broken.lost.tolist()
    assert rescued.prediction.dot_bracket == trna.dot_bracket


def test_unchanged_sequence_has_the_reference_ensemble(trna):
    [effect] = score_variants(trna, "G3G")
    assert effect.distance == pytest.approx(0, abs=1e-9)
    assert effect.prediction.dot_bracket == trna.dot_bracket


def test_default_is_every_substitution_whatever_the_threads():
    prediction = predict("GGGCGCAAGCCC", threads=1)
    serial, parallel = (
        [(effect.variant, effect.distance) for effect in score_variants(prediction, threads=threads)]
        for threads in (1, 2)
    )
    assert serial == parallel and len(dict(serial)) == 36


def test_indel_in_a_loop_does_not_count_shifted_pairs(trna):
    for effect in score_variants(trna, ["35del", "35_36insA", "0_1insA", "76del"]):
        assert effect.distance < 1 and len(effect.lost) == len(effect.gained) == 0
    [effect] = score_variants(trna, "27_31del")
    assert effect.distance > 4 and {26, 27, 28, 29, 30} <= set(effect.lost[:, 0])


def test_variant_that_completes_a_helix_gains_its_pairs():
    [effect] = score_variants(predict("AAGGACAGAAAACUCACCAA", threads=1), "15_16delinsGU")
    assert {(4, 15), (5, 14)} <= set(map(tuple, effect.gained.tolist()))


def test_pseudoknot_is_lost_and_rescued():
    matrix = np.zeros((len(KNOT), len(KNOT)))
    matrix[tuple(parse_dot_bracket(KNOT_FOLD).T)] = 0.9
    prediction = decode_probabilities(KNOT, matrix, pairs="canonical", lone_pairs=False)
    variants = ["C11G+G13C", "C11G+G13C+C27G+G29C", "A24C"]
    broken, rescued, loop = score_variants(prediction, variants)
    assert (broken.knots_lost, rescued.knots_lost, loop.knots_lost) == (1, 0, 0)
    assert broken.distance > 3 * max(rescued.distance, loop.distance)


def test_refold_equals_predict(trna):
    predictor = Predictor(threads=1)
    [effect] = score_variants(trna, "G3C", refold=predictor)
    expected = predictor.predict("GCC" + TRNA[3:])
    difference = expected.pair_probabilities.matrix() - trna.pair_probabilities.matrix()
    assert effect.distance == pytest.approx(np.abs(difference).sum() / 2)
    assert effect.prediction.dot_bracket == expected.dot_bracket


@pytest.mark.parametrize(
    "rna, options",
    [
        ("GGCAGCUGAC&GUCAGCUGCC", {}),
        ("GGCAGCUGACAAAAGUCAGCUGCCAAAA", {"circular": True}),
        ("GGCAGCUGACAAAAGUCAGCUGCC", {"shape": [0.1] * 10 + [1.0] * 4 + [0.1] * 10}),
        ("GGCAGCUGACAAAAGUCAGCUGCC", {"constraints": "(.|.......xxxx.........)"}),
    ],
)
def test_strands_circles_and_evidence(rna, options):
    prediction = predict(rna, threads=1, **options)
    same, mismatch, deletion = score_variants(prediction, ["G5G", "G5C", "1_3del"])
    assert same.distance < 1e-6 and mismatch.distance > 0.5 and deletion.distance > 2
    assert deletion.prediction.circular == prediction.circular
    assert deletion.prediction.strand_starts == tuple(start - 3 for start in prediction.strand_starts)


def test_long_rna_is_refolded_around_the_change_and_its_partner():
    arm = random_rna(12, seed=3)
    sequence = arm + "A" * 1500 + reverse_complement(arm)
    matrix = np.zeros((len(sequence), len(sequence)))
    matrix[np.arange(12), len(sequence) - 1 - np.arange(12)] = 0.99
    prediction = decode_probabilities(sequence, matrix, pairs="canonical")
    partner = reverse_complement(arm[5])
    mismatch = f"{arm[5]}6{partner}"
    swap = f"{mismatch}+{partner}{len(sequence) - 5}{arm[5]}"
    broken, rescued, loop = compute_distances(prediction, mismatch, swap, "A700C")
    assert broken > 0.9 and max(rescued, loop) < 0.2


@pytest.mark.parametrize(
    "variant, message",
    [("C3G", "has 'G' at position 3, not 'C'"), ("77del", "exceeds"), ("0_1ins" + "A" * 501, "500 changed")],
)
def test_invalid_variant_is_refused_before_any_fold(trna, variant, message):
    with pytest.raises(InputError, match=message):
        score_variants(trna, ["G1A", variant])
