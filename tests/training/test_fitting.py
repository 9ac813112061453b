"""Objectives, losses and the training loop."""

from functools import partial

import numpy as np
import pytest
import torch
from hairpin_data import create_hairpin, create_random_codes

from knotfold_tool.energy import parameters
from knotfold_tool.energy.partition import compute_expectation
from knotfold_tool.energy.restraints import Restraints
from knotfold_tool.training.data.batches import collate_samples
from knotfold_tool.training.data.corpus import Profile, Record
from knotfold_tool.training.data.samples import Sample
from knotfold_tool.training.fitting import energy_objectives, loop
from knotfold_tool.training.fitting.energy import create_initial_weights
from knotfold_tool.training.fitting.logistic import fit_logistic_regression
from knotfold_tool.training.network_setup import average_weights
from knotfold_tool.training.networks import refiner_loss
from knotfold_tool.training.networks.knotfold import KnotFold

EMPTY_BATCH = refiner_loss.GraphBatch(*[None] * len(refiner_loss.GraphBatch._fields))


@pytest.mark.parametrize("objective", ["f1", "correlation"])
def test_score_gradient_matches_a_finite_difference(objective):
    codes, weights, rng = create_random_codes(40), create_initial_weights(), np.random.default_rng(0)

    def fold(weights):
        return compute_expectation(codes, np.exp(weights), Restraints.none(40)).probabilities

    if objective == "f1":
        sample = Sample.create(codes, np.argwhere(fold(weights).T > 0.15)[::2])
        score = partial(energy_objectives.compute_smooth_f1, sample)
    else:
        score = partial(energy_objectives.compute_correlation, Profile(codes, rng.random(40), "shape", ""))
    direction = rng.normal(size=parameters.SIZE)
    direction[list(parameters.PER_BASE_TERMS)] = 0
    above, below = (score(fold(weights + step * direction))[0] for step in (1e-3, -1e-3))
    expected = energy_objectives.SCORE_SCALE * (above - below) / 2e-3
    assert abs(expected) > 0.1
    gradient = energy_objectives.compute_score_gradient(codes, weights, score)
    assert gradient @ direction == pytest.approx(expected, abs=0.05 * np.linalg.norm(gradient))


def test_logistic_regression_recovers_its_coefficients():
    features = np.column_stack([np.ones(500), np.linspace(-2, 2, 500)])
    targets = 1 / (1 + np.exp(-features @ [0.5, -2]))
    np.testing.assert_allclose(
        fit_logistic_regression(features, targets, np.ones(500), 0), [0.5, -2], atol=1e-3
    )


@pytest.mark.parametrize("has_pseudoknot", [False, True])
def test_refiner_loss_prefers_a_pseudoknot_only_where_the_labels_have_one(has_pseudoknot):
    batch = EMPTY_BATCH._replace(
        pairs=torch.tensor([[0, 10], [1, 9], [5, 15]]),
        neighbors=torch.zeros(16, 6),
        weights=torch.full((3,), 0.1),
        labels=torch.tensor([1, 1, has_pseudoknot]),
        pair_samples=torch.zeros(3, dtype=torch.long),
        true_pair_counts=torch.tensor([2 + has_pseudoknot]),
    )
    nested, knotted = (
        refiner_loss.compute_pseudoknot_loss(logits, batch)
        for logits in torch.tensor([[5.0, 5, -5], [5, 5, 5]])
    )
    assert (nested - knotted) * (1 if has_pseudoknot else -1) > 0.1


def test_reactivity_correlation_is_per_sample_and_zero_without_a_profile():
    profile = [0.0, 1, 1, 1, 0]
    batch = EMPTY_BATCH._replace(
        pairs=torch.tensor([[0, 4], [5, 9], [10, 14]]),
        neighbors=torch.zeros(15, 6),
        reactivities=torch.tensor([*profile, *(1 - value for value in profile), *[np.nan] * 5]),
        base_samples=torch.arange(3).repeat_interleave(5),
        true_pair_counts=torch.zeros(3),
    )
    correlations = refiner_loss.compute_reactivity_correlation(torch.ones(3), batch)
    assert correlations.tolist() == pytest.approx([1, -1, 0], abs=0.07)


def test_training_learns_and_continues_from_its_checkpoint(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", -1)
    torch.manual_seed(0)
    batch = collate_samples([(Record.from_structure(create_hairpin(k)).sample, "") for k in range(8)], 32, {})
    checkpoint, cpu = tmp_path / "checkpoint", torch.device("cpu")
    schedule = loop.Schedule(1e6, 1e-2, 0, mixed_precision=False)
    first, second = (KnotFold(width=32, layers=1, heads=2) for _ in range(2))
    loop.fit_network(first, [batch] * 300, {}, schedule, checkpoint, cpu)
    assert second.compute_f1(batch).mean() < 0.1
    assert loop.fit_network(second, [batch], {}, schedule, checkpoint, cpu)["steps"] == 301
    assert second.compute_f1(batch).mean() > 0.9


def test_averaging_keeps_new_classifier_rows():
    initial, trained = torch.nn.Linear(2, 3), torch.nn.Linear(2, 4)
    torch.nn.init.constant_(initial.weight, 0)
    torch.nn.init.constant_(trained.weight, 1)
    average_weights(trained, initial, 0.25)
    assert trained.weight[:, 0].tolist() == [0.75, 0.75, 0.75, 1]
