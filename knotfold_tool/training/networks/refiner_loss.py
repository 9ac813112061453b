"""The refiner's batch type and loss."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

F1_WEIGHT = 3.0
"""Of a smooth F1, beside the cross-entropy."""
FALSE_CROSSING_WEIGHT = 0.25
"""Of each chosen pair that crosses another and is not known to be true. F1 alone would choose both of two
competing helices, which looks like a pseudoknot."""
FALSE_PSEUDOKNOT_WEIGHT = 0.3
"""Of giving any pseudoknot to a sample that has none."""
CROSSING_RECALL_WEIGHT = 2.0
"""Of the recall of a sample's crossing pairs, which offsets those two terms."""
REACTIVITY_WEIGHT = 6.0
"""Of the correlation between the probability of being unpaired and a measured reactivity."""


class GraphBatch(NamedTuple):
    """The concatenated graphs of several samples (see ``hybrid.graph.Graph``), and their labels.

    Attributes:
        targets: Each candidate's target probability.
        weights: Each candidate's weight in the loss.
        labels: 1 for a true pair, 0 for a false one, and -1 where that is unknown.
        pair_samples: The sample index of each candidate.
        reactivities: Each base's normalized reactivity as a target, or NaN.
        base_samples: The sample index of each base.
        true_pair_counts: Per sample, including the pairs that are not candidates.
    """

    pairs: Tensor
    stacked: Tensor
    neighbors: Tensor
    pair_features: Tensor
    base_features: Tensor
    targets: Tensor
    weights: Tensor
    labels: Tensor
    pair_samples: Tensor
    reactivities: Tensor
    base_samples: Tensor
    true_pair_counts: Tensor


def compute_loss(logits: Tensor, batch: GraphBatch) -> Tensor:
    """Return the mean loss per sample. ``logits`` has a column for each round."""
    targets = batch.targets[:, None].expand_as(logits)
    losses = functional.binary_cross_entropy_with_logits(logits, targets, reduction="none")
    cross_entropy = ((losses[:, -1] + 0.3 * losses[:, :-1].mean(1)) * batch.weights).sum()
    final = logits[:, -1]
    f1 = compute_soft_f1(_choose_softly(final), batch).sum()
    correlation = compute_reactivity_correlation(final.sigmoid(), batch).sum()
    total = (
        cross_entropy
        - F1_WEIGHT * f1
        - REACTIVITY_WEIGHT * correlation
        + compute_pseudoknot_loss(final, batch)
    )
    return total / len(batch.true_pair_counts)


def compute_soft_f1(chosen: Tensor, batch: GraphBatch) -> Tensor:
    """Return each sample's F1, where ``chosen`` is between 0 and 1."""
    true_positives = _sum_by_sample(chosen * (batch.labels > 0), batch)
    predicted = _sum_by_sample(chosen * (batch.labels >= 0), batch)
    return 2 * true_positives / (predicted + batch.true_pair_counts).clamp(min=1)


def compute_reactivity_correlation(probabilities: Tensor, batch: GraphBatch) -> Tensor:
    """Return each sample's Pearson correlation of reactivity with being unpaired; 0 without reactivities."""
    paired = probabilities.new_zeros(len(batch.neighbors))
    paired = paired.index_add(0, batch.pairs.flatten(), probabilities.repeat_interleave(2))
    is_measured = batch.reactivities.isfinite().float()

    def compute_mean(values: Tensor) -> Tensor:
        columns = torch.stack([values * is_measured, is_measured], 1)
        sums = values.new_zeros(len(batch.true_pair_counts), 2).index_add(0, batch.base_samples, columns)
        return sums[:, 0] / sums[:, 1].clamp(min=1)

    x, y = (
        v - compute_mean(v)[batch.base_samples]
        for v in (-paired.clamp(max=1), batch.reactivities.nan_to_num())
    )
    # The constant keeps the gradient from favoring probabilities that hardly vary.
    return compute_mean(x * y) / ((compute_mean(x * x) + 0.03) * (compute_mean(y * y) + 1e-3)).sqrt()


def compute_pseudoknot_loss(logits: Tensor, batch: GraphBatch) -> Tensor:
    """Return the three pseudoknot terms, summed over the samples."""

    def select_false_crossing(chosen: Tensor) -> Tensor:
        return chosen * _measure_crossing(chosen.detach(), batch) * (batch.labels <= 0)

    chosen, is_true = _choose_softly(logits), (batch.labels > 0).float()
    true_crossing = is_true * _measure_crossing(is_true, batch)
    crossing_counts = _sum_by_sample(true_crossing, batch)
    recall = _sum_by_sample(chosen * true_crossing, batch) / crossing_counts.clamp(min=1)
    # A sharper threshold, or many improbable pairs would add up to a pseudoknot.
    false_counts = _sum_by_sample(select_false_crossing((5 * (logits + 0.7)).sigmoid()), batch)
    # An RNA with only a reactivity profile may well have a pseudoknot.
    is_nested = (crossing_counts == 0) & (batch.true_pair_counts > 0)
    per_sample = FALSE_PSEUDOKNOT_WEIGHT * (1 - (-false_counts / 2).exp()) * is_nested
    per_pair = FALSE_CROSSING_WEIGHT * select_false_crossing(chosen) * batch.weights
    return per_pair.sum() + (per_sample - CROSSING_RECALL_WEIGHT * recall).sum()


def _choose_softly(logits: Tensor) -> Tensor:
    return (2 * (logits + 0.6)).sigmoid()


def _measure_crossing(chosen: Tensor, batch: GraphBatch) -> Tensor:
    """Return, from 0 to 1, whether chosen pairs leave the range that each candidate encloses."""
    i, j = batch.pairs.T
    confident = (2 * chosen - 1).clamp(min=0)
    steps = confident.new_zeros(len(batch.neighbors)).index_add(0, i, confident).index_add(0, j, -confident)
    running = steps.cumsum(0)
    return (running[j - 1] - running[i]).abs().clamp(max=1)


def _sum_by_sample(values: Tensor, batch: GraphBatch) -> Tensor:
    return values.new_zeros(len(batch.true_pair_counts)).index_add(0, batch.pair_samples, values)
