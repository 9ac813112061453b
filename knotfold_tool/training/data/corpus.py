"""The training records, and their sampling weights."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knotfold_tool.core.alphabet import encode
from knotfold_tool.core.errors import InputError
from knotfold_tool.core.sequence import clean_sequence
from knotfold_tool.core.structure import Structure
from knotfold_tool.io import delimited
from knotfold_tool.io.reading import read_structures
from knotfold_tool.io.streams import open_text
from knotfold_tool.models.hybrid.probing import mask_probed_bases, normalize_profile
from knotfold_tool.training.data.samples import Sample, has_crossing_stems

Weights = NDArray[np.float64]

NEW_RECORD_SHARE, NEW_PSEUDOKNOT_BOOST = 0.55, 6
MISSED_PSEUDOKNOT_SHARE, MIN_MISSED_COUNT = 0.4, 3
MIN_MISSED_RECORD_COUNT = 200
"""Fewer records get a proportionally smaller share, or the model would overfit them."""
MAX_PROBED_LENGTH, MAX_PROBED_COUNT = 150, 12
MAX_SHORT_LENGTH = 600
"""A longer record counts as "long" in ``compute_sampling_weights``."""


@dataclass(frozen=True, eq=False)
class Record:
    """A labelled RNA.

    Attributes:
        generality: How much it teaches about other families, as a sampling weight.
    """

    sample: Sample
    name: str
    family: str = ""
    source: str = ""
    has_pseudoknot: bool = False
    generality: float = 1.0
    file_name: str = ""

    @classmethod
    def from_structure(cls, structure: Structure, file_name: str = "") -> "Record":
        sample = Sample.create(encode(structure.sequence), structure.pairs)
        about = structure.name, structure.family, structure.source
        return cls(sample, *about, structure.knot_type != "none", _compute_generality(structure), file_name)

    def __len__(self) -> int:
        return len(self.sample.codes)

    @property
    def has_consensus_labels(self) -> bool:
        """Whether the pairs are a projection of an Rfam family's consensus."""
        return self.source.upper().endswith("RFAM")

    @property
    def is_experimental(self) -> bool:
        """Whether the pairs were determined for this very sequence."""
        return self.source.endswith(("PDB", "PseudoBase"))

    @property
    def group(self) -> str:
        """The family, or for a record without one its source and approximate length."""
        return self.family or f"{self.source}:{int(4 * np.log2(len(self)))}"


class Profile(NamedTuple):
    """A measured reactivity profile of an RNA whose structure is unknown. ``probe`` is shape or dms."""

    codes: NDArray[np.uint8]
    reactivity: NDArray[np.float64]
    probe: str
    source: str


@dataclass(frozen=True)
class Corpus:
    """All training data: structured RNAs, mRNAs with modelled structures, and reactivity profiles."""

    records: list[Record]
    mrnas: list[Record] = field(default_factory=list)
    profiles: list[Profile] = field(default_factory=list)


def read_records(paths: Iterable[Path]) -> list[Record]:
    """Read structure files. Raises ``InputError`` if they hold records but no pair."""
    records = [Record.from_structure(each, path.name) for path in paths for each in read_structures(path)]
    if records and not any(len(record.sample.pairs) for record in records):
        raise InputError("the data hold no base pairs to learn from")
    return records


def read_profiles(paths: Iterable[Path]) -> list[Profile]:
    """Read tables with a ``reactivity`` column. A profile is DMS if its ``reagent`` says so."""
    profiles = []
    for path in paths:
        with open_text(path) as text:
            if (header := delimited.find_header(text.preview(), ["sequence", "reactivity"], {})) is None:
                raise InputError(f"{path}: expected a table with the columns sequence and reactivity")
            for line_number, row in delimited.read_rows(text, header):
                profile = (
                    row if isinstance(row, InputError) else text.attempt(line_number, "", _parse_profile, row)
                )
                if isinstance(profile, InputError):
                    raise profile
                if np.isfinite(normalize_profile(profile.reactivity)).any():
                    profiles.append(profile)
    return profiles


def _parse_profile(row: Mapping[str, str]) -> Profile:
    codes, probe = encode(clean_sequence(row["sequence"])), "dms" if row.get("reagent") == "DMS" else "shape"
    values = [delimited.parse_number(value) for value in row["reactivity"].split(",")]
    if len(values) != len(codes):
        raise InputError(f"there are {len(values)} reactivities for {len(codes)} nucleotides")
    return Profile(
        codes, np.where(mask_probed_bases(codes, probe), values, np.nan), probe, row.get("source", "")
    )


