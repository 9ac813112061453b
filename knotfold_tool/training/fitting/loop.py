"""The training loop of every network: it runs for a set time, and continues where it was stopped."""

import logging
import math
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import nn

from knotfold_tool.training.fitting.optimizers import create_optimizers

log = logging.getLogger(__name__)

CHECKPOINT_SECONDS = 120
REPORT_COUNT = 6


@dataclass(frozen=True)
class Schedule:
    seconds: float
    rate: float
    decay: float
    mixed_precision: bool = True
    samples: float = math.inf

    def compute_progress(self, spent: Mapping[str, float]) -> float:
        """From 0 to 1, by the time or the samples, whichever runs out first."""
        return max(spent["seconds"] / self.seconds, spent["samples"] / self.samples)

    def compute_rate(self, spent: Mapping[str, float]) -> float:
        """Return the learning rate: a short warm-up, a plateau, and a linear decay over the last 70%."""
        return self.rate * min((spent["steps"] + 1) / 100, 1, (1 - self.compute_progress(spent)) / 0.7)


def save_atomically(state: object, path: Path) -> None:
    """Save `state` so that an interruption leaves the previous file intact."""
    partial = path.with_suffix(".partial")
    torch.save(state, partial)
    partial.replace(path)


def move_to_device(batch: Any, device: torch.device) -> Any:
    return type(batch)(*(tensor.to(device, non_blocking=True) for tensor in batch))


def fit_network(
    network: Any,
    batches: Iterable[Any],
    validation: Mapping[str, Sequence[Any]],
    schedule: Schedule,
    checkpoint: Path,
    device: torch.device,
) -> dict[str, float]:
    """Train a network that has `compute_loss` and `compute_f1`. Returns the budget spent."""
    torch.backends.cuda.matmul.allow_tf32 = True
    torch.backends.cuda.enable_cudnn_sdp(False)  # it would build a plan for every length
    network.to(device).train()
    stateful = [network, *create_optimizers(network, schedule.rate, schedule.decay)]
    spent = {"seconds": 0.0, "steps": 0, "samples": 0}
    if checkpoint.exists():
        spent, states = torch.load(checkpoint, map_location=device)
        for owner, state in zip(stateful, states, strict=True):
            owner.load_state_dict(state)
        log.info("%s: continuing after %d steps", checkpoint.stem, spent["steps"])
    precision = torch.autocast(device.type, torch.bfloat16, enabled=schedule.mixed_precision)
    losses: list[torch.Tensor] = []
    previous_time, saved = None, spent["seconds"]
    for batch in batches:
        if schedule.compute_progress(spent) >= 1:
            break
        with precision:
            loss = network.compute_loss(move_to_device(batch, device))
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        for optimizer in stateful[1:]:
            for group in optimizer.param_groups:
                group["lr"] = schedule.compute_rate(spent)
            optimizer.step()
        network.zero_grad()
        losses.append(loss.detach())

        before, now = schedule.compute_progress(spent), time.monotonic()
        spent["seconds"] += now - (previous_time or now)
        spent["steps"] += 1
        spent["samples"] += len(batch[-1])
        previous_time = now
        if int(REPORT_COUNT * schedule.compute_progress(spent)) > int(REPORT_COUNT * before):
            with precision:
                scores = compute_validation_scores(network, validation, device)
            progress = ", ".join(f"{value:,.0f} {name}" for name, value in spent.items())
            f1 = "".join(f"; F1 on {name} {score:.3f}" for name, score in scores.items())
            log.info("%s: %s, loss %.3f%s", checkpoint.stem, progress, torch.stack(losses).mean(), f1)
            losses.clear()
        if spent["seconds"] - saved > CHECKPOINT_SECONDS:
            save_atomically((spent, [owner.state_dict() for owner in stateful]), checkpoint)
            saved = spent["seconds"]
    network.eval()
    return spent


@torch.no_grad()
@torch.compiler.set_stance("force_eager")
def compute_validation_scores(
    network: Any, validation: Mapping[str, Sequence[Any]], device: torch.device
) -> dict[str, float]:
    """Return the mean F1 on each set."""
    network.eval()
    scores = {
        name: torch.cat([network.compute_f1(move_to_device(batch, device)) for batch in batches])
        .mean()
        .item()
        for name, batches in validation.items()
    }
    network.train()
    return scores
