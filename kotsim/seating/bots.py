"""Plain Python that turns a strategy into what the engine seats: four entries, and the memory that they share."""

from dataclasses import dataclass

from kotsim.bots import heuristic, yardsticks
from kotsim.bots.mind import Mind
from kotsim.bots.minds import new_mind
from kotsim.engine.terms import Decision
from kotsim.expert import setup as expert
from kotsim.native.jit import Entry
from kotsim.native.records import Record, address, new_record
from kotsim.plugins.entries import Plugin, load_plugin
from kotsim.plugins.seating import SeatedPlugin
from kotsim.plugins.source import check_card_ids
from kotsim.solver.compiled import perfect
from kotsim.solver.compiled.duel import Duel
from kotsim.solver.solution import solved_duel
from kotsim.study.model import Card, Rules, Strategy

_DECISIONS = {
    "expert": expert.DECISIONS,
    "heuristic": (heuristic.keep, heuristic.yields, heuristic.shop, heuristic.use),
    "random": (yardsticks.keeps_at_random, yardsticks.yields_at_random, *[yardsticks.chooses_at_random] * 2),
    "berserker": (yardsticks.keeps_smashes, yardsticks.never_yields, *[yardsticks.declines] * 2),
    "perfect": (perfect.keeps_perfectly, perfect.yields_perfectly, *[yardsticks.declines] * 2),
    "careful": (yardsticks.keeps_carefully, yardsticks.yields_carefully, *[yardsticks.declines] * 2),
}


@dataclass(frozen=True)
class Bot:
    decisions: tuple[Entry, ...]
    mind: Record
    seated: SeatedPlugin | None = None
    kept: tuple[object, ...] = ()
    """What the mind points to, and so must stay alive."""
    solved: Duel | None = None
    """The table that `perfect` plays from."""

    @property
    def mind_address(self) -> int:
        return self.seated.mind_address if self.seated else address(self.mind)


def _plugin_of(strategy: Strategy) -> Plugin | None:
    return load_plugin(strategy.plugin, strategy.plugin_file or strategy.name) if strategy.plugin else None


def checked_entries(strategy: Strategy, cards: tuple[Card, ...]) -> tuple[list[Entry], tuple[Entry, ...]]:
    """Return a strategy's entries: its plug-in's, and its bot's. Raise BadInput if the plug-in does not load."""
    plugin = _plugin_of(strategy)
    if plugin and cards:
        check_card_ids(plugin.source, plugin.names, [card.id for card in cards])
    helpers = expert.HELPERS if strategy.bot == "expert" else ()
    return list(plugin.entries.values()) if plugin else [], _DECISIONS[strategy.bot] + helpers


def decisions_of(strategy: Strategy) -> tuple[Entry, ...]:
    """Return a strategy's entries, in the order of `Decision`."""
    plugin = _plugin_of(strategy)
    own = plugin.entries if plugin else {}
    return tuple(own.get(decision, _DECISIONS[strategy.bot][decision]) for decision in Decision)


def new_bot(strategy: Strategy, rules: Rules, cards: tuple[Card, ...]) -> Bot:
    if strategy.bot == "expert":
        record, kept = expert.new_expert(strategy, rules, cards)
        return Bot(expert.DECISIONS, record, kept=kept)
    mind = new_mind(strategy, rules, cards) if strategy.bot == "heuristic" else new_record(Mind)
    solved = solved_duel(rules) if strategy.bot == "perfect" else None
    if solved is not None:
        mind.duel = address(solved)
    plugin = _plugin_of(strategy)
    seated = SeatedPlugin(plugin, _DECISIONS[strategy.bot], mind, cards) if plugin else None
    return Bot(decisions_of(strategy), mind, seated, solved=solved)
