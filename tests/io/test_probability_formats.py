"""Other programs' probability files, and the settings that the probabilities table stores."""

import io
import math

import numpy as np
import pytest

from knotfold_tool import InputError, Structure, decode_file, read_probabilities
from knotfold_tool.core.molecule import Molecule
from knotfold_tool.core.probabilities import PairProbabilities
from knotfold_tool.core.request import FoldRequest
from knotfold_tool.decode import Decoding
from knotfold_tool.io.evidence.constraints import parse_constraints
from knotfold_tool.io.evidence.probabilities import PROBABILITY_TABLE
from knotfold_tool.prediction.confidence import FEATURE_NAMES
from knotfold_tool.prediction.result import decode_record

RNA = Structure("rna", "GGAAAACC")
MATRIX = np.zeros((8, 8))
MATRIX[0, 7], MATRIX[1, 6] = 0.81, 0.25
DOT_PLOT = """%!PS-Adobe-3.0 EPSF-3.0
% i  j  sqrt(p(i,j)) ubox
/ubox {
   3 1 roll exch len exch sub 1 add box
} bind def
/sequence { (\\
GGAA\\
AACC\\
) } def
1 8 0.9 ubox
0.16 1.00 hsb 2 7 0.5 ubox
1 8 0.9500000 lbox
showpage
"""
LOG_TABLE = f"8\ni\tj\t-log10(Probability)\n1\t8\t{-math.log10(0.81)}\n2\t7\t{-math.log10(0.25)}\n"
POSTERIORS = "1 G 8:0.81\n2 G 7:0.25\n3 A \n4 A\n5 A\n6 A\n7 C\n8 C\n"
# Written by `predict --save-probabilities` before the table stored min_hairpin and lone_pairs.
FIRST_VERSION_TABLE = """name\ti\tj\tprobability\treference
# length=16 listed=6 decoder=flow lambda=5.0 pairs=any triples=no forced=13-16 name=constrained
constrained\t1\t12\t0.98227\t0.005
constrained\t2\t11\t0.994214\t0.005
constrained\t3\t10\t0.996614\t0.005
constrained\t4\t9\t0.99613\t0.005
constrained\t5\t8\t0.895685\t0.005
constrained\t13\t16\t1.0\t0.005
"""


