"""Telling a game as it is played, and the words for what a table shows: dice, cards, choices and the standing."""

from collections.abc import Callable, Sequence

from kotsim.engine.hands import faces_in
from kotsim.engine.power_up.evolutions import evolutions_in
from kotsim.engine.state import Game, Monster, Option
from kotsim.engine.terms import NONE, Event, Moment, Move, Source, Step
from kotsim.messages import listed
from kotsim.study.game import Card, Evolution, monster_name
from kotsim.tools.replay.story import Kind, Line, Story
from kotsim.vocabulary import POWER_UP, POWER_UP_DEEDS, USES, Action, Ban, Ending, Face, Place, Span, word
from kotsim.vocabulary.english import describe_grant, said_of
from kotsim.wording import counted

PLACES: dict[int, str] = {Place.CITY: "Tokyo City", Place.BAY: "Tokyo Bay"}

_OUTCOMES = (Event.POINTS, Event.ENERGY, Event.HEAL, Event.HIT, Event.TOKENS, Event.HEALTH, Event.RESIZE, Event.GRANT)
"""An effect is followed by one of these for each of its targets."""
_TOLD_BY_NAME = (
    *(Action.LOSE_HEALTH, Action.LEAVE_TOKYO, Action.SKIP_TURN, Action.DISCARD_THIS, Action.DISCARD_ALL),
    *(Action.DISCARD_CARD, Action.STEAL_CARD, Action.SWAP_CARD, *POWER_UP_DEEDS),
)
"""These are followed by none, so their card is named first."""


def dice(hand: int) -> str:
    return " ".join(map(word, faces_in(hand))) or "no dice"


def tokens(poison: int, shrink: int) -> list[str]:
    return [counted(number, f"{kind} token") for number, kind in ((poison, "poison"), (shrink, "shrink")) if number]


def _one_die(face: int) -> str:
    return "" if face == NONE else "an energy" if face == Face.ENERGY else f"a {word(Face(face))}"


