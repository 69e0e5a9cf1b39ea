"""Plain Python that turns a strategy into what the engine seats: four entries, and the memory that they share."""

from dataclasses import dataclass

from kotsim.engine.hands import faces_in
from kotsim.engine.state import Fault
from kotsim.engine.terms import Decision
from kotsim.native.jit import Entry
from kotsim.native.records import Record, address, new_record
from kotsim.players import yardsticks
from kotsim.players.expert import setup as expert
from kotsim.players.heuristic import decisions as heuristic
from kotsim.players.heuristic.setup import new_bot_state
from kotsim.players.heuristic.state import BotState
from kotsim.players.plugins.entries import Plugin, SeatedPlugin, load_plugin
from kotsim.players.plugins.source import check_card_ids
from kotsim.solver import value_iteration
from kotsim.solver.duel import Duel
from kotsim.solver.solution import solved_duel
from kotsim.study.model import Card, Rules, Strategy
from kotsim.study.values import word

_DECISIONS = {
    "expert": expert.DECISIONS,
    "heuristic": (heuristic.keep, heuristic.yields, heuristic.shop, heuristic.use),
    "random": (yardsticks.keeps_at_random, yardsticks.yields_at_random, *[yardsticks.chooses_at_random] * 2),
    "berserker": (yardsticks.keeps_smashes, yardsticks.never_yields, *[yardsticks.declines] * 2),
    "perfect": (value_iteration.keeps_perfectly, value_iteration.yields_perfectly, *[yardsticks.declines] * 2),
    "careful": (yardsticks.keeps_carefully, yardsticks.yields_carefully, *[yardsticks.declines] * 2),
}


@dataclass(frozen=True)
class Bot:
    decisions: tuple[Entry, ...]
    bot_state: Record
    seated: SeatedPlugin | None = None
    kept: tuple[object, ...] = ()
    """What the mind points to, and so must stay alive."""
    solved: Duel | None = None
    """The table that `perfect` plays from."""

    @property
    def state_address(self) -> int:
        return self.seated.state_address if self.seated else address(self.bot_state)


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
    mind = new_bot_state(strategy, rules, cards) if strategy.bot == "heuristic" else new_record(BotState)
    solved = solved_duel(rules) if strategy.bot == "perfect" else None
    if solved is not None:
        mind.duel = address(solved)
    plugin = _plugin_of(strategy)
    seated = SeatedPlugin(plugin, _DECISIONS[strategy.bot], mind, cards) if plugin else None
    return Bot(decisions_of(strategy), mind, seated, solved=solved)


def describe_fault(fault: Fault, strategy: str, game: int | None, seated: SeatedPlugin | None) -> str:
    """`game` is None for a question from the solver."""
    when = "when the solver asked it" if game is None else f"in game {game}, turn {fault.turn}"
    decision = Decision(fault.decision)
    place = failure = quote = ""
    if seated and decision in seated.plugin.entries:
        failure, line = seated.blame(decision)
        place, quote = f"{seated.plugin.source.place(line)}: ", seated.plugin.source.quote(line)
    return (
        f"{place}The strategy {strategy} {'failed' if failure else 'made an illegal choice'} "
        f"{when}, seat {fault.seat}: "
        f"its decision `{word(decision)}` {failure or _problem(fault, decision)}.{quote}"
    )


def _problem(fault: Fault, decision: Decision) -> str:
    if decision == Decision.KEEP:
        return f"returned dice that are not among those showing ({' '.join(map(word, faces_in(fault.dice)))})"
    if decision == Decision.YIELDS:
        return f"returned {fault.answer}, and must return True or False"
    return f"returned {fault.answer}, and must return an option from 0 to {fault.option_count - 1}, or -1 to pass"
