"""Structures that the bundled model must get right. The sequences are public classics or made up."""

import numpy as np
import pytest
from stem_model import COMPLEMENT

from knotfold_tool import Predictor, Structure, accuracy, predict

TRNA = "GCGGAUUUAGCUCAGUUGGGAGAGCGCCAGACUGAAGAUCUGGAGGUCCUGUGUUCGAUCCACAGAAUUCGCACCA"
CLOVERLEAF = "(((((((..((((........)))).(((((.......))))).....(((((.......))))))))))))...."
CLOVERLEAF_PAIRS = Structure.from_dot_bracket(TRNA, CLOVERLEAF).pairs
RRNA_5S = (
    "UGCCUGGCGGCCGUAGCGCGGUGGUCCCACCUGACCCCAUGCCGAACUCAGAAGUGAAAC"
    "GCCGUAGCGCCGAUGGUAGUGUGGGGUCUCCCCAUGCGAGAGUAGGGAACUGCCAGGCAU"
)


def build_stem(i, j, pair_count):
    return np.array([(i + k, j - k) for k in range(pair_count)])


def measure_recall(prediction, pairs):
    return accuracy(prediction.pairs, pairs).recall


def test_trna_is_the_cloverleaf():
    assert predict(TRNA).dot_bracket == CLOVERLEAF


@pytest.mark.parametrize("loop", ["UUCG", "GAAA", "GCAA", "GUGA"])
@pytest.mark.parametrize("stem", ["GGCAC", "GGAC", "CGCUGC"])
def test_tetraloop_stays_open(stem, loop):
    assert predict(stem + loop + stem[::-1].translate(COMPLEMENT)).dot_bracket.strip("()") == "...."


@pytest.mark.parametrize(("index", "base", "partner"), [(2, "C", 69), (29, "C", 39), (52, "C", 60)])
def test_mismatch_is_unpaired(index, base, partner):
    prediction = predict(TRNA[:index] + base + TRNA[index + 1 :])
    assert [index, partner] not in prediction.pairs.tolist()
    assert prediction.paired_probability[index] < 0.5


@pytest.mark.parametrize(
    ("sequence", "arm"),
    [
        (
            "GGAAGUGUGGCCGAGCGGUUGAAGGCACCGGUCUUGAAAACCGGCGACCCGAAAGGGUUCCAGAGUUCGAAUCUCUGCGCUUCCGCCA",
            "ACCCGAAAGGGU",
        ),
        (
            "GCGAAGGUGGCGGAAUUGGUAGACGCGCUAGCUUCAGGUGUUAGUGUCCUUACGGACGUGGGGGUUCAAGUCCCCCCCCUCGCACCA",
            "GUCCUUACGGAC",
        ),
    ],
    ids=["serine", "leucine"],
)
def test_long_trna_has_its_variable_arm(sequence, arm):
    start = sequence.index(arm)
    assert measure_recall(predict(sequence), build_stem(start, start + len(arm) - 1, 4)) == 1


def test_pre_mirna_has_its_lower_stem():
    prediction = predict("UGUCGGGUAGCUUAUCAGACUGAUGUUGACUGUUGAAUCUCAUGGCAACACCAGUCGAUGGGCUGUCUGACA")
    assert measure_recall(prediction, build_stem(0, 71, 4)) == 1


def test_flanks_fold_as_they_do_alone():
    upstream, downstream = "GGCCUUCGGGCCAA", "UCGAUCCGGUUCGCCGGAUCCAAAUCGGGCUUCGGUCCGGUUC"
    prediction = predict(upstream + TRNA + downstream)
    assert measure_recall(prediction, predict(upstream).pairs) == 1
    assert measure_recall(prediction, predict(downstream).pairs + len(upstream + TRNA)) > 0.85
    assert measure_recall(prediction, CLOVERLEAF_PAIRS + len(upstream)) == 1


def test_coding_sequence_is_about_half_paired():
    codons = [
        "GCC",
        "AAG",
        "CUG",
        "GAG",
        "ACC",
        "GGC",
        "UUC",
        "GAC",
        "AUC",
        "UAC",
        "AAC",
        "CAG",
        "GUG",
        "CCC",
        "AGC",
    ]
    rng = np.random.default_rng(0)
    predictions = list(predict(["".join(rng.choice(codons, 200)) for _ in range(4)], threads=1))
    assert 0.38 < np.mean([2 * len(prediction.pairs) / 600 for prediction in predictions]) < 0.62


def test_frameshifting_pseudoknot_of_mmtv():
    stems = np.concatenate([build_stem(0, 18, 5), build_stem(8, 31, 5)])
    assert measure_recall(predict("GGCGCAGUGGGCUAGCGCCACUCAAAAGGCCCAU"), stems) == 1


def test_pseudoknot_of_the_hdv_ribozyme():
    prediction = predict(
        "GGCCGGCAUGGUCCCAGCCUCCUCGCUGGCGCCGGCUGGGCAACAUUCCGAGGGGACCGUCCCCUCGGUAAUGGCGAAUGGGAC"
    )
    assert measure_recall(prediction, build_stem(0, 36, 7)) > 0.8  # P1
    assert measure_recall(prediction, build_stem(10, 83, 6)) > 0.8  # P2


