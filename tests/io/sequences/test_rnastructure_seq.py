import pytest
from format_samples import assert_rejected, read_named_sequences


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (";\n; comment\nsnRNA\nGGGAAACCCAU1\n", "snRNA"),
        (";comment\nRNA 1\nGGGAA ACCC\nAT\n1\n", "RNA 1"),
        (";\n\nGGGAAACCCAU1", "input"),
    ],
)
def test_title_names_the_sequence(save, text, name):
    assert read_named_sequences(save(text)) == [(name, "GGGAAACCCAU")]


def test_concatenated_files_are_separate_records(save):
    assert read_named_sequences(save(";\na\nGGAC1\n;\nb\nCCAG1\n")) == [("a", "GGAC"), ("b", "CCAG")]


def test_missing_terminator_is_rejected(save):
    assert_rejected(save(";\nsnRNA\nGGGAAACCC\n"), "does not end with '1'", input_format="seq")
    assert_rejected(save(";\nsnRNA\nGGGAAACCC\n"), "line 2: 'snRNA' is neither RNA")
