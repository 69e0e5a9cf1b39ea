"""A card study's page, and what it shows to be mispriced. A bargain decides games, while a dear card goes unbought."""

from collections.abc import Mapping
from dataclasses import replace
from statistics import median_high

import polars as pl

from kotsim.experiments.cards import roles, topics
from kotsim.experiments.cards.analysis import CardValues
from kotsim.experiments.cards.plan import CARDS
from kotsim.experiments.cards.roles import gain_sentence
from kotsim.experiments.cards.study import MEASURER
from kotsim.experiments.cards.topics import exchange_table, flags, rarity, settling, tally, values_table
from kotsim.experiments.rebalance.plan import REBALANCE
from kotsim.messages import listed
from kotsim.report.commands import study_command
from kotsim.report.layout import answers, description, heading
from kotsim.report.page import Finding, Page, Section, Table, Topic, ranked
from kotsim.report.provenance import how_it_was_made
from kotsim.store.manifest import Manifest
from kotsim.study.model import Study
from kotsim.study.players import played_by
from kotsim.wording import counted, loops_caution, points

_DETAILS = (
    topics.prices_topic,
    topics.effects_topic,
    topics.curves_topic,
    topics.offers_topic,
    topics.strategies_topic,
    topics.exchange_topic,
    topics.undecided_topic,
    topics.handling_topic,
    topics.pairing_topic,
)
_SEATING = "In each game, the offers to one random seat are measured."
METHOD = [
    roles.METHOD,
    "A card's effect is that of buying it at the first chance, and its fair price is the one at which that breaks "
    "even. Where expert plays, the luck of its dice is subtracted from each result, which narrows the intervals and "
    "adds no bias.",
]

_MOST_NAMED, _MOST_PRICED = 4, 3
_DEAD_WEIGHT, _MOST_DEAD_WEIGHT = 0.01, 0.11
"""As parts of a fair share: what a dead card ranks as, and all of them together, which is below a dominant one."""
_MORE_BRANCHINGS = 10_000
"""The fewest that are suggested when no card has a verdict. They give an effect to about a point."""
MEANINGS = {
    **roles.MEANINGS,
    "Effect": "The points of win rate gained by buying the card at the first chance, against passing it up.",
    "Fair price": "The price, in energy, at which buying the card wins as often as passing it up.",
    "Gift": "What the monster was given.",
    "Group": "The offers, strategy or table size to which the row is limited.",
    "More needed": "About how many more games would give a verdict.",
    "Price": "The card's price in this study, in energy.",
    "Taken": "How often the strategy, left to itself, bought the card in the turn of the offer.",
    "Used": "Times that the card's ability came into play. As a percentage, the purchases after which it did.",
    "Verdict": "Underpriced, overpriced or fair: the effect is clearly above, below or within the margin.",
    "Points gained": "The rise in the chance to win.",
}


def page(manifest: Manifest, results: CardValues) -> Page:
    study, who = manifest.study, played_by(manifest.study.strategies)
    details = [
        replace(topic, title=f"{topic.title}, {here.players} players", is_detail=True)
        for make in _DETAILS
        for here in results.by_table_size()
        if (topic := make(here))
    ]
    details += [replace(topic, is_detail=True) for topic in [topics.table_sizes_topic(results)] if topic]
    main = [roles.cards_topic(results, study.cards, who), *filter(None, [roles.gains_topic(results)])]
    sections = [
        Section("cards", "Cards", [*main, *details], loops_caution(int(results.tables["loops_cut"].sum()))),
        how_it_was_made(manifest, CARDS, _SEATING, METHOD),
    ]
    findings = card_findings(manifest, results, dict.fromkeys(study.players, study))
    sure = f"Bots played these games, not people. {sureness(results, who)}"
    first = answers(findings, "No card is shown to be dominant, or dead.", sure)
    return Page(heading("Card values", study), description(study), sections, findings, answers=first)


def sureness(results: CardValues, who: str) -> str:
    reach = ((results.cards["gain_high"] - results.cards["gain_low"]) * 50).drop_nulls().to_list()
    known = f", and most gains are good to \N{PLUS-MINUS SIGN}{median_high(reach):.1f} points" if reach else ""
    return f'The bot "{who}" measured the cards in {counted(int(results.tables["games"].sum()), "game")}{known}.'


def card_findings(manifest: Manifest, results: CardValues, studies: Mapping[int, Study]) -> list[Finding]:
    """`studies` are those that the results come from, by table size. A study without gains tells of its bargains."""
    names = {size: played_by(study.strategies) for size, study in studies.items()}
    cards = roles.with_weakness(results).with_columns(
        played_by=pl.col("players").replace_strict(names, return_dtype=pl.String)
    )
    dominant = cards.filter(role="dominant")
    dead = cards.filter("is_weak", role="dead")
    bargains = cards.filter(pl.col("role") != "sound", verdict="underpriced").join(dominant, on="card", how="anti")
    found = ((_dominant, dominant), (_dead, dead), (_bargain, bargains.clear() if len(dominant) else bargains))
    return ranked(tell(manifest, rows) for tell, rows in found if len(rows)) or [_nothing_shown(manifest, results)]


