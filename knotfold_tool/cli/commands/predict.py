"""``knotfold-tool predict``"""

import os
from contextlib import closing, nullcontext
from typing import Any

import click

from knotfold_tool.api.outputs import PredictionOutputs
from knotfold_tool.cli.messages import suppress_warnings
from knotfold_tool.cli.options import convert_to_usage_errors
from knotfold_tool.cli.options.decoding import decoding_options, validate_decoding
from knotfold_tool.cli.options.folding import Folding, folding_options
from knotfold_tool.cli.options.inputs import require_single_standard_input
from knotfold_tool.cli.options.reports import report_options
from knotfold_tool.cli.progress import show_progress


@click.command("predict")
@report_options
@folding_options
@decoding_options()
def command(outputs: PredictionOutputs, folding: Folding, **decoding: Any) -> None:
    """Fold RNA sequences, pseudoknots included.

    INPUT is FASTA or another supported format, plain or compressed, or - for standard input. Join the strands
    of a complex with &. Structures are written in input order, by default as dot-bracket on standard output.
    """
    from knotfold_tool.models.registry import create_background_compiler  # Slow, and not needed for --help.

    require_single_standard_input(folding.input_paths)
    with convert_to_usage_errors():
        validate_decoding(decoding)
        outputs.validate(decoding["triples"])
    with outputs.open(folding.input_paths, decoding["triples"]) as writer:
        predictor = folding.create_predictor(**decoding)
        record_count = None
        if all(path != "-" and (os.path.isfile(path) or os.path.isdir(path)) for path in folding.input_paths):
            # Files can be read twice, so an error in the last record is reported before the first fold.
            with suppress_warnings():
                records = folding.read_records(predictor, (lambda error: None) if writer.on_invalid else None)
                record_count = outputs.validate_records(record for record, _ in records)
        predictions = predictor.predict_many(folding.read_records(predictor, writer.on_invalid))
        compilation = create_background_compiler().activate() if predictor.threads > 1 else nullcontext()
        with compilation, closing(predictions):
            for prediction in show_progress(predictions, outputs.destinations, record_count):
                writer.write(prediction)
