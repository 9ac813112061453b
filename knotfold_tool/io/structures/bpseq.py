"""bpseq: rows of position, base and partner, below optional header lines."""

import re

from knotfold_tool.core.structure import Structure
from knotfold_tool.io.registry import Format, Records, register_format
from knotfold_tool.io.streams import Line, TextFile
from knotfold_tool.io.structures import base_rows

_NAME = re.compile(r"(?:>|#\s*Name:)[\s,;]*(.*)|Filename:[\s,;]*(.*?)(?:\.bpseq)?$", re.IGNORECASE)


def sniff(text: TextFile) -> bool:
    """Return whether the file has a row near its start. The CT sniffer runs first."""
    return bool(base_rows.preview_to_first_row(text))


def read_records(text: TextFile) -> Records:
    """Yield one structure per run of rows."""
    for block in base_rows.split_row_blocks(text, integer_count=1):
        name = _parse_name(block.titles)
        if block.bases:
            yield text.attempt(block.line_number, name, base_rows.build_structure, text, block, name)
        elif any(_NAME.match(title) for _, title in block.titles):
            yield text.error(
                block.line_number, "there are no rows under the name; is the file truncated?", name
            )


def format_record(structure: Structure) -> str:
    """Return a ``#Name:`` line and the rows."""
    rows = base_rows.interleave_columns(
        base_rows.format_positions("{} ", 1, len(structure.sequence)),
        structure.sequence,
        base_rows.format_partners(structure, "bpseq", " {}\n"),
    )
    return f"#Name: {structure.name}\n{rows}"


def _parse_name(titles: list[Line]) -> str:
    """Return the name in a header line, or the text of a single comment, as IPknot writes it."""
    for _, title in reversed(titles):
        if match := _NAME.match(title):
            return match[1] or match[2] or ""
    return titles[0][1].lstrip("# ") if len(titles) == 1 and titles[0][1].startswith("#") else ""


register_format(
    Format(
        name="bpseq",
        sniff=sniff,
        priority=35,
        read=read_records,
        named_after_file=True,
        write=format_record,
        extensions=(".bpseq",),
    )
)
