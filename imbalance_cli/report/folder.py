"""The files of a report, which must not outlive the record that they show."""

import re
from pathlib import Path

PAGE = "index.html"


def remove_report(folder: Path) -> None:
    """Delete the page and the files that it links to. Any of the user's own stay."""
    page = folder / PAGE
    text = page.read_text(encoding="utf-8", errors="replace") if page.is_file() else ""
    if "· imbx report</title>" not in text:
        return
    linked = re.findall(r'<a href="([\w.-]+\.(?:pdf|svg|tex))"', text)
    for name in [*linked, "comparison.tex", PAGE]:
        (folder / name).unlink(missing_ok=True)
    if folder.name == "report" and not any(folder.iterdir()):  # a folder of the user's own stays
        folder.rmdir()
