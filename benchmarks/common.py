"""Options, data sets and table output that the benchmarks share."""

import argparse
import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from knotfold_tool import Structure, read_structures

Rows = list[list[object]]

ROOT = Path(__file__).resolve().parents[1]
HOLDOUT_MODEL = ROOT / "benchmarks" / "models" / "hybrid-holdout.onnx"
TOOL = str(Path(sys.executable).with_name("knotfold-tool"))
TRNA = "GCGGAUUUAGCUCAGUUGGGAGAGCGCCAGACUGAAGAUCUGGAGGUCCUGUGUUCGAUCCACAGAAUUCGCACCA"


def parse_arguments(description: str | None, table_names: Iterable[str]) -> argparse.Namespace:
    """Parse the command line of a benchmark, and create its work directory."""
    table_names = list(table_names)
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the directory of NAME.tsv.gz tables")
    parser.add_argument("--only", nargs="+", choices=table_names, default=table_names, help="tables to write")
    parser.add_argument("--model", default=str(HOLDOUT_MODEL), help="a model trained without the test sets")
    parser.add_argument(
        "--work", type=Path, default=ROOT / "build" / "benchmarks", help="directory of cached results"
    )
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    return options


def read_data_set(directory: Path, name: str) -> list[Structure]:
    return list(read_structures(directory / f"{name}.tsv.gz"))


def generate_random_sequence(length: int, rng: np.random.Generator) -> str:
    return "".join(rng.choice(list("ACGU"), length))


def format_fasta(sequences: Iterable[str]) -> str:
    return "".join(f">r{index}\n{sequence}\n" for index, sequence in enumerate(sequences))


def publish_table(page: str, marker: str, rows: Sequence[Sequence[object]]) -> None:
    """Print `rows` as Markdown, and write them between ``<!-- marker -->`` and ``<!-- end -->`` in `page`."""
    header, *body = ("| " + " | ".join(map(str, row)) + " |" for row in rows)
    table = "\n".join([header, "|" + "---|" * len(rows[0]), *body])
    print(table, end="\n\n", flush=True)
    path = ROOT / "docs" / page
    pattern = re.compile(rf"(?<=<!-- {marker} -->\n).*?(?=<!-- end -->)", re.DOTALL)
    text, match_count = pattern.subn(lambda _: table + "\n", path.read_text(encoding="utf-8"), count=1)
    if not match_count:
        raise SystemExit(f"{path} has no marker {marker!r}")
    path.write_text(text, encoding="utf-8")
