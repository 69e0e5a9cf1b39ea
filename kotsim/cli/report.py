"""`kotsim report`."""

from pathlib import Path
from typing import TYPE_CHECKING

from kotsim.cli import options
from kotsim.cli.output import print_item, print_json, print_line, print_note, print_table
from kotsim.experiments.registry import EXPERIMENTS
from kotsim.report.commands import located
from kotsim.report.page import Page
from kotsim.store.manifest import for_command, read_manifest
from kotsim.wording import counted, loops_caution

if TYPE_CHECKING:
    from kotsim.store.parts import StoredRun


def command(folder: options.RunFolder, as_json: options.Json = False) -> None:
    """Rebuild a stored run's report, without playing any games.

    \b
    Examples:
      kotsim report reports/base
      kotsim report reports/base --json
    """
    for_command(EXPERIMENTS, folder, read_manifest(folder))  # A refusal comes before polars is loaded.
    from kotsim.store.parts import open_run

    present(open_run(folder), write=True, as_json=as_json)


def present(run: "StoredRun", *, write: bool, as_json: bool) -> None:
    """Analyse a run, write its report if asked to, and print its results."""
    from kotsim.analysis.registry import analyse
    from kotsim.report.registry import headlines_of, page_of
    from kotsim.report.summary import summarise
    from kotsim.report.write import write_run_report

    results = analyse(run)
    page = page_of(run, results)
    path = write_run_report(run, results, page) if write else None
    if caution := loops_caution(sum(results.tables["loops_cut"])):
        print_note(f"Warning: {caution}")
    if as_json:
        print_json(summarise(run.manifest, results, str(run.folder), page.findings))
        return
    for topic in headlines_of(run, results):
        if topic.table:
            print_table(topic.title, topic.table.columns, topic.table.rows)
        for paragraph in topic.paragraphs:
            print_line(paragraph)
        print_line()
    _print_findings(page, run.folder)
    if path:
        print_line(f"Report: {path}")


def _print_findings(page: Page, folder: Path) -> None:
    from kotsim.report.render import chart_path

    if page.findings:
        print_line("Findings\n")
    for place, finding in enumerate(page.findings, 1):
        print_item(f"{place}. ", finding.text)
        if chart := page.charts.get(finding.chart):
            print_line(f"   Chart: {folder / chart_path(chart)}")
        if finding.command:
            print_line(f"   {finding.purpose or 'Try'}: {located(finding.command, folder)}")
        print_line()


def tell(run: "StoredRun", *, no_report: bool, as_json: bool) -> None:
    """Say what a command has stored, as --no-report and --json ask."""
    if no_report and not as_json:
        print_line(f"{counted(run.manifest.games, 'game')} stored in {run.folder}")
    else:
        present(run, write=not no_report, as_json=as_json)
