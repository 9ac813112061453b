"""Constraint files in RNAfold's notation."""

import pytest

from knotfold_tool import InputError, Structure, read_constraints

RNA = Structure("one", "GAUCN")


@pytest.mark.parametrize(
    "content",
    ["(x[A.)]a", ">one\nggac\ngtcc\n(x[A\n.)]a\n", ">one more\r\nGGACGUCC\r\n(X[A.)]a ( -1.20)\r\n"],
)
def test_constraints(save, content):
    evidence = read_constraints(save(content)).get(Structure("one", "GGACGUCC"))
    assert (evidence.forced_pairs.tolist(), evidence.forced_unpaired.tolist()) == (
        [[0, 5], [2, 6], [3, 7]],
        [1],
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (">one\n(...", "line 2 .*4 symbols for 5 bases"),
        ("((..)", "line 1 .*never closed"),
        ("(.)..", "line 1 .*pair 1-3 closes a loop"),
        (">one\nGA&UCN\n...&..", "line 3 .*'&' at different positions"),
        (">one\nGGGGG\nxxxxx", "line 2 .*not the one to be folded"),
        (">one\nGAUCN\n", "line 1 .*no line of constraints"),
    ],
)
def test_invalid_constraints(save, content, message):
    with pytest.raises(InputError, match=message):
        read_constraints(save(content)).get(RNA)


def test_partnerless_constraints(save):
    evidence = read_constraints(save("<|.>x")).get(RNA)
    indices = (
        evidence.forced_opening,
        evidence.forced_paired,
        evidence.forced_closing,
        evidence.forced_unpaired,
    )
    assert [each.tolist() for each in indices] == [[0], [1], [3], [4]]
    assert not len(evidence.forced_pairs)


@pytest.mark.parametrize("content", ["x(&)..", ">one\nGA&UCN\nx(&).."])
def test_a_pair_between_strands_needs_no_loop(save, content):
    evidence = read_constraints(save(content)).get(Structure("one", "GA&UCN"))
    assert evidence.forced_pairs.tolist() == [[1, 2]]


@pytest.mark.parametrize("aligned", ["..GG-AAAC.C", "--gg-aaac_c", "--GG-\nAAAC-C"])
def test_gap_columns_are_dropped_with_their_pairs(save, aligned):
    evidence = read_constraints(save(f">one\n{aligned}\n.(((xx..)))\n")).get(Structure("one", "GGAAACC"))
    assert (evidence.forced_pairs.tolist(), evidence.forced_unpaired.tolist()) == ([[1, 5]], [2])
