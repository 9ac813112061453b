"""The input and model options of the commands that fold each record of one file."""

import functools
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import click

from knotfold_tool.api.inputs import read_with_evidence
from knotfold_tool.cli.options import Callback, combine_decorators
from knotfold_tool.cli.options.inputs import (
    circular_option,
    constraints_option,
    input_options,
    probing_options,
)
from knotfold_tool.cli.options.model import model_option, resource_options
from knotfold_tool.core.alphabet import MIN_SPAN
from knotfold_tool.core.evidence import Evidence
from knotfold_tool.core.sequence_record import SequenceRecord
from knotfold_tool.io.reading import OnInvalid
from knotfold_tool.prediction.predictor import MAX_LENGTH, Predictor

_EVIDENCE_FILES = ("shape", "dms", "constraints")
_READ_OPTIONS = (*_EVIDENCE_FILES, "profile", "reagent", "input_format")
_PREDICTOR_OPTIONS = ("model", "circular", "max_span", "max_length", "threads", "memory", "device")

_add_options = combine_decorators(
    click.argument("source", metavar="INPUT"),
    input_options(MAX_LENGTH),
    probing_options,
    constraints_option,
    model_option,
    circular_option,
    click.option(
        "--max-span",
        type=click.IntRange(min=MIN_SPAN),
        metavar="N",
        help="Pair no bases of one strand that are more than N apart.  [default: no limit]",
    ),
    resource_options,
)


@dataclass(frozen=True)
class Folding:
    """A sequence file, with the arguments of ``read_with_evidence`` and of ``Predictor``."""

    source: str
    read_options: dict[str, Any]
    settings: dict[str, Any]

    @property
    def input_paths(self) -> list[str]:
        """Every file that is read."""
        evidence_paths = filter(None, (self.read_options[name] for name in _EVIDENCE_FILES))
        return [self.source, *evidence_paths, *filter(os.path.isfile, self.settings["model"])]

    def create_predictor(self, **decoding: Any) -> Predictor:
        """Load the models, and check that one of them uses the probing files, if any."""
        predictor = Predictor(**self.settings, **decoding)
        if self.read_options["shape"] is not None or self.read_options["dms"] is not None:
            predictor.require_probing()
        return predictor

    def read_records(
        self, predictor: Predictor, on_invalid: OnInvalid | None = None
    ) -> Iterator[tuple[SequenceRecord, Evidence | None]]:
        """Stream the records with their evidence. One that `predictor` cannot fold is invalid."""
        return read_with_evidence(
            self.source,
            max_length=self.settings["max_length"],
            circular=self.settings["circular"],
            check=predictor.validate_record,
            on_invalid=on_invalid,
            **self.read_options,
        )

    def load_inputs(
        self, select: Callable[[SequenceRecord], object]
    ) -> tuple[Predictor, list[tuple[SequenceRecord, Evidence | None]]]:
        """Return the predictor and the records for which `select` is true, all validated before any fold."""
        predictor = self.create_predictor()
        records = self.read_records(predictor)
        return predictor, [(record, evidence) for record, evidence in records if select(record)]


def folding_options(callback: Callback) -> Callback:
    """Add the input argument and these options to a command, which receives them as ``folding: Folding``."""

    @functools.wraps(callback)
    def collect_options(source: str, **options: Any) -> None:
        read_options = {name: options.pop(name) for name in _READ_OPTIONS}
        settings = {name: options.pop(name) for name in _PREDICTOR_OPTIONS}
        callback(folding=Folding(source, read_options, settings), **options)

    return _add_options(collect_options)
