"""`kotsim odds`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from kotsim.cli import options
from kotsim.cli.output import print_json, print_line, print_table
from kotsim.limits import MAX_ROLLS, MAX_SOLVED_DICE
from kotsim.study.dice import read_faces
from kotsim.study.messages import Where
from kotsim.study.model import Rules
from kotsim.study.options import SET, table_of_sets
from kotsim.study.rules import edit_rules
from kotsim.study.tables import read_option
from kotsim.study.values import Whole, word
from kotsim.study.vocabulary import Face
from kotsim.wording import counted

if TYPE_CHECKING:
    from kotsim.solver.odds import Goal

_DICE_RULES = {"dice", "rolls", "faces", "triple_score"}


def command(
    goal: Annotated[
        str,
        typer.Argument(
            metavar="GOAL",
            help='points, smash, energy, heart, 1, 2, 3, faces, all-faces, triple, or dice such as "1 2 3".',
        ),
    ],
    dice: Annotated[str | None, typer.Option("--dice", metavar="N", help="From 1 to 9. Default: 6.")] = None,
    rolls: Annotated[
        str | None, typer.Option("--rolls", metavar="N", help="Rolls in all, counting that of --hand. Default: 3.")
    ] = None,
    hand: Annotated[
        str | None, typer.Option("--hand", metavar="DICE", help='The dice showing, such as "1 1 3 H E S".')
    ] = None,
    sets: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change rules.faces or rules.triple_score.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Work out the exact odds of a goal, with the best dice to keep.

    \b
    Examples:
      kotsim odds smash
      kotsim odds points --hand "1 1 1 1 3 3"
      kotsim odds "1 1 1" --dice 7 --rolls 4
    """
    from kotsim.solver.odds import odds, read_goal

    aim = read_goal(goal)
    changes = _changed_rules(sets or [])
    rules = edit_rules(Rules(), changes, SET / "rules")
    faces = () if hand is None else _read_hand(hand, rules)
    usual = rules.dice if "dice" in changes else len(faces) or rules.dice
    count = read_option("--dice", Whole(1, MAX_SOLVED_DICE), usual if dice is None else dice)
    if faces and len(faces) != count:
        raise Where.option("--hand").refuse(f"it has {len(faces)} dice, and --dice says {count}. Give every die.")
    changes = {"dice": count, "rolls": read_option("--rolls", Whole(1, MAX_ROLLS), rolls, rules.rolls)}
    rules = rules.model_copy(update=changes)
    result = odds(aim, rules, faces)
    if as_json:
        print_json(result)
    else:
        _print_odds(aim, result)


def _changed_rules(sets: list[str]) -> dict[str, Any]:
    table = table_of_sets(sets)
    rules = table.pop("rules", {})
    if table or not isinstance(rules, dict) or rules.keys() - _DICE_RULES:
        raise SET.refuse("the odds depend only on rules.dice, rules.rolls, rules.faces and rules.triple_score.")
    return rules


def _read_hand(text: str, rules: Rules) -> tuple[Face, ...]:
    where = Where.option("--hand")
    faces = read_faces(text.replace(",", " "), where)
    if not 1 <= len(faces) <= MAX_SOLVED_DICE:
        raise where.refuse(f"must have 1 to {MAX_SOLVED_DICE} dice, not {len(faces)}.")
    if lacking := set(faces) - set(rules.faces):
        raise where.refuse(f"these dice have no {word(min(lacking))}.")
    return faces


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
