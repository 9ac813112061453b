"""The default model on complexes and circles."""

import numpy as np
import pytest

from knotfold_tool import predict
from knotfold_tool.core.molecule import split_strands

TRNA = "GCGGAUUUAGCUCAGUUGGGAGAGCGCCAGACUGAAGAUCUGGAGGUCCUGUGUUCGAUCCACAGAAUUCGCACCA"
MMTV_PSEUDOKNOT = "GGCGCAGUGGGCUAGCGCCACUCAAAAGGCCCAU"
RYHB = "GCGAUCAGGAAGACCCUCGCGGAGAACCUGAAAGCACGACAUUGCUCACAUUGCUUCCAGUAUUACUUAGCCAGCCGGGUGCUGGCUUUU"
SODB = "AUACGCACAAUAAGGCUAUUGUACGUAUGCAAAUUAAUAAUAAAGGAGAGUAGCAAUGUCAUUCGAAUUACCUGCACUACCAUAUGC"


def reverse_complement(sequence):
    return sequence[::-1].translate(str.maketrans("ACGU", "UGCA"))


def get_pair_set(pairs):
    return set(map(tuple, np.sort(pairs).tolist()))


def get_intermolecular_pairs(prediction):
    return prediction.pairs[prediction.molecule.mask_intermolecular_pairs(prediction.pairs)]


def test_ryhb_pairs_with_the_start_codon_of_sodb():
    start_codon = len(RYHB) + SODB.index("AUGUCAUUC")
    bound_bases = get_intermolecular_pairs(predict(f"{RYHB}&{SODB}"))[:, 1]
    assert set(range(start_codon, start_codon + 3)) <= set(bound_bases)


def test_swapping_the_strands_gives_the_same_pairs():
    swapped = predict(f"{SODB}&{RYHB}").pairs
    expected = get_pair_set(predict(f"{RYHB}&{SODB}").pairs)
    assert get_pair_set((swapped + len(RYHB)) % (len(RYHB) + len(SODB))) == expected


def test_antisense_strand_displaces_a_known_fold():
    assert len(get_intermolecular_pairs(predict(f"{TRNA}&{reverse_complement(TRNA)}"))) >= len(TRNA) - 2


@pytest.mark.parametrize("sequence", [TRNA, MMTV_PSEUDOKNOT])
def test_inert_strand_does_not_change_a_fold(sequence):
    expected = get_pair_set(predict(sequence).pairs)
    assert len(get_pair_set(predict(f"{sequence}&AAAAAAAA").pairs) ^ expected) <= 2


def test_complementary_hairpin_loops_kiss():
    loop = "AAGGCUCCAA"
    prediction = predict(f"GGGCGCGGC{loop}GCCGCGCCC&CCGGACGUG{reverse_complement(loop)}CACGUCCGG")
    assert {(0, 27), (28, 55)} <= get_pair_set(prediction.pairs)
    assert len(get_intermolecular_pairs(prediction)) >= 6


def test_three_strands_form_a_junction_in_either_order():
    first, second, third = "GGCAUCGAC", "CUGGACUCG", "GCGUUAGCC"
    arms = [(first, second), (second, third), (third, first)]
    strands = [f"{start}AA{reverse_complement(end)}" for start, end in arms]
    for order in (strands, strands[::-1]):
        assert len(get_intermolecular_pairs(predict("&".join(order)))) == 27


def test_repeat_duplex_has_one_register():
    assert len(get_intermolecular_pairs(predict("A" * 40 + "&" + "U" * 20))) >= 18


@pytest.mark.parametrize("text", ["GCGC&GCGC", "G&GGGAAACCC", "A&A&A&A&A"])
def test_strands_shorter_than_the_networks_minimum_are_folded(text):
    prediction = predict(text)
    assert (prediction.sequence, prediction.strand_starts) == split_strands(text)
    assert np.isfinite(prediction.pair_probabilities.values).all()


def test_constraint_moves_an_oligonucleotide_to_a_weaker_site():
    site = "GGCAUCGAGCUC"
    text = f"{site}AAAAAAAA{site[:9]}AAA&{reverse_complement(site)}"
    assert get_intermolecular_pairs(predict(text))[:, 0].max() < len(site)
    constrained = predict(text, constraints="." * 22 + "||||" + "." * 18)
    assert set(range(21, 28)) <= set(get_intermolecular_pairs(constrained)[:, 0])


@pytest.mark.parametrize("shift", [3, 35, 60])
def test_circular_trna_keeps_its_cloverleaf_in_any_rotation(shift):
    sequence = TRNA + "AAAA"
    expected = get_pair_set(predict(sequence, circular=True).pairs)
    rotated = predict(sequence[shift:] + sequence[:shift], circular=True).pairs
    assert get_pair_set((rotated + shift) % len(sequence)) == expected
    assert {(2, 69), (10, 23), (28, 40), (50, 62)} <= expected
