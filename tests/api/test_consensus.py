"""``predict_consensus`` on synthetic families."""

import warnings

import numpy as np
import pytest
from Bio.Align import MultipleSeqAlignment
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord
from hypothesis import given, settings
from hypothesis import strategies as st
from synthetic_families import (
    CLOVERLEAF,
    PSEUDOKNOT,
    compute_mean_f1,
    generate_rows,
    project_pairs,
    remove_gaps,
)

from knotfold_tool import Evidence, InputError, InputWarning, Structure, predict, predict_consensus
from knotfold_tool.core.alphabet import CANONICAL, encode
from knotfold_tool.prediction.consensus import linking
from knotfold_tool.prediction.consensus.limits import MAX_MEMBER_LENGTH
from knotfold_tool.prediction.consensus.references import MAX_REFERENCE_COUNT

pytestmark = pytest.mark.filterwarnings("error::knotfold_tool.InputWarning")

ROWS = generate_rows(CLOVERLEAF, 8)
SEQUENCES = remove_gaps(ROWS)
UNRELATED = remove_gaps(generate_rows(PSEUDOKNOT, 1, seed=99))[0]


def fold(family, **options):
    return predict_consensus(family, threads=1, **options)


def get_dot_brackets(predictions):
    return [prediction.dot_bracket for prediction in predictions]


@pytest.fixture(scope="module")
def baseline():
    return fold(SEQUENCES)


@pytest.mark.parametrize("is_aligned", [False, True])
@pytest.mark.parametrize("dot_bracket", [CLOVERLEAF, PSEUDOKNOT])
def test_family_is_more_accurate_than_single_sequences(dot_bracket, is_aligned):
    rows = generate_rows(dot_bracket, 10, seed=1)
    consensus = fold(rows if is_aligned else remove_gaps(rows))
    f1 = compute_mean_f1(consensus.members, dot_bracket, rows)
    assert f1 > max(0.9, compute_mean_f1(predict(remove_gaps(rows), threads=1), dot_bracket, rows))
    assert consensus.structure.knot_type == ("H" if "[" in dot_bracket else "none")
    assert consensus.structure.support[:, 2].mean() > 1
    assert remove_gaps(consensus.alignment.rows) == remove_gaps(rows)


def test_unaligned_input_gets_an_alignment_of_its_stems(baseline):
    columns = [
        np.flatnonzero(np.array(list(row)) != "-")[project_pairs(CLOVERLEAF, true_row)]
        for row, true_row in zip(baseline.alignment.rows, ROWS, strict=True)
    ]
    assert np.mean(columns == np.median(columns, axis=0)) > 0.95


@pytest.mark.parametrize("copy_count", [1, 3])
def test_one_distinct_sequence_equals_predict(copy_count):
    expected = predict(SEQUENCES[0], threads=1)
    consensus = fold([SEQUENCES[0]] * copy_count)
    assert get_dot_brackets([*consensus.members, consensus.structure]) == [expected.dot_bracket] * (
        copy_count + 1
    )
    assert consensus.members[0].scores == expected.scores


def test_duplicates_order_and_threads_change_nothing(baseline):
    consensus = predict_consensus([*reversed(SEQUENCES), *[SEQUENCES[0]] * 50], threads=2)
    assert get_dot_brackets(consensus.members[7::-1]) == get_dot_brackets(baseline.members)
    assert consensus.structure.dot_bracket == baseline.structure.dot_bracket
    np.testing.assert_array_equal(consensus.structure.probabilities, baseline.structure.probabilities)


def test_near_copies_of_a_mutant_do_not_outvote_the_family(baseline):
    mutant = list(ROWS[0])
    mutant[29:34] = mutant[41:46] = "AAAAA"  # Destroys the middle hairpin.
    copies = ["".join([*mutant[:index], "A", *mutant[index + 1 :]]) for index in range(len(mutant))]
    consensus = fold(SEQUENCES + remove_gaps(copies))
    assert compute_mean_f1(consensus.members[:8], CLOVERLEAF, ROWS) > 0.9
    assert len(consensus.structure.pairs) >= len(baseline.structure.pairs) - 2


