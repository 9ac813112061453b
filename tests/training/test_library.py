"""The locator's library."""

import numpy as np

from knotfold_tool.models.hybrid.locator import Locator
from knotfold_tool.training.data.corpus import Record
from knotfold_tool.training.data.samples import Sample
from knotfold_tool.training.fitting.library import build_library


def create_family(seed):
    """Return an ancestor, and descendants that each differ from it at about 5% of the bases."""
    rng = np.random.default_rng(seed)
    ancestor = rng.integers(0, 4, 120)
    members = np.where(rng.random((20, 120)) < 0.07, rng.integers(0, 4, (20, 120)), ancestor)
    return ancestor.tolist(), [
        Record(Sample.create_background(codes), "x", f"family{seed}") for codes in members
    ]


def list_entries(library):
    return [codes.tolist() for codes in Locator(library).list_sequences()]


def test_each_family_is_reduced_to_its_consensus():
    (first, first_records), (second, second_records) = create_family(0), create_family(1)
    assert sorted(list_entries(build_library(first_records + second_records))) == sorted([first, second])


def test_initial_entries_are_kept_and_not_repeated():
    (first, first_records), (second, second_records) = create_family(0), create_family(1)
    initial = build_library(first_records)
    for records in (second_records, first_records + second_records):
        assert list_entries(build_library(records, initial=initial)) == [first, second]
