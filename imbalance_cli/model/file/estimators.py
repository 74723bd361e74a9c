"""The user's own estimators, stored by skops, which runs no code from a file."""

import io
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from imbalance_cli.methods.external.code import OWN_MODULE
from imbalance_cli.methods.external.plugins import load_trusted
from imbalance_cli.model.file.archive import pack, unpack

SCHEMA = "schema.json"  # the member that every skops archive has


def dump(estimator: Any) -> bytes:
    from skops import io as skops

    return skops.dumps(estimator)


def untrusted(archives: list[bytes], plugins: list[str], trust: Sequence[str]) -> list[str]:
    """What `--trust` must still name. `plugins` are the user's classes, as the model names them."""
    if not archives:
        return []
    from skops import io as skops

    found = {name for one in archives for name in skops.get_untrusted_types(data=_checked(one))}
    loaded = load_trusted(trust, Path()) if trust else []
    missing = found - _INDEXED.keys() - {*trust, *map(_known_as, loaded)}
    files = {_module_of(name): name for name in plugins if ".py:" in name}
    flags = {_as_typed(name, files) for name in missing}
    # A module beside a named file, such as its factory's helper, is found only through that file.
    unnamed = files.keys() - {_module_of(name) for name in (*flags, *trust)}
    return sorted(flags | {files[module] for module in unnamed}) if flags else []


def load(archive: bytes) -> Any:
    """Only for an archive in which nothing is `untrusted`."""
    from skops import io as skops

    archive = _checked(archive)
    loaded = skops.loads(archive, trusted=skops.get_untrusted_types(data=archive))
    _check_indexes(loaded, None, set())
    return loaded


def _checked(archive: bytes) -> bytes:
    """Packed anew, since skops would believe the sizes that the archive gives."""
    pack(unpack(io.BytesIO(archive), SCHEMA, nested=True), stream := io.BytesIO(), compress=False)
    return stream.getvalue()


def _known_as(found: Any) -> str:
    found = found if hasattr(found, "__name__") else type(found)
    return f"{found.__module__}.{found.__name__}"


def _module_of(typed: str) -> str:
    return OWN_MODULE + Path(typed.rpartition(":")[0]).stem.replace(".", "_")


def _as_typed(name: str, files: dict[str, str]) -> str:
    """From skops' name for a class to the user's."""
    module, _, cls = name.rpartition(".")
    if module in files:
        return f"{files[module].rpartition(':')[0]}:{cls}"
    return f"{module.removeprefix(OWN_MODULE)}.py:{cls}" if module.startswith(OWN_MODULE) else name


def _within(values: Any, low: Any, high: int) -> bool:
    return bool(np.all((values >= low) & (values < high)))


def _branches(splits: Any, children: Sequence[Any], features: Any, width: int) -> bool:
    """Every child comes after its parent, so that a walk stays in the tree and ends."""
    after, nodes = np.flatnonzero(splits) + 1, len(splits)
    in_order = all(_within(side[splits], after, nodes) for side in children)
    return nodes > 0 and in_order and _within(features[splits], 0, width)


def _tree(tree: Any, width: int | None) -> bool:
    if not 0 < tree.node_count <= tree.capacity:  # its arrays are views of that length
        return False
    children = tree.children_left, tree.children_right
    splits = (children[0] != -1) | (children[1] != -1)
    return _branches(splits, children, tree.feature, width or tree.n_features)


def _boosted_tree(tree: Any, width: int | None) -> bool:
    nodes = tree.nodes
    splits, children = nodes["is_leaf"] == 0, (nodes["left"], nodes["right"])
    bitsets = nodes["bitset_idx"][splits & (nodes["is_categorical"] != 0)]
    in_bitsets = _within(bitsets, 0, len(tree.raw_left_cat_bitsets))
    return in_bitsets and _branches(splits, children, nodes["feature_idx"], width or 0)


def _search_tree(tree: Any, width: int | None) -> bool:
    rows, order, nodes, bounds = tree.get_arrays()
    return (
        np.array_equal(np.sort(order), np.arange(len(rows)))
        and _within(nodes["idx_start"], 0, len(rows) + 1)
        and _within(nodes["idx_end"], nodes["idx_start"], len(rows) + 1)
        and _within(2 * np.flatnonzero(nodes["is_leaf"] == 0) + 2, 0, len(nodes))
        and bounds.shape[1:] == (len(nodes), rows.shape[1])
    )


# Plain data inside scikit-learn's estimators. skops leaves it to us to trust them, because their
# indexes are followed unchecked, and it knows them only by these private names.
_INDEXED: dict[str, Callable[[Any, int | None], bool]] = {
    "sklearn.tree._tree.Tree": _tree,
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor": _boosted_tree,
    "sklearn.neighbors._kd_tree.KDTree": _search_tree,
    "sklearn.neighbors._ball_tree.BallTree": _search_tree,
    "sklearn.metrics._dist_metrics.EuclideanDistance64": lambda metric, width: True,
}


def _check_indexes(value: Any, width: int | None, seen: set[int]) -> None:
    """`width` is the number of features of the nearest estimator that holds `value`."""
    name = f"{type(value).__module__}.{type(value).__name__}"
    if id(value) in seen or isinstance(value, type):
        return
    seen.add(id(value))
    if name in _INDEXED and not _INDEXED[name](value, width):
        raise ValueError(f"a {type(value).__name__} has an index that is out of range")
    if isinstance(value, np.ndarray):
        value = list(value.flat) if value.dtype == object else []
    elif not isinstance(value, dict | list | tuple):
        value = getattr(value, "__dict__", {})
        width = value.get("n_features_in_", width)
    for part in value.values() if isinstance(value, dict) else value:
        _check_indexes(part, width, seen)
