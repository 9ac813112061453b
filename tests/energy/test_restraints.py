"""Constraints and pair rules in the partition function."""

import numpy as np
import pytest

from knotfold_tool.core.evidence import Evidence
from knotfold_tool.core.molecule import Molecule, PairRules
from knotfold_tool.core.request import FoldRequest
from knotfold_tool.energy.partition import compute_pair_probabilities
from knotfold_tool.energy.restraints import build_restraints
from knotfold_tool.models.registry import load_model

# Bases 10 to 13 pair downstream when unconstrained, and can pair upstream instead.
SEQUENCE = "AGGCAAAAAAGCCCAGAAAUGGGCA"
MOLECULES = [Molecule(SEQUENCE), Molecule(SEQUENCE, (7,)), Molecule(SEQUENCE, circular=True)]


def fold(molecule, evidence=None, rules=None):
    request = FoldRequest(molecule, evidence or Evidence(), rules or PairRules())
    return compute_pair_probabilities(molecule.codes, load_model().factors[-1], build_restraints(request))


@pytest.mark.parametrize("molecule", MOLECULES)
def test_closing_base_pairs_upstream(molecule):
    assert fold(molecule)[11].sum() < 0.5
    assert fold(molecule, Evidence(forced_closing=[11]))[11].sum() > 0.9


@pytest.mark.parametrize("molecule", MOLECULES)
def test_opening_base_pairs_downstream(molecule):
    assert fold(molecule)[:, 2].sum() < 0.5
    assert fold(molecule, Evidence(forced_opening=[2]))[:, 2].sum() > 0.9


@pytest.mark.parametrize("molecule", MOLECULES)
def test_base_without_a_specified_partner_pairs(molecule):
    probabilities = fold(molecule, Evidence(forced_paired=[2]))
    assert probabilities[2].sum() + probabilities[:, 2].sum() > 0.9


@pytest.mark.parametrize("molecule", MOLECULES)
def test_forced_pairs_form_and_forced_unpaired_bases_do_not_pair(molecule):
    probabilities = fold(molecule, Evidence(forced_pairs=[(2, 11), (3, 10)], forced_unpaired=[21]))
    assert probabilities[[11, 10], [2, 3]].min() > 0.9
    assert not probabilities[21].any()
    assert not probabilities[:, 21].any()


@pytest.mark.parametrize("molecule", MOLECULES)
def test_probable_pairs_follow_the_pair_rules(molecule):
    rules = PairRules(min_hairpin=5, max_span=9, lone_pairs=True)
    pairs = np.argwhere(fold(molecule, rules=rules).T)
    assert len(pairs)
    assert molecule.mask_allowed_pairs(pairs, rules).all()
