"""Writing a report's files into its run's folder."""

import json
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from kotsim.analysis.frames import Frames
from kotsim.experiments.registry import experiment_of
from kotsim.report.page import Page
from kotsim.report.render import chart_path, to_html, to_markdown
from kotsim.report.summary import summarise
from kotsim.store.files import REPORT_HTML, REPORT_MARKDOWN, SUMMARY, write_atomically
from kotsim.store.parts import StoredRun


def write_run_report(run: StoredRun, results: Frames) -> Path:
    """Write the report of a stored run, and return the path of its HTML page."""
    # `out` is relative to the file itself, so that its bytes don't depend on where the folder is.
    summary = summarise(run.manifest, results, out=".")
    page = resolve_name(experiment_of(run.folder, run.manifest).page)(run.manifest, results)
    return write_report(run.folder, page, summary)


def write_report(folder: Path, page: Page, summary: dict[str, Any]) -> Path:
    charts = [topic.chart for section in page.sections for topic in section.topics if topic.chart]
    files = {chart_path(chart): chart.svg for chart in charts} | {
        SUMMARY: json.dumps(summary, indent=2, allow_nan=False).encode() + b"\n",
        REPORT_MARKDOWN: to_markdown(page).encode(),
        REPORT_HTML: to_html(page).encode(),
    }
    for name, content in files.items():
        write_atomically(folder / name, content)
    return folder / REPORT_HTML
