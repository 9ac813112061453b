import pytest

from knotfold_tool.api.convert import convert

MIXED_PAIRS = ">x\nGGGAGCAACCAAAGCGAC\n(((.[[..)))..]](.)\n"


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ([], "(((.[[..)))..]](.)"),
        (["--remove-pseudoknots"], "(((.....)))....(.)"),
        (["--remove-noncanonical"], ".((.[[..))...]](.)"),
        (["--min-hairpin", 3], "(((.[[..)))..]]..."),
        (["--format", "nested-dbn"], ".((.....))........"),
    ],
)
def test_options_select_which_pairs_are_removed(cli, save, options, expected):
    assert cli("convert", save(MIXED_PAIRS), *options).out.split()[-1] == expected


def test_triples_need_an_option(cli, save):
    path = save("id\tsequence\tpairs\nt\tAGGAAACCAU\t1-7,2-8,3-7\n")
    assert "--remove-triples" in cli("convert", path).error
    assert cli("convert", path, "--remove-triples").out.split()[-1] == ".((...)).."


def test_invalid_records_can_be_skipped_and_are_listed(cli, save):
    result = cli("convert", save(">bad\nGAC\n(..\n" + MIXED_PAIRS), "--skip-invalid")
    assert (result.status, result.out) == (0, MIXED_PAIRS)
    assert "skipped" in result.err and "line 3 (record 'bad')" in result.err
    assert "no record is valid" in cli("convert", save(">bad\nGAC\n(..\n"), "--skip-invalid").err


def test_missing_pairs_and_lost_circularity_are_warnings(cli, save):
    assert "'predict' folds sequences" in cli("convert", save(">x\nACGU\n")).err
    circle = save("3 circle\n1 G 3 2 3 1\n2 A 1 3 0 2\n3 C 2 1 1 3\n")
    assert "store it as linear" in cli("convert", circle).err
    assert cli("convert", circle, "--format", "json").err == ""


def test_input_format_and_max_length_options(cli, save):
    path = save("@ notes\n1 G 3\n2 A 0\n3 C 1\n")
    assert cli("convert", path, "--input-format", "bpseq").out == ">input\nGAC\n(.)\n"
    assert "exceeds --max-length (17)" in cli("convert", save(MIXED_PAIRS), "--max-length", 17).error


def test_convert_concatenates_inputs(save, tmp_path):
    assert convert(save(MIXED_PAIRS), tmp_path / "x.ct") == 1
    assert convert([tmp_path / "x.ct", tmp_path / "input.dat"], tmp_path / "both.dbn") == 2
    assert (tmp_path / "both.dbn").read_text() == MIXED_PAIRS * 2
