"""Accuracy of a set of predictions, per record and averaged over groups of records."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from knotfold_tool.analysis.metrics import Accuracy, compare_pairs, select_scored_pairs
from knotfold_tool.core.structure import Structure
from knotfold_tool.core.topology import KNOT_TYPES, PAIR_CLASSES

METRIC_NAMES = (
    "precision",
    "recall",
    "f1",
    "mcc",
    *(f"{pair_class}_{metric}" for pair_class in PAIR_CLASSES for metric in ("precision", "recall", "f1")),
    "compatible_f1",
)
"""The metrics of a record or a group, in column order."""

_LENGTH_STARTS = (1, 150, 300, 500, 1000)
_LENGTH_LABELS = ("1 to 149", "150 to 299", "300 to 499", "500 to 999", "1000 or more")


@dataclass(frozen=True)
class RecordScore:
    """The accuracy of one prediction. ``name``, ``family`` and ``knot_type`` are those of the reference.

    ``metrics`` has the keys ``METRIC_NAMES``, with NaN where a pair class is empty.
    """

    name: str
    family: str
    length: int
    knot_type: str
    accuracy: Accuracy
    metrics: dict[str, float]


@dataclass(frozen=True)
class UnscoredRecord:
    """A record that is excluded from the means.

    ``status`` is ``no prediction``, ``no reference``, ``different sequence`` or ``several different
    references``.
    """

    name: str
    status: str
    detail: str = ""


@dataclass(frozen=True)
class GroupScore:
    """The mean metrics of the records whose attribute ``by`` (knot type, length or family) is ``value``."""

    by: str
    value: str
    record_count: int
    metrics: dict[str, float]


@dataclass(frozen=True)
class Evaluation:
    """The scored records, in the order of the predictions, and the records that could not be scored."""

    records: list[RecordScore]
    unscored: list[UnscoredRecord]

    @property
    def mean(self) -> dict[str, float]:
        """The mean of each metric over the scored records for which it is defined."""
        return _average_metrics(self.records)

    def iterate_groups(self) -> Iterator[GroupScore]:
        """Yield the means over all records, then by knot type, by length range and by family."""
        yield GroupScore("all", "all", len(self.records), self.mean)
        members: defaultdict[tuple[str, str], list[RecordScore]] = defaultdict(list)
        for record in self.records:
            members["knot_type", record.knot_type].append(record)
            members["length", _LENGTH_LABELS[bisect_right(_LENGTH_STARTS, record.length) - 1]].append(record)
            members["family", record.family].append(record)
        families = sorted({record.family for record in self.records} - {""})
        for by, values in (("knot_type", KNOT_TYPES), ("length", _LENGTH_LABELS), ("family", families)):
            for value in values:
                if records := members[by, value]:
                    yield GroupScore(by, value, len(records), _average_metrics(records))


def score_record(
    predicted: Structure, reference: Structure, *, slip: bool = False, pairs: str = "canonical"
) -> RecordScore:
    """Compute every metric for two gap-free structures of one sequence. See ``accuracy`` for the options.

    Each pair class is compared with all pairs of the other structure: a pseudoknotted reference pair is
    recovered if it is predicted, whether or not it is pseudoknotted in the prediction.
    """
    predicted, reference = select_scored_pairs(predicted, reference, pairs)
    total, correct, recovered = compare_pairs(predicted.pairs, reference.pairs, slip=slip)
    length = len(reference.sequence)
    values = [total.precision, total.recall, total.f1, total.mcc(length)]
    class_masks = zip(predicted.topology.classify_pairs(), reference.topology.classify_pairs(), strict=True)
    for predicted_mask, reference_mask in class_masks:
        counts = Accuracy.from_masks(correct[predicted_mask], recovered[reference_mask])
        values += [
            _divide(counts.correct, counts.predicted),
            _divide(counts.recovered, counts.reference),
            _divide(counts.correct + counts.recovered, counts.predicted + counts.reference),
        ]
    metrics = dict(zip(METRIC_NAMES, [*values, total.compatible_f1], strict=True))
    return RecordScore(reference.name, reference.family, length, reference.knot_type, total, metrics)


def _divide(numerator: float, denominator: int) -> float:
    return numerator / denominator if denominator else math.nan


def _average_metrics(records: Sequence[RecordScore]) -> dict[str, float]:
    means = {}
    for name in METRIC_NAMES:
        values = [value for record in records if not math.isnan(value := record.metrics[name])]
        means[name] = _divide(math.fsum(values), len(values))
    return means
