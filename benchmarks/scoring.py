"""Folding data sets with a model or with ViennaRNA, and scoring the results."""

import hashlib
import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import RNA
from common import read_data_set
from peers import MISSING_REACTIVITY, compute_unpaired_probabilities, fold_with_rnafold

from knotfold_tool import Prediction, Predictor, Structure, accuracy
from knotfold_tool.analysis.metrics import match_pairs, select_canonical_pairs

Records = Sequence[Structure]

BOOTSTRAP_SAMPLE_COUNT = 2000


@dataclass
class Benchmark:
    """A model and the data sets that it is scored on.

    ViennaRNA's results are cached in `work_directory`. The model's are kept only for the run, since they
    depend on all of the package's code.
    """

    data_directory: Path
    work_directory: Path
    model: str
    _predictions: dict[str, Prediction] = field(default_factory=dict)

    def read_records(self, name: str, step: int = 1) -> list[Structure]:
        """Return every `step`-th record of the set `name`."""
        return read_data_set(self.data_directory, name)[::step]

    def fold(self, records: Records) -> list[Prediction]:
        """Return the model's predictions from the sequences alone, with default settings."""
        sequences = [record.sequence for record in records if record.sequence not in self._predictions]
        self._predictions.update(zip(sequences, Predictor(self.model).predict_many(sequences), strict=True))
        return [self._predictions[record.sequence] for record in records]

    def fold_with_rnafold(self, records: Records, use_reactivities: bool = False) -> list[Structure]:
        calls: list[list[Any]] = [[record.sequence] for record in records]
        if use_reactivities:
            for call, record in zip(calls, records, strict=True):
                call.append(np.nan_to_num(record.reactivity, nan=MISSING_REACTIVITY).tolist())
        dot_brackets = self._call_cached(fold_with_rnafold, calls)
        return list(map(Structure.from_dot_bracket, (record.sequence for record in records), dot_brackets))

    def compute_vienna_unpaired_probabilities(self, records: Records) -> list[list[float]]:
        return self._call_cached(compute_unpaired_probabilities, [[record.sequence] for record in records])

    def _call_cached(self, function: Callable[..., Any], calls: list[list[Any]]) -> list[Any]:
        key = hashlib.sha256(json.dumps([RNA.__version__, calls]).encode()).hexdigest()[:16]
        path = self.work_directory / f"{function.__name__}-{key}.json"
        if not path.exists():
            path.write_text(json.dumps([function(*arguments) for arguments in calls]))
        return json.loads(path.read_text())


def compute_f1(
    predictions: Records, references: Records, metric: str = "f1", pairs: str = "canonical"
) -> np.ndarray:
    """Return each record's `metric`, which is ``"f1"`` or ``"compatible_f1"``."""
    both = zip(predictions, references, strict=True)
    return np.array([getattr(accuracy(*structures, pairs=pairs), metric) for structures in both])


def compute_pseudoknot_matches(queries: Records, targets: Records) -> np.ndarray:
    """Return, for each query with a pseudoknot, the fraction of its pseudoknotted pairs in its target.

    This is the recall if the queries are the references, and the PPV if they are the predictions.
    """
    both = zip(map(select_canonical_pairs, queries), targets, strict=True)
    masks = [match_pairs(query.pairs[query.pseudoknotted], target.pairs) for query, target in both]
    return np.array([mask.mean() for mask in masks if mask.size])


def format_interval(values: Iterable[float]) -> str:
    """Return the mean and its 95% bootstrap interval."""
    values = np.array(list(values))
    means = np.random.default_rng(0).choice(values, (BOOTSTRAP_SAMPLE_COUNT, len(values))).mean(axis=1)
    low, high = np.percentile(means, [2.5, 97.5])
    return f"{values.mean():.3f} ({low:.3f} to {high:.3f})".replace("-", "−")


def format_mean(values: Sequence[float] | np.ndarray) -> str:
    return f"{np.mean(values):.3f}"


def format_set_name(name: str, step: int = 1) -> str:
    return f"`{name}`" + (f", 1 in {step}" if step > 1 else "")
