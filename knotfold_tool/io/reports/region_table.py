"""The table of well-determined regions. Positions are one-based and inclusive."""

import numpy as np

from knotfold_tool.analysis.regions import find_regions
from knotfold_tool.io import delimited
from knotfold_tool.io.reports.table import Table, format_header
from knotfold_tool.prediction.result import Prediction


def _format_region_rows(prediction: Prediction) -> str:
    i, j = prediction.pairs.T
    knot_pairs = [prediction.pairs[knot.rows] for knot in prediction.topology.knots]
    knot_bounds = np.array([(pairs.min(), pairs.max()) for pairs in knot_pairs]).reshape(-1, 2)
    rows = []
    for region in find_regions(prediction):
        is_enclosed = (knot_bounds[:, 0] >= region.start) & (knot_bounds[:, 1] < region.stop)
        rows.append(
            delimited.format_row(
                prediction.name,
                region.label,
                region.start + 1,
                region.stop,
                region.stop - region.start,
                int(np.count_nonzero((i >= region.start) & (j < region.stop))),
                region.median_entropy,
                region.median_reactivity,
                ",".join([f"PK{index + 1}" for index in np.flatnonzero(is_enclosed)]),
            )
        )
    return "".join(rows)


REGION_TABLE = Table(
    format_header("name region start end length pairs median_entropy median_reactivity pseudoknots"),
    _format_region_rows,
)
