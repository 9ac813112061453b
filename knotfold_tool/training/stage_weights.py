"""The trained weights of one stage, as a run directory or an exported file holds them."""

from pathlib import Path
from typing import Any, NamedTuple

import onnx
import torch
from torch import Tensor, nn

from knotfold_tool.core.errors import InputError
from knotfold_tool.energy import parameters
from knotfold_tool.models.hybrid.model import Hybrid
from knotfold_tool.models.hybrid.probing import DEFAULT_WEIGHTS
from knotfold_tool.models.registry import load_model, resolve_model_path
from knotfold_tool.training.export.quantization import restore_weights
from knotfold_tool.training.fitting.loop import save_atomically
from knotfold_tool.training.networks.refiner import add_missing_features
from knotfold_tool.training.recipes import RECIPES

INITIAL_SUFFIX = ".initial"
"""Marks the weights that a run started from."""


class StageWeights(NamedTuple):
    """A stage's tensors, and its ``provenance``: data, budget and the network's "settings" (arguments)."""

    weights: dict[str, Tensor]
    provenance: dict[str, Any]

    @classmethod
    def from_network(cls, network: nn.Module, provenance: dict[str, Any]) -> "StageWeights":
        """Large tensors are stored in float16."""
        state = network.state_dict()
        return cls(
            {name: (x.half() if x.numel() > 4096 else x).cpu() for name, x in state.items()}, provenance
        )

    @classmethod
    def from_library(cls, library: bytes, provenance: dict[str, Any]) -> "StageWeights":
        return cls({"library": torch.frombuffer(bytearray(library), dtype=torch.uint8)}, provenance)

    @property
    def library(self) -> bytes:
        """The serialized library of the locator's stage."""
        return self.weights["library"].numpy().tobytes()

    def build_network(self, stage: str) -> Any:
        network = RECIPES[stage].network(**self.provenance["settings"])
        restore_weights(network, add_missing_features(self.weights) if stage == "refiner" else self.weights)
        return network.eval()


def get_stage_path(run_directory: Path, stage: str) -> Path:
    return run_directory / f"{stage}.pt"


def write_stage(run_directory: Path, stage: str, stage_weights: StageWeights) -> None:
    save_atomically(tuple(stage_weights), get_stage_path(run_directory, stage))


def has_stage(run_directory: Path, stage: str) -> bool:
    return any(get_stage_path(run_directory, name).exists() for name in (stage, stage + INITIAL_SUFFIX))


def read_stage(run_directory: Path, stage: str) -> StageWeights:
    """Return the stage's trained weights, or else those of the model that the run started from."""
    for name in (stage, stage + INITIAL_SUFFIX):
        if (path := get_stage_path(run_directory, name)).exists():
            return _migrate(stage, StageWeights(*torch.load(path, map_location="cpu")))
    raise InputError(
        f"{run_directory}: stage {stage} has not been trained; run 'knotfold-tool train' to its end"
    )


def read_exported_stages(name_or_path: str | Path) -> dict[str, StageWeights]:
    """Return the stages of an ONNX model, by name."""
    model = load_model(name_or_path, "cpu")
    main = _read_initializers(resolve_model_path(name_or_path).read_bytes())
    weights = {model.info.architecture: main}
    if isinstance(model, Hybrid):
        parts = model.parts
        energy = {"weights": torch.tensor(parts.energy), "probing": torch.tensor(parts.probing)}
        weights = {"energy": energy, "specialist": main, "refiner": _read_initializers(parts.refiner)}
        if parts.library is not None:
            weights["locator"] = StageWeights.from_library(parts.library, {}).weights
    return {stage: StageWeights(tensors, model.info.training[stage]) for stage, tensors in weights.items()}


def _migrate(stage: str, stored: StageWeights) -> StageWeights:
    """Complete the energy stage of a run directory from before model format 3."""
    if stage != "energy" or "probing" in stored.weights:
        return stored
    weights = stored.weights["weights"].reshape(-1, parameters.SIZE)[[0, -1]]
    return stored._replace(weights={"weights": weights, "probing": torch.tensor(DEFAULT_WEIGHTS)})


def _read_initializers(serialized: bytes) -> dict[str, Tensor]:
    initializers = onnx.load_from_string(serialized).graph.initializer
    return {tensor.name: torch.tensor(onnx.numpy_helper.to_array(tensor)) for tensor in initializers}
