"""The tables of accessibility, of clusters of samples, and of variant effects."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from knotfold_tool.io import delimited
from knotfold_tool.io.reports.table import Table, format_header
from knotfold_tool.prediction.distribution.accessibility import compute_accessibility
from knotfold_tool.prediction.result import Prediction

if TYPE_CHECKING:
    from knotfold_tool.prediction.distribution.clusters import Cluster
    from knotfold_tool.prediction.variants.effects import VariantEffect

CLUSTER_HEADER = format_header(
    "name cluster share samples pairs knot_type mean_distance representative structure"
)
VARIANT_HEADER = format_header(
    "name variant distance pairs_lost pairs_gained knots_lost knots_gained lost gained"
)


def create_accessibility_table(segment_length: int) -> Table[Prediction]:
    """Return the table with a row per segment. A segment across a circle's origin ends before its start."""

    def format_rows(prediction: Prediction) -> str:
        name, length = delimited.format_cell(prediction.name), len(prediction.sequence)
        return "".join(
            [
                f"{name}\t{start + 1}\t{(start + segment_length - 1) % length + 1}\t{probability:.5g}\n"
                for start, probability in enumerate(
                    compute_accessibility(prediction, segment_length).tolist()
                )
                if not math.isnan(probability)
            ]
        )

    return Table(format_header("name start end unpaired_probability"), format_rows)


def format_cluster_rows(name: str, clusters: Sequence["Cluster"]) -> str:
    """Return a row for each of the `clusters` of the RNA `name`."""
    return "".join(
        delimited.format_row(
            name,
            number,
            cluster.share,
            len(cluster.indices),
            len(cluster.representative.pairs),
            cluster.representative.knot_type,
            cluster.mean_distance,
            cluster.representative.id,
            cluster.representative.dot_bracket,
        )
        for number, cluster in enumerate(clusters, 1)
    )


def format_variant_row(effect: "VariantEffect") -> str:
    """Return the row of `effect`. Pairs are listed like ``G3-C70``, with the reference's positions."""
    old, new = effect.reference.sequence, effect.prediction.sequence

    def format_new_base(index: int) -> str:
        """The second base that is inserted after position 5 has the position ``5.2``."""
        anchor = index
        while anchor >= 0 and effect.sources[anchor] < 0:
            anchor -= 1
        position = effect.sources[anchor] + 1 if anchor >= 0 else 0
        return f"{new[index]}{position}" + (f".{index - anchor}" if anchor < index else "")

    return delimited.format_row(
        effect.reference.name,
        effect.variant,
        effect.distance,
        len(effect.lost),
        len(effect.gained),
        effect.knots_lost,
        effect.knots_gained,
        " ".join(f"{old[i]}{i + 1}-{old[j]}{j + 1}" for i, j in effect.lost.tolist()),
        " ".join(f"{format_new_base(i)}-{format_new_base(j)}" for i, j in effect.gained.tolist()),
    )
