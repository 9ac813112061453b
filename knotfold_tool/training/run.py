"""A training run: a model's stages, trained in order into a directory."""

import logging
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from knotfold_tool.core.errors import InputError
from knotfold_tool.models.hybrid.locator import Locator
from knotfold_tool.training.data.batches import BatchStream
from knotfold_tool.training.data.corpus import (
    Corpus,
    Record,
    compute_sampling_weights,
    emphasize_missed_pseudoknots,
    emphasize_new_records,
    read_profiles,
    read_records,
)
from knotfold_tool.training.data.label_repair import repair_labels
from knotfold_tool.training.data.profile_simulation import fold_profiles
from knotfold_tool.training.data.proposals import TrainingCascade
from knotfold_tool.training.data.refiner_batches import GraphSource
from knotfold_tool.training.fitting.energy import fit_energy
from knotfold_tool.training.fitting.library import build_library
from knotfold_tool.training.fitting.loop import Schedule, fit_network
from knotfold_tool.training.fitting.probing import fit_probing_weights
from knotfold_tool.training.network_setup import (
    average_weights,
    compile_layers,
    count_missed_crossing_pairs,
    create_network,
)
from knotfold_tool.training.recipes import AUGMENTATION_SETTINGS, RECIPES, STAGES, Recipe
from knotfold_tool.training.stage_weights import (
    INITIAL_SUFFIX,
    StageWeights,
    get_stage_path,
    has_stage,
    read_exported_stages,
    read_stage,
    write_stage,
)

log = logging.getLogger(__name__)

MAX_ENERGY_STEP_COUNT = 3000

StageData = tuple[Iterable[Any], dict[str, list[Any]]]
"""An endless stream of training batches, and each validation set's batches."""


