"""Long-range helices in RNAs that are folded in windows: inserted helices, shuffled genomes and dengue.

    python benchmarks/long_range.py DATA_DIRECTORY [--model MODEL]

Rewrites the table of docs/predict.md.
"""

import numpy as np
from common import Rows, generate_random_sequence, parse_arguments, publish_table, read_data_set

from knotfold_tool import Prediction, Predictor, Structure
from knotfold_tool.core.pairs import find_stem_rows
from knotfold_tool.prediction.plan import DEFAULT_WINDOW_SPAN

HELIX_LENGTHS = (12, 16, 20, 30)
RNA_LENGTH, RNA_COUNT, HELIX_SPACING = 6000, 10, 500
DENGUE_CYCLIZATION_SEQUENCES = ("UCAAUAUGCUG", "CAGCAUAUUGA")
COMPLEMENT = str.maketrans("ACGU", "UGCA")


def count_helix_pairs(prediction: Prediction, i: int, j: int, length: int) -> int:
    """Return how many pairs of the helix with the outer pair ``(i, j)`` are predicted."""
    first, second = prediction.pairs.T
    return np.count_nonzero((first + second == i + j) & (first >= i) & (first < i + length))


def measure_inserted_helices(predictor: Predictor, rng: np.random.Generator) -> Rows:
    counts = dict.fromkeys(HELIX_LENGTHS, 0)
    for _ in range(RNA_COUNT):
        letters = list(generate_random_sequence(RNA_LENGTH, rng))
        starts = {length: HELIX_SPACING * rank for rank, length in enumerate(HELIX_LENGTHS, 1)}
        for length, start in starts.items():
            side, end = "".join(letters[start : start + length]), RNA_LENGTH - start
            letters[end - length : end] = side.translate(COMPLEMENT)[::-1]
        prediction = predictor.predict("".join(letters))
        for length, start in starts.items():
            counts[length] += (
                count_helix_pairs(prediction, start, RNA_LENGTH - 1 - start, length) > length / 2
            )
    label = f"Perfect helices of {', '.join(map(str, HELIX_LENGTHS))} bp in {RNA_COUNT} random 6-kb RNAs"
    return [[label, ", ".join(map(str, counts.values())) + " found"]]


def measure_shuffled_genomes(
    predictor: Predictor, genomes: list[Structure], rng: np.random.Generator
) -> Rows:
    stem_count = pair_count = total_length = 0
    for genome in genomes:
        pairs = predictor.predict("".join(rng.permutation(list(genome.sequence)))).pairs
        distant_pairs = pairs[pairs[:, 1] - pairs[:, 0] > DEFAULT_WINDOW_SPAN]
        stem_count += len(find_stem_rows(distant_pairs))
        pair_count += len(distant_pairs)
        total_length += len(genome.sequence)
    label = f"{len(genomes)} shuffled viral genomes, {total_length / 1000:.0f} kb in all"
    return [[label, f"{stem_count} long-range stems, with {pair_count} pairs"]]


def measure_dengue(predictor: Predictor, genomes: list[Structure]) -> Rows:
    [sequence] = [genome.sequence for genome in genomes if genome.name.startswith("DENV2")]
    first_side, second_side = DENGUE_CYCLIZATION_SEQUENCES
    length = len(first_side)
    i, j = sequence.index(first_side), sequence.rindex(second_side) + length - 1
    count = count_helix_pairs(predictor.predict(sequence), i, j, length)
    return [["The 5′–3′ cyclization sequence of dengue 2", f"{count} of {length} pairs"]]


def main() -> None:
    options = parse_arguments(__doc__, ["long range"])
    predictor, rng = Predictor(options.model, threads=1), np.random.default_rng(0)
    genomes = read_data_set(options.data, "test_genomes")
    rows: Rows = [["Input", "Result"]]
    rows += measure_inserted_helices(predictor, rng)
    rows += measure_shuffled_genomes(predictor, genomes, rng)
    rows += measure_dengue(predictor, genomes)
    publish_table("predict.md", "long range", rows)


if __name__ == "__main__":
    main()
