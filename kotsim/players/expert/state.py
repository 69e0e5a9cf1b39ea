"""The records of `expert`: its network, and the room in which it thinks."""

from itertools import accumulate
from math import ceil
from typing import Annotated

from kotsim.limits import MAX_AMOUNT, MAX_DICE, MAX_HEALTH, MAX_MARKET, MAX_PLAYERS, MAX_POINTS
from kotsim.native.records import Flag, Int32, Int64, Real, Record
from kotsim.players.expert.vectors import Vector
from kotsim.solver.lookahead import HandValues, Lattice
from kotsim.study.network import BLOCKS, INPUTS
from kotsim.study.vocabulary import Action, Face

FIRST_ROWS = dict(zip(INPUTS, accumulate(INPUTS.values(), initial=0), strict=False))
"""Of each input, within a block."""
HEALTH_ROWS, POINT_ROWS, ENERGY_ROWS = (FIRST_ROWS[name] for name in ("health", "points", "energy"))
NO_MARKET_ROW, POISON_ROW, SHRINK_ROW = (FIRST_ROWS[name] for name in ("no_market", "poison", "shrink"))
BARGAIN_ROW, INCOME_ROW, OUTPUT_ROW = (FIRST_ROWS[name] for name in ("bargain", "income", "output"))
BLOCK_ROWS = sum(INPUTS.values())
MOST_FEATURES = MAX_PLAYERS * len(INPUTS)
"""A monster has only one row of each input."""
MOST_SMASHES = 15
"""A larger attack is judged as one of this size."""
MOST_TOKENS = 3
"""More of one token look the same to the network."""
DEEPEST = 4
"""With more rolls left than this, it keeps as it would with this many."""
REMEMBERED_POINTS = 63
"""A bit of one integer says for each number of points whether it has been judged."""
_MOST_PARTS = (ceil(MAX_DICE / len(Face)) + 1) ** len(Face)
"""Of a hand. It has most when its dice are spread evenly over the faces."""

BySeat = Annotated[list[Int32], MAX_PLAYERS]


class Network(Record):
    """One hidden layer, which is the sum of a position's rows. Each living monster's block has its output."""

    rows: Annotated[list[Vector], BLOCKS * BLOCK_ROWS]


class PredictedPosition(Record):
    """A position that might come about, as far as it differs from the table."""

    living: Int32
    tokyo: Int32
    next: Int32  # the seat from which play goes on
    buyer: Int32
    card: Int32  # that the buyer has gained, or NONE
    bargain: Real  # of the best card that the buyer is about to be offered
    health: BySeat
    points: BySeat
    energy: BySeat
    poison: BySeat
    shrink: BySeat


class Features(Record):
    count: Int32
    outputs: BySeat  # each seat's output row, or NONE
    rows: Annotated[list[Int32], MOST_FEATURES]
    values: Annotated[list[Real], MOST_FEATURES]


class AfterAttack(Record):
    """The position after an attack of some size, but for what the roller's other dice bring it."""

    sums: Vector
    block: Int32  # the roller's first row
    points: Int32  # with the reward for entering
    in_tokyo: Int32
    is_decided: Flag  # the roller is the last one left


class Expert(Record):
    network: Int64  # an address, since training shares one network among tables
    bot_state: Int64  # the address of the heuristic bot's `BotState`, which appraises cards
    shop: Int64  # and of its entries
    use: Int64
    planned_turn: Int64
    planned_rolls: Int64
    # Under rules with more health or points than the network has rows, a row stands for several.
    health_rows: Annotated[list[Int32], MAX_HEALTH + MAX_AMOUNT + 1]
    distance_rows: Annotated[list[Int32], MAX_POINTS + 1]
    mechanic_rows: Annotated[list[Int32], len(Action)]
    position: PredictedPosition
    other: PredictedPosition
    features: Features
    sums: Vector
    own_sums: Vector
    prices: Annotated[list[Int32], MAX_MARKET]
    bargains: Annotated[list[Real], MAX_MARKET]
    bargain_with: Annotated[list[Real], MAX_DICE + 1]  # the best that it could afford, by its energy dice
    after_attacks: Annotated[list[AfterAttack], MOST_SMASHES + 1]
    by_points: Annotated[list[Real], REMEMBERED_POINTS]
    lattice: Lattice
    first_of_size: Annotated[list[Int32], MAX_DICE + 2]
    parts: Annotated[list[Int32], _MOST_PARTS]
    best: HandValues
    expected: Annotated[list[HandValues], DEEPEST + 1]  # by rolls left, and the dice kept