@pytest.mark.parametrize("copy_count", [1, 20])
def test_unrelated_sequence_is_named_and_changes_nothing(baseline, copy_count):
    with pytest.warns(InputWarning, match="not homologous.*'contaminant'"):
        consensus = fold([Structure("contaminant", UNRELATED)] * copy_count + SEQUENCES)
    assert consensus.unrelated == tuple(range(copy_count))
    assert consensus.members[0].dot_bracket == predict(UNRELATED, threads=1).dot_bracket
    assert get_dot_brackets(consensus.members[copy_count:]) == get_dot_brackets(baseline.members)
    assert consensus.alignment.rows == baseline.alignment.rows


def test_family_is_found_among_more_unrelated_sequences_than_references(baseline):
    rng = np.random.default_rng(0)
    random_sequences = ["".join(rng.choice(list("ACGU"), 70)) for _ in range(2 * MAX_REFERENCE_COUNT)]
    with pytest.warns(InputWarning, match="and 4 more"):
        consensus = fold(SEQUENCES + random_sequences)
    assert get_dot_brackets(consensus.members[:8]) == get_dot_brackets(baseline.members)


@pytest.mark.parametrize(
    "composition", [(0.25, 0.25, 0.25, 0.25), (0.4, 0.1, 0.1, 0.4), (0.1, 0.4, 0.4, 0.1)]
)
def test_equal_length_and_composition_do_not_make_sequences_homologous(composition):
    rng = np.random.default_rng(0)
    with pytest.warns(InputWarning, match="not homologous"):
        consensus = fold(["".join(rng.choice(list("ACGU"), 400, p=composition)) for _ in range(3)])
    assert consensus.unrelated == (1, 2)


def test_fragments_neither_lose_their_stems_nor_remove_those_of_others():
    fragment_rows = generate_rows(CLOVERLEAF, 14)[8:]
    consensus = fold(SEQUENCES + remove_gaps(row[:48] for row in fragment_rows))
    assert compute_mean_f1(consensus.members[:8], CLOVERLEAF, ROWS) > 0.9
    assert compute_mean_f1(consensus.members[8:], "." * 8 + CLOVERLEAF[8:48], fragment_rows) > 0.85
    assert consensus.structure.support[0, -1] == 6


def test_hairpin_inserted_in_one_member_still_folds():
    hairpin = "GGCGCUGCGAAAGCAGCGCC"
    position = len(ROWS[0][:48].replace("-", ""))
    member = fold([SEQUENCES[0][:position] + hairpin + SEQUENCES[0][position:], *SEQUENCES[1:]]).members[0]
    assert member.dot_bracket[position + 2 : position + 18] == "((((((....))))))"


def test_given_alignment_is_kept_without_its_empty_columns():
    records = [SeqRecord(Seq(f"--{row[:9]}.{row[9:]}"), f"member{index}") for index, row in enumerate(ROWS)]
    consensus = fold(MultipleSeqAlignment(records))
    assert consensus.alignment.rows == tuple(ROWS)
    assert consensus.members[3].name == "member3"


def test_wrong_alignment_is_replaced_and_realign_ignores_it(baseline):
    shifted = [("-" * 5 * index + sequence).ljust(120, "-") for index, sequence in enumerate(SEQUENCES)]
    with pytest.warns(InputWarning, match="does not fit"):
        consensus = fold(shifted)
    assert consensus.alignment.rows == baseline.alignment.rows == fold(shifted, realign=True).alignment.rows


def test_one_misaligned_row_keeps_its_structure():
    rows = ["-" * 9 + ROWS[0], *(row + "-" * 9 for row in ROWS[1:])]
    assert compute_mean_f1(fold(rows).members[:1], CLOVERLEAF, ROWS[:1]) > 0.9


