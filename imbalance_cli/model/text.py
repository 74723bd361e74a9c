"""What `inspect` and `evaluate` say, as data and in words."""

from dataclasses import asdict

import numpy as np

from imbalance_cli.metrics import find_metric
from imbalance_cli.model.evaluate import Report
from imbalance_cli.model.saved import SavedModel
from imbalance_cli.report.protocol import settings
from imbalance_cli.report.text import aligned
from imbalance_cli.words import counted

_COLUMNS_SHOWN = 20


def inspection(model: SavedModel) -> Report:
    fitted, reading, rule = model.fitted, model.reading, model.fitted.rule
    by_cut = not (model.several_classes or rule.by_gain)
    report: Report = {
        "format": 2 if model.background else 1,
        "method": model.method,
        "params": fitted.params,
        "notes": fitted.notes,
        "target": reading.names[reading.target] if reading.names else None,
        "classes": list(reading.classes),
        "decision": _decision(model),
        "cut": fitted.boundary if by_cut else None,
        "costs": reading.missed and {"missed": str(reading.missed), "alert": str(reading.alert)},
        "budget": rule.budget and str(rule.budget),
        "versions": model.versions,
        "columns": [{"name": column.name, "kind": column.kind} for column in reading.columns],
    }
    if background := model.background:
        shares = zip(report["columns"], background.importances.tolist(), strict=True)
        columns = [column | {"importance": share} for column, share in shares]
        report |= {
            "rows": sum(background.class_sizes),
            "class_sizes": background.class_sizes,
            "periods": background.periods,
            "scheme": background.scheme,
            "estimates": list(map(asdict, background.estimates)),
            "columns": sorted(columns, key=lambda column: -column["importance"]),
        }
    return report


def _decision(model: SavedModel) -> str:
    fitted, rule, classes = model.fitted, model.fitted.rule, model.reading.classes
    if rule.factors is not None:
        factors = ", ".join(f"{c} × {f:.3g}" for c, f in zip(classes, rule.factors, strict=True))
        return f"the class of the highest score, after the factors {factors}"
    if model.several_classes:
        return "the class that the method prefers"
    if rule.by_gain:
        return "alert where probability × missed > alert, by falling expected gain"
    cut = f"alert at a cut of {fitted.boundary:.6g} on the score"
    if rule.calibration is None:
        return cut
    return (
        f"{cut}, which is a probability of {rule.calibration(np.array([fitted.boundary]))[0]:.3g}"
    )


def inspection_text(report: Report) -> str:
    classes, costs = list(map(repr, report["classes"])), report["costs"]
    if len(classes) == 2:
        classes = [f"{classes[0]} (negative)", f"{classes[1]} (positive)"]
    if "rows" in report:
        classes = [f"{n:,} {c}" for c, n in zip(classes, report["class_sizes"], strict=True)]
    estimates = [
        f"{e['metric']} {_promise(e['metric'], e)}" + _per_split(e)
        for e in report.get("estimates", [])
    ]
    if estimates:
        splits = report["estimates"][0]["splits"]
        estimates.insert(0, f"by cross-validation, over {splits} {report['scheme']} splits")
    facts = {
        "Method": [report["method"]],
        "Parameters": [settings(report["params"]) or "none to set"],
        "Notes": report["notes"],
        "Decision": [report["decision"]],
        "Costs": [costs and f"missed: {costs['missed']}; alert: {costs['alert']}"],
        "Budget": [report["budget"]],
        "Training rows": ["rows" in report and f"{report['rows']:,}"],
        "Target": [f"{report['target']}: {', '.join(classes)}"],
        "Period": [f"{a} to {b} ({name})" for name, (a, b) in report.get("periods", {}).items()],
        "Estimate": estimates or ["none was stored"],
        "Versions": [", ".join(map(" ".join, report["versions"].items()))],
        "Format": [str(report["format"])],
    }
    lines = [
        [name * (not n), text]
        for name, texts in facts.items()
        for n, text in enumerate(texts)
        if text
    ]
    return f"{_aligned(lines, names=2)}\n\n{_columns_text(report['columns'])}"


def _per_split(estimate: Report) -> str:
    return f" for {estimate['rows']:,.0f} rows" if _is_a_sum(estimate["metric"]) else ""


def _columns_text(columns: list[Report]) -> str:
    rated = "importance" in columns[0]
    lines = [["column", "kind"] + ["importance"] * rated] + [
        [column["name"], column["kind"]] + [f"{column.get('importance', 0):.0%}"] * rated
        for column in columns[:_COLUMNS_SHOWN]
    ]
    more = len(columns) - _COLUMNS_SHOWN
    return _aligned(lines, names=2) + f"\nand {more:,} more; --format json has all" * (more > 0)


def evaluation_text(report: Report) -> str:
    sizes = [one["rows"] for m in report["metrics"].values() if (one := m["cross_validation"])]
    each = f", {sizes[0]:,.0f} rows a split" if sizes else ""
    lines = [["metric", "these rows", f"cross-validation{each}"]]
    for name, found in report["metrics"].items():
        value, promised = found["value"], found["cross_validation"]
        lines.append([name, _figure(name, value), _promise(name, promised)])
        if _is_a_sum(name) and promised and value is not None:  # a sum grows with the rows
            scale = 1000 / promised["rows"]
            scaled = {key: promised[key] and promised[key] * scale for key in ("mean", "std")}
            ours = _figure(name, 1000 * value / report["rows"])
            lines.append([f"{name} per 1,000 rows", ours, _promise(name, scaled)])
    opening = f"{report['method']} on {counted(report['rows'], 'row')}"
    if "confusion" not in report:
        return (
            f"{opening} flagged {report['alerts']:,}, and caught {report['tp']:,} of the "
            f"{report['positives']:,} positives.\n\n{_aligned(lines)}"
        )
    matrix = [["true \\ predicted", *report["classes"]]] + [
        [label, *map("{:,}".format, counts)]
        for label, counts in zip(report["classes"], report["confusion"], strict=True)
    ]
    return f"{opening}.\n\n{_aligned(lines)}\n\n{_aligned(matrix)}"


def _is_a_sum(metric: str) -> bool:
    return find_metric(metric).needs_costs


def _figure(metric: str, value: float | None) -> str:
    if value is None:
        return "–"
    return f"{value:,.0f}" if _is_a_sum(metric) and abs(value) >= 100 else f"{value:.3f}"


def _promise(metric: str, estimate: Report | None) -> str:
    if estimate is None:
        return "–"
    spread = "" if estimate["std"] is None else f" ± {_figure(metric, estimate['std'])}"
    return _figure(metric, estimate["mean"]) + spread


def _aligned(lines: list[list[str]], names: int = 1) -> str:
    return aligned(lines, names).removesuffix("\n")
