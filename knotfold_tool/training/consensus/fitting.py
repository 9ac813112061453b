"""Maximum-likelihood fits of the pair HMM's emissions, the Boltzmann factors and the networks."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from numpy.typing import NDArray

from knotfold_tool.prediction.consensus import network, pairwise, refolding
from knotfold_tool.prediction.consensus.conservation import compute_conservation
from knotfold_tool.prediction.consensus.pair_features import PairGraph
from knotfold_tool.prediction.consensus.sparse import Floats
from knotfold_tool.prediction.consensus.weights import Weights
from knotfold_tool.training.consensus.families import Example

HIDDEN_SIZE = 32
CLAIM_COUNT = 4

Tensors = dict[str, torch.Tensor]


def minimize(
    initial: Weights, accumulate_gradients: Callable[[Tensors], None], step_count: int, learning_rate: float
) -> Weights:
    """Run AdamW with a linear warm-up and decay. ``accumulate_gradients`` sets ``.grad`` on its argument."""
    tensors = {
        name: torch.tensor(array, dtype=torch.float32).requires_grad_() for name, array in initial.items()
    }
    optimizer = torch.optim.AdamW(tensors.values(), learning_rate, betas=(0.9, 0.98), weight_decay=0.01)
    for step in range(step_count):
        optimizer.param_groups[0]["lr"] = learning_rate * min((step + 1) / 20, 1 - step / step_count)
        optimizer.zero_grad()
        accumulate_gradients(tensors)
        optimizer.step()
    return {name: tensor.detach().numpy() for name, tensor in tensors.items()}


def fit_emissions(
    examples: Sequence[Example], initial: Floats, uses_partners: bool, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Maximize the likelihood of the curated alignments. Return the profile and partner weights."""

    def accumulate_gradients(tensors: Tensors) -> None:
        profile_weights, partner_weight = (tensor.detach().numpy() for tensor in tensors.values())
        profile_gradient, partner_gradient = np.zeros_like(profile_weights), np.zeros_like(partner_weight)
        for index in rng.integers(len(examples), size=12):
            example = examples[index]
            first, second = (example.members[k] for k in rng.choice(len(example.members), 2, replace=False))
            profiles = pairwise.Profile.from_member(first), pairwise.Profile.from_member(second)
            agreement = np.zeros((len(first), len(second)), np.float32)
            if uses_partners:
                agreement = pairwise.compute_partner_agreement(*profiles, second.get_link(first).matches)
            residuals = pairwise.score_matches(*profiles, profile_weights) + partner_weight * agreement
            pairwise.align_scores(residuals)
            columns = example.columns["seed_row"]
            residuals -= pairwise.match_columns(columns[first], columns[second]).to_dense()
            profile_gradient += profiles[0].features.T @ residuals @ profiles[1].features
            partner_gradient += (residuals * agreement).sum()
        tensors["profile"].grad = torch.tensor(profile_gradient + profile_gradient.T)
        tensors["partner"].grad = torch.tensor(partner_gradient)

    fitted = minimize(
        {"profile": initial, "partner": np.zeros(1, np.float32)}, accumulate_gradients, 300, 0.04
    )
    return fitted["profile"], fitted["partner"]


def fit_bonus(examples: Sequence[Example], factors: NDArray[np.float64], rng: np.random.Generator) -> Floats:
    """Maximize the likelihood of the curated nested structures under the refolding partition function."""

    def accumulate_gradients(tensors: Tensors) -> None:
        weights = tensors["bonus"].detach().numpy()
        gradient = np.zeros_like(weights)
        for index in rng.integers(len(examples), size=6):
            example = examples[index]
            member = example.members[rng.integers(len(example.members))]
            gates, features = refolding.compute_bonus_features(member, compute_conservation(member))
            log_bonus = np.einsum("gp,gp->p", weights @ features, gates)
            residuals = refolding.compute_bonus_probabilities(member, factors, log_bonus)
            structure = example.structures[member]
            i, j = structure.pairs[~structure.pseudoknotted].T
            residuals[j, i] -= 1
            gradient += gates * residuals.ravel() @ features.T / len(member)
        tensors["bonus"].grad = torch.tensor(gradient)

    initial = np.zeros((refolding.GATE_COUNT, refolding.BONUS_FEATURE_COUNT), np.float32)
    initial[0, :3] = -2.5, 1, 1
    return minimize({"bonus": initial}, accumulate_gradients, 500, 0.1)["bonus"]