def compute_sampling_weights(records: list[Record], balance: float, boosts: Mapping[str, float]) -> Weights:
    """Return the probability of drawing each record.

    Args:
        balance: At 0 all records have equal weight, and at 1 all families.
        boosts: Multipliers for the records whose source ends with a key. The keys "knotted" and "long" select
            by pseudoknot and by length.
    """
    sizes = Counter(record.group for record in records)
    weights = np.array([sizes[record.group] ** -balance for record in records], float)
    for key, boost in boosts.items():
        if key == "knotted":
            mask = [record.has_pseudoknot for record in records]
        elif key == "long":
            mask = [len(record) > MAX_SHORT_LENGTH for record in records]
        else:
            mask = [record.source.endswith(key) for record in records]
        weights[mask] *= boost
    return weights / weights.sum()


def emphasize_new_records(records: list[Record], weights: Weights, seen_file_names: Iterable[str]) -> Weights:
    """Return ``weights`` with ``NEW_RECORD_SHARE`` moved to what a model's earlier training lacked.

    Those are the records of other files than ``seen_file_names`` whose family does not occur in these files.
    A solved structure counts as a family, and so do a family's members with a pseudoknot, which get
    ``NEW_PSEUDOKNOT_BOOST``: the partition functions can find most other helices without the network.
    """
    seen_files = set(seen_file_names)
    seen_families = {record.family for record in records if record.file_name in seen_files} - {""}
    groups = {
        index: (index if record.is_experimental else record.group, has_crossing_stems(record.sample))
        for index, record in enumerate(records)
        if record.file_name not in seen_files and record.family not in seen_families
    }
    if len(groups) in (0, len(records)):
        return weights
    sizes, new_weights = Counter(groups.values()), np.zeros(len(records))
    for index, group in groups.items():
        boost = NEW_PSEUDOKNOT_BOOST if group[1] else 1
        new_weights[index] = boost * sizes[group] ** -0.85 * min(1, 150 / len(records[index]))
    return (1 - NEW_RECORD_SHARE) * weights + NEW_RECORD_SHARE * new_weights / new_weights.sum()


def emphasize_missed_pseudoknots(
    records: list[Record], weights: Weights, count_missed: Callable[[list[Sample]], list[int]]
) -> Weights:
    """Return ``weights`` with up to ``MISSED_PSEUDOKNOT_SHARE`` moved to the pseudoknots that a model misses.

    ``count_missed`` returns the number of each sample's crossing pairs that the model does not predict. It
    gets every short solved structure, and a few members of each family.
    """
    groups = defaultdict(list)
    for index, record in enumerate(records):
        if record.has_pseudoknot and len(record) <= MAX_PROBED_LENGTH and has_crossing_stems(record.sample):
            groups[index if record.is_experimental else record.group].append(index)
    probed = [index for group in groups.values() for index in group[:: -(-len(group) // MAX_PROBED_COUNT)]]
    missed = np.zeros(len(records))
    missed[probed] = np.array(count_missed([records[index].sample for index in probed])) >= MIN_MISSED_COUNT
    missed *= MISSED_PSEUDOKNOT_SHARE / max(missed.sum(), MIN_MISSED_RECORD_COUNT)
    return (1 - missed.sum()) * weights + missed


def compute_general_weights(records: list[Record]) -> Weights:
    """Return the probability of drawing each record as an example of a new family."""
    weights = compute_sampling_weights(records, 0.6, {"knotted": 2, "long": 0.01})
    weights *= [record.generality + 1e-9 for record in records]
    return weights / weights.sum()


def compute_experimental_weights(records: list[Record]) -> Weights:
    """Return probabilities that select the experimentally determined structures, if there are any."""
    return compute_sampling_weights(records, 0.2, {"long": 0.01, "PseudoBase": 1e4, "PDB": 1e4})


def list_relatives(records: list[Record]) -> list[list[int]]:
    """For each record, return the indices of its group."""
    groups = defaultdict(list)
    for index, record in enumerate(records):
        groups[record.group].append(index)
    return [groups[record.group] for record in records]


def _compute_generality(structure: Structure) -> float:
    """Sparse labels (snoRNAs above all) would teach a model to distrust real helices, and Rfam's several
    hundred miRNA families that every RNA is one long hairpin. Rfam's later families generalize best."""
    pairs, family = structure.pairs, structure.family
    paired_share = 2 * len(pairs) / len(structure.sequence)
    is_hairpin = paired_share > 0.55 and pairs[-1, 0] < pairs[:, 1].min()
    is_recent = family.startswith("RF") and family >= "RF01700"
    return min(2 * paired_share, 1) ** 3 * (0.25 if is_hairpin else 1) * (3 if is_recent else 1)
