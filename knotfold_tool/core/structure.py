"""The record type for a sequence and its base pairs."""

import re
import string
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from knotfold_tool.core.dot_bracket import BRACKETS, format_brackets, parse_dot_bracket
from knotfold_tool.core.errors import InputError, quote_text
from knotfold_tool.core.evidence import normalize_reactivity_array
from knotfold_tool.core.molecule import (
    STRAND_SEPARATOR,
    Molecule,
    join_strands,
    split_strands,
    validate_strand_starts,
)
from knotfold_tool.core.pairs import (
    Mask,
    Pairs,
    convert_to_integers,
    convert_to_pairs,
    create_empty_pairs,
    normalize_pairs,
)
from knotfold_tool.core.probabilities import validate_probabilities
from knotfold_tool.core.topology import Topology, compute_topology

GAP = "-"
"""An alignment gap in a sequence, kept where a file's structure counts it as a position."""

_CONTROL_CHARACTER = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_NON_RESIDUE = re.compile(f"[^A-SU-Z{GAP}]")
_TO_RESIDUES = str.maketrans(
    string.ascii_lowercase + "Tt._~", string.ascii_uppercase + "UU" + GAP * 3, string.whitespace
)


def replace_control_characters(text: str) -> str:
    """Return ``text`` with a space in place of each tab, line break or other control character."""
    return _CONTROL_CHARACTER.sub(" ", text).strip()


