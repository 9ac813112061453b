"""Tables that hold no records, such as this program's reports. They are recognized only to name the error."""

import re

from knotfold_tool.io import delimited
from knotfold_tool.io.registry import Format, register_format
from knotfold_tool.io.streams import TextFile

_COLUMN_NAME = re.compile(r"[A-Za-z][\w -]*")
_MAX_HEADER_LENGTH = 10_000
_LISTED_COLUMN_COUNT = 4
_DESCRIPTIONS_BY_COLUMN = {
    "expected_f1": "a prediction summary",
    "paired_probability": "a table of paired probabilities",
    "closing_pairs": "an annotation table",
    "loop_type": "an annotation table",
    "pseudoknotted_pairs": "an annotation table",
    "f1": "an evaluation table",
    "probability": "a table of probabilities",
}


def reject_table(text: TextFile) -> bool:
    """Raise ``InvalidRecord`` if the first line is a table header that no table reader has accepted."""
    line = text.peek_first_line()
    if len(line) > _MAX_HEADER_LENGTH:
        return False
    separator = delimited.detect_separator(line)
    columns = delimited.split_fields(line, separator) if separator else []
    if len(columns) < 2 or not all(map(_COLUMN_NAME.fullmatch, columns)):
        return False
    description = next((kind for key, kind in _DESCRIPTIONS_BY_COLUMN.items() if key in columns), "a table")
    listed = [column[:30] for column in columns[:_LISTED_COLUMN_COUNT]]
    listed += ["…"] * (len(columns) > _LISTED_COLUMN_COUNT)
    raise text.error(
        0,
        f"this is {description} (columns {', '.join(listed)}), not a file of sequences or structures;"
        " expected FASTA, dot-bracket, CT, bpseq, Stockholm, JSON or a table with a 'sequence' column",
    )


register_format(Format(name="report", sniff=reject_table, priority=45))
