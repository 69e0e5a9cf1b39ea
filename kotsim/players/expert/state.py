"""The records of `expert`: what it knows of a deck, and the room in which it thinks."""

from enum import IntEnum
from itertools import accumulate
from math import comb
from typing import Annotated

from kotsim.engine.hands import FACES
from kotsim.engine.hooks import Hooks
from kotsim.engine.state import MAX_DECK_EFFECTS, Option
from kotsim.limits import LANES, MAX_AMOUNT, MAX_CARDS, MAX_DICE, MAX_HEALTH, MAX_MONSTERS, MAX_PLAYERS, MAX_POINTS
from kotsim.native.machine import record_at
from kotsim.native.records import Flag, Int8, Int16, Int32, Int64, Real, Record, Single
from kotsim.solver.lookahead import MAX_HANDS, Lattice
from kotsim.study.network import BLOCKS, INPUTS, POSITION_INPUTS, WIDTH

FIRST_ROWS = dict(zip(INPUTS, accumulate(INPUTS.values(), initial=0), strict=False))
"""Of each input, within a block."""
CARD_ROWS = sum(POSITION_INPUTS.values())
DRAW_ROWS = CARD_ROWS + MAX_CARDS
BLOCK_ROWS = DRAW_ROWS + MAX_MONSTERS
"""In play a block has a row for each card, in which its inputs are already added up, and for each monster's draw."""
STORED_ROWS = sum(INPUTS.values())
"""In the file a block has those inputs instead."""
ROW_SCALE, OUTPUT_SCALE = 1024, 2048
"""The weights of play are whole numbers, so many times those of the file."""
ONE = 1 << 13
"""The denominator of an input's value, which is less than four times it."""
UNSEEN = MAX_CARDS
"""In place of a card: one that is yet to be turned up."""
PURSES = 16
"""Amounts of energy that the market's inputs tell apart."""
WORTH, POINTS, HITS, BARGAIN = range(0, 4 * PURSES, PURSES)
"""The first three fade as a monster lacks more energy. The last is the worth of a lasting card that it can pay for."""
FEW_FACES = 3
"""Most hands show no more."""
DEEPEST = 3
"""With more rolls left than this after the next, it keeps as it would with this many."""
MOST_GAINED = 3
"""Purchases that it foresees in one turn."""
MOST_CHANGES = 4
"""Cards that it follows from hand to hand, and mechanics that it sees handed out."""
MOST_EVENTS = 32
"""Triggers that it follows from one cause."""
MAX_FULL_HANDS = comb(MAX_DICE + FACES - 1, FACES - 1)
MOST_PARTS = (-(-MAX_DICE // FACES) + 1) ** FACES
OUTCOME_SLOTS, OUTCOME_ROOM = 1 << 11, 1 << 19
MOST_NOTES = 512

BySeat = Annotated[list[Int16], MAX_PLAYERS]


class Split(IntEnum):
    """What a roll brings its roller. The look-ahead adds these last, unless a card reads them during the turn."""

    POINTS = 1
    ENERGY = 2
    HEARTS = 4


class Units(Record):
    """A number for each unit of the hidden layer."""

    lanes: Annotated[list[Int16], WIDTH]


class Lanes(Record):
    lanes: Annotated[list[Single], LANES]


class Offers(Record):
    """What cards in the market mean to a monster: each of the figures above, by its energy."""

    lanes: Annotated[list[Int16], 4 * PURSES]


class Step(Record):
    """A hand and its neighbours in the lattice, as the offsets of their chances within a table."""

    hand: Int32
    others: Annotated[list[Int32], FACES]


class PreparedNetwork(Record):
    """A network, fitted to some rules and a deck. Nothing changes it in play, so all tables share it."""

    rows: Annotated[list[Units], BLOCKS * BLOCK_ROWS]
    offers: Annotated[list[list[Offers]], MAX_PLAYERS + 1, UNSEEN + 1]  # by living monsters
    unseen: Annotated[list[Offers], MAX_PLAYERS + 1]  # the deck's mean, of the cards that can be paid for
    lane_numbers: Lanes
    worths: Annotated[list[list[Real]], MAX_PLAYERS + 1, MAX_CARDS]  # see `shopping.find_worths`
    most_points: Annotated[list[Int16], MAX_CARDS]  # that buying it may bring
    most_hits: Annotated[list[Int16], MAX_CARDS]  # and deal to a rival
    needless_with: Annotated[list[Hooks], MAX_CARDS]  # it is no use to a monster that has all these
    splits: Annotated[list[Int8], MAX_DECK_EFFECTS]  # the `Split`s that an effect needs
    reads_dice: Annotated[list[Flag], MAX_DECK_EFFECTS]
    is_welcome: Annotated[list[Flag], MAX_DECK_EFFECTS]  # its owner is taken to say yes, if it is optional
    worst_retaliation: Int64  # the largest hit that wounding a monster, or its yielding, can set off
    # Under rules with more health or points than the network has rows, a row stands for several.
    health_rows: Annotated[list[list[Int16]], 2, MAX_HEALTH + MAX_AMOUNT + 1]  # outside Tokyo, and in it
    point_rows: Annotated[list[list[Int16]], 2, MAX_POINTS + 1]  # by the points still to go
    rank_terms: Annotated[list[list[Int32]], FACES, MAX_DICE + 1]
    lattice: Lattice
    throws: Annotated[list[Step], MAX_HANDS]  # with one die more
    parts: Annotated[list[Step], MAX_HANDS]  # with one fewer. Within each size, the hands of few faces come first.
    first_of_many_faces: Annotated[list[Int32], MAX_DICE + 1]  # by size


class Change(Record):
    """A card that a monster gets, or loses, other than by buying or selling it."""

    seat: Int16
    card: Int16
    share: Int16  # of its row, as a fraction of ONE


class Position(Record):
    """A position that might come about, as far as it differs from the table."""

    hash: Int64  # a digest of every change but those to health, points and Tokyo
    hand: Int32
    smashes: Int16
    living: Int16
    tokyo: Int16
    at_goal: Int16
    immune: Int16
    wounded: Int16  # by the active monster
    revived: Int16  # and so without cards
    next: Int16  # the seat from which play goes on
    fewer_dice: Int16  # that this seat then has
    by_yield: Int16  # the active monster's points that it owes to a rival's yielding
    blocked: Int16  # the hearts that Camouflage is taken to throw
    buyer: Int16
    is_shopping: Int16  # the buyer has yet to look at the market
    sold: Int16  # the slots of the market that have been refilled
    used: Int16  # a card that has a charge less, or is gone if it has none; else NONE
    lost: Int16  # a card that is gone, or NONE
    gained_count: Int16
    gained: Annotated[list[Int16], 2 * MOST_GAINED]  # the buyer's new cards, and those that they copy
    health: BySeat
    max_health: BySeat
    points: BySeat
    energy: BySeat
    poison: BySeat
    shrink: BySeat
    # The rest matters only under the extended rules.
    is_no_attack: Int16  # the hit that the effects at hand answer
    excess: Int16  # of the last hit
    more_rolls: Int16  # than the table has seen
    resized: Int16  # what an offer has added to the hit at hand
    more_smashes: Int16  # that the active monster has been granted
    spent: Int16  # the last effect that has had its one use, or NONE
    drawn: Int16  # the active monster has drawn an evolution
    skips_step: Int16  # an evolution takes its next step from it
    change_count: Int16
    changes: Annotated[list[Change], MOST_CHANGES]
    lost_health: BySeat
    dealt: BySeat
    bans: Annotated[list[Int32], MAX_PLAYERS]


class Firing(Record):
    """A trigger that waits its turn."""

    subject: Int16
    trigger: Int16
    other: Int16
    loss: Int16
    is_no_attack: Int16


class Yielded(Record):
    """The last position in which a monster was found to yield."""

    key: Int64
    health: Int32
    by_yield: Int32


class Leaf(Record):
    """What some final hands bring their roller beyond what all in their group do, and energy apart."""

    points: Int16
    healing: Int16


class Group(Record):
    """Final hands with which the turn takes one course."""

    hand: Int32  # one of them
    first: Int32  # of its leaves
    end: Int32
    most_energy: Int32  # dice, that one of its hands has


class Outcomes(Record):
    """Where the groups, leaves and hands of one kind of roll lie in `OutcomeCache`."""

    key: Int64
    first_group: Int32
    group_count: Int32
    first_leaf: Int32
    leaf_count: Int32
    first_hand: Int32


class OutcomeCache(Record):
    count: Int64
    free: Outcomes  # the room after the last
    slots: Annotated[list[Outcomes], OUTCOME_SLOTS]
    groups: Annotated[list[Group], OUTCOME_ROOM]
    leaves: Annotated[list[Leaf], OUTCOME_ROOM]
    outcome_of: Annotated[list[Int32], OUTCOME_ROOM]  # each hand's leaf, times LANES, plus its energy dice
    keys: Annotated[list[Int64], MAX_FULL_HANDS]


class Chances(Record):
    """Tables by hand, with a game in each lane. The first holds the final hands, and `sweeps.py` makes the rest."""

    of: Annotated[list[Lanes], (2 * DEEPEST + 2) * MAX_HANDS]


class HandValueTables(Record):
    """What hands are worth to their roller, and to one other monster: the watcher."""

    mine: Chances
    watched: Chances
    dice: Lanes
    rethrown: Annotated[list[Int64], LANES]  # the faces that may be thrown again
    stride: Int64  # from one table to the next


class Plan(Record):
    """Where the chances of one turn's hands are."""

    serial: Int64  # of the turn
    is_stale: Flag  # the roller has since paid for an ability
    hand_values: Int64
    lane: Int64
    depth: Int64  # the most rolls left that it has tables for. Nobody chooses the first throw, so that needs none.
    watcher: Int64
    chances: Annotated[list[Real], MAX_PLAYERS]  # before the roll


class SharedPlans(Record):
    """What all the experts at a table share."""

    together: HandValueTables
    plans: Annotated[list[Plan], LANES + 1]  # the last is made by itself


class Notes(Record):
    """A position's inputs, for training."""

    count: Int64
    outputs: BySeat  # each seat's output row, or NONE
    rows: Annotated[list[Int16], MOST_NOTES]
    values: Annotated[list[Int16], MOST_NOTES]


class Expert(Record):
    # The part of the hidden layer that the positions with one hash share. See `network.py`.
    cached_sum: Units
    purse: Units  # the active monster's energy, and what that may buy
    held: Units  # everybody's cards
    market: Offers  # added up
    best_offers: Offers
    # What more energy dice add to the log-odds, lane by lane. See `hands.py`.
    my_energy: Lanes
    watched_energy: Lanes
    mine: Annotated[list[Lanes], MAX_FULL_HANDS]  # by leaf
    watched: Annotated[list[Lanes], MAX_FULL_HANDS]
    my_chances: Annotated[list[Lanes], MAX_FULL_HANDS]
    watched_chances: Annotated[list[Lanes], MAX_FULL_HANDS]
    position_hash: Int64
    holdings_key: Int64  # that `held` is for
    energy_judged: Int64  # dice
    yielded: Annotated[list[Yielded], MAX_PLAYERS]
    blocks: Annotated[list[Int64], MAX_PLAYERS]  # each seat's first row
    # Addresses.
    network: Int64
    shared_plans: Int64
    alone: Int64  # of a `HandValueTables`
    spare: Int64  # and another
    plan_alone: Int64  # of that entry, so that only one holds its code
    teacher: Int64  # during training
    usual_shop: Int64  # with a roster: the decisions that `power_up.decide` stands in for
    usual_use: Int64
    adviser: Int64  # and a `BotState`
    # Room to think in.
    start: Position
    trial: Position
    staying: Position
    leaving: Position
    steps: Annotated[list[Position], 2]
    is_no_attack: Flag  # the hit at hand
    firing_count: Int64
    firings: Annotated[list[Firing], MOST_EVENTS + 1]  # the last waits for nothing
    no_picks: Option
    notes: Notes
    parts: Annotated[list[Int32], MOST_PARTS]  # of one hand, by number
    chances: Annotated[list[Real], MAX_PLAYERS]
    before_buying: Annotated[list[Position], MAX_FULL_HANDS]  # by group
    outcomes: OutcomeCache


network_at, shared_plans_at = record_at(PreparedNetwork), record_at(SharedPlans)
hand_values_at, expert_at, lanes_at = record_at(HandValueTables), record_at(Expert), record_at(Lanes)
