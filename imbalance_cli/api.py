"""Running an experiment from Python."""

import logging
import sys
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from numbers import Integral
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from imbalance_cli.config.load import load_config
from imbalance_cli.config.python_values import config_from_python
from imbalance_cli.errors import InputError
from imbalance_cli.methods.external.plugins import name_object
from imbalance_cli.results.folds_file import columns_of, fold_values
from imbalance_cli.runner import run as runner
from imbalance_cli.runner.plan import make_plan
from imbalance_cli.runner.record import part_run

_log = logging.getLogger("imbx")


def run(
    config: str | Path | Mapping[str, Any],
    *,
    out: str | Path | None = None,
    jobs: int | None = None,
    fresh: bool = False,
    cluster: str | None = None,
    methods: str | Sequence[str] = (),
    datasets: str | Sequence[str] = (),
    seed: int | None = None,
) -> pd.DataFrame:
    """Run an experiment, and return a row for each dataset, method and split, as in `folds.csv`.

    `config` is a path, the name of a bundled config, or a config's content as a dictionary. In a
    dictionary, a dataset may be a DataFrame, alone or as an entry's `data`; a classifier or a
    sampler may be an object; and a metric may be a function.

    With `out`, the record and the cache are kept there. The other arguments are the options of
    `imbx run`; `jobs=-1` means all cores, as in scikit-learn. Notices and failed cells go to the
    logger "imbx"; a bad config or file raises `InputError`.
    """
    seed = _whole_number("seed", seed, 0, 2**32 - 1)
    jobs = None if jobs == -1 else _whole_number("jobs", jobs, 1, sys.maxsize)
    if isinstance(config, Mapping):
        if out is not None and "name" not in config:
            raise InputError("with `out`, the config needs a `name`, which is that of its folder")
        source = config_from_python(config, name_object)
    else:
        source = load_config(config)
    patterns = ([given] if isinstance(given, str) else given for given in (methods, datasets))
    plan = make_plan(source.with_seed(seed)).only(*patterns)
    for notice in plan.notices:
        _log.info(notice)
    with TemporaryDirectory() if out is None else nullcontext(str(out)) as folder:
        options = runner.Options(Path(folder), jobs, fresh, cluster, _log.info, warn=_log.warning)
        record, _ = runner.run(plan, options)
    for failure in part_run(record, plan).failures:
        _log.warning(failure)
    times = [metric.name for metric in plan.metrics if metric.reads == "clock"]
    rows = [fold_values(fold) | fold.seconds for fold in record.folds]
    return pd.DataFrame(rows, columns=columns_of(record) + times)


def _whole_number(name: str, value: Any, least: int, most: int) -> int | None:
    if value is None:
        return None
    if not (isinstance(value, Integral) and least <= int(value) <= most):
        raise InputError(f"{name} cannot be {value!r}; give a whole number from {least}, or None")
    return int(value)