def test_ragged_rows_are_realigned(baseline):
    with pytest.warns(InputWarning, match="'seq2' has 75 columns, but 'seq1' has 77.*realigned"):
        consensus = fold([ROWS[0] + "--", *ROWS[1:]])
    assert get_dot_brackets(consensus.members) == get_dot_brackets(baseline.members)


SWITCH = [
    "AAGGCUGCAAAAGCAGCCAUAAGGCUGCAA",
    "AAGGCUGCACAAGCAGCCAUAAGGCUGCAA",
    "AUGGCUGCAAUAGCAGCCAAACGGCUGCUA",
]
"""The middle segment pairs with either of its two identical neighbors."""


@pytest.mark.parametrize("expected", ["..((((((....))))))............", "............((((((....)))))).."])
@pytest.mark.parametrize("kind", ["shape", "forced_pairs", "forced_unpaired"])
def test_evidence_for_one_member_informs_the_others(kind, expected):
    is_unpaired = np.array(list(expected)) == "."
    values = {
        "shape": np.where(is_unpaired, 1.0, 0.02),
        "forced_pairs": project_pairs(expected, SWITCH[0])[1:5],
        "forced_unpaired": np.flatnonzero(is_unpaired),
    }
    consensus = fold([(SWITCH[0], Evidence(**{kind: values[kind]})), *SWITCH[1:]])
    assert compute_mean_f1(consensus.members, expected, SWITCH) > 0.85
    assert [member.evidence is not None for member in consensus.members] == [True, False, False]


def test_decoder_settings_apply_to_members_and_consensus():
    consensus = fold(generate_rows(PSEUDOKNOT, 6, seed=1), decoder="nested", max_span=30, suboptimal=1)
    assert {each.knot_type for each in (*consensus.members, consensus.structure)} == {"none"}
    assert max(np.diff(member.pairs).max() for member in consensus.members) <= 30
    assert consensus.members[0].suboptimal[0].name == "seq1_suboptimal_1"


def test_alignment_count_is_linear_in_the_member_count(monkeypatch):
    calls, align_scores = [], linking.align_scores
    monkeypatch.setattr(linking, "align_scores", lambda scores: calls.append(1) or align_scores(scores))
    rows = generate_rows(CLOVERLEAF, 60)
    assert compute_mean_f1(fold(remove_gaps(rows)).members, CLOVERLEAF, rows) > 0.9
    assert len(calls) <= 3 * MAX_REFERENCE_COUNT * len(rows)


@settings(max_examples=40)
@given(
    st.text("ACGUN", min_size=1, max_size=40),
    st.lists(st.tuples(st.slices(40), st.text("ACGU", max_size=4)), max_size=4),
)
def test_any_family_gives_valid_structures(ancestor, edits):
    sequences = [ancestor, *(ancestor[span.start : span.stop] + suffix or "A" for span, suffix in edits)]
    with warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)
        warnings.simplefilter("ignore", InputWarning)
        consensus = fold(sequences)
    assert [member.sequence for member in consensus.members] == sequences
    related = [sequence for index, sequence in enumerate(sequences) if index not in consensus.unrelated]
    assert remove_gaps(consensus.alignment.rows) == related
    for member in consensus.members:
        assert CANONICAL[tuple(encode(member.sequence)[member.pairs.T])].all()
        assert not member.has_triples


@pytest.mark.parametrize(
    ("family", "options", "message"),
    [
        ([], {}, "has no members"),
        (["A" * (MAX_MEMBER_LENGTH + 1)], {}, "exceeds the limit for a consensus"),
        (["A" * 2000] * 501, {}, "1,000,000 nt in all"),
        (["GGGG&CCCC"], {}, "single linear strands"),
        (SEQUENCES, {"circular": True}, "single linear strands"),
        (SEQUENCES, {"model": "knotfold"}, "must include a hybrid model"),
        (SEQUENCES, {"shape": "data.shape"}, "pass evidence as"),
    ],
)
def test_unsupported_input_is_rejected(family, options, message):
    with pytest.raises(InputError, match=message):
        fold(family, **options)
