"""The families that consensus prediction accepts."""

from collections.abc import Iterable

from knotfold_tool.core.errors import InputError, quote_text
from knotfold_tool.core.evidence import Evidence
from knotfold_tool.core.sequence_record import SequenceRecord

MAX_MEMBER_LENGTH = 3_500
MAX_MEMBER_COUNT = 10_000
MAX_TOTAL_LENGTH = 1_000_000
"""The maximum sum of the members' lengths, which bounds the memory of the stored alignments."""

Item = tuple[SequenceRecord, Evidence | None]


def validate_member(record: SequenceRecord) -> None:
    """Raise ``InputError`` unless ``record`` is one linear strand within ``MAX_MEMBER_LENGTH``."""
    if len(record.sequence) > MAX_MEMBER_LENGTH:
        raise InputError(
            f"sequence length {len(record.sequence):,} exceeds the limit for a consensus"
            f" ({MAX_MEMBER_LENGTH:,})"
        )
    if record.strand_starts or record.circular:
        raise InputError("a consensus needs single linear strands, not complexes or circular RNAs")


def validate_family(items: Iterable[Item], name: str) -> list[Item]:
    """Return ``items`` as a list. Raise ``InputError`` as soon as the family ``name`` exceeds a limit."""
    accepted: list[Item] = []
    total_length = 0
    for record, evidence in items:
        try:
            validate_member(record)
        except InputError as error:
            raise InputError(f"record {quote_text(record.name)}: {error}") from None
        accepted.append((record, evidence))
        total_length += len(record.sequence)
        if len(accepted) > MAX_MEMBER_COUNT or total_length > MAX_TOTAL_LENGTH:
            raise InputError(
                f"family {quote_text(name)} exceeds the limit of {MAX_MEMBER_COUNT:,} members or"
                f" {MAX_TOTAL_LENGTH:,} nt in all; give a subset"
            )
    if not accepted:
        raise InputError(f"family {quote_text(name)} has no members")
    return accepted
