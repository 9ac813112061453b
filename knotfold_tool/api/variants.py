"""Writing the effects of variants."""

from collections.abc import Iterable

from knotfold_tool.api.sample import list_optional_destination
from knotfold_tool.core.paths import StrPath
from knotfold_tool.io.reports.ensemble_tables import VARIANT_HEADER, format_variant_row
from knotfold_tool.io.writing import open_writer
from knotfold_tool.prediction.variants.effects import VariantEffect


def write_variant_effects(
    effects: Iterable[VariantEffect],
    path: StrPath,
    *,
    save_structures: StrPath | None = None,
    inputs: Iterable[StrPath | None] = (),
) -> None:
    """Write the table that ``draw`` turns into a heat map. All outputs appear on success, and none otherwise.

    Args:
        effects: Results of ``score_variants``.
        path: The table, or ``-`` for standard output.
        save_structures: The variants' structures, in the extension's format or as dot-bracket.
        inputs: Files that must not be overwritten.
    """
    with open_writer(list_optional_destination(save_structures), inputs) as writer:
        stream = writer.outputs.open_text(path)
        header = VARIANT_HEADER  # It waits for the first row, so that an invalid input prints nothing.
        for effect in effects:
            stream.write(header + format_variant_row(effect))
            writer.write(effect.prediction)
            header = ""
        stream.write(header)
