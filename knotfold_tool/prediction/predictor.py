"""Structure prediction for one RNA or a stream of them."""

import logging
import math
import os
from collections.abc import Generator, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

from knotfold_tool.analysis.free_energy import add_free_energy, require_viennarna
from knotfold_tool.core.alphabet import MIN_SPAN
from knotfold_tool.core.arrays import Indices
from knotfold_tool.core.errors import InputError, quote_text
from knotfold_tool.core.evidence import NO_EVIDENCE, Evidence
from knotfold_tool.core.fragments import extract_fragment
from knotfold_tool.core.molecule import Molecule
from knotfold_tool.core.paths import StrPath
from knotfold_tool.core.probabilities import PairProbabilities
from knotfold_tool.core.request import FoldRequest
from knotfold_tool.core.sequence_record import SequenceRecord
from knotfold_tool.core.structure import Structure
from knotfold_tool.decode import Decoding
from knotfold_tool.prediction.canonical_order import list_canonical_orders, restore_order
from knotfold_tool.prediction.ensemble import Ensemble
from knotfold_tool.prediction.plan import FoldPlan
from knotfold_tool.prediction.records import Rna, Rnas, iterate_records, merge_evidence
from knotfold_tool.prediction.result import Calibrations, Prediction, decode_record
from knotfold_tool.prediction.scheduler import Job, run_jobs
from knotfold_tool.runtime.resources import GIB, count_available_cores, get_memory_budget

if TYPE_CHECKING:
    from knotfold_tool.models.base import Model

_log = logging.getLogger(__name__)

MAX_LENGTH = 500_000
"""The default `max_length`. A longer record is more likely a chromosome than a transcript."""


