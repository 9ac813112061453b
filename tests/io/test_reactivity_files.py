"""Rows and tables of reactivities, and the matching of evidence files to sequences."""

import gzip

import numpy as np
import pytest

from knotfold_tool import InputError, Structure, read_reactivities, read_with_evidence
from knotfold_tool.core.errors import InputWarning

RNA = Structure("one", "GAUCN")


@pytest.mark.parametrize(
    "content",
    [
        "1 0.5\n2 -999\n3 -0.25\n4 NA\n5 12\n",
        "1 G 0.5\r\n2 A -999.0\r\n3 t -0.25\r\n4 C nan\r\n5 A 12",
        "5\t1.2e1\n\n3\t-.25\n1\t0.5\n",
        "1 G 0.5\n2 A\n3 U -0.25\n4\n5 N 12\n",
        '\ufeff16S probing, run 2\n"Position","Reactivity"\n1,"0,5"\n2,\n3,-0.25\n,\n4,#N/A\n5.0,12\n',
        "pos;base;value\n1;G;0,5;;\n2;A;;;\n3;U;−0,25;;\n5;N;12;;\n",
        '"1","G","0.5"\n"2","A",""\n"3","U","-0.25"\n"5","N","12"\n',
        "1 0,5\n3 -0,25\n5 12\n",
        "1\t G  0.5\n3 U\t-0.25\n5\tN 12\n",
        "# a ShapeMapper map\n1\t0.5\t0.1\tG\n2\t-999\t0\tA\n3\t-0.25\t0.1\tU\n5\t12\t0.3\tC\n",
        "Probing data\n>other\n1 9\n>one\t\n1 0.5\n3 -0.25\n5 12\n",
        "reactivity,base,position\n0.5,G,1\n-0.25,U,3\n12,A,5\n",
        "SHAPE data by position\n1 G 0.5\n3 U -0.25\n5 N 12\n",
        "# Nucleotide Reactivity Std_err\n1 0.5 0.1\n3 -0.25 0.1\n5 12 0.1\n",
        "\tdepth\tpos\tnorm. reactivity\n0\t9\t1\t0.5\n1\t9\t3\t-0.25\n2\t9\t5\t12\n",
        '"pos" "shape"\n"1" 1 0.5\n"2" 3 -0.25\n"3" 5 12\n',
        "reactivity,pos\n(a.u.),(nt)\n0.5,1\n-0.25,3\n12,5\n",
        "base;reactivity\nG;0,5\nA;\nT;-0,25\nC;NA\nA;12\n",
        "value,pos,transcript\n9,1,other\n0.5,1,one\n-0.25,3,one\n12,5,one\n",
        "id\tsequence\treactivity\none\tGAUCN\t0.5,nan,-0.25,nan,12\n",
        "track type=wiggle_0\nvariableStep chrom=one\n1 0.5\n3 -0.25\n5 12\n",
        "fixedStep chrom=one start=1 step=2\n0.5\n-0.25\n12\n",
        "other\t0\t9\t1\none\t0\t1\t0.5\none\t2\t3\t-0.25\none\t4\t5\t12\n",
        gzip.compress(b"1 0.5\n3 -0.25\n5 12\n", mtime=0),
    ],
)
def test_row_layouts_and_spreadsheet_variants(save, content):
    np.testing.assert_equal(read_reactivities(save(content)).get(RNA), [0.5, np.nan, -0.25, np.nan, 12])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1 0.5\n6 0.1\n", "line 2 .*position 6 is outside the sequence, which runs from 1 to 5"),
        ("0 0.5\n", "line 1 .*position 0 is outside"),
        ("1 G 0.5\n2 C 0.1\n", "line 2 .*position 2 is C here, but A in the sequence"),
        ("1 0.5\n1 0.6\n", "line 2 .*already given on line 1"),
        ("1 high\n", "line 1 .*'high' is not a number"),
        ("1 inf\n", "line 1 .*infinite"),
        ("1 0.5\nmean 0.5\n", "line 2 .*'mean' is not a whole number"),
        ("1 0.5 0.1\n", "line 1 .*expected 'position reactivity'"),
        ("1\n2\n", "only one column"),
        (">one\nGAUCN\n", "line 1 .*no rows"),
        ("\n", "holds no records"),
        ("one 3 9999999999 0.5\n", "line 1 .*position 6 is outside"),
        ("one 0 2 0.5\none 1 3 0.5\n", "line 2 .*position 2 was already given on line 1"),
        ("variableStep span=2\n1 0.5\n", "line 1: the declaration needs chrom="),
        ("reactivity,pos\n#DIV/0!,1\n0.5,2\n", "line 2 .*'#DIV/0!' is not a number"),
        ("pos,reactivity\n1,0.5\n2,0.5,7\n", "line 3: the row has 3 fields"),
        ("Relationship,,Covered,Mutated\nPosition,Base,,\n1,G,90,2\n", "SEISMIC-RNA"),
        ("Position,Base,Covered,Informative,Mutated\n1,G,90,88,2\n", "SEISMIC-RNA"),
        ("2 components; BIC=10.5\np 0.6 0.4\n", "DANCE-MaP"),
        (b"\x26\xfc\x8f\x88\x04\x00", "bigWig"),
    ],
)
def test_invalid_rows(save, content, message):
    with pytest.raises(InputError, match=f"input.dat.*{message}"):
        read_reactivities(save(content)).get(RNA)


