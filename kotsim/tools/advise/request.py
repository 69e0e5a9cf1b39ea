"""From a file and options to advice. The engine is loaded only once they have been accepted."""

from pathlib import Path
from typing import Annotated, Any

from kotsim.runner.progress import Progress
from kotsim.study.deck import Deck
from kotsim.study.load import load_study, study_warnings
from kotsim.study.messages import Where
from kotsim.study.model import Strategy
from kotsim.study.request import (
    Option,
    Request,
    Seed,
)
from kotsim.study.rules import check_perfect_seats
from kotsim.study.strategy import load_strategies
from kotsim.study.values import Whole
from kotsim.tools.advise.position import load_situation, written
from kotsim.tools.scenario.file import Scenario

DEFAULT_PLAYOUTS = 5_000
MAX_PLAYOUTS = 1_000_000


class AdviceRequest(Request):
    """Give each monster's chance to win from a position, and the best dice to keep or card to buy.

    The file is a scenario's position, with `dice` and `rolls_left` if the turn has begun. docs/advise.md describes it.

    \b
    Examples:
      kotsim advise position.toml
      kotsim advise position.toml --playouts 50000 --strategy balanced
    """

    file: Annotated[Path, Option("FILE", None, "A position, in the scenario format.")]
    strategy: Annotated[str | None, Option("--strategy", "NAME", "Who plays on, in every seat. Default: expert.")] = (
        None
    )
    playouts: Annotated[
        int | None,
        Whole(2, MAX_PLAYOUTS),
        Option("--playouts", "N", f"Games for each option shown. Default: {DEFAULT_PLAYOUTS:,}."),
    ] = None
    seed: Seed = None


def advise(request: AdviceRequest, progress: Progress) -> dict[str, Any]:
    """Return what `--json` prints."""
    situation, seed = load_situation(request.file), 1 if request.seed is None else request.seed
    scenario = situation.scenario
    (player,) = load_strategies(
        [request.strategy or "expert"], Path(), Where.option("--strategy"), Deck.of(scenario.cards)
    )
    _check_player(scenario, player, progress)
    if scenario.turns:
        progress.note("The file's [[turns]] are not played. The advice is for the position before them.")

    from kotsim.tools.advise.board import Board, weigh

    board = Board(situation, player, seed, progress.compiling)
    board.check_dice(Where(str(request.file)))
    weighed = weigh(board, request.playouts or DEFAULT_PLAYOUTS)
    return {
        "active": scenario.monsters[scenario.active].name,
        "dice": written(situation.dice) or None,
        "rolls_left": situation.rolls_left if situation.dice else None,
        "strategy": player.name,
        "seed": seed,
        "games": board.played,
        **weighed,
    }


def _check_player(scenario: Scenario, player: Strategy, progress: Progress) -> None:
    """Refuse a strategy, or warn of it, as a study of the same game would."""
    players = (len(scenario.monsters),)
    game = {"players": players, "strategies": (player,), "rules": scenario.rules, "cards": scenario.cards}
    study = load_study(None).model_copy(update=game)
    if player.kind.needs_solver and (players != (2,) or any(card.copies for card in scenario.cards)):
        raise Where.option("--strategy").refuse(f'{player.name} needs a position of two monsters, with deck = "none".')
    check_perfect_seats(study, Where.option("--strategy"))
    for warning in study_warnings(study):
        progress.warn(warning)
