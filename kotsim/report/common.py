"""The parts that the pages of all commands have."""

from kotsim.analysis.frames import Frames
from kotsim.report.page import Chart, Section, Topic
from kotsim.report.wording import counted, loops_caution
from kotsim.store.manifest import Manifest
from kotsim.study.model import Rules


def opening(manifest: Manifest) -> list[str]:
    size = (
        f"{counted(manifest.games, 'simulated game')} of King of Tokyo. "
        "The brackets after an estimate hold its 95% interval."
    )
    return [text for text in (manifest.study.description, size) if text]


def table_size(results: Frames, topics: list[Topic]) -> Section:
    size = results.tables.row(0, named=True)
    return Section(f"{size['players']}-players", f"{size['players']} players", topics, loops_caution(size["loops_cut"]))


def captioned(name: str, title: str, svg: bytes) -> Chart:
    return Chart(name, f"Chart: {title}, with 95% intervals. The table below has the figures.", svg)


def how_it_was_made(manifest: Manifest, seating: str, method: list[str]) -> Section:
    study, versions = manifest.study, manifest.versions
    inputs = [
        f"Strategies: {', '.join(strategy.name for strategy in study.strategies)}. {seating}",
        f"Rules changed from the printed game: {_changed_rules(study.rules)}.",
        f"Deck: {counted(sum(card.copies for card in study.cards), 'card')}. Seed: {study.seed}.",
        f"Played by kotsim {versions.kotsim}, with rules version {versions.rules} and bots version {versions.bots}. "
        "The run's manifest.json holds every input.",
    ]
    limits = (
        "An interval covers the luck of the dice and the deck, and nothing else: the figures describe these bots, "
        "not people. Of many 95% intervals, about one in twenty misses."
    )
    return Section("how-it-was-made", "How it was made", [Topic("Inputs", inputs), Topic("Method", [*method, limits])])


def _changed_rules(rules: Rules) -> str:
    changes = rules.model_dump(mode="json", exclude_defaults=True)
    return ", ".join(f"{key} = {str(value).lower()}" for key, value in changes.items()) or "none"
