"""Tables of means, ready to show: rounded, with the best marked, and with ranks if asked."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING

from imbalance_cli.report.numbers import CAPPED_MARK, in_print, p_value, ranked_entries, writer
from imbalance_cli.report.tabular import ShownCell, ShownRow, Tabular
from imbalance_cli.results.summary import MEAN, Cell, MeanTable
from imbalance_cli.words import counted, listed

if TYPE_CHECKING:  # it loads scipy, which a plain table does without
    from imbalance_cli.stats.comparison import Comparison
    from imbalance_cli.stats.standing import Standing

WORSE, BETTER = "•", "◦"


def means_tabular(
    tables: Sequence[MeanTable],
    standings: Sequence["Standing"] = (),
    group: str | None = None,
    with_std: bool = True,
) -> Tabular:
    """The `tables` are of one experiment, by several metrics, and go side by side."""
    first = tables[0]
    each = list(zip_longest(tables, standings))
    body = _side_by_side([_body(table, standing) for table, standing in each], first)
    summary = _side_by_side([_summary(table, standing) for table, standing in each], first)
    if not with_std:
        body, summary = (
            [[e._replace(spread="") for e in x] for x in part] for part in (body, summary)
        )
    metrics = listed([_named(table, in_print(table.metric)) for table in tables])
    cells = _cells_show(first, with_std)
    spans = [in_print(table.metric) for table in tables for _ in table.methods]
    return Tabular(
        ["dataset", *first.methods * len(tables)],
        body,
        f"Results of “{first.experiment}”{_with(group)}: {metrics}, {cells}.",
        "-".join([first.experiment, *filter(None, [group]), *(table.metric for table in tables)]),
        summary,
        spans=spans if tables[1:] else [],
        notes=list(dict.fromkeys(note for pair in each for note in _notes(*pair))),
    )


def methods_down_tabular(tables: Sequence[MeanTable]) -> Tabular:
    """For one dataset: a line for each method, and a column for each metric."""
    columns = [_entries(table, row, None) for table in tables for row in table.rows.values()]
    body = [[ShownCell(m), *line] for m, *line in zip(tables[0].methods, *columns, strict=True)]
    heading = ["method", *(_named(table, in_print(table.metric)) for table in tables)]
    caption = f"Each cell is the {_cells_show(tables[0], True)}."
    return Tabular(heading, body, caption, tables[0].experiment, notes=_capped(tables[0]))


def title(tables: Sequence[MeanTable], group: str | None = None, with_std: bool = True) -> str:
    """The caption on a screen, which names the metrics as they are typed."""
    metrics = listed([_named(table, table.metric) for table in tables])
    return f"{tables[0].experiment}{_with(group)}: {metrics}, {_cells_show(tables[0], with_std)}"


def _with(group: str | None) -> str:
    return f" with {group}" if group else ""


def _named(table: MeanTable, metric: str) -> str:
    return metric + " (lower is better)" * table.lower_is_better


def _cells_show(table: MeanTable, with_std: bool) -> str:
    splits = {cell.n for row in table.rows.values() for cell in row if cell.done}
    over = counted(splits.pop(), "split") if len(splits) == 1 else "the splits"
    return f"mean{' (std)' * with_std} over {over}"


def _side_by_side(parts: list[dict[str, ShownRow]], table: MeanTable) -> list[ShownRow]:
    blank = [ShownCell("")] * len(table.methods)
    return [
        [ShownCell(name), *(entry for part in parts for entry in part.get(name, blank))]
        for name in dict.fromkeys(name for part in parts for name in part)
    ]


def _entries(table: MeanTable, cells: list[Cell], tested: "Comparison | None") -> ShownRow:
    write = writer(table.metric, (cell.mean for row in table.rows.values() for cell in row))
    entries = ranked_entries(cells, write, table.lower_is_better)
    if not (tested and (control := tested.control)):
        return entries
    marks = [
        WORSE * tested.beats(control, m) + BETTER * tested.beats(m, control) for m in table.methods
    ]
    return [e._replace(marks=mark + e.marks) for e, mark in zip(entries, marks, strict=True)]


def _body(table: MeanTable, standing: "Standing | None") -> dict[str, ShownRow]:
    tests = standing.by_dataset if standing else {}
    return {name: _entries(table, row, tests.get(name)) for name, row in table.rows.items()}


def _summary(table: MeanTable, standing: "Standing | None") -> dict[str, ShownRow]:
    found = standing.overall if standing else None
    lines = {MEAN: _entries(table, table.mean_row, found)} if table.mean_row else {}
    if not (standing and found and found.test):
        return lines
    ranks = [
        Cell(found.ranks[m]) if m in found.ranks else Cell(status="failed") for m in table.methods
    ]
    reference = standing.reference or ""
    pairs = [found.pair(reference, method) for method in table.methods]
    if len(found.datasets) > 1:
        lines["Mean rank"] = ranked_entries(ranks, "{:.2f}".format, lower_is_better=True)
    lines["Win/tie/loss"] = [ShownCell(pair.tally(reference) if pair else "-") for pair in pairs]
    if found.control:
        lines["Holm p"] = [ShownCell(p_value(pair.p_holm if pair else None)) for pair in pairs]
    return lines


def _notes(table: MeanTable, standing: "Standing | None") -> list[str]:
    notes, complete, total = [], len(table.complete), len(table.rows)
    if not complete:
        notes.append(f"No {MEAN}: no dataset was completed by every method.")
    elif complete < total:
        notes.append(
            f"{MEAN} is over the {complete} of {total} datasets that every method completed."
        )
    if table.majority_tasks:
        names = listed(table.majority_tasks)
        notes.append(f"{MEAN} leaves out {names}, where most of the rows are positives.")
    notes += _capped(table)
    return notes + (_standing_notes(standing) if standing and standing.overall.test else [])


def _capped(table: MeanTable) -> list[str]:
    found = any(cell.capped for row in table.rows.values() for cell in row)
    return [
        f"{CAPPED_MARK} A fit stopped at its cap of iterations, before it had converged."
    ] * found


def _standing_notes(standing: "Standing") -> list[str]:
    found = standing.overall
    unit = "splits" if found.test == "corrected-t" else "datasets"
    against = found.control or "the method that ranks first"
    notes = [f"Win/tie/loss: those of {against} against each other method, over the {unit}."]
    if found.pooled:
        notes.append("In ranks and tests, the tasks and variants of one table count once.")
    if found.control:
        overall = f" and in {MEAN} by Wilcoxon's signed-rank test" * (found.test == "wilcoxon")
        notes.append(
            f"{WORSE} Worse and {BETTER} better than {found.control} at the 5% level, "
            f"on a dataset by the corrected t-test{overall}, "
            "with Holm's correction in each row."
        )
    return notes
