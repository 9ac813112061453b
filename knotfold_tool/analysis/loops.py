"""The stems and loops of a set of pairs."""

from dataclasses import dataclass

from knotfold_tool.core.pairs import Pairs, find_stem_rows
from knotfold_tool.core.structure import Structure

Pair = tuple[int, int]


@dataclass(frozen=True)
class Stem:
    """``size`` stacked pairs, from the outermost pair ``(i, j)`` inwards."""

    i: int
    j: int
    size: int

    @property
    def innermost(self) -> Pair:
        return self.i + self.size - 1, self.j - self.size + 1

    @property
    def pairs(self) -> list[Pair]:
        return [(self.i + offset, self.j - offset) for offset in range(self.size)]


@dataclass(frozen=True)
class Loop:
    """The bases inside one stem and outside the stems that branch from it.

    Attributes:
        closing: The stem that closes the loop, or None for the exterior loop.
        branches: The stems that branch from the loop, from 5′ to 3′.
        strands: The bases before, between and after the branches. A range may be empty.
    """

    closing: Stem | None
    branches: list[Stem]
    strands: list[range]

    @property
    def type(self) -> str:
        if self.closing is None:
            return "exterior"
        if len(self.branches) == 1:
            return "internal" if all(self.strands) else "bulge"
        return "multiloop" if self.branches else "hairpin"


def find_stems(pairs: Pairs, strand_starts: tuple[int, ...] = ()) -> list[Stem]:
    """Return the stems of sorted ``pairs`` from 5′ to 3′. A stem ends at each of ``strand_starts``."""
    pair_list = pairs.tolist()
    return [
        Stem(pair_list[rows[0]][0], pair_list[rows[0]][1], len(rows))
        for rows in find_stem_rows(pairs, strand_starts)
    ]


def find_loops(structure: Structure) -> list[Loop]:
    """Return the loops of a structure without pseudoknots or triples, each before the loops inside it."""
    branches_by_stem: dict[Stem | None, list[Stem]] = {None: []}
    enclosing_stems: list[Stem] = []
    for stem in find_stems(structure.pairs, structure.strand_starts):
        while enclosing_stems and enclosing_stems[-1].j < stem.i:
            enclosing_stems.pop()
        branches_by_stem[enclosing_stems[-1] if enclosing_stems else None].append(stem)
        branches_by_stem[stem] = []
        enclosing_stems.append(stem)
    loops = []
    for closing, branches in branches_by_stem.items():
        first, last = closing.innermost if closing else (-1, len(structure.sequence))
        bounds = [first, *(index for stem in branches for index in (stem.i, stem.j)), last]
        strands = [range(left + 1, right) for left, right in zip(bounds[::2], bounds[1::2], strict=True)]
        loops.append(Loop(closing, branches, strands))
    return loops
