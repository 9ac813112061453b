"""A seed-and-extend search for the stretches of a sequence that resemble an RNA that the specialist knows.

The library holds consensus sequences and no structures. A hit only tells the specialist where to read.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from knotfold_tool.core.alphabet import N
from knotfold_tool.core.arrays import Codes, Indices
from knotfold_tool.runtime.jit import kernel

SEED_LENGTH = 10
MAX_SEED_COUNT = 100
"""Of one seed's occurrences in the library, the number that is extended."""
MATCH_SCORE, MISMATCH_SCORE, GAP_SCORE = 2, -2, -5
MIN_UNGAPPED_SCORE = 30
MIN_SCORE, MIN_SCORE_PER_BASE = 38, 0.03
"""A hit's minimum score grows with its entry's length, as does the cost of reading a false one."""
_UNGAPPED_DROP, _GAPPED_DROP = 10, 24
"""An extension ends when its score is this far below its best."""
_BAND_RADIUS = 10
_SEPARATOR, _SEPARATOR_LENGTH = N + 1, 2 * _BAND_RADIUS + 2
_NO_SCORE = -(2**20)
_BIT_SHIFTS = np.array([6, 4, 2, 0], np.uint8)


class Hit(NamedTuple):
    """``start`` and ``stop`` are where the ends of the library's ``entry`` lie, possibly past the query's."""

    score: int
    entry: int
    start: int
    stop: int


class _Index(NamedTuple):
    """The entries, concatenated with separators, and the last position of each occurrence of each seed."""

    codes: Codes
    entry_starts: Indices
    seed_starts: NDArray[np.int32]
    positions: NDArray[np.int32]


