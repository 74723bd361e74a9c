"""A comparison in words, as text, LaTeX or JSON."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from math import isinf
from typing import Any

from imbalance_cli.report.latex import booktabs, escape
from imbalance_cli.report.layout import in_print
from imbalance_cli.report.text import aligned, counted, listed, one_line, paragraph
from imbalance_cli.stats.comparison import ALPHA, Comparison

TESTS = {"wilcoxon": "Wilcoxon signed-rank test", "corrected-t": "Nadeau–Bengio corrected t-test"}


def render_comparisons(comparisons: Sequence[Comparison], format: str) -> str:
    if format == "json":
        objects = [_as_object(comparison) for comparison in comparisons]
        content = objects[0] if len(objects) == 1 else objects
        return json.dumps(content, indent=1, ensure_ascii=False, allow_nan=False) + "\n"
    return "\n".join(map({"text": _text, "latex": _latex}[format], comparisons))


def conclusion(found: Comparison) -> str:
    """One sentence on what can be concluded."""
    if not found.ranks:
        return "Nothing can be concluded: no dataset was completed by every method."
    best, *others = found.ranks
    if not others:
        return "Nothing can be concluded: a comparison needs two methods."
    if not found.test:
        return "Nothing can be concluded: one dataset gives no test without two or more splits."
    where = _where(found)
    if not found.any_difference:
        return f"No method is shown to be better than another on {where}: {_why_not(found)}."

    beaten = [other for other in others if found.beats(best, other)]
    rest = [other for other in others if other not in beaten]
    opening = f"On {where}, {best} ranks first"
    if found.ranks[best] == found.ranks[others[0]]:
        opening = f"On {where}, {best} shares the first rank"
    level = f"at the {ALPHA:.0%} level"
    if not beaten:
        pair = next(pair for pair in found.pairs if pair.better)
        loser = pair.b if pair.better == pair.a else pair.a
        return (
            f"{opening} but is not shown to be better than any other method {level}, "
            f"though {pair.better} is better than {loser}."
        )
    doubt = f", but is not shown to be better than {listed(rest, 'or')}" if rest else ""
    return f"{opening} and is significantly better than {listed(beaten)} {level}{doubt}."


def _where(found: Comparison) -> str:
    return found.datasets[0] if len(found.datasets) == 1 else f"{len(found.datasets)} datasets"


def _why_not(found: Comparison) -> str:
    if not any(pair.wins or pair.losses for pair in found.pairs):
        return "their results are identical"
    smallest_possible = len(found.pairs) * 2.0 ** (1 - len(found.datasets))
    if found.test == "wilcoxon" and smallest_possible >= ALPHA:
        return f"that is too few for any pair to differ at the {ALPHA:.0%} level"
    if found.friedman_finds_nothing:
        return f"Friedman's test finds no difference at the {ALPHA:.0%} level"
    return f"no pair differs at the {ALPHA:.0%} level after Holm's correction"


def friedman_sentence(found: Comparison) -> str:
    if not found.friedman:
        return ""
    statistic, p, df = found.friedman
    if isinf(statistic):
        return "Friedman (Iman–Davenport): F is infinite, as every dataset gives the same ranks."
    return f"Friedman (Iman–Davenport): F{df} = {statistic:.2f}, p = {_p(p)}."


def pairs_legend(found: Comparison) -> str:
    if not found.test:
        return "Pairs, without a test"
    unit = "datasets" if found.test == "wilcoxon" else "splits"
    return f"{TESTS[found.test]}, and wins/ties/losses of a over the {unit}; * Holm p < {ALPHA}"


def rank_rows(found: Comparison) -> list[list[str]]:
    rows = [
        [name, f"{rank:.2f}", f"{found.means[name]:z.3f}"] for name, rank in found.ranks.items()
    ]
    return [["method", "mean rank", f"mean {in_print(found.metric)}".strip()], *rows]


def pair_rows(found: Comparison) -> list[list[str]]:
    rows = [
        [
            pair.a,
            pair.b,
            f"{pair.difference:+z.3f}",
            f"{pair.wins}/{pair.ties}/{pair.losses}",
            _p(pair.p),
            _p(pair.p_holm) + ("*" if pair.better else ""),
        ]
        for pair in found.pairs
    ]
    return [["a", "b", "a − b", "W/T/L", "p", "Holm p"], *rows]


def _p(p: float | None) -> str:
    return "-" if p is None else f"{p:#.3g}"


def _title(found: Comparison) -> str:
    methods = counted(len(found.ranks), "method")
    metric = f", by {in_print(found.metric)}" if found.metric else ""
    return f"{methods} of “{found.experiment}” on {_where(found)}{metric}"


def _text(found: Comparison) -> str:
    parts = [one_line(_title(found)) + "\n", *map(paragraph, found.left_out)]
    if found.ranks:
        parts.append(aligned(rank_rows(found)))
    if found.friedman:
        parts.append(paragraph(friedman_sentence(found)))
    if found.pairs:
        parts += [paragraph(pairs_legend(found)), aligned(pair_rows(found))]
    return "\n".join([*parts, paragraph(conclusion(found))])


def _latex(found: Comparison) -> str:
    def as_float(rows: list[list[str]], legend: str, label: str, names: int) -> str:
        head, *body = ([escape(cell) for cell in row] for row in rows)
        return booktabs([[head], body], legend, f"{found.experiment}-{label}", names)

    sentences = [f"{_title(found)}.", *found.left_out, friedman_sentence(found), conclusion(found)]
    ranks = as_float(rank_rows(found), " ".join(filter(None, sentences)), "ranks", 1)
    if not found.pairs:
        return ranks
    return ranks + "\n" + as_float(pair_rows(found), f"{pairs_legend(found)}.", "pairs", 2)


def _as_object(found: Comparison) -> dict[str, Any]:
    friedman = found.friedman._asdict() if found.friedman else None
    if friedman and isinf(friedman["statistic"]):
        friedman["statistic"] = None
    return {**asdict(found), "friedman": friedman, "alpha": ALPHA, "conclusion": conclusion(found)}
