"""``knotfold-tool consensus``"""

import os
from typing import Any

import click

from knotfold_tool.api.consensus import read_families
from knotfold_tool.api.outputs import PredictionOutputs
from knotfold_tool.cli.options import convert_to_usage_errors
from knotfold_tool.cli.options.decoding import decoding_options, validate_decoding
from knotfold_tool.cli.options.inputs import (
    constraints_option,
    input_options,
    probing_options,
    require_single_standard_input,
)
from knotfold_tool.cli.options.model import model_option, resource_options
from knotfold_tool.cli.options.reports import report_options
from knotfold_tool.io.alignments.writing import format_alignment
from knotfold_tool.io.reports.support_table import SUPPORT_TABLE
from knotfold_tool.prediction.consensus.family import predict_family
from knotfold_tool.prediction.predictor import Predictor

_EVIDENCE_FILES = ("shape", "dms", "constraints")
_READ_OPTIONS = (*_EVIDENCE_FILES, "profile", "reagent", "input_format")


@click.command("consensus")
@click.argument("sources", metavar="FAMILY...", nargs=-1, required=True)
@click.option("--realign", is_flag=True, help="Ignore the given alignment.")
@click.option(
    "--save-alignment", metavar="PATH", help="Stockholm alignment with the consensus structure, for cmbuild."
)
@click.option("--support", metavar="PATH", help="Table of each consensus pair's probability and support.")
@report_options
@input_options()
@probing_options
@constraints_option
@model_option
@decoding_options()
@resource_options
def command(
    sources: tuple[str, ...],
    realign: bool,
    save_alignment: str | None,
    support: str | None,
    outputs: PredictionOutputs,
    **settings: Any,
) -> None:
    """Fold homologous RNAs together, pseudoknots included.

    Each FAMILY is a FASTA file, aligned or not, a Stockholm or Clustal alignment, or - for standard input.
    The structure outputs hold each member's own structure, in input order. Probing data and constraints are
    matched to members by name, and inform the other members too.
    """
    read_options = {name: settings.pop(name) for name in _READ_OPTIONS}
    paths = [*sources, *(read_options[name] for name in _EVIDENCE_FILES if read_options[name])]
    require_single_standard_input(paths)
    with convert_to_usage_errors():
        validate_decoding(settings)
        outputs.validate(settings["triples"])
    with outputs.open([*paths, *filter(os.path.isfile, settings["model"])], settings["triples"]) as writer:
        alignment_stream = None if save_alignment is None else writer.outputs.open_text(save_alignment)
        support_stream = None if support is None else writer.outputs.open_text(support)
        predictor = Predictor(**settings)
        families = read_families(
            sources, on_invalid=writer.on_invalid, check=predictor.validate_record, **read_options
        )
        if support_stream:
            support_stream.write(SUPPORT_TABLE.header)
        for name, members in families:
            consensus = predict_family(predictor, members, name, realign)
            for prediction in consensus.members:
                writer.write(prediction)
            if alignment_stream:
                alignment_stream.write(format_alignment(consensus.alignment, consensus.structure))
            if support_stream:
                support_stream.write(SUPPORT_TABLE.format_rows(consensus.structure))


# The shared option groups include one that does not apply: members have their own length limit.
command.params = [option for option in command.params if option.name != "max_length"]
