"""The words that deck files, the engine and the bots share. In files, each is its member's name in lower case.

An effect reads: *on* a trigger, *when* its conditions hold, *do* an action of some *amount* to a *target*.
A mechanic is an action that changes a rule: for as long as its card is owned, or for a span if a trigger sets it off.

Each word carries its descriptor, which is all that reading, describing and appraising it need. In the descriptors'
text, "[point|points]" agrees with the number that the text is about.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import IntEnum
from math import inf
from typing import Any, Literal, Self, TypeVar

from kotsim.limits import MAX_AMOUNT, MAX_CARDS, MAX_DICE, MAX_HEALTH, MAX_PLAYERS, MAX_POINTS, MAX_STOCK

F = TypeVar("F", bound=Callable[..., Any])
Word = TypeVar("Word", bound=IntEnum)

NUMBERS = 3
"""The faces that are numbers. They come first."""
TRIPLE = 3
"""Dice of one number that score (R3)."""
BAY_OPEN_FROM = 5
"""Living monsters (R7)."""


def exhaustive(members: Iterable[IntEnum], rest: Iterable[IntEnum] = ()) -> Callable[[F], F]:
    """Refuse, on import, a function that does not name each of these members. Its last branch is meant for `rest`.

    Compiled code tells members apart by a ladder of `if`s, whose last rung would take a new one in silence.
    """

    def check(function: F) -> F:
        named = {*function.__code__.co_names, *(member.name for member in rest)}
        if lacking := [f"{type(each).__name__}.{each.name}" for each in members if each.name not in named]:
            raise TypeError(f"{function.__module__}.{function.__name__} does not handle {', '.join(lacking)}")
        return function

    return check


class Described(IntEnum):
    """Its members are numbered in order. Plug-ins know actions by number, so a new one goes last."""

    about: Any

    def __new__(cls, about: object) -> Self:
        member = int.__new__(cls, len(cls.__members__))
        member._value_, member.about = int(member), about
        return member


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


@dataclass(frozen=True)
class When:
    own: str
    theirs: str = ""
    """Of another monster, the `{who}`. Without it, a card can wait for this only of its owner."""


class Trigger(Described):
    """When an effect happens. docs/cards.md gives each one's exact moment."""

    about: When

    BUY = When("when you buy this")
    TURN_START = When("as your turn starts", "as {who}'s turn starts")
    DICE = When("once your dice are final", "once {who}'s dice are final")
    ATTACK = When("when you have a smash", "when {who} has a smash")
    WOUND = When("when you wound another monster", "when {who} wounds somebody else")
    WOUNDED = When("when you are wounded", "when {who} is wounded")
    OTHER_FALLS = When("when another monster drops to 0 health")
    YIELD = When("when you yield Tokyo", "when {who} yields Tokyo")
    ENTER = When("when you enter Tokyo", "when {who} enters Tokyo")
    BUY_ANOTHER = When("when you buy another card", "when {who} buys a card")
    SWEEP = When("when you sweep", "when {who} sweeps")
    TURN_END = When("as your turn ends", "as {who}'s turn ends")
    THEN = When("then")
    ROLL = When("after each of your rolls", "after each roll of {who}'s")
    LAST_ROLL = When("after your last roll", "after {who}'s last roll")
    BEFORE_DICE = When("just before your dice resolve", "just before {who}'s dice resolve")
    AFTER_DICE = When("after your hearts and energy", "after {who}'s hearts and energy")
    STAY = When("when you could yield Tokyo and stay", "when {who} could yield Tokyo and stays")
    AFTER_ATTACK = When("after your attack has landed", "after {who}'s attack has landed")
    BEFORE_BUYING = When("before you start buying", "before {who} starts buying")
    BUYING = When("while you buy")
    AFTER_TURN = When("after your turn", "after {who}'s turn")
    STRIKE = When("as you are about to hit another monster", "as {who} is about to hit somebody else")
    HIT = When("as you are about to take a hit", "as {who} is about to take a hit")
    FALL = When("when a hit leaves you at 0 health", "when a hit leaves {who} at 0 health")
    KNOCKOUT = When("when you bring another monster to 0 health", "when {who} brings somebody else to 0 health")
    HEALED = When("when you heal", "when {who} heals")
    LEAVE = When("when you leave Tokyo", "when {who} leaves Tokyo")
    PIERCE = When("when your hit gets past another monster's defences", "when {who}'s hit gets past a rival's defences")


