"""The file that `advise` reads, a scenario's position with the dice that are showing, and what can be done there."""

from collections import Counter
from itertools import product
from pathlib import Path
from typing import Annotated, NamedTuple

from kotsim import limits
from kotsim.study.dice import letter
from kotsim.study.files import read_document
from kotsim.study.model import Frozen
from kotsim.study.values import Whole, read_table
from kotsim.study.vocabulary import Face
from kotsim.tools.scenario.file import Scenario, ScenarioFile, read_hand, scenario_of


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


class Choice(NamedTuple):
    text: str
    kept: tuple[Face, ...]
    shopping: str = ""
    """The first move in the shop: buy, sweep or pass. Without one, the strategy shops as it likes."""
    slot: int | None = None


def written(dice: tuple[Face, ...]) -> str:
    return " ".join(map(letter, dice))


def keeps(dice: tuple[Face, ...]) -> list[Choice]:
    """Return every distinct choice of dice to keep."""
    counts = Counter(sorted(dice))
    options = []
    for numbers in product(*(range(count + 1) for count in counts.values())):
        kept = tuple(face for face, number in zip(counts, numbers, strict=True) for _ in range(number))
        text = "keep all" if len(kept) == len(dice) else f"keep {written(kept) or 'nothing'}"
        options.append(Choice(text, kept))
    return options


def purchases(situation: Situation) -> list[Choice]:
    """Return the first moves in the shop, affordable or not. Passing comes first."""
    market, dice = situation.scenario.market, situation.dice
    buys = [Choice(f"buy {card}", dice, "buy", market.index(card)) for card in dict.fromkeys(market)]
    return [Choice("buy nothing", dice, "pass"), *buys, Choice("sweep", dice, "sweep")]
