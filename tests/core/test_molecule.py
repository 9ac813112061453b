from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pair_matrices import CANONICAL

from knotfold_tool.core.errors import InputError
from knotfold_tool.core.molecule import Molecule, PairRules, join_strands, split_strands

strands = st.text("ACGUN", min_size=1, max_size=12)
pair_rules = st.builds(
    PairRules,
    st.sampled_from(["any", "canonical"]),
    st.integers(0, 4),
    st.booleans(),
    st.none() | st.integers(3, 9),
)


def list_allowed_pairs(molecule, rules):
    pairs = np.array(list(combinations(range(len(molecule)), 2)), dtype=np.int64).reshape(-1, 2)
    return set(map(tuple, pairs[molecule.mask_allowed_pairs(pairs, rules)].tolist()))


@settings(max_examples=200)
@given(st.lists(strands, min_size=1, max_size=3), st.booleans(), pair_rules)
def test_allowed_pairs_match_their_definition(parts, circular, rules):
    circular &= len(parts) == 1 and rules.min_hairpin > 0
    molecule = Molecule(*split_strands("&".join(parts)), circular)
    sequence, length = molecule.sequence, len(molecule)
    strand_of = [index for index, part in enumerate(parts) for _ in part]
    bonds = {(i, i + 1) for i in range(length - 1) if strand_of[i] == strand_of[i + 1]}
    bonds |= {(length - 1, 0)} if circular else set()

    def is_pairable(i, j):
        distance = min(j - i, length - (j - i)) if circular else j - i
        fits = strand_of[i] != strand_of[j] or rules.min_hairpin < distance <= (rules.max_span or length)
        return fits and (rules.pairs == "any" or sequence[i] + sequence[j] in CANONICAL)

    expected = {pair for pair in combinations(range(length), 2) if is_pairable(*pair)}
    if not rules.lone_pairs:
        stacks = [(tuple(sorted((a, d))), tuple(sorted((b, c)))) for a, b in bonds for c, d in bonds]
        stacks = [stack for stack in stacks if set(stack) <= expected and stack[0] != stack[1]]
        expected = {pair for stack in stacks for pair in stack}
    assert list_allowed_pairs(molecule, rules) == expected


def test_default_rules_allow_only_stackable_canonical_pairs():
    assert list_allowed_pairs(Molecule("GGAAACC"), PairRules()) == {(0, 6), (1, 5)}
    assert list_allowed_pairs(Molecule("GAAAAAC"), PairRules()) == set()


@given(st.lists(strands, min_size=1, max_size=4))
def test_join_strands_inverts_split_strands(parts):
    assert join_strands(*split_strands("&".join(parts))) == "&".join(parts)


@pytest.mark.parametrize(
    ("strand_starts", "circular", "message"),
    [((0,), False, "empty"), ((4,), False, "empty"), ((2, 2), False, "empty"), ((2,), True, "single strand")],
)
def test_invalid_strands_are_rejected(strand_starts, circular, message):
    with pytest.raises(InputError, match=message):
        Molecule("ACGU", strand_starts, circular)
