"""Repair of consensus labels, so that they describe the molecule and not its family.

A consensus projected onto one sequence pairs mismatches, and lacks every helix that is not conserved.
"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from knotfold_tool.energy.restraints import build_restraints
from knotfold_tool.models.hybrid.thermodynamics import compute_conditional_probabilities
from knotfold_tool.training.data.corpus import Record
from knotfold_tool.training.data.knot_completion import complete_pseudoknots
from knotfold_tool.training.data.samples import Sample

MIN_SPAN = 4
MIN_ADDED_PROBABILITY = 0.75
MIN_ADDED_HELIX_LENGTH = 3


def repair_labels(records: list[Record], factors: NDArray[np.float64], threads: int = 1) -> list[Record]:
    """Drop impossible pairs, and add model-labelled pseudoknots and helices to consensus labels.

    Non-canonical pairs stay only in records from the PDB. ``factors`` are the two energy weight sets'.
    """

    def drop_pairs(record: Record) -> Record:
        pairs = record.sample.pairs if record.source.endswith("PDB") else record.sample.canonical_pairs
        return replace(record, sample=record.sample._replace(pairs=pairs[np.diff(pairs)[:, 0] >= MIN_SPAN]))

    def add_helices(record: Record) -> Record:
        if not record.has_consensus_labels:
            return record
        return replace(record, sample=complete_structure(record.sample, factors))

    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(add_helices, complete_pseudoknots(list(map(drop_pairs, records)), factors[-1])))


def complete_structure(sample: Sample, factors: NDArray[np.float64]) -> Sample:
    """Return ``sample`` with the helices that are probable given its pairs and cross none."""
    restraints = build_restraints(sample.build_request())
    probabilities = compute_conditional_probabilities(sample.codes, factors, restraints, sample.pairs)
    candidates = np.argwhere(probabilities > MIN_ADDED_PROBABILITY)[:, ::-1]
    present = {(i, j) for i, j in (*candidates.tolist(), *sample.pairs.tolist())}
    partners = np.arange(len(sample.codes))
    partners[sample.pairs] = sample.pairs[:, ::-1]

    def is_added(i: int, j: int) -> bool:
        if partners[i] != i or partners[j] != j:
            return False
        inward = next(k for k in range(1, j) if (i + k, j - k) not in present)
        outward = next(k for k in range(1, i + 2) if (i - k, j + k) not in present)
        enclosed = partners[i:j]
        # A pair that extends a stem of a pseudoknot crosses what that stem does.
        extends_stem = any(
            (a, b) in present and partners[a] == b
            for a, b in ((i + inward - 1, j - inward + 1), (i - outward + 1, j + outward - 1))
        )
        is_nested = enclosed.min() >= i and enclosed.max() <= j
        return inward + outward - 1 >= MIN_ADDED_HELIX_LENGTH and (is_nested or extends_stem)

    added = candidates[[is_added(i, j) for i, j in candidates.tolist()]] if len(candidates) else candidates
    return sample.add_pairs(added)
