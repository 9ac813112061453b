import pytest
from format_samples import assert_rejected

from knotfold_tool.io.reading import read_sequences

CLUSTAL_HEADER = "CLUSTAL W (1.83) multiple sequence alignment\n\n"
FILES = {
    "fastq": "@x\nGGGAAATCCC\n+\n@IIIIIIII>\n",
    "clustal": f"{CLUSTAL_HEADER}\nx      GGG-AAAUCCC\n",
    "genbank": "LOCUS       x                         10 bp    RNA     linear   UNK 01-JAN-2000\nORIGIN\n"
    "        1 gggaaatccc\n//\n",
    "embl": "ID   x; ; linear; RNA; ; UNC; 10 BP.\nAC   x;\nSQ   Sequence 10 BP;\n"
    "     gggaaatccc        10\n//\n",
}


@pytest.mark.parametrize("format", FILES)
def test_sequences_are_read(save, format):
    (record,) = read_sequences(save(FILES[format]))
    assert (record.name, record.sequence, record.from_alignment) == ("x", "GGGAAAUCCC", format == "clustal")


@pytest.mark.parametrize("program", ["CLUSTAL W", "MUSCLE (3.8)", "Kalign (2.0)"])
def test_clustal_rows_keep_their_gaps_in_alignment_row(save, program):
    (record,) = read_sequences(save(FILES["clustal"].replace("CLUSTAL W (1.83)", program)))
    assert record.alignment_row == "GGG-AAAUCCC"


@pytest.mark.parametrize(
    ("text", "format"),
    [
        (CLUSTAL_HEADER, "clustal"),
        ("LOCUS       x  10 bp  RNA\nORIGIN\n        1 gggaa\n", "genbank"),
        ("@x\nACGU\n+\nII\n", "fastq"),
    ],
)
def test_truncated_file_is_rejected(save, text, format):
    assert_rejected(save(text), f"{format} file is truncated")
