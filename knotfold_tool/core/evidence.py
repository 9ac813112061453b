"""Probing data and constraints for one RNA."""

import warnings
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from knotfold_tool.core.alphabet import MIN_SPAN, A, C
from knotfold_tool.core.arrays import Indices
from knotfold_tool.core.errors import InputError, InputWarning, quote_text
from knotfold_tool.core.molecule import Molecule, PairRules
from knotfold_tool.core.pairs import (
    Pairs,
    convert_to_integers,
    convert_to_pairs,
    create_empty_indices,
    create_empty_pairs,
)

MISSING_REACTIVITY_THRESHOLD = -500
"""As in RNAstructure, a reactivity at or below this value, usually -999, is missing."""

MIN_REACTIVITY_COUNT = 5
"""A profile with fewer measured values cannot be normalized."""

PROBES = ("shape", "dms")

BASE_CONSTRAINTS = {
    "x": "forced_unpaired",
    "|": "forced_paired",
    "<": "forced_opening",
    ">": "forced_closing",
}
"""The ``Evidence`` field for each of RNAfold's single-base constraint symbols."""

_FORCED_PAIR_RULES = PairRules("any", min_hairpin=MIN_SPAN - 1, lone_pairs=True)


def normalize_reactivity_array(values: ArrayLike, parameter: str) -> NDArray[np.float64]:
    """Return a one-dimensional copy of ``values`` with NaN for each missing value (None, NaN or -999)."""
    try:
        array = np.array(values, dtype=np.float64)
    except (TypeError, ValueError):
        raise InputError(f"`{parameter}` must contain one number per nucleotide") from None
    if array.ndim != 1:
        raise InputError(f"`{parameter}` must be one-dimensional, not of shape {array.shape}")
    if np.isinf(array).any():
        raise InputError(f"`{parameter}` contains an infinite reactivity; use NaN for a missing value")
    array[array <= MISSING_REACTIVITY_THRESHOLD] = np.nan
    return array


def is_usable_profile(reactivities: NDArray[np.float64]) -> bool:
    """Return whether a profile has at least ``MIN_REACTIVITY_COUNT`` values, one of them positive."""
    measured = reactivities[~np.isnan(reactivities)]
    return len(measured) >= MIN_REACTIVITY_COUNT and bool(measured.max() > 0)


