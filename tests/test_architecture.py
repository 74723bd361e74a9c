import ast
import subprocess
import sys
from pathlib import Path

import pytest

import imbalance_cli

PACKAGE = Path(imbalance_cli.__file__).parent
LAYERS = [  # each may import from those below it
    "__main__",
    "cli api estimators",
    "advice studies",
    "model",
    "runner",
    "report",
    "stats evaluation",
    "methods",
    "preprocessing",
    "geometry splits",
    "results data",
    "config decisions",
    "metrics __init__",
    "rows",
    "column",
    "arrays errors files resources spreadsheet stored threads words",
]
DEPTH = {part: depth for depth, layer in enumerate(LAYERS) for part in layer.split()}


def test_imports_point_one_way():
    upward = []
    for path in PACKAGE.rglob("*.py"):
        own = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("imbalance_cli"):
                for alias in node.names:
                    part = f"{node.module}.{alias.name}".split(".")[1]
                    if part not in (own, "__version__") and DEPTH[part] <= DEPTH[own]:
                        upward.append(f"{path.name} imports {part}")
    assert upward == []


@pytest.mark.parametrize(
    ("arguments", "heavy"),
    [
        (["--help"], {"numpy", "yaml"}),
        (["run", "minimal"], {"sklearn", "scipy.linalg", "pandas", "matplotlib"}),
    ],
)
def test_heavy_libraries_are_imported_only_when_needed(arguments, heavy, tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "imbalance_cli", *arguments]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "click" in imported
    assert not imported & heavy
