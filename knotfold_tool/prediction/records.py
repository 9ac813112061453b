"""Conversion of strings, Biopython objects and collections of them to records."""

import io
import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, Protocol

import numpy as np

from knotfold_tool.core.errors import InputError, quote_text
from knotfold_tool.core.evidence import BASE_CONSTRAINTS, PROBES, Evidence
from knotfold_tool.core.molecule import join_strands
from knotfold_tool.core.sequence import clean_columns, parse_strands
from knotfold_tool.core.sequence_record import SequenceRecord
from knotfold_tool.core.structure import GAP, Structure


class SeqRecordLike(Protocol):
    """The attributes of a Biopython ``SeqRecord`` that are used, so that Biopython need not be imported."""

    id: Any
    description: str

    @property
    def seq(self) -> Any: ...


Rna = str | Structure | SeqRecordLike
Rnas = Iterable[Rna | tuple[Rna, Evidence | None]] | Mapping[Any, Rna]

_PLAIN_SEQUENCE = re.compile("[ACGU]+")
# An extension that could be the end of a gapped sequence, such as ".gua", does not match.
_FILE_NAME = re.compile(r"[^\s>][^\n]*\.(?![acgtun]+$)[a-z][a-z0-9]{1,8}|\w+\.ct|\.{0,2}/.*", re.IGNORECASE)
_MAX_PATH_LENGTH = 4096
_READ_FILE_HINT = "to fold a file, pass read_sequences(path)"


def is_pandas_series(value: object) -> bool:
    """Return whether `value` is a ``pandas.Series``, without importing pandas."""
    return isinstance(value, getattr(sys.modules.get("pandas"), "Series", ()))


def is_single_rna(value: object) -> bool:
    """Return whether `value` is one RNA and not a collection, although strings and ``Seq`` are iterable."""
    if isinstance(value, str | Structure):
        return True
    is_table = hasattr(value, "columns") or is_pandas_series(value)  # A column may be named "seq".
    return not is_table and (hasattr(value, "seq") or hasattr(value, "transcribe"))


def convert_to_record(rna: Rna, default_name: str = "seq1") -> SequenceRecord:
    """Return `rna` as a named record whose sequence is upper-case RNA without gaps.

    Args:
        rna: A string, in which ``&`` separates strands, a ``Structure``, or a Biopython sequence or record.
        default_name: The name to use if `rna` has none.
    """
    if isinstance(rna, SequenceRecord) and rna.name and _PLAIN_SEQUENCE.fullmatch(rna.sequence):
        return rna
    name, text = _get_name_and_text(rna, default_name)
    try:
        if isinstance(rna, str):
            _reject_file_name(text)
        sequence, strand_starts = parse_strands(text)
        if isinstance(rna, SequenceRecord):
            return replace(rna, name=name, sequence=sequence, strand_starts=strand_starts)
        row = sequence if text == sequence or strand_starts else clean_columns(text)
        family, circular = (rna.family, rna.circular) if isinstance(rna, Structure) else ("", False)
        return SequenceRecord(
            name,
            sequence,
            family=family,
            strand_starts=strand_starts,
            circular=circular,
            alignment_row=row if GAP in row else "",
        )
    except InputError as error:
        raise InputError(f"record {quote_text(name)}: {error}") from None


def iterate_records(rnas: Rnas) -> Iterator[tuple[SequenceRecord, Evidence | None]]:
    """Return an iterator over each RNA as a record, with the evidence that was passed beside it.

    The keys of a mapping, or the index of a pandas Series, name the RNAs that have no name.

    Raises:
        InputError: `rnas` is a path, an open file, a table or a single RNA. This is raised at once.
    """
    _reject_non_collection(rnas)
    if isinstance(rnas, Mapping) or is_pandas_series(rnas):
        named_items = ((str(key), item) for key, item in rnas.items())  # type: ignore[union-attr]
    else:
        named_items = ((f"seq{number}", item) for number, item in enumerate(rnas, 1))
    return (_convert_item(item, name) for name, item in named_items)


def merge_evidence(first: Evidence | None, second: Evidence | None) -> Evidence | None:
    """Return the constraints of both arguments. A profile in `second` replaces the same one in `first`."""
    if first is None or second is None or first is second:
        return second or first
    fields: dict[str, Any] = {
        parameter: np.concatenate((getattr(first, parameter), getattr(second, parameter)))
        for parameter in ("forced_pairs", *BASE_CONSTRAINTS.values())
    }
    for probe in PROBES:
        fields[probe] = getattr(first if getattr(second, probe) is None else second, probe)
    return Evidence(**fields)


def _convert_item(item: Any, default_name: str) -> tuple[SequenceRecord, Evidence | None]:
    rna, evidence = item if isinstance(item, tuple) and len(item) == 2 else (item, None)
    if evidence is not None and not isinstance(evidence, Evidence):
        raise TypeError("a tuple must be (rna, evidence); name a sequence with Structure(name, sequence)")
    return convert_to_record(rna, default_name), evidence


def _get_name_and_text(rna: Any, default_name: str) -> tuple[str, str]:
    if isinstance(rna, Structure):
        return rna.name or default_name, join_strands(rna.sequence, rna.strand_starts)
    if not is_single_rna(rna):
        hint = f"; {_READ_FILE_HINT}" if isinstance(rna, os.PathLike) else ""
        raise InputError(
            f"record {quote_text(default_name)}: expected a string, a Structure or a Biopython record,"
            f" not {type(rna).__name__}{hint}"
        )
    if isinstance(rna, str) or not hasattr(rna, "seq"):
        return default_name, str(rna)
    if not rna.id or rna.id == "<unknown id>":
        return default_name, str(rna.seq or "")
    return rna.description if rna.description.startswith(f"{rna.id} ") else rna.id, str(rna.seq or "")


def _reject_file_name(text: str) -> None:
    """Raise ``InputError`` for a file name, because one such as ``data.txt`` consists of IUPAC codes."""
    if len(text) > _MAX_PATH_LENGTH or not text.strip("ACGTUacgtu"):
        return
    if _FILE_NAME.fullmatch(text) or os.path.isfile(text):
        raise InputError(f"{quote_text(text)} is a file name, not a sequence; {_READ_FILE_HINT}")


def _reject_non_collection(value: object) -> None:
    type_name = type(value).__name__
    if isinstance(value, os.PathLike | io.IOBase):
        raise InputError(f"expected sequences, not a {type_name}; {_READ_FILE_HINT}")
    if hasattr(value, "columns") and not is_pandas_series(value):
        raise InputError(f"expected sequences, not a {type_name}; pass one column, such as table['sequence']")
    if is_single_rna(value):
        raise InputError("expected a collection of RNAs, not a single RNA; pass it in a list")
    if isinstance(value, bytes) or not isinstance(value, Iterable):
        raise InputError(
            f"expected a string, a Structure, a Biopython record or an iterable of them, not {type_name}"
        )
