"""`solve` and `odds`, whose answers are exact."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from kotsim.cli import options
from kotsim.cli.options import taking
from kotsim.cli.output import print_json, print_line, print_table
from kotsim.runner.progress import visible_progress
from kotsim.tools.odds import OddsRequest, work_out
from kotsim.tools.solve.request import SolveRequest, solve_request
from kotsim.wording import counted

if TYPE_CHECKING:
    from kotsim.solver.odds import Goal


@taking(SolveRequest)
def solve_command(
    request: SolveRequest,
    no_report: Annotated[bool, typer.Option("--no-report", help="Only print the result.")] = False,
    as_json: options.Json = False,
) -> None:
    answer, path = solve_request(request, visible_progress(), with_report=not no_report)

    from kotsim.tools.solve.text import headline, loss_topics

    if as_json:
        print_json(answer.summary() | {"out": path and str(path.parent)})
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


@taking(OddsRequest)
def odds_command(request: OddsRequest, as_json: options.Json = False) -> None:
    goal, result = work_out(request)
    if as_json:
        print_json(result)
    else:
        _print_odds(goal, result)


def _chance(chance: float) -> str:
    return f"{chance:.4%}" if chance >= 1e-6 or not chance else "below 0.0001%"


def _print_odds(goal: "Goal", result: dict[str, Any]) -> None:
    figure = _chance if goal.is_pattern else "{:.6f}".format
    heading = "Chance" if goal.is_pattern else "Expected"
    if result["hand"]:
        start = f"From {' '.join(result['hand'])}, with {counted(result['rolls'] - 1, 'roll')} to come"
    else:
        start = f"With {counted(result['dice'], 'die', 'dice')} and {counted(result['rolls'], 'roll')}"
    measure = "chance of" if goal.is_pattern else "average of"
    print_line(f"{start}, the best {measure} {goal.meaning} is {figure(result['expected'])}.")
    if len(result["keeps"]) > 1:
        print_line()
        rows = [[row["keep"] or "nothing", figure(row["expected"])] for row in result["keeps"]]
        print_table("The best keeps", ["Keep", heading], rows)
    if not goal.is_pattern and len(result["at_least"]) > 1:
        rows = [[str(number), _chance(chance)] for number, chance in enumerate(result["at_least"])]
        for row, kept, chance in zip(rows, result["keep_for_at_least"] or (), result["at_least"], strict=False):
            row.append((" ".join(kept) or "nothing") if chance else "")
        print_line()
        print_table("If you play for one number", ["At least", "Chance", "Keep"][: len(rows[0])], rows[1:])