@dataclass
class Run:
    """A stage that ``directory`` already holds is skipped, and one that was interrupted continues.

    Attributes:
        data: Files of known structures.
        mrna: Files of mRNA structures: the source of flanks, and samples for the refiner.
        reactivity: Tables of measured reactivity profiles.
        exclude_families: Files whose families are left out of ``data``.
        settings: Arguments for the networks, which each take those that they have, and for the augmentation.
        start_from: An exported model whose stages are trained further, or copied if they are not selected.
        rate: Multiplies the learning rates, except of a stage that ``start_from`` lacks.
        initial_share: The share of the weights of ``start_from`` in the average that a stage ends with.
    """

    model: str
    directory: Path
    data: Sequence[Path]
    validation: Sequence[Path] = ()
    mrna: Sequence[Path] = ()
    reactivity: Sequence[Path] = ()
    exclude_families: Sequence[Path] = ()
    minutes: float = 60
    device: str = "auto"
    threads: int = 1
    seed: int = 0
    settings: dict[str, Any] = field(default_factory=dict)
    start_from: str | None = None
    rate: float = 1.0
    initial_share: float = 0.0
    compile: bool = False

    def train(self, stages: Sequence[str] = ()) -> None:
        """Train ``stages``, which share all of the time. The default is every stage."""
        stages = self._validate(stages)
        self.directory.mkdir(parents=True, exist_ok=True)
        for stage, initial in self._initial_stages.items():
            if stage not in stages:
                write_stage(self.directory, stage + INITIAL_SUFFIX, initial)
        torch.set_num_threads(1 if self._on_gpu else self.threads)
        total_share = sum(RECIPES[stage].time_share for stage in stages if stage in RECIPES)
        for stage in stages:
            if get_stage_path(self.directory, stage).exists():
                log.info("%s: already trained", stage)
                continue
            if stage == "energy":
                trained = self._train_energy()
            elif stage == "locator":
                trained = self._train_locator()
            else:
                trained = self._train_network(
                    stage, 60 * self.minutes * RECIPES[stage].time_share / total_share
                )
            write_stage(
                self.directory, stage, trained._replace(provenance=self._describe(stage) | trained.provenance)
            )
            self._get_checkpoint_path(stage).unlink(missing_ok=True)

    def _validate(self, stages: Sequence[str]) -> list[str]:
        known = STAGES[self.model]
        if unknown := set(stages) - set(known):
            raise InputError(f"{self.model} has no stage {min(unknown)}: choose from {', '.join(known)}")
        names = {name for stage in known if stage in RECIPES for name in RECIPES[stage].list_settings()}
        if unknown := set(self.settings) - names:
            raise InputError(
                f"{self.model} has no setting {min(unknown)}: choose from {', '.join(sorted(names))}"
            )
        if self.device == "cuda" and not torch.cuda.is_available():
            raise InputError("device cuda: PyTorch finds no GPU")
        if not self._initial_stages.keys() <= set(known):
            raise InputError(f"{self.start_from} is not a {self.model} model")
        return [stage for stage in known if stage in (stages or known)]

    @cached_property
    def _on_gpu(self) -> bool:
        return self.device != "cpu" and torch.cuda.is_available()

    @cached_property
    def _device(self) -> torch.device:
        return torch.device("cuda" if self._on_gpu else "cpu")

    @cached_property
    def _corpus(self) -> Corpus:
        excluded = {record.family for record in read_records(self.exclude_families)} - {""}
        records = [record for record in read_records(self.data) if record.family not in excluded]
        if not records:
            raise InputError("`exclude_families` leaves no record to learn from")
        return Corpus(records, read_records(self.mrna), read_profiles(self.reactivity))

    @cached_property
    def _network_corpus(self) -> Corpus:
        """The papers' models keep the published labels. The hybrid model's networks get repaired ones."""
        if self.model != "hybrid":
            return self._corpus
        factors = read_stage(self.directory, "energy").weights["weights"].exp().numpy()
        return replace(self._corpus, records=repair_labels(self._corpus.records, factors, self.threads))

    @cached_property
    def _validation_sets(self) -> dict[str, list[Record]]:
        return {path.name.partition(".")[0]: read_records([path]) for path in self.validation}

    @cached_property
    def _initial_stages(self) -> dict[str, StageWeights]:
        return read_exported_stages(self.start_from) if self.start_from else {}

    @property
    def _worker_count(self) -> int:
        return self.threads if self._on_gpu else 0

    def _get_checkpoint_path(self, stage: str) -> Path:
        return self.directory / f"{stage}.checkpoint"

    def _describe(self, stage: str) -> dict[str, Any]:
        provenance: dict[str, Any] = {
            "data": [path.name for path in (*self.data, *self.mrna, *self.reactivity)],
            "records": len(self._corpus.records),
            "seed": self.seed,
        }
        if self.exclude_families:
            provenance["excluded_families"] = [path.name for path in self.exclude_families]
        if overrides := {
            name: value for name, value in self.settings.items() if name in AUGMENTATION_SETTINGS
        }:
            provenance["augmentation"] = overrides
        if initial := self._initial_stages.get(stage):
            provenance["continued_from"] = initial.provenance
        return provenance

    def _train_energy(self) -> StageWeights:
        initial = self._initial_stages.get("energy")
        if initial and not self.reactivity:
            return initial
        step_count, start_time = int(min(MAX_ENERGY_STEP_COUNT, 3 + 50 * self.minutes)), time.monotonic()
        weights = fit_energy(
            self._corpus, step_count, self.seed, initial.weights["weights"].numpy() if initial else None
        )
        probing = fit_probing_weights(fold_profiles(self._corpus.profiles, np.exp(weights)))
        log.info("energy: %d steps", step_count)
        budget = {"steps": step_count, "seconds": round(time.monotonic() - start_time), "device": "CPU"}
        return StageWeights(
            {"weights": torch.from_numpy(weights), "probing": torch.from_numpy(probing)}, budget
        )

    def _train_locator(self) -> StageWeights:
        initial = self._initial_stages.get("locator")
        library = build_library(self._corpus.records, self.seed, initial.library if initial else None)
        return StageWeights.from_library(library, {})

    def _train_network(self, stage: str, seconds: float) -> StageWeights:
        recipe, checkpoint, initial = (
            RECIPES[stage],
            self._get_checkpoint_path(stage),
            self._initial_stages.get(stage),
        )
        # A run that continues must not draw its first samples again.
        torch.manual_seed(self.seed + (checkpoint.stat().st_mtime_ns if checkpoint.exists() else 0))
        network, settings, classes = create_network(
            stage, self.settings, self._corpus.records, initial, self._device
        )
        if self.compile:
            compile_layers(network)
        is_refiner = stage == "refiner"
        batches, validation = (
            self._load_graphs(recipe) if is_refiner else self._load_sequences(stage, classes)
        )
        rate = recipe.rate * (self.rate if initial or not self.start_from else 1)
        schedule = Schedule(
            seconds, rate, recipe.decay, self._on_gpu and not is_refiner, recipe.max_sample_count
        )
        spent = fit_network(network, batches, validation, schedule, checkpoint, self._device)
        device = torch.cuda.get_device_name() if self._on_gpu else f"CPU, {self.threads} threads"
        budget: dict[str, Any] = {name: round(value) for name, value in spent.items()}
        if initial and self.initial_share:
            average_weights(network, initial.build_network(stage), self.initial_share)
            budget["initial_share"] = self.initial_share
        return StageWeights.from_network(
            network, budget | {"device": device, "rate": rate, "settings": settings}
        )

    def _load_sequences(self, stage: str, classes: dict[str, int]) -> StageData:
        recipe, initial = RECIPES[stage], self._initial_stages.get(stage)
        corpus, packing = self._network_corpus, recipe.create_packing(self._on_gpu)
        weights = compute_sampling_weights(corpus.records, recipe.balance, recipe.boosts)
        validation = {
            name: list(packing.build_batches(((record.sample, "") for record in records), {}))
            for name, records in self._validation_sets.items()
        }
        if initial:
            weights = emphasize_new_records(corpus.records, weights, initial.provenance["data"])
            network = initial.build_network(stage).to(self._device)
            count_missed = partial(count_missed_crossing_pairs, network, packing, self._device)
            weights = emphasize_missed_pseudoknots(corpus.records, weights, count_missed)
        stream = BatchStream(corpus, weights, recipe.configure_augmentation(self.settings), packing, classes)
        return stream.create_loader(self._worker_count), validation

    def _load_graphs(self, recipe: Recipe) -> StageData:
        specialist = read_stage(self.directory, "specialist").build_network("specialist").to(self._device)
        has_locator = has_stage(self.directory, "locator")
        locator = Locator(read_stage(self.directory, "locator").library) if has_locator else None
        energy = read_stage(self.directory, "energy").weights
        source = GraphSource(
            TrainingCascade(locator, specialist, RECIPES["specialist"].create_packing(self._on_gpu)),
            energy["weights"].exp().numpy(),
            energy["probing"].numpy(),
            recipe.batch_sizes[self._on_gpu],
            self._worker_count,
        )
        validation = {
            name: source.build_validation_batches(records) for name, records in self._validation_sets.items()
        }
        rng = np.random.default_rng(torch.initial_seed())
        return source.generate_training_batches(self._network_corpus, rng), validation
