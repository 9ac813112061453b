"""``knotfold-tool annotate``"""

from typing import Any

import click

from knotfold_tool.analysis.annotation import annotate
from knotfold_tool.analysis.free_energy import add_free_energy, require_viennarna
from knotfold_tool.cli.options.inputs import input_options
from knotfold_tool.io.atomic_output import AtomicOutputs
from knotfold_tool.io.reading import read_structures
from knotfold_tool.io.reports.annotation_tables import (
    BASE_TABLE,
    ELEMENT_TABLE,
    PSEUDOKNOT_TABLE,
    STRUCTURE_TABLE,
)


@click.command("annotate")
@click.argument("source", metavar="INPUT")
@click.option("-o", "--output", "--elements", "elements", metavar="PATH", help="Table of stems and loops.")
@click.option("--bases", metavar="PATH", help="Table with one row per nucleotide.")
@click.option("--pseudoknots", metavar="PATH", help="Table of pseudoknots: positions, type and probability.")
@click.option("--summary", metavar="PATH", help="Table with one row per structure.")
@click.option(
    "--energy",
    is_flag=True,
    help="Add the free energy of the nested part, from ViennaRNA, to the summary table. Without --summary,"
    " that table goes to standard output.",
)
@input_options()
def command(
    source: str,
    elements: str | None,
    bases: str | None,
    pseudoknots: str | None,
    summary: str | None,
    energy: bool,
    **read_options: Any,
) -> None:
    """List stems, loops and pseudoknots, and compute free energies.

    INPUT is a structure file, a directory of them, or - for standard input. A PATH of - is standard output,
    where the table of stems and loops goes if no table is requested.
    """
    if energy:
        require_viennarna()
        summary = summary or "-"
    paths = elements, bases, pseudoknots, summary
    all_tables = ELEMENT_TABLE, BASE_TABLE, PSEUDOKNOT_TABLE, STRUCTURE_TABLE
    requested = [(path, table) for path, table in zip(paths, all_tables, strict=True) if path]
    with AtomicOutputs([source]) as outputs:
        tables = [(outputs.open_text(path), table) for path, table in requested or [("-", ELEMENT_TABLE)]]
        for index, structure in enumerate(read_structures(source, **read_options)):
            annotation = annotate(add_free_energy(structure) if energy else structure)
            for stream, table in tables:
                stream.write(("" if index else table.header) + table.format_rows(annotation))
