"""Accuracy on complexes of two strands and on circular RNAs, beside ViennaRNA. Rewrites docs/strands.md.

    python benchmarks/complexes.py DATA_DIRECTORY [--only complexes circles]

Only `test_complexes` consists of real complexes. The other sets are built from validation RNAs.
"""

import argparse
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import RNA
from common import HOLDOUT_MODEL, publish_table

from knotfold_tool import Predictor, Structure, read_structures
from knotfold_tool.core.molecule import PairRules, join_strands
from knotfold_tool.core.pairs import encode_pair_keys

Method = Callable[[Structure], Structure]

VALIDATION_SETS = ("val_pdb", "val_new_families", "val_unseen_knots", "val_knots", "val_known")
RECORDS_PER_SET, MAX_LENGTH, MIN_STRAND_LENGTH, MAX_LOOP_SPAN = 60, 300, 15, 15
SCORED_PAIRS = PairRules(lone_pairs=True)


def read_validation_rnas(directory: Path, rng: np.random.Generator) -> Iterator[Structure]:
    for name in VALIDATION_SETS:
        records = [
            each for each in read_structures(directory / f"{name}.tsv.gz") if len(each.sequence) <= MAX_LENGTH
        ]
        yield from (records[index] for index in rng.permutation(len(records))[:RECORDS_PER_SET])


def cut_in_hairpin_loop(rna: Structure, rng: np.random.Generator) -> Structure | None:
    """Return `rna` as two strands, cut at the center of a random hairpin loop, or None if it has none."""
    i, j = rna.pairs.T
    closes_hairpin = ~((i[:, None] < i) & (j < j[:, None])).any(axis=1) & (j - i <= MAX_LOOP_SPAN)
    sites = [
        site
        for site in ((i + j + 1) // 2)[closes_hairpin].tolist()
        if MIN_STRAND_LENGTH <= site <= len(rna.sequence) - MIN_STRAND_LENGTH
        and not np.isin((site - 1, site), rna.pairs).any()
    ]
    return Structure(rna.name, join_strands(rna.sequence, (rng.choice(sites),)), rna.pairs) if sites else None


def join_unrelated(first: Structure, second: Structure) -> Structure:
    pairs = np.vstack((first.pairs, second.pairs + len(first.sequence)))
    return Structure(first.name, f"{first.sequence}&{second.sequence}", pairs)


def circularize(rna: Structure, rng: np.random.Generator) -> Structure:
    """Return `rna` closed by a loop of six A, in a random rotation."""
    sequence = rna.sequence + "A" * 6
    shift = int(rng.integers(len(sequence)))
    pairs = np.sort((rna.pairs - shift) % len(sequence))
    return Structure(rna.name, sequence[shift:] + sequence[:shift], pairs, circular=True)


def fold_with_viennarna(rna: Structure) -> Structure:
    """Return the minimum-free-energy structure of RNAcofold, or of RNAfold --circ."""
    text = join_strands(rna.sequence, rna.strand_starts)
    dot_bracket = RNA.fold_compound(text, RNA.md(circ=int(rna.circular))).mfe()[0]
    return Structure.from_dot_bracket(
        text, join_strands(dot_bracket, rna.strand_starts), circular=rna.circular
    )


def count_pairs(predicted: Structure, reference: Structure) -> np.ndarray:
    """Return the correct, predicted and reference counts of inter- and then intramolecular pairs."""
    molecule, counts = reference.molecule, []
    for is_intermolecular in (True, False):
        keys = []
        for pairs in (predicted.pairs, reference.pairs):
            is_counted = molecule.mask_intermolecular_pairs(pairs) == is_intermolecular
            is_counted &= molecule.mask_allowed_pairs(pairs, SCORED_PAIRS)
            keys.append(encode_pair_keys(pairs[is_counted], len(molecule)))
        counts.append((len(np.intersect1d(*keys)), *map(len, keys)))
    return np.array(counts)


def format_pooled_f1(counts: np.ndarray) -> str:
    """Return the F1 of `counts`, shape (records, 3), with its 95% bootstrap interval over records."""
    if not counts[:, 2].any():
        return f"{counts[:, 1].mean():.1f} false pairs per record"
    samples = np.random.default_rng(0).choice(counts, (2000, len(counts))).sum(axis=1)
    low, high = np.percentile(2 * samples[:, 0] / samples[:, 1:].sum(axis=1), [2.5, 97.5])
    return f"{2 * counts[:, 0].sum() / counts[:, 1:].sum():.3f} ({low:.3f}–{high:.3f})"


def score_method(method: Method, records: Sequence[Structure]) -> list[str]:
    counts = np.array([count_pairs(method(record), record) for record in records])
    return [format_pooled_f1(counts[:, 0]), format_pooled_f1(counts[:, 1])]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the directory of NAME.tsv.gz tables")
    parser.add_argument(
        "--only", nargs="+", choices=["complexes", "circles"], default=["complexes", "circles"]
    )
    parser.add_argument("--model", default=str(HOLDOUT_MODEL))
    options = parser.parse_args()
    predict, rng = Predictor(model=options.model, threads=1).predict, np.random.default_rng(0)
    rnas = list(read_validation_rnas(options.data, rng))
    cut_rnas = [each for rna in rnas if (each := cut_in_hairpin_loop(rna, rng))]
    unrelated = [join_unrelated(rnas[a], rnas[b]) for a, b in rng.permutation(len(rnas))[:120].reshape(-1, 2)]
    circles = [circularize(rna, rng) for rna in rnas]

    if "complexes" in options.only:
        complexes = list(read_structures(options.data / "test_complexes.tsv.gz"))
        rows: list[list[object]] = [["Set", "Records", "Method", "Intermolecular F1", "Intramolecular F1"]]
        for label, records in (
            ("PDB complexes", complexes),
            ("RNAs cut in a hairpin loop", cut_rnas),
            ("Two unrelated RNAs", unrelated),
        ):
            rows.append([label, len(records), "knotfold-tool", *score_method(predict, records)])
            rows.append(["", "", "RNAcofold", *score_method(fold_with_viennarna, records)])
        publish_table("strands.md", "complexes", rows)
    if "circles" in options.only:
        methods: dict[str, Method] = {
            "`--circular`": predict,
            "The same rotation folded as a linear RNA": lambda rna: predict(
                Structure(rna.name, rna.sequence)
            ),
            "`RNAfold --circ`": fold_with_viennarna,
        }
        rows = [[label, score_method(each, circles)[1]] for label, each in methods.items()]
        publish_table("strands.md", "circles", [["Method", f"F1 on {len(circles)} circularized RNAs"], *rows])


if __name__ == "__main__":
    main()