def _others(rows: pl.DataFrame, word: str) -> str:
    """Name the cards but the first."""
    names = rows.unique("card", maintain_order=True)["name"].to_list()[1:]
    rest = [counted(len(names) - _MOST_NAMED, "more card")] if len(names) > _MOST_NAMED + 1 else names[_MOST_NAMED:]
    return f" Also {word}: {listed([*names[:_MOST_NAMED], *rest], 'and')}." if names else ""


def _fault(rows: pl.DataFrame, word: str) -> str:
    count = rows["card"].n_unique()
    return f"{counted(count, 'card')} {'is' if count == 1 else 'are'} {word}"


def _repriced(manifest: Manifest, finding: Finding, rows: pl.DataFrame) -> Finding:
    """The suggestion has its own size, and is played by `expert` unless the study has a network of its own."""
    is_trained = manifest.study.has_expert and played_by(manifest.study.strategies) != MEASURER
    usual = "branchings", "precision", "trunk_games", "measure", *(() if is_trained else ["--strategies"])
    cards = rows["card"].unique(maintain_order=True).to_list()
    named = [word for card in cards for word in ("--card", card)] * (len(cards) <= _MOST_PRICED)
    command = study_command(manifest, REBALANCE, *named, but=usual)
    return replace(finding, command=command, purpose="Find a sound price" if named else "Reprice the deck")


def _dominant(manifest: Manifest, rows: pl.DataFrame) -> Finding:
    rows = rows.sort(pl.col("gain") * pl.col("players"), "card", descending=[True, False])
    row = rows.row(0, named=True)
    text = f"{row['name']} is dominant with {row['players']} players: too strong for its price. "
    text += gain_sentence(row) + _others(rows, "dominant")
    words = {
        "fault": _fault(rows, "too strong at some table size" if len(manifest.study.players) > 1 else "too strong"),
        "remedy": "make the strongest cards dearer",
    }
    return _repriced(manifest, Finding(text, row["gain"], roles.GAINS, **words), rows)


def _dead(manifest: Manifest, rows: pl.DataFrame) -> Finding:
    """Name first the card that is least worth buying, of those that are dead at the most table sizes."""
    rows = rows.sort(-pl.len().over("card").cast(int), "worth_buying", "card")
    row = rows.row(0, named=True)
    text = f"{row['name']} is dead with {row['players']} players: hardly ever worth buying. "
    text += gain_sentence(row) + _others(rows, "dead")
    importance = min(_DEAD_WEIGHT * rows["card"].n_unique(), _MOST_DEAD_WEIGHT) / row["players"]
    words = {"fault": _fault(rows, "hardly ever worth buying"), "remedy": "make the weakest cards cheaper or better"}
    return _repriced(manifest, Finding(text, importance, roles.GAINS, **words), rows)


def _bargain(manifest: Manifest, rows: pl.DataFrame) -> Finding:
    rows = rows.sort("effect", "card", descending=[True, False])
    row = rows.row(0, named=True)
    text = (
        f"{row['name']} is underpriced with {row['players']} players. Buying it for {row['cost']} adds "
        f"{points(row, 'effect')} to the chance to win, in {counted(row['games'], 'game')} between "
        f"{row['played_by']} bots.{_others(rows, 'underpriced')}"
    )
    importance = min(row["effect"], _DEAD_WEIGHT / row["players"]) if row["gain"] is not None else row["effect"]
    words = {
        "fault": _fault(rows, "a bargain" if rows["card"].n_unique() == 1 else "bargains"),
        "remedy": "make the bargains dearer",
    }
    return _repriced(manifest, Finding(text, importance, roles.GAINS * (row["gain"] is not None), **words), rows)


def _nothing_shown(manifest: Manifest, results: CardValues) -> Finding:
    undecided = results.cards.filter(verdict="undecided")
    for key in ("role", "verdict"):
        if (results.cards[key] != "undecided").any():
            tally = listed(
                [f"{count} {word}" for word, count in results.cards[key].value_counts().sort(key).rows()], "and"
            )
            return Finding(f"No card is shown to be dominant, or dead. The {key}s are {tally}.", 0.0)
    most = max(undecided["games"].to_list())
    command = study_command(manifest, CARDS, "--branchings", str(max(10 * most, _MORE_BRANCHINGS)))
    sentence = f"Nothing can be told yet about card prices: no card has a verdict after {counted(most, 'game')}."
    return Finding(sentence, 0.0, command=command, purpose="Measure more")


def headlines(results: CardValues) -> list[Topic]:
    size = results.tables.row(0, named=True)
    title = f"Card values, {size['players']} players, {counted(size['games'], 'game')}"
    notes = [tally(results), *rarity(results), *settling(results.cards), *flags(results.cards)]
    table = values_table(results.cards)
    if results.cards["games"].n_unique() == 1:  # a terminal has little room for a column that never changes
        title += f", {counted(results.cards['games'][0], 'offer')} a card"
        table = Table(table.columns[:-1], [row[:-1] for row in table.rows])
    topics = [Topic(title, notes, table=table)]
    if roles.has_gains(results.cards):
        heading = f"Gains and roles, {size['players']} players"
        topics.insert(0, Topic(heading, [roles.roles_tally(results)], table=roles.roles_table(results.cards)))
    if not results.exchange.is_empty():
        topics.append(Topic("Exchange rates", [], table=exchange_table(results.exchange)))
    return topics
