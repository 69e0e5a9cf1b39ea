"""The section that ends a page: the inputs, how they differ from the printed game, and the method."""

from kotsim.report.commands import Command, card_changes, own_files, reproduce_command
from kotsim.report.page import Section, Table, Topic
from kotsim.store.manifest import Manifest
from kotsim.study.evolutions import power_up_table, printed_evolutions
from kotsim.study.load import DEFAULT_STUDY, load_study
from kotsim.study.messages import listed
from kotsim.study.model import Card, Rules, Study, monster_name
from kotsim.study.rules import rules_table
from kotsim.study.syntax import written
from kotsim.wording import counted


def how_it_was_made(manifest: Manifest, command: Command, seating: str, method: list[str]) -> Section:
    study, versions = manifest.study, manifest.versions
    inputs = [
        f"Strategies: {', '.join(strategy.name for strategy in study.strategies)}. {seating}",
        f"Deck: {counted(sum(card.copies for card in study.cards), 'card')}. Seed: {study.seed}.",
        f"Played by kotsim {versions.kotsim}, with rules version {versions.rules}, bots version {versions.bots} "
        f"and format {versions.format}. "
        "The run's manifest.json holds every input.",
    ]
    limits = (
        "An interval covers the luck of the dice and the deck, and nothing else: the figures describe these bots, "
        "not people. Of many 95% intervals, about one in twenty misses."
    )
    topics = [
        Topic("Inputs", inputs),
        *_differences(study),
        _reproduction(manifest, command),
        Topic("Method", [*method, limits]),
    ]
    return Section("how-it-was-made", "How it was made", topics)


def _changed_rules(rules: Rules) -> list[list[str]]:
    printed, played = rules_table(Rules()), rules_table(rules)
    return [[key, written(printed[key]), written(value)] for key, value in played.items() if value != printed[key]]


def _changed_cards(study: Study) -> list[list[str]]:
    printed = {card.id: card for card in load_study(DEFAULT_STUDY).cards}
    played = {card.id: card for card in study.cards if card.copies}
    rows = [[card.name, change] for card in played.values() if (change := _card_change(card, printed.get(card.id)))]
    return rows + [[card.name, "Left out."] for card in printed.values() if card.id not in played]


def _card_change(card: Card, printed: Card | None) -> str:
    if printed is None:
        return f"New {card.kind} card, cost {card.cost}, copies {card.copies}. {card.text}".strip()
    changes = card_changes(card, printed)
    plain = [
        f"{key.capitalize()} {new}, was {getattr(printed, key)}." for key, new in changes.items() if key != "effects"
    ]
    return " ".join(plain + [f"Now: {card.text}"] * ("effects" in changes))


def rules_topic(rules: Rules) -> Topic:
    rows = _changed_rules(rules)
    note = f"Rules changed from the printed game: {len(rows) or 'none'}."
    return Topic("Changed rules", [note], table=Table(["Rule", "Printed", "Study"], rows) if rows else None)


def _differences(study: Study) -> list[Topic]:
    has_deck = any(card.copies for card in study.cards)
    cards = _changed_cards(study) if has_deck else []
    cards_note = f"Cards changed from the printed game: {len(cards) or 'none'}." if has_deck else "There is no deck."
    return [
        rules_topic(study.rules),
        Topic("Changed cards", [cards_note], table=Table(["Card", "Change"], cards) if cards else None),
        *([_power_up(study.rules)] if study.rules.evolutions else []),
    ]


def _power_up(rules: Rules) -> Topic:
    printed, played = printed_evolutions(), {each.id: each for each in rules.evolutions}
    rows = [
        [played[key].name, f"Now, for {monster_name(played[key].monster)}: {played[key].text}"]
        if key in played
        else [printed[key].name, "Left out."]
        for key in power_up_table(rules.evolutions).get("evolutions", {})
    ]
    note = (
        f"The roster has {listed(map(monster_name, rules.roster), 'and')}. "
        f"Evolutions changed from the printed ones: {len(rows) or 'none'}."
    )
    return Topic("Power Up!", [note], table=Table(["Card", "Change"], rows) if rows else None)


def _reproduction(manifest: Manifest, command: Command) -> Topic:
    text = "This command plays the same games."
    if files := own_files(manifest.study):
        text += (
            f" Like the other commands here, it needs {', '.join(files)} in the current folder. If an option chose "
            "your deck or strategies, give it again. manifest.json holds their text."
        )
    return Topic("Playing it again", [text], command=reproduce_command(manifest, command))
