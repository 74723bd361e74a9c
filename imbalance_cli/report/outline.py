"""Which sections a report has: a paper's for several datasets, and a manager's for one."""

from collections.abc import Sequence
from dataclasses import replace

from imbalance_cli.report import descriptions
from imbalance_cli.report.blocks import MOST_LINES_SHOWN, Block, Paragraph, Section, Source, folded
from imbalance_cli.report.conclusions import conclusion
from imbalance_cli.report.grid import Grid
from imbalance_cli.report.latex import escape
from imbalance_cli.report.latex_tables import as_latex
from imbalance_cli.report.layout import methods_down_grid
from imbalance_cli.report.numbers import in_print
from imbalance_cli.report.protocol import protocol
from imbalance_cli.report.sections import curves, results
from imbalance_cli.report.sections.alerts import AlertSections
from imbalance_cli.report.tables import view_grid
from imbalance_cli.report.text import counted
from imbalance_cli.results.record import Record
from imbalance_cli.results.views import View
from imbalance_cli.stats.alerts import Alerts
from imbalance_cli.stats.classes import class_results
from imbalance_cli.stats.comparison import Comparison, compare


def findings_of(view: View) -> list[Section]:
    """The first section has no title, and opens the page."""
    found = compare(view.tables[0], view.record, view.control, group=view.group)
    featured = view.control if view.control in found.ranks else next(iter(found.ranks), None)
    if len(view.record.datasets) == 1 and featured:
        first = _one_dataset(view, found, featured)
    else:
        first = [
            Section("", [Paragraph(conclusion(found), "lead")]),
            Section("Results", results.means(view)),
            Section("Ranks and tests", results.tests(found)),
            Section("Each class", results.classes(view, featured)),
        ]
    return [
        *first,
        Section("Sensitivity", curves.sensitivity(view)),
        Section("Robustness", curves.robustness(view)),
        Section("Precision, recall and ROC", curves.ranking(view)),
        Section("F against γ", curves.gamma(view)),
        Section("Running times", results.times(view)),
    ]


def _one_dataset(view: View, found: Comparison, featured: str) -> list[Section]:
    record, [dataset] = view.record, view.record.manifest.datasets
    compared = Section("The methods" if found.pairs else "Metrics", _every_metric(view, found))
    if dataset.classes:
        lead = [Paragraph(_classes_sentence(record, dataset.name, featured), "lead")]
        return [
            Section("", lead),
            Section("Each class", results.classes(view, featured)),
            compared,
        ]
    done = [method for method in record.methods if method in found.ranks]
    shown = AlertSections(featured, {m: Alerts.of(record, dataset.name, m) for m in done})
    opening = shown.opening()
    if found.pairs and featured != view.control:
        best = f"{featured} is the best of {len(done)} methods by {in_print(found.metric)}"
        opening.append(
            Paragraph(f"{best}. As it was picked on these rows, expect a little less.", "aside")
        )
    gain = "Savings" if dataset.costs else "Positives caught"
    return [
        Section("", opening),
        Section("Operating points", shown.operating_points()),
        Section(f"{gain} against alerts", shown.against_alerts()),
        Section("Calibration", shown.calibration()),
        Section("By period", shown.by_period()),
        compared,
    ]


def _classes_sentence(record: Record, name: str, method: str) -> str:
    found, labels = class_results(record, name)[method], list(record.datasets[name].classes)
    right, hardest = found.confusion.trace() / found.confusion.sum(), found.recall.argmin()
    return (
        f"On {found.confusion.sum():,.0f} rows of {name} that it had not seen, {method} chose the "
        f"right one of {len(labels)} classes for {right:.0%}. It found {found.recall.mean():.0%} "
        f"of a class's rows on average, and {found.recall[hardest]:.0%} of the hardest class, "
        f"“{labels[hardest]}”."
    )


def _every_metric(view: View, found: Comparison) -> list[Block]:
    record = view.record
    names = dict.fromkeys([*(metric.name for metric in view.metrics), *record.protocol.metrics])
    every = replace(view, metrics=list(filter(record.gives, map(record.metric, names))))
    table: list[Block] = [
        methods_down_grid(every.tables),
        Source("table.tex", as_latex(view_grid(view, True))),
    ]
    verdict = [Paragraph(conclusion(found))] if found.pairs else []
    return [*verdict, *table, *folded("The tests", results.tests(found), when=bool(found.pairs))]


def background_of(record: Record) -> list[Section]:
    chosen, notes = descriptions.chosen_grid(record), descriptions.notes_grid(record)
    datasets, paragraph = descriptions.datasets_grid(record), protocol(record)
    failed = [Paragraph(f"{counted(len(record.failures), 'cell')} failed.")] * bool(record.failures)
    return [
        Section("Chosen parameters", _unless_empty("The table", chosen)),
        Section("Notes and failures", [*failed, *_unless_empty("The notes", notes)]),
        Section(
            "Protocol",
            [
                Paragraph(paragraph),
                Source("protocol.tex", escape(paragraph) + "\n"),
                *_unless_empty("The methods", descriptions.methods_grid(record)),
                *_unless_empty("The datasets", datasets),
                Source("datasets.tex", as_latex(datasets)),
            ],
        ),
    ]


def _unless_empty(title: str, grid: Grid) -> Sequence[Block]:
    return folded(title, [grid], when=len(grid.body) > MOST_LINES_SHOWN) if grid.body else []
