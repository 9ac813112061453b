"""A multiple alignment with maximum expected accuracy under the pairwise match probabilities."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from knotfold_tool.prediction.consensus.members import Member
from knotfold_tool.prediction.consensus.references import compute_member_weight

Columns = dict[Member, NDArray[np.int64]]
"""The alignment column of each nucleotide of each member."""

_MATCH_BONUS = 1e-3
"""Makes a nucleotide without any probable match fill an existing column rather than open one."""


def align_family(members: Sequence[Member], references: Sequence[Member]) -> Columns:
    """Align the references one at a time, realign each once, and then add all other members.

    Insertions of the other members relative to the references are not aligned to one another.
    """
    reference_weights = {reference: compute_member_weight(reference) for reference in references}
    first = max(references, key=lambda member: len(member) * sum(link.identity for link in member.links))
    columns: Columns = {first: np.arange(len(first))}

    def add_members(additions: Sequence[Member]) -> None:
        used_columns = np.unique(np.concatenate(list(columns.values())))
        columns.update({member: used_columns.searchsorted(indices) for member, indices in columns.items()})
        matched = {
            each: _match_to_columns(each, columns, len(used_columns), reference_weights) for each in additions
        }
        columns.update(_open_insertion_columns(columns | matched, len(used_columns)))

    def get_nearest_identity(member: Member) -> float:
        return max(link.identity for link in member.links if link.reference in columns)

    while remaining := [reference for reference in references if reference not in columns]:
        add_members([max(remaining, key=get_nearest_identity)])
    if len(references) > 2:
        for reference in references:
            del columns[reference]
            add_members([reference])
    add_members([member for member in members if member not in columns])
    return columns


def _match_to_columns(
    member: Member, columns: Columns, column_count: int, reference_weights: dict[Member, float]
) -> NDArray[np.int64]:
    """Return the column of each nucleotide, or -1 for an insertion, with the most expected matches."""
    scores = np.full((len(member), column_count), _MATCH_BONUS)
    for link in member.links:
        if link.reference in columns:
            cells = link.matches.columns, columns[link.reference][link.matches.rows]
            scores[cells] += reference_weights[link.reference] * link.matches.values
    best = np.zeros((len(member) + 1, column_count + 1))
    for position, row in enumerate(scores):
        extended = np.maximum(best[position, :-1] + row, best[position, 1:])
        np.maximum.accumulate(extended, out=best[position + 1, 1:])
    matched = np.full(len(member), -1)
    position, column = len(member), column_count
    while position and column:
        score = best[position, column]
        if score == best[position - 1, column - 1] + scores[position - 1, column - 1]:
            position, column = position - 1, column - 1
            matched[position] = column
        elif score == best[position, column - 1]:
            column -= 1
        else:
            position -= 1
    return matched


def _open_insertion_columns(matched: Columns, column_count: int) -> Columns:
    """Give each -1 in ``matched`` a new column, next to the row's previous (or else first) match."""
    widths = np.zeros(column_count + 1, np.int64)  # The number of new columns before each old one.
    for indices in matched.values():
        previous = np.maximum.accumulate(indices)
        slots = np.where(previous < 0, indices[indices >= 0][0], previous + 1)
        widths = np.maximum(widths, np.bincount(slots[indices < 0], minlength=column_count + 1))
    new_columns = np.arange(column_count + 1) + widths.cumsum()
    result = {}
    for member, indices in matched.items():
        positions = np.arange(len(indices))
        # The nearest matched position on the left, or the first one for a leading insertion.
        anchors = np.maximum.accumulate(np.where(indices >= 0, positions, np.argmax(indices >= 0)))
        result[member] = new_columns[indices[anchors]] + positions - anchors
    return result
