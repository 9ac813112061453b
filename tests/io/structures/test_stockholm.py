import shutil
import subprocess

import pytest
from format_samples import (
    KNOT,
    KNOT_FIELDS,
    SEQUENCE,
    STOCKHOLM,
    assert_rejected,
    read_fields,
    read_named_sequences,
)

from knotfold_tool.core.errors import InputError
from knotfold_tool.core.structure import Structure
from knotfold_tool.io.reading import read_sequences
from knotfold_tool.io.writing import write_structures

DIALECTS = {
    "stockholm": STOCKHOLM,
    "stockholm in blocks with gaps": "# STOCKHOLM 1.0\n#=GF CC\n\nknot\tGGG-AGCA\n#=GC SS_cons\t<<<<_AA_\n\n"
    "knot\ta-CCC..AAGC\n#=GC SS_cons\t_>>>>..::aa\n//\n",
    "stockholm with a structure for the sequence": STOCKHOLM.replace("#=GC SS_cons", "#=GR knot SS"),
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_dialects(save, dialect):
    assert read_fields(save(DIALECTS[dialect])) == [KNOT_FIELDS]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (STOCKHOLM[:-3], "does not end with '//'"),
        (STOCKHOLM.replace("::aa", "::a:"), "line 3: unbalanced brackets"),
        (STOCKHOLM.replace("::aa", "aa"), "line 1: the alignment is malformed"),
    ],
)
def test_invalid_file_is_rejected_with_its_line(save, text, message):
    assert_rejected(save(text), message)


def test_consensus_is_projected_onto_each_sequence(save):
    path = save("# STOCKHOLM 1.0\n#=GS b DE short one\na GGAAACC\nb -GA.ACC\n#=GC SS_cons <<___>>\n//\n")
    assert read_fields(path) == [("a", "GGAAACC", "((...))"), ("b short one", "GAACC", "(..).")]
    assert [record.from_alignment for record in read_sequences(path)] == [True, True]


def test_sequences_keep_their_alignment_and_row(save):
    path = save(STOCKHOLM + "# STOCKHOLM 1.0\nx GGt.A\n//\n")
    rows = [(record.alignment_index, record.alignment_row) for record in read_sequences(path)]
    assert rows == [(0, SEQUENCE), (1, "GGU-A")]


def test_alignment_without_a_consensus_has_only_sequences(save):
    path = save("# STOCKHOLM 1.0\nx GGG.AAAUCCC\n//\n")
    assert read_named_sequences(path) == [("x", "GGGAAAUCCC")]
    with pytest.raises(InputError, match="no structure"):
        read_fields(path)


@pytest.mark.skipif(shutil.which("cmbuild") is None, reason="Infernal is not installed")
def test_cmbuild_accepts_the_output(tmp_path):
    hairpin = Structure.from_dot_bracket("GGGGAAAACCCC", "((((....))))", "#x/1-12")
    write_structures([KNOT, hairpin], tmp_path / "out.sto")
    subprocess.run(["cmbuild", "out.cm", "out.sto"], cwd=tmp_path, check=True, capture_output=True)
    models = (tmp_path / "out.cm").read_text().split("INFERNAL1/")[1:]
    assert [model.count("[ MATP") for model in models] == [3, 4]
