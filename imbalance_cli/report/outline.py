"""Which sections a report has: a paper's for several datasets, and a manager's for one."""

from collections.abc import Sequence
from dataclasses import replace

from imbalance_cli.report import descriptions
from imbalance_cli.report.blocks import (
    MOST_LINES_SHOWN,
    Block,
    Chapter,
    LatexFile,
    Paragraph,
    folded,
)
from imbalance_cli.report.conclusions import conclusion
from imbalance_cli.report.latex import escape
from imbalance_cli.report.latex_tables import as_latex
from imbalance_cli.report.layout import methods_down_tabular
from imbalance_cli.report.numbers import in_print
from imbalance_cli.report.protocol import protocol
from imbalance_cli.report.sections import curves, results
from imbalance_cli.report.sections.alerts import AlertSections
from imbalance_cli.report.tables import excerpt_tabular
from imbalance_cli.report.tabular import Tabular
from imbalance_cli.results.excerpts import Excerpt
from imbalance_cli.results.record import Record
from imbalance_cli.stats.alerts import Alerts
from imbalance_cli.stats.classes import class_results
from imbalance_cli.stats.comparison import Comparison, compare
from imbalance_cli.words import counted


def findings_of(excerpt: Excerpt) -> list[Chapter]:
    """The first section has no title, and opens the page."""
    found = compare(excerpt.tables[0], excerpt.record, excerpt.control, group=excerpt.group)
    featured = excerpt.control if excerpt.control in found.ranks else next(iter(found.ranks), None)
    if len(excerpt.record.datasets) == 1 and featured:
        first = _one_dataset(excerpt, found, featured)
    else:
        first = [
            Chapter("", [Paragraph(conclusion(found), "lead")]),
            Chapter("Results", results.means(excerpt)),
            Chapter("Ranks and tests", results.tests(found)),
            Chapter("Each class", results.classes(excerpt, featured)),
        ]
    return [
        *first,
        Chapter("Sensitivity", curves.sensitivity(excerpt)),
        Chapter("Robustness", curves.robustness(excerpt)),
        Chapter("Precision, recall and ROC", curves.ranking(excerpt)),
        Chapter("F against γ", curves.gamma(excerpt)),
        Chapter("Running times", results.times(excerpt)),
    ]


def _one_dataset(excerpt: Excerpt, found: Comparison, featured: str) -> list[Chapter]:
    record, [dataset] = excerpt.record, excerpt.record.manifest.datasets
    compared = Chapter("The methods" if found.pairs else "Metrics", _every_metric(excerpt, found))
    if dataset.classes:
        lead = [Paragraph(_classes_sentence(record, dataset.name, featured), "lead")]
        return [
            Chapter("", lead),
            Chapter("Each class", results.classes(excerpt, featured)),
            compared,
        ]
    done = [method for method in record.methods if method in found.ranks]
    shown = AlertSections(featured, {m: Alerts.of(record, dataset.name, m) for m in done})
    opening = shown.opening()
    if found.pairs and featured != excerpt.control:
        best = f"{featured} is the best of {len(done)} methods by {in_print(found.metric)}"
        opening.append(
            Paragraph(f"{best}. As it was picked on these rows, expect a little less.", "aside")
        )
    gain = "Savings" if dataset.costs else "Positives caught"
    return [
        Chapter("", opening),
        Chapter("Operating points", shown.operating_points()),
        Chapter(f"{gain} against alerts", shown.against_alerts()),
        Chapter("Calibration", shown.calibration()),
        Chapter("By period", shown.by_period()),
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


def _every_metric(excerpt: Excerpt, found: Comparison) -> list[Block]:
    record = excerpt.record
    names = dict.fromkeys([*(metric.name for metric in excerpt.metrics), *record.protocol.metrics])
    every = replace(excerpt, metrics=list(filter(record.gives, map(record.metric, names))))
    table: list[Block] = [
        methods_down_tabular(every.tables),
        LatexFile("table.tex", as_latex(excerpt_tabular(excerpt, True))),
    ]
    verdict = [Paragraph(conclusion(found))] if found.pairs else []
    return [*verdict, *table, *folded("The tests", results.tests(found), when=bool(found.pairs))]


def background_of(record: Record) -> list[Chapter]:
    chosen, notes = descriptions.chosen_tabular(record), descriptions.notes_tabular(record)
    datasets, paragraph = descriptions.datasets_tabular(record), protocol(record)
    failed = [Paragraph(f"{counted(len(record.failures), 'cell')} failed.")] * bool(record.failures)
    return [
        Chapter("Chosen parameters", _unless_empty("The table", chosen)),
        Chapter("Notes and failures", [*failed, *_unless_empty("The notes", notes)]),
        Chapter(
            "Protocol",
            [
                Paragraph(paragraph),
                LatexFile("protocol.tex", escape(paragraph) + "\n"),
                *_unless_empty("The methods", descriptions.methods_tabular(record)),
                *_unless_empty("The datasets", datasets),
                LatexFile("datasets.tex", as_latex(datasets)),
            ],
        ),
    ]


def _unless_empty(title: str, tabular: Tabular) -> Sequence[Block]:
    return (
        folded(title, [tabular], when=len(tabular.body) > MOST_LINES_SHOWN) if tabular.body else []
    )
