"""The fit of the two sets of nearest-neighbor weights: one to experimental data, one to Turner's energies."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.random import Generator

from knotfold_tool.core.arrays import Floats
from knotfold_tool.core.dot_bracket import parse_dot_bracket
from knotfold_tool.energy import parameters as p
from knotfold_tool.training.data.corpus import Corpus, Record, compute_sampling_weights
from knotfold_tool.training.data.samples import Sample
from knotfold_tool.training.fitting import energy_objectives as objectives

BATCH_SIZE = 24
MAX_LENGTH = 250
UNLABELLED_FACTOR = 0.5
"""Labels are often incomplete, so in the likelihood other bases may pair too, at this factor each."""
PROFILE_SHARE, MRNA_SHARE, MAX_MRNA_LENGTH = 0.55, 0.04, 520
"""The shares of reactivity profiles and of mRNAs in the learned set's last fit."""

GradientSampler = Callable[[Floats], Floats]
"""Draws an RNA and returns its gradient at the given weights."""


def fit_energy(corpus: Corpus, step_count: int, seed: int = 0, start: Floats | None = None) -> Floats:
    """Return the learned and the Turner weights, shape (2, ``parameters.SIZE``).

    Each fit takes about ``step_count`` steps. With ``start``, only the learned set's last fit runs.
    """
    rng = np.random.default_rng(seed)
    records = [r for r in corpus.records if len(r) <= MAX_LENGTH and 2 * len(r.sample.pairs) >= 0.3 * len(r)]
    records = records or corpus.records
    cumulative = (
        compute_sampling_weights(records, 0.4, {"PDB": 5}) * [r.generality for r in records]
    ).cumsum()
    profiles = [profile for profile in corpus.profiles if len(profile.codes) <= MAX_LENGTH]
    mrnas = [mrna.sample for mrna in corpus.mrnas if len(mrna) <= MAX_MRNA_LENGTH]

    def draw_sample() -> Sample:
        return records[cumulative.searchsorted(rng.random() * cumulative[-1])].sample

    def sample_likelihood_gradient(weights: Floats) -> Floats:
        return objectives.compute_likelihood_gradient(draw_sample(), weights, UNLABELLED_FACTOR)

    def sample_score_gradient(weights: Floats) -> Floats:
        uniform = rng.random()
        if profiles and uniform < PROFILE_SHARE:
            profile = profiles[rng.integers(len(profiles))]
            score = partial(objectives.compute_correlation, profile)
            return 2 * objectives.compute_score_gradient(profile.codes, weights, score)
        sample = mrnas[rng.integers(len(mrnas))] if mrnas and uniform > 1 - MRNA_SHARE else draw_sample()
        return objectives.compute_score_gradient(
            sample.codes, weights, partial(objectives.compute_smooth_f1, sample)
        )

    if start is None:
        learned = _maximize(create_initial_weights(), sample_likelihood_gradient, step_count, 0.03, 0.002)
        start = np.stack([learned, _fit_turner(records, 2 * step_count, seed, rng)])
    weights = np.stack([_maximize(start[0], sample_score_gradient, step_count, 0.015, 0.002), start[1]])
    # No Turner sample has a longer span than `MAX_LENGTH`, so such spans take the last fitted weight.
    last_fitted = p.SPAN + p.SPAN_BUCKET[MAX_LENGTH - 1]
    weights[1, last_fitted : p.SPAN + p.SPAN_BUCKETS] = weights[1, last_fitted]
    return weights


def create_initial_weights() -> Floats:
    """Return a crude energy model: stacks are favorable, G-C stacks most, and loops are not."""
    weights = np.zeros(p.SIZE)
    strength = np.array([0.5, 1.1, 1.1, 0.1, 0.5, 0.1])
    weights[p.STACK : p.SMALL_LOOP] = np.add.outer(strength, strength).ravel()
    weights[p.SMALL_LOOP : p.HAIRPIN_LENGTH] = -3
    weights[p.HAIRPIN_LENGTH : p.SPAN] = -3.5 - 0.1 * np.arange(p.LENGTH_BUCKETS)
    for table, weight in ((p.MULTI, -1), (p.BULGE, -1.5), (p.INTERIOR, -1.5)):
        weights[table : table + p.CONTEXTS] = weight
    weights[[p.LONE_PAIR, p.MULTI_CLOSING]] = -1, -2
    weights[list(p.PER_BASE_TERMS)] = -0.1, -0.2, -0.15, -0.4
    return weights


def _fit_turner(records: list[Record], step_count: int, seed: int, rng: Generator) -> Floats:
    """Maximize the likelihood of structures that are drawn from ViennaRNA's Boltzmann ensemble."""
    import RNA  # Only here: a run that starts from a model's energy weights does not need it.

    samples = []
    for index in rng.choice(len(records), 3 * step_count // 2, p=compute_sampling_weights(records, 0.8, {})):
        RNA.init_rand(seed + int(index))
        sample = records[index].sample
        compound = RNA.fold_compound(sample.sequence, RNA.md(uniq_ML=1, compute_bpp=0))
        compound.exp_params_rescale(compound.mfe()[1])
        compound.pf()
        samples += [sample._replace(pairs=parse_dot_bracket(text)) for text in compound.pbacktrack(12)]

    def sample_gradient(weights: Floats) -> Floats:
        return objectives.compute_likelihood_gradient(samples[rng.integers(len(samples))], weights, 0.0)

    return _maximize(create_initial_weights(), sample_gradient, step_count, 0.05, 1e-4)


def _maximize(
    start: Floats, sample_gradient: GradientSampler, step_count: int, rate: float, decay: float
) -> Floats:
    """Run Adam on weights that are a sum of three components, so that rare terms follow similar ones."""
    components = [torch.zeros(p.SIZE, dtype=torch.float64) for _ in range(3)]
    groups: list[dict[str, Any]] = [
        {"params": components[:1], "weight_decay": decay},
        {"params": components[1:]},
    ]
    optimizer = torch.optim.Adam(groups, rate, betas=(0.9, 0.99), eps=0.01, maximize=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min(1, 1.5 * (1 - step / step_count))
    )
    weights = start
    for _ in range(step_count):
        gradient = np.mean([sample_gradient(weights) for _ in range(BATCH_SIZE)], axis=0)
        for component, part in zip(components, _split_gradient(gradient), strict=True):
            component.grad = torch.from_numpy(part)
        optimizer.step()
        schedule.step()
        weights = start + torch.stack(components).sum(0).numpy()
    return weights


def _split_gradient(gradient: Floats) -> Floats:
    """Return the gradients of a weight's own component, and of those shared by pair type and by mismatch."""
    parts = np.stack([gradient, gradient, np.zeros(p.SIZE)])
    tables = gradient[: p.STACK].reshape(-1, 6, 5, 5)
    for part, axes in ((1, (2, 3)), (2, (1,))):
        parts[part, : p.STACK] = np.broadcast_to(tables.sum(axes, keepdims=True), tables.shape).ravel()
    parts[1, p.SHORT_HAIRPIN : p.LONE_PAIR] = parts[1, list(p.PER_BASE_TERMS)] = 0
    return parts
