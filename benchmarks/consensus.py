"""Accuracy and time of consensus prediction beside ViennaRNA's alifold, for docs/consensus.md.

python benchmarks/consensus.py ../shared/data --model benchmarks/models/hybrid-holdout.onnx
"""

import csv
import gzip
import resource
import time
import warnings
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import numpy as np
import RNA
from common import parse_arguments, publish_table

from knotfold_tool import InputWarning, Predictor, Structure, accuracy, read_structures
from knotfold_tool.analysis.metrics import match_pairs
from knotfold_tool.core.dot_bracket import parse_dot_bracket
from knotfold_tool.core.molecule import PairRules
from knotfold_tool.prediction.consensus.family import predict_family

CANONICAL_RULES = PairRules(lone_pairs=True)
SCALING_CASES = ((100, 200), (1000, 200), (30, 1500))


def select_canonical(structure):
    return structure.select_pairs(structure.molecule.mask_allowed_pairs(structure.pairs, CANONICAL_RULES))


def fold_alone(predictor, rows):
    return list(predictor.predict_many(rows))


def fold_together(predictor, rows):
    return predict_family(predictor, rows).members


def fold_with_alifold(rows):
    """Project the minimum free energy consensus onto each row, keeping the pairs that it can form."""
    pairs = parse_dot_bracket(RNA.fold_compound(rows).mfe()[0])
    return [select_canonical(Structure("", row, pairs).remove_gaps()) for row in rows]


def measure_accuracy(predictor, table):
    """Return the rows of the accuracy table: means over families of the means over their members."""
    families = defaultdict(list)
    with gzip.open(table, "rt") as stream:
        for row, structure in zip(
            csv.DictReader(stream, delimiter="\t"), read_structures(table), strict=True
        ):
            families[row["family"]].append((row, select_canonical(structure)))
    together = partial(fold_together, predictor)
    methods = (
        ("`predict`", "Single sequences", "sequence", partial(fold_alone, predictor)),
        ("`consensus`", "Unaligned", "sequence", together),
        ("`consensus`", "MAFFT alignment", "mafft_row", together),
        ("RNAalifold", "MAFFT alignment", "mafft_row", fold_with_alifold),
        ("`consensus`", "Curated alignment", "seed_row", together),
        ("RNAalifold", "Curated alignment", "seed_row", fold_with_alifold),
    )
    results = []
    for method, description, column, fold in methods:
        f1_scores, recalls, start = [], [], time.process_time()
        for family in families.values():
            predictions = fold([row[column] for row, _ in family])
            scored = [(each.pairs, known) for each, (_, known) in zip(predictions, family, strict=True)]
            f1_scores.append(np.mean([accuracy(pairs, known.pairs).f1 for pairs, known in scored]))
            knot_recalls = [
                match_pairs(known.pairs[known.pseudoknotted], pairs).mean()
                for pairs, known in scored
                if known.pseudoknotted.any()
            ]
            recalls += [np.mean(knot_recalls)] if knot_recalls else []
        milliseconds = 1000 * (time.process_time() - start) / len(families)
        results.append(
            [
                method,
                description,
                f"{np.mean(f1_scores):.3f}",
                f"{np.mean(recalls):.2f}",
                f"{milliseconds:.0f}",
            ]
        )
        print(*results[-1], flush=True)
    header = [
        "Method",
        "Input",
        f"F1 ({len(families)} families)",
        f"Pseudoknot recall ({len(recalls)} families)",
    ]
    return [[*header, "CPU ms per family"], *results]


def generate_family(member_count, length):
    """Return gapless rows that differ from a random ancestor at a fifth of their positions."""
    rng = np.random.default_rng(0)
    ancestor = rng.integers(4, size=length)
    shifts = rng.integers(1, 4, (member_count, length)) * (rng.random((member_count, length)) < 0.2)
    return ["".join(row) for row in np.array(list("ACGU"))[(ancestor + shifts) % 4]]


def measure_scaling_case(model, member_count, length):
    """Return one row of the scaling table. It needs a process of its own, for the peak memory."""
    predictor, rows = Predictor(model, threads=1), generate_family(member_count, length)
    fold_together(predictor, generate_family(3, 50))  # Loads the kernels.
    start = time.process_time()
    fold_together(predictor, rows)
    middle, mebibytes = time.process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    RNA.fold_compound(rows).mfe()
    seconds = (f"{value:.1f}" for value in (middle - start, time.process_time() - middle))
    return [f"{member_count:,}", f"{length:,}", next(seconds), f"{mebibytes:.0f}", next(seconds)]


def main():
    options = parse_arguments(__doc__, ["accuracy", "scaling"])
    warnings.simplefilter("ignore", InputWarning)
    if "scaling" in options.only:
        with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
            rows = list(
                pool.map(partial(measure_scaling_case, options.model), *zip(*SCALING_CASES, strict=True))
            )
        header = ["Members", "Length", "CPU seconds", "Peak MiB", "RNAalifold CPU seconds"]
        publish_table("consensus.md", "scaling", [header, *rows])
    if "accuracy" in options.only:
        predictor = Predictor(options.model, threads=1)
        fold_together(predictor, generate_family(3, 50))
        rows = measure_accuracy(predictor, options.data / "test_alignments.tsv.gz")
        publish_table("consensus.md", "accuracy", rows)


if __name__ == "__main__":
    main()
