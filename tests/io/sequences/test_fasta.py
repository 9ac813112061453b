import pytest
from format_samples import DBN, KNOT_FIELDS, assert_rejected, read_fields, read_named_sequences

from knotfold_tool.io.reading import read_sequences


@pytest.mark.parametrize(
    "text",
    [
        ">x\nGGGAAAUCCC\n",
        ">x\ngggaa\natccc",
        ">x\nGG\nGAAAUC\nCC\n",
        "> x \n  1 gggaa atccc 10\n",
        ">x\nGGG--AAA..UCCC\n",
        ">x\nGGGAA\n..AUC\nCC...\n",
        ">x\nGGGAAAUCCC\n(((....)))\n",
        ">x\n..GGG..AAAUCCC\n..(((......)))\n",
        "; a comment\n>x\n5'-GGG AAA UCCC-3'\n",
    ],
)
def test_dialects(save, text):
    assert read_named_sequences(save(text)) == [("x", "GGGAAAUCCC")]


@pytest.mark.parametrize(
    "text", ["ACGUACGUACGU", "ACG UAC GUA CGU\n", "1 acgua cg\n8 uacgu\n", "1\tacguacg\n8\tuacgu\n"]
)
def test_sequence_without_a_header(save, text):
    assert read_named_sequences(save(text)) == [("seq1", "ACGU" * 3)]


def test_wrapped_sequence_keeps_its_ambiguity_codes(save):
    assert read_named_sequences(save(">x\nGGRAAC\nYCCAAU\nGW\n")) == [("x", "GGRAACYCCAAUGW")]


def test_names_are_whole_headers_or_generated(save):
    path = save(">x/1-70 a\tb\nA\n>\nAC\n>x/1-70\nNNN\n>otu;size=2;\nACGU\n")
    assert [record.name for record in read_sequences(path)] == ["x/1-70 a b", "seq2", "x/1-70", "otu;size=2;"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (">p\nMKLVFFAEDVGSNKQ\n", r"line 2 \(record 'p'\): .*looks like a protein"),
        (">x\nACGU\nAC*U\n", r"line 3 .*'\*' at position 7"),
        (">x\nACGU\n>empty\n>y\nACGU\n", r"line 3 \(record 'empty'\): the sequence is empty"),
        (">x\nGGGACm6AGAAACCC\n", "line 2 .*only as line numbering"),
        (">x\nGGGAAACCC\nsnRNA2\nGGGAAACCC\n", "line 3 .*'snRNA2' has a digit"),
        (">x\nGGGAAACCC\nsnRNA 2\nGGGAAACCC\n", "line 3 .*the number 2"),
        (">x\nGGGAAACCC\ntRNA\nGGGAAACCC\n", "line 3 .*'tRNA' could be a name"),
        (">x\nGGGAAACCC\nRNA\nGGGAAACCC\n", "line 3 .*'RNA' could be a name"),
        (">x\nGGGAAACCCAAA RNA\n", "line 2 .*'RNA' could be a name"),
        (">x\nGGGAAACCC\nmy mutant\n", "line 3 .*'my' could be a name"),
        (">x\nGGG&&CCC\n", "line 2 .*strand 2 of 3 is empty"),
        ("ACGUACG\nGGGAAACCCA\n", "one sequence or several"),
        ("GGGAAACCCA\nGGGAAACCCU\nGGGAAACCC\n", "one sequence or several"),
        ("Dear colleague,\n", "line 1: 'Dear colleague' is neither RNA nor"),
        ("%!PS-Adobe-3.0\n/sequence { (GAC) } def\n", "line 1: .* is neither RNA nor"),
    ],
)
def test_text_that_is_not_sequence_is_rejected(save, text, message):
    assert_rejected(save(text), message)


def test_strands_are_split_at_ampersands(save):
    (record,) = read_sequences(save(">x\nGG-G&\ncct&AA\n"))
    assert (record.sequence, record.strand_starts) == ("GGGCCUAA", (3, 6))


def test_later_record_may_have_a_structure(save):
    assert read_fields(save(">x\nACGU\n" + DBN), need_pairs=False) == [("x", "ACGU", "...."), KNOT_FIELDS]


def test_only_gapped_records_are_marked_as_alignment_rows(save):
    path = save(">a\nGG-AC\n>b\nGG.AC\n>c\nGG AC\n>d\n5'-GGAC-3'\n")
    assert [record.from_alignment for record in read_sequences(path)] == [True, True, False, False]
    assert [record.alignment_row for record in read_sequences(path)] == ["GG-AC", "GG-AC", "", ""]