class Whose(Described):
    """To whom a trigger must happen. That monster is its *subject*."""

    about: str

    SELF = ""
    OTHERS = "another monster"
    ALL = "any monster"


@dataclass(frozen=True)
class Time:
    lasts: str
    once: str = ""


class Span(Described):
    """How long a mechanic lasts, or how soon an effect can happen again."""

    about: Time

    TURN = Time("until this turn ends", "once in a turn")
    ROUND = Time("until your next turn starts", "once from one of your turns to the next")
    NEXT_TURN = Time("until {its} next turn ends")
    GAME = Time("for the rest of the game", "once in a game")


class Ban(Described):
    """What a monster can be forbidden. The first six have the numbers of their faces."""

    about: str

    ONES = "use ones"
    TWOS = "use twos"
    THREES = "use threes"
    HEARTS = "use hearts"
    ENERGY_DICE = "use energy dice"
    SMASH_DICE = "use smash dice"
    REROLLS = "roll a second time"
    ATTACK = "attack"
    ENTER = "enter Tokyo"
    YIELD = "yield Tokyo"
    STAY = "stay when you could yield"
    BUY = "buy cards"
    SWEEP = "sweep"
    HITS = "be hit"
    HEALING = "heal"
    EFFECTS = "be affected by cards"
    WINNING = "win on points"


class Window(Described):
    """When an evolution can be played from the hand."""

    about: str

    START = "as your turn starts"
    HIT = "against a hit"
    ENTER = "just before another monster could enter Tokyo"
    VETO = "when another monster names a card to buy"
    END = "as any turn ends"
    DICE = "after your last roll"
    BUY = "while you buy"


ANY_WINDOW = (Window.START, Window.END, Window.DICE, Window.BUY)


class Stage(IntEnum):
    """What becomes of an evolution that is drawn."""

    REJECTED = 0
    KEPT = 1
    PLAYED = 2


DRAWN = 2
"""Evolutions that a monster draws, to keep one (E2)."""

_WITH_DICE = (
    *(
        Trigger.BUY,
        Trigger.DICE,
        Trigger.ATTACK,
        Trigger.TURN_END,
        Trigger.ROLL,
        Trigger.LAST_ROLL,
        Trigger.BEFORE_DICE,
    ),
    *(Trigger.AFTER_DICE, Trigger.AFTER_ATTACK, Trigger.BEFORE_BUYING, Trigger.BUYING, Trigger.AFTER_TURN),
)
"""The triggers at which the subject's dice are on the table."""
_WITH_ATTACKER = (Trigger.WOUNDED, Trigger.YIELD, Trigger.STAY, Trigger.HIT, Trigger.FALL)
_WITH_VICTIM = (Trigger.WOUND, Trigger.STRIKE, Trigger.PIERCE, Trigger.KNOCKOUT)
_BEFORE_A_HIT = (Trigger.STRIKE, Trigger.HIT, Trigger.PIERCE)
_AFTER_A_HIT = (Trigger.WOUND, Trigger.WOUNDED, Trigger.FALL, Trigger.KNOCKOUT)


@dataclass(frozen=True)
class Whom:
    words: str
    only_on: tuple[Trigger, ...] = ()
    """The triggers at which it exists, if not all."""


class Target(Described):
    """Whom an effect acts on. Only living monsters count."""

    about: Whom

    SELF = Whom("you")
    OTHERS = Whom("each other monster")
    ALL = Whom("every monster")
    ATTACKER = Whom("the attacker", only_on=_WITH_ATTACKER)
    VICTIM = Whom("the victim", only_on=_WITH_VICTIM)
    NEIGHBOURS = Whom("each of your neighbours")
    OTHERS_IN_TOKYO = Whom("each other monster in Tokyo")
    OTHERS_OUTSIDE = Whom("each other monster outside Tokyo")
    LEADERS = Whom("each rival with the most points")
    THAT = Whom("that monster")
    ACTIVE = Whom("the monster whose turn it is")
    CHOSEN = Whom("another monster of your choice")


NAMED = (Target.ATTACKER, Target.VICTIM, Target.THAT, Target.ACTIVE)
"""The single monsters that a condition can be about, besides the owner."""


