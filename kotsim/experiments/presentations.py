"""How the results of each command that stores a run are shown."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from kotsim.analysis.frames import Frames
from kotsim.experiments.cards.report import cards_page
from kotsim.experiments.cards.text import cards_headlines
from kotsim.experiments.compare.report import comparison_page
from kotsim.experiments.compare.text import comparison_headlines
from kotsim.experiments.ladder.report import ladder_headlines, ladder_page
from kotsim.experiments.run.report import full_headlines, full_page
from kotsim.experiments.tournament.report import tournament_headlines, tournament_page
from kotsim.report.commands import HERE
from kotsim.report.glossary import with_glossary
from kotsim.report.page import Page, Topic
from kotsim.report.render import summarise, write_report
from kotsim.store.manifest import Manifest, for_command
from kotsim.store.parts import StoredRun


class Presentation(NamedTuple):
    """Both take the frames that the command's analysis returns."""

    page: Callable[[Manifest, Any], Page]
    headlines: Callable[[Any], list[Topic]]
    """What the terminal shows of one table size."""


PRESENTATIONS = {
    "run": Presentation(full_page, full_headlines),
    "cards": Presentation(cards_page, cards_headlines),
    "compare": Presentation(comparison_page, comparison_headlines),
    "tournament": Presentation(tournament_page, tournament_headlines),
    "ladder": Presentation(ladder_page, ladder_headlines),
}


def page_of(run: StoredRun, results: Frames) -> Page:
    return with_glossary(for_command(PRESENTATIONS, run.folder, run.manifest).page(run.manifest, results))


def headlines_of(run: StoredRun, results: Frames) -> list[Topic]:
    headlines = for_command(PRESENTATIONS, run.folder, run.manifest).headlines
    return [topic for here in results.by_table_size() for topic in headlines(here)]


def write_run_report(run: StoredRun, results: Frames, page: Page | None = None) -> Path:
    """Write the report of a stored run, and return the path of its HTML page."""
    page = page or page_of(run, results)
    # `out` is relative to the file itself, so that its bytes don't depend on where the folder is.
    return write_report(run.folder, page, summarise(run.manifest, results, HERE, page.findings))
