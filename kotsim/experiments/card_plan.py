"""The plan of a card study: its rounds, and what each round tries. It follows from the study and earlier rounds."""

from collections.abc import Iterator, Mapping
from itertools import islice
from math import floor

from kotsim.analysis.branch_sums import BranchSums, Sums
from kotsim.analysis.card_values import is_finished
from kotsim.analysis.price_curves import fair_price
from kotsim.limits import MAX_GAMES
from kotsim.runner.plan import SHARD_GAMES
from kotsim.runner.shard import Trial
from kotsim.store.tables import GIFTS
from kotsim.study.card_scope import measured_cards, trunk_limit
from kotsim.study.model import Card, Study

_PRICE_STEPS = (-12, -8, -5, -3, -2, -1, 1, 2, 3, 5, 8, 12)
"""Trial prices, from the printed one, until a card has `_PILOT` branchings."""
_PILOT = 600
_WINDOW = range(-1, 3)
"""Trial prices after that, from the whole price just below the crossing."""
_SMALLEST_SHARD = 1_000
_SHARD_GROWTH = 32
"""A shard is this many times smaller than all before it, so a round overshoots a card's quota by little."""
_ROUND_SHARDS = 8
_ROUND_GROWTH = 4
"""A round has at least `_ROUND_SHARDS`, and late in a long study is this many times smaller than all before it."""

Bounds = tuple[int, int]
"""A shard's first index and number of games."""


def rounds(study: Study) -> Iterator[list[Bounds]]:
    """Yield the shards of each round, up to the limit of trunk games."""
    shards, done = _shards(trunk_limit(study)), 0
    while this_round := list(islice(shards, max(_ROUND_SHARDS, done // (_ROUND_GROWTH * SHARD_GAMES)))):
        yield this_round
        done = sum(this_round[-1])


def _shards(limit: int) -> Iterator[Bounds]:
    first = 0
    while first < limit:
        games = min(max(first // _SHARD_GROWTH, _SMALLEST_SHARD), SHARD_GAMES, limit - first)
        yield first, games
        first += games


def trials(study: Study, sums: BranchSums) -> list[Trial]:
    """Return what the next round tries. It is empty once every card is finished, and every gift that can be given."""

    def wanted(done: Sums) -> int:
        return 0 if is_finished(study, done) else MAX_GAMES if study.precision else study.branchings - done.branchings

    cards = []
    for card in measured_cards(study):
        curve = sums.by_price((card.id, None))
        if more := wanted(curve.get(card.cost, Sums())):
            cards.append(Trial(more, card=card.id, prices=_prices(card, curve)))
    gifts = {gift: sums.by_price((None, gift)).get(0, Sums()) for gift in GIFTS}
    unfinished = [Trial(wanted(done), gift=gift) for gift, done in gifts.items() if wanted(done)]
    return cards + unfinished if cards or any(gifts[trial.gift].branchings for trial in unfinished) else []


def _prices(card: Card, curve: Mapping[int, Sums]) -> tuple[int, ...]:
    """Return the printed price, then the others to try."""
    spread = sorted({0, *(card.cost + step for step in _PRICE_STEPS)})
    prices = spread
    if curve and curve[card.cost].branchings >= _PILOT:
        fair = fair_price(curve)
        crossing = {"above": spread[-1], "below": spread[0]}.get(fair.beyond or "", card.cost)
        below = crossing if fair.value is None else floor(fair.value)
        prices = [below + step for step in _WINDOW if spread[0] <= below + step <= spread[-1]]
    return card.cost, *(price for price in prices if price != card.cost)
