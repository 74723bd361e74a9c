"""Machine code is never stale, and needs no particular folder."""

import ctypes
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numba import njit
from numba.core.errors import NumbaError

import imbalance_cli
from imbalance_cli.geometry.compiled import compiled

PACKAGE = Path(imbalance_cli.__file__).parent
HEAD = "from imbalance_cli.geometry.compiled import compiled\n"
INNER = HEAD + "@compiled(inline=True)\ndef inner():\n    return {}\n"
OUTER = (
    HEAD + "from imbalance_cli.inner import inner\n@compiled()\ndef outer():\n    return inner()\n"
)
CALL = "from imbalance_cli.outer import outer; print(outer(), sum(outer.stats.cache_hits.values()))"


@pytest.fixture
def package(tmp_path):
    """A copy, with a kernel that calls one in another file."""
    copy = tmp_path / "site/imbalance_cli"
    shutil.copytree(PACKAGE, copy, ignore=shutil.ignore_patterns("__pycache__"))
    (copy / "inner.py").write_text(INNER.format(1))
    (copy / "outer.py").write_text(OUTER)
    return copy


def value_and_cache_hits(package, environment=os.environ, **options):
    command = [sys.executable, "-B", "-c", CALL]
    kept = {name: value for name, value in environment.items() if name != "NUMBA_CACHE_DIR"}
    output = subprocess.check_output(command, cwd=package.parent, env=kept, **options)
    return tuple(map(int, output.split()))


def test_an_edit_to_an_imported_kernel_recompiles_its_callers(package):
    assert value_and_cache_hits(package) == (1, 0)
    assert value_and_cache_hits(package) == (1, 1)
    (package / "inner.py").write_text(INNER.format(2))
    assert value_and_cache_hits(package) == (2, 0)


@pytest.mark.skipif(sys.platform != "linux", reason="it drops one of root's capabilities")
def test_a_read_only_installation_without_a_home(package, tmp_path):
    def obey_permissions():
        if os.geteuid() == 0:
            ctypes.CDLL(None).prctl(24, 1, 0, 0, 0)  # root gives up CAP_DAC_OVERRIDE

    for folder in (package, *package.rglob("*/")):
        folder.chmod(0o555)
    bare = {"HOME": str(package / "nowhere"), "TMPDIR": str(tmp_path)}
    assert value_and_cache_hits(package, bare, preexec_fn=obey_permissions) == (1, 0)
    assert value_and_cache_hits(package, bare, preexec_fn=obey_permissions) == (1, 1)
    (tmp_path / f"imbx-{os.getuid()}").chmod(0o777)  # now others could plant code there
    assert value_and_cache_hits(package, bare, preexec_fn=obey_permissions) == (1, 0)


def test_numbas_private_option_still_turns_its_memory_management_off():
    def allocating():
        return np.empty(3).size

    with pytest.raises(NumbaError):
        compiled()(allocating)()
    assert njit(allocating)() == 3


def test_every_kernel_is_compiled_here():
    users = {path.name for path in PACKAGE.rglob("*.py") if "njit" in path.read_text("utf-8")}
    assert users == {"compiled.py"}
