"""Families with curated structures and alignments, as training examples."""

import csv
import gzip
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from knotfold_tool.core.alphabet import CANONICAL, encode
from knotfold_tool.core.molecule import Molecule
from knotfold_tool.core.request import FoldRequest
from knotfold_tool.core.structure import GAP, Structure
from knotfold_tool.prediction.consensus.members import Member


@dataclass(eq=False)
class Example:
    """One family.

    Attributes:
        members: The distinct sequences.
        structures: The canonical pairs of each member.
        columns: For ``seed_row`` and ``mafft_row``, the alignment column of each nucleotide of each member.
    """

    members: list[Member]
    structures: dict[Member, Structure]
    columns: dict[str, dict[Member, NDArray[np.int64]]]

    @property
    def has_pseudoknot(self) -> bool:
        return any(structure.pseudoknotted.any() for structure in self.structures.values())

    def set_given_alignment(self, source: str | None) -> None:
        """Give the members the rows of the table column ``source``, or no alignment."""
        for member in self.members:
            member.given_columns = None if source is None else self.columns[source][member]


def read_examples(path: Path) -> list[Example]:
    """Read a table with the columns ``family``, ``sequence``, ``pairs``, ``seed_row`` and ``mafft_row``."""
    families: dict[str, dict[str, dict[str, str]]] = defaultdict(dict)
    with gzip.open(path, "rt") as stream:
        for row in csv.DictReader(stream, delimiter="\t"):
            families[row["family"]][row["sequence"]] = row
    return [_build_example(list(rows.values())) for rows in families.values() if len(rows) > 1]


def _build_example(rows: list[dict[str, str]]) -> Example:
    members = {Member(FoldRequest(Molecule(row["sequence"]))): row for row in rows}
    return Example(
        list(members),
        {member: _parse_structure(row) for member, row in members.items()},
        {
            source: {
                member: np.flatnonzero(np.array(list(row[source])) != GAP) for member, row in members.items()
            }
            for source in ("seed_row", "mafft_row")
        },
    )


def _parse_structure(row: dict[str, str]) -> Structure:
    pairs = np.array(row["pairs"].replace("-", " ").replace(",", " ").split(), np.int64).reshape(-1, 2) - 1
    codes, (i, j) = encode(row["sequence"]), pairs.T
    return Structure(row["id"], row["sequence"], pairs[CANONICAL[codes[i], codes[j]] & (j - i > 3)])
