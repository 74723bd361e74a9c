"""What we know of other libraries' estimators: how to seed, quieten, weigh and ask them."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any

from imbalance_cli.methods.external.recipe import arguments_of

SEEDS = ("random_state", "random_seed", "seed")
_THREADS = ("n_jobs", "thread_count", "nthread", "nthreads", "num_threads", "num_thread")
_LOGS = ("verbose", "verbosity", "silent", "logging_level")
# By library: a parameter, its value, and the names under which the user may have set it already.
_SETTINGS: dict[str, list[tuple[str, Any, tuple[str, ...]]]] = {
    "lightgbm": [("n_jobs", 1, _THREADS), ("verbose", -1, _LOGS)],
    "xgboost": [("n_jobs", 1, _THREADS)],
    "catboost": [
        ("thread_count", 1, _THREADS),
        ("verbose", False, _LOGS),
        ("allow_writing_files", False, ("allow_writing_files", "train_dir", "save_snapshot")),
    ],
}
# Their `predict` is the class of the highest score, so they need not be asked for both.
_DECIDE_BY_SCORE = {
    "sklearn.AdaBoostClassifier",
    "sklearn.ExtraTreesClassifier",
    "sklearn.GradientBoostingClassifier",
    "sklearn.HistGradientBoostingClassifier",
    "sklearn.KNeighborsClassifier",
    "sklearn.LogisticRegression",
    "sklearn.RandomForestClassifier",
    "imblearn.BalancedRandomForestClassifier",
}


def comes_from(estimator: Any, *libraries: str) -> bool:
    """Whether its class, or a parent of that, is from one of these."""
    return any(cls.__module__.partition(".")[0] in libraries for cls in type(estimator).__mro__)


def is_exactly_from(estimator: Any, *libraries: str) -> bool:
    return type(estimator).__module__.partition(".")[0] in libraries


def decides_by_score(estimator: Any, classes: int) -> bool:
    name = f"{type(estimator).__module__.partition('.')[0]}.{type(estimator).__name__}"
    return name in _DECIDE_BY_SCORE or (name == "sklearn.SVC" and classes == 2)


def may_have_no_opinion(estimator: Any) -> bool:
    """Label propagation gives the shares 0 / 0 to a row that is far from all others."""
    return type(estimator).__module__.startswith("sklearn.semi_supervised")


def tags_of(estimator: Any) -> Any:
    """scikit-learn's, or None if it declares none."""
    from sklearn.utils import get_tags

    with suppress(AttributeError, TypeError, ValueError):
        if hasattr(estimator, "__sklearn_tags__"):
            return get_tags(estimator)
    return None


def is_regressor(estimator: Any) -> bool:
    from sklearn.base import RegressorMixin

    declared = getattr(tags_of(estimator), "estimator_type", None)
    return declared == "regressor" or isinstance(estimator, RegressorMixin)


def estimators_within(value: Any) -> Iterator[Any]:
    """An estimator, and those among its parameters, such as a pipeline's steps."""
    if isinstance(value, list | tuple):
        for item in value:
            yield from estimators_within(item)
    elif not isinstance(value, type) and (hasattr(value, "fit") or hasattr(value, "fit_resample")):
        yield value
        yield from estimators_within(list(_params_of(value).values()))


def settle(estimator: Any, seed: int) -> None:
    """Give it and its parts a seed, one thread and no files or logs, where they have no setting."""
    for part in estimators_within(estimator):
        library = next((name for name in _SETTINGS if comes_from(part, name)), None)
        known = _params_of(part) | getattr(part, "__dict__", {})
        given = {name for name, value in known.items() if value is not None}
        if library:
            wanted = [("random_state", seed, SEEDS), *_SETTINGS[library]]
            part.set_params(**{key: to for key, to, names in wanted if given.isdisjoint(names)})
        elif given.isdisjoint(SEEDS) and (name := _first(SEEDS, known)):
            setattr(part, name, seed)


def last_step(estimator: Any) -> tuple[str, Any]:
    """A pipeline's final estimator, and the prefix that reaches it. Any other is its own."""
    from sklearn.pipeline import Pipeline

    if not isinstance(estimator, Pipeline):
        return "", estimator
    name, step = estimator.steps[-1]
    prefix, last = last_step(step)
    return f"{name}__{prefix}", last


def has_class_weight(cls: type) -> bool:
    return "class_weight" in arguments_of(cls)[0]


def accepts_weights(cls: type) -> bool:
    in_fit, takes_any = arguments_of(cls, "fit")
    hands_on = takes_any and cls.__module__.startswith("sklearn.ensemble")  # voting and stacking
    return has_class_weight(cls) or "sample_weight" in in_fit or hands_on


def admit_categories(estimator: Any, names: list[str]) -> None:
    """Tell the libraries that need telling which columns of a table are categories."""
    if comes_from(estimator, "xgboost"):
        estimator.set_params(enable_categorical=True)
    elif comes_from(estimator, "catboost") and "cat_features" not in estimator.get_params():
        estimator.set_params(cat_features=names)


def _params_of(estimator: Any) -> dict[str, Any]:
    with suppress(AttributeError, TypeError):  # a user's class may not keep to the convention
        return dict(estimator.get_params(deep=False))
    return {}


def _first(names: tuple[str, ...], among: Collection[str]) -> str | None:
    return next((name for name in names if name in among), None)
