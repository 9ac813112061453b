"""Match records from two inputs, such as sequences and their reactivities, by name or by sequence."""

import logging
import re
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Generic, TypeVar

from knotfold_tool.core.errors import InputError, quote_text
from knotfold_tool.core.paths import StrPath
from knotfold_tool.core.structure import Structure
from knotfold_tool.io.streams import (
    InvalidRecord,
    TextFile,
    get_display_name,
    open_text,
    strip_spreadsheet_markup,
)

T = TypeVar("T")

_log = logging.getLogger(__name__)

_GENERATED_NAME = re.compile(r"seq\d+")
_Key = tuple[str, ...]


class _MatchPool(Generic[T]):
    """Items that have not been matched yet. Among the items with one key, the oldest is matched first."""

    def __init__(self) -> None:
        self.items: dict[T, list[_Key]] = {}
        self._items_by_key: dict[Hashable, OrderedDict[T, None]] = {}

    def add(self, item: T, name: str, sequence: str | None) -> None:
        name, first_word = _normalize_name(name)
        keys: list[_Key] = [("name", name), ("id", first_word)]
        if sequence:
            keys += [("name", name, sequence), ("id", first_word, sequence), ("sequence", sequence)]
        self.items[item] = keys
        for key in keys:
            self._items_by_key.setdefault(key, OrderedDict())[item] = None

    def peek(self, key: _Key) -> T | None:
        return next(iter(self._items_by_key.get(key, ())), None)

    def pop(self, key: _Key) -> T | None:
        if (item := self.peek(key)) is not None:
            for item_key in self.items.pop(item):
                del self._items_by_key[item_key][item]
                if not self._items_by_key[item_key]:
                    del self._items_by_key[item_key]
        return item


def _normalize_name(name: str) -> tuple[str, str]:
    """Return the name with single spaces, and its first word."""
    name = " ".join(strip_spreadsheet_markup(name).split())
    return name, name.partition(" ")[0]


def _build_query_keys(name: str, sequence: str) -> list[_Key]:
    """Return the keys that match a record, best first.

    Two names with descriptions match by their first word only if the sequences are identical.
    """
    name, first_word = _normalize_name(name)
    return [
        ("name", name, sequence),
        ("id", first_word, sequence),
        ("name", name),
        ("id", name) if name == first_word else ("name", first_word),
        ("sequence", sequence),
    ]


def match_records(records: Sequence[Structure], references: Sequence[Structure]) -> list[int | None]:
    """Return for each record the index of its reference, or None. No reference is used twice.

    Records match by whole name, then by first word, then by identical sequence. Among equal names, an
    identical sequence is preferred, and then the input order. A generated name (``seq1``) yields to an
    identical sequence. A single record always matches a single reference.
    """
    if len(records) == len(references) == 1:
        return [0]
    pool: _MatchPool[int] = _MatchPool()
    for index, reference in enumerate(references):
        pool.add(index, reference.name, reference.sequence)
    queries = [_build_query_keys(record.name, record.sequence) for record in records]
    for record, keys in zip(records, queries, strict=True):
        if _GENERATED_NAME.fullmatch(record.name):
            keys.insert(2, keys.pop())
    matches: list[int | None] = [None] * len(records)
    for keys_of_rank in zip(*queries, strict=True):
        for index, key in enumerate(keys_of_rank):
            if matches[index] is None:
                matches[index] = pool.pop(key)
    return matches


def detect_single_record(records: Iterable[T]) -> tuple[Iterator[T], bool]:
    """Return an iterator over ``records`` and whether there is exactly one. Two records are read ahead."""
    iterator = iter(records)
    head = list(islice(iterator, 2))
    return chain(head, iterator), len(head) == 1


@dataclass(frozen=True, eq=False)
class Entry(Generic[T]):
    """One unparsed record of an evidence file.

    Attributes:
        file: The display name of the file.
        line: The line on which the record starts.
        name: The name of the record, or None if the file gives none.
        parse: Takes the sequence to fold and returns the data, or raises ``InputError`` if they do not fit.
        sequence: The sequence that the file gives for this record, as upper-case RNA, if any.
        match_sequence: Whether an identical sequence matches under any name, as for free-text names.
    """

    file: str
    line: int
    name: str | None
    parse: Callable[[str], T]
    sequence: str | None = None
    match_sequence: bool = False

    def fit(self, record: Structure) -> T:
        """Parse this entry for ``record``. An error is raised as an ``InvalidRecord`` in this file."""
        try:
            return self.parse(record.sequence)
        except InvalidRecord as error:
            raise InvalidRecord(self.file, error.line, error.reason, record.name) from None
        except InputError as error:
            raise InvalidRecord(self.file, self.line, str(error), record.name) from None


