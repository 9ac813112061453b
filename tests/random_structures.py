"""Structures for tests: built from brackets, or drawn at random."""

import numpy as np
from hypothesis import strategies as st

from knotfold_tool.core.dot_bracket import parse_dot_bracket
from knotfold_tool.core.structure import Structure


def build_structure(brackets, sequence=None, name="rna", **fields):
    """Return the structure of `brackets`. Without `sequence`, every pair is G-C."""
    pairs = parse_dot_bracket(brackets)
    if sequence is None:
        letters = np.full(len(brackets), "A")
        letters[pairs[:, 0]], letters[pairs[:, 1]] = "G", "C"
        sequence = "".join(letters)
    return Structure(name, sequence, pairs, **fields)


@st.composite
def structures(draw, max_length=60, max_stems=8, triples=False):
    """A strategy for structures with stems at random positions, most of which are pseudoknotted."""
    length = draw(st.integers(1, max_length))
    rng = np.random.default_rng(draw(st.integers(0, 2**32 - 1)))
    pairs, partner_counts = set(), np.zeros(length, dtype=int)
    for _ in range(rng.integers(max_stems + 1)):
        i, j = sorted(rng.integers(length, size=2).tolist())
        for offset in range(rng.integers(1, 5)):
            pair = i + offset, j - offset
            if pair[0] < pair[1] and pair not in pairs and partner_counts[list(pair)].max() <= triples:
                pairs.add(pair)
                partner_counts[list(pair)] += 1
    sequence = "".join(rng.choice(list("ACGUACGUACGUNR"), length))
    return Structure("random rna", sequence, np.array(sorted(pairs), dtype=np.int64).reshape(-1, 2))
