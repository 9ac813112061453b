"""The consensus structure over the columns of an alignment."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from knotfold_tool.analysis.simplify import simplify
from knotfold_tool.core.pairs import Pairs
from knotfold_tool.core.probabilities import PairProbabilities
from knotfold_tool.decode import decode_pairs
from knotfold_tool.prediction.consensus.members import Member
from knotfold_tool.prediction.consensus.progressive import Columns
from knotfold_tool.prediction.consensus.references import compute_member_weight
from knotfold_tool.prediction.result import Prediction

_MIN_OCCUPANCY = 0.4
"""A column can pair if this weighted fraction of the references that span it have a nucleotide there."""
_MIN_PROBABILITY = 0.01


def decode_consensus(
    predictions: Mapping[Member, Prediction], columns: Columns, reference: float
) -> tuple[Pairs, NDArray[np.float64]]:
    """Decode the weighted mean of the references' pair probabilities.

    Args:
        predictions: The prediction for each reference.
        columns: The alignment column of each nucleotide of each reference.
        reference: The reference probability of a pair, for the first member's length.

    Returns:
        The paired columns, shape (n, 2), and the probability of each pair.
    """
    members = list(predictions)
    first = predictions[members[0]]
    if len(members) == 1:
        chosen = simplify(first, remove_triples=True).pairs
        return columns[members[0]][chosen], first.pair_probabilities.get_values(chosen)
    weights = np.array([compute_member_weight(member) for member in members])
    used = np.unique(np.concatenate([columns[member] for member in members]))
    spans = np.array([(used >= columns[each][0]) & (used <= columns[each][-1]) for each in members])
    occupancy = weights @ np.array([np.isin(used, columns[member]) for member in members]) / (weights @ spans)
    # Removing the other columns makes the pairs on both sides of an insertion adjacent.
    candidates, spans = used[occupancy >= _MIN_OCCUPANCY], spans[:, occupancy >= _MIN_OCCUPANCY]

    keys, contributions = [], []
    for member, weight in zip(members, weights, strict=True):
        probabilities = predictions[member].pair_probabilities
        column_pairs = columns[member][probabilities.pairs]
        kept = np.isin(column_pairs, candidates).all(axis=1)
        keys.append(candidates.searchsorted(column_pairs[kept]) @ [len(candidates), 1])
        contributions.append(weight * probabilities.values[kept])
    distinct_keys, indices = np.unique(np.concatenate(keys), return_inverse=True)
    pairs = np.column_stack(np.divmod(distinct_keys, len(candidates)))
    depths = np.maximum(weights @ spans[:, pairs].all(axis=2), weights.sum() / 2)
    values = np.bincount(indices, np.concatenate(contributions), len(pairs)) / depths
    mean = PairProbabilities(len(candidates), pairs, values, np.full(len(pairs), reference))
    mean = mean.select(values > _MIN_PROBABILITY).normalize()
    # The members' probabilities already obey the pair rules, so any column letter will do.
    chosen = decode_pairs("A" * len(candidates), mean, replace(first.decoding, pairs="any", triples=False))
    return candidates[chosen], mean.get_values(chosen)
