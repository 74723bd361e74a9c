"""Writing a model to its file, and reading it back or refusing it."""

import hashlib
import io
import json
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from imbalance_cli.errors import InputError
from imbalance_cli.files import check_writable, replacing
from imbalance_cli.methods.catalogue import all_classifiers
from imbalance_cli.model.file import codec, estimators, migration
from imbalance_cli.model.file.archive import MOST_BYTES, Members, pack, unpack
from imbalance_cli.model.file.checks import check
from imbalance_cli.model.saved import SavedModel
from imbalance_cli.rows import Rows

all_classifiers()  # their modules declare every kind of stored model

FORMAT = 2
HEADER, CONTENT = "imbx.json", "model.json"


def check_destination(path: Path) -> None:
    """Refuse, before any work, a place where a model cannot go or would destroy something else."""
    if not path.parent.is_dir():
        raise InputError(f"there is no folder {path.parent}; make it, or pick another --model")
    check_writable(path)
    if not (path.exists() and path.stat().st_size):
        return
    if not (zipfile.is_zipfile(path) and zipfile.Path(path, HEADER).exists()):
        raise InputError(f"{path} exists and is no imbx model; pick another --model, or delete it")


def save_model(path: Path, model: SavedModel) -> list[str]:
    """Returns the names that `load_model` must be told to trust."""
    members: Members = {}
    try:
        tree = codec.encode(model, members, estimators.dump)
        needed = estimators.untrusted(_archives(members), model.plugins, ())
        # Now, and not on the day when it is needed, is the time to find that it does not load.
        read_back = codec.with_attachments(tree, dict(members), estimators.load)
        _try_out(codec.build(read_back, SavedModel, check))
    except Exception as error:
        raise InputError(
            f"{model.method} cannot be saved without pickle ({error}); pick another --method"
        ) from None
    members[CONTENT] = json.dumps(tree).encode()
    if sum(map(len, members.values())) > MOST_BYTES:
        raise InputError(f"{model.method} is over {MOST_BYTES >> 30} GB; pick another --method")
    header = json.dumps({"format": FORMAT, "sha256": digest(members)}).encode()
    with replacing(path) as stream:
        pack({HEADER: header} | members, stream)
    return needed


def digest(members: Members) -> str:
    """It shows an edit that the zip's own checks would pass, as they are made anew with it."""
    lines = (f"{hashlib.sha256(members[name]).hexdigest()}  {name}\n" for name in sorted(members))
    return hashlib.sha256("".join(lines).encode()).hexdigest()


def load_model(path: Path, trust: Sequence[str] = ()) -> SavedModel:
    """`trust` names classes from outside imbx and scikit-learn, dotted or as `file.py:Class`."""
    with path.open("rb") as stream:
        try:
            model = codec.build(_tree(unpack(stream, HEADER), path, trust), SavedModel, check)
            _try_out(model)
        except InputError:
            raise
        except Exception as error:
            reason = " ".join(f"{error}".split())[:200] or type(error).__name__
            raise InputError(
                f"{path} is damaged or no imbx model ({reason}); make one with `imbx fit`"
            ) from None
    return model


def _tree(members: Members, path: Path, trust: Sequence[str]) -> Any:
    """The file as format 2's tagged tree, with its arrays and estimators in place."""

    def insist_on_trust(archives: list[bytes], plugins: list[str]) -> None:
        if needed := estimators.untrusted(archives, plugins, trust):
            flags = " ".join(f"--trust {name}" for name in needed)
            raise InputError(f"{path} needs code from outside imbx; if you trust it, add {flags}")

    header = msgspec.json.decode(members.pop(HEADER))
    if header["format"] > FORMAT:
        raise InputError(f"{path} has format {header['format']}, newer than {FORMAT}; upgrade imbx")
    if header["format"] == 1:
        pack(members, archive := io.BytesIO(), compress=False)
        insist_on_trust([archive.getvalue()], migration.plugins_of(header))
        return migration.from_format_1(header, estimators.load(archive.getvalue()))
    if header["sha256"] != digest(members):
        raise ValueError("it has changed since it was saved")
    tree = msgspec.json.decode(members[CONTENT])
    insist_on_trust(_archives(members), tree["plugins"])
    return codec.with_attachments(tree, members, estimators.load)


def _archives(members: Members) -> list[bytes]:
    return [content for name, content in members.items() if name.endswith(codec.SKOPS)]


def _try_out(model: SavedModel) -> None:
    """Parts that do not fit each other show on any row."""
    reading, one = model.reading, np.ones(1)
    X = np.full((1, len(reading.columns)), np.nan)
    if background := model.background:
        X = background.stand_ins[:1]
        shapes = {X.shape, (1, len(background.importances)), (1, len(reading.columns))}
        if len(shapes) > 1 or len(background.class_sizes) != len(reading.classes):
            raise ValueError("its parts are of different tables")
    rows = Rows(X, columns=reading.columns, classes=reading.classes, missed=one, alert=one)
    scores = model.fitted.predict(rows).scores
    shape = (1, len(reading.classes)) if model.several_classes else (1,)
    if scores.shape != shape or np.isnan(scores).any():
        raise ValueError("it gives no score")
