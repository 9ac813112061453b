"""Export of a run directory to one ONNX file."""

import logging
import warnings
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnxscript import optimizer
from torch.export import Dim

from knotfold_tool.core.errors import InputError
from knotfold_tool.io.atomic_output import AtomicOutputs
from knotfold_tool.models.hybrid.features import BASE_FEATURE_COUNT, PAIR_FEATURE_COUNT
from knotfold_tool.models.hybrid.graph import NEIGHBOR_OFFSETS
from knotfold_tool.models.hybrid.tokens import tokenize
from knotfold_tool.models.metadata import STABLE_HELICES, ModelInfo
from knotfold_tool.models.onnx_session import Network
from knotfold_tool.models.registry import ARCHITECTURES, load_model
from knotfold_tool.models.transufold import PATCH
from knotfold_tool.training.export.calibration import calibrate_model, copy_calibration
from knotfold_tool.training.export.quantization import quantize_weights
from knotfold_tool.training.recipes import MODEL_DEFAULTS, STAGES
from knotfold_tool.training.stage_weights import StageWeights, get_stage_path, has_stage, read_stage


def export_model(
    run_directory: Path,
    output: Path,
    validation: Sequence[Path] = (),
    quantize: bool = True,
    calibration_from: str | None = None,
) -> None:
    """Write the run's model to ``output``.

    Args:
        validation: Known structures on which the default λ and the expected F1 are fitted.
        quantize: Whether large weights are stored as int8.
        calibration_from: A model whose λ and expected F1 are copied, if there is no ``validation``.
    """
    trained = [
        name
        for name, stages in STAGES.items()
        if any(get_stage_path(run_directory, s).exists() for s in stages)
    ]
    if len(trained) != 1:
        raise InputError(f"{run_directory} must hold one finished training run, but holds {len(trained)}")
    [architecture] = trained
    names = [stage for stage in STAGES[architecture] if stage != "locator" or has_stage(run_directory, stage)]
    stages = {stage: read_stage(run_directory, stage) for stage in names}
    with AtomicOutputs([*validation, *run_directory.glob("*.pt")]) as outputs:
        stream = outputs.open_binary(output)
        main_stage = "specialist" if architecture == "hybrid" else architecture
        network = stages[main_stage].build_network(main_stage)
        graph = convert_to_onnx(quantize_weights(network) if quantize else network, main_stage)
        embedded = _serialize_hybrid_parts(stages) if architecture == "hybrid" else {}

        def serialize(info: ModelInfo) -> bytes:
            texts = {key: b64encode(value).decode() for key, value in embedded.items()}
            onnx.helper.set_model_props(graph, info.metadata() | texts)
            return graph.SerializeToString()

        training = {name: stage.provenance for name, stage in stages.items()}
        info = ModelInfo(output.stem, architecture, training=training, **MODEL_DEFAULTS[architecture])
        if (
            architecture == "hybrid"
            and stages["refiner"].weights["base.0.weight"].shape[1] < BASE_FEATURE_COUNT
        ):
            # A refiner from before model format 3 was trained on unrepaired labels.
            info = replace(info, rules=(STABLE_HELICES, *info.rules))
        if validation:
            info = calibrate_model(
                ARCHITECTURES[architecture](Network(serialize(info), "cpu"), info), validation
            )
        elif calibration_from:
            info = copy_calibration(load_model(calibration_from, "cpu").info, info)
        stream.write(serialize(info))


def convert_to_onnx(network: torch.nn.Module, stage: str) -> onnx.ModelProto:
    """Trace a stage's network. Its weights keep their names and form, so that training can continue."""
    inputs, dynamic_axes = _create_example_inputs(stage)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            network, inputs, dynamic_shapes=dynamic_axes, opset_version=23, optimize=False, verbose=False
        )
    assert program is not None
    weights = set(network.state_dict())
    optimizer.fold_constants(
        program.model,
        should_fold=lambda node: (
            False if any(x is not None and x.name in weights for x in node.inputs) else None
        ),
    )
    optimizer.remove_unused_nodes(program.model)
    graph = program.model_proto
    for item in (graph.graph, *graph.graph.node, *graph.graph.value_info, *graph.graph.initializer):
        del item.metadata_props[:]  # stack traces, with the paths of the exporting machine
    return graph


def _serialize_hybrid_parts(stages: dict[str, StageWeights]) -> dict[str, bytes]:
    energy = stages["energy"].weights
    parts = {
        "refiner": convert_to_onnx(stages["refiner"].build_network("refiner"), "refiner").SerializeToString(),
        "energy": energy["weights"].numpy().astype("<f8").tobytes(),
        "probing": energy["probing"].numpy().astype("<f8").tobytes(),
    }
    if "locator" in stages:
        parts["locator"] = stages["locator"].library
    return parts


def _create_example_inputs(stage: str) -> tuple[tuple[torch.Tensor, ...], tuple[Any, ...]]:
    """Return inputs to trace with, and their dynamic axes."""
    rows = {0: Dim.DYNAMIC}
    if stage == "specialist":
        tokens = torch.from_numpy(tokenize(np.zeros(50, np.uint8))).repeat(3, 1, 1)
        return (tokens,), ({0: Dim.DYNAMIC, 1: Dim.DYNAMIC},)
    if stage == "refiner":
        indices = (
            torch.zeros(shape, dtype=torch.long) for shape in ((30, 2), (30, 2), (50, len(NEIGHBOR_OFFSETS)))
        )
        return (*indices, torch.zeros(30, PAIR_FEATURE_COUNT), torch.zeros(50, BASE_FEATURE_COUNT)), (
            rows,
        ) * 5
    codes = torch.zeros((50,) if stage == "knotfold" else (5, PATCH), dtype=torch.long)
    return (codes, torch.tensor([1e-3])), (rows, None)
