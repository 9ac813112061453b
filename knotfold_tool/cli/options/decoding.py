"""Options that select a structure from base-pair probabilities."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

import click

from knotfold_tool.cli.options import Decorator, combine_decorators
from knotfold_tool.core.molecule import PAIR_SETS
from knotfold_tool.decode.settings import DECODERS, Decoding


def decoding_options(defaults: Decoding | None = None) -> Decorator:
    """Return a decorator that adds the fields of ``Decoding``, ``suboptimal`` and ``energy``.

    A field that the user does not set is None. The help shows `defaults`, or else those of ``predict``.
    """
    decoder, penalty = (defaults.decoder, defaults.penalty) if defaults else ("the model's", "the model's")
    rules = defaults or Decoding.create_default("flow", 0.0)
    return combine_decorators(
        click.option(
            "--decoder",
            type=click.Choice(DECODERS, case_sensitive=False),
            help="flow finds the best structure, nested the best without pseudoknots, and lagrangian is"
            f" TransUFold's post-processing.  [default: {decoder}]",
        ),
        click.option(
            "--lambda",
            "penalty",
            type=float,
            help=f"Cost of forming a pair. A larger value gives fewer pairs.  [default: {penalty}]",
        ),
        click.option(
            "--pairs",
            type=click.Choice(PAIR_SETS, case_sensitive=False),
            help=f"Allow only A-U, G-C and G-U, or any two bases.  [default: {rules.pairs}]",
        ),
        click.option(
            "--min-hairpin",
            type=click.IntRange(min=0),
            metavar="N",
            help=f"Minimum number of nucleotides in a hairpin loop.  [default: {rules.min_hairpin}]",
        ),
        click.option(
            "--lone-pairs/--no-lone-pairs",
            default=None,
            help="Allow pairs that have no stacked neighbor."
            f"  [default: {'allowed' if rules.lone_pairs else 'not allowed'}]",
        ),
        click.option(
            "--triples",
            is_flag=True,
            default=None,
            help="Let a base have two partners. Needs an output in the pairs, table or json format.",
        ),
        click.option(
            "--suboptimal",
            type=click.IntRange(min=0),
            default=0,
            metavar="N",
            help="Add up to N alternatives that differ by a stem, in order of potential.",
        ),
        click.option(
            "--energy",
            is_flag=True,
            help="Add the free energy of the nested part, in kcal/mol. Needs ViennaRNA's Python package.",
        ),
    )


def validate_decoding(options: Mapping[str, Any]) -> None:
    """Raise ``InputError`` if the decoding options contradict each other."""
    Decoding().override(**{field.name: options[field.name] for field in fields(Decoding)})
