"""`kotsim check`."""

from pathlib import Path
from typing import Annotated

import typer

from kotsim.cli import options
from kotsim.cli.options import taking
from kotsim.cli.output import print_json, print_line, print_note, print_table
from kotsim.errors import BadInput
from kotsim.files import write_atomically
from kotsim.tools.gate import report
from kotsim.tools.gate.check import CheckRequest, check
from kotsim.tools.gate.report import junit
from kotsim.tools.gate.verdicts import Check, Judgement

_WORST_FIRST = ("fail", "undecided", "pass")


@taking(CheckRequest)
def check_command(
    request: CheckRequest,
    strict: Annotated[bool, typer.Option("--strict", help="Exit 1 on an undecided check too.")] = False,
    junit_file: Annotated[
        Path | None, typer.Option("--junit", metavar="FILE", help="Also write the checks as JUnit XML.")
    ] = None,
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
        print_line(f"Undecided means that the interval crosses a limit, {outcome}. More games or branchings narrow it.")
    print_line(f"{report.tally(judgement)}.")


def _cells(check: Check) -> list[str]:
    levels = [report.amount(check, each.value) for each in check.compared or ()]
    games = " and ".join(f"{each.games:,}" for each in check.compared or [check.estimate])
    what = [report.verdict_word(check), report.name(check), str(check.key.players)]
    return [*what, *levels, report.measured(check), report.allowed(check), games]