class Predictor:
    """Loaded models and fixed settings for any number of RNAs. It is thread-safe and can be pickled.

    Args:
        model: A bundled model's name, an ONNX file or a loaded model, or a list of these to average.
        decoder: ``"flow"``, ``"nested"`` or ``"lagrangian"``. Defaults to the first model's.
        penalty: The potential's λ. Defaults to the mean of the models' values for each length.
        pairs: ``"canonical"`` (the default) or ``"any"``.
        min_hairpin: The minimum number of nucleotides in a hairpin loop. Defaults to 3.
        lone_pairs: Whether a pair may have no stacked neighbor. Defaults to False.
        triples: Whether a base may have two partners. It changes the defaults of `pairs` and `lone_pairs`.
        suboptimal: The maximum number of alternative structures per RNA.
        circular: Whether every RNA is circular. A record that is marked as circular always is.
        energy: Whether to add the nested part's free energy to ``scores``. This needs ViennaRNA.
        max_span: The maximum distance between paired bases of one strand.
        max_length: The maximum sequence length. A longer RNA is an error.
        threads: The number of threads. Defaults to the cores that are available to the process.
        memory: The working memory of concurrent folds, in GiB. Defaults to 4, or half a container's limit.
        device: ``"auto"``, ``"cpu"`` or ``"cuda"``.

    Attributes:
        ensemble: The loaded models.
        threads: The number of threads.
        memory_budget: The working memory of concurrent folds, in bytes.
    """

    def __init__(
        self,
        model: "StrPath | Model | Sequence[StrPath | Model]" = "hybrid",
        *,
        decoder: str | None = None,
        penalty: float | None = None,
        pairs: str | None = None,
        min_hairpin: int | None = None,
        lone_pairs: bool | None = None,
        triples: bool = False,
        suboptimal: int = 0,
        circular: bool = False,
        energy: bool = False,
        max_span: int | None = None,
        max_length: int = MAX_LENGTH,
        threads: int | None = None,
        memory: float | None = None,
        device: str = "auto",
    ) -> None:
        _validate_number("suboptimal", suboptimal, 0)
        _validate_number("max_span", max_span, MIN_SPAN)
        _validate_number("max_length", max_length, 1)
        _validate_number("threads", threads, 1)
        _validate_number("memory", memory, 0, Real)
        if energy:
            require_viennarna()
        self._decoding_overrides = (decoder, penalty, pairs, triples, min_hairpin, lone_pairs)
        self._decoding_by_length: dict[int, Decoding] = {}
        self._suboptimal, self._circular, self._energy = suboptimal, circular, energy
        self._max_span, self._max_length, self._device = max_span, max_length, device
        self.threads = threads or count_available_cores()
        self.memory_budget = get_memory_budget() if memory is None else int(memory * GIB)
        models = model if isinstance(model, Sequence) and not isinstance(model, str) else [model]
        self._model_sources = [_resolve_model_source(each) for each in models]
        self.ensemble = _load_ensemble(self._model_sources, device)
        self.get_decoding(1)  # Invalid decoder settings fail here, before any fold.

    def predict(self, rna: Rna, evidence: Evidence | None = None) -> Prediction:
        """Fold one RNA, on all threads if it is long.

        Args:
            rna: A string, in which ``&`` separates strands, a ``Structure``, or a Biopython record.
            evidence: Its probing data and constraints.
        """
        [prediction] = self.predict_many([(rna, evidence)])
        return prediction

    def predict_many(self, rnas: Rnas) -> Generator[Prediction, None, None]:
        """Return an iterator over the predictions for `rnas`, in order. It folds as it is consumed.

        Args:
            rnas: An iterable of RNAs or ``(rna, evidence)`` tuples, or a mapping from names to RNAs.
        """
        jobs = self._create_jobs(iterate_records(rnas))
        return run_jobs(jobs, self.ensemble, self.threads, self.memory_budget)

    def get_decoding(self, length: int) -> Decoding:
        """Return the decoder settings for an RNA of `length` nucleotides."""
        if length not in self._decoding_by_length:
            defaults = self.ensemble.get_default_decoding(length)
            self._decoding_by_length[length] = defaults.override(*self._decoding_overrides)
        return self._decoding_by_length[length]

    def validate_record(self, record: Structure, evidence: Evidence | None = None) -> None:
        """Raise ``InputError`` if this predictor cannot fold `record` with `evidence`."""
        if (length := len(record.sequence)) > self._max_length:
            raise InputError(f"sequence length {length:,} exceeds `max_length` ({self._max_length:,})")
        if record.strand_starts or evidence is not None:
            molecule = self._build_molecule(record)
            if evidence is not None:
                evidence.validate(molecule)
                if evidence.has_reactivities:
                    self.require_probing()

    def require_probing(self) -> None:
        """Raise ``InputError`` unless a model uses reactivities."""
        if not self.ensemble.takes_evidence:
            raise InputError(f"the model {self.ensemble.name} takes no SHAPE or DMS data; hybrid does")

    def build_request(self, record: SequenceRecord, evidence: Evidence | None = None) -> FoldRequest:
        """Validate `record`, and return it with its usable evidence and this predictor's pair rules."""
        try:
            evidence = merge_evidence(record.evidence, evidence)
            self.validate_record(record, evidence)
        except InputError as error:
            raise InputError(f"record {quote_text(record.name)}: {error}") from None
        molecule = self._build_molecule(record)
        usable_evidence = NO_EVIDENCE if evidence is None else evidence.select_usable(molecule, record.name)
        return FoldRequest(
            molecule, usable_evidence, self.get_decoding(len(molecule)).build_rules(self._max_span)
        )

    def decode_probabilities(
        self,
        record: Structure,
        request: FoldRequest,
        probabilities: PairProbabilities,
        calibrations: Calibrations | None = None,
    ) -> Prediction:
        """Decode `probabilities` for `request` with this predictor's settings, under the name of `record`.

        `calibrations` are the weights of the expected F1, and default to the models' own.
        """
        try:
            prediction = decode_record(
                request,
                probabilities,
                self.get_decoding(len(request.molecule)),
                name=record.name,
                family=record.family,
                suboptimal=self._suboptimal,
                calibrations=calibrations or self.ensemble.calibrations,
            )
        except InputError as error:
            raise InputError(f"record {quote_text(record.name)}: {error}") from None
        return add_free_energy(prediction) if self._energy else prediction

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "ensemble"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.ensemble = _load_ensemble(self._model_sources, self._device)

    def _build_molecule(self, record: Structure) -> Molecule:
        return Molecule(record.sequence, record.strand_starts, self._circular or record.circular)

    def _create_jobs(
        self, records: Iterable[tuple[SequenceRecord, Evidence | None]]
    ) -> Iterator[Job[Prediction]]:
        aligned_count = 0
        for record, evidence in records:
            aligned_count += record.from_alignment
            if record.from_alignment and aligned_count == 2:
                _log.warning(
                    "the input is an alignment, and each row is folded separately; 'consensus'"
                    " (predict_consensus in Python) folds homologs together and is more accurate"
                )
            request = self.build_request(record, evidence)
            is_nested = self.get_decoding(len(request.molecule)).decoder == "nested"
            orders = list_canonical_orders(request, keep_cyclic_order=is_nested)
            reordered = [extract_fragment(request, indices) for indices in orders] or [request]
            plans = [FoldPlan(each, self.ensemble.max_length) for each in reordered]
            model_requests = [each for plan in plans for each in plan.model_requests]
            yield Job(model_requests, partial(self._decode_results, record, request, orders, plans))

    def _decode_results(
        self,
        record: Structure,
        request: FoldRequest,
        orders: list[Indices],
        plans: list[FoldPlan],
        results: Sequence[PairProbabilities],
    ) -> Prediction:
        """Decode each plan's share of `results`, and return the best prediction in the record's order."""
        remaining_results = iter(results)
        predictions = []
        for plan in plans:
            probabilities = plan.merge_results(list(islice(remaining_results, len(plan.model_requests))))
            predictions.append(self.decode_probabilities(record, plan.request, probabilities))
        if not orders:
            return predictions[0]
        best, indices = min(zip(predictions, orders, strict=True), key=lambda each: each[0].potential)
        return restore_order(best, indices, request)


def _validate_number(parameter: str, value: Any, minimum: int, number_type: type = Integral) -> None:
    is_number = isinstance(value, number_type)
    if value is not None and not (is_number and minimum <= value < math.inf):
        kind = "an integer" if number_type is Integral else "a finite number"
        raise InputError(f"`{parameter}` must be {kind} of at least {minimum}, not {value!r}")


def _resolve_model_source(model: Any) -> Any:
    """Return a model file as an absolute path, so that a process in another directory can unpickle it."""
    from knotfold_tool.models.registry import ARCHITECTURES  # ONNX Runtime and numba are slow to import.

    if not isinstance(model, str | os.PathLike):
        return model
    name = os.fspath(model)
    return os.path.abspath(name) if name not in ARCHITECTURES and os.path.isfile(name) else name


def _load_ensemble(sources: Sequence["str | Model"], device: str) -> Ensemble:
    from knotfold_tool.models.registry import load_model

    return Ensemble([load_model(source, device) if isinstance(source, str) else source for source in sources])
