"""Words for what a table shows: dice, cards, choices, the standing and the ending."""

from collections.abc import Sequence

from kotsim.engine.hands import faces_in
from kotsim.engine.state import Monster, Option, Table
from kotsim.engine.terms import NONE, Moment, Move
from kotsim.study.messages import listed
from kotsim.study.model import Card
from kotsim.study.values import word
from kotsim.study.vocabulary import USES, Action, Ending, Face, Place
from kotsim.wording import counted

PLACES: dict[int, str] = {Place.CITY: "Tokyo City", Place.BAY: "Tokyo Bay"}


def dice(hand: int) -> str:
    return " ".join(map(word, faces_in(hand))) or "no dice"


def tokens(poison: int, shrink: int) -> list[str]:
    return [counted(number, f"{kind} token") for number, kind in ((poison, "poison"), (shrink, "shrink")) if number]


def _one_die(face: int) -> str:
    return "" if face == NONE else "an energy" if face == Face.ENERGY else f"a {word(Face(face))}"


class Wording:
    """Reads the table as it is at each call."""

    def __init__(self, table: Table, cards: Sequence[Card], names: Sequence[str]) -> None:
        self._table, self._cards, self._names = table, cards, names

    def card(self, card: int) -> str:
        return self._cards[card].name

    def offer(self, card: int) -> str:
        return f"{self.card(card)} ({self._cards[card].cost} energy)"

    def card_of(self, effect: int) -> str:
        return self.card(self._table.effects[effect].card)

    def card_giving(self, seat: int, action: int) -> str:
        """Name the card from which a monster has a mechanic. The mechanic may outlast the card."""
        monster = self._table.monsters[seat]
        powers = monster.powers[: monster.power_count]
        return next((self.card_of(power.effect) for power in powers if power.hook == action), "a card it had")

    def market(self) -> str:
        slots = self._table.market[: self._table.rules.market_size]
        offers = [self.offer(card) for card in slots if card != NONE]
        return f"The market offers {listed(offers, 'and')}." if offers else "The market is empty."

    def choice(self, option: Option) -> str:
        """Word an option as what its taker does: "buys Tank for 4 energy"."""
        price = f" for {option.price} energy" if option.price else ""
        match Move(option.move):
            case Move.BUY | Move.BUY_FROM_DECK | Move.BUY_FROM_MONSTER:
                bought = f"{self.card(option.card)}{self._bought_how(option)}"
                return f"buys {bought} for {option.price} energy.{self._text(option.card)}"
            case Move.SWEEP:
                return f"sweeps the market{price}."
            case Move.SELL:
                return f"uses {self.card_of(option.effect)} to sell {self.card(option.card)}."
            case Move.AIM:
                target = f"{self._names[option.seat]}'s {self.card(option.card)}"
                return f"aims {self.card(self._table.copier)} at {target}{price}.{self._text(option.card)}"
            case Move.CURE_POISON | Move.CURE_SHRINK:
                return f"spends a heart to shed a {'poison' if option.move == Move.CURE_POISON else 'shrink'} token."
            case Move.USE:
                purpose = USES[Action(option.action)].purpose.format(
                    die=_one_die(option.die),
                    face=_one_die(option.face),
                    active=self._names[self._table.active],
                    other=self._names[option.seat],
                )
                return f"uses {self.card_of(option.effect)} {purpose}{price and ',' + price}."

    def standing(self) -> list[str]:
        """Return a line for each monster, with the figures in columns."""
        width = max(map(len, self._names))
        seated = zip(self._names, self._table.monsters, strict=False)
        return [f"{name:<{width}}  {self._state(monster)}".rstrip() for name, monster in seated]

    def ending(self) -> str:
        table = self._table
        winners = [name for seat, name in enumerate(self._names) if table.winners >> seat & 1]
        who = f"{listed(winners, 'and')} {'wins' if len(winners) == 1 else 'share the win'}" if winners else ""
        turns = counted(table.turn, "turn")
        match Ending(table.ending):
            case Ending.POINTS:
                return f"{who} on points, after {turns}."
            case Ending.KNOCKOUT:
                return f"{who} by knockout, as the last monster standing, after {turns}."
            case Ending.NOBODY:
                return f"Nobody wins: no monster is left standing after {turns}."
            case Ending.TURN_LIMIT:
                return f"Nobody wins: the game is cut off at its limit of {turns}."

    def _bought_how(self, option: Option) -> str:
        if option.effect == NONE:
            return ""
        if self._table.moment == Moment.OPPORTUNITY:
            how = "out of turn"
        else:
            how = f"from {'the top of the deck' if option.move == Move.BUY_FROM_DECK else self._names[option.seat]}"
        return f" {how}, with {self.card_of(option.effect)},"

    def _text(self, card: int) -> str:
        text = " ".join(self._cards[card].text.split())
        return f" [{text}]" if text else ""

    def _state(self, monster: Monster) -> str:
        if monster.place == Place.ELIMINATED:
            return f"eliminated, with {counted(monster.points, 'point')}"
        points = f"{monster.points:>2} {'point' if monster.points == 1 else 'points'}"
        figures = f"{monster.health:>2} health  {points:<9}"
        notes = [
            f"in {PLACES[monster.place]}" if monster.place in PLACES else "",
            ", ".join(self._held(card) for card in monster.cards[: monster.card_count]),
            *tokens(monster.poison, monster.shrink),
        ]
        return f"{figures}  {monster.energy:>2} energy  {'; '.join(filter(None, notes))}"

    def _held(self, card: int) -> str:
        holding = self._table.holdings[card]
        notes = [f"{holding.charges} left"] if holding.charges else []
        if holding.acts_as != card:
            notes.insert(0, "blank" if holding.acts_as == NONE else f"as {self.card(holding.acts_as)}")
        return f"{self.card(card)} ({', '.join(notes)})" if notes else self.card(card)