@dataclass(frozen=True)
class Count:
    clause: str
    """As a condition."""
    counted: str
    """As the things that `per` counts."""
    possible: tuple[int, int] = (0, MAX_STOCK)
    """The least and the most under any rules."""
    only_on: tuple[Trigger, ...] = ()
    of_dice: bool = False
    """It describes the owner's final dice."""
    face: Face | None = None
    """It is the number of dice that show this. Such a quantity has its face's number."""


@dataclass(frozen=True)
class YesOrNo:
    """A quantity that is 1 for yes and 0 for no."""

    no: str
    yes: str
    only_on: tuple[Trigger, ...] = ()


def _showing(face: Face, dice: str) -> Count:
    return Count(f"you rolled {{}} {dice}", f"{dice} that you rolled", (0, MAX_DICE), _WITH_DICE, True, face)


class Quantity(Described):
    """What a condition tests of the card's owner, or `per` counts of each target."""

    about: Count | YesOrNo

    ONES = _showing(Face.ONE, "[one|ones]")
    TWOS = _showing(Face.TWO, "[two|twos]")
    THREES = _showing(Face.THREE, "[three|threes]")
    HEARTS = _showing(Face.HEART, "[heart|hearts]")
    ENERGY_DICE = _showing(Face.ENERGY, "energy [die|dice]")
    SMASH_DICE = _showing(Face.SMASH, "smash [die|dice]")
    SMASHES = Count(
        "you have {} [smash|smashes]", "[smash|smashes] that you have", only_on=_WITH_DICE, of_dice=True
    )  # R21
    FACES = Count(
        "your dice show {} [face|different faces]",
        "different [face|faces] that you rolled",
        (0, len(Face)),
        only_on=_WITH_DICE,
        of_dice=True,
    )  # R20
    HEALTH = Count("you have {} health", "health {holder}", (0, MAX_HEALTH + MAX_AMOUNT))
    POINTS = Count("you have {} [point|points]", "[point|points] {holder}", (0, MAX_POINTS))
    ENERGY = Count("you have {} energy", "energy {holder}")
    CARDS = Count("you own {} [card|cards]", "[card|cards] {holder}", (0, MAX_CARDS))
    MONSTERS = Count("{} [monster is|monsters are] alive", "[monster|monsters] alive", (1, MAX_PLAYERS))
    LOSS = Count("the wound cost {} health", "health lost", (1, MAX_STOCK), only_on=_AFTER_A_HIT)
    IN_TOKYO = YesOrNo("you are outside Tokyo", "you are in Tokyo")
    ATTACKER_IN_TOKYO = YesOrNo("the attacker is outside Tokyo", "the attacker is in Tokyo", only_on=_WITH_ATTACKER)
    LAST = YesOrNo("you are not alone in last place", "everyone else has more points")  # R49
    LEADING = YesOrNo("you are not alone in the lead", "you have more points than anyone else")
    CAUSED_LOSS = YesOrNo(
        "you wounded nobody this turn", "you wounded somebody this turn", only_on=(Trigger.TURN_END, Trigger.AFTER_TURN)
    )  # R50
    ALIKE = Count("you rolled {} alike", "[die|dice] of your commonest face", (0, MAX_DICE), _WITH_DICE, of_dice=True)
    HIT = Count("the hit is {}", "of the hit", (1, MAX_STOCK), only_on=_BEFORE_A_HIT)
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
    BY_ATTACK = YesOrNo("the hit is no attack", "the hit is an attack", only_on=(*_BEFORE_A_HIT, *_AFTER_A_HIT))
    ENTERED = YesOrNo("you have not entered Tokyo in this turn", "you have entered Tokyo in this turn")
    WOUNDED_TOKYO = YesOrNo(
        "your attack has wounded nobody in Tokyo in this turn",
        "your attack has wounded a monster in Tokyo in this turn",
    )
    PLACE_VACATED = YesOrNo("no place in Tokyo has just been vacated", "a place in Tokyo has just been vacated")


@dataclass(frozen=True)
class Deed:
    """An action that a trigger sets off."""

    verb: str
    what: str
    keys: tuple[str, ...] = ("on", "when", "target", "amount", "per", "every")
    """Its own, besides `do`. Without `target` it acts on the owner."""
    least_amount: int = 1
    only_on: tuple[Trigger, ...] = ()
    from_others: bool = False
    """It takes something from its targets for the owner."""
    picks_a_card: bool = False
    """Of all its targets' cards, the owner picks one."""
    needs_card: bool = False
    """It acts on its own card, so somebody must own that."""
    window: Window | None = None
    """The only one in which an evolution can do it."""