@dataclass(frozen=True, eq=False)
class Structure:
    """A named RNA and its base pairs. Construction validates and normalizes every field.

    Attributes:
        name: The whole header, on one line.
        sequence: Upper-case RNA. Lower case and T are converted, and each ``&`` becomes a strand start.
        pairs: Zero-based, shape (n, 2), sorted, ``i < j``. Any order is accepted; duplicates are merged.
        family: The RNA family, if known.
        source: The origin of the structure, if known.
        reactivity: One value per nucleotide, NaN where missing.
        probabilities: The probability of each row of ``pairs``.
        scores: Values for the whole structure, such as ``potential``, or ``free_energy`` in kcal/mol.
        strand_starts: The index of the first nucleotide of each strand after the first.
        circular: Whether the 3′ end is joined to the 5′ end.

    >>> Structure("hairpin", "gggaaaccc", [(8, 0), (1, 7)]).dot_bracket
    '((.....))'
    """

    name: str
    sequence: str
    pairs: Pairs = field(default_factory=create_empty_pairs)
    family: str = ""
    source: str = ""
    reactivity: NDArray[np.float64] | None = None
    probabilities: NDArray[np.float64] | None = None
    scores: Mapping[str, float] = field(default_factory=dict)
    strand_starts: tuple[int, ...] = ()
    circular: bool = False

    def __post_init__(self) -> None:
        for parameter in ("name", "sequence"):
            if not isinstance(value := getattr(self, parameter), str):
                raise InputError(f"`{parameter}` must be a string, not {type(value).__name__}")
        fields = vars(self)
        if not self.name.isprintable():
            fields["name"] = replace_control_characters(self.name)
        if len(self.strand_starts):
            fields["strand_starts"] = tuple(convert_to_integers(self.strand_starts, "strand_starts").tolist())
        else:
            fields["strand_starts"] = ()
        if _NON_RESIDUE.search(self.sequence):
            fields["sequence"], fields["strand_starts"] = _normalize_sequence(
                self.sequence, self.strand_starts
            )
        length = len(self.sequence)
        if self.strand_starts:
            validate_strand_starts(self.strand_starts, length, self.circular)
        if self.reactivity is not None:
            fields["reactivity"] = reactivity = normalize_reactivity_array(self.reactivity, "reactivity")
            if len(reactivity) != length:
                raise InputError(f"`reactivity` has {len(reactivity)} values for {length} nucleotides")
        if self.probabilities is not None:
            values = validate_probabilities(np.asarray(self.probabilities), "`probabilities`")
            pair_count = len(convert_to_pairs(self.pairs))
            if values.shape != (pair_count,):
                raise InputError(f"`probabilities` has shape {values.shape} for {pair_count} pairs")
            fields["pairs"], order = normalize_pairs(self.pairs, length)
            fields["probabilities"] = values[order]
        elif isinstance(self.pairs, np.ndarray) and not self.pairs.size:
            fields["pairs"] = create_empty_pairs()
        else:
            fields["pairs"] = normalize_pairs(self.pairs, length)[0]

    @classmethod
    def create_unchecked(cls, **fields: Any) -> Self:
        """Construct a record from fields that are already normalized, including ``pairs`` and ``scores``."""
        record = object.__new__(cls)
        vars(record).update(fields)
        return record

    @staticmethod
    def from_dot_bracket(
        sequence: str, dot_bracket: str, name: str = "seq1", *, circular: bool = False
    ) -> "Structure":
        """Construct a structure from a sequence and its dot-bracket string.

        ``&`` separates strands. It may be in either string, or at the same positions in both.

        >>> Structure.from_dot_bracket("GGA&UCC", "((.&.))").pairs.tolist()
        [[0, 5], [1, 4]]
        """
        symbols, strand_starts = split_strands(dot_bracket.strip())
        record = Structure(name, sequence, strand_starts=strand_starts, circular=circular)
        if len(symbols) != len(record.sequence):
            raise InputError(
                f"`dot_bracket` has {len(symbols)} symbols, but `sequence` has {len(record.sequence)}"
                " nucleotides"
            )
        return replace(record, pairs=parse_dot_bracket(symbols))

    @property
    def id(self) -> str:
        """The first word of the name."""
        return self.name.partition(" ")[0]

    @cached_property
    def molecule(self) -> Molecule:
        """The sequence with its strand starts and circularity."""
        return Molecule(self.sequence, self.strand_starts, self.circular)

    @cached_property
    def topology(self) -> Topology:
        """Bracket levels and pseudoknots."""
        return compute_topology(self.pairs)

    @property
    def pseudoknotted(self) -> Mask:
        """For each pair, whether it is in the smallest set whose removal leaves the structure nested."""
        return self.topology.pseudoknotted

    @property
    def knot_type(self) -> str:
        """The most complex pseudoknot: ``none``, ``H``, ``K``, ``L``, ``M`` or ``complex``."""
        return self.topology.knot_type

    @cached_property
    def has_triples(self) -> bool:
        """Whether any base has more than one partner."""
        return len(set(self.pairs.ravel().tolist())) < self.pairs.size

    @cached_property
    def dot_bracket(self) -> str:
        """The pairs in the brackets ``()[]{}<>Aa``, with ``&`` between strands.

        The largest nested set has round brackets. Raises ``InputError`` if there are triples.
        """
        symbols = self.format_brackets()
        return join_strands(symbols, self.strand_starts) if self.strand_starts else symbols

    def format_brackets(self, brackets: Sequence[str] = BRACKETS) -> str:
        """Return one symbol per nucleotide, using ``brackets[n]`` for level n, without strand separators."""
        self.require_no_triples("bracket notation")
        levels = self.topology.levels
        if self.topology.knots and (level_count := levels.max() + 1) > len(brackets):
            raise InputError(
                f"{quote_text(self.name)} needs {level_count} kinds of bracket, but only {len(brackets)}"
                " exist; the formats ct, bpseq, pairs, table and json can store it"
            )
        return format_brackets(len(self.sequence), self.pairs, levels, brackets)

    def require_no_triples(self, notation: str) -> None:
        """Raise ``InputError`` if a base has several partners, which ``notation`` cannot represent."""
        if self.has_triples:
            position = np.bincount(self.pairs.ravel()).argmax() + 1
            raise InputError(
                f"base {position} of {quote_text(self.name)} has more than one partner, which {notation}"
                " cannot store; the formats pairs, table and json can, and `remove_triples` keeps one partner"
            )

    def remove_gaps(self) -> Self:
        """Return this record without its alignment gaps, and without the pairs that involve a gap."""
        if GAP not in self.sequence:
            return self
        is_residue = np.array([letter != GAP for letter in self.sequence])
        new_indices = np.cumsum(is_residue) - is_residue
        selected = self.select_pairs(is_residue[self.pairs[:, 0]] & is_residue[self.pairs[:, 1]])
        strand_starts = set(new_indices[list(self.strand_starts)].tolist()) - {0, int(is_residue.sum())}
        return replace(
            selected,
            sequence=self.sequence.replace(GAP, ""),
            pairs=new_indices[selected.pairs],
            reactivity=None if self.reactivity is None else self.reactivity[is_residue],
            strand_starts=tuple(sorted(strand_starts)),
        )

    def select_pairs(self, mask: Mask) -> Self:
        """Return this record with only the pairs in ``mask``. Removing a pair clears ``scores``."""
        if mask.all():
            return self
        probabilities = None if self.probabilities is None else self.probabilities[mask]
        return replace(self, pairs=self.pairs[mask], probabilities=probabilities, scores={})

    def _repr_svg_(self) -> str | None:
        """Return the drawing that Jupyter displays."""
        import knotfold_tool  # The lazy export keeps this layer independent of the drawing package.

        return knotfold_tool.render_svg(self)


def _normalize_sequence(text: str, strand_starts: tuple[int, ...]) -> tuple[str, tuple[int, ...]]:
    """Return ``text`` as upper-case RNA without separators, and the strand starts."""
    sequence = text.translate(_TO_RESIDUES)
    if STRAND_SEPARATOR in sequence:
        sequence, separator_starts = split_strands(sequence)
        if strand_starts and strand_starts != separator_starts:
            raise InputError(
                f"the sequence has strands that start at {separator_starts}, not at {strand_starts}"
            )
        strand_starts = separator_starts
    if invalid := _NON_RESIDUE.search(sequence):
        raise InputError(f"{invalid.group()!r} at position {invalid.start() + 1} is not a nucleotide")
    return sequence, strand_starts
