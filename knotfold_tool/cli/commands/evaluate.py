"""``knotfold-tool evaluate``"""

import logging
from collections import defaultdict
from typing import Any

import click

from knotfold_tool.analysis.evaluation import UnscoredRecord
from knotfold_tool.api.evaluate import evaluate
from knotfold_tool.cli.options.inputs import input_options, require_single_standard_input
from knotfold_tool.core.errors import InputError, quote_text
from knotfold_tool.core.molecule import PAIR_SETS
from knotfold_tool.io.atomic_output import AtomicOutputs
from knotfold_tool.io.registry import get_input_formats
from knotfold_tool.io.reports.evaluation_tables import format_group_table, format_record_table

_log = logging.getLogger(__name__)
_MAX_LISTED_NAMES = 3


@click.command("evaluate")
@click.argument("predicted")
@click.argument("reference")
@click.option("-o", "--output", metavar="PATH", help="Table of means.  [default: standard output]")
@click.option("--records", metavar="PATH", help="Table with one row per record; - for standard output.")
@click.option(
    "--pairs",
    type=click.Choice(PAIR_SETS, case_sensitive=False),
    default="canonical",
    show_default=True,
    help="Score only the A-U, G-C and G-U pairs that enclose at least 3 nt, or all pairs.",
)
@click.option("--slip", is_flag=True, help="Also count a pair that has one end off by one nucleotide.")
@click.option("--strict", is_flag=True, help="Fail if a record is unmatched or its sequence differs.")
@input_options()
@click.option(
    "--reference-format",
    type=click.Choice(list(get_input_formats()), case_sensitive=False),
    metavar="FORMAT",
    help="Format of REFERENCE, as --input-format is for PREDICTED.",
)
def command(
    predicted: str, reference: str, output: str | None, records: str | None, strict: bool, **options: Any
) -> None:
    """Score predicted structures against known ones.

    PREDICTED and REFERENCE are structure files or directories of them; one may be - for standard input.
    Records are matched by name, or else by sequence. Precision, recall, F1, MCC and compatible F1 are
    averaged over all records, and by the reference's knot type, length and family.
    """
    require_single_standard_input([predicted, reference])
    output = output or (None if records == "-" else "-")
    with AtomicOutputs([predicted, reference]) as outputs:
        requested = (output, format_group_table), (records, format_record_table)
        tables = [(outputs.open_text(path), format_table) for path, format_table in requested if path]
        evaluation = evaluate(predicted, reference, **options)
        problems = _describe_unscored(evaluation.unscored)
        if not evaluation.records:
            raise InputError(f"no record could be scored: {'; '.join(problems)}")
        if strict and problems:
            raise InputError("; ".join(problems))
        for stream, format_table in tables:
            stream.writelines(format_table(evaluation))
    for problem in problems:
        _log.warning("excluded from the means: %s", problem)


def _describe_unscored(unscored: list[UnscoredRecord]) -> list[str]:
    """Return one phrase per status, with the count and the first names."""
    names_by_status = defaultdict(list)
    for record in unscored:
        detail = f" has {record.detail}" if record.detail else ""
        names_by_status[record.status].append(quote_text(record.name) + detail)
    phrases = []
    for status, names in names_by_status.items():
        listed = names[:_MAX_LISTED_NAMES] + ["…"] * (len(names) > _MAX_LISTED_NAMES)
        phrases.append(f"{len(names)} with {status} ({', '.join(listed)})")
    return phrases
