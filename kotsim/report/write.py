"""Writing a report's files into its run's folder."""

import json
from pathlib import Path
from typing import Any

from kotsim.analysis.frames import Frames
from kotsim.report.commands import HERE
from kotsim.report.page import Page
from kotsim.report.registry import page_of
from kotsim.report.render import chart_path, to_html, to_markdown
from kotsim.report.summary import summarise
from kotsim.store.files import REPORT_HTML, REPORT_MARKDOWN, SUMMARY, write_atomically
from kotsim.store.parts import StoredRun


def write_run_report(run: StoredRun, results: Frames, page: Page | None = None) -> Path:
    """Write the report of a stored run, and return the path of its HTML page."""
    page = page or page_of(run, results)
    # `out` is relative to the file itself, so that its bytes don't depend on where the folder is.
    return write_report(run.folder, page, summarise(run.manifest, results, HERE, page.findings))


def write_report(folder: Path, page: Page, summary: dict[str, Any]) -> Path:
    files = {chart_path(chart): chart.svg for chart in page.charts.values()} | {
        SUMMARY: json.dumps(summary, indent=2, allow_nan=False).encode() + b"\n",
        REPORT_MARKDOWN: to_markdown(page).encode(),
        REPORT_HTML: to_html(page).encode(),
    }
    for name, content in files.items():
        write_atomically(folder / name, content)
    return folder / REPORT_HTML
