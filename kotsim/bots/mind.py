"""The heuristic bot's memory. `setup.py` fills it from a strategy's weights, the rules and the deck.

Everything is weighed in *worth*, the unit of a strategy's weights. Nothing here carries over from one turn to the
next but `Plans`, which only saves work, so a game does not depend on the games before it.
"""

from typing import Annotated

from kotsim.lattice import hands_up_to
from kotsim.limits import MAX_AMOUNT, MAX_CARDS, MAX_DICE, MAX_HEALTH, MAX_PLAYERS, MAX_POINTS
from kotsim.native.records import Flag, Int32, Int64, Real, Record, UInt16
from kotsim.vocabulary import Face

GAME_WORTH = 1000.0
"""The worth of a sure win, and the cost of a sure death: more than anything else can add up to."""

MAX_PATTERNS = 32
PLAN_SLOTS = 1 << 17
PLAN_CELLS = 1 << 25
HALF_HAND_BITS = 12

_HANDS = hands_up_to(MAX_DICE)

ByHealth = Annotated[list[Real], MAX_HEALTH + MAX_AMOUNT + 1]
ByPoints = Annotated[list[Real], MAX_POINTS + 1]
ByLiving = Annotated[list[Real], MAX_PLAYERS + 1]


class Pattern(Record):
    """An owned effect that depends on the dice, and whose other conditions hold."""

    effect: Int32
    amount: Int32


class Wishes(Record):
    """What a monster wants from this turn's dice. Worths are rounded to whole levels, so that turns share plans."""

    level: Real  # the worth of one level
    dice: Int32
    point: Int32
    points_to_win: Int32  # 0 if that is out of reach, and NONE if it needs none
    smash: Int32
    attack: Int32  # for rolling any smash at all
    smashes_to_kill: Int32  # or 0
    kill: Int32  # or WIN_LEVELS
    heart: Int32
    hearts_wanted: Int32
    hearts_to_live: Int32  # against poison
    energy: Int32
    pattern_count: Int32
    patterns: Annotated[list[Pattern], MAX_PATTERNS]


class PlanSlot(Record):
    key: Int64
    start: Int64


class Plans(Record):
    """The best keep for every hand, for each set of wishes met so far. Minds with the same rules and deck share it."""

    plan_count: Int64
    cells_used: Int64
    first_of_size: Annotated[list[Int32], MAX_DICE + 2]
    low_rank: Annotated[list[UInt16], 1 << HALF_HAND_BITS]
    high_rank: Annotated[list[UInt16], 1 << HALF_HAND_BITS]
    hands: Annotated[list[Int32], _HANDS]
    more: Annotated[list[list[UInt16]], _HANDS, len(Face)]
    fewer: Annotated[list[list[UInt16]], _HANDS, len(Face)]
    final: Annotated[list[Real], _HANDS]
    expected: Annotated[list[Real], _HANDS]
    best: Annotated[list[Int64], _HANDS]
    slots: Annotated[list[PlanSlot], PLAN_SLOTS]
    cells: Annotated[list[UInt16], PLAN_CELLS]


class Appraisal(Record):
    """What a strategy makes of one card, apart from any position."""

    income: ByLiving  # the worth of its lasting effects for each own turn
    turns: Real  # for which they last
    liking: Real  # added to its worth
    saves_for: Flag
    # What it is sure to do when bought.
    points: Int32
    own_hit: Int32
    others_hit: Int32


class Mind(Record):
    plans: Int64  # the address of `Plans`
    planned_turn: Int64  # the `Table.serial` that `wishes` and `plan` are for
    plan: Int64
    plan_depth: Int64
    wishes: Wishes
    rival_wishes: Wishes
    # Weights, as `study/weights.py` explains them.
    energy: Real
    thrift: Real
    knockout: Real
    tokyo: Real
    tokyo_risk: Real
    yield_health: Real
    yield_per_attacker: Real
    yield_to_trap: Real
    stay_to_win: Real
    stay_to_block: Real
    patience: Real
    sweep_reserve: Real
    sweep_below: Real
    # Curves.
    progress: ByPoints  # from 0 to 1, rising faster near the goal
    point_worth: ByPoints  # of the next point
    threat: ByPoints  # of a rival
    race_turns: ByPoints  # own turns left, by the leader's points
    frailty: ByHealth  # from 1 at the last health, falling towards 0
    health_worth: ByHealth  # of all one's own health
    harm_worth: ByHealth  # of taking all a sole rival's health, without the win
    rivalry: ByLiving  # how much one rival's loss is one's own gain
    most_card_points: Int64
    cards: Annotated[list[Appraisal], MAX_CARDS]
