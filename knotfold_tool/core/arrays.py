"""The array types that several packages share."""

import numpy as np
from numpy.typing import NDArray

Codes = NDArray[np.uint8]
Floats = NDArray[np.float64]
Indices = NDArray[np.int64]
ProbabilityArray = NDArray[np.float32]
