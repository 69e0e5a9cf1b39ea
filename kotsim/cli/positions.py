"""`scenario` and `advise`, which start from a position in a file."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from kotsim.cli import options
from kotsim.cli.options import taking
from kotsim.cli.output import print_item, print_json, print_line, print_note, print_table
from kotsim.errors import BadInput
from kotsim.runner.progress import visible_progress
from kotsim.study.messages import listed
from kotsim.study.values import word
from kotsim.tools.advise.request import AdviceRequest, advise
from kotsim.tools.replay.story import laid_out
from kotsim.tools.scenario.verdict import Status, judge
from kotsim.wording import counted, percent

_COLUMNS = ["health", "points", "energy", "place", "poison", "shrink"]

_CHANCE = "Chance to win (95% interval)"


def scenario_command(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="Scenario files.", show_default=False)],
    as_json: options.Json = False,
) -> None:
    """Play scripted turns from a position, to see what a rule or a card does.

    A file's [expect] table is checked against the result. Several files get a line each. The exit code is the
    highest of theirs: 0 passed, 1 failed, 2 refused. docs/scenarios.md describes the file.

    \b
    Examples:
      kotsim scenario thorns.toml            the turns in plain words, and the result
      kotsim scenario thorns.toml --json     the result as one JSON object
      kotsim scenario mine/*.toml            a line for each file
    """
    raise typer.Exit(int(_play_one(files[0], as_json) if len(files) == 1 else _play_several(files, as_json)))


def _play_one(file: str, as_json: bool) -> Status:
    verdict = judge(Path(file), visible_progress().compiling, narrate=not as_json)
    if verdict.story:
        print_line("\n".join(laid_out(verdict.story)) + "\n")
    if verdict.status == Status.REFUSED:
        sys.stdout.flush()  # in a shared log, the story then comes before its fault
        raise BadInput(verdict.message)
    if as_json:
        print_json(verdict.result)
    else:
        _print_result(verdict.result)
    if verdict.status == Status.FAILED:
        (print_note if as_json else print_line)(f"Failed: {verdict.message}")
    elif not as_json:
        print_line("Passed: everything in [expect] holds." if verdict.checked else "There is no [expect] to check.")
    return verdict.status


def _play_several(files: list[str], as_json: bool) -> Status:
    rows, statuses = [], []
    for file in files:
        verdict = judge(Path(file), visible_progress().compiling)
        status, message = word(verdict.status), verdict.message.removeprefix(f"{Path(file)}: ")
        rows.append({"file": file, "status": status, "message": message})
        statuses.append(verdict.status)
        if not as_json:
            print_line(f"{status:<7} {file}: {message}" if message else f"{status:<7} {file}")
    if as_json:
        print_json({"scenarios": rows})
    else:
        print_note(", ".join(f"{statuses.count(status):,} {word(status)}" for status in Status) + ".")
    return max(statuses)


def _print_result(result: dict[str, Any]) -> None:
    rows = [
        [name, *(str(monster[column]) for column in _COLUMNS), _cards(monster)]
        for name, monster in result["monsters"].items()
    ]
    print_table("Result", ["monster", *_COLUMNS, "cards"], rows)
    print_line()
    print_line(f"Market: {', '.join(result['market']) or 'empty'}.")
    print_line(f"Draw pile: {result['draw_pile_size']}. Discard pile: {result['discard_pile_size']}.")
    if result["over"]:
        print_line(f"The game is over, won by {listed(result['winners'] or ['nobody'], 'and')}.")
    else:
        print_line(f"{result['next']} plays next.")


def _cards(monster: dict[str, Any]) -> str:
    return ", ".join(monster["cards"]) + (f" (copying {monster['mimic']})" if monster["mimic"] else "")


@taking(AdviceRequest)
def advise_command(request: AdviceRequest, as_json: options.Json = False) -> None:
    advice = advise(request, visible_progress())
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
