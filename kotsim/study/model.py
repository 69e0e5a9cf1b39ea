"""A resolved study: frozen values that need no file, and that survive a round trip through JSON."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any, Literal, cast

from kotsim.bots import BOTS, WARY_VERSION, BotKind, version_of
from kotsim.frozen import Frozen
from kotsim.limits import MAX_PLAYERS, MIN_PLAYERS
from kotsim.vocabulary import ANY_WINDOW, Action, Face, Target, Trigger, Window
from kotsim.vocabulary.effect import Effect


class Card(Frozen):
    id: str
    name: str
    aliases: tuple[str, ...] = ()
    cost: int
    copies: int = 1
    kind: Literal["keep", "discard"]
    text: str = ""
    effects: tuple[Effect, ...] = ()


class Evolution(Card):
    """A permanent one is of the kind "keep". What it does when played, it does `on` BUY."""

    cost: int = 0
    monster: str
    windows: tuple[Window, ...] = ANY_WINDOW


def monster_name(monster: str) -> str:
    return monster.replace("_", " ").title()


Starts = tuple[int, ...] | tuple[tuple[int, ...], ...]
"""An amount for each seat, however many are taken. Or such a row for each table size, from the smallest."""


def starts_at(starts: Starts, players: int) -> tuple[int, ...]:
    row = starts[players - MIN_PLAYERS]
    return row if isinstance(row, tuple) else cast(tuple[int, ...], starts)


def starts_of(rows: Mapping[int, Sequence[int]]) -> Starts:
    """Missing table sizes and seats get 0."""
    sizes = range(MIN_PLAYERS, MAX_PLAYERS + 1)
    full = tuple((*rows.get(size, ())[:size], *[0] * MAX_PLAYERS)[:MAX_PLAYERS] for size in sizes)
    return full if any(map(any, full)) else full[0]


class Rules(Frozen):
    rolls: int = 3
    dice: int = 6
    faces: tuple[Face, ...] = tuple(Face)
    triple_score: Literal["face", "flat"] = "face"
    health: int = 10
    points_to_win: int = 20
    start_energy: Starts = (0,) * MAX_PLAYERS
    start_points: Starts = (0,) * MAX_PLAYERS
    enter_points: int = 1
    hold_points: int = 2
    enter_needs_smash: bool = False
    bay: bool = True
    bay_closing: Literal["outside", "promote"] = "outside"
    win_check: Literal["turn_end", "own_turn_end", "round_end"] = "turn_end"
    two_player_variant: bool = False
    market_size: int = 3
    sweep_cost: int = 2
    turn_limit: int = 1000
    everybody: tuple[Effect, ...] = ()
    start_cards: tuple[tuple[str, ...], ...] = ()
    """By seat, if any."""
    draft: tuple[str, ...] = ()
    evolutions: tuple[Evolution, ...] = ()
    """Those of the roster, by monster and then by id. With none, Power Up! is off."""

    @property
    def roster(self) -> list[str]:
        return list(dict.fromkeys(each.monster for each in self.evolutions))


HOUSE_RULE = "house_rule"
"""The id of the card that holds the effects that everybody has."""


def every_copy(cards: Sequence[Card], rules: Rules) -> list[Card]:
    """Return the cards as the engine numbers them.

    The deck comes first. Then come the starting cards, the draft, the house rule, the evolutions, and a card for each
    mechanic that lasts for a span.
    """
    copies = [card for card in cards for _ in range(card.copies)]
    by_id, given = {card.id: card for card in cards}, [*chain(*rules.start_cards), *rules.draft]
    copies += [by_id[each].model_copy(update={"copies": by_id[each].copies or 1}) for each in given]
    if rules.everybody:
        copies.append(Card(id=HOUSE_RULE, name="House Rule", cost=0, kind="keep", effects=rules.everybody))
    copies += rules.evolutions
    lasting = (lasting_card(card, effect) for card in copies for effect in card.effects if effect.lasts is not None)
    return copies + list(dict.fromkeys(lasting))


def uses_extended_rules(cards: Sequence[Card], rules: Rules) -> bool:
    """Say whether a game has an effect that is not basic, or a card that is not in the deck."""
    are_basic = all(effect.is_basic for card in cards if card.copies for effect in card.effects)
    return not are_basic or bool(rules.everybody or rules.start_cards or rules.draft or rules.evolutions)


def lasting_card(card: Card, effect: Effect) -> Card:
    return card.model_copy(update={"effects": (effect.as_owned(),), "kind": "keep", "copies": 1})


def designs(copies: Sequence[Card]) -> dict[Card, int]:
    """Return each different card, with the number of its first copy."""
    firsts: dict[Card, int] = {}
    for index, card in enumerate(copies):
        if not index or card is not copies[index - 1]:
            firsts.setdefault(card, index)
    return firsts


class SourceFile(Frozen):
    name: str
    text: str


_FIRST_INPUTS = {"health": 32, "points": 50, "energy": 13} | dict.fromkeys(
    """no_market poison shrink bargain income
    add_smashes boost_smashes repeat_turn extra_dice extra_rolls discount energy_bonus healing_bonus burn_neighbours
    poison_attack shrink_attack camouflage extra_health armor attack_all revive battery dodge rethrow_face
    paid_roll charged_roll set_die_each_turn set_die_once paid_set_die probe heal_others paid_immunity
    paid_healing buy_from_deck buy_out_of_turn buy_from_others sell_cards copy_card output""".split(),  # noqa: SIM905
    1,
)


class Network(Frozen):
    format: Literal[1] = 1
    rules: Rules
    """That it was trained for."""
    inputs: dict[str, int] = _FIRST_INPUTS
    """The rows that each input has in a block, in order. Files of release 0.1.0 have these, and do not say so."""
    weights: str
    """In base 64: half-precision numbers, by block, row and lane."""


STRATEGY_PROSE = {"description", "text", "sources", "plugin_file"}
"""The fields of a strategy that cannot change how it plays."""


class Strategy(Frozen):
    name: str
    description: str = ""
    bot: Literal[*BOTS] = "heuristic"  # type: ignore[valid-type]
    weights: dict[str, float] = {}
    """Every key of `kotsim.study.weights`, for the heuristic bot."""
    likes: dict[str, float] = {}
    """Worth added to cards, by id."""
    buys: bool = True
    """False if it buys no card at all, and never sweeps."""
    never_buy: tuple[str, ...] = ()
    save_for: tuple[str, ...] = ()
    network: Network | None = None
    """For the expert bot."""
    plugin: str = ""
    """The source of a plug-in, whose decisions replace the bot's."""
    plugin_file: str = ""
    """Its path as the user would know it, for messages."""
    text: str = ""
    """The file as it was written."""
    sources: tuple[SourceFile, ...] = ()
    """The other files that it is built from, nearest first."""

    @property
    def kind(self) -> BotKind:
        return BOTS[self.bot]

    def may_buy(self, card: Card) -> bool:
        return self.buys and card.id not in self.never_buy

    def saves_for(self, card: Card) -> bool:
        return self.may_buy(card) and card.id in self.save_for

    def liking(self, card: Card) -> float:
        return self.likes.get(card.id, 0.0)


