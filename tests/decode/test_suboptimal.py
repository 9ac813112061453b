import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pair_matrices import build_matrix, build_stem, count_max_partners, find_lone_pairs, stem_matrices

from knotfold_tool.core.evidence import NO_EVIDENCE, Evidence
from knotfold_tool.core.molecule import Molecule
from knotfold_tool.core.probabilities import PairProbabilities
from knotfold_tool.core.request import FoldRequest
from knotfold_tool.decode import Decoding
from knotfold_tool.decode.settings import DECODERS
from knotfold_tool.prediction.result import decode_record


def decode_alternatives(matrix, decoding, count, evidence=NO_EVIDENCE):
    """Return the pair sets and the potentials of the best structure and its alternatives."""
    request = FoldRequest(Molecule("A" * len(matrix)), evidence)
    best = decode_record(request, PairProbabilities.from_matrix(matrix), decoding, suboptimal=count)
    predictions = [best, *best.suboptimal]
    return [set(map(tuple, each.pairs.tolist())) for each in predictions], [p.potential for p in predictions]


@pytest.mark.parametrize("decoder", DECODERS)
def test_alternatives_swap_add_and_remove_whole_stems(decoder):
    main, competing = build_stem(0, 20, 5, 0.55), build_stem(0, 30, 5, 0.45)
    strong, weak = build_stem(40, 60, 4, 0.99), build_stem(70, 90, 4, 0.1)
    structures, _ = decode_alternatives(
        build_matrix(91, main | competing | strong | weak), Decoding(decoder), 3
    )
    expected = [main | strong, competing | strong, main | strong | weak, competing | strong | weak]
    assert structures == list(map(set, expected))


def test_stem_that_excludes_the_best_structure_is_an_alternative_and_not_a_pseudoknot():
    weaker, stronger = build_stem(0, 20, 4, 0.4), build_stem(8, 30, 4, 0.55)
    structures, _ = decode_alternatives(build_matrix(31, weaker | stronger), Decoding(lone_pairs=False), 5)
    assert structures == [set(stronger), set(weaker)]


@settings(max_examples=150)
@given(stem_matrices(min_length=30), st.booleans())
def test_alternatives_are_valid_ordered_and_differ_by_a_stem(rna, lone_pairs):
    evidence = Evidence(forced_pairs=[(3, 25)], forced_unpaired=[10])
    structures, potentials = decode_alternatives(rna[1], Decoding(lone_pairs=lone_pairs), 4, evidence)
    assert all(np.diff(potentials) > -1e-9)
    for pairs in structures:
        assert count_max_partners(list(pairs)) == 1 and (3, 25) in pairs and 10 not in np.ravel(list(pairs))
        assert lone_pairs or set(find_lone_pairs(pairs)) <= {(3, 25)}
    for first, second in itertools.combinations(structures, 2):
        assert any(set(build_stem(i, j, 3, 1)) <= first ^ second for i, j in first ^ second)
