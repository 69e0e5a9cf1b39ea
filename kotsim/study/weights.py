"""The numbers that steer the heuristic bot: the keys of a strategy file. Their defaults are `balanced`."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field


def _weight(default: float, low: float, high: float, step: float, unit: str, meaning: str) -> Any:
    """`step` is a change that alters play noticeably, and sets the scale on which the tuner searches."""
    return Field(default, ge=low, le=high, description=meaning, json_schema_extra={"unit": unit, "step": step})


class Weights(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    points: float = _weight(1.0, 0, 20, 0.2, "worth", "Worth of one point.")
    sprint: float = _weight(2.54, 0, 20, 0.5, "times", "Extra worth of a point near the goal.")
    smashes: float = _weight(1.31, 0, 20, 0.2, "worth", "Worth of one health taken from a sole rival.")
    crowd: float = _weight(0.96, 0, 10, 0.2, "times", "How much harm to rivals counts while there are several.")
    finishing: float = _weight(0.74, 0, 20, 0.7, "times", "Extra worth of a hit on a rival near knockout.")
    knockout: float = _weight(4.76, 0, 50, 1.0, "worth", "Worth of knocking out one of several rivals.")
    winning: float = _weight(
        25.0, 0, 500, 8.0, "worth", "Worth of dice that would win the game, while it has yet to roll them."
    )
    envy: float = _weight(2.75, 0, 20, 0.5, "times", "Extra worth of harming a rival near the goal.")
    hearts: float = _weight(0.44, 0, 20, 0.1, "worth", "Worth of one health while healthy.")
    danger: float = _weight(7.21, 0, 50, 1.0, "worth", "Extra worth of one health near knockout.")
    danger_reach: float = _weight(
        0.76, 0, 0.95, 0.05, "share", "How much of danger and finishing is left one health higher."
    )
    energy: float = _weight(1.14, 0, 20, 0.15, "worth", "Worth of rolling one energy early in the game.")
    tokyo: float = _weight(1.6, -50, 50, 0.7, "worth", "Worth of taking Tokyo, before the risk.")
    tokyo_risk: float = _weight(0.51, 0, 20, 0.3, "health", "What it expects Tokyo to cost for each rival.")

    yield_health: float = _weight(
        6.72, -100, 200, 0.7, "health", "It yields at this health or less, before what follows."
    )
    yield_per_attacker: float = _weight(
        1.09, 0, 100, 0.4, "health", "Added for each rival that attacks before its next turn."
    )
    yield_to_trap: float = _weight(
        1.91, -100, 100, 1.0, "health", "Added against an attacker near knockout, who cannot heal in Tokyo."
    )
    stay_to_win: float = _weight(3.06, -100, 100, 1.0, "health", "Taken off as it nears the goal.")
    stay_to_block: float = _weight(6.97, -100, 100, 1.0, "health", "Taken off as the attacker nears the goal.")

    thrift: float = _weight(0.81, 0, 20, 0.12, "worth", "Worth of one energy left unspent early in the game.")
    keep_cards: float = _weight(0.94, 0, 20, 0.2, "times", "How much it values a card's lasting effects.")
    patience: float = _weight(0.99, 0, 10, 0.2, "times", "How much a card counts that it must save for.")
    sweep_reserve: float = _weight(
        7.25,
        0,
        10_000,
        1.0,
        "energy",
        "Energy that a sweep must leave, unless it denies a win. At 10,000 it never sweeps.",
    )
    sweep_below: float = _weight(
        0.87, -50, 50, 0.5, "worth", "It sweeps when no card's worth beats its price by this much."
    )
