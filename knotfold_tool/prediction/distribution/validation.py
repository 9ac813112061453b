"""Argument checks of the functions that analyze a prediction's ensemble."""

from numbers import Integral

from knotfold_tool.core.errors import InputError
from knotfold_tool.prediction.result import Prediction


def require_prediction(prediction: object) -> None:
    """Raise ``InputError`` unless `prediction` is a ``Prediction`` with at most one partner per base."""
    if not isinstance(prediction, Prediction):
        raise InputError(f"`prediction` must be a result of predict, not {type(prediction).__name__}")
    if prediction.decoding.triples:
        raise InputError("accessibility, samples and variants need one partner per base, not `triples`")


def validate_integer(parameter: str, value: object, minimum: int, maximum: int | None = None) -> None:
    """Raise ``InputError`` unless `value` is an integer from `minimum` to `maximum`."""
    if not isinstance(value, Integral) or int(value) < minimum or (maximum and int(value) > maximum):
        bounds = f"from {minimum} to {maximum:,}" if maximum else f"of at least {minimum}"
        raise InputError(f"`{parameter}` must be an integer {bounds}, not {value!r}")