class Locator:
    """A library of sequences. Its index is built on the first search. An instance is thread-safe.

    Args:
        serialized: From ``serialize_library``.
    """

    def __init__(self, serialized: bytes) -> None:
        count = int.from_bytes(serialized[:4], "little")
        self._lengths = np.frombuffer(serialized, "<u2", count, 4).astype(np.int64)
        self._packed = np.frombuffer(serialized, np.uint8, offset=4 + 2 * count)
        if len(self._packed) != -(-self._lengths.sum() // 4):
            raise ValueError("the library's lengths do not match its size")

    def find_hits(self, codes: Codes) -> list[Hit]:
        """Return the significant local alignments of ``codes``, from the highest score down."""
        index, hits = self._index, []
        for score, first, last, library_first, library_last in _search(codes, index).tolist():
            entry = int(index.entry_starts.searchsorted(library_first, "right")) - 1
            entry_start, length = int(index.entry_starts[entry]), int(self._lengths[entry])
            if score >= MIN_SCORE + MIN_SCORE_PER_BASE * length:
                start, stop = first + entry_start - library_first, last + entry_start + length - library_last
                hits.append(Hit(score, entry, start, stop))
        return sorted(hits, reverse=True)

    def list_sequences(self) -> list[Codes]:
        """Return the library's entries."""
        codes, starts = self._index.codes, self._index.entry_starts
        return [codes[start : start + length] for start, length in zip(starts, self._lengths, strict=True)]

    @cached_property
    def _index(self) -> _Index:
        return _Index(*_build_index(self._packed, self._lengths))


def serialize_library(sequences: Sequence[Codes]) -> bytes:
    """Return the count as uint32, the lengths as uint16, and the bases at two bits each. N becomes A."""
    codes = np.concatenate([*sequences, np.zeros(-sum(map(len, sequences)) % 4, np.uint8)]) % N
    packed = (codes.reshape(-1, 4) << _BIT_SHIFTS).sum(1, dtype=np.uint8)
    lengths = np.array([len(sequence) for sequence in sequences], "<u2")
    return len(sequences).to_bytes(4, "little") + lengths.tobytes() + packed.tobytes()


@kernel
def _build_index(
    packed: Codes, lengths: Indices
) -> tuple[Codes, Indices, NDArray[np.int32], NDArray[np.int32]]:
    base_count = 0
    entry_starts = np.empty(len(lengths), np.int64)
    for entry in range(len(lengths)):
        entry_starts[entry] = base_count + (entry + 1) * _SEPARATOR_LENGTH
        base_count += lengths[entry]
    codes = np.full(base_count + (len(lengths) + 1) * _SEPARATOR_LENGTH, _SEPARATOR, np.uint8)
    seed_starts, positions = np.zeros(4**SEED_LENGTH + 2, np.int32), np.empty(base_count, np.int32)
    for is_counting in (True, False):  # A counting sort.
        source = 0
        for entry in range(len(lengths)):
            seed = 0
            for offset in range(lengths[entry]):
                position = entry_starts[entry] + offset
                codes[position] = code = packed[source >> 2] >> _BIT_SHIFTS[source & 3] & 3
                seed, source = (4 * seed + code) % 4**SEED_LENGTH, source + 1
                if offset >= SEED_LENGTH - 1:
                    if not is_counting:
                        positions[seed_starts[seed + 1]] = position
                    seed_starts[seed + 1 + is_counting] += 1
        for seed in range(4**SEED_LENGTH * is_counting):
            seed_starts[seed + 2] += seed_starts[seed + 1]
    return codes, entry_starts, seed_starts, positions


@kernel
def _search(query: Codes, index: _Index) -> Indices:
    """Return rows of a score, and the first and last aligned index in the query and in the library."""
    library, row = index.codes, np.empty(2 * _BAND_RADIUS + 2, np.int64)
    alignments = np.empty((len(query), 5), np.int64)
    count = seed = run_length = covered_until = covering_score = 0
    for i in range(len(query)):
        seed = (4 * seed + query[i] % N) % 4**SEED_LENGTH
        run_length = run_length + 1 if query[i] < N else 0
        if run_length < SEED_LENGTH:
            continue
        before, first = i - SEED_LENGTH, index.seed_starts[seed]
        # Within an alignment, only a better seed starts another, so that a long homolog takes linear time.
        best_score, best_position = max(MIN_UNGAPPED_SCORE - 1, covering_score * (i < covered_until)), 0
        for k in range(first, min(index.seed_starts[seed + 1], first + MAX_SEED_COUNT)):
            position = int(index.positions[k])
            if before >= 0 and query[before] == library[position - SEED_LENGTH]:
                continue  # The previous seed was on this diagonal.
            score = MATCH_SCORE * SEED_LENGTH
            for a, b, step in ((i + 1, position + 1, 1), (before, position - SEED_LENGTH, -1)):
                score += _extend_without_gaps(query, library, a, b, step)
            if score > best_score:
                best_score, best_position = score, position
        if best_position:
            alignment = alignments[count]
            alignment[0] = 0
            for side, step in ((1, -1), (2, 1)):
                a, b = i + side - 1, best_position + side - 1
                score, query_count, library_count = _extend_with_gaps(query, library, a, b, step, row)
                alignment[0] += score
                alignment[side] = a + step * (query_count - 1)
                alignment[side + 2] = b + step * (library_count - 1)
            count += 1
            if alignment[0] >= 2 * MIN_SCORE:
                covered_until, covering_score = alignment[2], best_score
    return alignments[:count]


@register_jitable
def _extend_without_gaps(query: Codes, library: Codes, i: int, j: int, step: int) -> int:
    score = best = 0
    while 0 <= i < len(query) and library[j] != _SEPARATOR and score > best - _UNGAPPED_DROP:
        score += MATCH_SCORE if query[i] == library[j] else MISMATCH_SCORE
        best, i, j = max(best, score), i + step, j + step
    return best


@register_jitable
def _extend_with_gaps(
    query: Codes, library: Codes, i: int, j: int, step: int, row: Indices
) -> tuple[int, int, int]:
    """Return the best score of a banded alignment from ``(i, j)``, and its length in either sequence."""
    for k in range(len(row)):
        row[k] = 0 if k == _BAND_RADIUS else _NO_SCORE
    best, row_best, distance = (0, 0, 0), 0, 0
    while 0 <= i + step * distance < len(query) and row_best >= best[0] - _GAPPED_DROP:
        row_best = left = _NO_SCORE
        for k in range(len(row) - 1):
            offset = distance + k - _BAND_RADIUS
            if offset < 0 or library[j + step * offset] == _SEPARATOR:
                left = _NO_SCORE
            else:
                is_match = library[j + step * offset] == query[i + step * distance]
                diagonal = row[k] + (MATCH_SCORE if is_match else MISMATCH_SCORE)
                left = max(diagonal, max(row[k + 1], left) + GAP_SCORE)
            row[k], row_best = left, max(row_best, left)
            if left > best[0]:
                best = left, distance + 1, offset + 1
        distance += 1
    return best
