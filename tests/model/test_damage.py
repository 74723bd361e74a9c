"""A damaged model is refused. It never crashes `predict`, nor changes a figure."""

import io
import json
import shutil
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import pytest

from imbalance_cli.errors import InputError
from imbalance_cli.model.file.saving import FORMAT, HEADER, digest, load_model

OLD = Path(__file__).parent.parent / "fixtures/format-1/orders"
REFUSAL = "damaged or no imbx model"


def members_of(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(members):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def signed(members):
    """As if imbx had written it, so that only the checks of the content can refuse it."""
    rest = {name: content for name, content in members.items() if name != HEADER}
    return zipped(rest | {HEADER: json.dumps({"format": FORMAT, "sha256": digest(rest)})})


def npy(array):
    np.save(stream := io.BytesIO(), array)
    return stream.getvalue()


def arrays_of(members):
    return {n: np.load(io.BytesIO(c)) for n, c in members.items() if n.endswith(".npy")}


@pytest.fixture
def model(fitted, payments):
    def make(method):
        frame = payments(300)[0].drop(columns="merchant")
        fitted(frame, method, "--no-estimate")
        frame[:40].to_csv("new.csv", index=False)
        return Path("m").read_bytes()

    return make


@pytest.mark.parametrize("old", [False, True], ids=["format 2", "format 1"])
def test_flipped_bits_and_cut_ends(model, imbx, old):
    whole = model("gamma-knn")
    if old:
        whole = Path(shutil.copy(OLD / "threshold.imbx", "m")).read_bytes()
        shutil.copy(OLD / "new.csv", "new.csv")
    usual, random, refused = imbx("predict", "m", "new.csv").stdout, np.random.default_rng(0), 0
    for trial in range(120):
        damaged, at = bytearray(whole), random.integers(len(whole))
        damaged[at] ^= 1 << random.integers(8)
        Path("m").write_bytes(damaged if trial % 4 else whole[:at])
        try:
            load_model(Path("m"))
        except InputError as error:
            refused += REFUSAL in str(error)
        else:
            assert imbx("predict", "m", "new.csv").stdout == usual
    assert refused > 80


def test_an_edit_to_any_member_is_noticed(model, imbx):
    members = members_of(model("logistic"))
    Path("m").write_bytes(zipped(members))
    imbx("predict", "m", "new.csv")
    edits = {name: npy(array + 1) for name, array in arrays_of(members).items()}
    edits["model.json"] = members["model.json"].replace(b'"yes"', b'"no!"')
    for name, content in edits.items():
        Path("m").write_bytes(zipped(members | {name: content}))
        assert "has changed since" in imbx("predict", "m", "new.csv", status=2).stderr


@pytest.mark.parametrize("method", ["gamma-knn", "svm-rbf", "logistic"])
def test_arrays_of_the_wrong_shape_or_kind_are_refused(model, method):
    members = members_of(model(method))
    for name, array in arrays_of(members).items():
        wrong = [array.astype(str), array[None], np.concatenate([array, array], axis=-1)]
        for other in wrong[: 3 if array.size else 2]:
            Path("m").write_bytes(signed(members | {name: npy(other)}))
            with pytest.raises(InputError, match=REFUSAL):
                load_model(Path("m"))


def test_indexes_out_of_range_never_crash(model, imbx):
    members = members_of(model("knn"))
    for name, array in arrays_of(members).items():
        for value in (0, -5, 10**9) if array.dtype.kind == "i" else ():
            Path("m").write_bytes(signed(members | {name: npy(np.full_like(array, value))}))
            assert REFUSAL in imbx("predict", "m", "new.csv", status=2).stderr


def test_the_trees_of_auto_in_format_1(imbx):
    members = members_of((OLD / "auto.imbx").read_bytes())
    arrays = arrays_of(members).items()
    name, nodes = next((n, a) for n, a in arrays if a.dtype.kind == "i" and a.shape[1:] == (3,))
    for child in (10**8, -3, 0):
        nodes[0, 1] = child
        Path("m").write_bytes(zipped(members | {name: npy(nodes)}))
        assert "out of range" in imbx("predict", "m", OLD / "new.csv", status=2).stderr


def with_node(members, field, value):
    """The first tree that has `field`, with `value` there in its root."""
    arrays = arrays_of(members)
    name = next(name for name, array in arrays.items() if field in (array.dtype.names or ()))
    arrays[name][field][0] = value
    return zipped(members | {name: npy(arrays[name])})


@pytest.mark.parametrize(
    ("name", "field", "value"),
    [
        ("forest", "left_child", 10**8),
        ("forest", "right_child", 0),
        ("forest", "feature", 10**8),
        ("boosting", "left", 10**8),
        ("boosting", "feature_idx", -7),
    ],
)
def test_scikit_learns_trees_in_format_1(imbx, name, field, value):
    pytest.importorskip("sklearn", "1.9")  # which saved them
    Path("m").write_bytes(with_node(members_of((OLD / f"{name}.imbx").read_bytes()), field, value))
    assert "index that is out of range" in imbx("predict", "m", OLD / "new.csv", status=2).stderr


@pytest.mark.parametrize(
    ("method", "params", "field"),
    [
        ("ensemble.GradientBoostingClassifier", {"n_estimators": 2}, "left_child"),
        ("ensemble.HistGradientBoostingClassifier", {"max_iter": 2}, "right"),
        ("neighbors.KNeighborsClassifier", {"algorithm": "kd_tree"}, "idx_end"),
        ("neighbors.KNeighborsClassifier", {"algorithm": "ball_tree"}, "idx_start"),
    ],
)
def test_scikit_learns_trees_in_format_2(model, imbx, method, params, field):
    members = members_of(model({"method": f"sklearn.{method}", "params": params}))
    imbx("predict", "m", "new.csv")
    (name,) = (name for name in members if name.endswith(".skops"))
    inner = with_node(members_of(members[name]), field, 10**8)
    Path("m").write_bytes(signed(members | {name: inner}))
    assert "index that is out of range" in imbx("predict", "m", "new.csv", status=2).stderr


def test_large_wrong_files_are_refused_without_being_read(imbx):
    with Path("huge").open("wb") as stream:
        stream.truncate(2**28)
    with zipfile.ZipFile("bomb", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(HEADER, bytes(2**27))
    tracemalloc.start()
    for name in ("huge", "bomb"):
        with pytest.raises(InputError, match=REFUSAL):
            load_model(Path(name))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 2**22


def test_a_newer_format_or_another_kind_of_file(imbx):
    Path("newer").write_bytes(zipped({HEADER: json.dumps({"format": FORMAT + 1})}))
    assert "upgrade imbx" in imbx("inspect", "newer", status=2).stderr
    for content in (b"", b"a,b\n1,2\n", zipped({"other": ""}), zipped({HEADER: "[]"})):
        Path("m").write_bytes(content)
        assert REFUSAL in imbx("inspect", "m", status=2).stderr
