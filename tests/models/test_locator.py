"""The search for familiar stretches."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from knotfold_tool.core.alphabet import N
from knotfold_tool.models.hybrid.locator import Locator, serialize_library


def create_codes(length, seed):
    return np.random.default_rng(seed).integers(0, 4, length).astype(np.uint8)


ENTRIES = [create_codes(length, seed) for seed, length in enumerate([80, 123, 61, 1500])]
LOCATOR = Locator(serialize_library(ENTRIES))


@given(st.lists(st.integers(1, 40), min_size=1, max_size=5))
def test_library_round_trip(lengths):
    entries = [create_codes(length, seed) for seed, length in enumerate(lengths)]
    restored = Locator(serialize_library(entries)).list_sequences()
    assert [codes.tolist() for codes in restored] == [codes.tolist() for codes in entries]


def test_truncated_library_is_refused():
    with pytest.raises(ValueError, match="lengths do not match"):
        Locator(serialize_library(ENTRIES)[:-1])


@given(st.integers(0, 3), st.integers(0, 300), st.integers(0, 300))
def test_exact_copy_is_found_with_its_bounds(entry, upstream_length, downstream_length):
    parts = create_codes(upstream_length, 10), ENTRIES[entry], create_codes(downstream_length, 11)
    length = len(ENTRIES[entry])
    assert LOCATOR.find_hits(np.concatenate(parts))[0] == (
        2 * length,
        entry,
        upstream_length,
        upstream_length + length,
    )


def test_homolog_with_substitutions_and_an_insertion_is_found_whole():
    homolog = ENTRIES[1].copy()
    substituted = np.r_[3:40:5, 62:120:4]
    homolog[substituted] = (homolog[substituted] + 1) % 4
    query = np.concatenate(
        [create_codes(200, 10), homolog[:90], create_codes(3, 12), homolog[90:], create_codes(200, 11)]
    )
    [hit] = LOCATOR.find_hits(query)
    assert (hit.entry, hit.start, hit.stop) == (1, 200, 326)


def test_bounds_of_a_fragment_lie_outside_the_query():
    assert LOCATOR.find_hits(ENTRIES[3][500:700])[0][2:] == (-500, 1000)


def test_each_tandem_copy_is_found():
    assert {hit.start for hit in LOCATOR.find_hits(np.tile(ENTRIES[0], 3))} == {0, 80, 160}


@pytest.mark.parametrize(
    "query", [create_codes(5000, 10), np.full(200, N, np.uint8), create_codes(0, 0)], ids=len
)
def test_unrelated_sequence_has_no_hit(query):
    assert LOCATOR.find_hits(query) == []
