"""The settings that, together with the probabilities, determine a structure."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from knotfold_tool.core.errors import InputError
from knotfold_tool.core.molecule import DEFAULT_MIN_HAIRPIN, PairRules
from knotfold_tool.core.pairs import Mask, Pairs

DECODERS = ("flow", "nested", "lagrangian")
Solver = Callable[[Pairs, NDArray[np.float64], NDArray[np.int64]], Mask]
"""The ``solve`` function that the module of each of ``DECODERS`` defines."""

MAX_ABSOLUTE_PENALTY = 100.0
"""Far above any pair's log-odds, so a λ beyond it could not change a result."""

_create_rules = lru_cache(maxsize=64, typed=True)(PairRules)


@dataclass(frozen=True)
class Decoding:
    """Decoder settings. The defaults are those of ``decode``; ``create_default`` gives those of ``predict``.

    Attributes:
        decoder: ``"flow"``, ``"nested"`` or ``"lagrangian"``.
        penalty: The potential's λ. A larger value gives fewer pairs.
        pairs: ``"canonical"`` for A-U, G-C and G-U only, or ``"any"``.
        triples: Whether a base may have two partners.
        min_hairpin: The minimum number of nucleotides in a hairpin loop.
        lone_pairs: If true, the result is the decoder's unfiltered optimum. If false, every pair has a
            stacked neighbor, and a pseudoknot needs two stems that can occur together.
    """

    decoder: str = "flow"
    penalty: float = 4.2
    pairs: str = "any"
    triples: bool = False
    min_hairpin: int = DEFAULT_MIN_HAIRPIN
    lone_pairs: bool = True

    def __post_init__(self) -> None:
        if self.decoder not in DECODERS:
            raise InputError(f"`decoder` must be one of {', '.join(DECODERS)}, not {self.decoder!r}")
        if not abs(self.penalty) <= MAX_ABSOLUTE_PENALTY:
            raise InputError(
                f"`penalty` must be between -{MAX_ABSOLUTE_PENALTY:g} and {MAX_ABSOLUTE_PENALTY:g},"
                f" not {self.penalty}"
            )
        if self.triples and self.decoder != "flow":
            raise InputError(f"`triples` requires the flow decoder, not {self.decoder}")
        self.build_rules()

    @classmethod
    def create_default(cls, decoder: str, penalty: float) -> "Decoding":
        """Return the defaults of ``predict``: canonical pairs, 3-nt hairpin loops and no lone pairs."""
        return cls(decoder, penalty, pairs="canonical", lone_pairs=False)

    def build_rules(self, max_span: int | None = None) -> PairRules:
        """Return the pair rules of these settings, limited to ``max_span``."""
        return _create_rules(self.pairs, self.min_hairpin, self.lone_pairs, max_span, self.triples)

    def override(
        self,
        decoder: str | None = None,
        penalty: float | None = None,
        pairs: str | None = None,
        triples: bool | None = None,
        min_hairpin: int | None = None,
        lone_pairs: bool | None = None,
    ) -> "Decoding":
        """Return these settings with each argument that is not None replacing its field.

        Unless they are also given, ``triples`` implies the flow decoder, any pairs and lone pairs, because
        a third base is rarely canonical or stacked. The Lagrangian decoder implies canonical pairs.
        """
        implied_pairs, implied_lone_pairs = self.pairs, self.lone_pairs
        if triples and not self.triples:
            implied_pairs, implied_lone_pairs = "any", True
        elif decoder == "lagrangian" != self.decoder:
            implied_pairs = "canonical"
        return Decoding(
            decoder or ("flow" if triples else self.decoder),
            self.penalty if penalty is None else penalty,
            pairs or implied_pairs,
            self.triples and decoder in (None, "flow") if triples is None else triples,
            self.min_hairpin if min_hairpin is None else min_hairpin,
            implied_lone_pairs if lone_pairs is None else lone_pairs,
        )
