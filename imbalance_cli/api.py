"""Running an experiment from Python."""

import logging
from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec
import pandas as pd
import yaml

from imbalance_cli.config.load import load_config, parse_config
from imbalance_cli.errors import InputError
from imbalance_cli.results.folds_file import fold_columns
from imbalance_cli.runner import run as runner
from imbalance_cli.runner.plan import make_plan

_log = logging.getLogger("imbx")


def run(
    config: str | Path | Mapping[str, Any],
    *,
    out: str | Path | None = None,
    jobs: int | None = None,
    fresh: bool = False,
    cluster: str | None = None,
) -> pd.DataFrame:
    """Run an experiment, and return a row for each dataset, method and split, as in `folds.csv`.

    `config` is a path, the name of a bundled config, or a config's content as a dictionary.
    With `out`, the record and the cache are kept there, as by `imbx run --out`. Notices and
    failed cells go to the logger "imbx"; a bad config or file raises `InputError`.
    """
    if isinstance(config, Mapping):
        if out is not None and "name" not in config:
            raise InputError("with `out`, the config needs a `name`, which is that of its folder")
        plain = msgspec.to_builtins(dict(config), enc_hook=_as_builtin)
        source = parse_config(yaml.safe_dump(plain, sort_keys=False).encode(), Path("experiment"))
    else:
        source = load_config(config)
    plan = make_plan(source)
    for notice in plan.notices:
        _log.info(notice)
    with TemporaryDirectory() if out is None else nullcontext(str(out)) as folder:
        record, _ = runner.run(plan, runner.Options(Path(folder), jobs, fresh, cluster, _log.info))
    for failure in record.failures:
        _log.warning(failure)
    metrics = plan.config.metrics
    rows = [
        [fold.dataset, fold.method, fold.repeat, fold.fold, *(fold.counts or [None] * 4)]
        + [fold.metrics.get(name) for name in metrics]
        + [fold.params, fold.notes]
        for fold in record.folds
    ]
    return pd.DataFrame(rows, columns=fold_columns(metrics))


def _as_builtin(value: Any) -> Any:
    """Paths, ranges and numpy's numbers and arrays."""
    if isinstance(value, range):
        return list(value)
    return value.tolist() if hasattr(value, "tolist") else str(value)
