"""From typed columns to the numbers that a method gets. All of it is fitted on training rows."""

from collections.abc import Sequence

from imbalance_cli.arrays import Floats
from imbalance_cli.config.schema import CV, Step
from imbalance_cli.preprocessing.encoding import encode
from imbalance_cli.preprocessing.pipeline import Transform, transform
from imbalance_cli.preprocessing.scaling import scale
from imbalance_cli.rows import Rows

__all__ = ["Transform", "fit_transform", "transform"]


def fit_transform(
    rows: Rows, steps: Sequence[Step], cv: CV | None = None, seed: int = 0, complete: bool = False
) -> tuple[list[Transform], Floats]:
    """The transforms for new rows, and the numbers of the training `rows`.

    `complete` promises that no value is missing, here or in the rows to come.
    """
    pipeline = encode(rows, cv or CV(), seed, complete)
    scale(pipeline, steps)
    return pipeline.transforms, pipeline.X
