"""The report: one HTML page that needs no other file, with its figures and LaTeX beside it."""

from base64 import b64encode
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure

from imbalance_cli.files import replacing
from imbalance_cli.metrics import F1, CountMetric
from imbalance_cli.report import curves, figures, findings, layout, protocol
from imbalance_cli.report.latex import escape, latex_table
from imbalance_cli.report.style import house_style, save
from imbalance_cli.results.record import Record
from imbalance_cli.results.summary import Summary
from imbalance_cli.stats.comparison import Comparison, compare

PANELS_PER_FIGURE = 20
FIGURES = ("critical-difference", "precision-recall", "f-against-gamma")
NO_SCORES = (
    "Left out: this needs the scores of the test rows, and the results folder has none for this "
    "run (scores.npz is not committed). Run the config again to get them."
)


class Picture(NamedTuple):
    """A section's figures and their caption, or no figure and the reason."""

    figures: list[Figure]
    caption: str


def write_report(summary: Summary, folder: Path, notify: Callable[[str], None]) -> Path:
    record, table = summary.record, summary.table
    found = compare(table, record)
    folder.mkdir(parents=True, exist_ok=True)
    with house_style():
        drawn = [_ranks(found), _precision_recall(summary), _against_gamma(summary)]
        pictures = dict(zip(FIGURES, drawn, strict=True))
        images = {name: _save(picture.figures, folder, name) for name, picture in pictures.items()}
    if any(picture.caption == NO_SCORES for picture in drawn):
        notify(f"{summary.folder} has no scores, so curves are left out; run its config again")

    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = templates.get_template("report.html").render(
        record=record,
        table=table,
        found=found,
        pictures=pictures,
        images=images,
        chosen=_chosen(record),
        findings=findings,
        layout=layout,
        protocol=protocol,
    )
    files = {
        "table.tex": latex_table(table),
        "comparison.tex": findings.render_comparisons([found], "latex"),
        "protocol.tex": escape(protocol.protocol(record)) + "\n",
        "index.html": page,
    }
    for name, text in files.items():
        with replacing(folder / name) as stream:
            stream.write(text.encode())
    return folder / "index.html"


def _save(drawn: list[Figure], folder: Path, name: str) -> dict[str, str]:
    """Save the figures in place of an earlier report's. Gives each SVG in base64, by its stem."""
    for pattern in (name, f"{name}-[0-9]", f"{name}-[0-9][0-9]"):
        for stale in [*folder.glob(f"{pattern}.pdf"), *folder.glob(f"{pattern}.svg")]:
            stale.unlink()
    images = {}
    for number, figure in enumerate(drawn, 1):
        stem = name if number == 1 else f"{name}-{number}"
        _, svg = save(figure, folder / stem, ("pdf", "svg"))
        images[stem] = b64encode(svg.read_bytes()).decode()
    return images


def _ranks(found: Comparison) -> Picture:
    if found.test != "wilcoxon":
        return Picture([], "No critical-difference diagram: it needs two methods on two datasets.")
    caption = (
        "Critical-difference diagram: mean ranks, the best on the left. A bar joins methods that "
        "the tests do not tell apart (Friedman, then Wilcoxon with Holm's correction)."
    )
    return Picture([figures.critical_difference(found)], caption)


def _precision_recall(summary: Summary) -> Picture:
    if not (found := curves.precision_curves(summary.record, summary.table)):
        return _no_curves(summary.record)
    caption = (
        "Precision at each recall on the test rows, averaged over the splits. The area under a "
        "curve is the mean average precision. A dot is the mean recall and precision of the "
        "method's own decisions: methods that differ only in their cut share a curve."
    )
    dots = curves.operating_points(summary.record)
    drawn = [figures.precision_recall(part, summary.table.methods, dots) for part in _pages(found)]
    return Picture(drawn, caption)


def _against_gamma(summary: Summary) -> Picture:
    record, table = summary.record, summary.table
    if not (methods := curves.gamma_methods(record)):
        return Picture([], "Left out: this needs gamma-knn, with no strategy, among the methods.")
    used = {
        (dataset, method.name): [
            curves.gamma_used(fold, method)
            for fold in record.cells.get((dataset, method.name), [])
            if fold.counts
        ]
        for dataset in table.rows
        for method in methods
    }
    highest = max([1.0, *(gamma for gammas in used.values() for gamma in gammas)])
    gammas = np.ceil(highest) * np.arange(1, 101) / 100
    metric = (
        summary.metric if isinstance(summary.metric, CountMetric) and summary.metric.beta else F1
    )
    if not (found := curves.gamma_curves(record, table, metric, gammas)):
        return _no_curves(record)
    rating = layout.in_print(metric.name)
    caption = (
        f"The {rating} that each γ would have had, averaged over the splits. These curves "
        "describe the test rows and chose nothing, so their peaks are optimistic. Triangles mark "
        "the γ that each split used, which was fixed or chosen on its training rows."
    )
    names = [method.name for method in methods]
    drawn = [figures.against_gamma(gammas, part, names, rating, used) for part in _pages(found)]
    return Picture(drawn, caption)


def _no_curves(record: Record) -> Picture:
    if any(fold.counts and not fold.scores for fold in record.folds):
        return Picture([], NO_SCORES)
    return Picture([], "Left out: none of the cells that it would show has finished.")


def _pages(found: curves.Curves) -> list[curves.Curves]:
    items = list(found.items())
    starts = range(0, len(items), PANELS_PER_FIGURE)
    return [dict(items[start : start + PANELS_PER_FIGURE]) for start in starts]


def _chosen(record: Record) -> list[list[str]]:
    """Datasets down, and the methods that tuned something across."""
    tuned = {fold.method for fold in record.folds if fold.params}
    methods = [method.name for method in record.manifest.methods if method.name in tuned]
    rows = [
        [name, *("\n".join(protocol.chosen(record.cells.get((name, m), []))) for m in methods)]
        for name in (dataset.name for dataset in record.manifest.datasets)
    ]
    return [["dataset", *methods], *rows] if methods else []
