"""The fit of a model's default λ and of its expected F1, on validation sets."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from knotfold_tool.analysis.metrics import count_matches, select_canonical_pairs
from knotfold_tool.core.arrays import Floats
from knotfold_tool.core.pairs import Pairs
from knotfold_tool.decode import Decoding, decode_pairs
from knotfold_tool.io.reading import read_structures
from knotfold_tool.models.base import Model
from knotfold_tool.models.metadata import ModelInfo
from knotfold_tool.prediction.confidence import compute_confidence_features
from knotfold_tool.training.fitting.logistic import fit_logistic_regression

log = logging.getLogger(__name__)


PENALTIES = np.arange(1.5, 7.01, 0.25)
SLOPES = np.arange(-0.8, 0.81, 0.05)
SMOOTHING_WIDTH = 0.3
"""Scores are averaged over neighboring values of λ, so that the choice is not a peak of the noise."""
PAIRED_DEFICIT_WEIGHT = 0.5
"""The cost, in F1, of pairing a smaller share of a table's bases than its labels do. F1 alone hardly depends
on λ, and favors leaving uncertain RNAs, such as mRNAs, too open."""
MAX_TABLE_BIAS = 0.04
"""A table on which the expected F1 is off by more gets more weight, for up to ``MAX_REWEIGHTINGS`` rounds."""
MAX_REWEIGHTINGS = 250


def calibrate_model(model: Model, tables: Sequence[Path]) -> ModelInfo:
    """Return the model's metadata, with λ and the expected F1 fitted to the canonical pairs of ``tables``."""
    sets = [[select_canonical_pairs(record) for record in read_structures(path)] for path in tables]
    records = [record for members in sets for record in members]
    table_indices = np.repeat(np.arange(len(sets)), [len(members) for members in sets])
    lengths = [len(record.sequence) for record in records]
    probabilities = [model.probabilities(record.sequence) for record in records]

    def decode(index: int, penalty: float) -> Pairs:
        decoding = Decoding.create_default(model.info.decoder, penalty)
        return decode_pairs(records[index].sequence, probabilities[index], decoding)

    def score(index: int, pairs: Pairs) -> tuple[float, float]:
        """Return the F1, and the share of bases that the labels pair beyond the prediction."""
        labels = records[index].pairs
        return count_matches(pairs, labels).f1, 2 * (len(labels) - len(pairs)) / lengths[index]

    curves = np.array([[score(k, decode(k, float(p))) for p in PENALTIES] for k in range(len(records))])

    def compute_objective(info: ModelInfo) -> float:
        penalties = np.array([info.penalty(length) for length in lengths])
        kernel = np.exp(-(((PENALTIES - penalties[:, None]) / SMOOTHING_WIDTH) ** 2))
        smoothed = np.einsum("rpk,rp->kr", curves, kernel) / (kernel.sum(1) + 1e-9)
        f1, deficit = (_average_by_table(values, table_indices) for values in smoothed)
        return float(np.mean(f1 - PAIRED_DEFICIT_WEIGHT * deficit.clip(min=0)))

    candidates = [
        replace(model.info, lambda_at_100=round(float(intercept), 2), lambda_slope=round(float(slope), 2))
        for intercept, slope in product(np.arange(2, 6.5, 0.1), sorted(SLOPES, key=abs))
    ]
    info = max(candidates, key=compute_objective)
    log.info("λ %.2f at 100 nt, %+.2f per doubling", info.lambda_at_100, info.lambda_slope)

    structures = [decode(index, info.penalty(length)) for index, length in enumerate(lengths)]
    features = np.array(list(map(compute_confidence_features, probabilities, structures)))
    true_f1 = np.array([score(index, pairs)[0] for index, pairs in enumerate(structures)])
    calibration = tuple(_fit_expected_f1(features, true_f1, table_indices).round(5).tolist())
    provenance = {"calibration": {"data": [path.name for path in tables], "records": len(records)}}
    return replace(info, pairs="canonical", calibration=calibration, training=info.training | provenance)


def copy_calibration(source: ModelInfo, target: ModelInfo) -> ModelInfo:
    """Return ``target`` with the λ and the expected F1 of ``source``."""
    return replace(
        target,
        lambda_at_100=source.lambda_at_100,
        lambda_slope=source.lambda_slope,
        calibration=source.calibration,
        training=target.training | {"calibration": {"copied_from": source.name}},
    )


def _fit_expected_f1(features: Floats, true_f1: Floats, table_indices: NDArray[np.int64]) -> Floats:
    """Return the regression weights whose largest bias on a table is smallest."""
    sizes = np.bincount(table_indices)
    table_weights, fits = np.ones(len(sizes)), []
    for _ in range(MAX_REWEIGHTINGS):
        record_weights = (table_weights / table_weights.sum() * sizes.sum() / sizes)[table_indices]
        coefficients = fit_logistic_regression(features, true_f1, record_weights)
        biases = np.abs(
            _average_by_table(1 / (1 + np.exp(-features @ coefficients)) - true_f1, table_indices)
        )
        fits.append((biases.max(), coefficients))
        if biases.max() <= MAX_TABLE_BIAS:
            break
        table_weights[biases.argmax()] *= 1.1
    return min(fits, key=lambda fit: fit[0])[1]


def _average_by_table(values: Floats, table_indices: NDArray[np.int64]) -> Floats:
    return np.bincount(table_indices, values) / np.bincount(table_indices)
