"""Genome coordinates, browser tracks and the region table."""

import csv
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from random_structures import build_structure

from knotfold_tool.api.decode import decode_probabilities
from knotfold_tool.api.tracks import write_tracks
from knotfold_tool.core.errors import InputError
from knotfold_tool.io.locus import Locus, parse_locus
from knotfold_tool.io.reports.region_table import REGION_TABLE
from knotfold_tool.io.reports.summary import PAIRED_TABLE

KNOT = "..((((..[[[..))))...]]]."


def create_prediction(name, dot_bracket=KNOT):
    """Return a prediction with probability 0.99 for nested pairs and 0.5 for pseudoknotted ones."""
    structure = build_structure(dot_bracket, name=name)
    matrix = np.zeros((len(dot_bracket),) * 2)
    matrix[tuple(structure.pairs.T)] = np.where(structure.pseudoknotted, 0.5, 0.99)
    return decode_probabilities(structure, matrix)


def read_tracks(directory, predictions, **options):
    paths = write_tracks(predictions, directory / "out", **options)
    return {
        Path(path).name.removeprefix("out."): [
            line.split("\t") for line in Path(path).read_text().splitlines()
        ]
        for path in paths
    }


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("chr1:101-200", Locus("chr1", 100, 200)),
        ("chr1:100-200(-)", Locus("chr1", 100, 200, "-")),
        ("gene::chr1:100-200(+)", Locus("chr1", 100, 200)),
        ("chr1:100-200()", Locus("chr1", 100, 200)),
        ("chr1:1,001-1,100 a description", Locus("chr1", 1000, 1100)),
        ("chr1:101-200/rc", Locus("chr1", 100, 200, "-")),
        ("chr1:101-200:-", Locus("chr1", 100, 200, "-")),
        ("NC_045512.2:c200-101 SARS-CoV-2", Locus("NC_045512.2", 100, 200, "-")),
        ("AB001721.1/200-101", Locus("AB001721.1", 100, 200, "-")),
        (
            "hg38_dna range=chrX:101-200 5'pad=0 3'pad=0 strand=- repeatMasking=none",
            Locus("chrX", 100, 200, "-"),
        ),
        ("7 dna:chromosome chromosome:GRCh38:7:101:200:-1", Locus("7", 100, 200, "-")),
        ("NC_045512.2 isolate 1-100", None),
    ],
)
def test_header_coordinates(header, expected):
    assert parse_locus(header, 100) == expected


def test_tracks_on_the_plus_strand(tmp_path):
    tracks = read_tracks(tmp_path, create_prediction("chr1:101-124"))
    assert [" ".join(row[:8] + row[9:]) for row in tracks["helices.bed"]] == [
        "chr1 102 117 S1 990 + 102 117 2 4,4 0,11",
        "chr1 108 123 P1 500 + 108 123 2 3,3 0,12",
    ]
    assert [row[0] for row in tracks["arcs.bp"][:4]] == ["color:"] * 4
    assert [" ".join(row) for row in tracks["arcs.bp"][4:]] == [
        "chr1 103 106 114 117 2",
        "chr1 109 111 121 123 1",
        "chr1 109 111 121 123 3",
    ]
    assert tracks["paired.bedgraph"][2] == ["chr1", "102", "103", "0.9900"]
    assert tracks["entropy.bedgraph"][8] == ["chr1", "108", "109", "1.0000"]


@given(st.integers(0, 10**9))
def test_the_minus_strand_mirrors_the_plus_strand(tmp_path, start):
    prediction = create_prediction("rna")
    minus = read_tracks(tmp_path, prediction, locus=f"chr2:{start + 1}-{start + len(KNOT)}(-)")
    mirrored = read_tracks(
        tmp_path,
        create_prediction("rna", KNOT[::-1].translate(str.maketrans("()[]", ")(]["))),
        locus=f"chr2:{start}-{start + len(KNOT)}",
    )
    for track in ("arcs.bp", "paired.bedgraph", "entropy.bedgraph"):
        assert minus[track] == mirrored[track]
    assert minus["helices.bed"] == [[*row[:5], "-", *row[6:]] for row in mirrored["helices.bed"]]


def test_biopython_reads_the_helices_as_complementary_blocks(tmp_path):
    from Bio import Align

    prediction = create_prediction("rna")
    with Align.parse(write_tracks(prediction, tmp_path / "out")[0], "bed") as helices:
        for helix, size in zip(helices, (4, 3), strict=True):
            blocks = [prediction.sequence[start:stop] for start, stop in helix.aligned[0]]
            assert (helix.target.id, blocks) == ("rna", ["G" * size, "C" * size])


def test_a_header_range_of_another_length_is_not_used(tmp_path, caplog):
    tracks = read_tracks(tmp_path, [create_prediction("chr1:1-900 spliced"), create_prediction("=SUM(1)")])
    assert [row[:2] for row in tracks["helices.bed"][::2]] == [["chr1:1-900", "2"], ["_SUM(1)", "2"]]
    assert len(caplog.messages) == 1 and "covers 900 nt, but the sequence has 24" in caplog.text


@pytest.mark.parametrize(
    ("locus", "count", "message"),
    [
        ("chr1:1-900", 1, "`locus` 'chr1:1-900' covers 900 nt, but the sequence has 24"),
        ("chr1:start", 1, "`locus` must be CHROM"),
        ("chr1", 2, "`locus` requires a single record"),
    ],
)
def test_invalid_locus_writes_nothing(tmp_path, locus, count, message):
    with pytest.raises(InputError, match=message):
        write_tracks([create_prediction("rna") for _ in range(count)], tmp_path / "out", locus=locus)
    assert not list(tmp_path.iterdir())


def test_region_table_matches_the_bed_file(tmp_path):
    hairpin = "(" * 18 + "...." + ")" * 18
    prediction = create_prediction("chr1:1001-1304(-)", hairpin + KNOT + hairpin + "." * 200)
    text = REGION_TABLE.header + REGION_TABLE.format_rows(prediction)
    (row,) = csv.DictReader(text.splitlines(), delimiter="\t")
    assert [row[name] for name in ("start", "end", "pairs", "pseudoknots")] == ["1", "104", "43", "PK1"]
    assert read_tracks(tmp_path, prediction)["regions.bed"] == [["chr1", "1200", "1304", "R1", "0", "-"]]


def test_paired_table_ends_with_the_entropy():
    lines = (PAIRED_TABLE.header + PAIRED_TABLE.format_rows(create_prediction("rna"))).splitlines()
    assert (lines[0].split()[-1], lines[9]) == ("entropy", "rna\t9\tG\t0.5000\t1.0000")
