import html
import json
import os
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from sklearn.metrics import average_precision_score

from imbalance_cli.metrics import F1
from imbalance_cli.report import protocol
from imbalance_cli.results.store import read_record
from imbalance_cli.results.summary import summarise
from imbalance_cli.stats import curves

FIGURES = ("critical-difference", "precision-recall", "f-against-gamma")
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")


def report(imbx, *arguments):
    page = Path(imbx("report", *arguments).stdout.strip())
    return page, page.read_text(encoding="utf-8")


def test_awkward_names_stay_text_on_the_page_and_in_the_figures(imbx, results, awkward):
    folder = results(awkward[:4], awkward, failed=[(awkward[0], awkward[1])])
    page, text = report(imbx, folder)
    assert page == folder / "report" / "index.html"
    assert "<script" not in text and "<b>" not in text
    assert all(name in html.unescape(text) for name in [*awkward, "Failed: ValueError: <b>no</b>"])
    assert (page.parent / "table.tex").read_text() == imbx(
        "table", folder, "--format", "latex"
    ).stdout
    for figure in FIGURES:
        assert (page.parent / f"{figure}.pdf").read_bytes().startswith(b"%PDF")
        drawn = "".join(ElementTree.parse(page.parent / f"{figure}.svg").getroot().itertext())
        assert all(name in drawn for name in awkward)


@pytest.mark.skipif(not CHROMIUM, reason="needs chromium")
def test_a_browser_shows_it_with_no_error_and_no_request(imbx, results, awkward, tmp_path):
    page, _ = report(imbx, results(awkward[1:3], awkward[2:4]))
    flags = [
        *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
        *("--disable-background-networking", "--disable-component-update"),
        *("--enable-logging=stderr", "--dump-dom", f"--user-data-dir={tmp_path / 'profile'}"),
        f"--log-net-log={tmp_path / 'net.json'}",
        *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
    ]
    command = [CHROMIUM, *flags, page.as_uri()]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True)
    assert "&lt;script&gt;alert(1)" in done.stdout and done.stdout.count("<img") == 6
    assert ":CONSOLE" not in done.stderr
    # The browser's own requests have no origin; a file's have the origin "null".
    events = json.loads((tmp_path / "net.json").read_text())["events"]
    origins = {event.get("params", {}).get("initiator") for event in events}
    assert not origins & {"null", "file://"}


def test_without_scores_the_curves_are_left_out_and_it_says_so(imbx, results):
    folder = results("ab", "xy")
    report(imbx, folder)
    (folder / "scores.npz").unlink()
    assert "no scores" in imbx("report", folder).stderr
    text = (folder / "report" / "index.html").read_text(encoding="utf-8")
    assert text.count("needs the scores") == 1 and text.count("<img") == 1
    assert [path.stem for path in folder.glob("report/*.svg")] == ["critical-difference"]


def test_a_folder_of_experiments_that_only_failed(imbx, results):
    for name in ("one", "two"):
        results("a", "x", name=name, failed=[("a", "x")])
    pages = imbx("report", "results", "--out", "site").stdout.split()
    assert list(map(Path, pages)) == [Path("site/one/index.html"), Path("site/two/index.html")]
    assert "Nothing can be concluded" in Path(pages[0]).read_text(encoding="utf-8")


def test_the_area_under_a_curve_is_the_mean_average_precision(results):
    record = read_record(results("a", "x"), with_scores=True)
    expected = np.mean([average_precision_score(*fold.scores[1:3]) for fold in record.folds])
    curve = curves.precision_curves(record)["a"]["x"]
    assert curve.mean() == pytest.approx(expected)


def test_f_against_gamma_equals_runs_at_those_gammas(imbx):
    gammas = [0.3, 0.7, 1.0]
    fixed = [{"name": str(g), "method": "gamma-knn", "params": {"gamma": g}} for g in gammas]
    exact = {"name": "exact", "method": "gamma-knn", "params": {"gamma": "exact"}}
    config = {"dataset": "wine", "preprocess": "none", "methods": [*fixed, exact, "gamma-knn"]}
    Path("sweep.yaml").write_text(json.dumps(config))
    imbx("run", "sweep.yaml", "--jobs", 1)
    record = read_record(Path("results/sweep"), with_scores=True)
    table = summarise(record, F1)
    found = curves.gamma_curves(record, F1, np.array(gammas))["wine"]
    assert len(found) == 5
    for curve in found.values():
        assert curve == pytest.approx([cell.mean for cell in table.rows["wine"][:3]])
    paragraph = protocol.protocol(record)
    assert "stratified 5-fold" in paragraph and "not scaled" in paragraph and "by F1" in paragraph


def test_the_protocol_names_the_users_code(results):
    record = read_record(results("a", [("ours", {"code": {"ours.py": "0123456789abcdef"}})]))
    assert "Our own code was ours.py (SHA-256 0123456789ab)." in protocol.protocol(record)