@pytest.mark.parametrize("template", ["{} 0.5\n", "{} A 0.5\n"])
def test_a_profile_that_ends_far_before_the_sequence_is_rejected(save, template):
    rna, rows = Structure("one", "A" * 100), [template.format(position) for position in range(1, 101)]
    with pytest.raises(InputError, match=r"line 55 .*ends at position 55, but the sequence has 100 nt"):
        read_reactivities(save("".join(rows[:55]))).get(rna)
    with pytest.warns(InputWarning, match="ends at position 65"):
        read_reactivities(save("".join(rows[:65]))).get(rna)
    assert np.isfinite(read_reactivities(save("".join(rows[:6]) + "100 NA\n")).get(rna)).sum() == 6


@pytest.mark.parametrize(
    ("file", "name", "length", "last"),
    [
        ("two_column", "any", 79, 0.075),
        ("na_missing", "any", 114, 0.0035904),
        ("three_column_crlf", "any", 1542, np.nan),
        ("multi_record", "6S_2", 185, 0.208503114),
    ],
)
def test_real_shape_files(shared, file, name, length, last):
    values = read_reactivities(shared / "formats" / f"{file}.shape").get(Structure(name, "N" * length))
    np.testing.assert_equal(values[-1], last)
    assert np.isfinite(values).mean() > 0.5 and np.nanmin(values) > -500


@pytest.mark.parametrize(
    ("sequences", "blocks", "expected"),
    [
        (["a", "b", "c"], ["c", "a"], [1, None, 0]),
        (["b"], ["a", "b", "c"], [1]),
        (["a", "a"], ["a", "a"], [0, 1]),
        (["a long name", "b"], ["b too", "a"], [1, 0]),
        (["a mutant", "a"], ["a", "a mutant"], [1, 0]),
        (["E. coli 5S", "E. coli 16S"], ["E. coli 16S"], [None, 0]),
        (["a", "b"], ["a", "B"], "line 3: no sequence is named 'B', and nothing here is named 'b'"),
        (["a", "b"], [None], "does not say which of several sequences"),
        (["a"], [None, "a"], "does not say which of several sequences"),
    ],
)
def test_matching_by_name(save, sequences, blocks, expected):
    fasta = save("".join(f">{name}\nACGU\n" for name in sequences), "in.fa")
    shape = save("".join(f">{name}\n" * bool(name) + f"1 {value}\n" for value, name in enumerate(blocks)))
    if isinstance(expected, str):
        with pytest.raises(InputError, match=expected):
            list(read_with_evidence(fasta, shape=shape, on_invalid=print))
    else:
        assert [
            evidence and evidence.shape[0] for _, evidence in read_with_evidence(fasta, shape=shape)
        ] == expected


def test_a_skipped_sequence_consumes_its_entry(save):
    fasta, skipped = save(">a\nEEEE\n>a\nACGU\n>b\nACGU\n>c\nACGU\n", "in.fa"), []
    shape = save(">a\n1 1\n>a\n1 2\n>b\n9 3\n")
    results = list(read_with_evidence(fasta, dms=shape, on_invalid=skipped.append))
    assert [(record.name, data and data.dms[0]) for record, data in results] == [("a", 2), ("c", None)]
    assert [(error.name, error.line) for error in skipped] == [("a", 2), ("b", 6)]
