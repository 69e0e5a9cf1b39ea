"""A run's page, built around its reader's questions, and the terminal's summary."""

from collections.abc import Iterable
from dataclasses import replace

import polars as pl

from kotsim.experiments.cards import report as cards_report
from kotsim.experiments.cards import roles
from kotsim.experiments.cards.plan import CARDS
from kotsim.experiments.run import monster_report, topics
from kotsim.experiments.run.agreement import agreement_findings, differences_topic, uncontradicted
from kotsim.experiments.run.analysis import FullResults, Results
from kotsim.experiments.run.findings import LIMITS, run_findings
from kotsim.experiments.run.plan import RUN
from kotsim.experiments.run.study import RunStudy
from kotsim.experiments.tournament.ladder import report as ladder_report
from kotsim.report.commands import study_command
from kotsim.report.layout import answers, description, heading
from kotsim.report.page import Finding, Page, Section, Table, Topic, ranked
from kotsim.report.provenance import how_it_was_made
from kotsim.store.manifest import Manifest
from kotsim.study.players import played_by
from kotsim.wording import ENDINGS, counted, loops_caution, number, percent, points, seat_name

MEANINGS = (
    cards_report.MEANINGS
    | ladder_report.MEANINGS
    | monster_report.MEANINGS
    | {
        "Bots compared": "Whose effect is taken from whose.",
        "Bought, N players": "The share of games in which somebody bought the card.",
        "Gap": "The one effect less the other, in points.",
        "Part of the game": "The quarter of the game's turns in which it happens.",
        "Players": "The table size.",
    }
)
_METHOD = "Each game is one observation, and a shared win is split."


def page(manifest: Manifest, results: Results) -> Page:
    study, full = manifest.study, results if isinstance(results, FullResults) else None
    strong_play = full.strong_play if full and not study.has_expert else None
    is_confounded = study.seating == "fixed" and results.strategies["strategy"].n_unique() > 1
    winners = [
        topics.seats_topic(results, strong_play, is_confounded=is_confounded),
        topics.strategies_topic(results),
        *monster_report.monster_topics(results, played_by(study.strategies)),
    ]
    loops = int(results.tables["loops_cut"].sum()) + (int(full.card_studies["loops_cut"].sum()) if full else 0)
    seating = "take every distinct seating in turn" if study.seating == "rotate" else "sit as listed"
    method = [
        f"{_METHOD} {monster_report.METHOD * bool(study.rules.roster)}",
        LIMITS,
        *(cards_report.METHOD if full else ()),
    ]
    sections = [
        Section("who-wins", "Who wins", _present(winners), loops_caution(loops)),
        Section("cards", "Cards", _present(_card_topics(manifest, results))),
        Section("how-games-go", "How games go", [topics.course_topic(results), *topics.detail_topics(results)]),
        *([] if results.ladder is None else [ladder_report.ladder_section(results.ladder)]),
        how_it_was_made(manifest, RUN, f"They {seating}.", method),
    ]
    findings = _findings(manifest, results)
    first = answers(findings, _no_fault(findings), _sureness(manifest, results))
    return Page(heading("Balance report", study), description(study), sections, findings, answers=first)


def _present(some: Iterable[Topic | None]) -> list[Topic]:
    return [*filter(None, some)]


def _card_topics(manifest: Manifest, results: Results) -> list[Topic | None]:
    deck = manifest.study.cards
    if not isinstance(results, FullResults):
        command = study_command(manifest, CARDS, but=("branchings", "precision", "trunk_games", "--strategies"))
        return [topics.unmeasured_cards_topic(results, deck, command * (not manifest.study.rules.roster))]
    values = uncontradicted(results)
    table = roles.cards_topic(values, deck, _measurers(results), topics.purchases(results.cards))
    return [table, roles.gains_topic(values), differences_topic(results)]


def _measurers(results: FullResults) -> str:
    first = results.card_studies.unique("players", keep="first", maintain_order=True)
    return " or ".join(first["played_by"].unique(maintain_order=True))


def _findings(manifest: Manifest, results: Results) -> list[Finding]:
    """That nothing stands out in one part of the report is no finding beside one that does."""
    findings = monster_report.monster_findings(manifest, results)
    if isinstance(results, FullResults):
        first = results.card_studies.unique("players", keep="first", maintain_order=True)
        by_name = manifest.study.read_as(RunStudy).card_studies()
        studies = {size: by_name[name] for size, name in first["players", "played_by"].rows()}
        findings += run_findings(manifest, results, results.strong_play.to_dicts())
        findings += cards_report.card_findings(manifest, uncontradicted(results), studies) + agreement_findings(results)
    else:
        findings += run_findings(manifest, results)
    has_fault = any(each.fault for each in findings)
    findings = [each for each in findings if each.importance or not has_fault]
    return ranked([*findings, *([] if results.ladder is None else [ladder_report.ladder_finding(results.ladder)])])


def _no_fault(findings: list[Finding]) -> str:
    if any(each.command for each in findings):
        return "There are too few games to tell."
    return "Nothing is shown to be out of balance."


def _sureness(manifest: Manifest, results: Results) -> str:
    reach = max(results.seats.select((pl.col("high") - pl.col("low")) * 50).to_series().to_list())
    text = (
        f'Bots played these games, not people. "{played_by(manifest.study.strategies)}" played '
        f"{manifest.games:,}, which gives each seat's win rate to \N{PLUS-MINUS SIGN}{max(reach, 0.1):.1f} points."
    )
    if isinstance(results, FullResults):
        return f"{text} {cards_report.sureness(results.values(), _measurers(results))}"
    return text + " The cards' prices were not tested." * bool(len(results.cards))


def headlines(results: Results) -> list[Topic]:
    """Of several card studies, only the first is printed."""
    shown = [_headline(results), *monster_report.headline(results)]
    if isinstance(results, FullResults) and results.played_by:
        values = cards_report.headlines(results.values())[0]
        shown.append(
            replace(values, paragraphs=[f"These are measured with {results.played_by[0]}.", *values.paragraphs])
        )
    return [*shown, *ladder_report.headlines(results)]


def _headline(results: Results) -> Topic:
    size = results.tables.row(0, named=True)
    rows = [[f"{seat_name(row['seat'])} wins", percent(row, "win_rate")] for row in results.seats.to_dicts()]
    rows.append(["Best seat less worst", points(results.seat_advantage.row(0, named=True), "seat_advantage")])
    if results.strategies.height > 1:
        rows += [[f"{row['strategy']} wins", percent(row, "win_rate")] for row in results.strategies.to_dicts()]
    endings = [row for row in results.endings.to_dicts() if row["count"]]
    rows += [[f"Ending: {ENDINGS[row['ending']].lower()}", percent(row, "share")] for row in endings]
    rows.append(["Mean turns", number(results.length.row(0, named=True), "mean_turns")])
    title = f"{size['players']} players, {counted(size['games'], 'game')}"
    return Topic(title, [], table=Table(["Measure", "Estimate (95% interval)"], rows))
