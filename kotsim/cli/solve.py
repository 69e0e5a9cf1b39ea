"""`kotsim solve`."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from kotsim.cli import options
from kotsim.cli.output import print_json, print_line, print_note, print_table
from kotsim.errors import BadInput
from kotsim.store.files import CHARTS, MANIFEST, REPORT_FILES, SUMMARY
from kotsim.store.folder import refuse_file_in_the_way
from kotsim.store.places import default_folder
from kotsim.study.load import load_study
from kotsim.study.messages import shown
from kotsim.study.model import Study
from kotsim.study.options import SET, table_of_sets
from kotsim.study.solvable import check_duel

_DUEL = ["players=2", "deck=none"]


def command(
    strategies: Annotated[
        str | None,
        typer.Option("--strategies", metavar="A,B", help="The first seat and the second. Default: perfect,perfect."),
    ] = None,
    sets: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Change a rule, such as rules.rolls=4. Repeatable."),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option("--out", metavar="DIR", help="Where to write the report. Default: reports/duel-solve."),
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace a report that solve did not write.")] = False,
    no_report: Annotated[bool, typer.Option("--no-report", help="Only print the result.")] = False,
    as_json: options.Json = False,
) -> None:
    """Solve the two-player game without cards exactly, and show where a strategy falls short of perfect.

    \b
    Examples:
      kotsim solve
      kotsim solve --set rules.start_points=0,1
      kotsim solve --strategies balanced,perfect
    """
    study = _study(strategies, sets or [])
    folder = out.expanduser() if out else default_folder(study, _study(None, []), "solve")
    if not no_report:
        _claim(folder, overwrite)
    print_note("Solving. The first time takes longer, since compiled code and solved rules are then kept.")
    from kotsim.duel.answer import perfect_yields, solve
    from kotsim.report.solve_text import headline, loss_topics

    answer = solve(study.rules, study.strategies)
    path = None
    if not no_report:
        from kotsim.report.solve_page import solve_page
        from kotsim.report.write import write_report

        path = write_report(folder, solve_page(answer, perfect_yields(study.rules)), answer.summary())
    if as_json:
        print_json(answer.summary() | {"out": path and str(folder)})
        return
    print_line(" ".join([headline(answer), *answer.notes]))
    for topic in loss_topics(answer):
        if topic.table:
            print_line()
            print_table(topic.title, topic.table.columns, topic.table.rows)
        for paragraph in topic.paragraphs:
            print_line(paragraph)
    if path:
        print_line(f"\nReport: {path}")


def _study(strategies: str | None, sets: list[str]) -> Study:
    if strategies is None and "strategies" not in table_of_sets(sets):
        check_duel(load_study("duel", sets=[*_DUEL, *sets]), "solve", SET)  # so that a refusal blames --set
        strategies = "perfect"
    study = load_study("duel", strategies=strategies, sets=[*_DUEL, *sets])
    check_duel(study, "solve", SET)
    if len(study.strategies) > 2:
        raise BadInput(f"--strategies: a duel has two seats, and this lists {len(study.strategies)} strategies.")
    for strategy in study.strategies:
        if strategy.bot == "random" and not strategy.plugin:
            raise BadInput(
                f"--strategies: the choices of {shown(strategy.name)} depend on luck, so it has no exact result here."
                " Simulate it: kotsim run duel --set deck=none --strategies A,B"
            )
    return study.model_copy(update={"strategies": (study.strategies * 2)[:2]})


def _claim(folder: Path, overwrite: bool) -> None:
    """Refuse a folder in which the report would replace anything but an earlier one of `solve`."""
    refuse_file_in_the_way(folder)
    if (folder / MANIFEST).exists():
        raise BadInput(f"--out: {folder} holds a stored run. Choose another --out.")
    with suppress(OSError, ValueError, AttributeError):
        if json.loads((folder / SUMMARY).read_bytes()).get("command") == "solve":
            return
    taken = [name for name in (*REPORT_FILES, CHARTS) if (folder / name).exists()]
    if taken and not overwrite:
        raise BadInput(f"--out: {folder} already holds {taken[0]}. Choose another --out, or pass --overwrite.")
