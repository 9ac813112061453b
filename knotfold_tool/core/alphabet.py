"""Integer codes for nucleotides, and the table of canonical pairs."""

import numpy as np
from numpy.typing import NDArray

A, C, G, U, N = range(5)

CANONICAL = np.zeros((5, 5), dtype=np.bool_)
"""``CANONICAL[a, b]`` is true for Watson-Crick and G-U wobble pairs."""
CANONICAL[[A, U, C, G, G, U], [U, A, G, C, U, G]] = True

MIN_SPAN = 3
"""The smallest ``j - i`` of an intramolecular pair that a model scores or a constraint forces."""

_CODES = np.full(256, N, dtype=np.uint8)
_CODES[list(b"ACGUTacgut")] = [A, C, G, U, U] * 2


def encode(sequence: str) -> NDArray[np.uint8]:
    """Return the code of each nucleotide, shape (length,). T is encoded as U, and any other letter as N."""
    return _CODES[np.frombuffer(sequence.encode("ascii"), dtype=np.uint8)]