_NO_AMOUNT, _NO_TARGET = ("on", "when", "target"), ("on", "when", "amount", "per", "every")
_OWN = ("on", "when")


@dataclass(frozen=True)
class MechanicValue:
    """What the bots expect a mechanic to bring in each own turn. benchmarks/bot_numbers.py measures it afresh."""

    currency: Literal["point", "smash", "heart", "energy", "mixed"]
    """The last is a better die, to be spent on whatever is wanted most."""
    duel: float
    crowd: float
    """With four monsters."""
    lasts: float = inf
    """Own turns, for each charge if it has any."""
    scale: Literal["amount", "fee paid", "fee earned", "none"] = "amount"
    """It is multiplied by the amount, unless "none". A fee that differs from the usual one scales it too."""


@dataclass(frozen=True)
class Use:
    """How a mechanic is put to its owner as an option of its own."""

    at: Literal["dice", "probing", "hearts", "immunity", "healing", "turn_end", "power_up"]
    purpose: str
    """For a replay, after "uses CARD"."""
    arguments: tuple[Literal["DIE", "NEW_FACE", "MONSTER"], ...] = ()
    """What follows `use CARD` in a scenario."""


@dataclass(frozen=True)
class Mechanic:
    words: str
    value: MechanicValue
    keys: tuple[str, ...] = ("amount",)
    """Its own, besides `do`. With `when` among them, its conditions are tested on the final dice as it applies."""
    least_amount: int = 1
    stacks: bool = True
    """If not, a second one adds nothing, and only the largest amount counts (R55)."""
    optional: bool = False
    """Its owner chooses when to use it, and the engine counts those uses."""
    counted: bool = False
    """The engine counts its uses, though it is not optional."""
    use: Use | None = None
    narrowed_by: tuple[str, ...] = ()
    """Further keys, which may be left out."""
    needs_card: bool = False
    """It keeps a count on its card, or uses the card up, so it can neither last without one nor be a house rule."""


