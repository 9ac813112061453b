import csv

import pytest
from hypothesis import given
from random_structures import build_structure, structures

from knotfold_tool.analysis.annotation import annotate, count_intermolecular_pairs
from knotfold_tool.core.structure import Structure

KNOT = ">k\nAGGGAGCAACCCAAGC\n.(((.[[..)))..]]\n"


def select_columns(text, *names):
    return [tuple(row[name] for name in names) for row in csv.DictReader(text.splitlines(), delimiter="\t")]


def test_loop_types():
    brackets = ".((.(.((...)))..(..(...).)))."
    letters = [""] * len(brackets)
    for element in annotate(build_structure(brackets)).elements:
        for base in (base for strand in element.strands for base in strand):
            letters[base] = element.label[0]
    assert "".join(letters) == "ESSMSBSSHHHSSSMMSIISHHHSISSSE"


def test_element_base_and_pseudoknot_tables(cli, save, tmp_path):
    result = cli(
        "annotate", save(KNOT), "-o", "-", "--bases", tmp_path / "b", "--pseudoknots", tmp_path / "k"
    )
    assert select_columns(
        result.out, "element", "type", "positions", "sequence", "closing_pairs", "knot_type"
    ) == [
        ("S1", "stem", "2..4,10..12", "GGG,CCC", "", "H"),
        ("P1", "pseudoknot_stem", "6..7,15..16", "GC,GC", "", "H"),
        ("E1", "exterior", "1..1,13..16", "A,AAGC", "(2,12)", ""),
        ("H1", "hairpin", "5..9", "AGCAA", "(4,10)", ""),
    ]
    bases = select_columns(
        (tmp_path / "b").read_text(), "position", "base", "partner", "stem", "pair_class", "loop"
    )
    assert (len(bases), bases[3:6]) == (
        16,
        [
            ("4", "G", "10", "S1", "crossing", ""),
            ("5", "A", "0", "", "", "H1"),
            ("6", "G", "16", "P1", "pseudoknotted", "H1"),
        ],
    )
    assert (tmp_path / "k").read_text().splitlines()[1:] == [
        "k\tPK1\tH\t2\t16\t2..4,6..7,10..12,15..16\t5\t2\tS1,P1\t\t3,2"
    ]
    assert cli("annotate", save(KNOT)).out == result.out


def test_a_base_in_a_triple_lists_both_partners(cli, save):
    result = cli("annotate", save("id\tsequence\tpairs\nt\tAGGAAACCAU\t1-7,2-8,3-7\n"), "--bases", "-")
    assert select_columns(result.out, "partner", "stem")[6] == ("1;3", "T1;S1")


@given(structures(triples=True))
def test_elements_partition_the_pairs_and_the_nucleotides(structure):
    elements = annotate(structure).elements
    pairs = [list(pair) for element in elements if not element.is_loop for pair in element.pairs]
    assert sorted(pairs) == structure.pairs.tolist()
    nested = [element for element in elements if element.is_loop or element.type == "stem"]
    bases = [base for element in nested for strand in element.strands for base in strand]
    assert sorted(bases) == list(range(len(structure.sequence)))


def list_loops(structure):
    elements = annotate(structure).elements
    return [
        (loop.type, [(strand.start, strand.stop) for strand in loop.strands])
        for loop in elements
        if loop.is_loop
    ]


def test_a_loop_with_a_strand_break_is_exterior():
    duplex = Structure.from_dot_bracket("GGAGGAAACCA&AACC", "((.((...)).&..))")
    assert list_loops(duplex) == [("exterior", [(2, 3), (10, 11), (11, 13)]), ("hairpin", [(5, 8)])]
    assert count_intermolecular_pairs(duplex) == 2


@pytest.mark.parametrize(
    ("dot_bracket", "expected"),
    [
        ("..((...)).", ("hairpin", [(9, 10), (0, 2)])),
        (".(...).(...)", ("internal", [(0, 1), (6, 7)])),
        (".(...)(...).", ("bulge", [(11, 12), (0, 1)])),
        ("(...)(...)(...)", ("multiloop", [])),
        ("....", ("exterior", [(0, 4)])),
    ],
)
def test_the_origin_of_a_circle_is_in_a_closed_loop(dot_bracket, expected):
    assert list_loops(build_structure(dot_bracket, circular=True))[0] == expected


def test_pseudoknot_probability_is_that_of_the_weaker_side():
    (knot,) = annotate(build_structure("(((.[[..)))..]]", probabilities=[0.9, 0.8, 1, 0.3, 0.5])).knots
    assert (knot.probability, knot.stem_lengths) == (pytest.approx(0.4), [3, 2])