def _initialize_layer(
    input_size: int, output_size: int, rng: np.random.Generator, gain: float = 1.0
) -> Floats:
    return rng.normal(0, gain / np.sqrt(input_size), (input_size + 1, output_size)).astype(np.float32)


def fit_classifier(
    name: str, features: Floats, labels: NDArray[np.bool_], hidden_size: int, rng: np.random.Generator
) -> Weights:
    """Fit the perceptron ``name`` of `network.compute_classifier_logits`."""
    means, deviations = features.mean(axis=0), features.std(axis=0) + 1e-6
    inputs, targets = torch.tensor((features - means) / deviations), torch.tensor(labels).float()

    def accumulate_gradients(tensors: Tensors) -> None:
        batch = torch.tensor(rng.integers(len(inputs), size=512))
        logits = network.compute_classifier_logits(tensors, name, inputs[batch])
        torch.nn.functional.binary_cross_entropy_with_logits(logits, targets[batch]).backward()

    initial = {
        f"{name}_hidden": _initialize_layer(features.shape[1], hidden_size, rng),
        f"{name}_output": _initialize_layer(hidden_size, 1, rng),
    }
    fitted = minimize(initial, accumulate_gradients, 1500, 0.02)
    hidden = fitted[f"{name}_hidden"]  # Absorbs the standardization.
    hidden[:-1] /= deviations[:, None]
    hidden[-1] -= means @ hidden[:-1]
    return fitted


def _sum_by_nucleotide(values: torch.Tensor, ends: torch.Tensor) -> torch.Tensor:
    totals = values.new_zeros((int(ends.max()) + 1, values.shape[1]))
    return totals.index_add(0, ends[:, 0], values).index_add(0, ends[:, 1], values)


def fit_pair_network(
    graphs: Sequence[PairGraph],
    labels: Sequence[NDArray[np.bool_]],
    step_count: int,
    rng: np.random.Generator,
) -> Weights:
    """Fit `network.compute_pair_logits`. Each graph has the same weight, whatever its size."""

    def accumulate_gradients(tensors: Tensors) -> None:
        batch = rng.integers(len(graphs), size=12)
        parts, pair_offset, nucleotide_offset = [], 0, 0
        for index in batch:
            features, ends, neighbors = graphs[index]
            weights = np.full(len(ends), 1 / (10 + labels[index].sum()), np.float32)
            parts.append(
                (features, ends + nucleotide_offset, neighbors + pair_offset, labels[index], weights)
            )
            pair_offset, nucleotide_offset = pair_offset + len(ends), nucleotide_offset + ends.max() + 1
        *arrays, targets, pair_weights = (
            torch.tensor(np.concatenate(part)) for part in zip(*parts, strict=True)
        )
        logits = network.compute_pair_logits(tensors, PairGraph(*arrays), torch, _sum_by_nucleotide)
        torch.nn.functional.binary_cross_entropy_with_logits(
            logits, targets.float(), pair_weights, reduction="sum"
        ).backward()

    initial = {
        "pair_input": _initialize_layer(graphs[0].features.shape[1], HIDDEN_SIZE, rng),
        "pair_output": _initialize_layer(HIDDEN_SIZE, 1, rng),
    }
    for layer in range(network.LAYER_COUNT):
        initial[f"pair_claim_{layer}"] = _initialize_layer(HIDDEN_SIZE, CLAIM_COUNT, rng)
        initial[f"pair_update_{layer}"] = _initialize_layer(
            3 * HIDDEN_SIZE + CLAIM_COUNT, HIDDEN_SIZE, rng, 0.3
        )
    return minimize(initial, accumulate_gradients, step_count, 0.006)
