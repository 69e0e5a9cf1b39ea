"""A run's page and the terminal's summary, with the card values and the skill ladder if its study asks for them."""

from dataclasses import replace

from kotsim.experiments.cards import report as cards_report
from kotsim.experiments.cards import topics as card_topics
from kotsim.experiments.cards.analysis import CardValues
from kotsim.experiments.cards.report import METHOD, card_findings
from kotsim.experiments.cards.roles import roles_topic
from kotsim.experiments.ladder import report as ladder_report
from kotsim.experiments.ladder.report import ladder_finding, ladder_section
from kotsim.experiments.run import monster_report
from kotsim.experiments.run.agreement import (
    agreement_findings,
    agreement_sentences,
    agreement_table,
    differences_table,
    uncontradicted,
)
from kotsim.experiments.run.analysis import FullResults, Results
from kotsim.experiments.run.findings import LIMITS, run_findings
from kotsim.experiments.run.plan import RUN
from kotsim.experiments.run.topics import _cards, _endings, _length, _seats, _strategies, health_topics
from kotsim.report.habits import habit_topics
from kotsim.report.layout import opening, table_size
from kotsim.report.page import Finding, Page, Section, Table, Topic, ranked
from kotsim.report.provenance import how_it_was_made
from kotsim.store.manifest import Manifest
from kotsim.study.model import Study, played_by
from kotsim.wording import ENDINGS, counted, loops_caution, number, percent, seat_name

MEANINGS = (
    cards_report.MEANINGS
    | ladder_report.MEANINGS
    | monster_report.MEANINGS
    | {
        "Affordable": "Games in which a monster had the energy for the card while it was on offer.",
        "Bought in": "The share of games in which somebody bought the card.",
        "Bought": "Purchases of the card, over all games.",
        "Buyers' win rate": "How often the card's buyers won. It describes them, and is not what the card causes.",
        "Cost": "The card's price in this study, in energy.",
        "Each other monster": "The mean points, by then, of a monster that does not win.",
        "Effects compared": "Whose effect is taken from whose.",
        "Gap": "The one effect less the other, in percentage points.",
        "Ending": "How the game ended.",
        "Estimate": "The row's figure, with its interval.",
        "Eventual winner": "The mean points, by then, of the monster that goes on to win.",
        "Games still going": "The games that had not ended by then.",
        "Length": "The unit in which the game's length is counted.",
        "Longest": "The longest game.",
        "Mean": "The average over the games.",
        "On turn": "The mean turn on which the card is first bought, in the games in which it is.",
        "Played by": "The strategy at whose tables the card was measured.",
        "Seats": "How many seats of a table the strategy holds.",
        "Seen": "Games in which the card was on offer.",
        "Share": "The part of all that the row counts, as a percentage.",
        "Shortest": "The shortest game.",
        "Source": "What gave the points.",
        "Together": "Whether the verdict is the same for every strategy measured.",
        "Turns played": "Turns since the game began, counting every monster's.",
    }
)
_DIFFERENCES = (
    "Each gap between two strategies' effects is tested directly. These are shown to be real by Holm's method, which "
    "allows for all that were tested."
)


def page(manifest: Manifest, results: Results) -> Page:
    plain = _with_values(manifest, results) if isinstance(results, FullResults) else run_page(manifest, results)
    if about_monsters := monster_report.monster_findings(manifest, results):
        others = [each for each in plain.findings if each.importance]
        plain = replace(plain, findings=ranked([*others, *about_monsters]))
    if results.ladder is None:
        return plain
    *sections, made = plain.sections
    findings = ranked([*plain.findings, ladder_finding(results.ladder)])
    return replace(plain, sections=[*sections, ladder_section(results.ladder), made], findings=findings)


def _with_values(manifest: Manifest, results: FullResults) -> Page:
    plain = run_page(manifest, results.plain(), results.values())
    plain = replace(plain, findings=run_findings(manifest, results.plain(), results.strong_play.to_dicts()))
    *sections, made = plain.sections
    for players in results.values().tables["players"]:
        anchors = [section.anchor for section in sections]
        own = f"{players}-players"
        sections.insert(anchors.index(own) + 1 if own in anchors else len(anchors), _values(results.at(players)))
    if across := card_topics.table_sizes_topic(results.values()):
        sections.append(Section("card-values", "Card values across table sizes", [across]))
    sections.append(replace(made, topics=[*made.topics, Topic("How cards are measured", METHOD)]))
    findings = [*plain.findings, *_card_findings(manifest, results), *agreement_findings(results)]
    return replace(plain, sections=sections, findings=ranked(findings))


def _card_findings(manifest: Manifest, results: FullResults) -> list[Finding]:
    first = results.card_studies.unique("players", keep="first", maintain_order=True)
    studies = manifest.study.card_studies()
    return card_findings(
        manifest,
        uncontradicted(results),
        {players: studies[name] for players, name in first["players", "played_by"].rows()},
    )


