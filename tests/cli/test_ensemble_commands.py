"""``sample``, ``variants`` and ``predict --save-accessibility``."""

from pathlib import Path

import pytest
from stem_model import HAIRPIN, KNOT, KNOT_FOLD

from knotfold_tool import read_structures
from knotfold_tool.prediction.variants import transfer  # noqa: F401 (binds load_model before it is stubbed)

RNAS = f">hairpin one\n{HAIRPIN}\n>knot\n{KNOT}\n"


def test_accessibility_of_length_one_is_the_unpaired_probability(run_command, read_table):
    run_command("predict in.fa --save-paired p --save-accessibility a --segment-length 1", **{"in.fa": RNAS})
    for paired, segment in zip(read_table("p"), read_table("a"), strict=True):
        assert (segment["name"], segment["start"]) == (paired["name"], paired["position"])
        expected = 1 - float(paired["paired_probability"])
        assert float(segment["unpaired_probability"]) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    "option, count, last_bounds", [("", 9, ("9", "16")), ("--circular", 16, ("16", "7"))]
)
def test_accessibility_has_a_row_per_segment(run_command, read_table, option, count, last_bounds):
    run_command(f"predict in.fa --save-accessibility a {option}", **{"in.fa": f">hairpin\n{HAIRPIN}\n"})
    rows = read_table("a")
    assert (len(rows), (rows[-1]["start"], rows[-1]["end"])) == (count, last_bounds)


def test_sample_writes_structures_clusters_and_representatives(run_command, read_table):
    run_command("sample in.fa -n 200 -o s.dbn --clusters c --save-representatives r.ct", **{"in.fa": RNAS})
    samples = {sample.id: sample for sample in read_structures("s.dbn")}
    assert len(samples) == 400 and samples["hairpin_sample_200"].name == "hairpin_sample_200 one"
    rows = read_table("c")
    assert [each.dot_bracket for each in read_structures("r.ct")] == [row["structure"] for row in rows]
    assert all(samples[row["representative"]].dot_bracket == row["structure"] for row in rows)
    knot_rows = [row for row in rows if row["name"] == "knot"]
    assert (knot_rows[0]["structure"], knot_rows[0]["knot_type"]) == (KNOT_FOLD, "H")
    assert sum(int(row["samples"]) for row in knot_rows) == 200
    assert run_command("sample in.fa -n 200 --seed 1").out == Path("s.dbn").read_text()


@pytest.mark.parametrize(
    "content",
    [
        "hairpin\tC3G\nknot\tG2A+C21U\n",
        "\ufeff# comment\r\nhairpin one  c3g\r\n\r\nknot g2a + c21t\r\n",
        'Variant,note,Name\n"C3G",first,hairpin one\n21C>T+2G>A,,knot\n',
        "name variant\nhairpin C3G\nknot G2A-C21U",
    ],
)
def test_variant_files_in_any_layout(run_command, read_table, content):
    run_command("variants in.fa --variants v -o t --save-structures s", v=content, **{"in.fa": RNAS})
    mismatch, rescue = read_table("t")
    assert (mismatch["name"], mismatch["variant"], rescue["variant"]) == ("hairpin one", "C3G", "G2A+C21U")
    assert "C3-G14" in mismatch["lost"].split() and rescue["pairs_lost"] == "0"
    assert [each.id for each in read_structures("s")] == ["hairpin_C3G", "knot_G2A+C21U"]


def test_gained_pairs_of_inserted_bases_are_numbered_after_their_anchor(run_command, read_table):
    run_command("variants in.fa --variant 0_1insGC+16_17insGC -o t", **{"in.fa": f">hairpin\n{HAIRPIN}\n"})
    assert read_table("t")[0]["gained"] == "G0.1-C16.2 C0.2-G16.1"


@pytest.mark.parametrize("option", ["", "--refold"])
def test_all_variants_can_be_drawn(run_command, read_table, option):
    run_command(f"variants in.fa --all -o t.tsv {option}", **{"in.fa": f">hairpin\n{HAIRPIN}\n"})
    assert len(read_table("t.tsv")) == 3 * len(HAIRPIN)
    assert not run_command("draw t.tsv -o map.svg").err


@pytest.mark.parametrize(
    "arguments, content, status, message",
    [
        (
            "variants --variants v",
            "hairpin G1A\nhairpin A3G\n",
            1,
            "v, line 2 (record 'hairpin one'): variant",
        ),
        ("variants --variants v", "G1A\nrs123\n", 1, "v, line 2: 'rs123' is not a variant"),
        ("variants --variants v", "knot G1A\nknob G1A\n", 1, "line 2: no sequence is named 'knob'"),
        ("variants --variants v", "variant\n", 1, "holds no variants"),
        ("variants --variants v -o v", "G1A\n", 1, "input"),
        ("variants --variant C3G", "", 1, "record 'knot': variant 'C3G': the sequence has 'A'"),
        ("variants --variant 3", "", 2, "is not a variant"),
        ("variants", "", 2, "either --all"),
        ("variants --all --variant G1A", "", 2, "either --all"),
        ("sample -n 99999999 -o s.dbn", "", 1, "--samples must be at most"),
        ("predict --segment-length 3", "", 2, "without --save-accessibility"),
        ("predict --triples -f json --save-accessibility a", "", 2, "--triples"),
    ],
)
def test_errors(run_command, arguments, content, status, message):
    result = run_command(f"{arguments} in.fa", status, v=content, **{"in.fa": RNAS})
    assert message in result.err and not result.out
