"""Stockholm files and support tables of consensus structures."""

import shutil
import subprocess

import numpy as np
import pytest

from knotfold_tool.core.alignment import Alignment, build_consensus_structure
from knotfold_tool.core.dot_bracket import parse_dot_bracket
from knotfold_tool.core.errors import InputError
from knotfold_tool.io.alignments.reading import read_consensus_structures
from knotfold_tool.io.alignments.writing import format_alignment
from knotfold_tool.io.reading import read_sequences
from knotfold_tool.io.reports.support_table import SUPPORT_TABLE

ROWS = ("GGCA-AGGAGCCAACC", "GACAUAGGAGUCAACC", "GGCA-AGGAGCCAACU")
PAIRS = parse_dot_bracket("(((...[[.)))..]]")
ALIGNMENT = Alignment(("#a first row", "b", "b"), ROWS)
CONSENSUS = build_consensus_structure("my family", ALIGNMENT, PAIRS, np.full(5, 0.9))


def test_stockholm_round_trip_keeps_rows_pairs_and_support(save):
    text = format_alignment(ALIGNMENT, CONSENSUS)
    assert "#=GC SS_cons <<<...AA.>>>..aa\n" in text
    path = save(text)
    [consensus] = read_consensus_structures(path)
    assert (consensus.name, consensus.dot_bracket) == ("my_family", CONSENSUS.dot_bracket)
    assert consensus.support.tolist() == CONSENSUS.support.tolist()
    records = [(record.name, record.alignment_row) for record in read_sequences(path)]
    assert records == list(zip(("_#a first row", "b", "b_2"), ROWS, strict=True))


@pytest.mark.skipif(not shutil.which("cmbuild"), reason="Infernal is not installed")
@pytest.mark.parametrize("options", [[], ["--hand"]])
def test_cmbuild_accepts_repeated_and_markup_like_names(save, tmp_path, options):
    path = save(format_alignment(ALIGNMENT, CONSENSUS), "family.sto")
    subprocess.run(["cmbuild", *options, tmp_path / "family.cm", path], check=True, capture_output=True)
    assert (tmp_path / "family.cm").read_text().count("[ MATP") == 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (">a\nGGGAAACCC\n", "not a Stockholm alignment"),
        ("# STOCKHOLM 1.0\na GGGAAACCC\n//\n", "line 1.*SS_cons"),
    ],
)
def test_file_without_a_consensus_is_rejected(save, text, message):
    with pytest.raises(InputError, match=message):
        list(read_consensus_structures(save(text)))


def test_support_table_numbers_alignment_columns():
    rows = [line.split("\t") for line in SUPPORT_TABLE.format_rows(CONSENSUS).splitlines()]
    assert len(SUPPORT_TABLE.header.split("\t")) == len(rows[0])
    assert rows[1] == ["my family", "2", "11", "G-C", "0.900", "no", "2", "0", "1", "0", "0"]
    assert rows[3] == ["my family", "7", "16", "G-C", "0.900", "yes", "2", "1", "0", "0", "0"]
