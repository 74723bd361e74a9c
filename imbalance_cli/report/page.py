"""The report: one HTML page that needs no other file, with its figures and LaTeX beside it."""

import re
from base64 import b64encode
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from imbalance_cli.files import replacing
from imbalance_cli.report import maths
from imbalance_cli.report.blocks import Block, Chapter, Folded, LatexFile, Picture
from imbalance_cli.report.folder import PAGE, remove_report
from imbalance_cli.report.outline import background_of, findings_of
from imbalance_cli.report.style import house_style, save
from imbalance_cli.report.tabular import heading_lines
from imbalance_cli.results.excerpts import Excerpt
from imbalance_cli.words import counted


class SavedPicture(NamedTuple):
    images: dict[str, str]  # each SVG in base64, by its file's stem
    caption: str


class _Files:
    """Saves the figures of the blocks that pass through it, and gathers their LaTeX."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.sources: dict[str, list[str]] = defaultdict(list)
        self._stems: set[str] = set()

    def saved(self, sections: Sequence[Chapter], group: str | None = None) -> list[Chapter]:
        suffix = f"-{re.sub(r'[^A-Za-z0-9]+', '-', group).strip('-')[:40]}" if group else ""
        return [
            Chapter(t, [self._saved(b, suffix) for b in blocks]) for t, blocks in sections if blocks
        ]

    def _saved(self, block: Block, suffix: str) -> Any:
        if isinstance(block, Folded):
            return Folded(block.title, [self._saved(inner, suffix) for inner in block.blocks])
        if isinstance(block, LatexFile):
            self.sources[block.name].append(block.latex)
        if not isinstance(block, Picture):
            return block
        images = {}
        for figure in block.figures:
            stem = self._unused(block.stem + suffix)
            _, svg = save(figure, self.folder / stem, ("pdf", "svg"))
            images[stem] = b64encode(svg.read_bytes()).decode()
        return SavedPicture(images, block.caption)

    def _unused(self, wanted: str) -> str:
        stem, number = wanted, 1
        while stem.casefold() in self._stems:
            number += 1
            stem = f"{wanted}-{number}"
        self._stems.add(stem.casefold())
        return stem


def write_report(excerpts: Sequence[Excerpt], folder: Path) -> Path:
    """The `excerpts` are of one experiment: one, or one for each group of `--by`."""
    record, files = excerpts[0].with_all_groups, _Files(folder)
    remove_report(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with house_style():
        parts = [
            (excerpt.group, files.saved(findings_of(excerpt), excerpt.group))
            for excerpt in excerpts
        ]
        parts.append((None, files.saved(background_of(record))))
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "prose": _prose,
        "lines": heading_lines,
        "kind": lambda block: type(block).__name__,
    }
    size = f"{counted(len(record.methods), 'method')} on {counted(len(record.datasets), 'dataset')}"
    page = templates.get_template("report.html").render(name=record.name, size=size, parts=parts)
    texts = {name: "\n".join(pieces) for name, pieces in files.sources.items()}
    for name, text in (texts | {PAGE: page}).items():
        with replacing(folder / name) as stream:
            stream.write(text.encode())
    return folder / PAGE


def _prose(text: str) -> Markup:
    return Markup(maths.convert(text, escape, _formula))


def _formula(source: str) -> str:
    """In plain HTML, since the page runs no script."""
    from pylatexenc.latex2text import LatexNodes2Text

    raised = re.sub(r"([_^])(\{[^{}]*\}|\\[A-Za-z]+|[^{ ])", "\\1\x02\\2\x03", source)
    html = str(escape(LatexNodes2Text().latex_to_text(raised)))
    for sign, tag in (("_", "sub"), (r"\^", "sup")):
        html = re.sub(f"{sign}\x02([^\x02\x03]*)\x03", rf"<{tag}>\1</{tag}>", html)
    return "<var>" + re.sub("[\x02\x03]", "", html) + "</var>"