def played_by(strategies: Sequence[Strategy]) -> str:
    return " + ".join(dict.fromkeys(strategy.name for strategy in strategies))


def has_deadly_dice(cards: Sequence[Card]) -> bool:
    """Say whether some card may hit a monster for what it rolled, or spoil its dice. No printed card can."""
    own_turn = Trigger.DICE, Trigger.ATTACK, Trigger.WOUND, Trigger.TURN_END
    return any(not effect.is_basic for card in cards if card.copies for effect in card.effects) or any(
        effect.target in (Target.SELF, Target.ALL) if effect.on in own_turn else effect.target != Target.SELF
        for card in cards
        for effect in card.effects
        if card.copies and effect.do == Action.HIT and effect.on in (*own_turn, Trigger.WOUNDED)
    )


def bots_version(strategies: Sequence[Strategy], cards: Sequence[Card]) -> int:
    kinds = [each.bot for each in strategies]
    is_wary = "heuristic" in kinds and has_deadly_dice(cards)
    return max(version_of(kinds, with_plugin=any(each.plugin for each in strategies)), WARY_VERSION * is_wary)


class Variant(Frozen):
    """A changed study, to be compared with the study itself. Of the last five, None means "as in the study"."""

    name: str
    description: str = ""
    changes: tuple[str, ...] = ()
    """Each as `key = value`, for readers."""
    edited: tuple[str, ...] = ()
    """The ids of the cards that its changes name."""
    key: str = ""
    """The key that `--vary` gave it, if any."""
    setting: int | None = None
    """Its value for that key, if that is one number."""
    strategies: tuple[Strategy, ...] | None = None
    seating: Literal["rotate", "fixed"] | None = None
    rules: Rules | None = None
    cards: tuple[Card, ...] | None = None
    deck_text: str | None = None


VARIED_FIELDS = ("strategies", "seating", "rules", "cards", "deck_text")


class Proposal(Frozen):
    """What `rebalance` found of one card."""

    card: str
    sound_from: int | None = None
    sound_to: int | None = None
    note: str


class Bound(Frozen):
    """What `[expect]` asks of one figure."""

    figure: str
    subject: str = ""
    """A strategy's name or a card's id. Without one, the bound holds for each."""
    players: int | None = None
    """None for every table size."""
    min: float | None = None
    max: float | None = None


class CardStudy(Frozen):
    """One of the card studies that a run adds. Without a size of its own, it has the study's."""

    strategies: tuple[Strategy, ...]
    branchings: int | None = None
    precision: float | None = None
    players: tuple[int, ...] | None = None
    """The table sizes to which it is limited."""


