"""A study's `card_values` key: the card studies that `run` adds to its plain games."""

from pathlib import Path
from typing import Annotated

from kotsim import limits
from kotsim.study.deck import Deck
from kotsim.study.messages import Where, listed, shown
from kotsim.study.model import CardStudy, Strategy
from kotsim.study.strategy import load_strategies
from kotsim.study.table_sizes import TableSizes
from kotsim.study.tables import Table, read_table
from kotsim.study.values import PATH, Share, Whole

BRANCHINGS = Whole(1, limits.MAX_GAMES)
PRECISION = Share(0.0002, 0.1)


class _Entry(Table):
    strategy: Annotated[str, PATH]
    branchings: Annotated[int | None, BRANCHINGS] = None
    precision: Annotated[float | None, PRECISION] = None
    players: Annotated[tuple[int, ...] | None, TableSizes()] = None


def load_card_studies(
    value: object, own: tuple[Strategy, ...], deck: Deck, folder: Path, where: Where
) -> tuple[CardStudy, ...]:
    """`own` are the study's strategies, for which `true` stands."""
    if isinstance(value, bool):
        return (CardStudy(strategies=own),) if value else ()
    items = value.split(",") if isinstance(value, str) else value
    if not isinstance(items, list) or not all(isinstance(item, str | dict) for item in items):
        raise where.refuse(
            'must be true, false or a list of strategies, such as ["balanced", { strategy = "racer", '
            f"branchings = 5000 }}], not {shown(value)}."
        )
    entries = [
        read_table(_Entry, {"strategy": item} if isinstance(item, str) else item, where / index)
        for index, item in enumerate(items)
    ]
    strategies = load_strategies([entry.strategy for entry in entries], folder, where, deck)
    studies: dict[str, CardStudy] = {}
    for index, (entry, strategy) in enumerate(zip(entries, strategies, strict=True)):
        if entry.branchings and entry.precision:
            raise (where / index).refuse("branchings and precision both size the card study. Give one of them.")
        if strategy.name in studies:
            raise where.refuse(f"{shown(strategy.name)} is listed twice.")
        studies[strategy.name] = CardStudy(
            strategies=(strategy,), branchings=entry.branchings, precision=entry.precision, players=entry.players
        )
    return tuple(studies.values())


def check_table_sizes(studies: tuple[CardStudy, ...], players: tuple[int, ...], where: Where) -> None:
    for index, study in enumerate(studies):
        if lacking := [size for size in study.players or () if size not in players]:
            raise (where / index / "players").refuse(
                f"the study has no table of {listed(lacking)}, only {listed(players, 'and')}."
            )
