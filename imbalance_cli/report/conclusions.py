"""A comparison in sentences."""

from math import isinf

from imbalance_cli.report.numbers import in_print
from imbalance_cli.stats.comparison import Comparison
from imbalance_cli.stats.pairs import ALPHA
from imbalance_cli.words import counted, listed

_MOST_NAMED = 8  # in one list; the tables have the rest


def conclusion(found: Comparison) -> str:
    """One sentence on what can be concluded."""
    if why := _why_untested(found):
        return f"Nothing can be concluded: {why}."
    if found.control:
        return _against_control(found, found.control)
    if not found.any_difference:
        return (
            f"No method is shown to be better than another on {_where(found)}: {_why_not(found)}."
        )

    best, *others = found.ranks
    beaten = [other for other in others if found.beats(best, other)]
    rest = [other for other in others if other not in beaten]
    tied = found.ranks[best] == found.ranks[others[0]]
    opening = f"On {_where(found)}, {best} {'shares the first rank' if tied else 'ranks first'}"
    if not beaten:
        pair = next(pair for pair in found.pairs if pair.better)
        loser = pair.b if pair.better == pair.a else pair.a
        return (
            f"{opening} but is not shown to be better than any other method {_level(found)}, "
            f"though {pair.better} is better than {loser}."
        )
    doubt = f", but is not shown to be better than {_some(rest, 'or')}" if rest else ""
    better = "significantly better" if found.rope is None else "better"
    return f"{opening} and is {better} than {_some(beaten)} {_level(found)}{doubt}."


def _why_untested(found: Comparison) -> str:
    if not found.ranks:
        return "no dataset was completed by every method"
    if len(found.ranks) < 2:
        return "a comparison needs two methods"
    if found.control and found.control not in found.ranks:
        return f"the control, {found.control}, completed no dataset"
    if not found.test and found.pooled:
        return "all the datasets come from one table; compare on one of them, with --dataset"
    return "" if found.test else "one dataset gives no test without two or more splits"


def _against_control(found: Comparison, control: str) -> str:
    others = [method for method in found.ranks if method != control]
    opening = f"On {_where(found)}, {control} is"
    if not found.any_difference:
        return f"{opening} not shown to differ from any other method: {_why_not(found)}."
    verdicts = {
        "better than": [other for other in others if found.beats(control, other)],
        "worse than": [other for other in others if found.beats(other, control)],
    }
    shown = ", and ".join(f"{how} {_some(names)}" for how, names in verdicts.items() if names)
    rest = [other for other in others if not found.differ(control, other)]
    doubt = f", but is not shown to differ from {_some(rest, 'or')}" if rest else ""
    return f"{opening}{' significantly' * (found.rope is None)} {shown} {_level(found)}{doubt}."


def _some(names: list[str], joint: str = "and") -> str:
    if len(names) > _MOST_NAMED:
        names = [*names[: _MOST_NAMED // 2], f"{len(names) - _MOST_NAMED // 2} others"]
    return listed(names, joint)


def _level(found: Comparison) -> str:
    return (
        f"at the {ALPHA:.0%} level"
        if found.rope is None
        else f"with a chance above {1 - ALPHA:.0%}"
    )


def _where(found: Comparison) -> str:
    return found.datasets[0] if len(found.datasets) == 1 else f"{len(found.datasets)} datasets"


def _why_not(found: Comparison) -> str:
    if not any(pair.wins or pair.losses for pair in found.pairs):
        return "their results are identical"
    if found.rope is not None:
        return f"no method leads by more than {found.rope:g} {_level(found)}"
    smallest_possible = len(found.pairs) * 2.0 ** (1 - len(found.datasets))
    if found.test == "wilcoxon" and smallest_possible >= ALPHA:
        return f"that is too few for any pair to differ {_level(found)}"
    if found.friedman_finds_nothing:
        return f"Friedman's test finds no difference {_level(found)}"
    return f"no pair differs {_level(found)} after Holm's correction"


def friedman_sentence(found: Comparison) -> str:
    if not found.friedman or found.rope is not None:
        return ""
    statistic, p, df, exact = found.friedman
    value = f"F{df} = {statistic:.2f}"
    if isinf(statistic):
        value = "F is infinite, as every dataset gives the same ranks"
    return f"Friedman (Iman–Davenport): {value}, {'exact ' * exact}p = {p:#.3g}."


def remarks(found: Comparison) -> list[str]:
    """What was left out, and what was counted once."""
    pooled = _some([f"{table} ({len(names)})" for table, names in found.pooled.items()])
    once = f"The tasks and variants of one table count once, by their mean: {pooled}."
    return found.left_out + [once] * bool(found.pooled)


def subject(found: Comparison) -> str:
    methods = counted(len(found.ranks), "method") + (f" with {found.group}" if found.group else "")
    metric = f", by {in_print(found.metric)}" if found.metric else ""
    direction = " (lower is better)" * found.lower_is_better
    return f"{methods} of “{found.experiment}” on {_where(found)}{metric}{direction}"