class Action(Described):
    """What an effect does."""

    about: Deed | Mechanic

    GAIN_POINTS = Deed("gain", "{amount} [point|points]")
    LOSE_POINTS = Deed("lose", "{amount} [point|points]")
    GAIN_ENERGY = Deed("gain", "{amount} energy")
    LOSE_ENERGY = Deed("lose", "{amount} energy")
    HEAL = Deed("heal", "{amount}")
    HIT = Deed("take", "a hit of {amount}")
    GIVE_POISON = Deed("take", "{amount} poison [token|tokens]")
    GIVE_SHRINK = Deed("take", "{amount} shrink [token|tokens]")
    TAKE_TOKYO = Deed("take", "the City, and all others leave Tokyo", keys=("on", "when"))  # R46
    EXTRA_TURN = Deed("get", "another turn after this one", keys=("on", "when"))  # R52

    ADD_SMASHES = Mechanic(  # R21
        "you have {amount} more [smash|smashes]", MechanicValue("smash", 1.2, 1.74), keys=("when", "amount")
    )
    BOOST_SMASHES = Mechanic(  # R21
        "you have {amount} more [smash|smashes] when you already have one",
        MechanicValue("smash", 1.2, 1.39),
        keys=("when", "amount"),
    )
    REPEAT_TURN = Mechanic(  # R51
        "you may take another turn, with {amount} [die|dice] fewer",
        MechanicValue("mixed", 3.0, 3.59, scale="none"),
        keys=("when", "amount"),
        least_amount=0,
        stacks=False,
        counted=True,
        use=Use("turn_end", "to take another turn"),
    )
    EXTRA_DICE = Mechanic("you roll {amount} more [die|dice]", MechanicValue("mixed", 0.78, 0.97))
    EXTRA_ROLLS = Mechanic("you have {amount} more [roll|rolls] each turn", MechanicValue("mixed", 0.73, 0.71))
    DISCOUNT = Mechanic(  # R41
        "you pay {amount} less for every card", MechanicValue("energy", 0.42, 0.44)
    )
    ENERGY_BONUS = Mechanic(  # R39
        "each of your gains of energy is {amount} larger", MechanicValue("energy", 0.61, 0.65)
    )
    HEALING_BONUS = Mechanic(  # R36
        "each of your healings is {amount} larger", MechanicValue("heart", 0.41, 0.25)
    )
    BURN_NEIGHBOURS = Mechanic(  # R24
        "when you have a smash, each of your neighbours loses {amount} more health", MechanicValue("smash", 1.24, 1.9)
    )
    POISON_ATTACK = Mechanic(  # R25
        "those whom your attack wounds take {amount} poison [token|tokens]", MechanicValue("smash", 1.13, 1.53)
    )
    SHRINK_ATTACK = Mechanic(  # R25
        "those whom your attack wounds take {amount} shrink [token|tokens]", MechanicValue("smash", 2.23, 2.47)
    )
    CAMOUFLAGE = Mechanic(  # R29
        "against a hit, throw that many dice [once|{amount} times]; each heart shrinks it by 1",
        MechanicValue("heart", 0.44, 0.34),
        counted=True,
    )
    EXTRA_HEALTH = Mechanic(  # R38
        "your health cap is {amount} higher", MechanicValue("heart", 0.12, 0.14), stacks=False
    )
    ARMOR = Mechanic(  # R28
        "a hit of [just 1|{amount} or less] does nothing to you",
        MechanicValue("heart", 0.17, 0.39),
        stacks=False,
        counted=True,
    )
    ATTACK_ALL = Mechanic(  # R23
        "your attack hits all other monsters, wherever they are",
        MechanicValue("smash", 0.0, 2.16),
        keys=(),
        stacks=False,
    )
    REVIVE = Mechanic(  # R34
        "at 0 health you start afresh, with full health but no points or cards",
        MechanicValue("heart", 0.42, 0.3),
        keys=(),
        stacks=False,
        counted=True,
    )
    BATTERY = Mechanic(  # R40
        "this holds {charges} energy and releases {amount} as each of your turns starts",
        MechanicValue("energy", 1.0, 1.0),
        keys=("amount", "charges"),
        needs_card=True,
    )
    DODGE = Mechanic(  # R31
        "yielding Tokyo cancels the attack on you",
        MechanicValue("heart", 0.91, 0.34),
        keys=(),
        stacks=False,
        optional=True,
    )
    RETHROW_FACE = Mechanic(  # R17
        "you may throw any die that shows {face} again, as often as you like",
        MechanicValue("mixed", 0.69, 0.44),
        keys=("face",),
        stacks=False,
        optional=True,
        use=Use("dice", "to throw {die} again"),
    )
    PAID_ROLL = Mechanic(  # R16
        "you may pay {fee} energy for another roll, as often as you like",
        MechanicValue("mixed", 0.29, 0.21, scale="fee paid"),
        keys=("fee",),
        stacks=False,
        optional=True,
        use=Use("dice", "to roll once more"),
    )
    CHARGED_ROLL = Mechanic(  # R16
        "this holds {charges} extra [roll|rolls], to spend when you like",
        MechanicValue("mixed", 0.65, 0.77, lasts=1.0),
        keys=("charges",),
        needs_card=True,
        optional=True,
        use=Use("dice", "to roll once more"),
    )
    SET_DIE_EACH_TURN = Mechanic(  # R19
        "once in each of your turns, you may set a die to {face}",
        MechanicValue("mixed", 0.04, 0.12),
        needs_card=True,
        keys=("face",),
        optional=True,
        use=Use("dice", "to turn {die} into {face}", ("DIE",)),
    )
    SET_DIE_ONCE = Mechanic(  # R19
        "you may discard this to set one of your dice to any face",
        MechanicValue("mixed", 0.73, 0.94, lasts=2.0),
        needs_card=True,
        keys=(),
        optional=True,
        use=Use("dice", "to turn {die} into {face}", ("DIE", "NEW_FACE")),
    )
    PAID_SET_DIE = Mechanic(  # R19
        "you may pay {fee} energy to set {die} to {face}, as often as you like",
        MechanicValue("mixed", 0.4, 0.34, scale="fee paid"),
        narrowed_by=("die", "face"),
        keys=("fee",),
        stacks=False,
        optional=True,
        use=Use("dice", "to turn {die} into {face}", ("DIE", "NEW_FACE")),
    )
    PROBE = Mechanic(  # R18
        "you may rethrow one die of each opponent's final roll; a heart ends this card",
        MechanicValue("mixed", 0.84, 0.76, lasts=4.0),
        needs_card=True,
        keys=(),
        stacks=False,
        optional=True,
        use=Use("probing", "to throw {die} of {active}'s again", ("DIE",)),
    )
    HEAL_OTHERS = Mechanic(  # R37
        "your hearts may heal others, who owe you {fee} energy for each",
        MechanicValue("energy", 0.09, 0.13, scale="fee earned"),
        keys=("fee",),
        stacks=False,
        optional=True,
        use=Use("hearts", "to spend a heart on {other}", ("MONSTER",)),
    )
    PAID_IMMUNITY = Mechanic(  # R30
        "you may pay {fee} energy to ignore all hits until this turn ends",
        MechanicValue("heart", 0.78, 0.36, scale="fee paid"),
        keys=("fee",),
        stacks=False,
        optional=True,
        use=Use("immunity", "to lose no health this turn"),
    )
    PAID_HEALING = Mechanic(  # R32
        "you may pay {fee} energy to heal {amount}, on any turn and in Tokyo too",
        MechanicValue("heart", 0.17, 0.11, scale="fee paid"),
        keys=("fee", "amount"),
        stacks=False,
        optional=True,
        use=Use("healing", "to heal"),
    )
    BUY_FROM_DECK = Mechanic(  # R43
        "while you buy, you see the top card of the deck and may buy it",
        MechanicValue("energy", 0.17, 0.09),
        keys=(),
        stacks=False,
        optional=True,
    )
    BUY_OUT_OF_TURN = Mechanic(  # R44
        "you may buy a card as soon as it is turned up on another's turn",
        MechanicValue("energy", 0.1, 0.1),
        keys=(),
        stacks=False,
        optional=True,
    )
    BUY_FROM_OTHERS = Mechanic(  # R45
        "you may buy other monsters' cards, and they get the price",
        MechanicValue("energy", 0.25, 0.17),
        keys=(),
        stacks=False,
        optional=True,
    )
    SELL_CARDS = Mechanic(  # R48
        "as your turn ends, you may sell your cards at their printed cost",
        MechanicValue("energy", 0.4, 0.4),
        keys=(),
        stacks=False,
        optional=True,
    )
    COPY_CARD = Mechanic(  # R54
        "this works as a copy of any owned card; aiming it again costs {fee} energy",
        MechanicValue("energy", 0.1, 0.1),
        keys=("fee",),
        optional=True,
        needs_card=True,
    )

    STEAL_POINTS = Deed("hand", "you {amount} [point|points]", from_others=True)
    STEAL_ENERGY = Deed("hand", "you {amount} energy", from_others=True)
    LOSE_HEALTH = Deed("lose", "{amount} health outright")
    SET_HEALTH = Deed("end", "up with {amount} health")
    ENLARGE_HIT = Deed("add", "{amount} to that hit", _NO_TARGET, only_on=_BEFORE_A_HIT)
    SHRINK_HIT = Deed("take", "{amount} off that hit", _NO_TARGET, only_on=_BEFORE_A_HIT)
    LEAVE_TOKYO = Deed("leave", "Tokyo", _NO_AMOUNT)
    SKIP_TURN = Deed("skip", "{amount} [turn|turns]")
    DISCARD_THIS = Deed("discard", "this card", ("on", "when"), needs_card=True)
    DISCARD_ALL = Deed("discard", "all {its} cards", _NO_AMOUNT)
    DISCARD_CARD = Deed("discard", "a card that you pick", _NO_AMOUNT, picks_a_card=True)
    STEAL_CARD = Deed("hand", "you a card that you pick", _NO_AMOUNT, from_others=True, picks_a_card=True)
    SWAP_CARD = Deed(
        "hand",
        "you a card that you pick, for this one",
        _NO_AMOUNT,
        from_others=True,
        picks_a_card=True,
        needs_card=True,
    )

    FORBID = Mechanic("you cannot {what}", MechanicValue("mixed", 1.0, 1.0), keys=("what",))
    COUNT_AS = Mechanic("{die} counts as {face}", MechanicValue("mixed", 0.3, 0.3), keys=("die", "face"))
    FEWER_DICE = Mechanic("you roll {amount} [die|dice] fewer", MechanicValue("mixed", -0.78, -0.97))
    HEAL_IN_TOKYO = Mechanic("your hearts heal you in Tokyo too", MechanicValue("heart", 0.4, 0.3), (), stacks=False)
    UNDYING = Mechanic("at 0 health you stay in the game", MechanicValue("heart", 2.0, 1.3), (), stacks=False)
    WIN = Mechanic("you win at once", MechanicValue("point", 0.2, 0.2), keys=())
    BUY_FROM_DISCARDS = Mechanic(
        "you may buy from the discard pile; a discard card then goes under the deck",
        MechanicValue("energy", 0.1, 0.15),
        keys=(),
        stacks=False,
        optional=True,
    )
    REQUIRES = Mechanic("you can buy, take or copy this only", MechanicValue("mixed", 0.0, 0.0), keys=())

    # The rest are Power Up!'s, and only evolutions have them. Their code is in `engine/power_up/`.
    DIG_FOR_CARD = Deed(  # E16
        "get", "the deck's first keep card that costs {amount} or less, for nothing", ("on", "when", "amount")
    )
    PICK_FROM_DECK = Deed("pick", "one of the deck's top {amount} cards, for nothing", ("on", "when", "amount"))  # E16
    SWEEP = Deed("sweep", "the market for nothing", _OWN)  # E17
    PAY_TRIBUTE = Deed("hand", "you 1 energy or 1 point, as it likes", _NO_AMOUNT, from_others=True)  # E23
    BECOME_IMMUNE = Deed("ignore", "all hits until this turn ends", _OWN)  # E27
    YIELD_TOKYO = Deed("yield", "Tokyo to this attack", _OWN, window=Window.HIT)  # E27
    ENTER_TOKYO = Deed("enter", "Tokyo", _OWN)  # E30
    END_TURN = Deed("give", "up the rest of your turn", _OWN, window=Window.START)  # E33
    SET_ALL_DICE = Deed("set", "all your dice of one face to one other face", _OWN, window=Window.DICE)  # E28
    VETO = Deed("cancel", "that purchase, and name another card that it must buy", _OWN, window=Window.VETO)  # E37

    COPY_EVOLUTION = Mechanic(  # E43
        "this works as a copy of a permanent evolution in play", MechanicValue("mixed", 0.7, 0.8), (), needs_card=True
    )
    SECOND_LIFE = Mechanic(  # E24
        "at 0 health you start afresh, even with this in hand, with {amount} health, as many points and nothing else",
        MechanicValue("heart", 1.4, 0.9, scale="none"),
        needs_card=True,
    )
    SINGLE_ROLL = Mechanic("you have only one free roll", MechanicValue("mixed", -1.6, -1.6), (), stacks=False)  # E22
    DOUBLE_DICE = Mechanic(  # E22
        "your dice bring twice the points, healing, energy and smashes", MechanicValue("mixed", 3, 3), (), stacks=False
    )
    EXTRA_LOSS = Mechanic(  # E12
        "those whom your attack is about to wound lose {amount} more", MechanicValue("smash", 0.9, 1.3)
    )
    REND = Mechanic(  # E12
        "in your turn, a monster that you cost 3 health or more loses {amount} more", MechanicValue("smash", 0.4, 0.3)
    )
    MARK_ATTACKER = Mechanic(  # E36
        "you may give the target token to a monster whose attack wounds you; your hits cost its bearer {amount} more",
        MechanicValue("smash", 0.95, 0.5),
        optional=True,
        use=Use("power_up", "to give {active} the target token"),
    )
    BET = Mechanic(  # E18
        "before you roll, you may stake {fee} energy on three smash dice: win, and it returns and your attack costs "
        "{amount} more; lose, and you take a hit of {amount}",
        MechanicValue("smash", 0.1, 0.1, scale="none"),
        ("fee", "amount"),
        stacks=False,
        optional=True,
        use=Use("power_up", "to bet on three smash dice"),
    )
    TRADE_HIT = Mechanic(  # E26
        "you may take {amount} off your attack on a monster in Tokyo, for 1 of its points and 1 of its energy",
        MechanicValue("point", 0.05, 0.3, scale="none"),
        stacks=False,
        optional=True,
        use=Use("power_up", "to rob {other}, and hit it less hard", ("MONSTER",)),
    )
    DRIVE_OUT = Mechanic(  # E31
        "you may put out of Tokyo those who could yield to your attack",
        MechanicValue("point", 0.7, 0.2),
        (),
        stacks=False,
        optional=True,
        use=Use("power_up", "on {other}", ("MONSTER",)),
    )
    SPLASH = Mechanic(  # E34
        "once in a turn, when you wound a monster in Tokyo, all others outside take a hit of {amount}",
        MechanicValue("smash", 0.0, 1.0),
        counted=True,
    )
    STRIKE_BACK = Mechanic(  # E35
        "in another's turn, throw a die for each health that you lose; that monster takes the smashes as a hit",
        MechanicValue("smash", 0.35, 0.35),
        (),
        stacks=False,
        counted=True,
    )
    BLANK_FACE = Mechanic(  # E42
        "a monster in Tokyo that your attack wounds loses one face, which you name, for its next turn",
        MechanicValue("mixed", 0.9, 0.25),
        (),
        stacks=False,
        optional=True,
        use=Use("power_up", "on {other}", ("MONSTER",)),
    )
    ENTER_INSTEAD = Mechanic(  # E25
        "if you began a turn outside, you may enter Tokyo in place of the monster whose turn it is",
        MechanicValue("point", 0.4, 0.5),
        (),
        stacks=False,
        optional=True,
        use=Use("power_up", "to enter Tokyo in place of {active}"),
    )
    FLIP_DICE = Mechanic(  # E28
        "once in each of your turns, you may turn all your dice over: 1 and 3, 2 and heart, energy and smash swap",
        MechanicValue("mixed", 0.35, 0.35),
        (),
        optional=True,
        use=Use("power_up", "to turn its dice over"),
        needs_card=True,
    )
    FREEZE_DIE = Mechanic(  # E41
        "you may pay {fee} energy to freeze one of your final dice, which the others then have until your next turn",
        MechanicValue("mixed", 0.1, 0.05, scale="fee paid"),
        ("fee",),
        stacks=False,
        optional=True,
        use=Use("power_up", "to freeze {die}", ("DIE",)),
    )
    STORE_ENERGY = Mechanic(  # E39
        "as each of your turns starts, put {amount} energy on this, or take all that is there",
        MechanicValue("energy", 0.55, 0.55),
        optional=True,
        use=Use("power_up", "to take its store"),
        needs_card=True,
    )
    HALF_PRICE = Mechanic(  # E21
        "you may own {amount} keep [card|cards] bought at half price; as each of your turns starts, throw a die for "
        "each, and lose it to a smash",
        MechanicValue("energy", 0.1, 0.05, scale="none"),
        stacks=False,
    )
    FISH_IN_DISCARDS = Mechanic(  # E44
        "once in each of your turns, you may turn up a random discarded card, and buy it for {amount} less",
        MechanicValue("energy", 0.15, 0.25),
        least_amount=0,
        optional=True,
        use=Use("power_up", "to look into the discard pile"),
        needs_card=True,
    )


