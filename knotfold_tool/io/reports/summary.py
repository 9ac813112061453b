"""The tables that accompany predictions: one row per structure, and one row per nucleotide."""

from knotfold_tool.analysis.annotation import count_intermolecular_pairs
from knotfold_tool.io import delimited
from knotfold_tool.io.reports.table import Table, format_header
from knotfold_tool.prediction.result import Prediction

SUMMARY_COLUMNS = (
    "name",
    "length",
    "pairs",
    "knotted_pairs",
    "knot_type",
    "potential",
    "confidence",
    "expected_f1",
    "max_span",
    "lambda",
    "evidence",
    "rank",
    "intermolecular_pairs",
    "free_energy",
)


def build_summary_rows(prediction: Prediction) -> list[tuple[object, ...]]:
    """Return the values of ``SUMMARY_COLUMNS`` for ``prediction`` and each of its suboptimal structures.

    A missing value is None.
    """
    evidence = ",".join(prediction.evidence.kinds) if prediction.evidence else ""
    return [
        (
            structure.name,
            len(structure.sequence),
            len(structure.pairs),
            int(structure.pseudoknotted.sum()),
            structure.knot_type,
            structure.potential,
            structure.confidence,
            structure.expected_f1,
            structure.max_span,
            float(structure.decoding.penalty),
            evidence,
            rank,
            count_intermolecular_pairs(structure),
            structure.scores.get("free_energy"),
        )
        for rank, structure in enumerate((prediction, *prediction.suboptimal), 1)
    ]


def _format_summary_rows(prediction: Prediction) -> str:
    return "".join([delimited.format_row(*row) for row in build_summary_rows(prediction)])


def _format_paired_rows(prediction: Prediction) -> str:
    name = delimited.format_cell(prediction.name)
    columns = prediction.sequence, prediction.paired_probability.tolist(), prediction.entropy.tolist()
    return "".join(
        [
            f"{name}\t{position}\t{base}\t{paired:.4f}\t{entropy:.4f}\n"
            for position, (base, paired, entropy) in enumerate(zip(*columns, strict=True), 1)
        ]
    )


SUMMARY_TABLE = Table(delimited.format_row(*SUMMARY_COLUMNS), _format_summary_rows)
PAIRED_TABLE = Table(format_header("name position base paired_probability entropy"), _format_paired_rows)
