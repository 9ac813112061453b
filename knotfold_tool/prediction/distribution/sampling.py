"""Random structures whose pair frequencies are a prediction's pair probabilities."""

from typing import TYPE_CHECKING

import numpy as np

from knotfold_tool.core.errors import InputError, quote_text
from knotfold_tool.core.pairs import find_stem_rows
from knotfold_tool.core.structure import Structure
from knotfold_tool.prediction.distribution.validation import require_prediction, validate_integer
from knotfold_tool.prediction.result import Prediction

if TYPE_CHECKING:
    from knotfold_tool.prediction.distribution.helices import Helices
    from knotfold_tool.prediction.distribution.nested import Partners

DEFAULT_SAMPLE_COUNT = 1000
DEFAULT_SEED = 1
MAX_SAMPLED_BASES = 100_000_000
"""The maximum product of the sample count and the sequence length, which needs about 1 GB."""
MIN_POOL_SIZE = 200
"""Crossing helices are distributed over at least this many structures, even if fewer are requested."""


def sample_structures(
    prediction: Prediction, count: int = DEFAULT_SAMPLE_COUNT, seed: int = DEFAULT_SEED
) -> list[Structure]:
    """Draw structures, pseudoknots included, from the distribution of a prediction.

    Args:
        prediction: A result of ``predict`` or ``decode_probabilities``, without triples.
        count: The number of structures.
        seed: The seed of the random numbers. Equal arguments give equal structures.

    Returns:
        Structures named ``ID_sample_1`` and so on, which satisfy the prediction's constraints.
    """
    # These modules import numba, which is slow.
    from knotfold_tool.prediction.distribution.layers import fit_layers
    from knotfold_tool.prediction.distribution.nested import draw_structures

    require_prediction(prediction)
    validate_integer("count", count, 1)
    validate_integer("seed", seed, 0)
    validate_sample_count(prediction, count)
    layers, rng = fit_layers(prediction), np.random.default_rng(seed)
    pool = draw_structures(layers.nested, layers.inside, max(count, MIN_POOL_SIZE), rng)
    _add_crossing_helices(pool, layers.crossing, rng)
    _enforce_constraints(pool[:count], prediction)

    identifier, separator, description = prediction.name.partition(" ")
    bases = np.arange(len(prediction.sequence))
    return [
        Structure.create_unchecked(
            name=f"{identifier}_sample_{number}{separator}{description}",
            sequence=prediction.sequence,
            pairs=np.column_stack((opening := np.flatnonzero(partners > bases), partners[opening])),
            family=prediction.family,
            scores={},
            strand_starts=prediction.strand_starts,
            circular=prediction.circular,
        )
        for number, partners in enumerate(pool[:count], 1)
    ]


def validate_sample_count(record: Structure, count: int) -> None:
    """Raise ``InputError`` if `count` samples of `record` exceed ``MAX_SAMPLED_BASES``."""
    if count * (length := len(record.sequence)) > MAX_SAMPLED_BASES:
        raise InputError(
            f"`count` must be at most {MAX_SAMPLED_BASES // length:,} for the {length:,} nucleotides of"
            f" {quote_text(record.name)}, not {count:,}"
        )


def _add_crossing_helices(pool: "Partners", helices: "Helices", rng: np.random.Generator) -> None:
    """Add each helix to its share of `pool`, chosen among the structures in which its bases are unpaired."""
    counts = (helices.probabilities * len(pool) + rng.random(len(helices.starts))).astype(np.int64)
    for helix in np.flatnonzero(counts):
        offsets = np.arange(helices.sizes[helix])
        bases = np.append(helices.starts[helix] + offsets, helices.ends[helix] - offsets[::-1])
        eligible = np.flatnonzero((pool[:, bases] < 0).all(axis=1))
        pool[rng.permutation(eligible)[: counts[helix], None], bases] = bases[::-1]


def _enforce_constraints(pool: "Partners", prediction: Prediction) -> None:
    """Give a base that must pair, but is unpaired in a structure, its stem in the predicted structure.

    That may unpair another such base. The loop ends because no predicted pair is ever removed.
    """
    if (evidence := prediction.evidence) is None:
        return
    required = np.append(evidence.forced_pairs, evidence.partnerless_bases)
    required = required[np.isin(required, prediction.pairs)]
    stems = [prediction.pairs[rows] for rows in find_stem_rows(prediction.pairs, prediction.strand_starts)]
    stem_by_base = {base: stem for stem in stems for base in stem.ravel().tolist()}
    while len(violated := required[(pool[:, required] < 0).any(axis=0)]):
        for base in violated.tolist():
            rows, stem = np.flatnonzero(pool[:, base] < 0), stem_by_base[base]
            displaced = pool[rows[:, None], stem.ravel()]
            pool[rows[np.nonzero(displaced >= 0)[0]], displaced[displaced >= 0]] = -1
            pool[rows[:, None], stem.ravel()] = stem[:, ::-1].ravel()