class NamedRecordIndex(Generic[T]):
    """The entries of an evidence file, read only as far as needed. Each entry matches one sequence.

    Names match as in ``match_records``. An identical sequence under another name matches only if the record
    is the only one of its input, either name is generated, or the entry sets ``match_sequence``, because two
    conditions of one RNA share a sequence. An entry without a name matches a single sequence.

    Args:
        path: The file, for messages.
        entries: Its entries, in order.
        report_unused: Whether ``finish`` logs a warning about entries that matched no sequence.
    """

    def __init__(self, path: StrPath, entries: Iterator[Entry[T]], *, report_unused: bool = False) -> None:
        self.file = get_display_name(path)
        self._entries = entries
        self._report_unused = report_unused
        self._pool: _MatchPool[Entry[T]] = _MatchPool()
        self._entry_count = 0
        self._is_unnamed = False
        self._first_unmatched_name: str | None = None

    @classmethod
    def from_text(
        cls, path: StrPath, entries: Callable[[TextFile], Iterator[Entry[T]]], *, report_unused: bool = False
    ) -> "NamedRecordIndex[T]":
        """Index the text file ``path``, which is opened on first use and split by ``entries``."""

        def read_entries() -> Iterator[Entry[T]]:
            with open_text(path) as text:
                yield from entries(text)

        return cls(path, read_entries(), report_unused=report_unused)

    def get(self, record: Structure, *, single: bool = False) -> T | None:
        """Return the parsed data for ``record``, or None if there is none. See ``take`` for ``single``."""
        entry = self.take(record.name, sequence=record.sequence, single=single)
        return None if entry is None else entry.fit(record)

    def take(
        self, name: str, expected: bool = True, *, sequence: str = "", single: bool = False
    ) -> Entry[T] | None:
        """Remove and return the entry for the next sequence, or None if there is none.

        Args:
            name: The name of the sequence.
            expected: False for a skipped record, whose lack of an entry ``finish`` ignores.
            sequence: The sequence, to match entries that have a sequence.
            single: Whether the input has no other record. It then matches a file's only entry by any name.
        """
        *name_keys, sequence_key = _build_query_keys(name, sequence)
        whole_name_key = name_keys[2]
        while self._pool.peek(whole_name_key) is None and (entry := self._read_entry()):
            if entry.name is None:
                return entry
        if self._is_unnamed:
            raise self._create_unnamed_error()
        keys = [name_keys[0], whole_name_key, name_keys[1], name_keys[3]]
        candidate = self._pool.peek(sequence_key)
        if candidate and (
            single
            or candidate.match_sequence
            or any(map(_GENERATED_NAME.fullmatch, (name, candidate.name or "")))
        ):
            keys.append(sequence_key)
        if single and self._entry_count == 1:
            keys += next(iter(self._pool.items.values()), [])
        for key in keys:
            if entry := self._pool.pop(key):
                return entry
        if expected and self._first_unmatched_name is None:
            self._first_unmatched_name = name
        return None

    def finish(self) -> None:
        """Check the remaining entries after the last sequence.

        Raises:
            InputError: Both an entry and a sequence are unmatched, which suggests a misspelled name.
        """
        while (self._is_unnamed or self._report_unused) and self._read_entry():
            if self._is_unnamed:
                raise self._create_unnamed_error()
        if (entry := next(iter(self._pool.items), None)) is None:
            return
        reason = f"no sequence is named {quote_text(entry.name or '')}"
        if self._first_unmatched_name is not None:
            reason += f", and nothing here is named {quote_text(self._first_unmatched_name)}"
            raise InvalidRecord(self.file, entry.line, reason)
        if self._report_unused:
            reason += f"; {len(self._pool.items):,} of {self._entry_count:,} records were not used"
            _log.warning("%s", InvalidRecord(self.file, entry.line, reason))

    def _read_entry(self) -> Entry[T] | None:
        entry = next(self._entries, None)
        if entry is None:
            if not self._entry_count:
                raise InputError(f"{self.file} holds no records")
            return None
        if entry.name is not None:
            self._pool.add(entry, entry.name, entry.sequence)
        elif self._entry_count:
            raise self._create_unnamed_error()
        else:
            self._is_unnamed = True
        self._entry_count += 1
        return entry

    def _create_unnamed_error(self) -> InputError:
        return InputError(
            f"{self.file} does not say which of several sequences its data are for;"
            " give one sequence, or text with a '>name' line above each record"
        )
