"""The options of `run`: the card studies, the ladder and the second opinion that it plays beside its own games."""

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import BeforeValidator

from kotsim.experiments.cards.study import MEASURER, PRECISION, CardStudy, Measurer, WithCardStudies
from kotsim.experiments.options import Origin, StudyKey
from kotsim.experiments.tournament.ladder.plan import LADDER_GAMES, WithLadder
from kotsim.messages import listed, shown
from kotsim.study.deck import Deck
from kotsim.study.layers import GAMES, is_given, is_given_later
from kotsim.study.model import Study
from kotsim.study.players import Strategy, played_by
from kotsim.study.strategy import load_strategies
from kotsim.study.values import PATH, Several, Table, TableSizes, Value, items_in, read_table

MAX_RUNGS = 12
_SECOND_OPINION_SHARE = 10
"""A second opinion has one game for every so many."""
_CARD_VALUES = Value(
    Annotated[bool | list[str | dict[str, Any]], BeforeValidator(items_in)],
    'true, false or a list of strategies, such as ["balanced", { strategy = "racer", branchings = 5000 }]',
)


class _StrategiesOrFalse(Several):
    def read(self, value: object) -> tuple[Any, ...]:
        return () if value is False or value == [] else super().read(value)


class _Entry(Table):
    strategy: Annotated[str | None, PATH] = None
    branchings: Annotated[int | None, GAMES] = None
    precision: Annotated[float | None, PRECISION] = None
    players: Annotated[tuple[int, ...] | None, TableSizes()] = None


def _strategies(names: Sequence[str], origin: Origin) -> tuple[Strategy, ...]:
    return load_strategies(names, origin.folder, origin.where, Deck.of(origin.study.cards))


def _measurers(items: bool | list[Any], origin: Origin) -> list[Measurer]:
    """`true` stands for the study's own strategies. An entry without one takes those if they are named, or expert."""
    where, _, study, layers = origin
    if isinstance(items, bool):
        return [Measurer(strategies=study.strategies)] if items else []
    entries = [
        read_table(_Entry, {"strategy": item} if isinstance(item, str) else item, where / index)
        for index, item in enumerate(items)
    ]
    strategies = _strategies([entry.strategy or MEASURER for entry in entries], origin)
    measurers: dict[str, Measurer] = {}
    listed_names = set()
    for index, (entry, strategy) in enumerate(zip(entries, strategies, strict=True)):
        if entry.branchings and entry.precision:
            raise (where / index).refuse("branchings and precision both size the card study. Give one of them.")
        if (entry.strategy and strategy.name) in listed_names:
            raise where.refuse(f"{shown(strategy.name)} is listed twice.")
        listed_names.add(entry.strategy and strategy.name)
        lacking = [size for size in entry.players or () if size not in study.players]
        if lacking and not is_given_later("players", "card_values", layers):  # An option may take a size away.
            raise (where / index / "players").refuse(
                f"the study has no table of {listed(lacking)}, only {listed(study.players, 'and')}."
            )
        seated = study.strategies if is_given("strategies", layers) and not entry.strategy else (strategy,)
        measurer = Measurer(
            strategies=seated, branchings=entry.branchings, precision=entry.precision, players=entry.players
        )
        measurers.setdefault(played_by(seated), measurer)
    return [*measurers.values()]


def _rungs(written: Sequence[str], origin: Origin) -> tuple[Strategy, ...]:
    rungs = _strategies(written, origin)
    names = [rung.name for rung in rungs]
    if len(names) == 1:
        raise origin.where.refuse('needs two or more strategies, weakest first, such as ["random", "balanced"].')
    if twice := [name for name in names if names.count(name) > 1]:
        raise origin.where.refuse(f"{shown(twice[0])} is listed twice.")
    return rungs


def _one_or_none(written: Sequence[str], origin: Origin) -> Strategy | None:
    return next(iter(_strategies(written, origin)), None)


class RunStudy(WithCardStudies, WithLadder):
    card_values: Annotated[tuple[Measurer, ...], StudyKey(_CARD_VALUES, _measurers, is_inherited=True)] = ()
    ladder: Annotated[
        tuple[Strategy, ...], StudyKey(_StrategiesOrFalse(PATH, MAX_RUNGS), _rungs, is_inherited=True)
    ] = ()
    ladder_games: Annotated[int, StudyKey(GAMES)] = LADDER_GAMES
    second_opinion: Annotated[
        Strategy | None, StudyKey(_StrategiesOrFalse(PATH, 1), _one_or_none, is_inherited=True)
    ] = None
    """With a roster, the monsters are ranked at its tables too."""

    def second_study(self) -> "RunStudy | None":
        """Return the study that `second_opinion` asks for, if that is not the study's own."""
        second = self.second_opinion
        if not (second and self.rules.evolutions) or all(each == second for each in self.strategies):
            return None
        return RunStudy.of(Study.of(self), strategies=[second], games=-(-self.games // _SECOND_OPINION_SHARE))

    def inner_studies(self) -> list[Study]:
        return [*super().inner_studies(), *filter(None, [self.second_study()])]

    def idle_keys(self) -> dict[str, str]:
        return {
            **({} if self.card_values else dict.fromkeys(CardStudy.study_keys(), "card_values")),
            **({} if self.ladder else {"ladder_games": "a ladder"}),
            **({} if self.rules.evolutions else {"second_opinion": "a roster"}),
        }
