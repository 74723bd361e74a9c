"""Curves of the methods: precision and recall, ROC, γ, sensitivity and robustness."""

import re
from dataclasses import replace

import numpy as np

from imbalance_cli.metrics import F1, CountMetric
from imbalance_cli.metrics.counts import precision, recall
from imbalance_cli.report.blocks import Block, Paragraph, Picture, folded
from imbalance_cli.report.figures.lines import Chart, Trace
from imbalance_cli.report.numbers import in_print
from imbalance_cli.results.excerpts import Excerpt
from imbalance_cli.stats import curves, trends
from imbalance_cli.words import counted

NO_SCORES = Paragraph(
    "Curves are left out: this needs the scores of the test rows, and the results folder has none "
    "for this run (scores.npz is not committed). Run the config again to get them.",
    "aside",
)
_UNIT_SQUARE = {"xlim": (0, 1), "ylim": (0, 1.02), "xticks": [0, 0.25, 0.5, 0.75, 1]}
_VARIED = {"imbalance": "imbalance ratio in training", "label_noise": "share of wrong labels"}
_MOST_LEVELS = 5  # unswept methods beside a sweep; more would hide it


def ranking(excerpt: Excerpt) -> list[Block]:
    record = excerpt.record
    own = (
        "A dot marks a method's own decisions: methods that differ only in their cut share a curve."
    )
    kinds = {
        "precision-recall": (
            _chart(excerpt, "recall", "precision"),
            curves.precision_curves(record),
            curves.own_decisions(record, recall, precision),
            f"Precision at each recall. The area under a curve is its average precision. {own}",
        ),
        "roc": (
            _chart(excerpt, "share of negatives flagged", "recall"),
            curves.roc_curves(record),
            curves.own_decisions(record, curves.false_alarms, recall),
            "ROC curves: recall at each rate of false alarms, with a dot at a method's decisions.",
        ),
    }
    table = excerpt.tables[0]
    sources = {d: source for d, source in table.sources.items() if d not in table.majority_tasks}
    blocks: list[Block] = [] if record.has_scores else [NO_SCORES]
    for stem, (chart, lines, dots, caption) in kinds.items():
        chart = replace(chart, settings={"xlim": (0, 1)})
        if len(lines) > 1 and (means := curves.over_datasets(lines, sources)):
            centres = curves.over_datasets(dots, sources)
            figure = chart.single(
                {m: Trace(curves.STEPS, y, [centres[m]]) for m, y in means.items()}
            )
            text = f"{caption} Each is the mean over the splits, and then over the datasets."
            blocks.append(Picture(f"{stem}-mean", [figure], text))
        traces = {
            dataset: {m: Trace(curves.STEPS, y, [dots[dataset][m]]) for m, y in found.items()}
            for dataset, found in lines.items()
        }
        if traces:
            chart = replace(chart, settings=_UNIT_SQUARE)
            each = Picture(stem, chart.by_dataset(traces), f"{caption} Means over the splits.")
            blocks += folded("On each dataset", [each], when=len(traces) > 1)
    return blocks


def gamma(excerpt: Excerpt) -> list[Block]:
    record, asked = excerpt.record, excerpt.metrics[0]
    used = {
        (dataset, method): [curves.gamma_used(f, record.methods[method]) for f in folds if f.counts]
        for (dataset, method), folds in record.cells.items()
        if method in curves.gamma_methods(record)
    }
    highest = np.ceil(max([1.0, *(gamma for gammas in used.values() for gamma in gammas)]))
    gammas = highest * np.arange(1, 101) / 100
    metric = asked if isinstance(asked, CountMetric) and asked.beta else F1
    traces = {
        dataset: {m: Trace(gammas, y, [(g, 0) for g in used[dataset, m]]) for m, y in found.items()}
        for dataset, found in curves.gamma_curves(record, metric, gammas).items()
    }
    if not traces:
        return []
    rating = in_print(metric.name)
    chart = replace(
        _chart(excerpt, "γ", rating), settings={"xlim": (0, highest), "ylim": (0, 1.02)}
    )
    caption = (
        f"The {rating} that each γ would have had, averaged over the splits. These curves "
        "describe the test rows and chose nothing, so their peaks are optimistic. Dots mark "
        "the γ that each split used, which was fixed or chosen on its training rows."
    )
    picture = Picture("f-against-gamma", chart.by_dataset(traces), caption)
    return folded("On each dataset", [picture], when=len(picture.figures) > 1)


def sensitivity(excerpt: Excerpt) -> list[Block]:
    table, methods = excerpt.tables[0], excerpt.record.methods
    series = list(dict.fromkeys(method.sweep.of for method in methods.values() if method.sweep))
    fixed = [name for name, method in methods.items() if not method.sweep and name not in series]
    blocks = []
    for parameter, lines in trends.sensitivity(excerpt.record, table).items():
        chart = replace(_chart(excerpt, parameter, in_print(table.metric)), order=[*series, *fixed])
        shown = sorted(trends.best_of(table, fixed), key=lambda name: name != excerpt.control)
        shown = shown[:_MOST_LEVELS]
        for dataset, found in lines.items():
            cells = dict(zip(table.methods, table.rows[dataset], strict=True))
            found |= {name: [(None, cells[name].mean)] for name in shown if cells[name].done}
        caption = f"{in_print(table.metric)} at each value of {parameter}."
        caption += " Level lines are methods without a sweep." * bool(shown)
        blocks += _trend(f"sensitivity-{parameter}", chart, lines, caption, levels=shown)
    return blocks


def robustness(excerpt: Excerpt) -> list[Block]:
    table, blocks = excerpt.tables[0], []
    for parameter, lines in trends.robustness(excerpt.record, table).items():
        chart = _chart(excerpt, _VARIED.get(parameter, parameter), in_print(table.metric))
        caption = f"{chart.y_name} as the {chart.x_name} grows. The test rows stay the same."
        blocks += _trend(f"robustness-{parameter}", chart, lines, caption, levels=[])
    return blocks


def _trend(
    stem: str,
    chart: Chart,
    lines: dict[str, dict[str, trends.Series]],
    caption: str,
    levels: list[str],
) -> list[Block]:
    def traces(found: dict[str, trends.Series]) -> dict[str, Trace]:
        return {
            name: Trace([x for x, _ in points if name not in levels], [y for _, y in points])
            for name, points in found.items()
        }

    stem = re.sub(r"[^A-Za-z0-9]+", "-", stem)
    means, datasets = trends.mean_trend(lines)
    where = f"the mean over {counted(len(datasets), 'dataset')}" if datasets[1:] else datasets[0]
    caption = caption[0].upper() + caption[1:]
    blocks: list[Block] = [
        Picture(stem, [chart.single(traces(means))], f"{caption} This is {where}.")
    ]
    if len(lines) > 1:
        figures = chart.by_dataset({dataset: traces(found) for dataset, found in lines.items()})
        blocks += folded("On each dataset", [Picture(f"{stem}-each", figures, caption)])
    return blocks


def _chart(excerpt: Excerpt, x_name: str, y_name: str) -> Chart:
    return Chart(x_name, y_name, list(excerpt.record.methods), excerpt.control)
