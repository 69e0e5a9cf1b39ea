"""Which pairs are tried, and in how many rounds. Each round is an arm, with a seed of its own."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from math import ceil, sqrt

from kotsim.experiments.cards.scope import usual_branchings
from kotsim.experiments.cards.study import CardStudy
from kotsim.limits import MAX_GAMES
from kotsim.vocabulary import Action

Pair = tuple[str, str]
Hand = tuple[str | None, str | None]
"""A pair, one card and None, or no card at all."""
NO_CARD: Hand = None, None

SCREENED_HANDS, FINAL_PAIRS = 16, 5
"""That are tried in one game."""
_FEWEST_FINALISTS, _MOST_FINALISTS, _PAIRS_PER_FINALIST = 6, 30, 5
_SHORTLIST = 8
"""The last round of screening has so many pairs for each finalist."""
_FIRST_LOOK = 21
"""A finalist is played so many times as often as a pair is in the first round."""


@dataclass(frozen=True)
class Listing:
    """What a round's games draw from."""

    hands: tuple[Hand, ...]
    is_final: bool
    """Then each pair is played beside its two cards alone, and beside neither."""


def all_pairs(study: CardStudy) -> list[Pair]:
    """Each is in the order of giving: keep cards come first, and a copier after what it may copy."""
    cards = sorted(
        (card for card in study.cards if card.copies),
        key=lambda card: (card.kind != "keep", any(effect.do == Action.COPY_CARD for effect in card.effects)),
    )
    pairs = combinations((card.id for card in cards), 2)
    return [pair for pair in pairs if not study.measure or {*pair} & {*study.measure}]


def round_sizes(study: CardStudy) -> list[int]:
    """Return the number of pairs in each round."""
    pairs = len(all_pairs(study))
    finalists = max(_FEWEST_FINALISTS, min(pairs // _PAIRS_PER_FINALIST, _MOST_FINALISTS))
    return [pairs, *(size for size in (_SHORTLIST * finalists, finalists) if size < pairs)]


def games_per_round(study: CardStudy) -> int:
    """A synergy is a difference of two differences, so a precision takes twice the branchings of a card."""
    each = usual_branchings(study, min(study.players)) * (2 if study.precision else 1)
    pairs, finalists = round_sizes(study)[0], round_sizes(study)[-1]
    games = max(each * finalists / min(finalists, FINAL_PAIRS), each / _FIRST_LOOK * pairs / SCREENED_HANDS)
    return min(ceil(games), study.trunk_games or MAX_GAMES)


def listing(pairs: Sequence[Pair], *, is_final: bool) -> Listing:
    """In screening, what many pairs are held against is played more often, by the square root of their number."""
    shared = Counter[Hand](hand for pair in pairs for hand in (NO_CARD, (pair[0], None), (pair[1], None)))
    yardsticks = [hand for hand, count in shared.items() for _ in range(ceil(sqrt(count)))]
    return Listing((*pairs, *(() if is_final else yardsticks)), is_final)
