"""The commands that pass or fail: `check` and `gate`."""

from collections.abc import Sequence
from pathlib import Path
from textwrap import shorten
from typing import Annotated, Any

import typer

from kotsim.cli import options
from kotsim.cli.options import taking
from kotsim.cli.output import print_item, print_json, print_line, print_note, print_table
from kotsim.errors import BadInput
from kotsim.files import check_writable, write_atomically
from kotsim.runner.progress import visible_progress
from kotsim.tools.gate import verdicts
from kotsim.tools.gate.change import GateRequest, Verdict, judge_change
from kotsim.tools.gate.check import CheckRequest, check
from kotsim.tools.gate.verdicts import Check, Judgement, junit
from kotsim.wording import NOTHING, counted

_WORST_FIRST = ("fail", "undecided", "pass")
_MOST_LINES, _MOST_MOVES, _LONGEST_EDIT = 3, 8, 110
"""So that a verdict fits one screen."""
Strict = Annotated[bool, typer.Option("--strict", help="Exit 1 on an undecided check too.")]
Junit = Annotated[Path | None, typer.Option("--junit", metavar="FILE", help="Also write the checks as JUnit XML.")]


@taking(GateRequest)
def gate_command(
    request: GateRequest, strict: Strict = False, junit_file: Junit = None, as_json: options.Json = False
) -> None:
    if junit_file:
        _refuse_unfit(junit_file := junit_file.expanduser(), [])
    verdict = judge_change(request, visible_progress())
    judgement, fails = verdict.judgement, verdict.judgement.stops(strict=strict)
    if junit_file:
        write_atomically(junit_file, junit(judgement, strict=strict))
    if as_json:
        print_json(verdict.summary())
    else:
        _print_verdict(verdict, fails=fails)
    if fails:
        raise typer.Exit(1)


def _print_verdict(verdict: Verdict, *, fails: bool) -> None:
    checks = verdict.judgement.checks
    broken, unclear = ([each for each in checks if each.verdict == word] for word in ("fail", "undecided"))
    reason = (
        f"it breaks {counted(len(broken), 'bound')}, or takes it further out"
        if len(broken) == 1
        else f"it breaks {len(broken)} bounds, or takes them further out"
    )
    print_line(
        f"FAIL: {reason if broken else 'a bound is undecided'}." if fails else "PASS: the change breaks no bound."
    )
    _print_some("Edited", [shorten(each, _LONGEST_EDIT) for each in verdict.edits] or ["Nothing that changes a game."])
    _print_some("Broken", [_told(each, verdict) for each in broken])
    _print_some("Too close to call without more games", [_told(each, verdict) for each in unclear])
    if verdict.moves:
        print_line()
        columns = ["What moved", "Players", "Before", "After", "Change (95% interval)", "Games"]
        print_table("", columns, [_moved(each) for each in verdict.moves[:_MOST_MOVES]])
    elif verdict.edits:
        print_line("\nNothing is shown to have moved.")
    _print_some("Old faults, which do not count against it", [_told(each, verdict) for each in verdict.old_faults])
    print_line(f"\nThe report after the change: {verdict.report}")


def _print_some(title: str, lines: Sequence[str]) -> None:
    """--json has them all."""
    if lines:
        print_line(f"\n{title}{f' (the first {_MOST_LINES} of {len(lines)})' * (len(lines) > _MOST_LINES)}:")
    for line in lines[:_MOST_LINES]:
        print_item("  ", line)


def _told(each: Check, verdict: Verdict) -> str:
    was = f", was {verdicts.amount(each, verdict.before[each.key].value)}" if each.key in verdict.before else ""
    return (
        f"{verdicts.name(each)}, {each.key.players} players: {verdicts.measured(each)} in "
        f"{counted(each.estimate.games, 'game')}{was}. The bound is {verdicts.allowed(each)}."
    )


def _moved(move: dict[str, Any]) -> list[str]:
    scale, is_rate = 100 if move["unit"] in ("%", "points") else 1, move["unit"] == "%"
    levels = [
        NOTHING if move[key] is None else f"{move[key] * scale:z.1f}{'%' * is_rate}" for key in ("before", "after")
    ]
    change, low, high = (
        NOTHING if move[key] is None else f"{move[key] * scale:+.1f}" for key in ("change", "low", "high")
    )
    return [move["measure"], str(move["players"]), *levels, f"{change} ({low} to {high})", f"{move['games']:,}"]


@taking(CheckRequest)
def check_command(
    request: CheckRequest,
    strict: Strict = False,
    junit_file: Junit = None,
    as_json: options.Json = False,
) -> None:
    if junit_file:
        junit_file = junit_file.expanduser()
        _refuse_unfit(junit_file, [request.folder, *([request.against] if request.against else [])])
    judgement = check(request)
    if junit_file:
        write_atomically(junit_file, junit(judgement, strict=strict))
    if as_json:
        rows = [each.row() for each in judgement.checks]
        print_json({"verdict": judgement.verdict, "checks": rows, "notes": judgement.notes})
    else:
        _print(judgement, strict=strict)
    if judgement.stops(strict=strict):
        raise typer.Exit(1)


def _refuse_unfit(path: Path, runs: list[Path]) -> None:
    check_writable(path, "--junit")
    if path.is_dir():
        raise BadInput(f"--junit: {path} is a folder. Name a file, such as balance.xml.")
    for run in runs:
        if path.resolve().is_relative_to(run.resolve()):
            if path.suffix != ".xml":  # so that none of the run's own files is replaced
                raise BadInput(f"--junit: {path} is in a run's folder. Name a file outside it, such as balance.xml.")
            print_note(f"Warning: the run in {run} cannot be reused or extended while {path.name} is in its folder.")


def _print(judgement: Judgement, *, strict: bool) -> None:
    checks = sorted(judgement.checks, key=lambda check: _WORST_FIRST.index(check.verdict))
    figures = (
        ["Before", "After", "Change (interval)", "Margin"] if checks[0].compared else ["Measured (interval)", "Bound"]
    )
    print_table("", ["Verdict", "Figure", "Players", *figures, "Games"], [_cells(check) for check in checks])
    print_line()
    for note in judgement.notes:
        print_line(note)
    if judgement.count("undecided"):
        outcome = "which --strict counts as a failure" if strict else "which fails only with --strict"
        print_line(f"Undecided means that the interval crosses a limit, {outcome}. More games narrow it.")
    print_line(f"{verdicts.tally(judgement)}.")


def _cells(check: Check) -> list[str]:
    levels = [verdicts.amount(check, each.value) for each in check.compared or ()]
    games = " and ".join(f"{each.games:,}" for each in check.compared or [check.estimate])
    what = [verdicts.verdict_word(check), verdicts.name(check), str(check.key.players)]
    return [*what, *levels, verdicts.measured(check), verdicts.allowed(check), games]
