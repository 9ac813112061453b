"""The input of the specialist: five embedding indices per base."""

import numpy as np
from numpy.typing import NDArray

from knotfold_tool.core.alphabet import N
from knotfold_tool.runtime.jit import kernel

END_BUCKETS = 32
TOKEN_COUNT = 6**3 + 4**5 + 1 + 2 * END_BUCKETS
"""Rows of the table that the first four columns index: 3-mers, 5-mers and the distance from each end."""
HEPTAMER_COUNT = 4**7 + 1
"""Rows of the table that the last column indexes."""

_distances = np.arange(256)
_END_BUCKET = np.minimum(_distances, 4 * np.log2(_distances + 1)).astype(np.int64).clip(max=END_BUCKETS - 1)


@kernel
def tokenize(codes: NDArray[np.uint8]) -> NDArray[np.int64]:
    """Return the indices, shape (length + 2, 5). The first and last rows stand for the molecule's ends."""
    length = len(codes)
    tokens = np.empty((length + 2, 5), np.int64)
    for row in range(length + 2):
        trimer = pentamer = heptamer = 0
        for offset in range(-3, 4):
            index = row - 1 + offset
            code = int(codes[index]) if 0 <= index < length else N + 1
            # An unknown base makes a k-mer's number too large, which selects the table's last row.
            digit = code if code < N else HEPTAMER_COUNT
            heptamer = 4 * heptamer + digit
            if abs(offset) <= 2:
                pentamer = 4 * pentamer + digit
            if abs(offset) <= 1:
                trimer = 6 * trimer + code
        tokens[row, 0], tokens[row, 1] = trimer, min(pentamer, 4**5) + 6**3
        tokens[row, 2] = _END_BUCKET[min(row, 255)] + TOKEN_COUNT - 2 * END_BUCKETS
        tokens[row, 3] = _END_BUCKET[min(length + 1 - row, 255)] + TOKEN_COUNT - END_BUCKETS
        tokens[row, 4] = min(heptamer, 4**7)
    return tokens
