import os
import re

import pytest

from knotfold_tool.api.draw import draw_file
from knotfold_tool.draw import colors

KNOT = ">knot one\nGGGAGCAACCCAAGC\n(((.[[..)))..]]\n"
HAIRPIN = ">hairpin\nGGGAAACCC\n(((...)))\n"
VARIANTS = "name\tvariant\tdistance\nrna\tC3G\t1.5\nrna\t5_7del\t0.2\n"


@pytest.mark.parametrize("kind", ["layout", "arcs", "overview"])
def test_only_pseudoknots_get_the_pseudoknot_color(cli, save, tmp_path, kind):
    directory = tmp_path / "out"
    assert (
        cli("draw", save(KNOT + HAIRPIN), "--kind", kind, "--output-dir", directory, "-f", "svg").status == 0
    )
    assert colors.KNOT in (directory / "knot_one.svg").read_text()
    assert colors.KNOT not in (directory / "hairpin.svg").read_text()


@pytest.mark.parametrize(
    ("option", "content", "other_options", "expected_text"),
    [
        ("--reactivity", "".join(f"{i} {i / 5}\n" for i in range(1, 10)), [], "Reactivity"),
        ("--probabilities", "1 9 0.9\n2 8 0.4\n", ["--kind", "dotplot"], "Pair probability"),
        ("--probabilities", "1 9 0.9\n2 8 0.4\n", ["--color-by", "confidence"], "Pair probability"),
        ("--probabilities", "1 9 0.9\n2 8 0.4\n", ["--kind", "overview"], "Entropy"),
        ("--reference", KNOT + HAIRPIN.replace("(((...)))", "((.....))"), [], "F1 0.80"),
    ],
    ids=["reactivity", "dotplot", "confidence", "overview", "reference"],
)
def test_additional_inputs_are_drawn(cli, save, tmp_path, option, content, other_options, expected_text):
    image = tmp_path / "out.svg"
    assert cli("draw", save(HAIRPIN), "-o", image, option, save(content, "extra"), *other_options).status == 0
    assert expected_text in image.read_text()


@pytest.mark.parametrize("region", ["13462-13468", "13,462-13,468", "13462..13468", " 13462 – 13468"])
def test_ranges_are_parsed_as_users_type_them(cli, save, tmp_path, region):
    image = tmp_path / "out.svg"
    options = [
        "--offset",
        13460,
        "--region",
        region,
        "--highlight",
        "13465:Site: A-1",
        "--highlight",
        "-5-13462",
    ]
    assert cli("draw", save(HAIRPIN), "-o", image, *options).status == 0
    assert all(text in image.read_text() for text in ("13,462 (5′)", "13,468 (3′)", "Site: A-1", "−5–13,462"))


def test_a_pdf_has_one_page_per_record(cli, save, tmp_path):
    image = tmp_path / "out.dat"
    assert cli("draw", save(KNOT + HAIRPIN * 101), "--first", 2, "-o", image, "--format", "pdf").status == 0
    assert len(re.findall(rb"/Type /Page\b", image.read_bytes())) == 2


@pytest.mark.parametrize(
    ("name", "expected_files"),
    [
        ("knot", ["knot_one.svg"]),
        ("knot one", ["knot_one.svg"]),
        ("knot_one", ["knot_one.svg"]),
        ("knot_one.png", ["knot_one.svg"]),
        ("hairpin", ["hairpin.svg", "hairpin_2.svg"]),
        ("hairpin_2", ["hairpin.svg"]),
    ],
)
def test_records_are_selected_by_name_or_file_name(save, tmp_path, name, expected_files):
    count = draw_file(save(KNOT + HAIRPIN * 2), output_directory=tmp_path / "out", format="svg", names=[name])
    assert sorted(os.listdir(tmp_path / "out")) == expected_files
    assert count == len(expected_files)


def test_an_exact_name_takes_precedence_over_a_file_name(save, tmp_path):
    assert (
        draw_file(save(KNOT + HAIRPIN.replace("hairpin", "knot_one")), tmp_path / "a.svg", names=["knot_one"])
        == 1
    )
    assert colors.KNOT not in (tmp_path / "a.svg").read_text()


def test_the_default_kind_depends_on_the_input(save, tmp_path):
    genome, image = save(f">genome\n{'GGGAAACCC' * 600}\n{'(((...)))' * 600}\n"), tmp_path / "out.svg"
    draw_file(genome, image)
    assert ">Structure<" in image.read_text()
    draw_file(genome, image, region=(1, 18))
    assert ">5′<" in image.read_text()
    draw_file(save(VARIANTS), image)
    assert "Ensemble distance" in image.read_text()


def test_a_stockholm_alignment_is_drawn_as_one_consensus(cli, save, tmp_path):
    alignment = "# STOCKHOLM 1.0\na GGGAAACCC\nb AGGAAACCU\n#=GC SS_cons <<<...>>>\n//\n"
    assert cli("draw", save(alignment), "--color-by", "support", "-o", tmp_path / "out.svg").status == 0
    assert "Covarying" in (tmp_path / "out.svg").read_text()


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (HAIRPIN * 102, ["--output-dir", "out"], "more than 100 records; select some with --name"),
        (KNOT + HAIRPIN, ["-o", "out.png"], "a PNG holds one record"),
        (KNOT, ["-o", "out.png", "--name", "absent"], "no record named 'absent'"),
        (KNOT, ["-o", "out.png", "--kind", "dotplot"], "needs pair probabilities; pass --probabilities"),
        (KNOT, ["-o", "out.pdf", "--color-by", "confidence"], "no pair probabilities"),
        (KNOT, ["-o", "out.png", "--color-by", "reactivity"], "no reactivities"),
        (KNOT, ["-o", "out.png", "--kind", "layout", "--reference", "x"], "--reference requires --kind arcs"),
        (KNOT, ["-o", "out.png", "--region", "20-30"], "--region 20-30 is outside 'knot one'"),
        (KNOT, ["-o", "out.png", "--highlight", "3:9"], "not of the form START-END"),
        (KNOT, ["-o", "out.png", "--input-format", "json"], "input.dat"),
        (KNOT, ["-o", "out.png", "--kind", "variants"], "not a table of variants"),
        (VARIANTS.replace("0.2", "high"), ["-o", "out.png"], "line 3: 'high' is not a number"),
        (KNOT, ["-o", "out.jpg"], "not .png, .svg or .pdf; set --format"),
        (KNOT, ["-o", "input.dat", "-f", "png"], "is also an input"),
        (KNOT, [], "give either"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_errors_name_their_cause_and_leave_no_output(
    cli, save, tmp_path, monkeypatch, content, options, message
):
    monkeypatch.chdir(tmp_path)
    assert message in cli("draw", save(content), *options).error
    assert os.listdir() == ["input.dat"]
