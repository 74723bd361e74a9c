"""A comparison as tables, in text, LaTeX or JSON."""

import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from math import isinf
from typing import Any

from imbalance_cli.report.conclusions import conclusion, friedman_sentence, remarks, subject
from imbalance_cli.report.latex_tables import as_latex
from imbalance_cli.report.numbers import in_print, p_value, writer
from imbalance_cli.report.tabular import ShownCell, Tabular, as_plain_text, plain
from imbalance_cli.report.text import one_line, paragraph
from imbalance_cli.stats.comparison import Comparison
from imbalance_cli.stats.pairs import ALPHA, Pair

MOST_PAIRS_LISTED = 21  # those of seven methods; more are shown as a matrix
TESTS = {
    "wilcoxon": "Wilcoxon signed-rank test",
    "corrected-t": "Nadeau–Bengio corrected t-test",
    "bayes": "Bayesian signed-rank test",
    "bayes-correlated-t": "Bayesian correlated t-test",
}


def render_comparisons(comparisons: Sequence[Comparison], format: str) -> str:
    if format == "json":
        objects = [_as_object(comparison) for comparison in comparisons]
        content = objects[0] if len(objects) == 1 else objects
        return json.dumps(content, indent=1, ensure_ascii=False, allow_nan=False) + "\n"
    return "\n".join(map({"text": _text, "latex": _latex}[format], comparisons))


def ranks_tabular(found: Comparison) -> Tabular:
    write = writer(found.metric, found.means.values())
    rows = [[name, f"{rank:.2f}", write(found.means[name])] for name, rank in found.ranks.items()]
    heading = ["method", "mean rank", f"mean {in_print(found.metric)}".strip()]
    return Tabular(heading, plain(rows), f"{subject(found)}.", _label(found, "ranks"))


def pairs_tabular(found: Comparison) -> Tabular:
    if found.test and not found.control and len(found.pairs) > MOST_PAIRS_LISTED:
        return _matrix(found)
    write, body = writer(found.metric, found.means.values()), []
    for pair in found.pairs:
        sign = "" if write(pair.difference).startswith("-") else "+"
        names = [pair.a, pair.b, sign + write(pair.difference), pair.tally(pair.a)]
        body.append([*map(ShownCell, names), *_verdict(pair)])
    bayesian = found.test and found.rope is not None
    last = ["a better", "equivalent", "b better"] if bayesian else ["p", "Holm p"]
    unit = "datasets" if len(found.datasets) > 1 else "splits"
    caption = "Pairs, without a test."
    if found.test:
        caption = f"{_test(found)}, and wins/ties/losses of a over the {unit}; * {_sure(found)}."
    return Tabular(
        ["a", "b", "a − b", "W/T/L", *last], body, caption, _label(found, "pairs"), names=2
    )


def _verdict(pair: Pair) -> list[ShownCell]:
    if pair.chances:
        sides = zip(pair.chances, (pair.a, "", pair.b), strict=True)
        return [
            ShownCell(f"{chance:.3f}", marks="*" * (pair.better == side)) for chance, side in sides
        ]
    raw, holm = ("-" if p is None else f"{p:#.3g}" for p in (pair.p, pair.p_holm))
    return [ShownCell(raw), ShownCell(holm, marks="*" * bool(pair.better))]


def _matrix(found: Comparison) -> Tabular:
    """The methods in rank order, down by name and across by number."""

    def entry(row: str, column: str) -> ShownCell:
        if not (pair := found.pair(row, column)):
            return ShownCell("")
        wins = pair.better == row
        shade = 0 if not pair.better else 1 if wins else -1
        if chances := pair.chances:
            shown = f"{chances.better if row == pair.a else chances.worse:.2f}"
        else:
            shown = p_value(pair.p_holm).replace("0.", ".", 1)
        return ShownCell(shown, marks="*" * wins, shade=shade * 0.6)

    body = [
        [ShownCell(f"{number}. {row}"), *(entry(row, column) for column in found.ranks)]
        for number, row in enumerate(found.ranks, 1)
    ]
    cells = "Holm p of each pair" if found.rope is None else "the chance that the row is the better"
    caption = f"{_test(found)}: {cells}; * the row is better than the column ({_sure(found)})."
    numbers = map(str, range(1, len(body) + 1))
    return Tabular(["method", *numbers], body, caption, _label(found, "pairs"))


def _test(found: Comparison) -> str:
    rope = "" if found.rope is None else f" with a rope of {found.rope:g}"
    return TESTS[found.test or ""] + rope + (f" against {found.control}" if found.control else "")


def _sure(found: Comparison) -> str:
    return f"Holm p < {ALPHA}" if found.rope is None else f"a chance above {1 - ALPHA}"


def _label(found: Comparison, table: str) -> str:
    return "-".join(filter(None, [found.experiment, found.group, found.metric, table]))


def _text(found: Comparison) -> str:
    parts = [one_line(subject(found)) + "\n", *map(paragraph, remarks(found))]
    if found.ranks:
        parts.append(as_plain_text(ranks_tabular(found)))
    if sentence := friedman_sentence(found):
        parts.append(paragraph(sentence))
    if found.pairs:
        pairs = pairs_tabular(found)
        parts += [paragraph(pairs.caption), as_plain_text(pairs)]
    return "\n".join([*parts, paragraph(conclusion(found))])


def _latex(found: Comparison) -> str:
    notes = [*remarks(found), friedman_sentence(found), conclusion(found)]
    ranks = as_latex(replace(ranks_tabular(found), notes=list(filter(None, notes))))
    return ranks + "\n" + as_latex(pairs_tabular(found)) if found.pairs else ranks


def _as_object(found: Comparison) -> dict[str, Any]:
    content: dict[str, Any] = asdict(found) | {"alpha": ALPHA, "conclusion": conclusion(found)}
    if friedman := found.friedman:
        statistic = None if isinf(friedman.statistic) else friedman.statistic
        content["friedman"] = friedman._asdict() | {"statistic": statistic}
    for pair in content["pairs"]:
        if chances := pair.pop("chances"):
            pair |= dict(zip(("p_a_better", "p_rope", "p_b_better"), chances, strict=True))
    return content
