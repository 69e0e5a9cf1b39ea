"""`kotsim advise`: each monster's chance to win from a position, and the best options."""

from pathlib import Path
from typing import Annotated, Any

import typer

from kotsim.cli import options
from kotsim.cli.output import print_item, print_json, print_line, print_table
from kotsim.runner.progress import visible_progress
from kotsim.study.messages import listed
from kotsim.tools.advise.request import DEFAULT_PLAYOUTS, advise
from kotsim.wording import counted, percent

_CHANCE = "Chance to win (95% interval)"


def command(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A position, in the scenario format.")],
    strategy: Annotated[
        str | None, typer.Option("--strategy", metavar="NAME", help="Who plays on, in every seat. Default: expert.")
    ] = None,
    playouts: Annotated[
        str | None,
        typer.Option("--playouts", metavar="N", help=f"Games for each option shown. Default: {DEFAULT_PLAYOUTS:,}."),
    ] = None,
    seed: options.Seed = None,
    as_json: options.Json = False,
) -> None:
    """Give each monster's chance to win from a position, and the best dice to keep or card to buy.

    The file is a scenario's position, with `dice` and `rolls_left` if the turn has begun. docs/advise.md describes it.

    \b
    Examples:
      kotsim advise position.toml
      kotsim advise position.toml --playouts 50000 --strategy balanced
    """
    advice = advise(file, strategy, playouts, seed, visible_progress())
    if as_json:
        print_json(advice)
        return
    print_item("", f"{_moment(advice)} From there, {advice['strategy']} plays every seat.")
    print_line()
    if advice["options"]:
        _print_options(advice)
    title = f"Chances after {advice['options'][0]['option']}" if advice["options"] else "Chances"
    rows = [[row["name"], percent(row, "chance"), f"{row['games']:,}"] for row in advice["monsters"]]
    print_table(title, ["Monster", _CHANCE, "Games"], rows)


def _moment(advice: dict[str, Any]) -> str:
    if not advice["dice"]:
        return f"{advice['active']} is about to play."
    return f"{advice['active']} has rolled {advice['dice']}, with {counted(advice['rolls_left'], 'roll')} left."


def _print_options(advice: dict[str, Any]) -> None:
    first, *others = advice["options"]
    rows = [
        [row["option"], percent(row, "chance"), percent(row, "difference").replace("%", ""), f"{row['games']:,}"]
        for row in advice["options"]
    ]
    title = f"The best of {advice['active']}'s {advice['options_tried']} options"
    print_table(title, ["Option", _CHANCE, "Against the first, in points", "Games"], rows)
    print_line()
    if close := [row["option"] for row in others if row["verdict"] == "undecided"]:
        pair = f"{first['option']} from {listed(close, 'or')}"
        print_item("", f"Allowing for the number of comparisons, these games cannot tell {pair}.")
    else:
        print_item("", f"The first, {first['option']}, is shown to be better than the others here.")
    if advice["own_choice"]:
        print_item("", f"Left to itself, {advice['strategy']} would {advice['own_choice']}.")
    print_line()
