"""Writing predictions as genome browser tracks."""

from collections.abc import Iterable

from knotfold_tool.core.paths import StrPath
from knotfold_tool.io.atomic_output import AtomicOutputs
from knotfold_tool.io.reports.tracks import create_track_tables
from knotfold_tool.prediction.result import Prediction


def write_tracks(
    predictions: Prediction | Iterable[Prediction], prefix: StrPath, *, locus: str | None = None
) -> list[str]:
    """Write helices, arcs, paired probability, entropy and well-determined regions as browser tracks.

    Args:
        predictions: One prediction or several.
        prefix: The start of each path. ``.helices.bed``, ``.arcs.bp``, ``.paired.bedgraph``,
            ``.entropy.bedgraph`` and ``.regions.bed`` are appended.
        locus: The coordinates of the only prediction, such as ``chr1:100-900(-)``. By default they come from
            each name; a prediction without any is its own chromosome.

    Returns:
        The paths of the five files.
    """
    tables = create_track_tables(prefix, locus)
    with AtomicOutputs() as outputs:
        streams = [(outputs.open_text(path), table) for path, table in tables.items()]
        for stream, table in streams:
            stream.write(table.header)
        for prediction in [predictions] if isinstance(predictions, Prediction) else predictions:
            for stream, table in streams:
                stream.write(table.format_rows(prediction))
    return list(tables)
