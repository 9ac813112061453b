"""Stockholm alignments with WUSS structures. The consensus is projected onto each sequence."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, takewhile

from knotfold_tool.core.dot_bracket import LETTER_BRACKETS, parse_dot_bracket
from knotfold_tool.core.errors import InputError
from knotfold_tool.core.pairs import Pairs
from knotfold_tool.core.sequence import clean_columns
from knotfold_tool.core.sequence_record import AlignedRecord, SequenceRecord
from knotfold_tool.core.structure import GAP, Structure
from knotfold_tool.io.registry import Format, Records, register_format
from knotfold_tool.io.streams import InvalidRecord, Line, TextFile

MAGIC = "# STOCKHOLM"

_ID_LABEL = "#=GF ID "
_CONSENSUS_LABEL = "#=GC SS_cons"
_RELEVANT_LINE = re.compile(r"[^#]|#=GC SS_cons |#=GR \S+ SS |#=GS \S+ DE ")
_MAX_PREAMBLE_LINES = 200


@dataclass(frozen=True)
class StockholmAlignment:
    """One alignment of a Stockholm file.

    Attributes:
        line_number: The line on which the alignment starts.
        name: The ``#=GF ID``, or "".
        names: The name of each row, with its description.
        rows: Each row as upper-case RNA, with ``-`` for a gap.
        row_line_numbers: The first line of each row.
        row_structures: The ``#=GR SS`` symbols of each row, or "".
        consensus_pairs: The zero-based column pairs of ``#=GC SS_cons``, or None.
        errors: The errors of the invalid rows, which the other attributes omit.
    """

    line_number: int
    name: str
    names: list[str]
    rows: list[str]
    row_line_numbers: list[int]
    row_structures: list[str]
    consensus_pairs: Pairs | None
    errors: list[InvalidRecord]


def sniff(text: TextFile) -> bool:
    """Return whether the Stockholm signature comes before any FASTA header."""
    lines = (line for _, line in islice(text.preview(), _MAX_PREAMBLE_LINES))
    return any(line.lstrip().startswith(MAGIC) for line in takewhile(lambda line: line[:1] != ">", lines))


def read_records(text: TextFile) -> Records:
    """Yield each row of each alignment without its gaps; a ``SequenceRecord`` if it has no structure."""
    for index, alignment in enumerate(read_alignments(text)):
        if isinstance(alignment, InvalidRecord):
            yield alignment
            continue
        yield from alignment.errors
        for row, (name, number) in enumerate(zip(alignment.names, alignment.row_line_numbers, strict=True)):
            yield text.attempt(number, name, _project_row, alignment, index, row)


def read_alignments(text: TextFile) -> Iterator[StockholmAlignment | InvalidRecord]:
    """Yield each alignment of the file, or its error."""
    lines: list[Line] = []
    row_lengths: Counter[str] = Counter()
    for number, line in text:
        words = line.split()
        line = " ".join(words)
        if line == "//" and lines:
            yield text.attempt(lines[0][0], "", _parse_alignment, text, lines)
            lines, row_lengths = [], Counter()
        elif line.startswith(MAGIC) and lines:
            yield text.error(number, "a new alignment starts before the last has ended with '//'")
            lines, row_lengths = [(number, line)], Counter()
        elif line.startswith(MAGIC) or (line and (lines or line[0] != "#")):
            lines.append((number, line))
            if line[0] != "#":
                row_lengths[words[0]] += len(words[-1])
                if row_lengths[words[0]] > 2 * text.buffer_length:
                    raise text.reject_length(number, words[0])
    if lines:
        yield text.error(lines[-1][0], "the alignment does not end with '//'; is the file truncated?")


def format_record(structure: Structure) -> str:
    """Return an alignment of one sequence. Infernal requires an ID for each alignment in a file."""
    label, description = format_label(structure.name)
    width = max(len(label), len(_CONSENSUS_LABEL))
    return (
        f"{MAGIC} 1.0\n{_ID_LABEL}{label}\n"
        + (f"#=GS {label} DE {description}\n" if description else "")
        + f"\n{label:<{width}} {structure.sequence}\n"
        + f"{_CONSENSUS_LABEL:<{width}} {structure.format_brackets(('<>', *LETTER_BRACKETS))}\n//\n"
    )


def format_label(name: str) -> tuple[str, str]:
    """Split a record name into a row label that cannot be mistaken for markup, and a description."""
    label, _, description = name.partition(" ")
    return f"_{label}" if not label or label.startswith(("#", "//")) else label, description


def _parse_alignment(text: TextFile, lines: list[Line]) -> StockholmAlignment:
    from Bio.AlignIO.StockholmIO import StockholmIterator

    relevant_lines = [line for _, line in lines if _RELEVANT_LINE.match(line)]
    try:
        alignment = next(StockholmIterator(io.StringIO("\n".join([f"{MAGIC} 1.0", *relevant_lines]))))
    except StopIteration:
        raise InputError("the alignment holds no sequences") from None
    except (ValueError, TypeError) as error:
        raise InputError(f"the alignment is malformed: {' '.join(str(error).split())[:120]}") from None
    line_numbers = {line.partition(" ")[0]: number for number, line in reversed(lines)}
    consensus = None
    if symbols := alignment.column_annotations.get("secondary_structure"):
        number = next(number for number, line in lines if line.startswith(_CONSENSUS_LABEL))
        try:
            consensus = parse_dot_bracket(symbols)
        except InputError as error:
            raise text.error(number, str(error)) from None
    name = next((line.removeprefix(_ID_LABEL) for _, line in lines if line.startswith(_ID_LABEL)), "")
    result = StockholmAlignment(lines[0][0], name, [], [], [], [], consensus, [])
    for row in alignment:
        columns = text.attempt(line_numbers[row.id], row.id, _clean_row, str(row.seq))
        if isinstance(columns, InvalidRecord):
            result.errors.append(columns)
            continue
        result.names.append(row.id if row.description in (row.id, "") else f"{row.id} {row.description}")
        result.rows.append(columns)
        result.row_line_numbers.append(line_numbers[row.id])
        result.row_structures.append(row.letter_annotations.get("secondary_structure", ""))
    return result


def _clean_row(row: str) -> str:
    columns = clean_columns(row)
    if len(columns) != len(row):
        raise InputError("the aligned sequence holds digits or spaces")
    if not columns.strip(GAP):
        raise InputError("the sequence is empty")
    return columns


def _project_row(alignment: StockholmAlignment, alignment_index: int, row: int) -> Structure:
    """Return one row without its gaps, with the pairs that have both bases in it."""
    name, columns, symbols = alignment.names[row], alignment.rows[row], alignment.row_structures[row]
    pairs = parse_dot_bracket(symbols) if symbols else alignment.consensus_pairs
    if pairs is None:
        return SequenceRecord(
            name, columns.replace(GAP, ""), alignment_row=columns, alignment_index=alignment_index
        )
    return AlignedRecord(
        name, columns, pairs, alignment_row=columns, alignment_index=alignment_index
    ).remove_gaps()


register_format(
    Format(
        name="stockholm",
        sniff=sniff,
        priority=12,
        read=read_records,
        write=format_record,
        extensions=(".sto", ".stk", ".stockholm"),
    )
)
