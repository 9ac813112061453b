"""The ``predict`` command, with stub models."""

import io
from pathlib import Path

import numpy as np
import pytest
from stem_model import HAIRPIN, HAIRPIN_FOLD, KNOT, KNOT_FOLD, random_rna

from knotfold_tool import read_structures

FASTA = f">knot first\n{KNOT}\n>hairpin\n{HAIRPIN}\n"
DOT_BRACKET = f">knot first\n{KNOT}\n{KNOT_FOLD}\n>hairpin\n{HAIRPIN}\n{HAIRPIN_FOLD}\n"
HAIRPIN_PROFILE = "".join(f"{n} {base} {2.0 if n == 1 else 0.1}\n" for n, base in enumerate(HAIRPIN, 1))


def test_standard_output_has_only_dot_bracket(run_command, monkeypatch):
    result = run_command("predict fasta", fasta=FASTA)
    assert (result.out, result.err) == (DOT_BRACKET, "")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(FASTA.encode()))))
    assert run_command("predict - --threads 2").out == DOT_BRACKET


def test_terminal_shows_progress(run_command, monkeypatch):
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    assert "2/2" in run_command("predict fasta -o out.ct", fasta=FASTA).err


def test_one_fold_fills_every_output(run_command, models, read_table):
    run_command(
        "predict fasta -o out.ct --output-as bpseq out --output-dir directory --summary summary"
        " --save-paired paired --save-pseudoknots knots --save-regions regions --save-tracks track",
        fasta=FASTA + ">=1+1\nAAAAAA\n",
    )
    assert len(models["hybrid"].calls) == 3 == len(list(Path("directory").iterdir()))
    for path in ("out.ct", "out"):
        assert [each.dot_bracket for each in read_structures(path)] == [KNOT_FOLD, HAIRPIN_FOLD, "......"]
    knot, _, unpaired = read_table("summary")
    assert list(knot.values())[:5] == ["knot first", "31", "12", "6", "H"]
    assert float(knot["confidence"]) == pytest.approx(np.log(-float(knot["potential"]) / 12), abs=1e-4)
    assert 0.9 < float(knot["expected_f1"]) < 1 and knot["max_span"] == knot["free_energy"] == ""
    assert (unpaired["name"], unpaired["pairs"], unpaired["confidence"]) == ("'=1+1", "0", "")
    is_paired = [float(row["paired_probability"]) > 0.8 for row in read_table("paired")[31:47]]
    assert is_paired == [symbol != "." for symbol in HAIRPIN_FOLD]
    assert [row["name"] for row in read_table("knots")] == ["knot first"]
    assert len(Path("track.helices.bed").read_text().splitlines()) == 3 and Path("regions").exists()


def test_suboptimal_structures_follow_their_record(run_command, read_table):
    run_command("predict fasta --suboptimal 2 -o out.dbn --summary summary", fasta=FASTA)
    names = ["knot first", "knot_suboptimal_1 first", "knot_suboptimal_2 first", "hairpin"]
    rows = read_table("summary")
    assert (
        [each.name for each in read_structures("out.dbn")][:4] == names == [row["name"] for row in rows[:4]]
    )
    assert [f"{row['rank']}:{row['pairs']}" for row in rows] == ["1:12", "2:6", "3:6", "1:6", "2:0"]


def test_triples_go_only_to_formats_that_store_them(run_command):
    fasta = ">triple\nGGACGGAAAACCGUCCAAACCGUCC\n"
    assert "--triples needs" in run_command("predict fasta --triples", 2, fasta=fasta).err
    run_command("predict fasta --triples -o out.json -o out.ct")
    assert [len(next(read_structures(path)).pairs) for path in ("out.json", "out.ct")] == [12, 6]


def test_pair_rule_options(run_command):
    fasta = f">hairpin\n{HAIRPIN}\n"
    assert "(((((......)))))" in run_command("predict fasta --min-hairpin 5", fasta=fasta).out
    constraints = ".xxxxx" + "." * 10
    for option, expected in (("", "." * 16), ("--lone-pairs", "(..............)")):
        assert expected in run_command(f"predict fasta --constraints cons {option}", cons=constraints).out


def test_evidence_files(run_command, read_table):
    files = {"fasta": FASTA, "profile": f">hairpin\n{HAIRPIN_PROFILE}", "cons": f">knot\nx{'.' * 30}\n"}
    options = "--shape profile --constraints cons --dms profile -o out.dbn --summary summary"
    run_command(f"predict fasta {options}", **files)
    knot, hairpin = (each.dot_bracket for each in read_structures("out.dbn"))
    assert (knot, hairpin) == (".[[[[[..((((((..]]]]]....))))))", ".(((((....))))).")
    assert [row["evidence"] for row in read_table("summary")] == ["constraints", "shape,dms"]
    assert (
        "paper takes no SHAPE or DMS data" in run_command("predict fasta --dms profile --model paper", 1).err
    )


def test_unusable_profile_gives_one_warning_line(run_command, read_table):
    profile = "".join(f"{position} 0\n" for position in range(1, 17))
    result = run_command("predict fasta --shape profile --summary summary", fasta=HAIRPIN, profile=profile)
    [line] = result.err.splitlines()
    assert line.startswith("knotfold-tool: warning: ") and "SHAPE profile is ignored" in line
    assert read_table("summary")[0]["evidence"] == ""


def test_inline_constraints_are_used(run_command):
    result = run_command("predict fasta", fasta=f">hairpin\n{HAIRPIN}\nxx{'.' * 14}\n")
    assert result.out == f">hairpin\n{HAIRPIN}\n..((((....))))..\n"


