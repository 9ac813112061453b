"""Tables with one row per RNA, whose ``reactivity`` cell lists the values, as in the ``table`` format."""

from collections.abc import Iterator
from functools import partial

from knotfold_tool.core.sequence import clean_columns
from knotfold_tool.io import delimited
from knotfold_tool.io.evidence.reactivity.profile import ProbedRna, Profile, classify_reagent, load_value_list
from knotfold_tool.io.streams import InvalidRecord, TextFile

_REQUIRED_COLUMNS = ("name", "sequence", "reactivity")
_ALIASES = {"id": "name", "seq": "sequence"}


def sniff_record_table(text: TextFile) -> bool:
    """Return whether the file has a header with name, sequence and reactivity columns."""
    return delimited.find_header(text.preview(), _REQUIRED_COLUMNS, _ALIASES) is not None


def read_record_table(text: TextFile) -> Iterator[ProbedRna]:
    """Yield one RNA per row that has reactivities. An optional ``reagent`` column names their reagent."""
    header = delimited.find_header(text.preview(), _REQUIRED_COLUMNS, _ALIASES)
    assert header is not None
    for number, row in delimited.read_rows(text, header):
        if isinstance(row, InvalidRecord):
            raise row
        if isinstance(sequence := text.attempt(number, "", clean_columns, row["sequence"]), InvalidRecord):
            raise sequence
        if row["reactivity"]:
            reagent = row.get("reagent", "")
            profile = Profile(
                partial(load_value_list, row["reactivity"], sequence), reagent, classify_reagent(reagent)
            )
            yield ProbedRna(number, delimited.unescape_cell(row["name"]), [profile], sequence)
