"""The comment line that stores, above a record's probabilities, all else that determines its prediction.

It is ``# key=value … name=NAME``. Values contain no space, comma or semicolon, so that a spreadsheet keeps
the line in one cell.
"""

import math
import re
from dataclasses import replace
from typing import Any

import numpy as np

from knotfold_tool.core.errors import InputError, quote_text
from knotfold_tool.core.evidence import BASE_CONSTRAINTS, NO_EVIDENCE, Evidence
from knotfold_tool.decode import Decoding
from knotfold_tool.io.delimited import parse_number, parse_position
from knotfold_tool.io.evidence.probabilities.record import ProbabilityRecord
from knotfold_tool.prediction.confidence import CALIBRATION_LENGTHS, FEATURE_NAMES
from knotfold_tool.prediction.result import Calibrations, Prediction

Settings = dict[str, str]

_LINE = re.compile(r"# (?P<settings>length=\d+ listed=\d+(?: (?!name=)\w+=\S*)*) name=(?P<name>.*)")
_REQUIRED_KEYS = ("length", "listed", "decoder", "lambda", "pairs", "triples")
_DEFAULTS = {
    "min_hairpin": "2",  # The pair rules of the tables that were written without these two keys.
    "lone_pairs": "yes",
    "max_span": "",
    "circular": "no",
    "forced": "",
    **dict.fromkeys(BASE_CONSTRAINTS.values(), ""),
    "calibrations": "",
}


def format_settings_line(prediction: Prediction) -> str:
    """Return the comment line for ``prediction``. Keys with an empty value are omitted."""
    decoding, evidence = prediction.decoding, prediction.evidence or NO_EVIDENCE
    settings = {
        "length": prediction.pair_probabilities.length,
        "listed": len(prediction.pair_probabilities.values),
        "decoder": decoding.decoder,
        "lambda": repr(float(decoding.penalty)),
        "pairs": decoding.pairs,
        "triples": "yes" if decoding.triples else "no",
        "min_hairpin": decoding.min_hairpin,
        "lone_pairs": "yes" if decoding.lone_pairs else "no",
        "max_span": prediction.max_span or "",
        "circular": "yes" if prediction.circular else "",
        "forced": "+".join([f"{i}-{j}" for i, j in (evidence.forced_pairs + 1).tolist()]),
        **{
            key: "+".join(map(str, (getattr(evidence, key) + 1).tolist()))
            for key in BASE_CONSTRAINTS.values()
        },
        "calibrations": "|".join("/".join(map(repr, map(float, each))) for each in prediction.calibrations),
    }
    fields = " ".join([f"{key}={value}" for key, value in settings.items() if value != ""])
    return f"# {fields} name={prediction.name}\n"


def parse_settings_line(line: str) -> Settings | None:
    """Return the unvalidated settings and the ``name`` in ``line``, or None for any other comment."""
    if (match := _LINE.fullmatch(line)) is None:
        return None
    fields = (field.partition("=") for field in match["settings"].split())
    return {key: value for key, _, value in fields} | {"name": match["name"]}


def check_counts(settings: Settings, length: int, row_count: int) -> None:
    """Raise ``InputError`` unless the record has the length and row count that it was written with."""
    if settings["length"] != str(length):
        raise InputError(f"these probabilities are for {settings['length'][:20]} bases, not {length}")
    if settings["listed"] != str(row_count):
        raise InputError(
            f"{settings['listed'][:20]} pairs were written here, but there are {row_count} rows;"
            " if the table was edited on purpose, remove its # lines"
        )


def apply_settings(record: ProbabilityRecord, settings: Settings) -> ProbabilityRecord:
    """Validate ``settings`` and return a copy of ``record`` that has them."""
    for key in _REQUIRED_KEYS:
        if key not in settings:
            raise InputError(f"the settings line lacks {key}=")
    for key in sorted(settings.keys() - {"name", *_REQUIRED_KEYS, *_DEFAULTS}):
        raise InputError(f"the setting {quote_text(key)} is unknown; a newer version may have written it")
    settings = _DEFAULTS | settings
    length = record.probabilities.length

    def parse_indices(key: str) -> list[int]:
        return [parse_position(field, length) for field in re.findall(r"\d+", settings[key])]

    if len(forced := parse_indices("forced")) % 2:
        raise InputError("the setting forced= has an incomplete pair")
    constraints: dict[str, Any] = {
        key: parse_indices(key) for key in BASE_CONSTRAINTS.values() if settings[key]
    }
    if forced:
        constraints["forced_pairs"] = np.reshape(forced, (-1, 2))
    decoding = Decoding(
        settings["decoder"],
        parse_number(settings["lambda"]),
        settings["pairs"],
        triples=_parse_flag(settings, "triples"),
        min_hairpin=_parse_integer(settings, "min_hairpin"),
        lone_pairs=_parse_flag(settings, "lone_pairs"),
    )
    return replace(
        record,
        decoding=decoding,
        evidence=Evidence(**constraints) if constraints else NO_EVIDENCE,
        calibrations=_parse_calibrations(settings["calibrations"]),
        max_span=_parse_integer(settings, "max_span") if settings["max_span"] else None,
        circular=_parse_flag(settings, "circular"),
    )


def _parse_flag(settings: Settings, key: str) -> bool:
    if settings[key] not in ("yes", "no"):
        raise InputError(f"the setting {key}= must be yes or no, not {quote_text(settings[key])}")
    return settings[key] == "yes"


def _parse_integer(settings: Settings, key: str) -> int:
    if not re.fullmatch("[0-9]{1,18}", settings[key]):
        raise InputError(f"the setting {key}= must be an integer, not {quote_text(settings[key])}")
    return int(settings[key])


def _parse_calibrations(value: str) -> Calibrations:
    calibrations = [tuple(map(parse_number, each.split("/"))) if each else () for each in value.split("|")]
    if any(
        len(each) not in CALIBRATION_LENGTHS or not all(map(math.isfinite, each)) for each in calibrations
    ):
        raise InputError(f"the setting calibrations= must have {len(FEATURE_NAMES)} finite weights per model")
    return tuple(calibrations)
