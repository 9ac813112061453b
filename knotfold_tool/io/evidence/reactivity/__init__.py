"""SHAPE and DMS reactivities, with one module per file format."""

from collections.abc import Iterator
from functools import partial

from knotfold_tool.core.paths import StrPath
from knotfold_tool.io.evidence.matching import index_files
from knotfold_tool.io.evidence.reactivity import (
    named_columns,
    positional,
    rdat,
    record_rows,
    rnaframework,
    unsupported,
    wiggle,
)
from knotfold_tool.io.evidence.reactivity.embedded import select_embedded_profiles
from knotfold_tool.io.evidence.reactivity.profile import (
    ProbedRna,
    ProfileQuery,
    Reactivities,
    select_profiles,
)
from knotfold_tool.io.name_index import Entry, NamedRecordIndex
from knotfold_tool.io.streams import open_text

__all__ = ["ProfileQuery", "read_reactivities", "select_embedded_profiles"]

_READERS = (
    (rnaframework.sniff_xml, rnaframework.read_xml),
    (rdat.sniff_rdat, rdat.read_rdat),
    (wiggle.sniff_track, wiggle.read_track),
    (named_columns.sniff_table, named_columns.read_table),
    (record_rows.sniff_record_table, record_rows.read_record_table),
)


def read_reactivities(
    path: StrPath, *, reagent: str | None = None, profile: ProfileQuery = None
) -> NamedRecordIndex[Reactivities]:
    """Open a probing file, or a directory of them. The format is detected from the content.

    Args:
        path: Rows of position and value, a table with named columns, ShapeMapper output, RNA Framework XML,
            RDAT, wiggle or bedGraph.
        reagent: ``shape`` or ``dms``. Profiles for which the file names another reagent are not used.
        profile: The number or part of the label of the profile to use for an RNA that has several.

    Returns:
        An index whose ``get(record)`` returns an array of shape (length,) with the values as measured and
        NaN where missing, or None if the file has no data for ``record``.
    """

    def load_profile(rna: ProbedRna, sequence: str) -> Reactivities:
        return select_profiles(rna.profiles, profile, reagent)[0].load(sequence)

    def read_entries(file: StrPath) -> Iterator[Entry[Reactivities]]:
        unsupported.reject_unsupported_binary(file)
        with open_text(file) as text:
            unsupported.reject_unsupported_text(text)
            read = next((read for sniff, read in _READERS if sniff(text)), positional.read_rows)
            has_free_text_names = read in (rnaframework.read_xml, rdat.read_rdat)
            for rna in read(text):
                load = partial(load_profile, rna)
                yield Entry(
                    text.name, rna.line, rna.name, load, rna.sequence, match_sequence=has_free_text_names
                )

    return index_files(path, read_entries)
