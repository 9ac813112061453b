"""Sequence variants: their notation, and their application to a molecule."""

import re
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from knotfold_tool.core.arrays import Indices
from knotfold_tool.core.errors import InputError, quote_text
from knotfold_tool.core.molecule import Molecule

BASES = "ACGU"

_POSITION = r"([0-9]{1,9})"
_SUBSTITUTION = re.compile(rf"([A-Z]){_POSITION}([ACGU])")
_HGVS_SUBSTITUTION = re.compile(rf"{_POSITION}([A-Z])>([ACGU])")
_DELETION = re.compile(rf"{_POSITION}(?:_{_POSITION})?DEL([ACGUN]*)(?:INS([ACGU]+))?")
_INSERTION = re.compile(rf"{_POSITION}_{_POSITION}INS([ACGU]+)")
_TRANSCRIPT_PREFIX = re.compile(r"^[NR]\.")
_CHANGE_SEPARATOR = re.compile(r"\s*[+-]\s*")


class Change(NamedTuple):
    """The replacement of the zero-based range from `start` to before `stop`.

    Attributes:
        reference: The replaced bases, or "" if the notation does not state them.
        replacement: The new bases; "" for a deletion.
    """

    start: int
    stop: int
    reference: str
    replacement: str

    def __str__(self) -> str:
        if self.start == self.stop:
            return f"{self.start}_{self.start + 1}ins{self.replacement}"
        if len(self.reference) == len(self.replacement) == 1:
            return f"{self.reference}{self.stop}{self.replacement}"
        positions = f"{self.start + 1}_{self.stop}" if self.stop - self.start > 1 else self.stop
        return f"{positions}del" + (self.replacement and f"ins{self.replacement}")


@dataclass(frozen=True)
class Variant:
    """One or more changes, in ascending order, whose positions all refer to the reference sequence."""

    changes: tuple[Change, ...]

    def __str__(self) -> str:
        return "+".join(map(str, self.changes))

    def validate(self, molecule: Molecule) -> None:
        """Raise ``InputError`` if a position or a reference base does not fit `molecule`."""
        label = f"variant {quote_text(str(self))}"
        for start, stop, reference, _ in self.changes:
            if stop > len(molecule):
                raise InputError(f"{label}: position {stop} exceeds the sequence length ({len(molecule)})")
            if reference and reference != (actual := molecule.sequence[start:stop]):
                raise InputError(
                    f"{label}: the sequence has {quote_text(actual)} at position {start + 1},"
                    f" not {quote_text(reference)}"
                )
        bounds = (0, *map(self._shift_index, (*molecule.strand_starts, len(molecule))))
        if any(start >= stop for start, stop in pairwise(bounds)):
            raise InputError(f"{label} deletes a whole strand")

    def apply(self, molecule: Molecule) -> tuple[Molecule, Indices]:
        """Return the changed molecule, and each base's index in `molecule`, or -1 if it is inserted."""
        sequence, sources = molecule.sequence, np.arange(len(molecule))
        for start, stop, _, replacement in reversed(self.changes):
            sequence = sequence[:start] + replacement + sequence[stop:]
            if (growth := len(replacement) - (stop - start)) != 0:
                kept_stop = stop + min(growth, 0)
                sources = np.concatenate((sources[:kept_stop], np.full(max(growth, 0), -1), sources[stop:]))
        strand_starts = tuple(map(self._shift_index, molecule.strand_starts))
        return Molecule(sequence, strand_starts, molecule.circular), sources

    def _shift_index(self, index: int) -> int:
        """Return where the boundary before `index` lies in the variant. An insertion there precedes it."""
        return index + sum(
            len(replacement) - (stop - start) if stop <= index else min(len(replacement) + start - index, 0)
            for start, stop, _, replacement in self.changes
            if start <= index
        )


def parse_variant(text: str) -> Variant:
    """Parse changes that are joined by ``+``. Positions are one-based, and case and T for U are ignored.

    >>> str(parse_variant("70c>g + g3t")), str(parse_variant("5_7delACG+9_10insac"))
    ('G3U+C70G', '5_7del+9_10insAC')
    """
    if not isinstance(text, str):
        raise InputError(f"a variant must be a string such as 'C3G', not {type(text).__name__}")
    normalized = _TRANSCRIPT_PREFIX.sub("", text.strip().upper().replace("T", "U"))
    changes = []
    for part in _CHANGE_SEPARATOR.split(normalized):
        if (change := _parse_change(part)) is None:
            raise InputError(
                f"{quote_text(text)} is not a variant such as C3G, 5del, 5_7del, 5_6insAC or G3C+C70G"
                " (positions start at 1)"
            )
        changes.append(change)
    changes.sort()
    if any(first.stop > second.start or first[:2] == second[:2] for first, second in pairwise(changes)):
        raise InputError(f"the changes of variant {quote_text(text)} overlap")
    return Variant(tuple(changes))


def list_substitutions(sequence: str) -> list[Variant]:
    """Return every single-base substitution of `sequence`, by position and then by new base."""
    return [
        Variant((Change(index, index + 1, reference, base),))
        for index, reference in enumerate(sequence)
        for base in BASES
        if base != reference
    ]


def _parse_change(text: str) -> Change | None:
    if match := _INSERTION.fullmatch(text):
        position = int(match[1])
        return Change(position, position, "", match[3]) if int(match[2]) == position + 1 else None
    if match := _SUBSTITUTION.fullmatch(text):
        change = Change(int(match[2]) - 1, int(match[2]), match[1], match[3])
    elif match := _HGVS_SUBSTITUTION.fullmatch(text):
        change = Change(int(match[1]) - 1, int(match[1]), match[2], match[3])
    elif match := _DELETION.fullmatch(text):
        change = Change(int(match[1]) - 1, int(match[2] or match[1]), match[3], match[4] or "")
    else:
        return None
    return change if 0 <= change.start < change.stop else None
