"""The Turner 2004 free energy of the nested part of a structure, computed by ViennaRNA."""

from dataclasses import replace
from types import ModuleType
from typing import Any, TypeVar

from knotfold_tool.analysis.loops import find_loops
from knotfold_tool.analysis.simplify import extract_nested_canonical_part
from knotfold_tool.core.errors import InputError, quote_text
from knotfold_tool.core.molecule import join_strands
from knotfold_tool.core.structure import Structure

StructureT = TypeVar("StructureT", bound=Structure)

_MAX_EVALUATED_LENGTH = 32_767
"""ViennaRNA's pair tables hold 16-bit indices."""


def require_viennarna() -> ModuleType:
    """Import and return ViennaRNA's ``RNA`` module, or raise ``InputError`` with the install command."""
    try:
        import RNA
    except ImportError:
        raise InputError(
            "`energy` requires ViennaRNA, which is not installed; run: pip install 'knotfold-tool[energy]'"
        ) from None
    return RNA


def compute_free_energy(structure: Structure) -> float:
    """Return the free energy in kcal/mol at 37 °C, as ``RNAeval`` reports it with default settings.

    Only the largest nested set of the canonical pairs that enclose at least 3 nt is evaluated. Several
    strands and circular RNAs use ViennaRNA's models for those cases.

    Raises:
        InputError: If ViennaRNA is not installed, or if one domain is longer than it can evaluate.
    """
    nested = extract_nested_canonical_part(structure.remove_gaps())
    length = len(nested.sequence)
    if length <= _MAX_EVALUATED_LENGTH or nested.circular or nested.strand_starts:
        return _evaluate(nested, nested.sequence, nested.format_brackets())
    # The domains of the exterior loop add up, given the nucleotide that dangles on each side.
    brackets, energy = nested.format_brackets(), 0.0
    for stem in find_loops(nested)[0].branches:
        start, stop = max(stem.i - 1, 0), min(stem.j + 2, length)
        domain = "." * (stem.i - start) + brackets[stem.i : stem.j + 1] + "." * (stop - stem.j - 1)
        energy += _evaluate(nested, nested.sequence[start:stop], domain)
    return round(energy, 2)


def add_free_energy(structure: StructureT) -> StructureT:
    """Return a copy with ``scores["free_energy"]`` set, also in any suboptimal structures."""
    changes: dict[str, Any] = {"scores": {**structure.scores, "free_energy": compute_free_energy(structure)}}
    if suboptimal := getattr(structure, "suboptimal", ()):
        changes["suboptimal"] = tuple(map(add_free_energy, suboptimal))
    return replace(structure, **changes)


def _evaluate(structure: Structure, sequence: str, brackets: str) -> float:
    if len(sequence) > _MAX_EVALUATED_LENGTH:
        raise InputError(
            f"record {quote_text(structure.name)}: a domain of {len(sequence):,} nt exceeds the"
            f" {_MAX_EVALUATED_LENGTH:,} nt for which ViennaRNA computes a free energy"
        )
    if "(" not in brackets:
        return 0.0
    vienna = require_viennarna()
    model = vienna.md()
    model.circ = int(structure.circular)
    strands = join_strands(sequence, structure.strand_starts)
    return round(vienna.fold_compound(strands, model, vienna.OPTION_EVAL_ONLY).eval_structure(brackets), 2)
