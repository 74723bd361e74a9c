"""What the docs show, run as a reader would."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from imbalance_cli.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
ENVIRONMENT = os.environ | {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
}


def blocks(page):
    return re.findall(r"^```(sh|yaml|python)\n(.*?)^```", page.read_text(), re.M | re.S)


@pytest.mark.parametrize("page", list(filter(blocks, PAGES)), ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path):
    for folder in ("examples", "configs", "results", "benchmarks"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns(".*"))
    for language, code in blocks(page):
        if language == "yaml":
            name = named[1] if (named := re.match(r"# (\S+\.yaml)\n", code)) else "shown.yaml"
            (tmp_path / name).write_text(code)
            code = f"imbx check {name}"
        command = [sys.executable, "-c", code] if language == "python" else ["bash", "-ec", code]
        done = subprocess.run(
            command, cwd=tmp_path, env=ENVIRONMENT, capture_output=True, text=True
        )
        assert done.returncode == 0, code + done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def commands(group, path=()):
    for name, command in group.commands.items():
        yield (*path, name)
        if hasattr(command, "commands"):
            yield from commands(command, (*path, name))


@pytest.mark.parametrize("command", list(commands(main)), ids=" ".join)
def test_every_command_has_an_example_and_is_documented(imbx, command):
    typed = " ".join(["imbx", *command])
    assert typed in imbx(*command, "--help").stdout.partition("Example")[2]
    assert any(typed in page.read_text() for page in PAGES)


@pytest.mark.parametrize(
    ("typed", "offered"), [("imbx ta", "table"), ("imbx run sampl", "samplers")]
)
def test_shell_completion(typed, offered, tmp_path):
    asked = {
        "_IMBX_COMPLETE": "bash_complete",
        "COMP_WORDS": typed,
        "COMP_CWORD": str(typed.count(" ")),
    }
    output = subprocess.check_output(["imbx"], env=ENVIRONMENT | asked, cwd=tmp_path, text=True)
    assert output == f"plain,{offered}\n"