def serialize(save_array, matrix):
    buffer = io.BytesIO()
    save_array(buffer, matrix)
    return buffer.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        DOT_PLOT,
        LOG_TABLE,
        POSTERIORS,
        serialize(np.save, np.pad(MATRIX, (1, 0))),
        serialize(np.savetxt, np.pad(MATRIX, (1, 0))),
    ],
    ids=["ViennaRNA dot plot", "RNAstructure", "CONTRAfold", "one-based npy", "one-based text"],
)
def test_other_programs_formats(save, content):
    np.testing.assert_allclose(
        read_probabilities(save(content)).get(RNA).probabilities.matrix(), MATRIX + MATRIX.T
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (DOT_PLOT.replace("AACC", "AAGC"), "another sequence"),
        (DOT_PLOT.replace("showpage", ""), "truncated dot plot"),
        ("%!PS-Adobe-3.0\n/sequence (GGAAAACC) def\nshowpage\n", "not a dot plot"),
        (LOG_TABLE.replace("8\ni", "9\ni"), "for 9 bases, not 8"),
        (LOG_TABLE + "3\t8\t-400\n", "line 5 .*between 0 and 1"),
        (POSTERIORS.replace("8 C\n", ""), "another sequence"),
        (POSTERIORS.replace("4 A\n", ""), "line 4: expected '4 base"),
        (serialize(np.save, np.pad(MATRIX, (0, 1))), r"shape \(9, 9\)"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_invalid_files(save, content, message):
    with pytest.raises(InputError, match=message):
        read_probabilities(save(content)).get(RNA)


def test_the_dot_plot_of_viennarna_equals_its_matrix(tmp_path):
    vienna = pytest.importorskip("RNA")
    sequence = "GGCAGCUCGGCGAAAGCCGAGCUGCCAUUAGC" * 9
    compound = vienna.fold_compound(sequence)
    compound.pf()
    np.save(tmp_path / "bpp.npy", compound.bpp())
    vienna.plot_dp_EPS(str(tmp_path / "dp.ps"), sequence, compound.plist_from_probs(1e-5))
    plot, matrix = (
        read_probabilities(tmp_path / name).get(Structure("x", sequence)).probabilities.matrix()
        for name in ("dp.ps", "bpp.npy")
    )
    assert matrix.max() > 0.5
    np.testing.assert_allclose(plot, matrix, atol=2e-5)


def test_real_files_decode_to_the_hairpin(shared, save):
    fasta = save(">x\nGGCAGCUCGGCGAAAGCCGAGCUGCC\n")
    for name in ("dot.ps", "log10_all.dp", "posteriors.txt", "vienna_bpp.npy"):
        (prediction,) = decode_file(fasta, shared / "cases" / name)
        assert prediction.dot_bracket == "(((((((((((....)))))))))))", name
        assert prediction.probabilities[0] == pytest.approx(0.97646, abs=1e-4), name


def test_a_first_version_table_decodes_to_its_stored_structure(save):
    fasta = save(">constrained\nGGACGAAAGUCCAAAU\n", "in.fa")
    (prediction,) = decode_file(fasta, save(FIRST_VERSION_TABLE))
    assert prediction.dot_bracket == "(((((..)))))(..)"
    assert prediction.potential == pytest.approx(-42.7271, abs=1e-4)


@pytest.mark.parametrize(
    "extra_rows", ["mistyped\t1\t12\t0.9\t0.005\n", ">mistyped\nmistyped\t1\t12\t0.9\t0.005\n"]
)
def test_rows_whose_name_matches_no_sequence_are_reported(cli, save, extra_rows):
    fasta = save(">constrained\nGGACGAAAGUCCAAAU\n", "in.fa")
    result = cli("decode", fasta, "--probabilities", save(FIRST_VERSION_TABLE + extra_rows))
    assert "line 9: no sequence is named 'mistyped'" in result.err


def test_the_table_stores_every_setting(save):
    molecule = Molecule("GGGGAAAACCCCAAAA", circular=True)
    evidence = parse_constraints("(<|.x.....>)....", 16)
    decoding = Decoding("nested", 3.25, "canonical", min_hairpin=4, lone_pairs=False)
    calibrations = ((), (0.5,) * 7, tuple(np.linspace(-1, 1e-7, len(FEATURE_NAMES)).tolist()))
    pairs = np.array([[0, 11], [1, 10], [2, 9]])
    probabilities = PairProbabilities(16, pairs, np.full(3, 0.9), np.full(3, 0.005))
    request = FoldRequest(molecule, evidence, decoding.build_rules(12))
    prediction = decode_record(request, probabilities, decoding, name="a=b name=c", calibrations=calibrations)
    path = save(PROBABILITY_TABLE.header + PROBABILITY_TABLE.format_rows(prediction))
    stored = read_probabilities(path).get(prediction)
    assert (stored.decoding, stored.calibrations) == (decoding, calibrations)
    assert (stored.max_span, stored.circular) == (12, True)
    np.testing.assert_equal(vars(stored.evidence), vars(evidence))


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("lone_pairs=maybe", "must be yes or no"),
        ("calibrations=1/2", "finite weights"),
        ("temperature=4", "'temperature' is unknown"),
    ],
)
def test_invalid_settings(save, setting, message):
    path = save(FIRST_VERSION_TABLE.replace(" name=", f" {setting} name="))
    with pytest.raises(InputError, match=f"line 2 .*{message}"):
        read_probabilities(path).get(Structure("constrained", "GGACGAAAGUCCAAAU"))
