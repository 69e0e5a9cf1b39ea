"""`kotsim replay`."""

from typing import Annotated

import typer

from kotsim.cli import options
from kotsim.cli.output import print_json, print_line
from kotsim.runner.progress import visible_progress
from kotsim.study.messages import listed
from kotsim.tools.replay.find import find_game
from kotsim.tools.replay.story import laid_out

_GAME_HELP = "A value of the tables' `game` column, or the game's index from 0 if only one game has it."


def command(
    folder: options.RunFolder,
    game: Annotated[int, typer.Argument(metavar="GAME", help=_GAME_HELP, show_default=False)],
    as_json: options.Json = False,
) -> None:
    """Tell one game of a stored run in plain words, by playing it again.

    The game is checked against its stored rows, and refused if it would come out differently.

    \b
    Examples:
      kotsim replay reports/base 17
      kotsim replay reports/all-tables 50000000017    the game of index 17 with five players
      kotsim replay reports/base 17 --json
    """
    stored = find_game(folder, game)
    from kotsim.tools.replay.verify import play_again

    replay = play_again(stored, visible_progress().compiling)
    if as_json:
        print_json(vars(replay) | {"story": [line._asdict() for line in replay.story]})
        return
    lineup = [f"{row['strategy']} in seat {row['seat']}" for row in replay.seats]
    print_line(f"Game {replay.game}: {listed(lineup, 'and')}.\n")
    for line in laid_out(replay.story):
        print_line(line)
