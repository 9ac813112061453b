"""Accuracy on test RNAs that differ from their database entries: in context, truncated or engineered."""

from dataclasses import replace

import numpy as np
from Bio.Seq import reverse_complement_rna
from common import Rows
from scoring import Benchmark, Records, compute_f1, compute_pseudoknot_matches, format_mean

from knotfold_tool import Structure
from knotfold_tool.core.alphabet import encode
from knotfold_tool.training.data.samples import Sample
from knotfold_tool.training.data.synthetic import design_sequence

RECORD_STEP = 4
FLANK_LENGTH, TAIL_LENGTH = 300, 60


def fold_in_context(
    benchmark: Benchmark, records: Records, flanks: list[tuple[str, str]]
) -> tuple[Records, Records]:
    """Fold each record between its two flanks. Return the predictions and the references.

    Predicted pairs with both nucleotides in the flanks are removed, since their structure is unknown.
    """
    references = [
        Structure(record.name, upstream + record.sequence + downstream, record.pairs + len(upstream))
        for record, (upstream, downstream) in zip(records, flanks, strict=True)
    ]
    predictions = []
    for prediction, (upstream, downstream) in zip(benchmark.fold(references), flanks, strict=True):
        start, stop = len(upstream), len(prediction.sequence) - len(downstream)
        is_inside = (prediction.pairs >= start) & (prediction.pairs < stop)
        predictions.append(prediction.select_pairs(is_inside.any(axis=1)))
    return predictions, references


def cut_flanks(mrnas: Records, rng: np.random.Generator) -> tuple[str, str]:
    """Return two adjacent segments of a random mRNA."""
    sequence = mrnas[rng.integers(len(mrnas))].sequence
    site = rng.integers(FLANK_LENGTH, len(sequence) - FLANK_LENGTH + 1)
    return sequence[site - FLANK_LENGTH : site], sequence[site : site + FLANK_LENGTH]


def truncate_record(record: Structure, rng: np.random.Generator) -> Structure:
    """Return `record` without a fifth of its length at a random end."""
    removed_length = len(record.sequence) // 5
    start = int(rng.integers(2)) * removed_length
    stop = start + len(record.sequence) - removed_length
    is_kept = ((record.pairs >= start) & (record.pairs < stop)).all(axis=1)
    return Structure(record.name, record.sequence[start:stop], record.pairs[is_kept] - start)


def insert_hairpin(record: Structure, rng: np.random.Generator) -> Structure:
    """Return `record` with a perfect hairpin of 6 to 14 pairs after a random unpaired nucleotide."""
    stem = "".join(rng.choice(list("ACGU"), rng.integers(6, 15), p=[0.2, 0.3, 0.3, 0.2]))
    hairpin = stem + rng.choice(["UUCG", "GAAA"]) + reverse_complement_rna(stem)
    index = 1 + rng.choice(np.setdiff1d(np.arange(len(record.sequence)), record.pairs))
    sequence = record.sequence[:index] + hairpin + record.sequence[index:]
    hairpin_pairs = index + np.array([(offset, len(hairpin) - 1 - offset) for offset in range(len(stem))])
    shifted_pairs = record.pairs + len(hairpin) * (record.pairs >= index)
    return Structure(record.name, sequence, np.concatenate([shifted_pairs, hairpin_pairs]))


def redesign_record(record: Structure, rng: np.random.Generator) -> Structure:
    sample = design_sequence(Sample.create(encode(record.sequence), record.pairs), rng)
    return Structure(record.name, sample.sequence, sample.pairs)


def shuffle_record(record: Structure, rng: np.random.Generator) -> Structure:
    return replace(record, sequence="".join(rng.permutation(list(record.sequence))))


def measure_altered_records(benchmark: Benchmark) -> Rows:
    records, rng = benchmark.read_records("test_pktest", RECORD_STEP), np.random.default_rng(0)
    mrnas = [each for each in benchmark.read_records("test_mrna") if len(each.sequence) >= 2 * FLANK_LENGTH]
    flanks_by_label = {
        "None": [("", "")] * len(records),
        f"{FLANK_LENGTH} nt of `test_mrna` on each side": [cut_flanks(mrnas, rng) for _ in records],
        f"A tail of {TAIL_LENGTH} A": [("", "A" * TAIL_LENGTH)] * len(records),
    }
    results = {label: fold_in_context(benchmark, records, each) for label, each in flanks_by_label.items()}
    for label, alter in (
        ("A fifth cut from one end", truncate_record),
        ("A hairpin inserted", insert_hairpin),
        ("Redesigned", redesign_record),
    ):
        references = [alter(record, rng) for record in records]
        results[label] = benchmark.fold(references), references

    rows: Rows = [["Change", "F1", "Pseudoknot recall", "Relative to unchanged"]]
    unchanged_recall = compute_pseudoknot_matches(records, benchmark.fold(records)).mean()
    for label, (predictions, references) in results.items():
        recall = compute_pseudoknot_matches(references, predictions).mean()
        f1 = format_mean(compute_f1(predictions, references))
        rows.append([label, f1, f"{recall:.3f}", f"{recall / unchanged_recall:.0%}"])
    return rows
