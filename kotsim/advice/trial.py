"""Finding the best options. docs/advise.md explains the method."""

from itertools import combinations
from typing import Any

from kotsim.advice.board import Board
from kotsim.advice.options import Option, keeps, purchases
from kotsim.analysis.deals import Integers, Moments, signs
from kotsim.analysis.intervals import Estimate
from kotsim.analysis.paired import Paired
from kotsim.limits import WHOLE_WIN

Row = dict[str, Any]

FINALISTS = 5
_ROUND_BUDGET = 2
"""What a round of screening plays in all, as a multiple of one finalist's playouts."""
_FEWEST_SCREENED = 16
"""Playouts of an option in one round, however few were asked for."""


def weigh(board: Board, playouts: int) -> dict[str, Any]:
    """Return the rows of `monsters` and `options`. Those rest on playouts from 0, and screening on later ones."""
    scenario = board.situation.scenario
    options = _options(board, playouts)
    kept = board.own_keep() if board.situation.rolls_left else None
    own = next((option for option in options if option.kept == kept), None)
    finalists = _screened(board, options, own, playouts) or [Option("", board.situation.dice)]
    wins = [(option, board.play(option, 0, playouts)[0]) for option in finalists]
    wins.sort(key=lambda pair: (-pair[1][scenario.active].sum(), -len(pair[0].kept)))
    best = wins[0][1]
    return {
        "own_choice": own.text if own else None,
        "options_tried": len(options),
        "monsters": [{"name": each.name, **_chance(best[seat])} for seat, each in enumerate(scenario.monsters)],
        "options": _option_rows([(option, won[scenario.active]) for option, won in wins]) if options else [],
    }


def _options(board: Board, playouts: int) -> list[Option]:
    situation = board.situation
    if not situation.dice or situation.rolls_left:
        return keeps(situation.dice) if situation.dice else []
    trials = max(playouts // FINALISTS, _FEWEST_SCREENED)
    allowed = [option for option in purchases(situation) if board.play(option, playouts, trials)[1]]
    return allowed if len(allowed) > 1 else []


def _screened(board: Board, options: list[Option], own: Option | None, playouts: int) -> list[Option]:
    """Drop the worse half, round by round, but never the strategy's own choice. A tie goes to the larger keep."""
    active, first = board.situation.scenario.active, playouts
    totals = dict.fromkeys(options, 0)
    while len(options) > FINALISTS:
        count = max(_ROUND_BUDGET * playouts // len(options), _FEWEST_SCREENED)
        for option in options:
            totals[option] += int(board.play(option, first, count)[0][active].sum())
        first += count
        ranked = sorted(options, key=lambda option: (option != own, -totals[option], -len(option.kept)))
        options = ranked[: max(len(options) // 2, FINALISTS)]
    return options


def _chance(wins: Integers) -> Row:
    return dict(zip(("chance", "low", "high", "games"), Moments.of(wins).rate(WHOLE_WIN, len(wins)), strict=True))


def _option_rows(ranked: list[tuple[Option, Integers]]) -> list[Row]:
    """Any finalist might have come first, so the verdicts allow for every pair. Those with the first are first."""
    shown = signs([Moments.of(other - one) for (_, one), (_, other) in combinations(ranked, 2)])
    rows = []
    for place, (option, wins) in enumerate(ranked):
        paired = Paired(WHOLE_WIN, is_share=True)
        paired.add(ranked[0][1], wins)
        gap = paired.difference() if place else Estimate(None, None, None, 0)
        rows.append(
            {"option": option.text, **_chance(wins)}
            | dict(zip(("difference", "difference_low", "difference_high"), gap[:3], strict=True))
            | {"verdict": "first" if not place else "worse" if shown[place - 1] else "undecided"}
        )
    return rows
