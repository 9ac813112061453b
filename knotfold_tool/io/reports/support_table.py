"""The table of consensus pairs, with their probabilities and their support in the alignment."""

from knotfold_tool.core.alignment import SUPPORT_CLASSES, ConsensusStructure
from knotfold_tool.io.delimited import format_row
from knotfold_tool.io.reports.table import Table, format_header


def _format_rows(consensus: ConsensusStructure) -> str:
    """Return one row per pair. Columns are one-based columns of the alignment."""
    probabilities = consensus.probabilities
    return "".join(
        format_row(
            consensus.name,
            *(consensus.columns[[i, j]] + 1).tolist(),
            f"{consensus.sequence[i]}-{consensus.sequence[j]}",
            None if probabilities is None else f"{probabilities[index]:.3f}",
            "yes" if consensus.pseudoknotted[index] else "no",
            *consensus.support[index].tolist(),
        )
        for index, (i, j) in enumerate(consensus.pairs.tolist())
    )


SUPPORT_TABLE = Table(
    format_header(f"family column_i column_j pair probability pseudoknot {' '.join(SUPPORT_CLASSES)}"),
    _format_rows,
)