FIRST_OF_POWER_UP = Action.DIG_FOR_CARD
POWER_UP = [action for action in Action if action >= FIRST_OF_POWER_UP]
DEEDS = {action: action.about for action in Action if isinstance(action.about, Deed)}
POWER_UP_DEEDS = [action for action in POWER_UP if action in DEEDS]
MECHANICS = {action: action.about for action in Action if isinstance(action.about, Mechanic)}
USES = {action: mechanic.use for action, mechanic in MECHANICS.items() if mechanic.use}
DICE_MECHANICS = [action for action, mechanic in MECHANICS.items() if "when" in mechanic.keys]
COUNTS = {quantity: quantity.about for quantity in Quantity if isinstance(quantity.about, Count)}
DICE_QUANTITIES = {quantity for quantity, count in COUNTS.items() if count.of_dice}
FACES_COUNTED = {quantity: count.face for quantity, count in COUNTS.items() if count.face is not None}
RESIZING = (Action.ENLARGE_HIT, Action.SHRINK_HIT)
INTERRUPTS = (*_BEFORE_A_HIT, Trigger.FALL)
"""The triggers whose effects resolve in the middle of a batch of hits."""

_LAST_BASIC: dict[type, int] = {
    type(last): last for last in (Trigger.TURN_END, Target.LEADERS, Quantity.CAUSED_LOSS, Action.COPY_CARD)
}


def is_basic(member: IntEnum) -> bool:
    """The *basic* words are those that the engine's short path knows, and that `expert`'s network has inputs for."""
    return member <= _LAST_BASIC[type(member)]


def basic(members: Iterable[Word]) -> list[Word]:
    return [*filter(is_basic, members)]


def used_at(moment: str) -> list[Action]:
    return [action for action, use in USES.items() if use.at == moment]
