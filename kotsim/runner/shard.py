"""The units of work. A shard's rows depend on nothing but the values here."""

from dataclasses import dataclass

from kotsim.study.model import Card, Rules, Strategy


@dataclass(frozen=True)
class Arm:
    """A series of games at one table size, with one set of rules, cards and strategies."""

    number: int
    players: int
    seed: int
    rules: Rules
    cards: tuple[Card, ...]
    strategies: tuple[Strategy, ...]
    """Each once."""
    seatings: tuple[tuple[int, ...], ...]
    """Indices into `strategies`, by seat. Game i takes seating i modulo their number."""
    games_per_deal: int = 1
    """Game i has the luck of deal i // games_per_deal. Arms of one seed and table size share their deals."""

    def in_whole_deals(self, games: int) -> int:
        """Round a number of games up."""
        return games + -games % self.games_per_deal


@dataclass(frozen=True)
class Trial:
    """A card, or a gift, that a card study's shard branches on."""

    wanted: int
    """The most branchings to make."""
    card: str = ""
    gift: str = ""
    prices: tuple[int, ...] = ()
    """The printed one first."""


@dataclass(frozen=True)
class Shard:
    """The games of an arm whose indices run from `first` to `first + games - 1`."""

    arm: Arm
    first: int
    games: int
    trials: tuple[Trial, ...] = ()
