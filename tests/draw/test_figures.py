import io
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from matplotlib.colors import to_hex, to_rgb
from matplotlib.image import imread
from random_structures import structures

from knotfold_tool.core.alignment import Alignment, build_consensus_structure
from knotfold_tool.core.errors import InputError
from knotfold_tool.core.probabilities import PairProbabilities
from knotfold_tool.core.structure import Structure
from knotfold_tool.draw import (
    coloring,
    colors,
    draw_arcs,
    draw_dotplot,
    draw_layout,
    draw_overview,
    draw_variants,
    render_svg,
    save_figure,
)
from knotfold_tool.draw.saving import write_figures
from knotfold_tool.draw.view import resolve_view

STRUCTURE_DRAWINGS = [draw_layout, draw_arcs, draw_dotplot, draw_overview]


def build_structure(dot_bracket, **fields):
    sequence = dot_bracket.translate(str.maketrans("()[].", "GCGCA"))
    structure = Structure.from_dot_bracket(sequence, dot_bracket)
    return replace(structure, **{"probabilities": np.full(len(structure.pairs), 0.9)} | fields)


def build_probabilities(structure):
    return PairProbabilities(
        len(structure.sequence), structure.pairs, structure.probabilities, structure.probabilities
    )


def render_figure(figure):
    stream = io.BytesIO()
    write_figures([figure], stream, "svg")
    return stream.getvalue().decode()


def list_texts(figure):
    return [element.text for element in ElementTree.fromstring(render_figure(figure)).findall(".//{*}text")]


@settings(max_examples=8)
@given(structures(triples=True))
def test_any_structure_fits_its_page(structure):
    structure = replace(structure, probabilities=np.linspace(0, 1, len(structure.pairs)))
    for draw in STRUCTURE_DRAWINGS:
        stream = io.BytesIO()
        write_figures([draw(structure, offset=99_990)], stream, "png", 40)
        pixels = imread(io.BytesIO(stream.getvalue()))
        assert pixels.min() < 0.9
        assert pixels[[0, -1]].min() == pixels[:, [0, -1]].min() == 1


@pytest.mark.parametrize("draw", STRUCTURE_DRAWINGS)
def test_region_offset_highlights_and_shape_scale_apply_to_every_drawing(draw):
    structure = build_structure("((((....))))..." * 8, reactivity=np.tile([0.1, 0.5, 1.2], 40))
    options = {"color_by": "reactivity"} if draw in (draw_layout, draw_arcs) else {}
    figure = draw(
        structure, region=(1033, 1075), offset=1000, highlights=[(1040, 1045, "_site $1$")], **options
    )
    texts = list_texts(figure)
    numbers = [int(text) for text in texts if text.isdigit() and len(text) > 1]
    assert 1050 in numbers
    assert all(1033 <= number <= 1075 for number in numbers)
    assert "_site $1$" in texts
    svg = render_figure(figure)
    assert all(color in svg for color in (*colors.SHAPE_COLORS, "#ffe14d"))


def test_every_nucleotide_of_a_region_is_editable_svg_text():
    structure = Structure.from_dot_bracket("GGGACUUCGGUCCC", "(((((....)))))")
    texts = list_texts(draw_layout(structure, region=(2, 12)))
    assert "".join(text for text in texts if text in "ACGU") == "GGACUUCGGUC"
    assert {"2 (5′)", "12 (3′)", "Paired outside the region"} <= set(texts)


def test_ranges_are_inclusive_offset_and_clipped():
    view = resolve_view("rna", 50, region=(-15, 500), offset=-20, highlights=[(-19, -17), (1, 3, "AUG")])
    assert (view.start, view.stop) == (4, 50)
    assert [(item.start, item.stop, item.label) for item in view.highlights] == [(20, 23, "AUG")]
    assert [view.format_position(index) for index in view.find_numbered_indices(20)] == ["0", "20"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"region": (8, 3)}, "`region` 8-3 ends before it starts"),
        ({"highlights": [(1, 5)], "offset": 100}, "numbered from 101 to 109"),
        ({"color_by": "support"}, "not the consensus of an alignment"),
        ({"color_by": "size"}, "`color_by` must be"),
        ({"probabilities": build_probabilities(build_structure("(...)"))}, "for 5 nucleotides"),
    ],
)
def test_invalid_arguments_are_named(options, message):
    with pytest.raises(InputError, match=message):
        draw_layout(build_structure("(((...)))"), **options)


def test_shape_classes_are_fixed_and_unnormalized_profiles_get_a_relative_scale():
    values = np.array([-0.2, 0.39, 0.4, 0.84, 0.85, 4.0, np.nan])
    low, medium, high = colors.SHAPE_COLORS
    fills = colors.create_reactivity_scale(values, "auto").map_values(values)
    assert list(map(to_hex, fills)) == [low, low, medium, medium, high, high, colors.NO_DATA]
    assert colors.create_reactivity_scale(values / 100, "auto").norm.vmax < 0.04
    assert to_hex(colors.create_reactivity_scale(values / 100, "shape").map_values(values / 100)[5]) == low


