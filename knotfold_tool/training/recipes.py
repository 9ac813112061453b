"""Each model's stages, and each stage's network and hyperparameters."""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from torch import nn

from knotfold_tool.models.metadata import REPEAT_REGISTER
from knotfold_tool.training.data.augmentation import Augmentation
from knotfold_tool.training.data.batches import Packing
from knotfold_tool.training.networks.knotfold import KnotFold
from knotfold_tool.training.networks.refiner import Refiner
from knotfold_tool.training.networks.specialist import Specialist
from knotfold_tool.training.networks.transufold import TransUFold

AUGMENTATION_SETTINGS = {"flank", "join", "mosaic", "max_length"}


@dataclass(frozen=True)
class Recipe:
    """The hyperparameters of one stage.

    Attributes:
        time_share: Its share of the model's training time.
        batch_sizes: On a CPU and on a GPU: bases (see ``Packing``), or molecules for the refiner.
        balance: See ``compute_sampling_weights``, also for ``boosts``.
        max_sample_count: The stage ends after this many samples, since more would overfit.
    """

    network: Callable[..., nn.Module]
    time_share: float = 1.0
    rate: float = 2e-3
    decay: float = 0.1
    batch_sizes: tuple[int, int] = (2048, 32768)
    cost_exponent: float = 1.0
    margin: int = 0
    balance: float = 0.35
    boosts: dict[str, float] = field(default_factory=dict)
    augmentation: Augmentation = field(default_factory=Augmentation)
    max_sample_count: float = math.inf

    def list_settings(self) -> set[str]:
        """Return the names of the arguments of the network and of the augmentation that a user can set."""
        return set(inspect.signature(self.network).parameters) - {"families"} | AUGMENTATION_SETTINGS

    def configure_augmentation(self, settings: dict[str, Any]) -> Augmentation:
        return replace(
            self.augmentation, **{name: settings[name] for name in AUGMENTATION_SETTINGS & set(settings)}
        )

    def create_packing(self, on_gpu: bool) -> Packing:
        return Packing(self.batch_sizes[on_gpu], self.cost_exponent, self.margin)


RECIPES = {
    "specialist": Recipe(
        Specialist,
        time_share=0.75,
        batch_sizes=(4096, 49152),
        margin=2,
        boosts={"knotted": 2.5, "long": 0.08, "PDB": 6, "PseudoBase": 6, "ArchiveII": 4, "CRW": 2},
        augmentation=Augmentation(insert_hairpin=0.04, flank=0.35, shuffle=0.01, mosaic=0.3, join=0.15),
    ),
    "refiner": Recipe(Refiner, time_share=0.25, batch_sizes=(16, 32), max_sample_count=90_000),
    "knotfold": Recipe(
        KnotFold,
        rate=1.5e-3,
        boosts={"knotted": 3, "long": 0.15},
        augmentation=Augmentation(
            mutate=0.5, max_mutation_rate=0.15, crop=0.03, flank=0.05, shuffle=0, mosaic=0.45, max_length=512
        ),
    ),
    "transufold": Recipe(
        TransUFold,
        batch_sizes=(512, 8192),
        cost_exponent=2,
        balance=0.2,
        boosts={"ArchiveII": 40, "CRW": 3, "long": 0.6},
        augmentation=Augmentation(
            mutate=0.4,
            max_mutation_rate=0.1,
            point_mutate=0,
            crop=0.02,
            flank=0.02,
            shuffle=0,
            max_length=1600,
        ),
    ),
}

STAGES = {
    "hybrid": ["energy", "locator", "specialist", "refiner"],
    "knotfold": ["knotfold"],
    "transufold": ["transufold"],
}

MODEL_DEFAULTS: dict[str, dict[str, Any]] = {
    "hybrid": {"max_length": 4500, "rules": (REPEAT_REGISTER,)},
    "knotfold": {"max_length": 2000},
    "transufold": {"max_length": 1600, "decoder": "lagrangian"},
}
"""The fields of each model's ``ModelInfo`` that are not fitted."""
