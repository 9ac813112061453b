"""Augmented samples, padded into batches of similar length."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import torch
from torch.utils.data import DataLoader, IterableDataset

from knotfold_tool.models.hybrid.tokens import tokenize
from knotfold_tool.models.transufold import PAD
from knotfold_tool.training.data.augmentation import Augmentation, FamilySample, generate_samples
from knotfold_tool.training.data.corpus import Corpus, Weights
from knotfold_tool.training.data.samples import Sample
from knotfold_tool.training.networks.layers import Batch

Tag = TypeVar("Tag")


@dataclass(frozen=True)
class Packing:
    """How samples are grouped into batches.

    Attributes:
        base_count: The number of bases in a batch of 128-nt samples.
        cost_exponent: 2 for a network whose cost is quadratic in the length.
        margin: The padded length plus this is a multiple of 16. The specialist adds two end tokens.
    """

    base_count: int
    cost_exponent: float = 1.0
    margin: int = 2

    def group_samples(
        self, tagged: Iterable[tuple[Sample, Tag]]
    ) -> Iterator[tuple[list[tuple[Sample, Tag]], int]]:
        """Yield samples of similar length, with their padded length. Few lengths occur, which suits a GPU."""
        pending = defaultdict(list)
        for item in tagged:
            size = len(item[0].codes) + self.margin
            step = max(16, 1 << max(size.bit_length() - 3, 0))
            length = -(-size // step) * step - self.margin
            pending[length].append(item)
            if len(pending[length]) >= self.base_count / 128 * (128 / max(length, 64)) ** self.cost_exponent:
                yield pending.pop(length), length
        yield from ((group, length) for length, group in pending.items())

    def build_batches(self, samples: Iterable[FamilySample], families: Mapping[str, int]) -> Iterator[Batch]:
        return (collate_samples(group, length, families) for group, length in self.group_samples(samples))


def collate_samples(group: list[FamilySample], length: int, families: Mapping[str, int]) -> Batch:
    """Pad samples to ``length``. ``families`` maps a family's name to its class index."""
    codes = np.full((len(group), length), PAD)
    tokens = np.zeros((len(group), length + 2, 5), dtype=np.int32)
    origins = np.zeros(codes.shape, np.uint8)
    lengths = np.array([len(sample.codes) for sample, _ in group])
    for row, (sample, _) in enumerate(group):
        codes[row, : lengths[row]], origins[row, : lengths[row]] = sample.codes, sample.origins
        tokens[row, : lengths[row] + 2] = tokenize(sample.codes)
    sample_indices = np.repeat(np.arange(len(group)), [len(sample.pairs) for sample, _ in group])
    pairs = np.column_stack([sample_indices, np.concatenate([sample.pairs for sample, _ in group])])
    family = np.where(origins.any(1), [families.get(name, -1) for _, name in group], -1)
    return Batch(*map(torch.from_numpy, (codes, tokens, lengths, pairs, origins, family)))


@dataclass
class BatchStream(IterableDataset[Batch]):
    """An endless stream of training batches. Each worker draws its own, seeded by ``torch.manual_seed``."""

    corpus: Corpus
    weights: Weights
    augmentation: Augmentation
    packing: Packing
    families: Mapping[str, int]

    def __iter__(self) -> Iterator[Batch]:
        rng = np.random.default_rng(torch.initial_seed())
        samples = generate_samples(self.corpus, self.weights, self.augmentation, rng)
        return self.packing.build_batches(samples, self.families)

    def create_loader(self, worker_count: int) -> Iterable[Batch]:
        return DataLoader(
            self, batch_size=None, num_workers=worker_count, pin_memory=torch.cuda.is_available()
        )
