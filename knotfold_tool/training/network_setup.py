"""Construction of a stage's network, from its settings and optionally from earlier weights."""

import inspect
from typing import Any, NamedTuple

import torch
from torch import nn

from knotfold_tool.core.errors import InputError
from knotfold_tool.training.data.batches import Packing, collate_samples
from knotfold_tool.training.data.corpus import Record
from knotfold_tool.training.data.samples import Sample, list_crossing_pairs
from knotfold_tool.training.fitting.loop import move_to_device
from knotfold_tool.training.networks.layers import THRESHOLD, DenseNetwork
from knotfold_tool.training.networks.specialist import Specialist
from knotfold_tool.training.recipes import RECIPES
from knotfold_tool.training.stage_weights import StageWeights

MIN_RECOGNITION_PROBABILITY = 0.3


class NetworkSetup(NamedTuple):
    """A network, all of its arguments (defaults may change later), and each family's class index."""

    network: nn.Module
    settings: dict[str, Any]
    family_classes: dict[str, int]


def create_network(
    stage: str,
    settings: dict[str, Any],
    records: list[Record],
    initial: StageWeights | None,
    device: torch.device,
) -> NetworkSetup:
    """Build the network of ``stage`` for ``records``, with the weights of ``initial`` if that is given."""
    recipe = RECIPES[stage]
    signature = inspect.signature(recipe.network)
    arguments = (initial.provenance["settings"] if initial else {}) | {
        name: value for name, value in settings.items() if name in signature.parameters
    }
    source = initial.build_network(stage).to(device) if initial else None
    classes: dict[str, int] = {}
    if "families" in signature.parameters:
        examples = {record.family: record for record in records if record.family}
        has_classifier = initial and any(name.startswith("family.") for name in initial.weights)
        classes = _recognize_families(source, examples, device) if source and has_classifier else {}
        class_count = arguments["families"] if classes else 0
        classes |= {name: index for index, name in enumerate(sorted(examples.keys() - classes), class_count)}
        arguments["families"] = max(class_count, 2, *(index + 1 for index in classes.values()))
    bound = signature.bind(**arguments)
    bound.apply_defaults()
    network = recipe.network(**bound.arguments)
    if source:
        _copy_weights(source, network)
    return NetworkSetup(network, dict(bound.arguments), classes)


@torch.no_grad()
def average_weights(network: nn.Module, initial: nn.Module, initial_share: float) -> None:
    """Move the weights of ``network`` toward those of ``initial``. New rows of the classifier stay."""
    initial_state = initial.state_dict()
    for name, tensor in network.state_dict().items():
        if tensor.is_floating_point():
            row_count = min(len(tensor), len(initial_state[name]))
            tensor[:row_count].lerp_(initial_state[name][:row_count].to(tensor), initial_share)


@torch.no_grad()
def count_missed_crossing_pairs(
    network: DenseNetwork, packing: Packing, device: torch.device, samples: list[Sample]
) -> list[int]:
    """Return how many of each sample's crossing pairs ``network`` gives a probability below ``THRESHOLD``."""
    counts = [0] * len(samples)
    for group, length in packing.group_samples(zip(samples, range(len(samples)), strict=True)):
        batch = move_to_device(collate_samples([(sample, "") for sample, _ in group], length, {}), device)
        for (sample, index), matrix in zip(
            group, network.compute_probabilities(batch).cpu().numpy(), strict=True
        ):
            counts[index] = int((matrix[tuple(list_crossing_pairs(sample).T)] < THRESHOLD).sum())
    return counts


def compile_layers(network: nn.Module) -> None:
    for module in network.modules():
        if getattr(module, "is_compilable", False):
            module.compile(dynamic=True)


@torch.no_grad()
def _recognize_families(
    network: Specialist, examples: dict[str, Record], device: torch.device
) -> dict[str, int]:
    """Return the class of each family whose example is recognized. Model files hold no class names."""
    classes = {}
    tagged = ((record.sample, family) for family, record in examples.items())
    for group, length in Packing(2048).group_samples(tagged):
        batch = move_to_device(collate_samples(group, length, {}), device)
        logits = network.family(network.run_trunk(batch.tokens, batch.lengths)[1][:, 0])
        for (_, family), probability, index in zip(group, *logits.softmax(-1).max(-1), strict=True):
            if probability > MIN_RECOGNITION_PROBABILITY:
                classes[family] = int(index)
    return classes


@torch.no_grad()
def _copy_weights(source: nn.Module, target: nn.Module) -> None:
    """Only the family classifier's number of rows may differ."""
    state = source.state_dict()
    for name, tensor in target.state_dict().items():
        if name.startswith("family.2.") and tensor.shape[1:] == state[name].shape[1:]:
            row_count = min(len(tensor), len(state[name]))
            tensor[:row_count] = state[name][:row_count]
        elif name in state and state[name].shape == tensor.shape:
            tensor.copy_(state[name])
        else:
            raise InputError("a network that is trained further cannot change its size")
