from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from random_structures import build_structure, structures

from knotfold_tool.core.errors import InputError
from knotfold_tool.core.structure import Structure


def build_crossing_graph(pairs):
    graph = nx.empty_graph(len(pairs))
    for (a, (i, j)), (b, (k, m)) in combinations(enumerate(pairs.tolist()), 2):
        if i < k < j < m:
            graph.add_edge(a, b)
    return graph


@pytest.mark.parametrize(
    ("brackets", "types"),
    [
        ("....", []),
        ("((..((...))..((...))))", []),
        ("((..[[..))..]]", ["H"]),
        ("((.(..[[.(...).[..).))..].]]", ["H"]),
        ("((..[[..))..((..]]..))", ["K"]),
        ("((..[[..{{..))..]]..}}", ["L"]),
        ("((.[[.{{.)).((.]].}}.))", ["M"]),
        ("(.[.).(.].[.).]", ["complex"]),
        ("((..([.)]..((..[[..))..((..]]..))..))", ["H", "K"]),
        ("((..([.)]..[[..))..]]", ["H", "H"]),
    ],
)
def test_knot_types(brackets, types):
    assert [knot.type for knot in build_structure(brackets).topology.knots] == types


def test_a_record_has_the_type_of_its_most_complex_knot():
    assert build_structure("(.[.).(.].)..([.)]").knot_type == "K"
    assert build_structure("(...)").knot_type == "none"


@pytest.mark.parametrize(
    ("brackets", "expected"),
    [
        ("((..[[[..))..]]]", "[[..(((..]]..)))"),
        ("[[..((..]]..))", "((..[[..))..]]"),
        ("ABCDE.abcde", "([{<A.)]}>a"),
    ],
)
def test_the_largest_nested_set_is_round_and_the_5_prime_stem_wins_a_tie(brackets, expected):
    assert build_structure(brackets).dot_bracket == expected


def test_pairs_are_classified_as_free_crossing_or_pseudoknotted():
    masks = build_structure("(.((.[.)).].)").topology.classify_pairs()
    assert [mask.nonzero()[0].tolist() for mask in masks] == [[0], [1, 2], [3]]


@given(structures(triples=True, max_stems=7))
def test_each_level_is_a_largest_nested_set_of_the_remaining_pairs(structure):
    graph, levels = build_crossing_graph(structure.pairs), structure.topology.levels
    for level in np.unique(levels):
        chosen = np.flatnonzero(levels == level).tolist()
        remaining = graph.subgraph(np.flatnonzero(levels >= level).tolist())
        assert graph.subgraph(chosen).number_of_edges() == 0
        assert len(chosen) == nx.max_weight_clique(nx.complement(remaining), weight=None)[1]


@given(structures(triples=True))
def test_knots_are_the_sets_of_pairs_connected_by_crossings(structure):
    expected = [
        sorted(group)
        for group in nx.connected_components(build_crossing_graph(structure.pairs))
        if len(group) > 1
    ]
    assert sorted(knot.rows for knot in structure.topology.knots) == sorted(expected)


def test_more_levels_than_brackets_is_an_error_that_names_other_formats():
    structure = Structure("structure", "G" * 62, np.array([[i, i + 31] for i in range(31)]))
    with pytest.raises(InputError, match=r"31 kinds of bracket.*ct, bpseq"):
        _ = structure.dot_bracket


def test_mutually_crossing_pairs_have_one_level_each_up_to_the_limit():
    def compute_levels(count):
        return Structure("x", "G" * 2 * count, [(i, i + count) for i in range(count)]).topology.levels

    assert compute_levels(200).tolist() == list(range(200))
    with pytest.raises(InputError, match="3,000 stems has too many crossings"):
        compute_levels(3000)


def test_long_chain_of_pseudoknots_is_within_the_limit():
    chain = Structure("chain", "G" * 20_002, [(2 * i, 2 * i + 3) for i in range(10_000)])
    assert chain.topology.levels.tolist() == [0, 1] * 5000
