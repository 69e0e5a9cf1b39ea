"""The file that `advise` reads: a scenario's position, with the dice that are showing."""

from pathlib import Path
from typing import Annotated

from kotsim import limits
from kotsim.study.files import read_document
from kotsim.study.model import Frozen
from kotsim.study.scenario import Scenario, ScenarioFile, read_hand, scenario_of
from kotsim.study.tables import read_table
from kotsim.study.values import Whole
from kotsim.vocabulary import Face


class Situation(Frozen):
    scenario: Scenario
    """Its market holds only the cards that the file names. All that are unseen are in its draw pile."""
    market_size: int
    """The slots that hold a card, named or not."""
    dice: tuple[Face, ...]
    """Empty at the start of a turn."""
    rolls_left: int


class _SituationFile(ScenarioFile):
    dice: str = ""
    rolls_left: Annotated[int | None, Whole(0, limits.MAX_AMOUNT)] = None


def load_situation(path: Path) -> Situation:
    document = read_document(path)
    where = document.where
    written = read_table(_SituationFile, document.table, where)
    scenario = scenario_of(written, path.parent, where)
    dice = read_hand(written.dice, scenario.rules, where / "dice")
    if dice and written.rolls_left is None:
        raise (where / "rolls_left").refuse(
            f"give the rolls still to come with the dice: {scenario.rules.rolls - 1} after the first roll, "
            "and 0 after the last."
        )
    if written.rolls_left is not None and not dice:
        raise (where / "dice").refuse('rolls_left needs the dice that are showing, such as dice = "S S 1 1 H E".')
    named = len(written.market)
    changes = {
        "market": scenario.market[:named],
        "draw_pile": scenario.market[named:] + scenario.draw_pile,
        "skip_start": scenario.skip_start or bool(dice),
    }
    return Situation(
        scenario=scenario.model_copy(update=changes),
        market_size=len(scenario.market),
        dice=dice,
        rolls_left=written.rolls_left or 0,
    )