class Wording:
    """Reads the table as it is at each call."""

    def __init__(self, game: Game, cards: Sequence[Card], names: Sequence[str]) -> None:
        self._game, self._table, self._cards, self._names = game, game.table, cards, names

    def card(self, card: int) -> str:
        return self._cards[card].name

    def offer(self, card: int) -> str:
        cost = "" if isinstance(self._cards[card], Evolution) else f" ({self._cards[card].cost} energy)"
        return self.card(card) + cost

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
            case Move.BUY | Move.BUY_FROM_DECK | Move.BUY_FROM_MONSTER | Move.BUY_FROM_DISCARDS:
                bought = f"{self.card(option.card)}{self._bought_how(option)}"
                half = ", at half price" * bool(option.action == Action.HALF_PRICE)
                return f"buys {bought} for {option.price} energy{half}.{self.text(option.card)}"
            case Move.SWEEP:
                return f"sweeps the market{price}."
            case Move.SELL:
                return f"uses {self.card_of(option.effect)} to sell {self.card(option.card)}."
            case Move.AIM:
                target = f"{self._names[option.seat]}'s {self.card(option.card)}"
                return f"aims {self.card(self._table.copier)} at {target}{price}.{self.text(option.card)}"
            case Move.CURE_POISON | Move.CURE_SHRINK:
                return f"spends a heart to shed a {'poison' if option.move == Move.CURE_POISON else 'shrink'} token."
            case Move.TAKE:
                return f"takes {self.card(option.card)}.{self.text(option.card)}"
            case Move.PLAY:
                dice = (
                    ""
                    if option.die == NONE
                    else f", turning each {word(Face(option.die))} into {_one_die(option.face)}"
                )
                item = "" if option.pick == NONE else f", naming {self.card(option.pick)}"
                return f"plays {self.card(option.card)}{dice}{item}.{self.text(option.card)}"
            case Move.PICK:
                return f"keeps {self.card(option.card)}."
            case Move.GIVE_ENERGY | Move.GIVE_POINT:
                return (
                    f"gives {self._names[option.seat]} {'a point' if option.move == Move.GIVE_POINT else 'an energy'}."
                )
            case Move.FREEZE:
                return f"makes {self._names[self._table.active]}'s {word(Face(option.face))}s blank for this turn."
            case Move.USE if self._table.effects[option.effect].trigger != NONE:
                whom = "" if option.seat == NONE else f" on {self._names[option.seat]}"
                item = "" if option.pick == NONE else f"'s {self.card(option.pick)}"
                return f"uses {self.card_of(option.effect)}{whom}{item}{price}."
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
            case Ending.POINTS if table.monsters[self._names.index(winners[0])].points < table.rules.points_to_win:
                return f"{who} by {self.card_giving(self._names.index(winners[0]), Action.WIN)}, after {turns}."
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
        if self._table.moment == Moment.OPPORTUNITY and option.move == Move.BUY:
            how = "out of turn"
        else:
            piles = {Move.BUY_FROM_DECK: "the top of the deck", Move.BUY_FROM_DISCARDS: "the discard pile"}
            how = f"from {piles[Move(option.move)] if option.seat == NONE else self._names[option.seat]}"
        return f" {how}, with {self.card_of(option.effect)},"

    def text(self, card: int) -> str:
        text = " ".join(self._cards[card].text.split())
        return f" [{text}]" if text else ""

    def _state(self, monster: Monster) -> str:
        if monster.place == Place.ELIMINATED:
            return f"eliminated, with {counted(monster.points, 'point')}"
        points = f"{monster.points:>2} {'point' if monster.points == 1 else 'points'}"
        figures = f"{monster.health:>2} health  {points:<9}"
        notes = [
            *self._evolved(monster)[:1],
            f"in {PLACES[monster.place]}" if monster.place in PLACES else "",
            ", ".join(self._held(card) for card in monster.cards[: monster.card_count]),
            *self._evolved(monster)[1:],
            *tokens(monster.poison, monster.shrink),
            *self._marks(monster.seat),
            f"misses {counted(monster.skips, 'turn')}" if monster.skips else "",
        ]
        return f"{figures}  {monster.energy:>2} energy  {'; '.join(filter(None, notes))}"

    def _evolved(self, monster: Monster) -> list[str]:
        """Return which monster it is, and then the rest that Power Up! adds. A story shows every hand."""
        table, shown, state = self._table, monster.evolutions, self._table.power_up
        if not table.roster.count:
            return []
        own = self._cards[shown.first]
        hand = [*map(self.card, evolutions_in(monster, self._game.hidden.secrets.hands[monster.seat]))]
        return [
            monster_name(own.monster) if shown.monster != NONE and isinstance(own, Evolution) else "",
            ", ".join(map(self._held, evolutions_in(monster, shown.in_play))),
            f"holds {listed(hand, 'and')}" if hand else "",
            f"has frozen {_one_die(state.ice)}" if state.ice_owner == monster.seat else "",
            f"its ray is on {self._names[shown.ray_on]}" if shown.ray_on != NONE else "",
            "bears the target token" * bool(state.target == monster.seat),
        ]

    def _marks(self, seat: int) -> list[str]:
        marks = [each for each in self._table.marks[: self._table.mark_count] if each.span != Span.TURN]
        return [*{f"under {self.card(each.card)}": 0 for each in marks if each.seat == seat and each.card != NONE}]

    def mechanic(self, effect: int) -> str:
        """Word what an effect hands out, as said of its holder."""
        record = self._table.effects[effect]
        (granted,) = self._cards[record.grants].effects
        return describe_grant(granted.model_copy(update={"lasts": Span(record.lasts)}))

    def _held(self, card: int) -> str:
        holding = self._table.holdings[card]
        notes = [f"{holding.charges} left"] if holding.charges else []
        notes += ["marked"] * bool(holding.is_marked)
        if holding.acts_as != card:
            notes.insert(0, "blank" if holding.acts_as == NONE else f"as {self.card(holding.acts_as)}")
        return f"{self.card(card)} ({', '.join(notes)})" if notes else self.card(card)


