import random
import re
import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.mathtext import MathTextParser

from imbalance_cli.report.latex import escape
from imbalance_cli.report.style import label
from imbalance_cli.report.tables import render
from imbalance_cli.results.summary import Cell, MeanTable

needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")


def compile_latex(body, folder, packages):
    source = rf"\documentclass{{article}}\usepackage{{{packages}}}\begin{{document}}"
    (folder / "paper.tex").write_text(f"{source}\n{body}\n\\end{{document}}\n", encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]
    return done.stdout


def test_best_is_bold_second_underlined_and_std_small():
    row = [Cell(-0.1, 0.01), Cell(0.3, 0.02), Cell(0.2, 0.03)]
    assert (
        r"d & $-$0.100\,{\scriptsize (0.010)} & \textbf{0.300}\,{\scriptsize (0.020)} & "
        r"\underline{0.200}\,{\scriptsize (0.030)} \\"
    ) in render(MeanTable("t", "mcc", ["a", "b", "c"], {"d": row}), "latex")


@needs_latex
@pytest.mark.parametrize("packages", ["booktabs", "booktabs,graphicx"])
def test_tables_compile_with_awkward_names(imbx, results, awkward, tmp_path, packages):
    folder = results(awkward, awkward, name="γ_1 & 5%", failed=[(awkward[0], awkward[1])])
    body = "".join(imbx(what, folder, "--format", "latex").stdout for what in ("table", "compare"))
    log = compile_latex(body, tmp_path, packages)
    assert ("Overfull \\hbox" in log) == ("graphicx" not in packages)


@needs_latex
def test_any_text_compiles(tmp_path):
    texts = [*map(chr, [*range(0x600), *range(0x1E00, 0x2300), 0x25E6])]

    @given(st.text())
    def collect(text):
        texts.append(text)

    collect()
    compile_latex(
        "\n\n".join(rf"\textbf{{{escape(text)}}}" for text in texts), tmp_path, "booktabs"
    )
    assert "Missing character" not in (tmp_path / "paper.log").read_text(errors="replace")


FORMULAS = [r"$\gamma$", r"$\gamma_k^{2}$", r"$\hat{\alpha} = 0.5$", r"$\frac{1}{k}$", "$^*$"]
TEXTS = ["$5 to $10", r"$\input{x}$", "$x^$", "$a^b^c$", "${$", "$5%$", r"$\frac{1}$", "$ x $"]


def test_mathematics_in_a_name_is_kept_and_other_dollars_are_text():
    assert [escape(f"a_{formula}") for formula in FORMULAS] == [rf"a\_{f}" for f in FORMULAS]
    assert not any(re.search(r"(?<!\\)\$", escape(text)) for text in TEXTS)


@needs_latex
def test_whatever_passes_for_mathematics_can_be_set(tmp_path):
    pieces = [*"xy1_^{}{}+( ", r"\gamma", r"\hat", r"\frac", r"\sqrt", r"\mathrm", r"\,", r"\log"]
    draw = random.Random(0)
    tried = {"$" + "".join(draw.choices(pieces, k=draw.randint(1, 7))) + "$" for _ in range(12_000)}
    formulas = sorted(text for text in tried if escape(text) == text)
    assert len(formulas) > 200
    compile_latex("\n\n".join(formulas + FORMULAS), tmp_path, "booktabs")
    for formula in formulas[::3] + FORMULAS:
        MathTextParser("path").parse(label(formula))


@needs_latex
def test_a_long_wide_table_of_several_metrics_stays_on_its_pages(imbx, results, tmp_path):
    methods = [f"{s}+{c}" for s in ("borderline-smote", "SMOTE") for c in ("5-NN", "random-forest")]
    folder = results([f"ecoli-0-1-4-7_vs_{i}" for i in range(45)], methods)
    options = "--metric", "f1,fit-time", "--control", methods[0], "--format", "latex"
    body = imbx("table", folder, *options).stdout
    assert r"\begin{longtable}" in body and r"\begin{table}" not in body
    assert len(re.findall(r"\\scriptsize", body)) == 46 * 8
    assert "Overfull" not in compile_latex(body, tmp_path, "booktabs,longtable")