@pytest.mark.parametrize("flank_length", [0, 100, 600])
@pytest.mark.parametrize(
    ("element", "stems"),
    [
        (
            "GCACCAAUCUUAGUGUUGUCAGGCCUGCUAGUCAGCCACAGCUUGGGGAAAGCUGUGCAGCCUGUGACCCCCCCAGGAGAAGCUGGGAAA",
            [(19, 63, 5), (36, 56, 8), (44, 70, 4)],
        ),
        (
            "CGGGUUUGCGGUGUAAGUGCAGCCCGUCUUACACCGUGCGGCACAGGCACUAGUACUGAUGUCGUAUACAGGGCUUUUG",
            [(7, 36, 10), (20, 74, 5), (37, 64, 6)],
        ),
    ],
    ids=["Zika xrRNA1", "SARS-CoV-2 frameshift element"],
)
def test_viral_pseudoknot_is_found_inside_flanks(element, stems, flank_length):
    upstream, downstream = map("".join, np.random.default_rng(0).choice(list("ACGU"), (2, flank_length)))
    prediction = predict(upstream + element + downstream)
    for i, j, pair_count in stems:
        assert measure_recall(prediction, build_stem(i, j, pair_count) + flank_length) >= 0.75


def test_aptamer_forms_no_pseudoknot_with_its_cassette():
    aptamer = "GGACUCGGGGUGCCCUUCUGCGUGAAGGCUGAGAAAUACCCGUAUCACCUGAUCUGGAUAAUGCCAGCGUAGGGAAGUUC"
    prediction = predict("GGCCUUCGGGCCAA" + aptamer + "UCGAUCCGGUUCGCCGGAUCCAAAUCGGGCUUCGGUCCGGUUC")
    assert prediction.knot_type == "none"
    assert measure_recall(prediction, build_stem(14, 93, 5)) == 1


@pytest.mark.parametrize(("bases", "size"), [("GC", 600), ("GC", 300), ("ACGU", 1000)])
def test_perfect_long_hairpin(bases, size):
    stem = "".join(np.random.default_rng(1).choice(list(bases), size))
    prediction = predict(stem + "GAAA" + stem[::-1].translate(COMPLEMENT))
    assert accuracy(prediction.pairs, build_stem(0, 2 * size + 3, size)).f1 > 0.99


@pytest.mark.parametrize("host", [TRNA, RRNA_5S], ids=["tRNA", "5S"])
def test_stable_hairpin_is_found_at_nearly_every_position_in_a_known_rna(host):
    hairpin, predictor = "GUCAGCAUGCGAUUCGUCGCAUGCUGAC", Predictor(threads=1)
    recalls = np.array(
        [
            measure_recall(predictor.predict(host[:i] + hairpin + host[i:]), build_stem(i, i + 27, 12))
            for i in range(len(host) + 1)
        ]
    )
    assert np.mean(recalls >= 0.5) > 0.95


def test_designed_junction():
    sequence = "GGCAGCGAAGCCUGGAAAACCAGGCAAGCGUCGAAAACGACGCAAGGCUCGAAAACGAGCCAACGCUGCC"
    expected = "(((((((..((((((....))))))..((((((....))))))..((((((....))))))..)))))))"
    assert predict(sequence).dot_bracket == expected


@pytest.mark.parametrize(("upstream", "downstream"), [("", "A" * 80), (TRNA[::-1], ""), ("", "AUCA" + TRNA)])
def test_trna_is_found_beside_a_tail_or_another_rna(upstream, downstream):
    assert measure_recall(predict(upstream + TRNA + downstream), CLOVERLEAF_PAIRS + len(upstream)) > 0.9


@pytest.mark.parametrize("sequence", ["A" * 4000, "A" * 30, "C" * 200, "ACCA" * 30, "N" * 50], ids=len)
def test_sequence_with_no_possible_pair_gets_none(sequence):
    assert len(predict(sequence).pairs) == 0


SWITCH = "AAGCAGCGACAAAAGUCGCUGCAAAAGCAGCGACAA"
"""Its middle pairs equally well with the upstream and the downstream segment."""


@pytest.mark.parametrize("probe", ["shape", "dms"])
@pytest.mark.parametrize("scale", [1, 37])
@pytest.mark.parametrize(("exposed", "pair"), [(slice(0, 14), [18, 29]), (slice(22, 36), [5, 18])])
def test_reactivities_select_one_of_two_folds(probe, scale, exposed, pair):
    values = np.full(len(SWITCH), 0.02)
    values[exposed] = values[10:14] = values[22:26] = 0.9
    assert pair in predict(SWITCH, **{probe: values * scale}).pairs.tolist()


def test_add_riboswitch_has_both_states():
    prediction = predict(
        "GCUUCAUAUAAUCCUAAUGAUAUGGUUUGGGAGUUUCUACCAAGAGCCUUAAACUCUUGAUUAUGAAGUCUGUCGCUUUAUCCGAAAUUUUAUAAAGAGAAG"
        "ACUCAUGAAU"
    )
    on_state, off_state = prediction.pair_probabilities.get_values(np.array([[4, 64], [62, 107]]))
    assert on_state > 0.5 and off_state > 0.03
