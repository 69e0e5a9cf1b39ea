"""Wording a strategy's illegal choice, or its plug-in's failure."""

from kotsim.engine.hands import faces_in
from kotsim.engine.state import Fault
from kotsim.engine.terms import Decision
from kotsim.plugins.seating import SeatedPlugin
from kotsim.study.values import word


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
