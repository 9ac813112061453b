"""The fit of the classifier that tells homologous sequences from unrelated ones."""

from collections.abc import Sequence

import numpy as np

from knotfold_tool.core.molecule import Molecule
from knotfold_tool.core.request import FoldRequest
from knotfold_tool.models.hybrid.model import Hybrid
from knotfold_tool.prediction.consensus.linking import link_members
from knotfold_tool.prediction.consensus.members import Member
from knotfold_tool.prediction.consensus.refolding import fold_alone
from knotfold_tool.prediction.consensus.weights import Weights
from knotfold_tool.training.consensus.families import Example
from knotfold_tool.training.consensus.fitting import fit_classifier

SAMPLE_COUNT = 2000
LONG_FRACTION = 0.06
"""The fraction of the samples that join several families into one long RNA."""


def fit_homology(
    examples: Sequence[Example], model: Hybrid, weights: Weights, rng: np.random.Generator
) -> Weights:
    """Fit each query's homolog against a shuffled copy of it and against another family.

    Half of the queries are fragments or have an unrelated flank.
    """

    def sample_homologs(part_count: int) -> list[str]:
        families = [examples[index].members for index in rng.integers(len(examples), size=part_count)]
        pairs = [
            [members[index] for index in rng.choice(len(members), 2, replace=False)] for members in families
        ]
        return [
            "".join(part.request.molecule.sequence for part in parts) for parts in zip(*pairs, strict=True)
        ]

    features = []
    for _ in range(SAMPLE_COUNT):
        part_count = int(rng.integers(2, 8)) if rng.random() < LONG_FRACTION else 1
        (sequence, homolog), unrelated = sample_homologs(part_count), sample_homologs(part_count)[0]
        flank = sample_homologs(1)[0][: rng.integers(100)]
        fragment_length = rng.integers(min(30, len(sequence)), len(sequence) + 1)
        start = rng.integers(len(sequence) - fragment_length + 1)
        variants = sequence, sequence[start : start + fragment_length], flank + sequence, sequence + flank
        sequences = (
            variants[rng.choice(4, p=(0.5, 0.3, 0.1, 0.1))],
            homolog,
            "".join(rng.permutation(list(homolog))),
            unrelated,
        )
        members = [Member(FoldRequest(Molecule(each))) for each in sequences]
        for member in members:
            fold_alone(member, model)
        link_members(members, members[:1], weights)
        features += [member.links[0].homology_features for member in members[1:]]
    return fit_classifier("homology", np.array(features), np.arange(len(features)) % 3 == 0, 12, rng)
