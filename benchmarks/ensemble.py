"""Time accessibility, sampling and variants beside ViennaRNA, and measure their agreement with predict."""

import time
from collections.abc import Callable

import numpy as np
import RNA
from common import Rows, generate_random_sequence, parse_arguments, publish_table, read_data_set
from numpy.lib.stride_tricks import sliding_window_view

from knotfold_tool import Predictor, compute_accessibility, sample_structures, score_variants
from knotfold_tool.core.variants import list_substitutions

SEGMENT_LENGTH = 8
PLFOLD_WINDOW, PLFOLD_SPAN = 240, 160
SAMPLE_COUNT = 5000
RECORD_COUNTS = {"test_pseudobase": 30, "test_bprna_new": 30, "test_mrna": 8}


def measure_cpu_seconds(function: Callable[[], object], repeat_count: int) -> float:
    """Return the lowest CPU time of `repeat_count` calls."""
    times = []
    for _ in range(repeat_count):
        start = time.process_time()
        function()
        times.append(time.process_time() - start)
    return min(times)


def sample_with_viennarna(sequence: str) -> None:
    model_details = RNA.md()
    model_details.uniq_ML, model_details.compute_bpp = 1, 0
    compound = RNA.fold_compound(sequence, model_details)
    compound.pf()
    compound.pbacktrack(1000)


def measure_speed(predictor: Predictor) -> Rows:
    rng = np.random.default_rng(0)
    short, *long_sequences = (generate_random_sequence(length, rng) for length in (100, 1000, 10_000))
    molecule = predictor.predict(short).molecule
    mutants = [variant.apply(molecule)[0].sequence for variant in list_substitutions(short)]
    tasks = [
        (
            "All 300 substitutions of 100 nt",
            lambda: list(score_variants(predictor.predict(short))),
            "RNAfold -p",
            lambda: [RNA.fold_compound(mutant).pf() for mutant in mutants],
        ),
        (
            "1,000 samples of 100 nt",
            lambda: sample_structures(predictor.predict(short)),
            "RNAsubopt -p",
            lambda: sample_with_viennarna(short),
        ),
    ]
    tasks += [
        (
            f"Accessibility of {len(each):,} nt",
            lambda each=each: compute_accessibility(predictor.predict(each), SEGMENT_LENGTH),
            f"RNAplfold -W {PLFOLD_WINDOW} -L {PLFOLD_SPAN} -u {SEGMENT_LENGTH}",
            lambda each=each: RNA.pfl_fold_up(each, SEGMENT_LENGTH, PLFOLD_WINDOW, PLFOLD_SPAN),
        )
        for each in (short, *long_sequences)
    ]
    rows: Rows = [["Task", "knotfold-tool, s", "ViennaRNA, s", "Equivalent command"]]
    for name, function, peer_name, peer_function in tasks:
        seconds = (f"{measure_cpu_seconds(each, 2):.3f}" for each in (function, peer_function))
        rows.append([name, *seconds, f"`{peer_name}`"])
    return rows


def measure_errors(predictor: Predictor, sequence: str) -> tuple[float, float]:
    """Return the largest differences of sample frequencies from pair probabilities and from accessibility."""
    prediction = predictor.predict(sequence)
    frequencies = np.zeros((len(sequence), len(sequence)))
    is_unpaired = np.ones((SAMPLE_COUNT, len(sequence)), bool)
    for row, sample in enumerate(sample_structures(prediction, SAMPLE_COUNT)):
        frequencies[tuple(sample.pairs.T)] += 1 / SAMPLE_COUNT
        is_unpaired[row, sample.pairs.ravel()] = False
    segment_frequencies = sliding_window_view(is_unpaired, SEGMENT_LENGTH, 1).all(axis=2).mean(axis=0)
    accessibility = compute_accessibility(prediction, SEGMENT_LENGTH)[: len(segment_frequencies)]
    pair_errors = frequencies - np.triu(prediction.pair_probabilities.matrix())
    return np.abs(pair_errors).max(), np.abs(accessibility - segment_frequencies).max()


def main() -> None:
    options = parse_arguments(__doc__, ("ensemble-speed", "ensemble-agreement"))
    predictor = Predictor(options.model, threads=1)
    if "ensemble-speed" in options.only:
        publish_table("ensemble.md", "ensemble-speed", measure_speed(predictor))
    if "ensemble-agreement" in options.only:
        rows: Rows = [["Set", "RNAs", "Pairs, median", "Pairs, worst", "Segments, median", "Segments, worst"]]
        for name, count in RECORD_COUNTS.items():
            sequences = [each.sequence for each in read_data_set(options.data, name)]
            sequences = [each for each in sequences if SEGMENT_LENGTH <= len(each) <= 1500]
            chosen = np.random.default_rng(0).permutation(len(sequences))[:count]
            errors = np.array([measure_errors(predictor, sequences[index]) for index in chosen])
            cells = [f"{summarize(column):.3f}" for column in errors.T for summarize in (np.median, np.max)]
            rows.append([f"`{name}`", len(errors), *cells])
        publish_table("ensemble.md", "ensemble-agreement", rows)


if __name__ == "__main__":
    main()
