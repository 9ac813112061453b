"""Rewrite the tables of docs/accuracy.md, and the README's."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from altered import RECORD_STEP, measure_altered_records, shuffle_record
from common import Rows, parse_arguments, publish_table
from scoring import (
    Benchmark,
    Records,
    compute_f1,
    compute_pseudoknot_matches,
    format_interval,
    format_mean,
    format_set_name,
)

from knotfold_tool import Evidence, Predictor

EXPERIMENTAL_SETS = [
    f"test_{name}" for name in ("pdb", "pdb_recent", "casp", "pseudobase", "viral", "lncrna", "mrna")
]
CONSENSUS_SETS = {
    "test_bprna_new": 1,
    "test_rfamnew": 1,
    "test_unseen_knots": 1,
    "test_pktest": 1,
    "test_ts0": 4,
    "test_archiveii": 4,
    "test_long": 20,
}
"""Each set's step: every step-th record is scored."""
RECORD_STEPS = dict.fromkeys(EXPERIMENTAL_SETS, 1) | CONSENSUS_SETS
HEADLINE_LABELS = {
    "test_pdb": "Solved 3D structures (PDB)",
    "test_casp": "CASP15 and CASP16 targets",
    "test_pseudobase": "Pseudoknots (PseudoBase)",
    "test_viral": "Viral RNAs, modelled with probing data",
    "test_mrna": "Human mRNAs, modelled with probing data",
    "test_bprna_new": "Families absent from training (bpRNA-new)",
}
VALIDATION_SETS = ("pdb", "dms", "mrna", "new_families", "unseen_knots", "knots", "known", "long")
EXPECTED_F1_BINS = ((0.9, 1.0), (0.8, 0.9), (0.6, 0.8), (0.0, 0.6))

OTHER_PROGRAMS_F1 = {
    "test_pdb": (0.612, 0.662, 0.632),
    "test_pseudobase": (0.690, 0.635, 0.614),
    "test_pktest": (0.493, 0.515, 0.478),
    "test_rfamnew": (0.707, 0.682, 0.687),
}
"""IPknot 1.1.0, MXfold2 0.1.1 and EternaFold, run once on these sets and scored on all labelled pairs."""
PAPER_CASES = (
    ("knotfold", "test_pktest", 4, None, 0.758),
    ("knotfold", "test_ts0", 4, None, 0.666),
    ("knotfold", "test_rfamnew", 2, None, 0.667),
    ("transufold", "test_archiveii", 8, 512, 0.866),
    ("transufold", "test_long", 25, None, 0.954),
    ("transufold", "test_bprna_new", 16, None, 0.421),
)
"""The model, the set, its step, the maximum length, and the F1 in the model's paper."""

_A_AFTER_FIVE_A = re.compile("(?<=AAAAA)A")


def measure_experimental_sets(benchmark: Benchmark) -> Rows:
    rows: Rows = [["Set", "Records", "F1", "RNAfold", "Difference"]]
    for name in EXPERIMENTAL_SETS:
        references = benchmark.read_records(name)
        f1 = compute_f1(benchmark.fold(references), references)
        rnafold_f1 = compute_f1(benchmark.fold_with_rnafold(references), references)
        cells = format_interval(f1), format_mean(rnafold_f1), format_interval(f1 - rnafold_f1)
        rows.append([format_set_name(name), len(references), *cells])
    return rows


def measure_headline(benchmark: Benchmark) -> Rows:
    rows: Rows = [["RNAs", "knotfold-tool", "RNAfold"]]
    for name, label in HEADLINE_LABELS.items():
        references = benchmark.read_records(name)
        f1, rnafold_f1 = (
            compute_f1(fold(references), references).mean()
            for fold in (benchmark.fold, benchmark.fold_with_rnafold)
        )
        rows.append([label, f"{f1:.2f}", f"{rnafold_f1:.2f}"])
    return rows


def compute_paired_fraction(records: Records) -> float:
    return sum(record.pairs.size for record in records) / sum(len(record.sequence) for record in records)


def measure_paired_fraction(benchmark: Benchmark) -> Rows:
    references = benchmark.read_records("test_mrna")
    structures = references, benchmark.fold(references), benchmark.fold_with_rnafold(references)
    cells = [f"{compute_paired_fraction(records):.0%}" for records in structures]
    return [["Set", "Reference", "knotfold-tool", "RNAfold"], ["`test_mrna`", *cells]]


