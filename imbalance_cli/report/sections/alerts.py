"""For one dataset of two classes: what the alerts come to, in a manager's terms."""

from dataclasses import dataclass
from math import isnan

import numpy as np

from imbalance_cli.report.blocks import (
    MOST_LINES_SHOWN,
    Block,
    KeyFigures,
    LatexFile,
    Paragraph,
    Picture,
    folded,
)
from imbalance_cli.report.figures import alerts as figures
from imbalance_cli.report.figures.lines import Chart, Trace
from imbalance_cli.report.latex_tables import as_latex
from imbalance_cli.report.numbers import per_cent
from imbalance_cli.report.tabular import ShownCell, ShownRow, Tabular, plain
from imbalance_cli.stats.alerts import Alerts, Tally

_ROUND_NUMBERS = np.outer(10.0 ** np.arange(9), [1, 2, 5]).ravel()
_POINTS_EACH_SIDE = 3  # operating points below the method's own number of alerts, and above it


@dataclass(frozen=True)
class AlertSections:
    method: str  # the one that the page is about
    by_method: dict[str, Alerts]

    @property
    def alerts(self) -> Alerts:
        return self.by_method[self.method]

    @property
    def _each_period(self) -> str:
        return f" a {self.alerts.period}" if self.alerts.period else ""

    def opening(self) -> list[Block]:
        tally, dataset = self.alerts.as_decided(), self.alerts.dataset
        rate = f"{_amount(tally.alerts / self.alerts.periods)}"
        raised = (
            f"about {rate} alerts{self._each_period}" if self.alerts.period else f"{rate} alerts"
        )
        label = " = ".join(filter(None, [dataset.target, dataset.positive]))
        sentence = (
            f"On {tally.rows:,.0f} rows of {dataset.name} that it had not seen, {self.method} "
            f"raised {raised}, of which {per_cent(tally.precision)} were right. It caught "
            f"{tally.caught:,.0f} of the {tally.positives:,.0f} positives ({label})"
        )
        key = [
            (rate, f"alerts{self._each_period}"),
            (per_cent(tally.precision), "of the alerts were right"),
            (per_cent(tally.recall), "of the positives were caught"),
        ]
        if not isnan(tally.savings):
            verb = "lost" if tally.savings < 0 else "saved"
            sentence += (
                f", and {verb} {abs(tally.savings):,.0f} in all, after the cost of the alerts"
            )
            key.append((f"{abs(tally.savings):,.0f}", f"{verb} in all"))
        return [Paragraph(f"{sentence}.", "lead"), KeyFigures(key)]

    def operating_points(self) -> list[Block]:
        alerts, own = self.alerts, self.alerts.as_decided()
        points = [(own.alerts, self._line("its own rule", own))]
        sizes = _ROUND_NUMBERS * alerts.periods
        middle = np.searchsorted(sizes, own.alerts or own.positives)
        sizes = sizes[max(0, middle - _POINTS_EACH_SIDE) : middle + _POINTS_EACH_SIDE]
        for size in sizes[sizes <= own.rows] if alerts.splits else []:
            tally = Tally(
                *(np.ravel(part)[0] for part in alerts.at_the_top(np.array([size / own.rows])))
            )
            points.append((size, self._line(f"the top {per_cent(size / own.rows)}", tally)))
        order = "expected gain" if alerts.by_gain else "score"
        caption = (
            f"Operating points of {self.method}. Precision is the share of the alerts that were "
            "right, and recall the share of the positives that were caught."
        )
        if alerts.splits:
            caption += (
                f" “The top” alerts on the rows of the highest {order} in each split, with no "
                "budget. Those lines describe the test rows, so the best of them is optimistic."
            )
        heading = ["alerting by", f"alerts{self._each_period}", "precision", "recall"]
        heading += [] if isnan(own.savings) else ["savings in all"]
        lines = [line for _, line in sorted(points, key=lambda point: point[0])]
        tabular = Tabular(
            heading,
            lines,
            caption,
            f"{alerts.dataset.name}-operating-points",
            featured=points[0][1],
        )
        return [tabular, LatexFile("operating-points.tex", as_latex(tabular))]

    def _line(self, name: str, tally: Tally) -> ShownRow:
        alerts = _amount(tally.alerts / self.alerts.periods)
        return list(map(ShownCell, [name, alerts, *_outcome(tally)]))

    def against_alerts(self) -> list[Block]:
        own = self.alerts.as_decided()
        in_money = not isnan(own.savings)
        # Far enough to show the turn of the curve, and every method's own number of alerts.
        most = max(
            3 * own.alerts,
            2 * own.positives,
            *(1.1 * a.as_decided().alerts for a in self.by_method.values()),
        )
        shares, traces = np.linspace(0, min(1, most / own.rows), 200), {}
        for method, alerts in self.by_method.items():
            if alerts.splits:
                (x, y), dot = (
                    (tally.alerts / alerts.periods, tally.savings if in_money else tally.caught)
                    for tally in (alerts.at_the_top(shares), alerts.as_decided())
                )
                traces[method] = Trace(x, y, [dot])
        if not traces:
            return []
        what = "savings in all" if in_money else "positives caught"
        chart = Chart(
            f"alerts{self._each_period}", what, list(self.by_method), self.method, {"xmargin": 0}
        )
        figure = chart.single(traces)
        figure.axes[0].yaxis.set_major_formatter(figures.WHOLE_NUMBERS)
        caption = (
            f"The {what} as more rows are inspected, the most promising first. "
            "A dot is a method's own rule."
        )
        return [Picture("savings" if in_money else "caught", [figure], caption)]

    def calibration(self) -> list[Block]:
        if not (bins := self.alerts.reliability()):
            return []
        expected, found = bins.rows @ bins.promised, bins.rows @ bins.observed
        sentence = (
            f"The probabilities of {self.method} added up to {expected:,.0f} positives, and there "
            f"were {found:,.0f}. The {bins.rows[-1]:,.0f} likeliest rows were given "
            f"{per_cent(bins.promised[-1])} on average, and {per_cent(bins.observed[-1])} of them "
            "were positives."
        )
        caption = (
            "Each dot is a group of rows with like probabilities. On the dashed line the "
            "probabilities can be taken at their word; below it they are too high."
        )
        return [Paragraph(sentence), Picture("calibration", [figures.calibration(bins)], caption)]

    def by_period(self) -> list[Block]:
        tallies, period = self.alerts.by_period(), self.alerts.period
        if len(tallies) < 2 or not period:
            return []
        unit = "M8[M]" if period == "month" else "M8[D]"
        names = np.array(list(tallies)).astype("M8[D]").astype(unit).astype(str).tolist()
        rows = [
            [name, *(f"{count:,.0f}" for count in tally[:4]), *_outcome(tally)]
            for name, tally in zip(names, tallies.values(), strict=True)
        ]
        heading = [
            period,
            "rows",
            "positives",
            "alerts",
            "caught",
            "precision",
            "recall",
            "savings",
        ]
        caption = (
            f"{self.method} in each {period}. The first and the last may be tested only in part."
        )
        tabular = Tabular(
            heading[: len(rows[0])], plain(rows), caption, f"{self.alerts.dataset.name}-periods"
        )
        figure = figures.by_period(names, Tally(*np.transpose(list(tallies.values()))))
        table: list[Block] = [tabular, LatexFile("periods.tex", as_latex(tabular))]
        picture = Picture("periods", [figure], f"The alerts of {self.method} in each {period}.")
        return [picture, *folded("As a table", table, when=len(rows) > MOST_LINES_SHOWN)]


def _outcome(tally: Tally) -> list[str]:
    savings = [] if isnan(tally.savings) else [f"{tally.savings:z,.0f}"]
    return [f"{tally.precision:.1%}", f"{tally.recall:.1%}", *savings]


def _amount(number: float) -> str:
    return f"{number:,.0f}" if number >= 10 else f"{number:.1f}".removesuffix(".0")
