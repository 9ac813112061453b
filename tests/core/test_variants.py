"""The notation of variants, and their application to molecules."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from knotfold_tool import InputError
from knotfold_tool.core.molecule import Molecule, join_strands
from knotfold_tool.core.variants import parse_variant

COMPLEX = Molecule("ACGUACGU", (4,))


@pytest.mark.parametrize(
    "text, notation, sequence, sources",
    [
        ("g3t", "G3U", "ACUU&ACGU", range(8)),
        ("n.3G>A", "G3A", "ACAU&ACGU", range(8)),
        ("U8A - A1U", "A1U+U8A", "UCGU&ACGA", range(8)),
        ("2delC", "2del", "AGU&ACGU", [0, 2, 3, 4, 5, 6, 7]),
        ("4_6del", "4_6del", "ACG&GU", [0, 1, 2, 6, 7]),
        ("5del", "5del", "ACGU&CGU", [0, 1, 2, 3, 5, 6, 7]),
        ("4_5insGG", "4_5insGG", "ACGUGG&ACGU", [0, 1, 2, 3, -1, -1, 4, 5, 6, 7]),
        ("0_1insG+8_9insC", "0_1insG+8_9insC", "GACGU&ACGUC", [-1, *range(8), -1]),
        ("2_3delinsAAA", "2_3delinsAAA", "AAAAU&ACGU", [0, 1, 2, -1, 3, 4, 5, 6, 7]),
    ],
)
def test_variant_is_parsed_and_applied(text, notation, sequence, sources):
    variant = parse_variant(text)
    variant.validate(COMPLEX)
    molecule, actual_sources = variant.apply(COMPLEX)
    assert str(variant) == notation
    assert join_strands(molecule.sequence, molecule.strand_starts) == sequence
    assert actual_sources.tolist() == list(sources)


@pytest.mark.parametrize(
    "text, message",
    [
        *((text, "is not a variant") for text in ("", "A0G", "3G", "5_3del", "3_5insA", "c.3G>A", "G3X")),
        ("G3A+2_4del", "overlap"),
        ("2_3insA+2_3insC", "overlap"),
        ("A3C", "has 'G' at position 3, not 'A'"),
        ("2_3delCC", "has 'CG' at position 2"),
        ("9del", "exceeds the sequence length"),
        ("5_8del", "whole strand"),
    ],
)
def test_invalid_variant_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        parse_variant(text).validate(COMPLEX)


@given(st.integers(1, 8), st.integers(0, 3), st.text("ACGU", max_size=4))
def test_replacement_equals_slicing(first, extra_count, bases):
    molecule = Molecule("ACGU" * 3)
    variant = parse_variant(f"{first}_{first + extra_count}del" + (bases and f"ins{bases}"))
    changed, sources = variant.apply(molecule)
    assert (
        changed.sequence == molecule.sequence[: first - 1] + bases + molecule.sequence[first + extra_count :]
    )
    assert len(sources) == len(changed) and parse_variant(str(variant)) == variant
