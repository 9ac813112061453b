"""``knotfold-tool variants``"""

from contextlib import closing

import click

from knotfold_tool.api.variants import write_variant_effects
from knotfold_tool.cli.options import convert_to_usage_errors
from knotfold_tool.cli.options.folding import Folding, folding_options
from knotfold_tool.cli.options.inputs import require_single_standard_input
from knotfold_tool.cli.progress import show_progress
from knotfold_tool.core.errors import InputError, quote_text
from knotfold_tool.core.structure import Structure
from knotfold_tool.core.variants import Variant, list_substitutions, parse_variant
from knotfold_tool.io.variant_lists import VariantList
from knotfold_tool.io.writing import Destination
from knotfold_tool.prediction.variants.effects import score_variants, validate_variant


@click.command("variants")
@click.option(
    "--variants",
    "variant_file",
    metavar="FILE",
    help="Variants, one per line, each optionally after its sequence's name.",
)
@click.option("--variant", "notations", metavar="VARIANT", multiple=True, help="A variant. Can be repeated.")
@click.option("--all", "use_all", is_flag=True, help="Every single-base substitution.")
@click.option(
    "--refold",
    is_flag=True,
    help="Run the whole model on each variant, as 'predict' does. This can find new pseudoknots, but is"
    " slower, and small distances are noisier.",
)
@click.option("-o", "--output", metavar="PATH", default="-", help="The table.  [default: standard output]")
@click.option(
    "--save-structures",
    metavar="PATH",
    help="Each variant's structure, in the format of the extension or as dot-bracket.",
)
@folding_options
def command(
    variant_file: str | None,
    notations: tuple[str, ...],
    use_all: bool,
    refold: bool,
    output: str,
    save_structures: str | None,
    folding: Folding,
) -> None:
    """Measure how sequence variants change the structure.

    A variant is written as C3G, 5del, 5_7del or 5_6insAC, with positions from 1, and + joins the changes of
    one molecule: G3C+C70G. Its distance is the summed change of all pair probabilities. 'draw' turns the
    table into a heat map.
    """
    if use_all == (variant_file is not None or bool(notations)):
        raise click.UsageError("give either --all, or variants with --variants or --variant")
    inputs = [*folding.input_paths, variant_file]
    require_single_standard_input(inputs)
    with convert_to_usage_errors():
        common_variants = [parse_variant(notation) for notation in notations]
    listed = None if variant_file is None else VariantList(variant_file)

    def select_variants(record: Structure) -> list[Variant]:
        if use_all:
            return list_substitutions(record.sequence)
        try:
            for variant in common_variants:
                validate_variant(variant, record)
        except InputError as error:
            raise InputError(f"record {quote_text(record.name)}: {error}") from None
        return common_variants + (listed.select_variants(record, validate_variant) if listed else [])

    predictor, records = folding.load_inputs(lambda record: use_all or select_variants(record))
    if listed:
        listed.finish()
    total = sum(3 * len(each.sequence) if use_all else len(select_variants(each)) for each, _ in records)
    with closing(predictor.predict_many(records)) as predictions:
        effects = (
            effect
            for prediction in predictions
            for effect in score_variants(
                prediction,
                select_variants(prediction),
                refold=predictor if refold else None,
                threads=predictor.threads,
            )
        )
        counted = show_progress(effects, [Destination(output, "table")], total)
        write_variant_effects(counted, output, save_structures=save_structures, inputs=inputs)
