from random_structures import build_structure

from knotfold_tool.analysis.simplify import simplify
from knotfold_tool.core.structure import Structure


def test_pseudoknots_are_removed_last_so_that_most_pairs_are_kept():
    structure = build_structure("(((.[[.)))..]]", "GAAAGGAAACAACC", scores={"potential": -3.0})
    simplified = simplify(structure, remove_pseudoknots=True, remove_noncanonical=True)
    assert simplified.dot_bracket == "....((......))"
    assert simplified.scores == {}
    assert simplify(structure).scores == {"potential": -3.0}


def test_min_hairpin_applies_across_an_origin_but_not_across_a_nick():
    assert simplify(build_structure("(((.)))"), min_hairpin=3).dot_bracket == "((...))"
    assert simplify(build_structure("((()))", strand_starts=(3,)), min_hairpin=3).dot_bracket == "(((&)))"
    assert simplify(build_structure("(((...))).", circular=True), min_hairpin=3).dot_bracket == ".((...)).."


def test_triple_keeps_its_stacked_canonical_pair():
    structure = Structure("triple", "AGGAAACCAU", [[0, 6], [1, 7], [2, 6]])
    assert simplify(structure, remove_triples=True).dot_bracket == ".((...)).."
