from dataclasses import replace

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from knotfold_tool.analysis.simplify import simplify
from knotfold_tool.core.errors import InputError
from knotfold_tool.core.structure import Structure
from knotfold_tool.draw.coordinates import compute_coordinates
from knotfold_tool.draw.coordinates.branch import PAIR_WIDTH
from knotfold_tool.draw.geometry import SpatialIndex
from knotfold_tool.io.reading import read_structures

unpaired_runs = st.integers(0, 6).map(lambda count: "." * count)
hairpins = st.integers(0, 8).map(lambda count: "(" + "." * count + ")")


def join_branches(branches, min_size=1, max_size=4):
    items = st.lists(st.tuples(unpaired_runs, branches), min_size=min_size, max_size=max_size)
    return st.tuples(items, unpaired_runs).map(lambda parts: "".join(map("".join, parts[0])) + parts[1])


def enclose_in_stem(branches):
    return st.builds(
        lambda size, loop: "(" * size + loop + ")" * size, st.integers(1, 7), join_branches(branches)
    )


knot_loops = join_branches(enclose_in_stem(hairpins), min_size=0, max_size=1)
h_type_knots = st.builds(
    lambda a, b, loops: "(" * a + loops[0] + "[" * b + loops[1] + ")" * a + loops[2] + "]" * b,
    st.integers(2, 8),
    st.integers(2, 8),
    st.tuples(knot_loops, knot_loops, knot_loops),
)
nested_structures = join_branches(st.recursive(hairpins, enclose_in_stem, max_leaves=25), max_size=3)
knotted_structures = join_branches(st.recursive(h_type_knots, enclose_in_stem, max_leaves=4), max_size=2)


def build_structure(dot_bracket, circular=False):
    return Structure.from_dot_bracket("A" * len(dot_bracket.replace("&", "")), dot_bracket, circular=circular)


def assert_no_overlap(structure):
    """Assert that no nucleotides touch, that helical pairs have one width, and that no two lines cross."""
    coordinates = compute_coordinates(structure)
    points = coordinates.points
    assert (np.abs(points[:, None] - points) + np.eye(len(points))).min() > 0.8
    rungs = points[structure.pairs[coordinates.is_helical]]
    np.testing.assert_allclose(np.abs(np.diff(rungs)), PAIR_WIDTH, atol=1e-5)
    strands = coordinates.trace_backbone(0, len(points), structure.strand_starts)
    starts, stops = np.vstack([rungs, *(np.column_stack((line[:-1], line[1:])) for line in strands)]).T
    sides = [((end - starts[:, None]) * np.conj(stops - starts)[:, None]).imag for end in (starts, stops)]
    straddles = sides[0] * sides[1] < -1e-6
    assert not (straddles & straddles.T).any()
    return coordinates


@given(nested_structures, st.booleans())
def test_nested_structures_have_no_overlap(dot_bracket, circular):
    assert assert_no_overlap(build_structure(dot_bracket, circular)).is_helical.all()


@settings(max_examples=25, phases=[Phase.generate])  # Shrinking a failure takes minutes.
@given(knotted_structures, st.booleans())
def test_h_type_pseudoknots_are_helices_without_overlap(dot_bracket, circular):
    assert assert_no_overlap(build_structure(dot_bracket, circular)).is_helical.all()


@settings(max_examples=30)
@given(st.one_of(nested_structures, h_type_knots), st.data())
def test_strands_have_no_overlap(dot_bracket, data):
    starts = data.draw(st.sets(st.integers(1, len(dot_bracket) - 1), min_size=1, max_size=3))
    assert_no_overlap(replace(build_structure(dot_bracket), strand_starts=tuple(sorted(starts))))


def test_both_stems_of_an_h_type_pseudoknot_are_straight_and_parallel():
    structure = build_structure("..(((((.[[[[[[)))))........]]]]]]..")
    points = compute_coordinates(structure).points
    rungs = np.diff(points[structure.pairs]).ravel()
    np.testing.assert_allclose(rungs, rungs[0], atol=1e-5)
    for strand in (points[2:7], points[8:19], points[27:33]):
        np.testing.assert_allclose(np.abs(strand[-1] - strand[0]), len(strand) - 1, atol=1e-5)


@pytest.mark.parametrize("dot_bracket", ["((..[[..))..((..]]..))", "((..[[..))" + "." * 300 + "]]"])
def test_kissing_loops_and_long_range_pseudoknots_need_curves(dot_bracket):
    structure = build_structure(dot_bracket)
    assert (assert_no_overlap(structure).is_helical == ~structure.pseudoknotted).all()


@pytest.mark.parametrize("dot_bracket", ["." * 30, "...((((....))))....", "((((....))))..((((....))))..."])
def test_the_ends_of_a_circle_are_adjacent(dot_bracket):
    points = compute_coordinates(build_structure(dot_bracket, circular=True)).points
    assert abs(points[0] - points[-1]) < 1.5


def test_published_structures_have_no_overlap(shared):
    for file_name, step in (("val_long.tsv.gz", 20), ("val_knots.tsv.gz", 25)):
        for structure in list(read_structures(shared / "data" / file_name))[::step]:
            assert_no_overlap(simplify(structure, remove_triples=True))


def test_excessive_nesting_is_refused():
    with pytest.raises(InputError, match="1,001 nested stems"):
        compute_coordinates(build_structure("(." * 1001 + ")" * 1001))


def test_spatial_index_equals_brute_force():
    points, queries = np.random.default_rng(0).uniform(-9, 9, (2, 200, 2)) @ [1, 1j]
    expected = np.argwhere(np.abs(queries[:, None] - points) < 1.3)
    matches = np.column_stack(SpatialIndex(points, 1.3).find_neighbors(queries))
    assert sorted(matches.tolist()) == expected.tolist()
