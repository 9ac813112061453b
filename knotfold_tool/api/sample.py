"""Writing the samples of predictions, and their clusters."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from knotfold_tool.core.paths import StrPath
from knotfold_tool.io.registry import infer_format
from knotfold_tool.io.reports.ensemble_tables import CLUSTER_HEADER, format_cluster_rows
from knotfold_tool.io.writing import Destination, Writer, open_writer
from knotfold_tool.prediction.distribution.clusters import DEFAULT_MAX_CLUSTERS, cluster_structures
from knotfold_tool.prediction.distribution.sampling import (
    DEFAULT_SAMPLE_COUNT,
    DEFAULT_SEED,
    sample_structures,
)
from knotfold_tool.prediction.result import Prediction


def write_samples(
    predictions: Iterable[Prediction],
    destinations: Sequence[Destination],
    *,
    count: int = DEFAULT_SAMPLE_COUNT,
    seed: int = DEFAULT_SEED,
    clusters: StrPath | None = None,
    save_representatives: StrPath | None = None,
    max_clusters: int = DEFAULT_MAX_CLUSTERS,
    inputs: Iterable[StrPath | None] = (),
) -> None:
    """Sample each prediction. All outputs appear on success, and none otherwise.

    Args:
        predictions: The RNAs. Each is sampled with `seed`, so its samples do not depend on the others.
        destinations: The files and directories of the samples.
        count: The number of samples per RNA.
        seed: The seed of the random numbers.
        clusters: The table with one row per cluster.
        save_representatives: The clusters' representatives, in the extension's format or as dot-bracket.
        max_clusters: The maximum number of clusters per RNA.
        inputs: Files that must not be overwritten.
    """
    with open_writer(destinations, inputs) as writer:
        representative_writer = Writer(writer.outputs, list_optional_destination(save_representatives))
        if cluster_stream := None if clusters is None else writer.outputs.open_text(clusters):
            cluster_stream.write(CLUSTER_HEADER)
        for prediction in predictions:
            samples = sample_structures(prediction, count, seed)
            for sample in samples:
                writer.write(sample)
            if clusters is None and save_representatives is None:
                continue
            groups = cluster_structures(samples, max_clusters)
            if cluster_stream:
                cluster_stream.write(format_cluster_rows(prediction.name, groups))
            for number, group in enumerate(groups, 1):
                name = f"{prediction.id}_cluster_{number} share={group.share:.3f}"
                representative_writer.write(replace(group.representative, name=name))
        representative_writer.finish()


def list_optional_destination(path: StrPath | None) -> list[Destination]:
    """Return no destination, or `path` in the format of its extension or else as dot-bracket."""
    return [] if path is None else [Destination(path, infer_format(path) or "dbn")]
