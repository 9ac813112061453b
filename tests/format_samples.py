"""One pseudoknotted record in each file format, and helpers for the reader and writer tests."""

import pytest

from knotfold_tool.core.errors import InputError
from knotfold_tool.core.structure import Structure
from knotfold_tool.io.reading import read_sequences, read_structures
from knotfold_tool.io.registry import get_output_format

SEQUENCE, BRACKETS = "GGGAGCAACCCAAGC", "(((.[[..)))..]]"
KNOT = Structure.from_dot_bracket(SEQUENCE, BRACKETS, "knot")
KNOT_FIELDS = ("knot", SEQUENCE, BRACKETS)
PARTNERS = [11, 10, 9, 0, 15, 14, 0, 0, 3, 2, 1, 0, 0, 6, 5]


def format_rows(pattern, offset=0):
    """Format one line per base of ``KNOT``, with ``offset`` added to every position."""
    return "".join(
        pattern.format(
            i=i + offset,
            base=base,
            j=j and j + offset,
            previous=i - 1 and i - 1 + offset,
            next=i + 1 + offset if i < len(SEQUENCE) else 0,
        )
        + "\n"
        for i, (base, j) in enumerate(zip(SEQUENCE, PARTNERS, strict=True), 1)
    )


CT_PATTERN = "{i} {base} {previous} {next} {j} {i}"
CT_ROWS, BPSEQ_ROWS = format_rows(CT_PATTERN), format_rows("{i} {base} {j}")
CT, BPSEQ = f"15 knot\n{CT_ROWS}", f"#Name: knot\n{BPSEQ_ROWS}"
DBN = f">knot\n{SEQUENCE}\n{BRACKETS}\n"
STOCKHOLM = f"# STOCKHOLM 1.0\nknot {SEQUENCE}\n#=GC SS_cons <<<_AA__>>>::aa\n//\n"


def format_file(format_name, *records):
    """Return the text of a file of ``records``."""
    format = get_output_format(format_name)
    return format.header + format.separator.join(map(format.write, records)) + format.footer


def read_fields(path, **options):
    """Return the name, sequence and dot-bracket string of each structure."""
    return [(record.name, record.sequence, record.dot_bracket) for record in read_structures(path, **options)]


def read_named_sequences(path, **options):
    """Return the name and sequence of each record to fold."""
    return [(record.name, record.sequence) for record in read_sequences(path, **options)]


def assert_rejected(path, message, **options):
    """Assert that reading fails with one short line that names the file and matches ``message``."""
    with pytest.raises(InputError, match=rf"{path.name}.*{message}") as error:
        list(read_sequences(path, **options))
    assert "\n" not in str(error.value)
    assert len(str(error.value)) < len(str(path)) + 350
