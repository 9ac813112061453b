"""Decomposition of a structure into stems, loops and pseudoknots."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby, pairwise

from knotfold_tool.analysis.loops import Loop, Pair, find_loops, find_stems
from knotfold_tool.analysis.simplify import split_layers
from knotfold_tool.core.structure import Structure

_LABEL_PREFIXES = {
    "stem": "S",
    "pseudoknot_stem": "P",
    "triple": "T",
    "hairpin": "H",
    "bulge": "B",
    "internal": "I",
    "multiloop": "M",
    "exterior": "E",
}
_STEM_TYPES = ("stem", "pseudoknot_stem", "triple")


@dataclass(frozen=True)
class Element:
    """A stem or a loop.

    Attributes:
        label: The letter of the type and a number, counted from the 5′ end: ``S1``, ``H2``.
        type: ``stem``, ``pseudoknot_stem``, ``triple``, ``hairpin``, ``bulge``, ``internal``, ``multiloop``
            or ``exterior``.
        strands: The zero-based ranges of its nucleotides.
        pairs: The pairs of a stem, or the closing pairs of a loop.
    """

    label: str
    type: str
    strands: list[range]
    pairs: list[Pair]

    @property
    def is_loop(self) -> bool:
        return self.type not in _STEM_TYPES


@dataclass(frozen=True)
class Knot:
    """A pseudoknot: a set of pairs that is connected by crossings.

    Attributes:
        label: ``PK1``, ``PK2`` and so on, from the 5′ end.
        type: ``H``, ``K``, ``L``, ``M`` or ``complex``.
        strands: The zero-based ranges of its paired nucleotides.
        pairs: Its pairs.
        pseudoknotted: The minimum number of pairs whose removal leaves the rest nested.
        stems: The labels of its stems.
        stem_lengths: The number of its pairs in each of ``stems``.
        probability: The lower of two mean pair probabilities: that of its pseudoknotted pairs and that of
            the pairs they cross. None if the structure has no probabilities.
    """

    label: str
    type: str
    strands: list[range]
    pairs: list[Pair]
    pseudoknotted: int
    stems: list[str]
    stem_lengths: list[int]
    probability: float | None


@dataclass(frozen=True)
class Annotation:
    """A structure with its elements (stems, then loops) and pseudoknots.

    Loops are those of the nested part, so they include the nucleotides of pseudoknot stems.
    """

    structure: Structure
    elements: list[Element]
    knots: list[Knot]


def annotate(structure: Structure) -> Annotation:
    """Find the stems, loops and pseudoknots of ``structure``.

    A loop that contains a strand break is exterior. In a circular RNA, the loop that contains the origin is
    classified like any other closed loop.
    """
    counts: Counter[str] = Counter()
    elements = []

    def add_element(type: str, strands: list[range], pairs: list[Pair]) -> None:
        counts[type] += 1
        elements.append(Element(f"{_LABEL_PREFIXES[type]}{counts[type]}", type, strands, pairs))

    nested, knotted, triples = split_layers(structure)
    for type, pairs in zip(_STEM_TYPES, (nested.pairs, knotted, triples), strict=True):
        for stem in find_stems(pairs, structure.strand_starts):
            inner_i, inner_j = stem.innermost
            add_element(type, [range(stem.i, inner_i + 1), range(inner_j, stem.j + 1)], stem.pairs)
    stem_labels = {pair: element.label for element in elements for pair in element.pairs}
    for loop in find_loops(nested):
        if any(loop.strands) or loop.closing or (structure.circular and len(loop.branches) > 2):
            closing_pairs = [loop.closing.innermost] if loop.closing else []
            closing_pairs += [(stem.i, stem.j) for stem in loop.branches]
            add_element(*_classify_loop(loop, structure), closing_pairs)
    return Annotation(structure, elements, _describe_knots(structure, stem_labels))


def count_intermolecular_pairs(structure: Structure) -> int:
    """Return the number of pairs that join two different strands."""
    if not structure.strand_starts:
        return 0
    return int(structure.molecule.mask_intermolecular_pairs(structure.pairs).sum())


def _classify_loop(loop: Loop, structure: Structure) -> tuple[str, list[range]]:
    """Return the type of ``loop`` and its non-empty ranges, split at strand breaks."""
    if structure.circular and loop.closing is None and loop.branches:
        first, *middle, last = loop.strands
        if len(middle) == 1:
            type = "internal" if middle[0] and (first or last) else "bulge"
        else:
            type = "multiloop" if middle else "hairpin"
        return type, [strand for strand in (last, first, *middle) if strand]
    type, ranges, starts = loop.type, [], structure.strand_starts
    for strand in loop.strands:
        breaks = starts[bisect_left(starts, strand.start) : bisect_right(starts, strand.stop)]
        type = "exterior" if breaks else type
        ranges += [range(*bounds) for bounds in pairwise((strand.start, *breaks, strand.stop))]
    return type, [strand for strand in ranges if strand]


def _describe_knots(structure: Structure, stem_labels: dict[Pair, str]) -> list[Knot]:
    knots = []
    pseudoknotted = structure.pseudoknotted
    for number, knot in enumerate(structure.topology.knots, 1):
        pairs = [(i, j) for i, j in structure.pairs[knot.rows].tolist()]
        stem_lengths = Counter(stem_labels[pair] for pair in pairs)
        is_knotted, probability = pseudoknotted[knot.rows], None
        if structure.probabilities is not None:
            values = structure.probabilities[knot.rows]
            probability = float(min(values[is_knotted].mean(), values[~is_knotted].mean()))
        knots.append(
            Knot(
                f"PK{number}",
                knot.type,
                _group_into_ranges(index for pair in pairs for index in pair),
                pairs,
                int(is_knotted.sum()),
                list(stem_lengths),
                list(stem_lengths.values()),
                probability,
            )
        )
    return knots


def _group_into_ranges(indices: Iterable[int]) -> list[range]:
    """Return the maximal runs of consecutive ``indices``."""
    groups = groupby(enumerate(sorted(set(indices))), lambda item: item[1] - item[0])
    runs = ([index for _, index in group] for _, group in groups)
    return [range(run[0], run[-1] + 1) for run in runs]
