"""Select records by name or by count."""

import os
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from typing import TypeVar

from knotfold_tool.core.errors import InputError, quote_text
from knotfold_tool.io.atomic_output import sanitize_file_name

T = TypeVar("T")

MAX_DEFAULT_RECORD_COUNT = 100
_FILE_EXTENSIONS = (".png", ".svg", ".pdf", ".ct", ".bpseq", ".dbn")


def select_records(
    records: Iterable[tuple[str, T]], source_name: str, names: Collection[str] = (), first: int | None = None
) -> list[tuple[str, T]]:
    """Return the records that ``names`` and ``first`` select, in input order.

    Args:
        records: Each record with its name.
        source_name: The input, for messages.
        names: Whole names or their first words. One that matches no record in that way may be the name of the
            file that an output directory gives to a record. Empty selects all records.
        first: The maximum number of records. None refuses more than ``MAX_DEFAULT_RECORD_COUNT``.
    """
    if first is not None and first < 1:
        raise InputError(f"`first` must be at least 1, not {first}")
    limit = first or MAX_DEFAULT_RECORD_COUNT + len(names)
    matches = _filter_by_name(records, source_name, set(names)) if names else records
    selected = list(islice(matches, limit + (first is None)))
    if len(selected) > limit:
        raise InputError(
            f"{source_name} has more than {MAX_DEFAULT_RECORD_COUNT} records;"
            " select some with `names`, or set their number with `first`"
        )
    return selected


def _filter_by_name(
    records: Iterable[tuple[str, T]], source_name: str, names: set[str]
) -> Iterator[tuple[str, T]]:
    names_by_stem = {name: name for name in names}
    for name in names:
        stem, extension = os.path.splitext(name)
        if extension in _FILE_EXTENSIONS:
            names_by_stem.setdefault(stem, name)
    stem_counts: Counter[str] = Counter()
    candidates, direct_names, file_names = [], set(), set()
    for name, record in records:
        stem = sanitize_file_name(name)
        stem_counts[stem.casefold()] += 1
        if (copy_number := stem_counts[stem.casefold()]) > 1:
            stem = f"{stem}_{copy_number}"
        direct_matches, file_match = names & {name, name.partition(" ")[0]}, names_by_stem.get(stem)
        if direct_matches or file_match:
            candidates.append((name, record, direct_matches, file_match))
            direct_names |= direct_matches
            file_names.add(file_match)
    if missing := names - direct_names - file_names:
        raise InputError(f"{source_name} has no record named {', '.join(map(quote_text, sorted(missing)))}")
    for name, record, direct_matches, file_match in candidates:
        if direct_matches or file_match not in direct_names:
            yield name, record
