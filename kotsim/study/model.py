"""A resolved study: frozen values that need no file, and that survive a round trip through JSON."""

from typing import Any, Literal

from kotsim.frozen import Frozen
from kotsim.study.game import Card, Rules
from kotsim.study.players import Strategy, bots_version, played_by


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
        return max(
            bots_version(each.strategies, each.cards, Rules()) for each in (self, *map(self.varied, self.variants))
        )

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
