"""The refiner's input: a graph of candidate pairs and bases, with their features."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from knotfold_tool.core.arrays import Codes, Floats, Indices
from knotfold_tool.core.pairs import Pairs
from knotfold_tool.energy import parameters
from knotfold_tool.models.hybrid import features as f
from knotfold_tool.models.hybrid.candidates import (
    DEFAULT_LIMITS,
    MAX_PRIORITY,
    MIN_EXTENSION_PROBABILITY,
    CandidateLimits,
    mark_candidate,
    mark_pseudoknot_stems,
)
from knotfold_tool.models.hybrid.cascade import Proposal
from knotfold_tool.models.hybrid.features import Features
from knotfold_tool.models.hybrid.thermodynamics import Thermodynamics
from knotfold_tool.runtime.jit import kernel

NEIGHBOR_OFFSETS = (-3, -2, -1, 1, 2, 3)
_NEGLIGIBLE_PROBABILITY = 1e-4


class Graph(NamedTuple):
    """The refiner's arguments, for one RNA or for several concatenated ones.

    Attributes:
        pairs: The candidates, shape (pair_count, 2), sorted by their 3′ base.
        stacked: The row of each candidate's inner and outer neighbor, or its own row if there is none.
        neighbors: The indices at ``NEIGHBOR_OFFSETS`` from each base, clipped to the sequence.
        pair_features: Shape (pair_count, ``PAIR_FEATURE_COUNT``).
        base_features: Shape (length, ``BASE_FEATURE_COUNT``).
    """

    pairs: Pairs
    stacked: Indices
    neighbors: Indices
    pair_features: Features
    base_features: Features

    @property
    def thermodynamic_probabilities(self) -> Features:
        """Each candidate's mean probability in the partition functions."""
        return self.pair_features[:, f.MEAN_PROBABILITY] / np.float32(2)


def build_graph(
    thermodynamics: Thermodynamics,
    proposal: Proposal,
    guided: Features | None = None,
    limits: CandidateLimits = DEFAULT_LIMITS,
) -> Graph:
    """Select the candidates of one RNA and compute their features.

    ``guided`` holds the probabilities, at ``[j, i]``, given the specialist's confident pairs. It defaults to
    the unguided ones.
    """
    t, restraints = thermodynamics, thermodynamics.restraints
    return Graph(
        *_build_graph(
            t.codes,
            np.log(t.factors[-1, parameters.STACK : parameters.SMALL_LOOP]),
            t.learned,
            t.turner,
            t.mean,
            t.mean if guided is None else guided,
            t.reactivities,
            t.log_factors,
            *proposal,
            restraints.factor,
            restraints.partner,
            restraints.max_span,
            *limits,
        )
    )


def concatenate_graphs(graphs: Sequence[Graph]) -> Graph:
    """Return one graph in which the indices of each RNA follow those of the previous one."""
    if len(graphs) == 1:
        return graphs[0]
    joined = Graph(*map(np.concatenate, zip(*graphs, strict=True)))
    pair_counts, lengths = np.array([(len(graph.pairs), len(graph.neighbors)) for graph in graphs]).T
    base_offsets, pair_offsets = lengths.cumsum() - lengths, pair_counts.cumsum() - pair_counts
    joined.pairs[:] += base_offsets.repeat(pair_counts)[:, None]
    joined.stacked[:] += pair_offsets.repeat(pair_counts)[:, None]
    joined.neighbors[:] += base_offsets.repeat(lengths)[:, None]
    return joined


