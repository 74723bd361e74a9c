"""The tables of means, the tests, the running times and each class's results."""

from dataclasses import replace

from imbalance_cli.report import conclusions, findings
from imbalance_cli.report.blocks import (
    MOST_LINES_SHOWN,
    Block,
    LatexFile,
    Paragraph,
    Picture,
    folded,
)
from imbalance_cli.report.descriptions import class_tabulars, confusion_tabular
from imbalance_cli.report.figures.ranks import critical_difference
from imbalance_cli.report.latex_tables import as_latex
from imbalance_cli.report.layout import methods_down_tabular
from imbalance_cli.report.numbers import in_print
from imbalance_cli.report.protocol import TIME_RULE
from imbalance_cli.report.tables import excerpt_tabular
from imbalance_cli.results.excerpts import Excerpt
from imbalance_cli.results.record import TIMES
from imbalance_cli.stats.classes import class_results
from imbalance_cli.stats.comparison import Comparison


def means(excerpt: Excerpt) -> list[Block]:
    """The metrics that were asked for, and then the config's others."""
    record, blocks = excerpt.record, _tables(excerpt, "table.tex")
    for metric in map(record.metric, record.protocol.metrics):
        if metric.reads != "clock" and metric.name not in [asked.name for asked in excerpt.metrics]:
            other = _tables(replace(excerpt, metrics=[metric]), "other-metrics.tex")
            blocks += folded(in_print(metric.name), other)
    return blocks


def _tables(excerpt: Excerpt, file: str) -> list[Block]:
    """One under another on the page, and side by side in LaTeX."""
    tabulars = [
        excerpt_tabular(replace(excerpt, metrics=[metric]), ranks=True)
        for metric in excerpt.metrics
    ]
    return [
        *tabulars,
        LatexFile(
            file, as_latex(excerpt_tabular(excerpt, ranks=True) if tabulars[1:] else tabulars[0])
        ),
    ]


def tests(found: Comparison) -> list[Block]:
    blocks: list[Block] = [Paragraph(remark) for remark in conclusions.remarks(found)]
    if found.test == "wilcoxon":
        joins = (
            f"The dots mark the methods that the tests do not tell apart from {found.control} ("
            if found.control
            else "A bar joins methods that the tests do not tell apart (Friedman, then "
        )
        caption = (
            "Critical-difference diagram: mean ranks, the best on the left. "
            f"{joins}Wilcoxon with Holm's correction)."
        )
        blocks.append(Picture("critical-difference", [critical_difference(found)], caption))
        blocks.append(Paragraph(conclusions.friedman_sentence(found)))
    if found.pairs:
        blocks.append(findings.pairs_tabular(found))
    return [*blocks, LatexFile("comparison.tex", findings.render_comparisons([found], "latex"))]


def times(excerpt: Excerpt) -> list[Block]:
    metrics = [excerpt.record.metric(name) for name in TIMES]
    if not excerpt.record.gives(metrics[0]) or not excerpt.tables[0].complete:
        return []
    each = [
        excerpt_tabular(replace(excerpt, metrics=[m]), ranks=False, with_std=False) for m in metrics
    ]
    source = LatexFile("times.tex", "\n".join(map(as_latex, each)))
    if len(excerpt.record.datasets) == 1:
        each = [methods_down_tabular(replace(excerpt, metrics=metrics).tables)]
    tables = folded("The times", [*each, source], when=len(each[0].body) > MOST_LINES_SHOWN)
    return [Paragraph(f"Seconds for one split. {TIME_RULE}"), *tables]


def classes(excerpt: Excerpt, featured: str | None) -> list[Block]:
    """The `featured` method's confusion matrix on each dataset, and the others' on a click."""
    record, blocks = excerpt.record, list[Block]()
    for rates in class_tabulars(record, excerpt.group):
        name = rates.body[0][0].value
        found, labels = class_results(record, name), list(record.datasets[name].classes)
        methods = sorted(found, key=lambda method: method != featured)
        matrices = [confusion_tabular(name, method, labels, found[method]) for method in methods]
        source = LatexFile("classes.tex", "\n".join(map(as_latex, [rates, *matrices])))
        blocks += [matrices[0], *folded(f"Every method on {name}", [rates, *matrices[1:], source])]
    return blocks