class Narrator:
    """Tells one game, from the first turn that begins while it listens. `cards` are by the engine's index."""

    def __init__(self, game: Game, cards: Sequence[Card], names: Sequence[str]) -> None:
        self._story = Story()
        self._lines: list[Line] = []  # of the turn at hand
        self._game, self._table, self._names = game, game.table, names
        self._words = Wording(game, cards, names)
        self._last_event = Event.SETTLED
        self._last_regular = NONE
        self._cause = ""  # the card whose effect is resolving
        self._outcomes_due = self._rolled = 0
        self._last_list: tuple[Line, str, str, list[str]] | None = None

    def finish(self) -> list[Line]:
        """Return the story, which may break off in the middle of a turn."""
        self._story.add_turn(self._lines)
        self._lines = []
        return self._story.lines

    def hear(self, event: int, seat: int, a: int, b: int) -> None:
        """The engine's observer. Each event has a method below, of its name."""
        event = Event(event)
        if not self._lines and event != Event.TURN:
            return  # The set-up is told as it stands when the first turn begins.
        tell: Callable[[int, int, int], None] = getattr(self, f"_{event.name.lower()}")
        tell(seat, a, b)
        self._outcomes_due -= event in _OUTCOMES
        if self._outcomes_due <= 0:
            self._cause = ""
        self._last_event = event

    def _add(self, text: str, kind: Kind = "event") -> None:
        self._lines.append(Line(int(self._table.turn), kind, text.replace("!.", "!")))  # A name may end in "!".

    def _say(self, seat: int, deed: str) -> None:
        self._add(f"{self._names[seat]} {deed}")

    def _add_to_list(self, before: str, item: str, after: str) -> None:
        """Add a sentence, or add its item to the last one if they are otherwise alike."""
        items = [item]
        if self._last_list and self._last_list[0] is self._lines[-1] and self._last_list[1:3] == (before, after):
            items = [*self._last_list[3], item]
            self._lines.pop()
        self._add(f"{before} {listed(items, 'and')}{after}")
        self._last_list = self._lines[-1], before, after, items

    def _credit(self, preposition: str = "from") -> str:
        return f" {preposition} {self._cause}" if self._cause else ""

    def _set_up(self) -> None:
        self._lines.append(Line(0, "heading", "Set-up"))
        if self._table.card_count:
            self._lines.append(Line(0, "event", self._words.market()))
        self._lines += [Line(0, "standing", text) for text in self._words.standing()]

    def _turn(self, seat: int, _a: int, _b: int) -> None:
        if not self._lines:
            self._set_up()
        self._story.add_turn(self._lines)
        self._lines = []
        table = self._table
        place = table.monsters[seat].place
        where = f", in {PLACES[place]}" if place in PLACES else ""
        extra = " (an extra turn)" if table.last_regular == self._last_regular else ""
        self._last_regular = table.last_regular
        self._add(f"Turn {table.turn}: {self._names[seat]}{where}{extra}", "heading")

    def _settled(self, _seat: int, step: int, _b: int) -> None:
        if step == Step.START:
            for text in self._words.standing():
                self._add(text, "standing")
            if self._table.over:
                self._add(self._words.ending(), "ending")

    def _roll(self, seat: int, thrown: int, _b: int) -> None:
        self._rolled = hand = int(self._table.dice + self._table.power_up.frozen)
        self._say(seat, f"rolls {dice(thrown)}{'' if thrown == hand else f', and now has {dice(hand)}'}.")

    def _keep(self, seat: int, kept: int, _b: int) -> None:
        self._say(seat, f"keeps {'them all' if kept == self._table.dice else dice(kept) if kept else 'nothing'}.")

    def _throw(self, seat: int, thrown: int, _b: int) -> None:
        # Any other card that throws dice has just been named.
        is_told = self._last_event in (Event.CHOICE, Event.MECHANIC)
        card = "" if is_told else f" for {self._words.card_giving(seat, Action.CAMOUFLAGE)}"
        self._say(seat, f"throws {dice(thrown)}{card}.")

    def _choice(self, seat: int, index: int, _b: int) -> None:
        self._say(seat, self._words.choice(self._table.options[index]))

    def _final_dice(self, seat: int, _a: int, _b: int) -> None:
        table = self._table
        if self._last_event not in (Event.ROLL, Event.KEEP):
            self._say(seat, f"ends up with {dice(table.dice)}.")
        elif table.dice != self._rolled:
            self._add(f"{self._names[seat]}'s dice count as {dice(table.dice)}.")
        if table.smashes != faces_in(table.dice).count(Face.SMASH):
            self._add(f"{self._names[seat]}'s cards bring its smash total to {table.smashes}.")

    def _effect(self, seat: int, effect: int, targets: int) -> None:
        card, action = self._words.card_of(effect), Action(self._table.effects[effect].action)
        if action == Action.EXTRA_TURN:
            self._say(seat, f"earns an extra turn from {card}.")
        elif action == Action.TAKE_TOKYO:
            self._say(seat, f"lays claim to Tokyo with {card}.")
        elif action in _TOLD_BY_NAME:
            if self._last_event != Event.CHOICE and action not in POWER_UP:
                self._add(f"{card} takes effect for {self._names[seat]}.")
        else:
            outcomes = 2 if action in (Action.STEAL_POINTS, Action.STEAL_ENERGY) else 1
            self._cause, self._outcomes_due = card, outcomes * max(1, targets.bit_count())

    def _points(self, seat: int, change: int, source: int) -> None:
        if not change:
            return
        if source == Source.TOKYO:
            why = f" for {'entering' if self._last_event == Event.MOVE else 'holding'} Tokyo"
        else:
            why = " from the dice" if source == Source.DICE else self._credit("from" if change > 0 else "to")
        amount, now = counted(abs(change), "point"), self._table.monsters[seat].points
        cap = ", where the count stops" if now == self._table.rules.points_to_win else ""
        self._say(seat, f"{'scores' if change > 0 else 'loses'} {amount}{why} (now {now}{cap}).")

    def _energy(self, seat: int, change: int, _b: int) -> None:
        now = f"(now {self._table.monsters[seat].energy})"
        if change > 0:
            self._say(seat, f"gains {change} energy{self._credit()} {now}.")
        elif change < 0:
            self._say(seat, f"{'loses' if self._cause else 'pays'} {-change} energy{self._credit('to')} {now}.")

    def _heal(self, seat: int, healed: int, _b: int) -> None:
        if healed:
            self._say(seat, f"heals {healed}{self._credit('with')} (now {self._table.monsters[seat].health}).")

    def _hit(self, seat: int, size: int, _b: int) -> None:
        active = self._table.active
        hitter = self._cause or ("Poison" if seat == active else self._names[active])
        self._add_to_list(f"{hitter} hits", self._names[seat], f" for {size}.")

    def _defence(self, seat: int, action: int, left: int) -> None:
        card = self._words.card_giving(seat, action)
        if action == Action.PAID_IMMUNITY and self._last_event != Event.CHOICE:
            card = "its immunity"
        self._say(seat, f"faces a hit of {left} after {card}." if left else f"escapes the hit with {card}.")

    def _wound(self, seat: int, loss: int, _b: int) -> None:
        if loss:
            self._say(seat, f"loses {loss} health (now {self._table.monsters[seat].health}).")

    def _tokens(self, seat: int, poison: int, shrink: int) -> None:
        if poison or shrink:
            self._say(seat, f"takes {listed(tokens(poison, shrink), 'and')}{self._credit()}.")

    def _yield(self, seat: int, leaves: int, _b: int) -> None:
        self._say(seat, f"{'yields' if leaves else 'stays in'} {PLACES[self._table.monsters[seat].place]}.")

    def _move(self, seat: int, place: int, _b: int) -> None:
        self._say(seat, "has to leave Tokyo." if place == Place.OUTSIDE else f"enters {PLACES[place]}.")

    def _revive(self, seat: int, _a: int, _b: int) -> None:
        self._say(seat, f"falls, and starts afresh outside Tokyo with {self._table.rules.health} health and no points.")

    def _eliminate(self, seat: int, _a: int, _b: int) -> None:
        self._say(seat, "is eliminated.")

    def _reveal(self, _seat: int, card: int, _b: int) -> None:
        self._add_to_list("The market turns up", self._words.offer(card), ".")

    def _discard(self, seat: int, card: int, _b: int) -> None:
        just_sold = self._last_event == Event.CHOICE and self._table.moment == Moment.SELLING
        if not just_sold:
            self._add_to_list(f"{self._names[seat]} discards", self._words.card(card), ".")

    def _blank(self, seat: int, copier: int, _b: int) -> None:
        self._add(f"{self._names[seat]}'s {self._words.card(copier)} has lost its target, and goes blank.")

    def _shuffle(self, _seat: int, _a: int, _b: int) -> None:
        self._add("The discards are shuffled into a new deck.")

    def _health(self, seat: int, health: int, _b: int) -> None:
        self._say(seat, f"is left with {health} health{self._credit('by')}.")

    def _resize(self, seat: int, change: int, _b: int) -> None:
        hit, way = self._table.monsters[seat].hit, "raises" if change > 0 else "lowers"
        self._add(f"{self._cause} {way} the hit on {self._names[seat]} to {hit}.")

    def _grant(self, seat: int, effect: int, _b: int) -> None:
        self._add(f"By {self._cause}, {said_of(self._words.mechanic(effect), self._names[seat])}.")

    def _take(self, seat: int, card: int, giver: int) -> None:
        self._say(seat, f"gets {self._words.card(card)} from {self._names[giver]}.")

    def _skip(self, seat: int, turns: int, _b: int) -> None:
        self._say(seat, f"is to miss {counted(turns, 'turn')}." if turns else "misses a turn.")
        self._last_regular = self._last_regular if turns else NONE

    def _barred(self, seat: int, ban: int, _b: int) -> None:
        self._say(seat, "has to yield Tokyo." if ban == Ban.STAY else f"cannot {Ban(ban).about.words}.")

    def _draw(self, seat: int, card: int, _b: int) -> None:
        self._add_to_list(f"{self._names[seat]} looks at", self._words.offer(card), ".")

    def _receive(self, seat: int, card: int, _b: int) -> None:
        self._say(seat, f"gets {self._words.card(card)} for nothing.{self._words.text(card)}")

    def _second_life(self, seat: int, effect: int, _b: int) -> None:
        self._say(seat, f"falls, and starts afresh outside Tokyo.{self._words.text(self._table.effects[effect].card)}")

    def _mechanic(self, seat: int, action: int, other: int) -> None:
        if action == Action.EXTRA_LOSS:
            hit = self._table.monsters[other].hit
            self._add(f"{self._names[seat]}'s evolutions raise {self._names[other]}'s loss to {hit}.")
        elif action == Action.HALF_PRICE:
            self._say(seat, f"must throw a die for {self._words.card(other)}, which it bought at half price.")
        else:
            whom = "" if other == seat else f" on {self._names[other]}"
            self._add(f"{self._names[seat]}'s {self._words.card_giving(seat, action)} takes effect{whom}.")

    def _loop_cut(self, _seat: int, _a: int, _b: int) -> None:
        self._add("This could go on for ever, so it is cut short here.")
