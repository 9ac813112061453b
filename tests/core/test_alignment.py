"""Alignments and the support of consensus pairs."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from knotfold_tool.core.alignment import SUPPORT_CLASSES, Alignment, build_consensus_structure
from knotfold_tool.core.errors import InputError


def build_alignment(*rows):
    return Alignment(tuple(f"row{index}" for index in range(len(rows))), rows)


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ("UGAAACU", "conserved"),
        ("AGAAAUA", "compatible"),
        ("AAAAAUA", "covarying"),
        ("ACAAAGA", "covarying"),
        ("AGAAAAA", "inconsistent"),
        ("A-AAACA", "inconsistent"),
        ("A-AAA-A", "missing"),
        ("ANAAACA", "missing"),
        ("--AAACA", "missing"),
    ],
)
def test_row_is_counted_in_its_support_class(row, expected):
    [counts] = build_alignment("AGAAACA", "AGACACA", row).count_support(np.array([[1, 5]]))
    counts[SUPPORT_CLASSES.index("conserved")] -= 2
    assert counts.tolist() == [name == expected for name in SUPPORT_CLASSES]


@given(st.lists(st.text("ACGUN-", min_size=6, max_size=6), min_size=1, max_size=8))
def test_support_classes_partition_the_rows(rows):
    support = build_alignment(*rows).count_support(np.array([[0, 5], [1, 4]]))
    assert support.sum(axis=1).tolist() == [len(rows)] * 2


def test_duplicate_rows_do_not_decide_the_consensus_sequence():
    assert build_alignment("GA", "GC", *["UA"] * 5).compute_consensus_sequence() == "GA"


def test_consensus_omits_insertions_and_keeps_columns_that_fragments_lack():
    alignment = build_alignment("GGA-AACC", "GGAUAACC", "GGA-A---", "GCA-----", "GU------")
    consensus = build_consensus_structure("family", alignment, np.array([[0, 7]]))
    assert consensus.columns.tolist() == [0, 1, 2, 4, 5, 6, 7]
    assert (consensus.sequence, consensus.dot_bracket) == ("GGAAACC", "(.....)")


def test_from_columns_removes_empty_columns():
    alignment = Alignment.from_columns("ab", ["GC", "GAC"], [np.array([2, 9]), np.array([2, 5, 9])])
    assert alignment.rows == ("G-C", "GAC")


def test_ragged_rows_are_rejected():
    with pytest.raises(InputError, match="'row1' has 2 columns, but 'row0' has 3"):
        build_alignment("GAC", "GA")
