"""The parts of a hybrid model file, in the current form whatever the file's format version."""

from base64 import b64decode
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from knotfold_tool.core.arrays import Floats
from knotfold_tool.energy import parameters
from knotfold_tool.models.hybrid import probing
from knotfold_tool.models.hybrid.candidates import DEFAULT_LIMITS, CandidateLimits

_FORMAT_3_LIMITS = CandidateLimits(0.006, 0.6)


class HybridParts(NamedTuple):
    """What a hybrid file embeds in its metadata, and how its graphs may be called.

    Attributes:
        energy: The learned and the Turner weight set, shape (2, ``parameters.SIZE``).
        probing: The reactivity weights, of shape ``probing.WEIGHT_SHAPE``.
        refiner: The refiner's serialized graph.
        library: The locator's serialized library, if the model has one.
        screener: The screener's serialized graph, which only a file of format 3 can have.
        has_batch_axis: Whether the specialist's graph takes several sequences. That of format 1 does not.
        is_batch_invariant: Whether the refiner's output for an RNA is independent of the others in a call.
        is_guided: Whether the refiner reads the guided partition functions.
        candidate_limits: Those that the refiner was trained with.
    """

    energy: Floats
    probing: Floats
    refiner: bytes
    library: bytes | None
    screener: bytes | None
    has_batch_axis: bool
    is_batch_invariant: bool
    is_guided: bool
    candidate_limits: CandidateLimits = _FORMAT_3_LIMITS


def load_parts(metadata: Mapping[str, str], format_version: int) -> HybridParts:
    """Decode the metadata of a hybrid file of ``format_version``."""
    energy = np.frombuffer(b64decode(metadata["energy"]), "<f8").reshape(-1, parameters.SIZE)
    energy = energy[[0, -1]]  # Format 1 has one weight set, which serves as both.
    refiner = b64decode(metadata["refiner"])
    if format_version < 3:
        return HybridParts(
            energy, probing.DEFAULT_WEIGHTS, refiner, None, None, format_version > 1, False, False
        )
    weights = np.frombuffer(b64decode(metadata["probing"]), "<f8").reshape(probing.WEIGHT_SHAPE)
    library, screener = (
        b64decode(metadata[key]) if key in metadata else None for key in ("locator", "screener")
    )
    limits = DEFAULT_LIMITS if format_version > 3 else _FORMAT_3_LIMITS
    return HybridParts(energy, weights, refiner, library, screener, True, True, True, limits)
