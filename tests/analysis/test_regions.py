import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from random_structures import build_structure

from knotfold_tool.analysis.regions import compute_windowed_median, find_regions
from knotfold_tool.core.errors import InputError

HAIRPIN = "(" * 18 + "...." + ")" * 18
STRUCTURE = build_structure(HAIRPIN * 15)


def create_profile(*low_ranges, length=600):
    """Return values that are distinct and high, except in ``low_ranges``."""
    values = 1 + np.arange(length) % 7 / 10 + np.linspace(0, 1e-3, length)
    for start, stop in low_ranges:
        values[start:stop] = 0
    return values


def find_bounds(*arguments, **options):
    return [(region.start, region.stop) for region in find_regions(*arguments, **options)]


@given(st.lists(st.floats(-5, 5) | st.just(np.nan), min_size=1, max_size=30), st.integers(1, 9))
def test_windowed_median_matches_nanmedian(values, window):
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        expected = [
            np.nanmedian(values[max(index - window // 2, 0) : index + (window + 1) // 2])
            for index in range(len(values))
        ]
    np.testing.assert_allclose(compute_windowed_median(values, window), expected)


def test_a_region_needs_both_low_entropy_and_low_reactivity():
    entropy, reactivity = create_profile((0, 320)), create_profile((200, 600))
    assert find_bounds(STRUCTURE, entropy, reactivity) == [(200, 320)]


def test_regions_are_extended_to_complete_their_helices():
    assert find_bounds(STRUCTURE, create_profile((0, 310)), create_profile((210, 600))) == [(200, 320)]


def test_short_runs_are_dropped():
    assert find_bounds(STRUCTURE, create_profile((0, 310)), create_profile((280, 600))) == []


def test_without_reactivities_an_unpaired_stretch_is_not_a_region():
    structure = build_structure(HAIRPIN * 3 + "." * 360 + HAIRPIN * 3)
    regions = find_regions(structure, np.zeros(600))
    assert [(region.label, region.start, region.stop) for region in regions] == [
        ("R1", 0, 120),
        ("R2", 480, 600),
    ]
    assert regions[0].median_entropy == 0 and np.isnan(regions[0].median_reactivity)


def test_invalid_profiles():
    with pytest.raises(InputError, match="`entropy` is required"):
        find_regions(STRUCTURE)
    with pytest.raises(InputError, match=r"`reactivity` has shape \(3,\), expected \(600,\)"):
        find_regions(STRUCTURE, np.zeros(600), [0, 1, 2])
