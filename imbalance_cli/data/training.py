"""The user's own table as datasets: its labelled rows, and the roles of its columns."""

from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pyarrow

from imbalance_cli.config.schema import CV, DatasetSpec
from imbalance_cli.data.columns.categories import learn_levels
from imbalance_cli.data.dataset import Dataset
from imbalance_cli.data.features import ColumnRoles
from imbalance_cli.data.formats import read_whole
from imbalance_cli.data.formats.table import Request, side_by_side
from imbalance_cli.data.labels import Labels
from imbalance_cli.data.reading import Reading
from imbalance_cli.decisions.costs import learn_costs
from imbalance_cli.rows import Rows
from imbalance_cli.words import counted


def load_table(spec: DatasetSpec, base: Path, cv: CV, frame: Any = None) -> list[Dataset]:
    paths = [base / Path(path).expanduser() for path in spec.path if frame is None]
    table, ends = read_whole(paths or [frame], Request(spec.read, [*filter(None, [spec.target])]))
    header, notices = table.header, list(table.header.notices)
    features = ColumnRoles(table, spec, cv, notices)
    texts, codes = learn_levels(features.cells(features.target), features.declared.levels)
    if blank := np.count_nonzero(codes < 0):
        first, count = table.place(int(codes.argmin())), counted(int(blank), "row")
        notices.append(f"left out {count} without a label (the first: {first})")
        features.table = table.take(np.flatnonzero(codes >= 0))
    source, target = spec.name or (paths[0].stem if paths else "data"), features.target
    where = f"{paths[0] if paths else header.where}, column {header.names[target]!r}"
    tasks = Labels(texts, codes[codes >= 0], where).tasks(source, spec.positive, spec.multiclass)
    time, split = features.split_by()
    found, repeated = features.learn()
    costs, per_row = learn_costs(spec.costs, features.numbers, len(features.table), notices)
    left_out, merged = features.left_out, {name: m for name, m in features.merged.items() if m}
    del table, features  # the texts are larger than the numbers, which are about to be copied
    pyarrow.default_memory_pool().release_unused()
    options = {k: v for k, v in msgspec.to_builtins(spec.read).items() if v not in (None, ())}
    layout = header.names, target, header.named, options, header.separator
    reading = Reading(tuple(found), *layout, time=time, **costs)
    rows = Rows(side_by_side([*found.values()]), columns=reading.columns, **split, **per_row)
    for path in paths:  # notices are recorded with the results, which hold no local paths
        notices = [notice.replace(str(path), path.name) for notice in notices]
    counts = tuple(int((part >= 0).sum()) for part in np.split(codes, ends[:-1]))
    about = left_out, tuple(notices), repeated, reading, source, counts, merged
    return [Dataset("", rows, header.names[target], *about).labelled(t, [t.notice]) for t in tasks]
