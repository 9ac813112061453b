import pytest
from format_samples import (
    BRACKETS,
    DBN,
    KNOT_FIELDS,
    SEQUENCE,
    assert_rejected,
    format_file,
    read_fields,
)
from hypothesis import given
from random_structures import structures

from knotfold_tool.io.reading import read_sequences, read_structures

DIALECTS = {
    "dbn with an energy": f">knot\n{SEQUENCE}\n{BRACKETS} ( -3.20)\n",
    "dbn with an energy and no space": f">knot\n{SEQUENCE}\n{BRACKETS}(-3.20)\n",
    "dbn with a bare score": f">knot\n{SEQUENCE}\n{BRACKETS}\t12.5\n",
    "dbn with settings": f">knot\n{SEQUENCE}\n{BRACKETS} (g=1,th=0.5,e=-3)\n",
    "dbn with a remark": f">knot\n{SEQUENCE}\n{BRACKETS} best\n",
    "dbn with ensemble lines": f"{DBN}(((,||..)))..,, [-4.10]\n(((.....))).... {{ -3.20 d=1.5}}\n"
    " frequency of mfe structure in ensemble 0.4; ensemble diversity 2.1\n",
    "dbn wrapped": ">knot\nGGGAGCAA\nCCCAAGC\n(((.[[..\n)))..]]\n",
    "dbn wrapped before an angle bracket": ">knot\nGGGAGCAA\nCCCAAGC\n<<<.AA..\n>>>..aa\n",
    "dbn with letters only": f">knot\n{SEQUENCE}\nAAA.BB..aaa..bb\n",
    "dbn in WUSS": f">knot\n{SEQUENCE}\n<<<_AA__>>>::aa\n",
    "dbn in lower-case DNA with spaces": ">knot\ngggag caacc caagc\n(((.[ [..)) )..]]\n",
    "dbn with gaps that the structure does not count": f">knot\nGGG-AGCAA--CCCAAGC\n{BRACKETS}\n",
    "dbn with comments": f"#Name: knot\n#Length: 15\n{SEQUENCE}\n{BRACKETS}\n",
    "dbn with a header for the structure": f">knot\n{SEQUENCE}\n>structure\n{BRACKETS}\n",
    "dbn with an energy in the header": f">ENERGY = -3.2  knot\n{SEQUENCE}\n{BRACKETS}\n",
    "dbn from a spreadsheet": f'">knot",,\n"{SEQUENCE}",,\n{BRACKETS},,\n,,\n',
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_dialects(save, dialect):
    assert read_fields(save(DIALECTS[dialect])) == [KNOT_FIELDS]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (">x\nGGAAACC\n((...).\n", r"line 3 .*'\(' at position 1 is never closed"),
        (">x\nGGAAACC\n(....)]\n", r"line 3 .*'\]' at position 7 closes nothing"),
        (">x\nGGAAACC\n((...)\n", "line 3 .*6 symbols for 7 bases"),
        (">x\nGGm6AACC\n((...))\n", "line 2 .*only as line numbering"),
        (">x\nGGG&CCC\n((&()))\n", "line 3 .*'&' separators"),
        (">x\nGGGCCC\n(((&)))\n", "line 3 .*'&' separators"),
        (DBN + ">y\nGGAA\n", "line 4 .*no structure under the sequence"),
    ],
)
def test_invalid_file_is_rejected_with_its_line(save, text, message):
    assert_rejected(save(text), message)


@pytest.mark.parametrize(
    "text",
    [
        ">x\nGGAAACC\n((...))\n.(...).\n",
        ">x\nGGAAACC  -1.00   2.00\n((...)) -1.00\n.(...).  0.50\n",
        ">x\nGGAAACC   -100    200\n((...)) -1.00\n.(...).  0.50\n",
        ">ENERGY = -1  x\nGGAAACC\n((...))\n>ENERGY = 0.5  x\n.(...).\n",
        "GGAAACC\n((...))\nGGAAACC\n.(...).\n",
    ],
)
def test_each_structure_of_a_sequence_is_a_record(save, text):
    assert [fields[1:] for fields in read_fields(save(text))] == [
        ("GGAAACC", "((...))"),
        ("GGAAACC", ".(...)."),
    ]


def test_gaps_stay_in_structures_and_are_removed_for_folding(save):
    path = save(">x\nGG-AAAPCC\n((.....))\n")
    assert read_fields(path) == [("x", "GG-AAANCC", "((.....))")]
    assert [(record.sequence, len(record.pairs)) for record in read_sequences(path)] == [("GGAAANCC", 0)]


@pytest.mark.parametrize("line", ["((.&.))", "((..))", "((.&.)) ( -1.20)"])
def test_positions_do_not_count_strand_separators(save, line):
    (record,) = read_structures(save(f">x\nGGA&ACC\n{line}\n"))
    assert (record.strand_starts, record.pairs.tolist()) == ((3,), [[0, 5], [1, 4]])
    assert format_file("dbn", record) == ">x\nGGA&ACC\n((.&.))\n"


@given(structures())
def test_viennarna_can_evaluate_nested_dbn(structure):
    vienna = pytest.importorskip("RNA")
    _, sequence, brackets = format_file("nested-dbn", structure).splitlines()
    assert set(brackets) <= set("(.)")
    assert vienna.fold_compound(sequence).eval_structure(brackets) < 1000  # Impossible loops cost 100,000.
