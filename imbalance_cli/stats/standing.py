"""What a paper adds to a table of means: ranks, and each method's record against one of them."""

from typing import NamedTuple

from imbalance_cli.results.record import Record
from imbalance_cli.results.summary import MeanTable
from imbalance_cli.stats.comparison import Comparison, compare


class Standing(NamedTuple):
    overall: Comparison
    by_dataset: dict[str, Comparison]  # against the control; empty without one

    @property
    def reference(self) -> str | None:
        """The control, or else the method that ranks first."""
        return self.overall.control or next(iter(self.overall.ranks), None)


def standing(table: MeanTable, record: Record, control: str | None) -> Standing:
    datasets = table.rows if control else ()
    each = {name: compare(table.part(table.methods, [name]), record, control) for name in datasets}
    return Standing(compare(table, record, control), each)
