"""The words for whom an effect acts on, and for what its conditions test and its amounts count."""

from dataclasses import dataclass
from typing import ClassVar

from kotsim.limits import MAX_AMOUNT, MAX_CARDS, MAX_DICE, MAX_HEALTH, MAX_PLAYERS, MAX_POINTS, MAX_STOCK
from kotsim.vocabulary.triggers import Context, Trigger, triggers_with
from kotsim.vocabulary.words import Descriptor, Face, FaceOrWord, Word

_WITH_DICE = triggers_with(Context.DICE)


@dataclass(frozen=True)
class Whom(Descriptor):
    words: str
    only_on: tuple[Trigger, ...] = ()
    """The triggers at which it exists, if not all."""


class Target(Word):
    """Whom an effect acts on. Only living monsters count."""

    about: Whom

    SELF = Whom("you", basic=True)
    OTHERS = Whom("each other monster", basic=True)
    ALL = Whom("every monster", basic=True)
    ATTACKER = Whom("the attacker", only_on=triggers_with(Context.ATTACKER), basic=True)
    VICTIM = Whom("the victim", only_on=triggers_with(Context.VICTIM), basic=True)
    NEIGHBOURS = Whom("each of your neighbours", basic=True)
    OTHERS_IN_TOKYO = Whom("each other monster in Tokyo", basic=True)
    OTHERS_OUTSIDE = Whom("each other monster outside Tokyo", basic=True)
    LEADERS = Whom("each rival with the most points", basic=True)
    THAT = Whom("that monster")
    ACTIVE = Whom("the monster whose turn it is")
    CHOSEN = Whom("another monster of your choice")


NAMED = (Target.ATTACKER, Target.VICTIM, Target.THAT, Target.ACTIVE)
"""The single monsters that a condition can be about, besides the owner."""


@dataclass(frozen=True)
class Count(Descriptor):
    clause: str
    """The words for it in a condition."""
    counted: str
    """The words for the things that `per` counts."""
    possible: tuple[int, int] = (0, MAX_STOCK)
    """The least and the most under any rules."""
    only_on: tuple[Trigger, ...] = ()
    of_dice: bool = False
    """It describes the owner's final dice."""
    face: Face | None = None
    """It is the number of dice that show this."""


@dataclass(frozen=True)
class YesOrNo(Descriptor):
    """A quantity that is 1 for yes and 0 for no."""

    no: str
    yes: str
    only_on: tuple[Trigger, ...] = ()
    face: ClassVar[None] = None


def _showing(face: Face, dice: str) -> Count:
    return Count(
        f"you rolled {{}} {dice}", f"{dice} that you rolled", (0, MAX_DICE), _WITH_DICE, True, face, basic=True
    )


class Quantity(FaceOrWord):
    """What a condition tests of the card's owner, or `per` counts of each target."""

    about: Count | YesOrNo

    ONES = _showing(Face.ONE, "[one|ones]")
    TWOS = _showing(Face.TWO, "[two|twos]")
    THREES = _showing(Face.THREE, "[three|threes]")
    HEARTS = _showing(Face.HEART, "[heart|hearts]")
    ENERGY_DICE = _showing(Face.ENERGY, "energy [die|dice]")
    SMASH_DICE = _showing(Face.SMASH, "smash [die|dice]")
    SMASHES = Count(
        "you have {} [smash|smashes]", "[smash|smashes] that you have", only_on=_WITH_DICE, of_dice=True, basic=True
    )  # R21
    FACES = Count(
        "your dice show {} [face|different faces]",
        "different [face|faces] that you rolled",
        (0, len(Face)),
        only_on=_WITH_DICE,
        of_dice=True,
        basic=True,
    )  # R20
    HEALTH = Count("you have {} health", "health {holder}", (0, MAX_HEALTH + MAX_AMOUNT), basic=True)
    POINTS = Count("you have {} [point|points]", "[point|points] {holder}", (0, MAX_POINTS), basic=True)
    ENERGY = Count("you have {} energy", "energy {holder}", basic=True)
    CARDS = Count("you own {} [card|cards]", "[card|cards] {holder}", (0, MAX_CARDS), basic=True)
    MONSTERS = Count("{} [monster is|monsters are] alive", "[monster|monsters] alive", (1, MAX_PLAYERS), basic=True)
    LOSS = Count(
        "the wound cost {} health", "health lost", (1, MAX_STOCK), only_on=triggers_with(Context.WOUND), basic=True
    )
    IN_TOKYO = YesOrNo("you are outside Tokyo", "you are in Tokyo", basic=True)
    ATTACKER_IN_TOKYO = YesOrNo(
        "the attacker is outside Tokyo", "the attacker is in Tokyo", only_on=triggers_with(Context.ATTACKER), basic=True
    )
    LAST = YesOrNo("you are not alone in last place", "everyone else has more points", basic=True)  # R49
    LEADING = YesOrNo("you are not alone in the lead", "you have more points than anyone else", basic=True)
    CAUSED_LOSS = YesOrNo(
        "you wounded nobody this turn",
        "you wounded somebody this turn",
        only_on=(Trigger.TURN_END, Trigger.AFTER_TURN),
        basic=True,
    )  # R50
    ALIKE = Count("you rolled {} alike", "[die|dice] of your commonest face", (0, MAX_DICE), _WITH_DICE, of_dice=True)
    HIT = Count("the hit is {}", "of the hit", (1, MAX_STOCK), only_on=triggers_with(Context.COMING_HIT))
    EXCESS = Count("the hit went {} beyond your health", "of the hit beyond your health", only_on=(Trigger.FALL,))
    HEALED = Count("the healing was {}", "health gained", (1, MAX_STOCK), only_on=(Trigger.HEALED,))
    POISON = Count("you have {} poison [token|tokens]", "poison [token|tokens] {holder}")
    SHRINK = Count("you have {} shrink [token|tokens]", "shrink [token|tokens] {holder}")
    LOST = Count("you have lost {} health in this turn", "health {holder} lost in this turn")
    DEALT = Count("you have cost others {} health in this turn", "health {holder} cost others in this turn")
    PURCHASES = Count("you have bought {} [card|cards] in this turn", "[card|cards] {holder} bought in this turn")
    SWEEPS = Count("you have made {} [sweep|sweeps] in this turn", "[sweep|sweeps] {holder} made in this turn")
    ROLLS = Count("this turn has had {} [roll|rolls]", "[roll|rolls] in this turn")
    TURN = Count("the game has begun {} [turn|turns]", "[turn|turns] begun in the game")
    OWN_TURNS = Count("you have begun {} [turn|turns]", "[turn|turns] {holder} begun")
    OWN_TURN = YesOrNo("it is not your turn", "it is your turn")
    BY_ATTACK = YesOrNo(
        "the hit is no attack", "the hit is an attack", only_on=triggers_with(Context.COMING_HIT | Context.WOUND)
    )
    ENTERED = YesOrNo("you have not entered Tokyo in this turn", "you have entered Tokyo in this turn")
    WOUNDED_TOKYO = YesOrNo(
        "your attack has wounded nobody in Tokyo in this turn",
        "your attack has wounded a monster in Tokyo in this turn",
    )
    PLACE_VACATED = YesOrNo("no place in Tokyo has just been vacated", "a place in Tokyo has just been vacated")


COUNTS = {quantity: quantity.about for quantity in Quantity if isinstance(quantity.about, Count)}
DICE_QUANTITIES = {quantity for quantity, count in COUNTS.items() if count.of_dice}
FACES_COUNTED = {quantity: count.face for quantity, count in COUNTS.items() if count.face is not None}
