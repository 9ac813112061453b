"""Fold a FASTA file with another program, and print dot-bracket.

    python benchmarks/peers.py PEER FILE

This module does not import knotfold-tool, so that the time of the process is the peer's alone.
"""

import sys
from collections.abc import Sequence
from pathlib import Path

DEIGAN_SLOPE, DEIGAN_INTERCEPT = 1.8, -0.6
MISSING_REACTIVITY = -999.0


def fold_with_rnafold(sequence: str, reactivities: Sequence[float] | None = None) -> str:
    """Return ViennaRNA's minimum free energy structure. A missing reactivity is `MISSING_REACTIVITY`."""
    import RNA

    if reactivities is None:
        return RNA.fold(sequence)[0]
    compound = RNA.fold_compound(sequence)
    compound.sc_add_SHAPE_deigan([MISSING_REACTIVITY, *reactivities], DEIGAN_SLOPE, DEIGAN_INTERCEPT)
    return compound.mfe()[0]


def compute_unpaired_probabilities(sequence: str) -> list[float]:
    """Return each nucleotide's probability of being unpaired, from ViennaRNA's partition function."""
    import numpy
    import RNA

    compound = RNA.fold_compound(sequence)
    compound.pf()
    matrix = numpy.array(compound.bpp())[1:, 1:]
    return (1 - matrix.sum(axis=0) - matrix.sum(axis=1)).tolist()


def fold_with_linearfold(sequence: str) -> str:
    import pylinearfold

    return pylinearfold.fold(sequence)["structure"]


PEERS = {"rnafold": fold_with_rnafold, "linearfold": fold_with_linearfold}


def main() -> None:
    peer, path = sys.argv[1:]
    for block in Path(path).read_text().split(">")[1:]:
        name, *lines = block.splitlines()
        sequence = "".join(lines)
        print(f">{name}\n{sequence}\n{PEERS[peer](sequence)}")


if __name__ == "__main__":
    main()