def correlate_reactivities(records: Records, unpaired_probabilities: Sequence[Sequence[float]]) -> float:
    """Return EternaBench's score: the mean over its rounds of Pearson's r between reactivity and P(unpaired).

    Only reactivities between 0 and the round's 95th percentile count, and not those of an A after five A.
    """
    columns_by_round = defaultdict(list)
    for record, probabilities in zip(records, unpaired_probabilities, strict=True):
        is_scored = np.isfinite(record.reactivity)
        is_scored[[match.start() for match in _A_AFTER_FIVE_A.finditer(record.sequence)]] = False
        columns_by_round[record.family].append(np.array([record.reactivity, probabilities])[:, is_scored])
    correlations = []
    for columns in map(np.hstack, columns_by_round.values()):
        is_in_range = (columns[0] > 0) & (columns[0] < np.percentile(columns[0], 95))
        correlations.append(np.corrcoef(columns[:, is_in_range])[0, 1])
    return float(np.mean(correlations))


def measure_reactivity_correlation(benchmark: Benchmark) -> Rows:
    records = benchmark.read_records("test_reactivity")
    model_values = [1 - prediction.paired_probability for prediction in benchmark.fold(records)]
    vienna_values = benchmark.compute_vienna_unpaired_probabilities(records)
    cells = [f"{correlate_reactivities(records, values):.3f}" for values in (model_values, vienna_values)]
    return [["Set", "Records", "knotfold-tool", "ViennaRNA"], ["`test_reactivity`", len(records), *cells]]


def measure_consensus_sets(benchmark: Benchmark) -> Rows:
    rows: Rows = [["Set", "Records", "F1", "RNAfold", "Compatible F1", "RNAfold, compatible"]]
    for name, step in CONSENSUS_SETS.items():
        references = benchmark.read_records(name, step)
        predictions, rnafold_predictions = benchmark.fold(references), benchmark.fold_with_rnafold(references)
        rows.append(
            [
                format_set_name(name, step),
                len(references),
                format_interval(compute_f1(predictions, references)),
                format_mean(compute_f1(rnafold_predictions, references)),
                format_mean(compute_f1(predictions, references, "compatible_f1")),
                format_mean(compute_f1(rnafold_predictions, references, "compatible_f1")),
            ]
        )
    return rows


def measure_pseudoknots(benchmark: Benchmark) -> Rows:
    rows: Rows = [["Set", "Records with a pseudoknot", "Recall", "PPV", "RNAfold's recall"]]
    for name in ("test_pdb", "test_pseudobase", "test_pktest", "test_unseen_knots"):
        references = benchmark.read_records(name)
        predictions = benchmark.fold(references)
        recalls = compute_pseudoknot_matches(references, predictions)
        precisions = compute_pseudoknot_matches(predictions, references)
        rnafold_recalls = compute_pseudoknot_matches(references, benchmark.fold_with_rnafold(references))
        cells = format_interval(recalls), format_mean(precisions), format_mean(rnafold_recalls)
        rows.append([format_set_name(name), len(recalls), *cells])
    return rows


def measure_false_pseudoknots(benchmark: Benchmark) -> Rows:
    records_by_label = {}
    for name in ("test_bprna_new", "test_rfamnew", "test_ts0", "test_archiveii", "test_mrna"):
        references = benchmark.read_records(name, RECORD_STEPS[name])
        nested_references = [record for record in references if record.knot_type == "none"]
        records_by_label[format_set_name(name, RECORD_STEPS[name])] = nested_references
    rng = np.random.default_rng(0)
    records_by_label[format_set_name("test_pktest", RECORD_STEP) + ", shuffled"] = [
        shuffle_record(record, rng) for record in benchmark.read_records("test_pktest", RECORD_STEP)
    ]
    rows: Rows = [["Set", "Records without a pseudoknot", "Predicted with one"]]
    for label, records in records_by_label.items():
        is_knotted = [prediction.knot_type != "none" for prediction in benchmark.fold(records)]
        rows.append([label, len(records), f"{np.mean(is_knotted):.1%}"])
    return rows


def measure_probing(benchmark: Benchmark) -> Rows:
    rows: Rows = [["Set", "Sequence alone", "With reactivities", "Difference", "RNAfold alone", "and with"]]
    for name, reagent in (("test_shape", "shape"), ("val_dms", "dms")):
        references = benchmark.read_records(name)
        inputs = [(record.sequence, Evidence(**{reagent: record.reactivity})) for record in references]
        f1, probed_f1, *rnafold_f1 = (
            compute_f1(predictions, references)
            for predictions in (
                benchmark.fold(references),
                list(Predictor(benchmark.model).predict_many(inputs)),
                benchmark.fold_with_rnafold(references),
                benchmark.fold_with_rnafold(references, use_reactivities=True),
            )
        )
        cells = format_mean(f1), format_mean(probed_f1), format_interval(probed_f1 - f1)
        rows.append([format_set_name(name), *cells, *map(format_mean, rnafold_f1)])
    return rows


