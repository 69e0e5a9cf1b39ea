"""The page of a tournament: a section for each table size, then how it was made."""

from kotsim.analysis.tournament import TournamentResults
from kotsim.report import tournament_text as text
from kotsim.report.charts import Panel, matrix_chart
from kotsim.report.habit_topics import habit_topics
from kotsim.report.layout import captioned, chart_names, opening, rates, table_size
from kotsim.report.page import Page, Topic
from kotsim.report.provenance import how_it_was_made
from kotsim.report.tournament_findings import tournament_findings
from kotsim.store.manifest import Manifest
from kotsim.wording import counted

_LARGEST_MATRIX = 12
"""With more strategies the cells are too small to read, and only the table is given."""
_SEATING = "Each plays alone against each other, and every deal is played with the lone strategy in every seat."
_METHOD = [
    "A deal is one draw of the dice and the deck, which all pairings of a table size share. "
    "Each deal is one observation, over all its games.",
    "Intervals stand one at a time. Verdicts allow for their number, by Holm's method: at one table size, the chance "
    "of any wrong verdict is at most 5% in the standings, and at most 5% in the matchups. A strategy's rank is one "
    "more than the number shown to be better.",
]


def tournament_page(manifest: Manifest, results: TournamentResults) -> Page:
    sections = []
    for here in results.by_table_size():
        order = here.standings["strategy"].to_list()
        topics = [_standings(here, order), _matchups(here, order), *habit_topics(here.habits, order)]
        sections.append(table_size(here, topics))
    sections.append(how_it_was_made(manifest, _SEATING, _METHOD))
    return Page(
        f"Tournament: {manifest.study.name}", opening(manifest), sections, tournament_findings(manifest, results)
    )


def _standings(results: TournamentResults, order: list[str]) -> Topic:
    panel = Panel("win_rate", "Win rate for each seat held", 1 / results.players)
    chart = rates("standings", "Standings", order, results.standings, panel)
    size = results.tables.row(0, named=True)
    basis = f"These rest on {counted(size['pairings'], 'pairing')} and {counted(size['deals'], 'deal')}."
    paragraphs = [" ".join([*text.standings_verdicts(results), basis])]
    return Topic("Standings", paragraphs, chart, text.standings_table(results))


def _matchups(results: TournamentResults, order: list[str]) -> Topic:
    heading, chart = text.matchups_title(results.players), None
    if len(order) <= _LARGEST_MATRIX:
        name, title = chart_names("matchups", heading, results.matchups)
        chart = captioned(name, title, matrix_chart(title, order, results.matchups, 1 / results.players))
    meaning = "A strategy invades another if, alone at a table of that other, it wins more often than each of them."
    paragraphs = [" ".join([meaning, *text.invasion_verdicts(results)])]
    return Topic(heading, paragraphs, chart, text.matchups_table(results))
