"""Keys that are each valid, but do not go together."""

from collections.abc import Collection

from imbalance_cli.config.document import Document
from imbalance_cli.config.schema import Config, DatasetSpec, MethodSpec
from imbalance_cli.errors import InputError

MAX_SPLITS = 1000
MAX_NAME = 60


def check_config(config: Config, given_in_cv: Collection[str], document: Document) -> None:
    _check_protocol(config, given_in_cv, document)
    for position, dataset in enumerate(config.datasets):
        with document.blaming(("datasets", position)):
            _check_dataset(dataset)
    for position, method in enumerate(config.methods):
        with document.blaming(("methods", position)):
            _check_method(method)


def _check_dataset(spec: DatasetSpec) -> None:
    sources = [key for key in ("path", "train", "openml") if getattr(spec, key)]
    if bool(spec.train) != bool(spec.test):
        raise InputError("`train:` and `test:` go together; give both")
    if len(sources) > 1:
        raise InputError(f"both `{sources[0]}:` and `{sources[1]}:` are given; keep one")
    if not (sources or spec.name):
        raise InputError("a dataset needs a `path:`, or the `name:` of a bundled one")


def _check_method(spec: MethodSpec) -> None:
    if spec.strategies and not spec.classifiers:
        raise InputError("`strategies:` needs `classifiers:`, to pair each with each")
    if spec.classifiers and spec.method:
        raise InputError("each pair has its own method and name; remove `method:` and `name:`")
    for one in (*spec.strategies, *spec.classifiers) or [spec]:
        if one.strategies or one.classifiers:
            raise InputError("`strategies:` and `classifiers:` do not nest; list the entries apart")
        if not one.method:
            raise InputError("`method:` is missing; add it (see `imbx list`)")


def _check_protocol(config: Config, given: Collection[str], document: Document) -> None:
    cv = config.cv
    most_repeats = {"time": 1, "viola2019": 5, "holdout": MAX_SPLITS}.get(
        cv.scheme, MAX_SPLITS // cv.folds
    )
    if cv.repeats > most_repeats:
        limit = f"the limit of {most_repeats} for {cv.folds} {cv.scheme} folds"
        raise document.error(("cv", "repeats"), f"cv.repeats is past {limit}; lower it")
    if cv.scheme == "time" and not cv.column:
        raise document.error(("cv",), "cv: the scheme time needs `column:`, the column of dates")
    if cv.column and cv.scheme not in ("group", "time"):
        raise document.error(("cv", "column"), "cv.column needs `scheme: group` or `scheme: time`")
    for key, scheme in (("gap", "time"), ("test_share", "holdout")):
        if key in given and cv.scheme != scheme:
            raise document.error(("cv", key), f"cv.{key} needs `scheme: {scheme}`")
    if "folds" in given and cv.scheme == "holdout":
        message = "the scheme holdout has no folds; set `repeats:` for more splits"
        raise document.error(("cv", "folds"), f"cv.folds: {message}")
    if not 0 < len(config.name) <= MAX_NAME:
        raise document.error(("name",), f"name must have from 1 to {MAX_NAME} characters")
