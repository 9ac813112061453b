import csv
import math

import pytest
from random_structures import build_structure

from knotfold_tool.api.evaluate import evaluate
from knotfold_tool.core.errors import InputError

SEQUENCE = "GGGGAGGAACCCAACCC"
REFERENCE = f">knot\n{SEQUENCE}\n((((.[[..)))..]])\n>hairpin\nGGAAACC\n((...))\n"
PREDICTED = f">hairpin\nGGAAACC\n((...))\n>knot described\n{SEQUENCE}\n(....((.......)))\n"


def parse_table(text):
    return list(csv.DictReader(text.splitlines(), delimiter="\t"))


def test_pair_classes_are_compared_with_all_pairs_of_the_other_structure(save):
    hairpin, knot = evaluate(save(PREDICTED, "p"), save(REFERENCE, "r")).records
    assert (knot.name, knot.knot_type) == ("knot", "H")
    expected = {
        "precision": 1,
        "recall": 0.5,
        "pseudoknot_free_recall": 1,
        "crossing_recall": 0,
        "pseudoknotted_recall": 1,
    }
    assert {name: knot.metrics[name] for name in expected} == expected
    assert math.isnan(knot.metrics["pseudoknotted_precision"])
    assert math.isnan(hairpin.metrics["pseudoknotted_recall"])


def test_group_and_record_tables(cli, save, tmp_path):
    result = cli(
        "evaluate", save(PREDICTED, "p"), save(REFERENCE, "r"), "--records", tmp_path / "record_rows.tsv"
    )
    assert result.err == ""
    assert [
        (row["by"], row["group"], row["records"], row["f1"], row["pseudoknotted_recall"])
        for row in parse_table(result.out)
    ] == [
        ("all", "all", "2", "0.8333", "1.0000"),
        ("knot_type", "none", "1", "1.0000", ""),
        ("knot_type", "H", "1", "0.6667", "1.0000"),
        ("length", "1 to 149", "2", "0.8333", "1.0000"),
    ]
    record_rows = parse_table((tmp_path / "record_rows.tsv").read_text())
    assert [(row["name"], row["correct_pairs"], row["f1"]) for row in record_rows] == [
        ("hairpin", "2", "1.0000"),
        ("knot", "3", "0.6667"),
    ]


def test_means_by_family_and_length():
    known = [
        build_structure("(...)" + "." * extra, name=f"r{extra}", family=family)
        for extra, family in ((144, "b"), (145, "a"))
    ]
    groups = [(group.by, group.value) for group in evaluate(known, known).iterate_groups()]
    assert groups[2:] == [("length", "1 to 149"), ("length", "150 to 299"), ("family", "a"), ("family", "b")]


def test_slip(cli, save):
    files = save(">x\nGAAAACC\n(....).\n", "p"), save(">x\nGAAAACC\n(.....)\n", "r")
    assert [parse_table(cli("evaluate", *files, *flag).out)[0]["f1"] for flag in ([], ["--slip"])] == [
        "0.0000",
        "1.0000",
    ]


def test_missing_records_and_different_sequences_are_reported(cli, save):
    predicted = save(PREDICTED.replace("GGAAACC", "GGAUACC") + ">extra\nA\n.\n", "p")
    reference = save(REFERENCE + ">lost\nC\n.\n", "r")
    result = cli("evaluate", predicted, reference, "--records", "-")
    assert {row["name"]: row["status"] for row in parse_table(result.out)} == {
        "knot": "scored",
        "hairpin": "different sequence",
        "extra": "no reference",
        "lost": "no prediction",
    }
    assert "'hairpin' has U against the reference's A at position 4" in result.err
    assert "1 with no prediction ('lost')" in cli("evaluate", predicted, reference, "--strict").error
    assert "no record could be scored" in cli("evaluate", save(">y\nA\n.\n"), reference).error


def test_records_that_share_a_name_are_matched_by_sequence_and_then_in_order():
    known = [build_structure("(...)"), build_structure(".(...)"), build_structure(".....", "GAAAC")]
    evaluation = evaluate([known[1], known[0], known[2]], known)
    assert (evaluation.mean["f1"], evaluation.unscored) == (1, [])


def test_gaps_in_the_reference_do_not_count():
    assert (
        evaluate([build_structure("(...)", "GANAC", "a")], [build_structure("(....)", "GA-AAC", "b")]).mean[
            "f1"
        ]
        == 1
    )


def test_rnafold_scores_match_the_published_values(shared, cli, save):
    vienna = pytest.importorskip("RNA")
    reference = shared / "data" / "test_pseudobase.tsv.gz"
    lines = cli("convert", reference, "--format", "fasta").out.splitlines()
    records = zip(lines[::2], lines[1::2], strict=True)
    predicted = save(
        "".join(f"{header}\n{sequence}\n{vienna.fold(sequence)[0]}\n" for header, sequence in records)
    )
    assert evaluate(predicted, reference).mean["f1"] == pytest.approx(0.583, abs=0.001)
    assert evaluate(predicted, reference, pairs="any").mean["f1"] == pytest.approx(0.582, abs=0.001)


def test_noncanonical_pairs_are_scored_only_on_request(cli, save):
    files = save(">x\nGAGAAACAC\n(.(...).)\n", "p"), save(">x\nGAGAAACAC\n(((...)))\n", "r")
    scores = [
        parse_table(cli("evaluate", *files, *option).out)[0]["f1"] for option in ([], ["--pairs", "any"])
    ]
    assert scores == ["1.0000", "0.8000"]


def test_compatible_f1_is_the_last_column(cli, save):
    files = save(">x\nGGGAAACCC\n(((...)))\n", "p"), save(">x\nGGGAAACCC\n(.......)\n", "r")
    row = parse_table(cli("evaluate", *files).out)[0]
    assert (row["f1"], list(row.items())[-1]) == ("0.5000", ("compatible_f1", "1.0000"))


def test_a_file_cannot_be_scored_against_itself(cli, save, tmp_path):
    predicted, known = save(PREDICTED, "predicted.dbn"), save(REFERENCE, "known.dbn")
    directory = tmp_path / "references"
    directory.mkdir()
    (directory / "0.dat").symlink_to(known)
    assert cli("evaluate", predicted, directory).status == 0
    (directory / "1.dat").symlink_to(predicted)
    for reference in (predicted, directory / "1.dat", directory):
        assert "scored against itself" in cli("evaluate", predicted, reference).error
    with pytest.raises(InputError, match="scored against itself"):
        evaluate(directory, known)


def test_a_copy_of_the_prediction_among_the_references_gives_no_score(cli, save):
    error = cli("evaluate", save(PREDICTED, "p"), save(PREDICTED + REFERENCE, "r"), "--strict").error
    assert "1 with several different references ('knot described')" in error


def test_formats_can_be_forced(cli, save):
    files = save(">x\nGAAAC\n(...)\n", "p"), save("1 G 5\n2 A 0\n3 A 0\n4 A 0\n5 C 1\n", "r")
    assert cli("evaluate", *files, "--input-format", "dbn", "--reference-format", "bpseq").status == 0
    assert str(files[0]) in cli("evaluate", *files, "--input-format", "ct").error
    assert str(files[1]) in cli("evaluate", *files, "--reference-format", "ct").error
    assert str(files[0]) in cli("annotate", files[0], "--input-format", "ct").error
