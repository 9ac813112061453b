"""The graph network that combines the partition functions' and the networks' probabilities, pair by pair."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from knotfold_tool.models.hybrid.features import BASE_FEATURE_COUNT, MEAN_PROBABILITY, PAIR_FEATURE_COUNT
from knotfold_tool.models.hybrid.graph import NEIGHBOR_OFFSETS
from knotfold_tool.training.networks import refiner_loss
from knotfold_tool.training.networks.layers import THRESHOLD, ScalarHead, require_setting
from knotfold_tool.training.networks.refiner_loss import GraphBatch

MESSAGE_WIDTH, CROSSING_WIDTH = 16, 8
_FIXED_POINT_SCALE = 2.0**20


def _create_mlp(input_width: int, hidden_width: int, output_width: int, dropout: float = 0.0) -> nn.Module:
    return nn.Sequential(
        nn.Linear(input_width, hidden_width),
        nn.ReLU(),
        nn.Dropout(dropout),
        nn.Linear(hidden_width, output_width),
    )


def _create_head(width: int) -> ScalarHead:
    """Its initial weights are small, so that a new refiner follows the partition functions."""
    head = ScalarHead(width)
    for weights in head.parameters():
        weights.data *= 0.2
    return head


def _gather_rows(table: Tensor, index: Tensor) -> Tensor:
    """Return the rows at an (n, k) index, concatenated to shape (n, k × width)."""
    return table.index_select(0, index.flatten()).reshape(-1, index.shape[1] * table.shape[1])


def _sum_enclosed(steps: Tensor, i: Tensor, j: Tensor) -> Tensor:
    """For each pair, sum the rows of ``steps`` strictly between ``i`` and ``j``."""
    if not torch.onnx.is_in_onnx_export():
        running = steps.T.cumsum(1).T
        return running.index_select(0, j - 1) - running.index_select(0, i)
    # Integer sums are exact, so an RNA's result does not depend on those before it in the batch.
    running = (steps * _FIXED_POINT_SCALE).long().cumsum(0)
    return (running.index_select(0, j - 1) - running.index_select(0, i)).float() / _FIXED_POINT_SCALE


class Round(nn.Module):
    """One round of message passing: from candidates to bases, between neighbors, and back to candidates."""

    is_compilable = True

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        base_input_width = width + 2 * MESSAGE_WIDTH + 2
        self.pair_norm, self.base_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.send = nn.Linear(width, 2 * MESSAGE_WIDTH)
        self.stack = nn.Linear(width, width // 2)
        self.gather = nn.Linear(base_input_width, MESSAGE_WIDTH)
        self.base = _create_mlp(
            base_input_width + len(NEIGHBOR_OFFSETS) * MESSAGE_WIDTH, width, width, dropout
        )
        self.ends = nn.Linear(width, width)
        self.along = nn.Linear(width, CROSSING_WIDTH)
        self.pair = _create_mlp(3 * width + 3 * CROSSING_WIDTH + 3, 2 * width, width, dropout)
        self.logit = _create_head(width)

    def forward(
        self,
        pair: Tensor,
        base: Tensor,
        logit: Tensor,
        pairs: Tensor,
        ends: Tensor,
        stacked: Tensor,
        neighbors: Tensor,
    ) -> tuple[Tensor, Tensor, Tensor]:
        """``ends`` numbers base i's opening side 2i, and its closing side 2i + 1."""
        probability, normalized = logit.sigmoid(), self.pair_norm(pair)
        weighted = (self.send(normalized) * probability).reshape(-1, MESSAGE_WIDTH)
        messages = torch.cat([weighted, probability.expand(-1, 2).reshape(-1, 1)], 1)
        sides = messages.new_zeros(2 * base.shape[0], MESSAGE_WIDTH + 1).index_add(
            0, ends.flatten(), messages
        )
        sides = sides.reshape(-1, 2 * MESSAGE_WIDTH + 2)
        base_input = torch.cat([self.base_norm(base), sides], 1)
        base = base + self.base(torch.cat([base_input, _gather_rows(self.gather(base_input), neighbors)], 1))

        # In the first sum, a pair that opens and closes within the range cancels, which leaves the crossing
        # pairs. The second sum describes the enclosed bases.
        opening, closing = sides.split(MESSAGE_WIDTH + 1, 1)
        paired = opening[:, -1:] + closing[:, -1:]
        steps = torch.cat([(opening - closing)[:, -CROSSING_WIDTH:], self.along(base).tanh() * 0.1], 1)
        enclosed = functional.softsign(_sum_enclosed(steps, pairs[:, 0], pairs[:, 1]) * 0.5) * 2
        pair_input = [
            normalized,
            _gather_rows(self.stack(normalized), stacked),
            _gather_rows(self.ends(base).reshape(-1, base.shape[1] // 2), ends),
            enclosed,
            enclosed[:, :CROSSING_WIDTH].abs(),
            _gather_rows(paired, pairs) - probability,
            probability,
        ]
        pair = pair + self.pair(torch.cat(pair_input, 1))
        return pair, base, logit + self.logit(pair)


class Refiner(nn.Module):
    def __init__(self, refiner_width: int = 32, rounds: int = 3, refiner_dropout: float = 0.0) -> None:
        super().__init__()
        require_setting(
            refiner_width % 2 == 0 and rounds > 0, "refiner_width must be even, and rounds above 0"
        )
        width = refiner_width
        self.base = _create_mlp(BASE_FEATURE_COUNT, width, width)
        self.ends = nn.Linear(width, width)
        self.pair = _create_mlp(PAIR_FEATURE_COUNT + width, 2 * width, width)
        self.logit = _create_head(width)
        self.direct = _create_head(PAIR_FEATURE_COUNT)
        self.direct.weight.data[:] = 0  # Then approximately the log-odds of the partition functions' mean:
        self.direct.weight.data[0, MEAN_PROBABILITY + 1 : MEAN_PROBABILITY + 3] = 2.4
        self.direct.bias.data[0] = -2.5
        self.rounds = nn.ModuleList(Round(width, refiner_dropout) for _ in range(rounds))

    def compute_logits(
        self, pairs: Tensor, stacked: Tensor, neighbors: Tensor, pair_features: Tensor, base_features: Tensor
    ) -> list[Tensor]:
        """Return the logits, (pair_count, 1), before the first round and after each."""
        ends = 2 * pairs + torch.arange(2, device=pairs.device)
        base = self.base(base_features.float())
        bases = _gather_rows(self.ends(base).reshape(-1, base.shape[1] // 2), ends)
        pair = self.pair(torch.cat([pair_features.float(), bases], 1))
        logits = [self.logit(pair) + self.direct(pair_features.float()) - 2]
        for step in self.rounds:
            pair, base, logit = step(pair, base, logits[-1], pairs, ends, stacked, neighbors)
            logits.append(logit)
        return logits

    def forward(
        self, pairs: Tensor, stacked: Tensor, neighbors: Tensor, pair_features: Tensor, base_features: Tensor
    ) -> Tensor:
        return self.compute_logits(pairs, stacked, neighbors, pair_features, base_features)[-1][
            :, 0
        ].sigmoid()

    def compute_loss(self, batch: GraphBatch) -> Tensor:
        return refiner_loss.compute_loss(torch.cat(self.compute_logits(*batch[:5]), 1), batch)

    def compute_f1(self, batch: GraphBatch) -> Tensor:
        probability = self(*batch[:5])
        best = probability.new_zeros(len(batch.neighbors))
        best.scatter_reduce_(0, batch.pairs.flatten().long(), probability.repeat_interleave(2), "amax")
        is_chosen = (probability > THRESHOLD) & (best[batch.pairs] == probability[:, None]).all(1)
        return refiner_loss.compute_soft_f1(is_chosen.float(), batch)


def add_missing_features(weights: dict[str, Any]) -> dict[str, Any]:
    """Return an older refiner's weights with zeros for the features that it does not read."""
    width = len(weights["base.0.weight"])
    padded = {"direct.weight": torch.zeros(1, 0), "direct.bias": torch.zeros(1)} | weights
    for name, feature_count, other_count in (
        ("base.0.weight", BASE_FEATURE_COUNT, 0),
        ("pair.0.weight", PAIR_FEATURE_COUNT, width),
        ("direct.weight", PAIR_FEATURE_COUNT, 0),
    ):
        features, others = padded[name].tensor_split([padded[name].shape[1] - other_count], 1)
        padded[name] = torch.cat(
            [functional.pad(features, (0, feature_count - features.shape[1])), others], 1
        )
    return padded
