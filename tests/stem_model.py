"""A stub model whose probabilities can be computed by hand."""

import random
from collections import defaultdict

import numpy as np

from knotfold_tool.models.base import Model
from knotfold_tool.models.metadata import ModelInfo

COMPLEMENT = str.maketrans("ACGU", "UGCA")
HAIRPIN = "GGCGCGAAAACGCGCC"
HAIRPIN_FOLD = "((((((....))))))"
KNOT = "GGACGGAACUCUGCAACCGUCCAAAGCAGAG"
KNOT_FOLD = "((((((..[[[[[[..))))))...]]]]]]"


class StemModel(Model):
    """Gives each pair of a perfect 6-bp stem a probability that decreases slowly with its span.

    Attributes:
        calls: The sequence, evidence, maximum span and thread count of each request.
        batch_sizes: The number of requests in each batch.
    """

    span_scale = 777

    def __init__(self, name="stems", architecture="hybrid", max_length=4500, max_probability=0.9, **info):
        super().__init__(None, ModelInfo(name, architecture, max_length, **info))
        self.max_probability = max_probability
        self.calls, self.batch_sizes = [], []

    def _score_batch(self, requests, threads):
        self.batch_sizes.append(len(requests))
        return super()._score_batch(requests, threads)

    def _score(self, request, threads):
        sequence, evidence = request.molecule.sequence, request.evidence
        self.calls.append((sequence, evidence, request.rules.max_span, threads))
        starts_by_kmer, stem_pairs = defaultdict(list), set()
        for start in range(len(sequence) - 5):
            kmer = sequence[start : start + 6]
            if "N" in kmer:
                continue
            for i in starts_by_kmer[reverse_complement(kmer)]:
                if start - i >= 9:
                    stem_pairs |= {(i + offset, start + 5 - offset) for offset in range(6)}
            starts_by_kmer[kmer].append(start)
        pairs = np.array(sorted(stem_pairs), dtype=np.int64).reshape(-1, 2)
        spans = pairs[:, 1] - pairs[:, 0]
        if request.molecule.circular:
            spans = np.minimum(spans, len(sequence) - spans)
        values = self.max_probability / (1 + spans / self.span_scale)
        if evidence.shape is not None and self.info.takes_evidence:
            values = values * ~(evidence.shape[pairs] > 1).any(axis=1)
        return pairs, values, None


def reverse_complement(sequence):
    return sequence.translate(COMPLEMENT)[::-1]


def random_rna(length, seed=0):
    return "".join(random.Random(seed).choices("ACGU", k=length))
