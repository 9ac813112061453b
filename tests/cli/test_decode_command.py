"""The ``decode`` command."""

import json
from pathlib import Path

import numpy as np
import pytest
from stem_model import HAIRPIN, KNOT, random_rna


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--model paper --model hybrid --lambda 5.5",
        "--decoder nested --pairs canonical --constraints cons",
        "--decoder lagrangian --max-span 100",
        "--triples --constraints cons",
        "--circular",
        "--min-hairpin 6 --lone-pairs --pairs any",
    ],
)
def test_saved_probabilities_decode_to_the_same_structures(run_command, options):
    names = ["7", "#x y", "same", "same", '=a,"b";c', "a  b\tc", ">z"]
    fasta = "".join(f">{name}\n{random_rna(300, seed)}\n" for seed, name in enumerate(names))
    fasta += f">empty\nAAAA\n>long\n{random_rna(1400)}\n"
    run_command(
        f"predict fasta {options} --save-probabilities p -o 1.json",
        fasta=fasta,
        cons=">7\n(.[x.).]" + "." * 292,
    )
    run_command("decode fasta --probabilities p -o 2.json --save-probabilities q")
    first, second = (json.loads(Path(path).read_text())["records"] for path in ("1.json", "2.json"))
    for expected, actual in zip(first, second, strict=True):
        assert actual.pop("scores") == pytest.approx(expected.pop("scores"), rel=1e-12)
    assert first == second and len(first) == 9 and len(first[-1]["pairs"]) > 30
    assert Path("p").read_text() == Path("q").read_text()


def test_options_override_stored_settings_and_truncation_is_an_error(run_command):
    fasta = f">knot first\n{KNOT}\n>hairpin\n{HAIRPIN}\n"
    expected = run_command("predict fasta --save-probabilities p", fasta=fasta).out
    assert "[" not in run_command("decode fasta --probabilities p --decoder nested").out
    assert "(" not in run_command("decode fasta --probabilities p --reference 0.5").out
    lines = Path("p").read_text().splitlines(keepends=True)
    assert (
        "6 pairs were written here, but there are 5"
        in run_command("decode fasta --probabilities p", 1, p="".join(lines[:-1])).err
    )
    assert (
        run_command("decode fasta --probabilities p", p="".join(x for x in lines if x[0] != "#")).out
        == expected
    )


FASTA_9_NT = ">x y\nGGAAAAAAC\n"
MATRIX = np.zeros((9, 9))
MATRIX[0, 8] = MATRIX[1, 7] = 0.9
MATRIX[0, 7] = 0.95


@pytest.mark.parametrize(
    "table",
    [
        "1 9 0.9\n2 8 0.9\n1 8 0.95\n",
        "My pairs\ni,j,p\n9,1,0.9\n1,9,0.9\n,,\n2.0,8.0,9e-1\n3,3,1\n",
        "name;i;j;probability\r\nx;1;9;0,9\r\nother;1;2;1\r\nx y;1;9;0,9\r\nx y;2;8;0,9\r\n",
        'note,prob,J,I,id\n"a, b",0.9,9,1,x\n,0.9,8,2,x\n',
        "x 1 9 0.9\nx 2 8 0.9\n7 1 9 0.9\n",
        ">other\n1 30 0.5\n>x\n# comment\n1\t9\t0.9\t0.005\n2\t8\t0.9\t0.005\n3\t7\t0.9\t0.5\n",
        "\n".join(" ".join(map(str, row)) for row in MATRIX + MATRIX.T),
    ],
)
def test_decode_reads_text(run_command, table):
    assert (
        run_command("decode fasta --probabilities p", fasta=FASTA_9_NT, p=table).out
        == FASTA_9_NT + "((.....))\n"
    )


def test_decode_reads_numpy_and_a_reference(run_command):
    reference = np.full((9, 9), 0.005)
    reference[0, 8] = reference[8, 0] = 0.5
    for name, matrix in (("p", MATRIX[None].astype(np.float32)), ("r", reference)):
        with open(name, "wb") as file:
            np.save(file, matrix)
    for options, expected in (
        ("", "((.....))"),
        ("--pairs canonical", "(.......)"),
        ("--lambda 8", "(......)."),
        ("--reference r", "(......)."),
        ("--reference list", "(......)."),
        ("--constraints cons", ".(.....)."),
    ):
        result = run_command(
            f"decode fasta --probabilities p {options}", fasta=FASTA_9_NT, cons="x........", list="1 9 0.5"
        )
        assert result.out == f"{FASTA_9_NT}{expected}\n"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1 9 0.9\n0 8 0.9\n", "p, line 2 (record 'x y'): '0' is not a position between 1 and 9"),
        ("1 9 0.9\n2 8 90\n", "p, line 2 (record 'x y'): probabilities must be between 0 and 1"),
        ("1 9 0.9\n2 8 nan\n", "line 2"),
        ("1 9 high\n", "line 1 (record 'x y'): 'high' is not a number"),
        ("1 9 0.9\n2 8\n", "line 2 (record 'x y'): the row has 2 numbers"),
        ("1 9 0.9\n1 9 0.8\n", "another value on line 1"),
        ("x 1 9\nx 2 8 0.9\n", "line 1: expected 'i j probability'"),
        ("0 0\n0 0\n", "not 2 rows of 2 numbers"),
        (">z\n1 9 0.9\n>w\n1 9 0.9\n", "p has no record of this name"),
        (FASTA_9_NT, "line 2: expected 'i j probability'"),
        ("", "p holds no records"),
        (np.zeros((8, 8)), "shape (8, 8), but the sequence has 9 bases"),
        (MATRIX - 3, "between 0 and 1, but one value is -3"),
        (MATRIX.astype(object), "not a whole .npy file of plain numbers"),
        (MATRIX.astype(str), "must be numbers"),
    ],
)
def test_invalid_probabilities_give_one_line(run_command, content, message):
    with open("p", "wb") as file:
        file.write(content.encode()) if isinstance(content, str) else np.save(file, content)
    assert message in run_command("decode fasta --probabilities p -o o.ct", 1, fasta=FASTA_9_NT).err


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [("--save-probabilities p", 1, "also an input"), ("--reference 2", 2, "not a probability")],
)
def test_invalid_command_line(run_command, options, status, message):
    result = run_command(f"decode fasta --probabilities p {options}", status, fasta=FASTA_9_NT, p="")
    assert message in result.error