DEFAULT_MARGIN, MAX_MARGIN = 0.02, 0.2
"""The difference in win share that is too small to matter, to a card study and to `check --against`."""
DEAD_BELOW, DOMINANT_ABOVE = 0.01, 0.12
"""The gains, as parts of a fair share of wins, between which a card is sound."""
LADDER_GAMES = 6_000
"""For each pairing of a skill ladder: whole deals at every table size, and rates to about ±1 point."""
_NO_EXTRAS: dict[str, Any] = {"card_values": (), "ladder": (), "ladder_games": LADDER_GAMES, "by_cards": False}
_NO_EXTRAS |= {"second_opinion": None}
_SECOND_OPINION_SHARE = 10
"""A second opinion has one game for every so many."""


class Study(Frozen):
    name: str
    description: str = ""
    games: int
    branchings: int
    precision: float | None = None
    """In place of `branchings`: the half-width to which a card study measures each effect."""
    trunk_games: int | None = None
    """The most that a card study plays at a table size, if not the usual number."""
    margin: float = DEFAULT_MARGIN
    """The effect, as a win share, within which a card is fair."""
    dead_below: float = DEAD_BELOW
    dominant_above: float = DOMINANT_ABOVE
    measure: tuple[str, ...] = ()
    """The cards that a card study measures, or `rebalance` prices, if not all."""
    hold: tuple[str, ...] = ()
    """The cards that `rebalance` leaves as they are."""
    max_changes: int | None = None
    """The most cards that it may change."""
    seats_only: bool = False
    """It measures no card at all."""
    proposals: tuple[Proposal, ...] = ()
    """What it found. The new edition is its one variant."""
    candidates: tuple[Card, ...] = ()
    """The versions of cards that a survey lists in turn. One that is here twice is listed twice as often."""
    listings: int = 0
    """The decks that a survey makes of them."""
    by_cards: bool = False
    """Whether a comparison has a card study of the study itself, and of each variant."""
    card_values: tuple[CardStudy, ...] = ()
    """Only `run` plays them."""
    ladder: tuple[Strategy, ...] = ()
    """The rungs of a skill ladder, weakest first. Only `run` plays it."""
    ladder_games: int = LADDER_GAMES
    second_opinion: Strategy | None = None
    """With a roster, `run` ranks the monsters at its tables too."""
    players: tuple[int, ...]
    strategies: tuple[Strategy, ...]
    """As listed, so one may repeat."""
    seating: Literal["rotate", "fixed"]
    seed: int
    rules: Rules
    cards: tuple[Card, ...]
    """The deck after the study's edits, in id order. A removed card stays, with 0 copies."""
    deck_text: str
    """The deck file as it was written, or a spreadsheet's cards as TOML."""
    expect: tuple[Bound, ...] = ()
    variants: tuple[Variant, ...] = ()
    """Only a comparison resolves them, so they are no part of any other run."""

    @property
    def bots_version(self) -> int:
        """Of those who play its own games. A run inside its run has a version of its own."""
        return max(bots_version(each.strategies, each.cards) for each in (self, *map(self.varied, self.variants)))

    @property
    def has_expert(self) -> bool:
        """Whether luck is measured in some of its own games."""
        varied = (each for variant in self.variants for each in variant.strategies or ())
        return any(strategy.kind.has_network for strategy in (*self.strategies, *varied))

    @property
    def is_rebalanced(self) -> bool:
        """Whether its variant, if it has one, is what `rebalance` found."""
        return bool(self.proposals or self.seats_only)

    @property
    def has_roster(self) -> bool:
        """Whether some of its own games have evolutions."""
        return any(rules and rules.evolutions for rules in (self.rules, *(each.rules for each in self.variants)))

    def card_studies(self) -> dict[str, "Study"]:
        """Return the studies that `card_values` asks for, by who plays them."""
        studies = {}
        for each in self.card_values:
            players = tuple(size for size in self.players if not each.players or size in each.players)
            if not players:
                continue
            changes: dict[str, Any] = _NO_EXTRAS | {"strategies": each.strategies, "players": players}
            if each.branchings or each.precision:
                changes |= {"branchings": each.branchings or self.branchings, "precision": each.precision}
            studies[played_by(each.strategies)] = self.model_copy(update=changes)
        return studies

    def ladder_study(self) -> "Study | None":
        """Return the study that `ladder` asks for."""
        changes = _NO_EXTRAS | {"strategies": self.ladder, "games": self.ladder_games, "seating": "rotate"}
        return self.model_copy(update=changes) if self.ladder else None

    def second_study(self) -> "Study | None":
        """Return the study that `second_opinion` asks for, if that is not the study's own."""
        if not (self.second_opinion and self.rules.evolutions) or all(
            each == self.second_opinion for each in self.strategies
        ):
            return None
        games = -(-self.games // _SECOND_OPINION_SHARE)
        return self.model_copy(update=_NO_EXTRAS | {"strategies": (self.second_opinion,), "games": games})

    def with_inner_studies(self) -> list["Study"]:
        """Return the study, and then those that `run` plays in subfolders."""
        return [self, *self.card_studies().values(), *filter(None, [self.ladder_study(), self.second_study()])]

    def varied(self, variant: Variant) -> "Study":
        """Return the study that a variant plays."""
        changes = {key: value for key in VARIED_FIELDS if (value := getattr(variant, key)) is not None}
        return self.model_copy(update=changes | {"variants": ()})
