"""Printing what a stored run holds."""

from pathlib import Path
from typing import TYPE_CHECKING

from kotsim.cli.output import print_item, print_json, print_line, print_note, print_table
from kotsim.report.commands import located
from kotsim.report.page import Page
from kotsim.wording import counted, loops_caution

if TYPE_CHECKING:
    from kotsim.store.parts import StoredRun


def tell(run: "StoredRun", *, no_report: bool, as_json: bool) -> None:
    """Say what a command has stored, as --no-report and --json ask."""
    if run.manifest.shard:
        _tell_shard(run, as_json)
    elif no_report and not as_json:
        print_line(f"{counted(run.manifest.games, 'game')} stored in {run.folder}")
    else:
        present(run, write=not no_report, as_json=as_json)


def present(run: "StoredRun", *, write: bool, as_json: bool) -> None:
    """Analyse a run, write its report if asked to, and print its results."""
    from kotsim.experiments.analyses import analyse
    from kotsim.experiments.presentations import headlines_of, page_of, write_run_report
    from kotsim.report.render import summarise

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


def _tell_shard(run: "StoredRun", as_json: bool) -> None:
    """A shard gets no report, which would tell of only a part of the run."""
    manifest = run.manifest
    games, shard, card_values = manifest.games, manifest.shard, list(manifest.card_studies())
    extras = [f"card values for {' and '.join(card_values)}"] if card_values else []
    extras += ["the skill ladder"] if manifest.ladder_study() else []
    if not games and not extras:
        parts = sum(len(series.planned()) for series in manifest.series)
        print_note(f"This shard has nothing to play, since the run has only {counted(parts, 'part')}.")
    if as_json:
        print_json({"games": games, "out": str(run.folder), "shard": str(shard), "card_values": card_values})
        return
    also = f", and {' and '.join(extras)}," if extras else ""
    print_line(f"Shard {shard}: {counted(games, 'game')}{also} stored in {run.folder}")
    print_line("Join the shards with `kotsim merge DIR... --out DIR`, which writes the report.")
