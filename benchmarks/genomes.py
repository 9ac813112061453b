"""Accuracy on three viral genomes, chance pseudoknots, and known elements in context.

    python benchmarks/genomes.py DATA_DIRECTORY

Rewrites the tables of docs/genomes.md. LinearFold's structures are cached in the work directory.
"""

import hashlib
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from pathlib import Path

import numpy as np
from common import Rows, parse_arguments, publish_table, read_data_set

from knotfold_tool import Evidence, Prediction, Predictor, Structure, accuracy, annotate
from knotfold_tool.analysis.metrics import match_pairs
from knotfold_tool.analysis.regions import find_regions

KNOT_THRESHOLDS = (0.0, 0.5, 0.8)
ELEMENTS = (
    ("SARS-CoV-2", "5′ UTR, SL1 to SL5", 1, 300),
    ("SARS-CoV-2", "frameshift element", 13475, 13545),
    ("DENV2", "xrRNA1", 10294, 10370),
    ("DENV2", "xrRNA2", 10371, 10446),
)
"""The genome, the name, and the one-based inclusive range of each element."""


@dataclass
class Genome:
    """A published model, with the predictions for its sequence."""

    reference: Structure
    predictor: Predictor
    work_directory: Path

    @cached_property
    def prediction(self) -> Prediction:
        return self.predictor.predict(self.reference.sequence)

    @cached_property
    def probed_prediction(self) -> Prediction:
        return self.predictor.predict(self.reference.sequence, Evidence(shape=self.reference.reactivity))

    def fold_with_linearfold(self) -> str:
        sequence = self.reference.sequence
        cache = self.work_directory / f"linearfold-{hashlib.sha256(sequence.encode()).hexdigest()[:16]}.txt"
        if not cache.exists():
            import pylinearfold

            cache.write_text(pylinearfold.fold(sequence)["structure"])
        return cache.read_text()


def shuffle_dinucleotides(sequence: str, rng: np.random.Generator) -> str:
    """Return a random sequence with the same dinucleotide counts (Altschul and Erickson 1985)."""
    successors = defaultdict(list)
    for index in range(len(sequence) - 1):
        successors[sequence[index]].append(sequence[index + 1])
    while True:  # Only some orders of the edges form an Eulerian path.
        remaining = {base: rng.permutation(bases).tolist() for base, bases in successors.items()}
        path = [sequence[0]]
        while remaining.get(path[-1]):
            path.append(remaining[path[-1]].pop())
        if len(path) == len(sequence):
            return "".join(path)


def measure_accuracy(genomes: dict[str, Genome]) -> Rows:
    rows: Rows = [["Genome", "Length", "LinearFold", "Sequence alone", "With reactivities"]]
    for name, genome in genomes.items():
        structures = genome.fold_with_linearfold(), genome.prediction, genome.probed_prediction
        scores = [f"{accuracy(structure, genome.reference).f1:.3f}" for structure in structures]
        rows.append([name, f"{len(genome.reference.sequence):,}", *scores])
    return rows


def measure_regions(genomes: dict[str, Genome]) -> Rows:
    rows: Rows = [["Genome", "Reactivities", "Regions", "Coverage", "PPV inside", "PPV outside"]]
    for name, genome in genomes.items():
        for label, prediction in (("no", genome.prediction), ("yes", genome.probed_prediction)):
            regions = find_regions(prediction)
            is_covered = np.zeros(len(prediction.sequence), dtype=bool)
            for region in regions:
                is_covered[region.start : region.stop] = True
            is_inside = is_covered[prediction.pairs].all(axis=1)
            is_correct = match_pairs(prediction.pairs, genome.reference.pairs)
            precisions = [f"{is_correct[mask].mean():.2f}" for mask in (is_inside, ~is_inside)]
            rows.append([name, label, len(regions), f"{is_covered.mean():.0%}", *precisions])
    return rows


def measure_knots(genomes: dict[str, Genome]) -> Rows:
    rows: Rows = [["Genome", "Sequence", "All", *(f"Probability ≥ {each}" for each in KNOT_THRESHOLDS[1:])]]
    rng = np.random.default_rng(0)
    for name, genome in genomes.items():
        shuffled = genome.predictor.predict(shuffle_dinucleotides(genome.reference.sequence, rng))
        for label, prediction in (("real", genome.prediction), ("shuffled", shuffled)):
            probabilities = np.array([knot.probability for knot in annotate(prediction).knots])
            counts = [np.count_nonzero(probabilities >= threshold) for threshold in KNOT_THRESHOLDS]
            rows.append([name, label, *(f"{1e4 * count / len(prediction.sequence):.1f}" for count in counts)])
    return rows


def measure_elements(genomes: dict[str, Genome]) -> Rows:
    bundled = Predictor(threads=1)
    genomes_by_model = {
        "holdout": genomes,
        "bundled": {name: replace(genome, predictor=bundled) for name, genome in genomes.items()},
    }
    rows: Rows = [
        ["Element", "Range", "Model", "Trimmed", "In the genome", "In the genome, with reactivities"]
    ]
    for (genome_name, name, first, last), model in product(ELEMENTS, genomes_by_model):
        genome = genomes_by_model[model][genome_name]
        trimmed = genome.predictor.predict(genome.reference.sequence[first - 1 : last])
        knotted_pairs = trimmed.pairs[trimmed.pseudoknotted] + first - 1
        cells = [f"{len(trimmed.pairs)} pairs, {len(knotted_pairs)} pseudoknotted"]
        for prediction in (genome.prediction, genome.probed_prediction):
            recovered_count = match_pairs(trimmed.pairs + first - 1, prediction.pairs).sum()
            cells.append(f"{recovered_count}, {match_pairs(knotted_pairs, prediction.pairs).sum()}")
        rows.append([f"{genome_name} {name}", f"{first}–{last}", model, *cells])
    return rows


TABLES = {
    "accuracy": measure_accuracy,
    "regions": measure_regions,
    "knots": measure_knots,
    "elements": measure_elements,
}


def main() -> None:
    options = parse_arguments(__doc__, TABLES)
    predictor = Predictor(options.model, threads=1)
    genomes = {
        record.family: Genome(record, predictor, options.work)
        for record in read_data_set(options.data, "test_genomes")
    }
    for name in options.only:
        publish_table("genomes.md", name, TABLES[name](genomes))


if __name__ == "__main__":
    main()
