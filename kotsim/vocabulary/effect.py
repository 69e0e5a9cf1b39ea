"""An effect: one sentence of the vocabulary, as cards, evolutions and house rules hold it."""

from collections.abc import Sequence
from functools import lru_cache

from kotsim.frozen import Frozen
from kotsim.limits import MAX_CARDS, MAX_EFFECTS
from kotsim.vocabulary import COUNTS, Action, Ban, Face, Quantity, Span, Target, Trigger, Whose, word


class Condition(Frozen):
    """Holds when `low <= quantity <= high`."""

    quantity: Quantity
    low: int
    high: int
    who: Target = Target.SELF

    @property
    def phrase(self) -> str:
        """The condition as a file would write it."""
        name = ("" if self.who == Target.SELF else f"{word(self.who)}.") + word(self.quantity)
        if self.quantity not in COUNTS:
            return name if self.low else f"not {name}"
        if self.low == self.high:
            return f"{name} == {self.low}"
        return f"{name} <= {self.high}" if self.low == 0 else f"{name} >= {self.low}"


class Effect(Frozen):
    do: Action
    on: Trigger | None = None
    """None for a mechanic that works while its card is owned."""
    when: tuple[Condition, ...] = ()
    target: Target = Target.SELF
    amount: int = 1
    per: Quantity | None = None
    every: int = 1
    beyond: int = 0
    fee: int = 0
    charges: int = 0
    face: Face | None = None
    of: Whose = Whose.SELF
    may: bool = False
    once: Span | None = None
    lasts: Span | None = None
    """For a mechanic with a trigger."""
    chain: bool | None = None
    """Whether its own card can set it off. It can if this is not said."""
    die: Face | None = None
    what: tuple[Ban, ...] = ()

    @property
    def is_basic(self) -> bool:
        return _is_basic(self)

    @property
    def needs_card(self) -> bool:
        """Whether it works only while somebody owns its card."""
        return self.do.about.needs_card or self.charges > 0

    @property
    def is_conditional(self) -> bool:
        """Whether it is a mechanic that comes and goes with its conditions."""
        is_tested_in_use = "when" in self.do.about.keys or self.do == Action.REQUIRES
        return self.on is None and bool(self.when) and not is_tested_in_use

    def head_start(self, goal: int) -> int:
        """Return the points by which it brings a goal nearer, if that is all that it does."""
        asked = [(each.who, each.quantity, each.high >= goal) for each in self.when]
        is_goal = self.do == Action.WIN and self.on is None and asked == [(Target.SELF, Quantity.POINTS, True)]
        return max(0, goal - self.when[0].low) if is_goal else 0

    def as_owned(self) -> "Effect":
        """Return a mechanic that lasts for a span, as the effect of a card that is owned for so long."""
        return Effect(do=self.do, amount=self.amount, face=self.face, die=self.die, what=self.what)


@lru_cache(maxsize=MAX_CARDS * MAX_EFFECTS)
def _is_basic(effect: Effect) -> bool:
    """Say whether an effect has only basic words, and only its action's own keys."""
    words = [effect.do, effect.on, effect.target, effect.per, *(each.quantity for each in effect.when)]
    given = effect.model_dump(exclude_defaults=True, exclude={"do", "chain"})
    has_no_terms = given.keys() <= {*effect.do.about.keys} and all(each.who == Target.SELF for each in effect.when)
    return has_no_terms and effect.chain is not False and all(each.about.basic for each in words if each is not None)


def sequences(effects: Sequence[Effect]) -> list[list[Effect]]:
    """Group each effect with those that follow it `on = "then"`, which are given its trigger."""
    groups: list[list[Effect]] = []
    for effect in effects:
        if effect.on == Trigger.THEN and groups:
            groups[-1].append(effect.model_copy(update={"on": groups[-1][0].on, "of": groups[-1][0].of}))
        else:
            groups.append([effect])
    return groups
