"""Wording a strategy's illegal choice."""

from kotsim.engine.hands import faces_in
from kotsim.engine.state import Fault
from kotsim.engine.terms import Decision
from kotsim.study.values import word


def describe_fault(fault: Fault, strategy: str, game: int) -> str:
    decision = Decision(fault.decision)
    return (
        f"The strategy {strategy} made an illegal choice in game {game}, turn {fault.turn}, seat {fault.seat}: "
        f"its decision `{word(decision)}` {_problem(fault, decision)}."
    )


def _problem(fault: Fault, decision: Decision) -> str:
    if decision == Decision.KEEP:
        return f"returned dice that are not among those showing ({' '.join(map(word, faces_in(fault.dice)))})"
    if decision == Decision.YIELDS:
        return f"returned {fault.answer}, and must return True or False"
    return f"returned {fault.answer}, and must return an option from 0 to {fault.option_count - 1}, or -1 to pass"
