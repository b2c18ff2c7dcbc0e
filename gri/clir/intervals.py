"""What every model predicts: an average precision, and the bounds that it should fall between."""

from typing import NamedTuple

import numpy as np

LEVEL = 0.9  # of the intervals whose coverage is cross-validated


class PredictionInterval(NamedTuple):
    expected: np.ndarray
    low: np.ndarray
    high: np.ndarray
