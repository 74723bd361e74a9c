"""The tables of means, the tests, the running times and each class's results."""

from dataclasses import replace

from imbalance_cli.report import conclusions, findings
from imbalance_cli.report.blocks import MOST_LINES_SHOWN, Block, Paragraph, Picture, Source, folded
from imbalance_cli.report.descriptions import class_grids, confusion_grid
from imbalance_cli.report.figures.ranks import critical_difference
from imbalance_cli.report.latex_tables import as_latex
from imbalance_cli.report.layout import methods_down_grid
from imbalance_cli.report.numbers import in_print
from imbalance_cli.report.protocol import TIME_RULE
from imbalance_cli.report.tables import view_grid
from imbalance_cli.results.record import TIMES
from imbalance_cli.results.views import View
from imbalance_cli.stats.classes import class_results
from imbalance_cli.stats.comparison import Comparison


def means(view: View) -> list[Block]:
    """The metrics that were asked for, and then the config's others."""
    record, blocks = view.record, _tables(view, "table.tex")
    for metric in map(record.metric, record.protocol.metrics):
        if metric.reads != "clock" and metric.name not in [asked.name for asked in view.metrics]:
            other = _tables(replace(view, metrics=[metric]), "other-metrics.tex")
            blocks += folded(in_print(metric.name), other)
    return blocks


def _tables(view: View, file: str) -> list[Block]:
    """One under another on the page, and side by side in LaTeX."""
    grids = [view_grid(replace(view, metrics=[metric]), ranks=True) for metric in view.metrics]
    return [*grids, Source(file, as_latex(view_grid(view, ranks=True) if grids[1:] else grids[0]))]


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
        blocks.append(findings.pairs_grid(found))
    return [*blocks, Source("comparison.tex", findings.render_comparisons([found], "latex"))]


def times(view: View) -> list[Block]:
    metrics = [view.record.metric(name) for name in TIMES]
    if not view.record.gives(metrics[0]) or not view.tables[0].complete:
        return []
    each = [view_grid(replace(view, metrics=[m]), ranks=False, with_std=False) for m in metrics]
    source = Source("times.tex", "\n".join(map(as_latex, each)))
    if len(view.record.datasets) == 1:
        each = [methods_down_grid(replace(view, metrics=metrics).tables)]
    tables = folded("The times", [*each, source], when=len(each[0].body) > MOST_LINES_SHOWN)
    return [Paragraph(f"Seconds for one split. {TIME_RULE}"), *tables]


def classes(view: View, featured: str | None) -> list[Block]:
    """The `featured` method's confusion matrix on each dataset, and the others' on a click."""
    record, blocks = view.record, list[Block]()
    for rates in class_grids(record):
        name = rates.body[0][0].value
        found, labels = class_results(record, name), list(record.datasets[name].classes)
        methods = sorted(found, key=lambda method: method != featured)
        matrices = [confusion_grid(name, method, labels, found[method]) for method in methods]
        source = Source("classes.tex", "\n".join(map(as_latex, [rates, *matrices])))
        blocks += [matrices[0], *folded(f"Every method on {name}", [rates, *matrices[1:], source])]
    return blocks
