"""Whatever local file a class loads is in its cache key, and travels with it."""

import hashlib
import io
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import xgboost

from imbalance_cli.config.schema import MethodSpec
from imbalance_cli.methods.external.provenance import provenance
from imbalance_cli.methods.resolve import resolve

CLASS = """
import importlib, importlib.util, json, sys
from pathlib import Path
HERE = Path(__file__).parent
{top}

class Above:
    def fit(self, X, y):
        with open(HERE / "fits.txt", "a") as log:
            log.write("fitted")
        return self

    def predict(self, X):
        {inside}
        return X[:, column] > 11
"""
BY_PATH = (
    "spec = importlib.util.spec_from_file_location('m', HERE / 'by_path_helper.py'); "
    "m = importlib.util.module_from_spec(spec); spec.loader.exec_module(m); column = m.column"
)
# The class's file → the file that holds its column, its import at the top, and that in `predict`.
WAYS = {
    "top.py": ("helper.py", "from helper import column", ""),
    "inside.py": ("lazy.py", "", "from lazy import column"),
    "deep.py": ("pack/sub/leaf.py", "import pack", "column = pack.column"),
    "own/model.py": ("own/part.py", "from .part import column", ""),
    "computed.py": ("k_1.py", "", "column = importlib.import_module(f'k_{1}').column"),
    "shares.py": ("helper.py", "", "column = importlib.import_module('hel' + 'per').column"),
    "by_path.py": ("by_path_helper.py", "", BY_PATH),
    "on_path.py": ("lib/far.py", "", "sys.path.append(str(HERE / 'lib')); from far import column"),
    "reads.py": ("column.json", "", "column = json.loads((HERE / 'column.json').read_text())"),
    "v1/model.py": ("v1/utils.py", "", "from utils import column"),
    "v2/model.py": ("v2/utils.py", "", "from utils import column"),
}
METHODS = {file: f"{file}:Above" for file in WAYS} | {"dotted": "own.model.Above", "knn": "knn"}


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


def set_column(file, column):
    write(file, f"{column}" if file.endswith(".json") else f"column = {column}")


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for file, (helper, top, inside) in WAYS.items():
        write(file, CLASS.format(top=top, inside=inside))
        set_column(helper, 0)
    write("pack/__init__.py", "from .sub.leaf import column")
    write("own/__init__.py", "")


def test_an_edit_recomputes_the_columns_that_load_the_file_and_no_others(project, data, run):
    X, y = data
    columns = dict.fromkeys(WAYS, 0)
    helpers = list(dict.fromkeys(helper for helper, _, _ in WAYS.values()))
    run(METHODS)
    for edited in helpers[::2], helpers[1::2]:
        changed = [file for file, (helper, _, _) in WAYS.items() if helper in edited]
        columns |= dict.fromkeys(changed, 2)
        for helper in edited:
            set_column(helper, 2)
        found = run(METHODS)
        reused = len(METHODS) - len(changed) - ("own/model.py" in changed)
        assert f"Reusing {2 * reused} of {2 * len(METHODS)}" in run.result.stderr
        for file, column in (columns | {"dotted": columns["own/model.py"]}).items():
            assert found[file].tp.sum() == y[X[:, column] > 11].sum(), file
    assert y[X[:, 0] > 11].sum() != y[X[:, 2] > 11].sum()
    assert not list(Path().rglob("__pycache__"))


WORKER = """
import pickle, sys, numpy as np
from imbalance_cli.geometry.space import Queries
from imbalance_cli.methods.base import Training
from imbalance_cli.methods.external.provenance import files_read
from imbalance_cli.rows import Rows
X = np.array([[20.0, 0], [0, 20]])
for method in pickle.load(sys.stdin.buffer):
    model = method.classifier.fit(Training(Rows(X, [0, 1])), [{}], set())
    print(*model.predict(Queries(X)).labels[0], *files_read(method.parts))
"""


def test_it_runs_where_its_files_are_not(project, tmp_path, tmp_path_factory, monkeypatch):
    methods = pickle.dumps([resolve(MethodSpec(METHODS[file])) for file in WAYS])
    monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))
    shutil.rmtree(tmp_path)
    done = subprocess.run([sys.executable, "-c", WORKER], input=methods, capture_output=True)
    assert not done.returncode, done.stderr.decode()
    for line, (helper, _, _) in zip(done.stdout.decode().splitlines(), WAYS.values(), strict=True):
        assert line.startswith("True False")
        assert helper in line.split()


def test_a_model_is_saved_and_loaded_though_other_code_ran_since(project, data, imbx, imbx_process):
    Path("x.yaml").write_text(
        "dataset: data.csv\npreprocess: none\ncv: {folds: 2, inner_folds: 2}\n"
        "methods: [v1/model.py:Above, top.py:Above]"
    )
    imbx("fit", "x.yaml", "--method", "v1/model.py:Above", "--model", "m.imbx", "-j", 1)
    set_column("v1/utils.py", 2)
    scored = imbx_process("predict", "m.imbx", "data.csv", "--trust", "v1/model.py:Above").stdout
    assert pd.read_csv(io.StringIO(scored)).prediction.tolist() == (data[0][:, 2] > 11).tolist()


def test_provenance_has_the_libraries_and_the_hashes(project):
    write("lazy.py", "def later():\n    import xgboost, os")
    found = provenance(resolve(MethodSpec("smote+inside.py:Above")).parts)
    assert found.libraries == {"xgboost": xgboost.__version__}
    files = "inside.py", "lazy.py"
    assert found.code == {f: hashlib.sha256(Path(f).read_bytes()).hexdigest() for f in files}


@pytest.mark.parametrize("name", ["random", "lightgbm"])
def test_a_file_may_bear_the_name_of_a_module_that_it_imports(name, project):
    top = f"import {name}\nassert {name}.__file__ != __file__"
    write(f"{name}.py", CLASS.format(top=top, inside=""))
    assert resolve(MethodSpec(f"{name}.py:Above")).classifier.name == f"{name}.py:Above"
