"""The fitted parameters of consensus prediction. `knotfold_tool.training.consensus` writes the file."""

from functools import cache
from pathlib import Path

import numpy as np

from knotfold_tool.prediction.consensus.sparse import Floats

Weights = dict[str, Floats]

WEIGHTS_PATH = Path(__file__).with_name("weights.npz")


@cache
def load_weights() -> Weights:
    """Return the bundled arrays by name."""
    with np.load(WEIGHTS_PATH) as archive:
        return dict(archive)
