"""Fit the parameters of consensus prediction, each pass on the output of the passes before it.

    python -m knotfold_tool.training.consensus train_alignments.tsv.gz

Only the model's energy weights are used. Its networks have been trained on these families, so their
probabilities would be far more reliable here than on new ones.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from knotfold_tool.models.hybrid.model import Hybrid
from knotfold_tool.models.registry import load_model
from knotfold_tool.prediction.consensus.conservation import compute_conservation
from knotfold_tool.prediction.consensus.iteration import refold_members
from knotfold_tool.prediction.consensus.linking import link_members, realign_members
from knotfold_tool.prediction.consensus.pair_features import build_pair_graph
from knotfold_tool.prediction.consensus.pairwise import PROFILE_FEATURE_COUNT
from knotfold_tool.prediction.consensus.references import assign_link_weights
from knotfold_tool.prediction.consensus.refolding import fold_alone
from knotfold_tool.prediction.consensus.trust import assign_trust, compute_trust_features
from knotfold_tool.prediction.consensus.weights import WEIGHTS_PATH, Weights
from knotfold_tool.training.consensus import fitting
from knotfold_tool.training.consensus.families import Example, read_examples
from knotfold_tool.training.consensus.homology import fit_homology

MAX_LENGTH, MAX_PSEUDOKNOT_LENGTH = 260, 400
ALIGNMENT_SOURCES = (None, None, None, "mafft_row", "seed_row", "seed_row", "seed_row")
"""Each family gets one of these as its given alignment."""


def fit_weights(examples: Sequence[Example], model: Hybrid, step_count: int) -> Weights:
    """Return all arrays of `consensus.weights`. The pair network is trained for ``step_count`` steps."""
    rng = np.random.default_rng(0)
    for member in (member for example in examples for member in example.members):
        fold_alone(member, model)
    initial = np.zeros((PROFILE_FEATURE_COUNT, PROFILE_FEATURE_COUNT), np.float32)
    initial[:4, :4], initial[4:7, 4:7], initial[-1, -1] = 1.5 * np.eye(4) - 0.7, 1.5 * np.eye(3), -1.1
    weights = {"initial_profile": fitting.fit_emissions(examples, initial, False, rng)[0]}
    for example in examples:
        link_members(example.members, example.members, weights)
        assign_link_weights(example.members)
    weights |= fit_homology(examples, model, weights, rng) | _fit_trust(examples, rng)
    weights["profile"], weights["partner"] = fitting.fit_emissions(
        examples, weights["initial_profile"], True, rng
    )

    for example in examples:
        example.set_given_alignment(source := ALIGNMENT_SOURCES[rng.integers(len(ALIGNMENT_SOURCES))])
        if source is not None:
            assign_trust(example.members, example.members, weights)
        realign_members(example.members, example.members, weights)
    weights["bonus"] = fitting.fit_bonus(examples, model.factors, rng)

    graphs, labels = [], []
    for example in examples:
        refold_members(example.members, model, weights)
        realign_members(example.members, example.members, weights)
        for member in example.members[:5]:
            graph = build_pair_graph(member, compute_conservation(member))
            is_paired = np.isin(
                graph.ends @ [len(member), 1], example.structures[member].pairs @ [1, len(member)]
            )
            # Rfam omits many pseudoknots, so the families that have one are sampled more often.
            repeat_count = (3 if example.has_pseudoknot else 1) if len(is_paired) else 0
            graphs += [graph] * repeat_count
            labels += [is_paired] * repeat_count
    return weights | fitting.fit_pair_network(graphs, labels, step_count, rng)


def _fit_trust(examples: Sequence[Example], rng: np.random.Generator) -> Weights:
    """Fit curated alignments against MAFFT's."""
    features = []
    for source in ("seed_row", "mafft_row"):
        for example in examples:
            example.set_given_alignment(source)
            features.append(compute_trust_features(example.members))
    return fitting.fit_classifier(
        "trust", np.array(features), np.arange(len(features)) < len(examples), 4, rng
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path, help="the table of training families")
    parser.add_argument("--model", default="hybrid", help="the model whose energy weights are used")
    parser.add_argument("--output", type=Path, default=WEIGHTS_PATH)
    parser.add_argument("--steps", type=int, default=4000, help="training steps of the pair network")
    options = parser.parse_args()
    torch.set_num_threads(1)
    examples = [
        example
        for example in read_examples(options.table)
        if len(example.members[0]) <= (MAX_PSEUDOKNOT_LENGTH if example.has_pseudoknot else MAX_LENGTH)
    ]
    model = load_model(options.model, "cpu")
    if not isinstance(model, Hybrid):
        parser.error("--model must be a hybrid model")
    np.savez(options.output, allow_pickle=False, **fit_weights(examples, model, options.steps))


if __name__ == "__main__":
    main()
