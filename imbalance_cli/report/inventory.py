"""What `imbx list` prints."""

import textwrap
from collections.abc import Mapping
from typing import Any

from imbalance_cli import metrics
from imbalance_cli.config.load import bundled_configs
from imbalance_cli.config.schema import CV, DatasetSpec
from imbalance_cli.data.bundled import catalogue, load_bundled
from imbalance_cli.methods.base import Parameter
from imbalance_cli.methods.catalogue import STRATEGIES, THRESHOLD, all_classifiers
from imbalance_cli.methods.neighbours.classifiers import GAMMA_SYNTHETIC
from imbalance_cli.report.text import aligned


def inventory() -> str:
    datasets = [
        [
            data.name,
            f"{len(data.rows.is_positive)} rows",
            f"{len(data.rows.columns)} features",
            f"{data.rows.is_positive.mean():.1%} positive",
        ]
        for name in catalogue()
        for data in load_bundled(DatasetSpec(name), CV())
    ]
    configs = [
        [name, path.read_text(encoding="utf-8").partition("\n")[0].lstrip("# ")]
        for name, path in bundled_configs().items()
    ]
    strategies = [_entry(f"{name}+", s.summary, s.parameters) for name, s in STRATEGIES.items()]
    strategies += [
        _entry(f"{THRESHOLD}+", "The best cut of the out-of-fold scores; may precede another", {}),
        _entry("", "A sampler before gamma-knn adds", {"gamma_synthetic": GAMMA_SYNTHETIC}),
    ]
    classifiers = [_entry(name, c.summary, c.parameters) for name, c in all_classifiers().items()]
    sections = {
        "Datasets": aligned(datasets),
        "Configs": aligned(configs),
        "Classifiers": "".join(classifiers),
        "Strategies": "".join(strategies),
        "Metrics": _metrics(),
    }
    return "\n".join(
        f"{t}\n{textwrap.indent(body.rstrip(), '  ')}\n" for t, body in sections.items()
    )


def _metrics() -> str:
    kinds = {
        "counts": "Of the decisions",
        "labels": "Of the costs",
        "scores": "Of the ranking",
        "probabilities": "Of probabilities",
        "clock": "In seconds",
    }
    known = [metrics.find_metric(name) for name in metrics.NAMES]
    lines = [
        _entry(
            kind, ", ".join(m.name + "*" * m.lower_is_better for m in known if m.reads == reads), {}
        )
        for reads, kind in kinds.items()
    ]
    lines.append(_entry("Your own", "file.py:function", {}))
    return (
        "".join(lines) + "* Lower is better. F takes any beta, and @ any number or share of rows."
    )


def _entry(name: str, summary: str, parameters: Mapping[str, Parameter]) -> str:
    settings = [f"{key}={_setting(parameter)}" for key, parameter in parameters.items()]
    lines = [
        *textwrap.wrap(summary, 59, break_on_hyphens=False),
        *textwrap.wrap("  ".join(settings), 59),
    ]
    return f"{name:19}" + f"\n{'':19}".join(lines) + "\n"


def _setting(parameter: Parameter) -> str:
    grid = [_shown(value) for value in parameter.grid]
    if not grid:
        return _shown(parameter.default)
    return f"[{','.join(grid if len(grid) < 6 else [*grid[:2], '…', grid[-1]])}]"


def _shown(value: Any) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value).replace("None", "null")
