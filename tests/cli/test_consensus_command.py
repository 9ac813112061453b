"""``knotfold-tool consensus``"""

import csv
import shutil
import subprocess

import pytest
from synthetic_families import CLOVERLEAF, PSEUDOKNOT, generate_rows, remove_gaps

from knotfold_tool import InputError, predict_consensus, read_structures
from knotfold_tool.io.alignments.reading import read_consensus_structures

ROWS = generate_rows(PSEUDOKNOT, 8, seed=1)


def format_fasta(rows, prefix="m"):
    return "".join(f">{prefix}{index}\n{row}\n" for index, row in enumerate(rows))


def format_rows(rows):
    return "".join(f"m{index}      {row}\n" for index, row in enumerate(rows))


def test_alignment_formats_give_the_same_output(cli, save):
    texts = (
        format_fasta(ROWS),
        format_fasta(row.lower().replace("u", "t").replace("-", ".") for row in ROWS),
        f"# STOCKHOLM 1.0\n{format_rows(ROWS)}//\n",
        f"CLUSTAL W (1.83) multiple sequence alignment\n\n\n{format_rows(ROWS)}",
    )
    results = [cli("consensus", save(text), "--threads", 1) for text in texts]
    assert (results[0].status, results[0].err, results[0].out.count(">m")) == (0, "", 8)
    assert all(result == results[0] for result in results)


def test_several_families_share_the_outputs(cli, save, tmp_path):
    knots = save(format_fasta(remove_gaps(ROWS)), "knot.fa")
    clovers = save(format_fasta(remove_gaps(generate_rows(CLOVERLEAF, 4)), "c"), "clover.fa")
    structures, alignments, support = (tmp_path / name for name in ("out.ct", "out.sto", "support.tsv"))
    result = cli(
        "consensus", knots, clovers, "-o", structures, "--save-alignment", alignments, "--support", support
    )
    assert (result.status, result.err) == (0, "")
    assert [each.name for each in read_structures(structures)][6:10] == ["m6", "m7", "c0", "c1"]
    knot, clover = read_consensus_structures(alignments)
    assert (knot.name, knot.knot_type, clover.name) == ("knot", "H", "clover")
    rows = list(csv.DictReader(support.read_text().splitlines(), delimiter="\t"))
    assert [int(row["covarying"]) for row in rows] == [*knot.support[:, 2], *clover.support[:, 2]]
    assert cli("consensus", alignments, "--support", "-", "-o", structures).out.count("\nout_2\t") > 10
    with pytest.raises(InputError, match="holds 2 families"):
        predict_consensus(alignments)


@pytest.mark.skipif(not shutil.which("cmbuild"), reason="Infernal is not installed")
def test_cmbuild_accepts_the_saved_alignment(cli, save, tmp_path):
    alignment, model = tmp_path / "family.sto", tmp_path / "family.cm"
    assert cli("consensus", save(format_fasta(remove_gaps(ROWS))), "--save-alignment", alignment).status == 0
    assert "AAAA" in alignment.read_text().split("SS_cons")[1].splitlines()[0]
    subprocess.run(["cmbuild", model, alignment], check=True, capture_output=True)
    assert model.read_text().count("[ MATP") >= 10


def test_constraints_are_matched_by_name_across_families(cli, save):
    sequences = remove_gaps(generate_rows(CLOVERLEAF, 3))
    constraints = save(f">c1\n{sequences[1]}\n{'x' * len(sequences[1])}\n", "constraints.txt")
    families = save(format_fasta(ROWS), "knot.fa"), save(format_fasta(sequences, "c"), "clover.fa")
    lines = cli("consensus", *families, "--constraints", constraints).out.splitlines()
    assert "(" in lines[2]
    assert "(" not in lines[lines.index(sequences[1]) + 1]


def test_unrelated_sequence_is_named_on_standard_error(cli, save):
    result = cli(
        "consensus",
        save(
            format_fasta(remove_gaps(ROWS))
            + format_fasta(generate_rows(CLOVERLEAF, 1, seed=5, deletion_rate=0), "other")
        ),
    )
    assert (result.status, result.out.count(">")) == (0, 9)
    assert "not homologous" in result.err
    assert "'other0'" in result.err


def test_invalid_member_is_an_error_unless_skipped(cli, save, tmp_path):
    path = save(format_fasta(ROWS) + f">long\n{'A' * 4000}\n", "family.fa")
    assert (
        "family.fa (record 'long'): sequence length 4,000"
        in cli("consensus", path, "--support", tmp_path / "t").error
    )
    assert not (tmp_path / "t").exists()
    assert cli("consensus", path, "--skip-invalid").out.count(">") == 8


def test_predict_on_an_alignment_mentions_consensus(cli, save):
    assert "consensus" in cli("predict", save(format_fasta(ROWS))).err