def test_probing_file_is_folded_with_its_reactivities(run_command, read_table):
    rows = "".join(f"{n}\t{2.0 if n == 1 else 0.1}\t0.01\t{base}\n" for n, base in enumerate(HAIRPIN, 1))
    result = run_command("predict rna.map --summary summary", **{"rna.map": rows})
    assert result.out == f">rna\n{HAIRPIN}\n.(((((....))))).\n"
    assert read_table("summary")[0]["evidence"] == "shape"


def test_input_format_overrides_detection(run_command):
    assert run_command("predict fasta --input-format fasta", fasta=FASTA).out == DOT_BRACKET
    run_command("predict fasta --input-format ct", 1)


def test_complex_and_circle(run_command, read_table):
    result = run_command("predict fasta --summary summary", fasta=">duplex\nAAGGCGCGAA&CACGCGCC\n")
    assert result.out == ">duplex\nAAGGCGCGAA&CACGCGCC\n..((((((..&..))))))\n"
    assert read_table("summary")[0]["intermolecular_pairs"] == "6"
    assert "--circular requires a single strand" in run_command("predict fasta --circular", 1).err
    run_command("predict fasta --circular -o out.json", fasta=HAIRPIN + "AAAA")
    assert next(read_structures("out.json")).circular


def test_energy_reaches_the_summary_and_the_structure_files(run_command, read_table):
    vienna = pytest.importorskip("RNA")
    run_command("predict fasta --energy --summary summary -o out.ct -o out.json", fasta=HAIRPIN)
    expected = pytest.approx(vienna.energy_of_struct(HAIRPIN, HAIRPIN_FOLD), abs=0.01)
    assert float(read_table("summary")[0]["free_energy"]) == expected
    assert next(read_structures("out.json")).scores["free_energy"] == expected
    assert "ENERGY = -" in Path("out.ct").read_text()
    structure, energy = run_command("predict fasta --energy").out.splitlines()[2].split(" ", 1)
    assert structure == HAIRPIN_FOLD and float(energy.strip("() ")) == expected


def test_accessibility_has_one_row_per_segment(run_command, read_table):
    run_command("predict fasta --save-accessibility out --segment-length 4", fasta=HAIRPIN)
    rows = read_table("out")
    assert [(row["start"], row["end"]) for row in rows] == [(str(n), str(n + 3)) for n in range(1, 14)]
    assert [float(row["unpaired_probability"]) > 0.5 for row in rows] == [n == 6 for n in range(13)]


def test_alignment_input_mentions_consensus_once(run_command):
    result = run_command("predict fasta", fasta="".join(f">{name}\n{HAIRPIN}-\n" for name in "abc"))
    [line] = result.err.splitlines()
    assert "'consensus'" in line and result.out.count(HAIRPIN_FOLD) == 3


def test_summary_has_a_span_only_if_one_was_set(run_command, read_table):
    for option, expected in (("", ""), ("--max-span 100", "100")):
        run_command(f"predict fasta -o out.ct --summary summary {option}", fasta=random_rna(1400))
        assert read_table("summary")[0]["max_span"] == expected


def test_invalid_last_record_is_reported_before_the_first_fold(run_command, models):
    result = run_command("predict fasta --max-length 40", 1, fasta=FASTA + f">long\n{'A' * 41}\n")
    assert "'long'" in result.error and "exceeds --max-length (40)" in result.error
    assert not result.out and not models["hybrid"].calls


def test_skipped_records_are_listed_once(run_command, read_table):
    fasta = f">long\n{'A' * 41}\n{FASTA}>protein\nMEEPQSDPSVEPPLSQ\n"
    result = run_command("predict fasta --max-length 40 --skipped skipped", fasta=fasta)
    assert result.out == DOT_BRACKET and result.err.count("skipped") == 2
    assert [row["name"] for row in read_table("skipped")] == ["long", "protein"]
    assert "no record is valid" in run_command("predict fasta --max-length 4 --skip-invalid -o out.ct", 1).err


def test_skipped_record_keeps_repeated_names_in_step(run_command):
    fasta = f">x\n{HAIRPIN}\n>x\nMEEPQSDPSVEPPLSQ\n>x\n{HAIRPIN}\n"
    constraints = "".join(f">x\n{'x' * count:.<16}\n" for count in (1, 2, 3))
    result = run_command("predict fasta --constraints cons --skip-invalid", fasta=fasta, cons=constraints)
    assert result.out.splitlines()[2::3] == [".(((((....))))).", "...(((....)))..."]


@pytest.mark.parametrize(
    ("command_line", "status", "message"),
    [
        ("predict missing -o out.ct", 1, "missing: No such file"),
        ("predict fasta --shape missing -o out.ct", 1, "missing: No such file"),
        ("predict fasta --summary fasta", 1, "also an input"),
        ("predict fasta --constraints other --save-paired other", 1, "also an input"),
        ("predict fasta --summary out --save-probabilities out", 1, "two outputs"),
        ("predict - --shape -", 2, "only one input"),
        ("predict fasta --lambda nan", 2, "--lambda must be between"),
        ("predict fasta --decoder nested --triples -f json", 2, "--triples requires the flow decoder"),
        ("predict fasta --locus chr1", 2, "--locus has no effect without --save-tracks"),
        ("predict fasta --locus chr1:1-5 --save-tracks out", 1, "covers 5 nt"),
        ("predict fasta --segment-length 3", 2, "no effect without --save-accessibility"),
        ("predict fasta -o out.unknown", 2, "unknown extension"),
    ],
)
def test_invalid_command_line(run_command, command_line, status, message):
    assert message in run_command(command_line, status, fasta=FASTA, other="").error
    assert Path("fasta").read_text() == FASTA
