"""Reactivity profiles as the format readers yield them, and the choice among several."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from knotfold_tool.core.errors import InputError, quote_text
from knotfold_tool.core.evidence import MISSING_REACTIVITY_THRESHOLD, PROBES
from knotfold_tool.io.delimited import parse_number
from knotfold_tool.io.evidence.matching import check_same_sequence

Reactivities = NDArray[np.float64]
"""One value per nucleotide, NaN where missing."""

ProfileQuery = str | int | Sequence[str | int] | None
"""The ``profile`` parameter: the number or part of the label of one or more profiles."""

_MAX_LISTED_PROFILES = 12
_REAGENT_PATTERNS = {
    reagent: re.compile(rf"(?<![a-z0-9])({pattern})(?![a-z])", re.IGNORECASE)
    for reagent, pattern in {
        "dms": "dms|dimethyl.?sul(f|ph)ate",
        "shape": "(ic)?shape|1m7|1m6|nmia|nai|fai|2a3|5nia|bzcn",
        "other": "cmct?|(n3.)?kethoxal|glyoxal|edc|etc|depc|hydroxyl|oh|uv|terbium|rnase|nomod|none",
    }.items()
}


@dataclass(frozen=True, eq=False)
class Profile:
    """One reactivity profile in a file.

    Attributes:
        load: Takes the sequence to fold and returns its reactivities, or raises ``InputError``.
        label: What distinguishes the profile from others of the same RNA.
        reagent: ``shape``, ``dms``, ``other``, or None if the file does not say.
        is_default: False for a profile that is used only on request, such as a column of raw rates.
    """

    load: Callable[[str], Reactivities]
    label: str = ""
    reagent: str | None = None
    is_default: bool = True


@dataclass(frozen=True, eq=False)
class ProbedRna:
    """The profiles of one RNA in a file.

    Attributes:
        line: The line on which its data start.
        name: Its name, or None if the file gives none.
        profiles: Its profiles, in file order.
        sequence: Its whole sequence as upper-case RNA, or None if the file does not hold it.
    """

    line: int
    name: str | None
    profiles: Sequence[Profile]
    sequence: str | None = None


def classify_reagent(text: str) -> str | None:
    """Return ``shape``, ``dms`` or ``other`` for the reagent that ``text`` names, or None.

    >>> [classify_reagent(text) for text in ("NAI-N3", "reactivity_DMS", "CMCT", "replicate 2")]
    ['shape', 'dms', 'other', None]
    """
    return next((reagent for reagent, pattern in _REAGENT_PATTERNS.items() if pattern.search(text)), None)


def parse_reactivity(field: str) -> float:
    """Parse one reactivity. An empty field, ``NA``, -999 and the like give NaN."""
    value = parse_number(field)
    if math.isinf(value):
        raise InputError(f"the reactivity {quote_text(field)} is infinite; write NA for a missing value")
    return value if value > MISSING_REACTIVITY_THRESHOLD else math.nan


def is_reactivity(field: str) -> bool:
    """Return whether ``field`` is a number or marks a missing value."""
    try:
        parse_number(field)
    except InputError:
        return False
    return True


def load_value_list(value_list: str, file_sequence: str, sequence: str) -> Reactivities:
    """Parse one comma-separated value per nucleotide of ``file_sequence``, which must match ``sequence``."""
    check_same_sequence(file_sequence, sequence)
    fields = value_list.strip().removesuffix(",").split(",")
    if len(fields) != len(sequence):
        raise InputError(f"there are {len(fields):,} reactivities for {len(sequence):,} nucleotides")
    return np.array([parse_reactivity(field.strip()) for field in fields])


def select_profiles(
    profiles: Sequence[Profile], query: ProfileQuery = None, reagent: str | None = None
) -> list[Profile]:
    """Return the profile to use, or a SHAPE and a DMS profile if ``query`` names both.

    Args:
        profiles: All profiles of one RNA.
        query: The ``profile`` parameter. It is ignored for an RNA with a single profile.
        reagent: ``shape`` or ``dms`` to exclude the profiles that name another reagent.

    Raises:
        InputError: If no profile or more than one fits. The message lists the profiles.
    """
    queries = [] if query is None else [query] if isinstance(query, str | int) else list(query)
    candidates = [profile for profile in profiles if profile.is_default] or list(profiles)
    if queries and len(profiles) > 1:
        matches = [profile for each in queries for profile in _match_query(profiles, str(each))]
        if not (candidates := list(dict.fromkeys(matches))):
            names = " or ".join(quote_text(str(each)) for each in queries)
            raise InputError(f"`profile` {names} matches none of {_list_profiles(profiles, profiles)}")
    accepted = (None, reagent) if reagent else (None, *PROBES)
    usable = [profile for profile in candidates if profile.reagent in accepted]
    if not usable:
        expected = reagent.upper() if reagent else "SHAPE or DMS"
        other = next((profile.reagent for profile in candidates if profile.reagent in PROBES), None)
        advice = f"; give this file as `{other}`" if other else ""
        raise InputError(f"expected {expected} data, found {_list_profiles(candidates, profiles)}{advice}")
    is_one_per_reagent = len(queries) > 1 and sorted(str(each.reagent) for each in usable) == sorted(PROBES)
    if len(usable) > 1 and not is_one_per_reagent:
        raise InputError(
            f"there are {len(usable)} profiles for this sequence; set `profile` to the number or the label of"
            f" one: {_list_profiles(usable, profiles)}"
        )
    return usable


def _match_query(profiles: Sequence[Profile], query: str) -> list[Profile]:
    """Match a whole label, or else a one-based number, or else part of a label."""
    query = query.strip().lower()
    if exact := [profile for profile in profiles if profile.label.lower() == query]:
        return exact
    if query.isdigit():
        return [profile for number, profile in enumerate(profiles, 1) if str(number) == query]
    return [profile for profile in profiles if query in profile.label.lower()]


def _list_profiles(selected: Sequence[Profile], profiles: Sequence[Profile]) -> str:
    items = [
        f"{profiles.index(profile) + 1} ({quote_text(profile.label or 'no label', 90)})"
        for profile in selected[:_MAX_LISTED_PROFILES]
    ]
    return ", ".join(items + ["…"] * (len(selected) > _MAX_LISTED_PROFILES))
