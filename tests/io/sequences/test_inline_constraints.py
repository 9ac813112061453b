import pytest
from format_samples import DBN, assert_rejected

from knotfold_tool.io.reading import read_sequences


@pytest.mark.parametrize(
    ("text", "unpaired", "pairs"),
    [
        (">x\nGGGAAACCC\nxx.......\n", [0, 1], []),
        (">x\nGGGAAACCC\nXX.......\n", [0, 1], []),
        (">x\nGGGAAACCC\nxxxxxxxxx\n", list(range(9)), []),
        (">x\nGGGAAACCC\n(..xxx..)\n", [3, 4, 5], [[0, 8]]),
        (">x\nGGGAA\nACCC\n(..xx\nx..)\n", [3, 4, 5], [[0, 8]]),
        (">x\nGG--GAAACCC\n(....xxx..)\n", [3, 4, 5], [[0, 8]]),
        (">x\nGGGA&AACCC\n(..x&xx..)\n", [3, 4, 5], [[0, 8]]),
        ("GGGAAACCC\n..x......\n", [2], []),
    ],
)
def test_constraint_line_becomes_evidence(save, text, unpaired, pairs):
    (record,) = read_sequences(save(text))
    assert record.sequence == "GGGAAACCC"
    assert (record.evidence.forced_unpaired.tolist(), record.evidence.forced_pairs.tolist()) == (
        unpaired,
        pairs,
    )


def test_constraints_without_a_partner(save):
    first, second = read_sequences(save(">a\nGGGAAACCC\n<<|......\n>tRNA.b\nGGGAAACCC\n........>\n"))
    assert (first.evidence.forced_opening.tolist(), first.evidence.forced_paired.tolist()) == ([0, 1], [2])
    assert (second.name, second.evidence.forced_closing.tolist()) == ("tRNA.b", [8])


CONSTRAINED = ">c\nGGGAAACCC\nx........\n"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (CONSTRAINED + ">plain\nGGAC\n" + DBN, [True, False, False]),
        (DBN + CONSTRAINED, [False, True]),
        (">x\nGGGAAACCC\n(((...))) mxfold (-1.2)\n(((|,.))) [-2.0]\n", [False]),
    ],
)
def test_structure_line_is_not_a_constraint(save, text, expected):
    assert [record.evidence is not None for record in read_sequences(save(text))] == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (">x\nGGGAAACCC\nxx..\n", "line 3 .*4 symbols for 9"),
        (">x\nGGGAAACCC\nxxxx\n", "line 3 .*4 symbols for 9"),
        (">x\nGGGAAACCC\n(..x&xx..)\n", "line 3 .*'&' separators"),
    ],
)
def test_invalid_constraint_line_is_rejected(save, text, message):
    assert_rejected(save(text), message)
