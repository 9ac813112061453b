import numpy as np
import pytest

from knotfold_tool.core.errors import InputError, InputWarning
from knotfold_tool.core.evidence import Evidence
from knotfold_tool.core.molecule import Molecule

MOLECULE = Molecule("GGACAUACCC")
PROFILE = [0.1, 0, 0.9, 1.4, 1.1, 0.8, 0.7, 0.1, 0, 0]


def test_missing_values_become_nan_without_changing_the_input():
    values = np.array([0.5, -999, -0.2, np.nan])
    np.testing.assert_array_equal(Evidence(shape=values).shape, [0.5, np.nan, -0.2, np.nan])
    assert values[1] == -999


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"forced_pairs": [(0, 9), (4, 9)]}, "base 10 is forced into two pairs"),
        ({"forced_pairs": [(0, 9)], "forced_unpaired": [9]}, "base 10 is forced both paired and unpaired"),
        ({"forced_paired": [2], "forced_unpaired": [2]}, "base 3 is forced both paired and unpaired"),
        ({"forced_opening": [2], "forced_closing": [2]}, "base 3 has more than one constraint"),
        ({"forced_unpaired": [-1]}, "negative index -1"),
        ({"forced_unpaired": [True, False]}, "`forced_unpaired` must contain zero-based integer"),
        ({"shape": [np.inf]}, "infinite"),
        ({"dms": [[0.1, 0.2]]}, "`dms` must be one-dimensional"),
        ({"shape": "profile.shape"}, "`shape` must contain one number per nucleotide"),
    ],
)
def test_invalid_field_is_rejected_on_construction(fields, message):
    with pytest.raises(InputError, match=message):
        Evidence(**fields)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"forced_pairs": [(0, 2)]}, "pair 1-3 closes a loop"),
        ({"forced_paired": [10]}, "base 11, but the sequence has 10"),
        ({"shape": [0.1] * 9}, "9 SHAPE reactivities for 10 bases"),
    ],
)
def test_evidence_must_fit_the_molecule(fields, message):
    with pytest.raises(InputError, match=message):
        Evidence(**fields).validate(MOLECULE)


def test_forced_pair_needs_a_loop_across_an_origin_but_not_across_a_nick():
    evidence = Evidence(forced_pairs=[(0, 9), (4, 5)])
    assert evidence.select_usable(Molecule(MOLECULE.sequence, (5,)), "x").kinds == ["constraints"]
    with pytest.raises(InputError, match="pair 1-10 closes a loop"):
        evidence.validate(Molecule(MOLECULE.sequence, circular=True))


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"shape": [0] * 10}, "SHAPE profile is ignored: it has no value above zero"),
        ({"shape": PROFILE[:4] + [-999] * 6}, "it has 4 measured values, and at least 5"),
        ({"dms": PROFILE[:7] + [-999] * 3}, "DMS profile is ignored: it has 4 measured values at A and C"),
        ({"dms": [1, 1] + [0] * 8}, "no value above zero at A and C"),
    ],
)
def test_unusable_profile_is_removed_with_a_warning(fields, message):
    with pytest.warns(InputWarning, match=f"record 'rna': .*{message}"):
        usable = Evidence(**fields).select_usable(MOLECULE, "rna")
    assert usable.kinds == [] and not usable.has_reactivities


def test_usable_profiles_are_kept_and_dms_is_limited_to_a_and_c():
    usable = Evidence(PROFILE, PROFILE, forced_closing=[9]).select_usable(MOLECULE, "rna")
    assert usable.kinds == ["shape", "dms", "constraints"] and usable.shape.tolist() == PROFILE
    assert np.flatnonzero(np.isnan(usable.dms)).tolist() == [0, 1, 5]