@dataclass(frozen=True, eq=False)
class Evidence:
    """Probing data and constraints. Construction validates and normalizes every field.

    Indices are zero-based, and every array may be given as a list.

    Attributes:
        shape: One SHAPE reactivity per nucleotide, on any scale. NaN, None and -999 are missing values.
        dms: One DMS reactivity per nucleotide, likewise. Only the values at A and C are used.
        forced_pairs: Pairs that must form, shape (n, 2).
        forced_unpaired: Bases that must be unpaired (RNAfold's ``x``).
        forced_paired: Bases that must pair, with any partner (``|``).
        forced_opening: Bases that must pair with a downstream partner (``<``).
        forced_closing: Bases that must pair with an upstream partner (``>``).
    """

    shape: NDArray[np.float64] | None = None
    dms: NDArray[np.float64] | None = None
    forced_pairs: Pairs = field(default_factory=create_empty_pairs)
    forced_unpaired: Indices = field(default_factory=create_empty_indices)
    forced_paired: Indices = field(default_factory=create_empty_indices)
    forced_opening: Indices = field(default_factory=create_empty_indices)
    forced_closing: Indices = field(default_factory=create_empty_indices)

    def __post_init__(self) -> None:
        fields = vars(self)
        for probe, values in self._get_profiles().items():
            fields[probe] = normalize_reactivity_array(values, probe)
        pairs = convert_to_pairs(self.forced_pairs, "forced_pairs")
        fields["forced_pairs"] = np.unique(pairs, axis=0) if len(pairs) else pairs
        for parameter in BASE_CONSTRAINTS.values():
            indices = convert_to_integers(fields[parameter], parameter).ravel()
            fields[parameter] = np.unique(indices) if len(indices) else indices
        if self.has_constraints:
            self._validate_consistency()

    @property
    def has_reactivities(self) -> bool:
        return self.shape is not None or self.dms is not None

    @property
    def has_partnerless_constraints(self) -> bool:
        """Whether any base must pair with an unspecified partner."""
        return bool(len(self.forced_paired) or len(self.forced_opening) or len(self.forced_closing))

    @property
    def partnerless_bases(self) -> Indices:
        """The bases that must pair with an unspecified partner."""
        return np.concatenate((self.forced_paired, self.forced_opening, self.forced_closing))

    @property
    def has_constraints(self) -> bool:
        return bool(len(self.forced_pairs) or len(self.forced_unpaired) or self.has_partnerless_constraints)

    @property
    def kinds(self) -> list[str]:
        """Those of ``shape``, ``dms`` and ``constraints`` that affect a prediction."""
        kinds = [probe for probe, values in self._get_profiles().items() if is_usable_profile(values)]
        return [*kinds, "constraints"] if self.has_constraints else kinds

    def validate(self, molecule: Molecule) -> None:
        """Raise ``InputError`` if a profile or a constraint does not fit ``molecule``."""
        length = len(molecule)
        for probe, values in self._get_profiles().items():
            if len(values) != length:
                raise InputError(f"there are {len(values)} {probe.upper()} reactivities for {length} bases")
        if not self.has_constraints:
            return
        if (last_index := self._concatenate_constrained_indices().max()) >= length:
            raise InputError(f"a constraint names base {last_index + 1}, but the sequence has {length}")
        for i, j in self.forced_pairs[~molecule.mask_allowed_pairs(self.forced_pairs, _FORCED_PAIR_RULES)]:
            raise InputError(
                f"the forced pair {i + 1}-{j + 1} closes a loop of fewer than {MIN_SPAN - 1} bases"
            )

    def select_usable(self, molecule: Molecule, name: str) -> "Evidence":
        """Validate this evidence, and return the part that a fold of ``molecule`` uses.

        DMS values at bases other than A and C become missing. A profile that is then unusable is removed,
        with an ``InputWarning`` that names the record as ``name``.
        """
        self.validate(molecule)
        profiles: dict[str, Any] = self._get_profiles()
        if self.dms is not None:
            profiles["dms"] = np.where((molecule.codes == A) | (molecule.codes == C), self.dms, np.nan)
        for probe, values in profiles.items():
            if not is_usable_profile(values):
                profiles[probe] = None
                count = np.count_nonzero(~np.isnan(values))
                bases = " at A and C" if probe == "dms" else ""
                cause = (
                    f"it has {count} measured values{bases}, and at least {MIN_REACTIVITY_COUNT} are required"
                    if count < MIN_REACTIVITY_COUNT
                    else f"it has no value above zero{bases}"
                )
                message = f"record {quote_text(name)}: the {probe.upper()} profile is ignored: {cause}"
                warnings.warn(message, InputWarning, stacklevel=2)
        return replace(self, **profiles) if profiles else self

    def _get_profiles(self) -> dict[str, NDArray[np.float64]]:
        return {probe: values for probe in PROBES if (values := getattr(self, probe)) is not None}

    def _concatenate_constrained_indices(self) -> Indices:
        single_bases = (getattr(self, parameter) for parameter in BASE_CONSTRAINTS.values())
        return np.concatenate((self.forced_pairs.ravel(), *single_bases))

    def _validate_consistency(self) -> None:
        """Raise ``InputError`` for a negative index, or for a base that has more than one constraint."""
        indices, counts = np.unique(self._concatenate_constrained_indices(), return_counts=True)
        if indices[0] < 0:
            raise InputError(f"a constraint has the negative index {indices[0]}")
        for index in indices[counts > 1]:
            if index in self.forced_unpaired:
                conflict = "is forced both paired and unpaired"
            elif np.count_nonzero(self.forced_pairs == index) > 1:
                conflict = "is forced into two pairs"
            else:
                conflict = "has more than one constraint"
            raise InputError(f"contradictory constraints: base {index + 1} {conflict}")


NO_EVIDENCE = Evidence()
"""A shared instance without probing data or constraints."""