def compute_expected_and_true_f1(benchmark: Benchmark, references: Records) -> np.ndarray:
    """Return an array of shape (2, number of records)."""
    predictions = benchmark.fold(references)
    return np.array([[each.expected_f1 for each in predictions], compute_f1(predictions, references)])


def measure_reliability(benchmark: Benchmark) -> Rows:
    references = [
        record for name, step in RECORD_STEPS.items() for record in benchmark.read_records(name, step)
    ]
    expected_f1, true_f1 = compute_expected_and_true_f1(benchmark, references)
    rows: Rows = [["`expected_f1`", "Records", "Mean true F1", "True F1 above 0.6"]]
    for low, high in EXPECTED_F1_BINS:
        values = true_f1[(expected_f1 > low) & (expected_f1 <= high)]
        rows.append([f"{low} to {high}", len(values), f"{values.mean():.2f}", f"{np.mean(values > 0.6):.0%}"])
    return rows


def measure_calibration(benchmark: Benchmark) -> Rows:
    rows: Rows = [["Set", "Mean `expected_f1`", "Mean true F1", "Bias", "Pearson's r"]]
    for name in (f"val_{suffix}" for suffix in VALIDATION_SETS):
        step = 4 if name == "val_long" else 1
        values = compute_expected_and_true_f1(benchmark, benchmark.read_records(name, step))
        bias = f"{np.mean(values[0] - values[1]):+.3f}".replace("-", "−")
        correlation = f"{np.corrcoef(values)[0, 1]:.2f}"
        rows.append([format_set_name(name, step), *map(format_mean, values), bias, correlation])
    return rows


def collect_triples(records: Records) -> set[tuple[int, ...]]:
    """Return the record index and the pairs of each nucleotide that has several partners."""
    return {
        (index, *record.pairs[(record.pairs == position).any(axis=1)].ravel().tolist())
        for index, record in enumerate(records)
        for position in np.flatnonzero(np.bincount(record.pairs.ravel()) > 1)
    }


def measure_triples(benchmark: Benchmark) -> Rows:
    references = benchmark.read_records("test_pdb")
    predictions = Predictor(benchmark.model, triples=True).predict_many(each.sequence for each in references)
    known, predicted = collect_triples(references), collect_triples(list(predictions))
    counts = len(known), len(predicted), len(known & predicted)
    return [["Set", "Known triples", "Predicted", "Correct"], ["`test_pdb`", *counts]]


def compare_other_programs(benchmark: Benchmark) -> Rows:
    rows: Rows = [["Set", "knotfold-tool", "IPknot 1.1.0", "MXfold2 0.1.1", "EternaFold"]]
    for name, other_f1 in OTHER_PROGRAMS_F1.items():
        references = benchmark.read_records(name)
        f1 = compute_f1(benchmark.fold(references), references, pairs="any").mean()
        rows.append([format_set_name(name), *(f"{value:.3f}" for value in (f1, *other_f1))])
    return rows


def compare_papers(benchmark: Benchmark) -> Rows:
    rows: Rows = [["Model", "Set", "Records", "F1", "Its paper"]]
    for model, name, step, max_length, paper_f1 in PAPER_CASES:
        references, label = benchmark.read_records(name, step), format_set_name(name, step)
        if max_length:
            references = [record for record in references if len(record.sequence) <= max_length]
            label += f", up to {max_length} nt"
        rules = {"pairs": "any", "min_hairpin": 2} if model == "knotfold" else {}
        predictor = Predictor(model, lone_pairs=True, **rules)
        predictions = list(predictor.predict_many(record.sequence for record in references))
        f1 = compute_f1(predictions, references, pairs="any")
        rows.append([f"`{model}`", label, len(references), format_interval(f1), paper_f1])
    return rows


TABLES = {
    "experimental": measure_experimental_sets,
    "headline": measure_headline,
    "paired": measure_paired_fraction,
    "reactivity": measure_reactivity_correlation,
    "consensus": measure_consensus_sets,
    "knots": measure_pseudoknots,
    "false_knots": measure_false_pseudoknots,
    "probing": measure_probing,
    "reliability": measure_reliability,
    "calibration": measure_calibration,
    "altered": measure_altered_records,
    "triples": measure_triples,
    "programs": compare_other_programs,
    "papers": compare_papers,
}


def main() -> None:
    options = parse_arguments(__doc__, TABLES)
    benchmark = Benchmark(options.data, options.work, options.model)
    for name in options.only:
        publish_table("../README.md" if name == "headline" else "accuracy.md", name, TABLES[name](benchmark))


if __name__ == "__main__":
    main()
