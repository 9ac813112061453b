"""The default model: partition functions and the specialist propose pairs, and a refiner scores them."""

from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from knotfold_tool.core.arrays import Codes
from knotfold_tool.core.request import FoldRequest
from knotfold_tool.models.base import Model, ScoredPairs
from knotfold_tool.models.hybrid.cascade import NetworkOutput, Proposal, propose_pairs
from knotfold_tool.models.hybrid.complexes import score_complex
from knotfold_tool.models.hybrid.features import Features
from knotfold_tool.models.hybrid.graph import Graph, build_graph, concatenate_graphs
from knotfold_tool.models.hybrid.helices import restore_stable_helices
from knotfold_tool.models.hybrid.locator import Locator
from knotfold_tool.models.hybrid.migration import load_parts
from knotfold_tool.models.hybrid.repeats import exclude_other_registers, find_repeat_tracts
from knotfold_tool.models.hybrid.screening import propose_screened_pairs
from knotfold_tool.models.hybrid.thermodynamics import (
    Thermodynamics,
    apply_evidence,
    compute_guided_probabilities,
    compute_thermodynamics,
)
from knotfold_tool.models.hybrid.tokens import tokenize
from knotfold_tool.models.metadata import REPEAT_REGISTER, STABLE_HELICES, ModelInfo
from knotfold_tool.models.onnx_session import Network

_CPU_BATCH_BASES, _GPU_BATCH_BASES = 1024, 2**14
"""The number of bases in one call of a network. Larger batches fall out of a CPU's cache."""


class Hybrid(Model):
    """The file's graph is the specialist. The other parts are in its metadata; see ``migration``.

    Attributes:
        factors: The Boltzmann factors of the learned and the Turner weight set, shape (2, ``SIZE``).
    """

    def __init__(self, network: Network, info: ModelInfo) -> None:
        super().__init__(network, info)
        self.parts = parts = load_parts(network.metadata, info.format_version)
        self.factors = np.exp(parts.energy)
        # The refiner runs on one CPU thread: the order of its sums per base would otherwise vary.
        self.refiner = Network(parts.refiner, "cpu")
        self.locator = None if parts.library is None else Locator(parts.library)
        self.screener = None if parts.screener is None else Network(parts.screener, "cpu")

    def propose(self, sequences: Sequence[Codes], threads: int = 1) -> list[Proposal]:
        """Run the specialist, and return one proposal per sequence."""
        # On a CPU the specialist's int8 products would share one scale across a batch.
        batch_bases = _GPU_BATCH_BASES if self.network.on_gpu else 0
        specialist = partial(self._run_network, self.network, batch_bases, threads)
        if self.screener is None:
            return propose_pairs(sequences, specialist, self.locator)
        screener = partial(self._run_network, self.screener, _CPU_BATCH_BASES, threads)
        return propose_screened_pairs(sequences, screener, specialist, self.info.screening_threshold)

    def compute_thermodynamics(self, request: FoldRequest) -> Thermodynamics:
        """Run the partition functions under the request's probing data and constraints."""
        select_register = REPEAT_REGISTER in self.info.rules
        return compute_thermodynamics(request, self.factors, self.parts.probing, select_register)

    def refine(self, graphs: Sequence[Graph]) -> list[Features]:
        """Return the probabilities of each graph's candidates, from one call of the refiner."""
        offsets = list(accumulate((len(graph.pairs) for graph in graphs), initial=0))
        values = np.empty(0, np.float32)
        if offsets[-1]:
            tables: Sequence[Any] = concatenate_graphs(graphs)
            widths = (width for _, width in self.refiner.shapes)
            [values] = self.refiner(*(table[:, :width] for table, width in zip(tables, widths, strict=True)))
        return [values[start:stop] for start, stop in pairwise(offsets)]

    def _score_batch(self, requests: Sequence[FoldRequest], threads: int) -> list[ScoredPairs]:
        linear = [r for r in requests if not (r.molecule.strand_starts or r.molecule.circular)]
        scored = dict(zip(linear, self._score_linear(linear, threads), strict=True))
        return [scored.get(request) or self._score_complex(request, threads) for request in requests]

    def _score_complex(self, request: FoldRequest, threads: int) -> ScoredPairs:
        if find_repeat_tracts(request.molecule.codes):
            restraints = self.compute_thermodynamics(request).restraints
        else:
            *_, restraints = apply_evidence(request, self.parts.probing)
        return score_complex(request, self.factors, restraints, partial(self._score_linear, threads=threads))

    def _score_linear(self, requests: Sequence[FoldRequest], threads: int) -> list[ScoredPairs]:
        sequences = [request.molecule.codes for request in requests]
        if threads > 1 and len(requests) == 1:
            with ThreadPoolExecutor(1) as pool:
                pending = pool.submit(self.propose, sequences, threads - 1)
                ensembles = iter([self.compute_thermodynamics(requests[0])])
            proposals = pending.result()
        else:
            proposals, ensembles = self.propose(sequences), map(self.compute_thermodynamics, requests)

        results: list[ScoredPairs] = []
        graphs: list[Graph] = []
        base_count = 0
        is_batched = self.parts.is_batch_invariant and STABLE_HELICES not in self.info.rules
        for thermodynamics, proposal in zip(ensembles, proposals, strict=True):
            guided = compute_guided_probabilities(thermodynamics, proposal) if self.parts.is_guided else None
            graphs.append(build_graph(thermodynamics, proposal, guided, self.parts.candidate_limits))
            base_count += len(proposal.partners)
            is_last = len(results) + len(graphs) == len(requests)
            if is_last or base_count >= _CPU_BATCH_BASES // 2 or not is_batched:
                refined = self.refine(graphs)
                if STABLE_HELICES in self.info.rules:  # Such models run one RNA at a time.
                    refined = [restore_stable_helices(thermodynamics, graphs[0], refined[0])]
                for graph, values in zip(graphs, refined, strict=True):
                    if REPEAT_REGISTER in self.info.rules:
                        codes, nested = sequences[len(results)], graph.thermodynamic_probabilities
                        values = exclude_other_registers(codes, graph.pairs, values, nested)
                    results.append((graph.pairs, values, None))
                graphs, base_count = [], 0
        return results

    def _run_network(
        self, network: Network, batch_bases: int, threads: int, sequences: Sequence[Codes]
    ) -> list[NetworkOutput]:
        """Run sequences of equal length together, up to ``batch_bases`` at a time, so that none is padded."""
        if not self.parts.has_batch_axis:
            return [tuple(network(tokenize(codes), threads=threads)) for codes in sequences]
        indices_by_length = defaultdict(list)
        for index, codes in enumerate(sequences):
            indices_by_length[len(codes)].append(index)
        outputs: dict[int, NetworkOutput] = {}
        for length, indices in indices_by_length.items():
            batch_size = max(1, batch_bases // length)
            for start in range(0, len(indices), batch_size):
                batch = indices[start : start + batch_size]
                tokens = np.array([tokenize(sequences[index]) for index in batch])
                outputs.update(zip(batch, zip(*network(tokens, threads=threads), strict=True), strict=True))
        return [outputs[index] for index in range(len(sequences))]
