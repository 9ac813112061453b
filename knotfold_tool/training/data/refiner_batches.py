"""The refiner's training batches: candidate graphs with their targets."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch.utils.data import DataLoader, Dataset

from knotfold_tool.core.arrays import Floats
from knotfold_tool.core.evidence import Evidence
from knotfold_tool.core.pairs import encode_pair_keys
from knotfold_tool.models.hybrid.cascade import Proposal
from knotfold_tool.models.hybrid.graph import Graph, build_graph, concatenate_graphs
from knotfold_tool.models.hybrid.probing import normalize_profile
from knotfold_tool.models.hybrid.thermodynamics import (
    compute_conditional_probabilities,
    compute_guided_probabilities,
    compute_thermodynamics,
)
from knotfold_tool.training.data.corpus import Corpus, Record
from knotfold_tool.training.data.profile_simulation import ProfileSimulator, fold_profiles
from knotfold_tool.training.data.proposals import NetworkInput, TrainingCascade
from knotfold_tool.training.data.refiner_mixture import MoleculePart, generate_molecules
from knotfold_tool.training.data.samples import concatenate_samples
from knotfold_tool.training.networks.refiner_loss import GraphBatch

SHAPE_SHARE, DMS_SHARE = 0.16, 0.1
"""The shares of labelled samples that get a simulated profile as an input."""
PROFILE_WEIGHT = 0.4
"""Of the cross-entropy of a sample that has only a measured profile, since its targets lack pseudoknots."""
MAX_CHUNK_BATCH_COUNT = 128
"""The batches that are prepared together, so that the networks get RNAs of similar length."""


class LabelledGraph(NamedTuple):
    graph: Graph
    targets: Floats
    weights: Floats
    labels: Floats
    reactivities: Floats
    true_pair_count: int


@dataclass
class GraphSource:
    """Makes batches of ``batch_size`` molecules, which ``worker_count`` processes fold."""

    cascade: TrainingCascade
    factors: Floats
    probing_weights: Floats
    batch_size: int
    worker_count: int

    def build_validation_batches(self, records: list[Record]) -> list[GraphBatch]:
        molecules = [[MoleculePart(record.sample, NetworkInput(record.sample.codes))] for record in records]
        return list(self._load(_GraphDataset(self, molecules, self._propose(molecules))))

    def generate_training_batches(self, corpus: Corpus, rng: Generator) -> Iterator[GraphBatch]:
        stream = generate_molecules(corpus, rng)
        simulator = ProfileSimulator(fold_profiles(corpus.profiles, self.factors))
        for chunk_number in count(1):
            # The first chunks are small, for the sake of short runs.
            molecules = list(islice(stream, min(chunk_number**2, MAX_CHUNK_BATCH_COUNT) * self.batch_size))
            proposals = self._propose(molecules)
            yield from self._load(
                _GraphDataset(self, molecules, proposals, simulator, int(rng.integers(2**63)))
            )

    def label_graph(self, parts: list[MoleculePart], proposal: Proposal, evidence: Evidence) -> LabelledGraph:
        """Build one molecule's graph, and its targets.

        A pair of two unlabelled bases has the probability that the partition functions give it, given the
        labelled pairs or the measured profile. So a flank folds as it would alone.
        """
        sample, profile = concatenate_samples([part.sample for part in parts]), parts[0].profile
        length, labelled = len(sample.codes), sample.labelled
        thermodynamics = compute_thermodynamics(
            sample.build_request(evidence), self.factors, self.probing_weights
        )
        graph = build_graph(thermodynamics, proposal, compute_guided_probabilities(thermodynamics, proposal))
        matrix, reactivities = thermodynamics.mean, np.full(length, np.nan)
        if profile is not None:
            measured = (
                Evidence(dms=profile.reactivity)
                if profile.probe == "dms"
                else Evidence(shape=profile.reactivity)
            )
            matrix = compute_thermodynamics(
                sample.build_request(measured), self.factors, self.probing_weights
            ).mean
            reactivities = normalize_profile(profile.reactivity)
        elif labelled.any() and not labelled.all():
            restraints = thermodynamics.restraints._replace(
                factor=thermodynamics.restraints.factor * ~labelled
            )
            matrix = compute_conditional_probabilities(
                sample.codes, self.factors, restraints, sample.pairs[:0]
            )
        i, j = graph.pairs.T
        smoothing = np.repeat([part.smoothing for part in parts], [len(part.sample.codes) for part in parts])
        smoothing = np.minimum(smoothing[i], smoothing[j])
        is_true = np.isin(
            encode_pair_keys(graph.pairs, length), encode_pair_keys(sample.pairs, length), kind="sort"
        )
        is_known = labelled[i] | labelled[j]
        smoothed = (1 - smoothing) * is_true + smoothing * graph.thermodynamic_probabilities
        # A long sample counts for little more than a short one, as in a mean F1 over records.
        weight = 0.75 * min(length, 1000) ** 0.3 / length * (1 if profile is None else PROFILE_WEIGHT)
        targets, labels = (
            np.where(is_known, smoothed, matrix[j, i]).clip(0, 1),
            np.where(is_known, is_true, -1),
        )
        return LabelledGraph(graph, targets, np.full(len(i), weight), labels, reactivities, len(sample.pairs))

    def _propose(self, molecules: Sequence[list[MoleculePart]]) -> list[Proposal]:
        inputs = [[part.network_input for part in parts] for parts in molecules]
        return self.cascade.propose(inputs)

    def _load(self, dataset: "_GraphDataset") -> DataLoader[GraphBatch]:
        return DataLoader(dataset, batch_size=None, num_workers=self.worker_count)


@dataclass
class _GraphDataset(Dataset[GraphBatch]):
    """With a ``simulator``, some molecules get simulated reactivities."""

    source: GraphSource
    molecules: Sequence[list[MoleculePart]]
    proposals: Sequence[Proposal]
    simulator: ProfileSimulator | None = None
    seed: int = 0

    def __len__(self) -> int:
        return -(-len(self.molecules) // self.source.batch_size)

    def __getitem__(self, index: int) -> GraphBatch:
        rng, graphs = np.random.default_rng([self.seed, index]), []
        batch = slice(index * self.source.batch_size, (index + 1) * self.source.batch_size)
        for parts, proposal in zip(self.molecules[batch], self.proposals[batch], strict=True):
            sample, evidence, uniform = (
                concatenate_samples([part.sample for part in parts]),
                Evidence(),
                rng.random(),
            )
            if self.simulator and len(sample.pairs) and uniform < SHAPE_SHARE + DMS_SHARE:
                evidence = self.simulator.simulate(sample, "dms" if uniform < DMS_SHARE else "shape", rng)
            graphs.append(self.source.label_graph(parts, proposal, evidence))
        return collate_graphs(graphs)


def collate_graphs(labelled: Sequence[LabelledGraph]) -> GraphBatch:
    graphs, *columns, true_pair_counts = zip(*labelled, strict=True)
    joined, sample_indices = concatenate_graphs(graphs), np.arange(len(graphs))
    targets, weights, labels, reactivities = map(np.concatenate, columns)
    return GraphBatch(
        torch.tensor(joined.pairs, dtype=torch.int32),
        torch.tensor(joined.stacked, dtype=torch.int32),
        torch.tensor(joined.neighbors, dtype=torch.int32),
        torch.tensor(joined.pair_features, dtype=torch.float16),
        torch.tensor(joined.base_features, dtype=torch.float16),
        torch.tensor(targets, dtype=torch.float32),
        torch.tensor(weights, dtype=torch.float32),
        torch.tensor(labels, dtype=torch.int8),
        torch.tensor(sample_indices.repeat([len(graph.pairs) for graph in graphs]), dtype=torch.int32),
        torch.tensor(reactivities, dtype=torch.float32),
        torch.tensor(sample_indices.repeat([len(graph.neighbors) for graph in graphs]), dtype=torch.int32),
        torch.tensor(true_pair_counts, dtype=torch.int32),
    )