def _values(results: FullResults) -> Section:
    players, first = results.players, results.values()
    gains = enumerate(roles_topic(results.values(name)) for name in results.played_by)
    topics = [_played_by(topic, results, index) for index, topic in gains if topic]
    topics += [_prices(results, index) for index in range(len(results.played_by))]
    if len(results.played_by) > 1:
        topics.append(Topic("Who plays", agreement_sentences(results), table=agreement_table(results)))
    if table := differences_table(results):
        topics.append(Topic("Effects that depend on who plays", [_DIFFERENCES], table=table))
    makers = card_topics.strategies_topic, card_topics.curves_topic, card_topics.exchange_topic
    topics += [_played_by(topic, results, 0) for make in makers if (topic := make(first))]
    caution = loops_caution(int(results.card_studies["loops_cut"].sum()))
    return Section(f"card-values-{players}p", f"Card values, {players} players", topics, caution)


def _prices(results: FullResults, index: int) -> Topic:
    name = results.played_by[index]
    values = results.values(name)
    topic = card_topics.prices_topic(values)
    basis = f"These come from {counted(values.tables['games'].item(), 'trunk game')} at tables of {name}."
    return _played_by(replace(topic, paragraphs=[*topic.paragraphs, basis]), results, index)


def _played_by(topic: Topic, results: FullResults, index: int) -> Topic:
    """Where there are several card studies, keep their topics and chart files apart."""
    if len(results.played_by) == 1:
        return topic
    chart = replace(topic.chart, name=f"{topic.chart.name}-{index + 1}") if topic.chart and index else topic.chart
    return replace(topic, title=f"{topic.title}: {results.played_by[index]}", chart=chart)


def run_page(manifest: Manifest, results: Results, values: CardValues | None = None) -> Page:
    """With `values`, the table of cards also shows what each was measured to be worth."""
    study = manifest.study
    seating = "take every distinct seating in turn" if study.seating == "rotate" else "sit as listed"
    method = (
        "Each game is one observation, however many of its seats share a strategy or buy a card. "
        "A win shared by two monsters counts half for each."
    )
    method += f" {monster_report.METHOD}" * (results.monsters is not None)
    sections = [_table_size(here, study, values) for here in results.by_table_size()]
    sections.append(
        how_it_was_made(manifest, RUN, f"They repeat until the table is full, and {seating}.", [method, LIMITS])
    )
    return Page(f"Balance report: {study.name}", opening(manifest), sections, run_findings(manifest, results))


def _table_size(results: Results, study: Study, values: CardValues | None) -> Section:
    players = results.players
    ranking = monster_report.ranking_topic(results, played_by(study.strategies), with_chart=True)
    topics = [
        *filter(None, [ranking, monster_report.duels_topic(results), monster_report.evolutions_topic(results)]),
        _seats(players, results, is_confounded=study.seating == "fixed" and results.strategies.height > 1),
        _length(results),
        _endings(results.endings),
        *health_topics(results),
        _strategies(players, results.strategies),
        *habit_topics(results.habits, results.strategies["strategy"].to_list()),
        _cards(players, results.cards, values.at(players).cards.to_dicts() if values else []),
    ]
    return table_size(results, topics)


def headlines(results: Results) -> list[Topic]:
    topics = _headlines_with_values(results) if isinstance(results, FullResults) else run_headlines(results)
    ranking = monster_report.ranking_topic(results, " + ".join(results.strategies["strategy"]), with_chart=False)
    return [*topics, *filter(None, [ranking]), *ladder_report.headlines(results)]


def _headlines_with_values(results: FullResults) -> list[Topic]:
    """Only the first card study's tables are printed, and then how the others compare."""
    if not results.played_by:
        return run_headlines(results.plain())
    values = cards_report.headlines(results.values())
    values[0].paragraphs.insert(0, f"These are measured at tables of {results.played_by[0]}.")
    if len(results.played_by) > 1:
        values[-2].paragraphs.extend(["", f"Across {', '.join(results.played_by)}:", *agreement_sentences(results)])
    return [*run_headlines(results.plain()), *values]


def run_headlines(results: Results) -> list[Topic]:
    size = results.tables.row(0, named=True)
    rows = [[f"{seat_name(row['seat'])} wins", percent(row, "win_rate")] for row in results.seats.to_dicts()]
    rows.append(["Best seat less worst", percent(results.seat_advantage.row(0, named=True), "seat_advantage")])
    if results.strategies.height > 1:
        rows += [[f"{row['strategy']} wins", percent(row, "win_rate")] for row in results.strategies.to_dicts()]
    endings = [row for row in results.endings.to_dicts() if row["count"]]
    rows += [[f"Ending: {ENDINGS[row['ending']].lower()}", percent(row, "share")] for row in endings]
    rows.append(["Mean turns", number(results.length.row(0, named=True), "mean_turns")])
    title = f"{size['players']} players, {counted(size['games'], 'game')}"
    return [Topic(title, [], table=Table(["Measure", "Estimate (95% interval)"], rows))]
