"""The cascade's proposals for its own training records, degraded to their quality on unseen RNAs.

The refiner must learn how far to trust networks that have never seen the RNA, but they have memorized the
training records. So they read perturbed copies. A copy with many substitutions resembles a distant member of
a known family. The reversed sequence has the same helices but none of the motifs, and the networks are about
as accurate on it, and as uncertain of the family, as on a new family.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import torch

from knotfold_tool.core.arrays import Codes, Indices
from knotfold_tool.models.hybrid.cascade import NetworkOutput, Proposal, propose_pairs
from knotfold_tool.models.hybrid.locator import Locator
from knotfold_tool.training.data.batches import Packing, collate_samples
from knotfold_tool.training.data.samples import Sample
from knotfold_tool.training.fitting.loop import move_to_device
from knotfold_tool.training.networks.specialist import Specialist


class NetworkInput(NamedTuple):
    """What the networks read for one part of a molecule."""

    codes: Codes
    is_reversed: bool = False


@dataclass(frozen=True)
class TrainingCascade:
    """The locator, and the specialist in PyTorch on padded batches."""

    locator: Locator | None
    specialist: Specialist
    packing: Packing

    def propose(self, molecules: Sequence[Sequence[NetworkInput]]) -> list[Proposal]:
        """Return each molecule's proposal, in its own numbering even where a part was read reversed."""
        orders = list(map(_compute_reading_order, molecules))
        sequences = [
            np.concatenate([part.codes for part in parts])[order]
            for parts, order in zip(molecules, orders, strict=True)
        ]
        proposals = []
        for proposal, order in zip(
            propose_pairs(sequences, self._run_specialist, self.locator), orders, strict=True
        ):
            new_index = np.append(order, [len(order), -1])  # also of the padding, and of "unpaired"
            partners = new_index[proposal.partners[order].clip(max=len(order))]
            proposals.append(Proposal(partners, proposal.probabilities[order], proposal.context[order]))
        return proposals

    @torch.no_grad()
    def _run_specialist(self, sequences: Sequence[Codes]) -> list[NetworkOutput]:
        device, outputs = next(self.specialist.parameters()).device, {}
        tagged = ((Sample.create_background(codes), index) for index, codes in enumerate(sequences))
        for group, length in self.packing.group_samples(tagged):
            batch = move_to_device(collate_samples([(sample, "") for sample, _ in group], length, {}), device)
            with torch.autocast(device.type, torch.bfloat16, enabled=device.type == "cuda"):
                tensors = self.specialist.propose(batch.tokens, batch.lengths)
            partners, probabilities, families = (tensor.cpu().numpy() for tensor in tensors)
            for row, (sample, index) in enumerate(group):
                size = len(sample.codes)
                outputs[index] = partners[row, :size], probabilities[row, :size], families[row]
        return [outputs[index] for index in range(len(sequences))]


def _compute_reading_order(parts: Sequence[NetworkInput]) -> Indices:
    """Return the base that is read at each position. The permutation is its own inverse."""
    stops = accumulate(len(part.codes) for part in parts)
    return np.concatenate(
        [
            np.arange(stop - len(part.codes), stop)[:: -1 if part.is_reversed else 1]
            for part, stop in zip(parts, stops, strict=True)
        ]
    )
