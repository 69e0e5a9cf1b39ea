"""The engine's options in the words of a scenario's choices."""

from collections.abc import Sequence
from typing import NamedTuple

from kotsim.engine.state import Option
from kotsim.engine.terms import NONE, Move
from kotsim.study.choices import Choice
from kotsim.study.dice import letter
from kotsim.vocabulary import Action, Face

_VERBS = {
    Move.BUY: "buy",
    Move.BUY_FROM_DECK: "buy",
    Move.BUY_FROM_MONSTER: "buy",
    Move.SWEEP: "sweep",
    Move.SELL: "sell",
    Move.AIM: "mimic",
    Move.CURE_POISON: "cure",
    Move.CURE_SHRINK: "cure",
    Move.USE: "use",
}
_TOKENS = {Move.CURE_POISON: "poison", Move.CURE_SHRINK: "shrink"}
# These abilities fix a face themselves, so a choice writes fewer than the option holds.
_FACES_WRITTEN = {Action.RETHROW_FACE: 0, Action.SET_DIE_EACH_TURN: 1}


class Offer(NamedTuple):
    """Something that a monster may do. The fields are those of `Choice`."""

    verb: str
    card: str | None = None
    other: int | None = None
    token: str | None = None
    faces: tuple[Face, ...] = ()

    def suits(self, choice: Choice) -> bool:
        other = self.other if choice.verb == "mimic" and choice.other is None else choice.other
        return self == (choice.verb, choice.card, other, choice.token, choice.faces)

    def text(self, names: Sequence[str]) -> str:
        words = [self.verb, self.card, self.token, *map(letter, self.faces)]
        if self.other is not None:
            words += [None if self.verb == "use" else "from", names[self.other]]
        return " ".join(filter(None, words))


def offer_of(option: Option, ids: Sequence[str]) -> Offer:
    move = Move(option.move)
    faces = tuple(Face(face) for face in (option.die, option.face) if face != NONE)
    return Offer(
        verb=_VERBS[move],
        card=None if option.card == NONE else ids[option.card],
        other=None if option.seat == NONE else int(option.seat),
        token=_TOKENS.get(move),
        faces=faces[: _FACES_WRITTEN.get(Action(option.action))] if move == Move.USE else (),
    )
