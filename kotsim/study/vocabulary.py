"""The words that deck files, the engine and the bots share. In files, each is its member's name in lower case.

An effect reads: *on* a trigger, *when* its conditions hold, *do* an action of some *amount* to a *target*.
A mechanic is an action that has no trigger: it changes a rule for as long as its card is owned.
"""

from enum import IntEnum


class Face(IntEnum):
    """A face of a die. Files write the first three as 1, 2 and 3."""

    ONE = 0
    TWO = 1
    THREE = 2
    HEART = 3
    ENERGY = 4
    SMASH = 5


class Place(IntEnum):
    OUTSIDE = 0
    CITY = 1
    BAY = 2
    ELIMINATED = 3


class Ending(IntEnum):
    POINTS = 0
    KNOCKOUT = 1
    NOBODY = 2
    TURN_LIMIT = 3


class Trigger(IntEnum):
    """When an effect happens. Only a keep card can wait for any but the first."""

    BUY = 0  # this card is bought, or a copier is aimed at it
    TURN_START = 1  # T1 of the owner's turn, after Tokyo's reward
    DICE = 2  # T5: the owner's dice are final
    ATTACK = 3  # T8: the owner's smash total is 1 or more
    WOUND = 4  # D9: the owner wounded another monster, the victim
    WOUNDED = 5  # D9: the owner lost health and survived; whoever else caused it is the attacker
    OTHER_FALLS = 6  # D9: another monster dropped to 0 health
    YIELD = 7  # T9: the owner yielded Tokyo to the attacker
    ENTER = 8  # the owner entered Tokyo from outside
    BUY_ANOTHER = 9  # the owner buys another card
    SWEEP = 10  # the owner swept the market
    TURN_END = 11  # T12 of the owner's turn, after sales and before poison


class Target(IntEnum):
    """Whom an effect acts on. Only living monsters count."""

    SELF = 0
    OTHERS = 1
    ALL = 2
    ATTACKER = 3  # with the triggers `wounded` and `yield`
    VICTIM = 4  # with the trigger `wound`
    NEIGHBOURS = 5
    OTHERS_IN_TOKYO = 6
    OTHERS_OUTSIDE = 7
    LEADERS = 8  # those of the others who have the most points


class Quantity(IntEnum):
    """What a condition tests of the card's owner, or `per` counts of each target.

    The first eight describe the owner's dice, and exist only in its own turn, once the dice are final.
    """

    ONES = 0
    TWOS = 1
    THREES = 2
    HEARTS = 3
    ENERGY_DICE = 4
    SMASH_DICE = 5
    SMASHES = 6  # the smash total (R21)
    FACES = 7  # different faces showing; an added smash stands in for a smash die (R20)
    HEALTH = 8
    POINTS = 9
    ENERGY = 10
    CARDS = 11  # keep cards owned
    MONSTERS = 12  # monsters alive
    LOSS = 13  # health just lost, with the triggers `wound` and `wounded`
    # The rest are 1 for yes and 0 for no.
    IN_TOKYO = 14
    ATTACKER_IN_TOKYO = 15  # with the triggers `wounded` and `yield`
    LAST = 16  # fewer points than every other monster (R49)
    LEADING = 17  # more points than every other monster
    CAUSED_LOSS = 18  # the owner has wounded somebody in this, its own, turn (R50)


class Action(IntEnum):
    """What an effect does. The comments name the keys that each takes."""

    # Actions with a trigger: on, when, target, amount, per, every.
    GAIN_POINTS = 0
    LOSE_POINTS = 1
    GAIN_ENERGY = 2
    LOSE_ENERGY = 3
    HEAL = 4
    HIT = 5
    GIVE_POISON = 6
    GIVE_SHRINK = 7
    # These two act on the owner, and take only on and when.
    TAKE_TOKYO = 8  # R46
    EXTRA_TURN = 9  # R52

    # Mechanics that read the final dice: amount, when.
    ADD_SMASHES = 10  # to the smash total (R21); its conditions cannot use smashes or faces
    BOOST_SMASHES = 11  # to a smash total of 1 or more (R21); the same holds
    REPEAT_TURN = 12  # an optional extra turn with `amount` fewer dice, which may be 0 (R51)

    # Mechanics whose amounts add up over cards: amount.
    EXTRA_DICE = 13
    EXTRA_ROLLS = 14
    DISCOUNT = 15  # R41
    ENERGY_BONUS = 16  # R39
    HEALING_BONUS = 17  # R36
    BURN_NEIGHBOURS = 18  # R24
    POISON_ATTACK = 19  # R25
    SHRINK_ATTACK = 20  # R25
    CAMOUFLAGE = 21  # `amount` throws against each hit (R29)
    # Mechanics of which only the largest amount counts: amount.
    EXTRA_HEALTH = 22  # raises the cap (R38)
    ARMOR = 23  # cancels a hit of `amount` or less (R28)

    # Other automatic mechanics.
    ATTACK_ALL = 24  # R23
    REVIVE = 25  # R34
    BATTERY = 26  # amount, charges: holds `charges` energy and releases `amount` each turn (R40)

    # Optional abilities.
    DODGE = 27  # R31
    RETHROW_FACE = 28  # face (R17)
    PAID_ROLL = 29  # fee (R16)
    CHARGED_ROLL = 30  # charges (R16)
    SET_DIE_EACH_TURN = 31  # face (R19)
    SET_DIE_ONCE = 32  # R19
    PAID_SET_DIE = 33  # fee (R19)
    PROBE = 34  # R18
    HEAL_OTHERS = 35  # fee, which the receiver pays for each heart (R37)
    PAID_IMMUNITY = 36  # fee (R30)
    PAID_HEALING = 37  # fee, amount (R32)
    BUY_FROM_DECK = 38  # R43
    BUY_OUT_OF_TURN = 39  # R44
    BUY_FROM_OTHERS = 40  # R45
    SELL_CARDS = 41  # R48
    COPY_CARD = 42  # fee, to aim again (R54); it must be its card's only effect

    # New mechanics go here, since stored networks know the others by number.


NUMBERS = 3
"""The faces that are numbers. They come first."""
TRIPLE = 3
"""Dice of one number that score (R3)."""
BAY_OPEN_FROM = 5
"""Living monsters (R7)."""
FIRST_MECHANIC = Action.ADD_SMASHES
OPTIONAL_MECHANICS = {action for action in Action if Action.DODGE <= action <= Action.COPY_CARD}
LAST_DICE_QUANTITY = Quantity.FACES
FIRST_YES_OR_NO = Quantity.IN_TOKYO
