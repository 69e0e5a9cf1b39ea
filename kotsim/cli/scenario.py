"""`kotsim scenario`: play scripted turns from a position, and check what comes of them."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from kotsim.cli import options
from kotsim.cli.output import print_json, print_line, print_note, print_table
from kotsim.errors import BadInput
from kotsim.runner.progress import visible_progress
from kotsim.study.messages import listed
from kotsim.study.values import word
from kotsim.tools.replay.story import laid_out
from kotsim.tools.scenario.verdict import Status, judge

_COLUMNS = ["health", "points", "energy", "place", "poison", "shrink"]


def command(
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
