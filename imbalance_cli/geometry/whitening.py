"""Making a cloud of rows round."""

import numpy as np

from imbalance_cli.arrays import Floats


def whitening(spread: Floats, ridge: float) -> Floats:
    """The map that makes a covariance round, once `ridge` is added to each of its variances."""
    variances, directions = np.linalg.eigh(spread)
    return directions / np.sqrt(variances.clip(0) + ridge + 1e-9)
