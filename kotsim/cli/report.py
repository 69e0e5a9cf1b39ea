"""`kotsim report`."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from kotsim.cli import options
from kotsim.cli.output import print_json, print_line, print_note, print_table
from kotsim.experiments.registry import experiment_of
from kotsim.report.wording import loops_caution
from kotsim.store.manifest import read_manifest

if TYPE_CHECKING:
    from kotsim.store.parts import StoredRun


def command(folder: options.RunFolder, as_json: options.Json = False) -> None:
    """Rebuild a stored run's report, without playing any games.

    \b
    Examples:
      kotsim report reports/base
      kotsim report reports/base --json
    """
    experiment_of(folder, read_manifest(folder))  # A folder without a run is refused before polars is loaded.
    from kotsim.store.parts import open_run

    present(open_run(folder), write=True, as_json=as_json)


def present(run: "StoredRun", *, write: bool, as_json: bool) -> None:
    """Analyse a run, write its report if asked to, and print its results."""
    from kotsim.report.summary import summarise

    experiment = experiment_of(run.folder, run.manifest)
    results = resolve_name(experiment.analysis)(run)
    page = None
    if write:
        from kotsim.report.write import write_run_report

        page = write_run_report(run, results)
    if caution := loops_caution(sum(results.tables["loops_cut"])):
        print_note(f"Warning: {caution}")
    if as_json:
        print_json(summarise(run.manifest, results, out=str(run.folder)))
        return
    for players in results.tables["players"]:
        for topic in resolve_name(experiment.headlines)(results.at(players)):
            print_table(topic.title, topic.table.columns, topic.table.rows)
            for paragraph in topic.paragraphs:
                print_line(paragraph)
            print_line()
    if page:
        print_line(f"Report: {page}")
