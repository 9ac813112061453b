"""The metadata of a model file."""

import json
import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Any

from knotfold_tool.core.errors import InputError
from knotfold_tool.core.probabilities import DEFAULT_REFERENCE

FORMAT_VERSION = 4

STABLE_HELICES, REPEAT_REGISTER = "stable_helices", "repeat_register"
"""The rules that a hybrid model can declare; see ``hybrid.helices`` and ``hybrid.repeats``."""


@dataclass(frozen=True)
class ModelInfo:
    """Each field is one entry of the ONNX file's metadata, in JSON.

    Attributes:
        max_length: Longer RNAs are folded in windows.
        lambda_at_100: The default λ at 100 nt.
        lambda_slope: The change of λ per doubling of the length, from 25 to 1,600 nt.
        calibration: The weights of the expected F1's logistic regression.
        training: The data, settings and budget of each stage.
        rules: The names of the hand-written rules that the model's output depends on.
        screening_threshold: In a format 3 model with a screener, the score from which its specialist runs.
    """

    name: str
    architecture: str
    max_length: int
    decoder: str = "flow"
    pairs: str = "canonical"
    reference: float = DEFAULT_REFERENCE
    lambda_at_100: float = 4.2
    lambda_slope: float = 0.0
    calibration: tuple[float, ...] = ()
    training: dict[str, Any] = field(default_factory=dict)
    format_version: int = FORMAT_VERSION
    rules: tuple[str, ...] = ()
    screening_threshold: float = 0.0

    @property
    def takes_evidence(self) -> bool:
        """Whether the model reads probing data and constraints."""
        return self.architecture == "hybrid"

    @property
    def bytes_per_cell(self) -> int:
        """A fold's working memory per cell of the L×L matrix."""
        return {"hybrid": 70, "knotfold": 140}.get(self.architecture, 1500)

    def penalty(self, length: int) -> float:
        """Return the default λ for a sequence of ``length`` nucleotides."""
        return self.lambda_at_100 + self.lambda_slope * math.log2(min(max(length, 25), 1600) / 100)

    def metadata(self) -> dict[str, str]:
        """Return the fields as ONNX metadata."""
        return {key: json.dumps(value) for key, value in asdict(self).items()}

    @classmethod
    def from_metadata(cls, metadata: Mapping[str, str], path: object) -> "ModelInfo":
        """Parse the metadata of any format version. ``path`` names the file in an ``InputError``."""
        try:
            if json.loads(metadata["format_version"]) > FORMAT_VERSION:
                raise InputError(f"{path}: this model needs a newer knotfold-tool")
            values = _migrate(
                {f.name: json.loads(metadata[f.name]) for f in fields(cls) if f.name in metadata}
            )
            values |= {
                "calibration": tuple(map(float, values["calibration"])),
                "rules": tuple(values["rules"]),
            }
            info = cls(**{f.name: values[f.name] for f in fields(cls)})
            if not {STABLE_HELICES, REPEAT_REGISTER}.issuperset(info.rules):
                raise InputError(f"{path}: this model needs a newer knotfold-tool")
            if _is_valid(info):
                return info
        except InputError:
            raise
        except (KeyError, TypeError, ValueError, RecursionError):
            pass
        raise InputError(f"{path}: this ONNX file was not made by 'knotfold-tool export', or is damaged")


def _is_valid(info: ModelInfo) -> bool:
    has_valid_types = isinstance(info.name, str) and isinstance(info.max_length, int)
    is_finite = math.isfinite(info.penalty(1) + info.screening_threshold + sum(info.calibration))
    return has_valid_types and is_finite and info.max_length >= 16 and 0 < info.reference < 1


def _migrate(values: dict[str, Any]) -> dict[str, Any]:
    """Add the fields that formats 1 and 2 lack."""
    if values["format_version"] >= 3:
        return values
    is_hybrid = values["architecture"] == "hybrid"
    if is_hybrid and values["format_version"] == 1:
        refiner = values["training"]["refiner"]
        refiner["settings"] = {"refiner_width": 48, "rounds": 4} | refiner["settings"]
    return values | {
        "rules": (STABLE_HELICES, REPEAT_REGISTER) if is_hybrid else (),
        "screening_threshold": 0.0,
    }
