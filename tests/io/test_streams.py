import gzip
import io

import pytest
from format_samples import DBN, KNOT_FIELDS, assert_rejected, read_fields
from xopen import xopen

from knotfold_tool.io.streams import open_text

COMPRESSION_FORMATS = ["gz", "bz2", "xz", "zst"]


def compress(text, format):
    buffer = io.BytesIO()
    with xopen(buffer, "wb", threads=0, format=format) as stream:
        stream.write(text.encode())
    return buffer.getvalue()


@pytest.mark.parametrize("format", COMPRESSION_FORMATS)
def test_compression_is_detected_from_the_content(save, format):
    assert read_fields(save(compress(DBN, format), "input.txt")) == [KNOT_FIELDS]
    assert read_fields(save(DBN, f"plain.dbn.{format}")) == [KNOT_FIELDS]


@pytest.mark.parametrize("format", COMPRESSION_FORMATS)
def test_truncated_or_corrupt_compressed_data_are_rejected(save, format):
    data = compress(DBN * 50, format)
    assert_rejected(save(data[:-12]), "compressed data are truncated or corrupt")
    assert_rejected(save(data[:8] + b"\xff" * 40), "compressed data are truncated or corrupt")


def test_concatenated_gzip_members_are_read(save):
    assert read_fields(save(gzip.compress(DBN.encode()) * 2)) == [KNOT_FIELDS] * 2


def test_other_encodings_are_rejected_with_the_line(save):
    assert_rejected(save(DBN.encode("utf-16")), "line 1: this is not UTF-8")
    assert_rejected(save((DBN * 500 + ">é\n").encode("latin-1")), "line 1501: this is not UTF-8")


def test_preview_does_not_consume_lines(save):
    with open_text(save("\n a \r\nb")) as text:
        assert text.peek_first_line() == "a"
        assert list(text) == [(1, ""), (2, " a "), (3, "b")]
