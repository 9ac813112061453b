"""Synthetic training records: hairpins in twelve families."""

import numpy as np
from stem_model import COMPLEMENT

from knotfold_tool import Structure
from knotfold_tool.core.request import FoldRequest


def create_hairpin(seed):
    rng = np.random.default_rng(seed)
    stem, leader = "".join(rng.choice(list("GCGCAU"), 10)), "A" * rng.integers(1, 5)
    sequence = leader + stem + "GAAA" + stem[::-1].translate(COMPLEMENT) + "AA"
    pairs = np.array([(k, 23 - k) for k in range(10)]) + len(leader)
    return Structure(f"h{seed}", sequence, pairs, family=f"family{seed % 12}")


def compute_raw_scores(model, structure):
    """Return a model's pairs and probabilities, before the pair rules are applied."""
    [(pairs, values, _)] = model._score_batch([FoldRequest(structure.molecule)], threads=1)
    return pairs, values


def create_random_codes(length):
    return np.random.default_rng(length).integers(0, 4, length).astype(np.uint8)
