"""How the results of each command that stores a run are shown."""

from collections.abc import Callable
from typing import Any, NamedTuple

from kotsim.analysis.frames import Frames
from kotsim.report.cards_page import cards_page
from kotsim.report.cards_text import cards_headlines
from kotsim.report.comparison_page import comparison_page
from kotsim.report.comparison_text import comparison_headlines
from kotsim.report.full_page import full_page
from kotsim.report.full_text import full_headlines
from kotsim.report.glossary import with_glossary
from kotsim.report.ladder import ladder_headlines, ladder_page
from kotsim.report.page import Page, Topic
from kotsim.report.tournament_page import tournament_page
from kotsim.report.tournament_text import tournament_headlines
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
