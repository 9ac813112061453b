"""Genome browser tracks: BED12 helices, IGV arcs, bedGraph profiles and BED6 regions."""

import logging
import os
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from knotfold_tool.analysis.annotation import annotate
from knotfold_tool.analysis.loops import find_stems
from knotfold_tool.analysis.regions import find_regions
from knotfold_tool.core.errors import InputError, quote_text
from knotfold_tool.core.paths import StrPath
from knotfold_tool.io.locus import Locus, parse_locus
from knotfold_tool.io.reports.table import Table
from knotfold_tool.prediction.result import Prediction

_log = logging.getLogger(__name__)

_PROBABILITY_THRESHOLDS = (0.1, 0.3, 0.8)
_COLORS = (
    ((230, 180, 60), "Pair probability 0.1 to 0.3"),
    ((70, 130, 200), "Pair probability 0.3 to 0.8"),
    ((40, 140, 70), "Pair probability 0.8 or more"),
    ((200, 40, 160), "Predicted pseudoknot"),
)
"""One color per threshold, then the color of pseudoknotted pairs. IGV draws later colors on top."""
_PSEUDOKNOT_COLOR_INDEX = len(_PROBABILITY_THRESHOLDS)
_ARC_HEADER = "".join(f"color:\t{red}\t{green}\t{blue}\t{label}\n" for (red, green, blue), label in _COLORS)
_UNSAFE_FIRST_CHARACTER = re.compile(r'^[#=+\-@"]|^$')
"""A line that starts with one of these is a comment in BED, or a formula in a spreadsheet."""


def create_track_tables(prefix: StrPath, locus: str | None = None) -> dict[str, Table[Prediction]]:
    """Return the five track files of one run, by path.

    Args:
        prefix: The start of each path.
        locus: The coordinates of the only record, such as ``chr1:100-900(-)``, or a chromosome name. By
            default they come from each header; a record without any is its own chromosome.
    """
    resolver = _LocusResolver(locus)

    def create_table(header: str, format_rows: Callable[[Prediction, Locus], str]) -> Table[Prediction]:
        return Table(header, lambda prediction: format_rows(prediction, resolver.resolve(prediction)))

    tables = {
        "helices.bed": create_table("", _format_helices),
        "arcs.bp": create_table(_ARC_HEADER, _format_arcs),
        "paired.bedgraph": create_table("", partial(_format_bedgraph, attribute="paired_probability")),
        "entropy.bedgraph": create_table("", partial(_format_bedgraph, attribute="entropy")),
        "regions.bed": create_table("", _format_regions),
    }
    return {f"{os.fspath(prefix)}.{suffix}": table for suffix, table in tables.items()}


def parse_locus_parameter(locus: str, length: int) -> Locus:
    """Return the locus that the ``locus`` parameter gives to a sequence of ``length`` nt."""
    try:
        parsed = parse_locus(locus.strip(), length)
    except InputError as error:
        raise InputError(f"`locus` {error}") from None
    if parsed is None and not re.fullmatch(r"[^\s:]+", locus.strip()):
        raise InputError(f"`locus` must be CHROM, CHROM:START-END or CHROM:START-END(-), not {locus!r}")
    return parsed or Locus(locus.strip(), 0, length)


class _LocusResolver:
    """Resolves each prediction's locus once for all tracks."""

    def __init__(self, locus: str | None) -> None:
        self._locus = locus
        self._last: tuple[Prediction, Locus] | None = None

    def resolve(self, prediction: Prediction) -> Locus:
        if self._last is None or self._last[0] is not prediction:
            locus = self._parse(prediction)
            self._last = prediction, replace(locus, chrom=_UNSAFE_FIRST_CHARACTER.sub("_", locus.chrom))
        return self._last[1]

    def _parse(self, prediction: Prediction) -> Locus:
        length = len(prediction.sequence)
        if self._locus is not None:
            if self._last is not None:
                raise InputError("`locus` requires a single record; put the coordinates in each header")
            return parse_locus_parameter(self._locus, length)
        try:
            locus = parse_locus(prediction.name, length)
        except InputError as error:
            _log.warning("the tracks of %s use its own coordinates: %s", quote_text(prediction.name), error)
            locus = None
        return locus or Locus(prediction.id, 0, length)


def _format_helices(prediction: Prediction, locus: Locus) -> str:
    """Return one BED12 row per stem, with its two strands as blocks and 1000 × probability as score."""
    rows = []
    for stem in annotate(prediction).elements:
        if stem.is_loop:
            continue
        probability = float(prediction.pair_probabilities.get_values(np.array(stem.pairs)).mean())
        color_index = max(bisect_right(_PROBABILITY_THRESHOLDS, probability) - 1, 0)
        color, _ = _COLORS[color_index if stem.type == "stem" else _PSEUDOKNOT_COLOR_INDEX]
        start, stop = locus.map_interval(stem.strands[0].start, stem.strands[1].stop)
        size = len(stem.pairs)
        rows.append(
            (
                *(start, stop, stem.label, round(1000 * probability), locus.strand, start, stop),
                *(",".join(map(str, color)), 2, f"{size},{size}", f"0,{stop - start - size}"),
            )
        )
    return _format_sorted_rows(locus, rows)


def _format_arcs(prediction: Prediction, locus: Locus) -> str:
    """Return one row per run of stacked candidate pairs of one color, in one-based inclusive coordinates."""
    candidates = prediction.pair_probabilities
    color_indices = np.searchsorted(_PROBABILITY_THRESHOLDS, candidates.values, side="right") - 1
    pair_sets = [candidates.pairs[color_indices == index] for index in range(_PSEUDOKNOT_COLOR_INDEX)]
    rows = []
    for color_index, pairs in enumerate([*pair_sets, prediction.pairs[prediction.pseudoknotted]]):
        for stem in find_stems(pairs, prediction.strand_starts):
            start, stop = locus.map_interval(stem.i, stem.j + 1)
            rows.append((start + 1, start + stem.size, stop - stem.size + 1, stop, color_index))
    return _format_sorted_rows(locus, rows)


def _format_bedgraph(prediction: Prediction, locus: Locus, attribute: str) -> str:
    values: NDArray[np.float64] = getattr(prediction, attribute)
    ordered = (values[::-1] if locus.strand == "-" else values).tolist()
    rows = enumerate(ordered, locus.start)
    return "".join([f"{locus.chrom}\t{start}\t{start + 1}\t{value:.4f}\n" for start, value in rows])


def _format_regions(prediction: Prediction, locus: Locus) -> str:
    rows = [
        (*locus.map_interval(region.start, region.stop), region.label, 0, locus.strand)
        for region in find_regions(prediction)
    ]
    return _format_sorted_rows(locus, rows)


def _format_sorted_rows(locus: Locus, rows: Iterable[tuple]) -> str:
    return "".join(["\t".join((locus.chrom, *map(str, row))) + "\n" for row in sorted(rows)])