@pytest.mark.parametrize("color_by", ["auto", "probability", "confidence"])
def test_nucleotides_show_the_probability_of_their_pair_or_of_being_unpaired(color_by):
    table = PairProbabilities(5, np.array([[0, 4], [1, 4]]), np.array([0.7, 0.2]), np.zeros(2))
    result = coloring.compute_coloring(build_structure("(...)"), color_by, table)
    np.testing.assert_array_equal(result.fills, result.scale.map_values(np.array([0.7, 0.8, 1, 1, 0.7])))
    assert result.scale.label.startswith("Pair probability")


def test_a_consensus_is_colored_by_support():
    rows = ("GGGGAAACCCC", "AGGGAAACCUU", "GGGGAAAACCC")
    pairs = np.array([[0, 10], [1, 9], [2, 8], [3, 7]])
    consensus = build_consensus_structure("family", Alignment(("a", "b", "c"), rows), pairs)
    fills = coloring.compute_coloring(consensus, "auto").fills
    assert list(map(to_hex, fills[:3])) == [coloring.COVARYING, coloring.COMPATIBLE, coloring.CONSERVED]
    assert (fills[3, :3] > fills[2, :3]).all()
    assert "Covarying" in list_texts(draw_layout(consensus))


def test_arcs_show_which_pairs_the_reference_shares():
    predicted, reference = (
        Structure.from_dot_bracket("G" * 10, text) for text in ("(..(...).)", "((......))")
    )
    figure = draw_arcs(predicted, reference)
    upper, lower = (arcs.get_colors()[:, :3].tolist() for arcs in figure.axes[0].collections[:2])
    assert upper == [list(to_rgb(color)) for color in (colors.NESTED, colors.EXTRA)]
    assert lower == [list(to_rgb(color)) for color in (colors.NESTED, colors.GRAY)]


def test_each_strand_has_two_labelled_ends_and_a_circle_has_none():
    dimer = build_structure("..((((&))))..")
    texts = list_texts(draw_layout(dimer))
    assert texts.count("5′") == texts.count("3′") == 2
    assert {"Intermolecular pair", "Strand 2"} <= set(texts)
    assert "Strand break" in list_texts(draw_arcs(dimer))
    circle = build_structure("..((((...))))..", circular=True)
    assert not {"5′", "3′"} & set(list_texts(draw_layout(circle)))
    assert "seq1 (circular)" in list_texts(draw_arcs(circle))


def test_the_overview_shades_the_region_of_low_reactivity_and_entropy():
    reactivity = np.r_[np.ones(500), np.zeros(200), np.ones(500)] + np.linspace(0, 0.1, 1200) % 0.01
    structure = build_structure("." * 500 + "((((((((....))))))))" * 10 + "." * 500, reactivity=reactivity)
    noise = np.array([(i, i + 5) for i in (*range(490), *range(705, 1190))])
    values = np.r_[np.ones(len(structure.pairs)), np.full(len(noise), 0.2)]
    figure = draw_overview(
        structure, PairProbabilities(1200, np.vstack((structure.pairs, noise)), values, values)
    )
    panels = figure.axes[0].child_axes
    assert len(panels) == 4
    assert any(span.get_x() < 540 and span.get_x() + span.get_width() > 660 for span in panels[0].patches)
    assert [len(arcs.get_paths()) for arcs in panels[2].collections] == [0, len(noise), 0, 10]


def test_a_long_overview_wraps_into_rows():
    figure = draw_overview(build_structure("((((....))))...." * 1250, probabilities=None))
    limits = [axes.get_xlim() for axes in figure.axes[0].child_axes]
    assert limits == [(-0.5, 6666.5), (6666.5, 13333.5), (13333.5, 19999.5)]


def test_the_heat_map_has_a_cell_for_each_variant(caplog):
    distances = {"C3G": 4.0, "G4T": 0.0, "5del": 1.0, "4_5del": 2.0, "3_4insAC": 3.0, "C3G+G4C": 0.5}
    figure = draw_variants(distances, "rna")
    cells = figure.axes[0].collections[0].get_array()
    lightness = cells[..., :3].sum(axis=2)
    assert cells.shape == (6, 3, 4)
    assert lightness[2, 0] < lightness[5, 0] < lightness[4, 1] == lightness[4, 2] < lightness[3, 1]
    assert lightness[1, 0] == lightness[2, 1] == 3
    assert to_hex(cells[0, 0].data) == colors.NO_DATA
    assert "'C3G+G4C'" in caplog.text


def test_distant_variants_get_adjacent_numbered_columns():
    figure = draw_variants({"C241U": 1.0, "A23403G": 2.0})
    assert figure.axes[0].collections[0].get_array().shape == (4, 2, 4)
    assert {"241", "23,403"} <= set(list_texts(figure))


def test_a_title_is_plain_text_and_an_image_is_reproducible(tmp_path):
    name = r"$\nonsense{$ <b> -- &"
    for file_name in ("a.svg", "b.svg"):
        save_figure(draw_layout(build_structure("(...)", name=name)), tmp_path / file_name)
    assert (tmp_path / "a.svg").read_bytes() == (tmp_path / "b.svg").read_bytes()
    assert name in [element.text for element in ElementTree.parse(tmp_path / "a.svg").findall(".//{*}text")]


def test_notebooks_get_svg_for_all_but_huge_structures():
    assert ElementTree.fromstring(render_svg(build_structure("(((...)))"))).tag.endswith("svg")
    assert render_svg(build_structure("." * 50_001)) is None
