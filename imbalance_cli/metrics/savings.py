"""What the alerts save, in the user's own money."""

from imbalance_cli.arrays import Floats
from imbalance_cli.metrics.base import Decisions, Metric
from imbalance_cli.rows import Rows


def gains(rows: Rows, chances: Floats) -> Floats:
    """What an alert on each row is worth, given its chance of being a positive."""
    assert rows.missed is not None and rows.alert is not None
    return chances * rows.missed - rows.alert


class Savings(Metric):
    def of(self, rows: Rows, decisions: Decisions) -> float:
        # Rounded, so that a sum of cents reads as one on every processor.
        return round(float(gains(rows, rows.y.astype(float))[decisions.labels == 1].sum()), 6)


SAVINGS = Savings("savings", "labels", two_classes_only=True, needs_costs=True)