@kernel
def _build_graph(
    codes: Codes,
    stack_scores: Floats,
    learned: Features,
    turner: Features,
    mean: Features,
    guided: Features,
    reactivities: Floats,
    log_factors: Floats,
    partners: Indices,
    proposed: Features,
    context: Features,
    factor: Floats,
    partner: Indices,
    max_span: int,
    min_probability: float,
    pseudoknot_pairs_per_base: float,
) -> tuple[Pairs, Indices, Indices, Features, Features]:
    length, always = len(codes), np.int64(MAX_PRIORITY)
    priorities = np.zeros((length, length), np.uint16)
    bases = np.zeros((length, f.BASE_FEATURE_COUNT), np.float32)
    for j in range(length):
        for i in range(j):
            probability, guided_probability = mean[j, i], guided[j, i]
            highest = max(probability, guided_probability)
            if highest <= _NEGLIGIBLE_PROBABILITY:
                continue
            entropy = -probability * np.log(probability) if probability > _NEGLIGIBLE_PROBABILITY else 0.0
            for end, direction in ((i, 1), (j, -1)):
                bases[end, f.PAIRED] += probability
                bases[end, f.PAIRING_DIRECTION] += direction * probability
                bases[end, f.ENTROPY] += entropy
                bases[end, f.WEIGHT_SET_DIFFERENCE] += 2 * (learned[j, i] - turner[j, i])
                bases[end, f.GUIDED_PAIRED] += guided_probability
            if highest > min_probability:
                priorities[j, i] = always
            if highest > MIN_EXTENSION_PROBABILITY:
                for step in (1, -1):
                    mark_candidate(priorities, factor, partner, max_span, i + step, j - step, always)
    unpaired = np.empty(length)
    neighbors = np.empty((length, len(NEIGHBOR_OFFSETS)), np.int64)
    for i in range(length):
        row = bases[i]
        unpaired[i] = max(0.0, 1 - row[f.PAIRED])
        row[f.FAMILY_PROBABILITY], row[f.IS_READ_WHOLE] = context[i, 0], context[i, 1]
        row[f.IS_SPECIALIZED] = context[i, 2]
        for k in range(len(NEIGHBOR_OFFSETS)):
            neighbors[i, k] = min(max(i + NEIGHBOR_OFFSETS[k], 0), length - 1)
        for k in range(partners.shape[1]):
            j, probability = partners[i, k], proposed[i, k]
            if j < 0:
                row[f.PROPOSED_UNPAIRED] = probability
            elif j < length:
                row[f.PROPOSED_PAIRED] += probability
                row[f.PROPOSAL_CERTAINTY] += 2 * (probability * probability) * (probability * probability)
                row[f.PROPOSAL_AGREEMENT] += 2 * probability * mean[max(i, j), min(i, j)]
                if probability > min_probability:
                    mark_candidate(priorities, factor, partner, max_span, min(i, j), max(i, j), always)
    f.set_context_features(bases, codes, reactivities, log_factors)
    min_priority = mark_pseudoknot_stems(
        priorities, factor, partner, max_span, codes, stack_scores, unpaired, mean, pseudoknot_pairs_per_base
    )

    pair_count = 0
    for j in range(length):
        for i in range(j):
            pair_count += priorities[j, i] >= min_priority
    pairs, stacked = np.empty((pair_count, 2), np.int64), np.empty((pair_count, 2), np.int64)
    pair_features = np.zeros((pair_count, f.PAIR_FEATURE_COUNT), np.float32)
    latest_row, index = np.zeros(length, np.int64), 0  # of the last candidate that opens at each base
    for j in range(length):
        for i in range(j):
            if priorities[j, i] < min_priority:
                continue
            row = pair_features[index]
            pairs[index, 0], pairs[index, 1], stacked[index, 0], stacked[index, 1] = i, j, index, index
            if priorities[j - 1, i + 1] >= min_priority:
                inner = stacked[index, 0] = latest_row[i + 1]
                stacked[inner, 1] = index
                row[f.HAS_INNER_NEIGHBOR] = pair_features[inner, f.HAS_OUTER_NEIGHBOR] = 1
            forward, backward = (
                _get_proposed(partners, proposed, i, j),
                _get_proposed(partners, proposed, j, i),
            )
            for column, value in (
                (f.MEAN_PROBABILITY, float(mean[j, i])),
                (f.HIGHER_PROPOSAL, max(forward, backward)),
                (f.LOWER_PROPOSAL, min(forward, backward)),
                (f.LEARNED_PROBABILITY, float(learned[j, i])),
                (f.TURNER_PROBABILITY, float(turner[j, i])),
                (f.GUIDED_PROBABILITY, float(guided[j, i])),
            ):
                f.set_probability(row, column, value)
            f.set_sequence_features(row, codes, stack_scores, unpaired, i, j)
            latest_row[i] = index
            index += 1
    return pairs, stacked, neighbors, pair_features, bases


@register_jitable
def _get_proposed(partners: Indices, proposed: Features, base: int, partner: int) -> float:
    """Return the probability that the proposal gives ``base`` of pairing with ``partner``."""
    probability = np.float32(0)
    for k in range(partners.shape[1]):
        if partners[base, k] == partner:
            probability = proposed[base, k]
    return float(probability)
