"""`kotsim solve`."""

from pathlib import Path
from typing import Annotated

import typer

from kotsim.cli import options
from kotsim.cli.output import print_json, print_line, print_note, print_table
from kotsim.store.identity import default_folder
from kotsim.tools.solve.request import claim_report_folder, load_duel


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
    study = load_duel(strategies, sets or [])
    folder = out.expanduser() if out else default_folder(study, load_duel(None, []), "solve")
    if not no_report:
        claim_report_folder(folder, overwrite)
    print_note("Solving. The first time takes longer, since compiled code and solved rules are then kept.")
    from kotsim.tools.solve.answer import perfect_yields, solve
    from kotsim.tools.solve.report import headline, loss_topics

    answer = solve(study.rules, study.strategies)
    path = None
    if not no_report:
        from kotsim.report.render import write_report
        from kotsim.tools.solve.report import solve_page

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
