"""A strategy file: which bot plays, and with what weights."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

from kotsim.study.files import locate, read_document
from kotsim.study.messages import Where, shown, unknown
from kotsim.study.model import Strategy
from kotsim.study.tables import Table, read_table
from kotsim.study.values import NAME, OneOf
from kotsim.study.weights import Weights


class StrategyHeader(Table):
    """The keys that are not weights."""

    name: Annotated[str | None, NAME] = None
    description: str = ""
    bot: Annotated[
        Literal["heuristic", "random", "berserker", "careful"],
        OneOf.words("heuristic", "random", "berserker", "careful"),
    ] = "heuristic"


def load_strategy(path: Path) -> Strategy:
    document = read_document(path)
    weights = dict(document.table)
    own_keys = {key: weights.pop(key) for key in StrategyHeader.model_fields if key in weights}
    header = read_table(StrategyHeader, own_keys, document.where)
    return Strategy(
        name=header.name or path.stem,
        description=header.description,
        bot=header.bot,
        weights=_read_weights(weights, header.bot, document.where),
        text=document.text,
    )


def load_strategies(names: Sequence[str], folder: Path, where: Where) -> tuple[Strategy, ...]:
    """The strategies that a study lists, by shipped name or by path from `folder`."""
    first_with_name: dict[str, tuple[str, Strategy]] = {}
    strategies = []
    for name in names:
        strategy = load_strategy(locate("strategy", name, folder, where))
        first_source, first = first_with_name.setdefault(strategy.name, (name, strategy))
        if not _play_alike(strategy, first):
            raise where.refuse(
                f"{shown(first_source)} and {shown(name)} differ, but both are named {shown(strategy.name)},"
                ' so their results could not be told apart. Give one of them another name = "..." in its file.'
            )
        strategies.append(first)
    return tuple(strategies)


def _play_alike(one: Strategy, other: Strategy) -> bool:
    words = {"description", "text"}
    return one.model_dump(exclude=words) == other.model_dump(exclude=words)


def _read_weights(table: dict[str, Any], bot: str, where: Where) -> dict[str, float]:
    for key in table:
        if key not in Weights.model_fields:
            raise (where / key).refuse(unknown("key", key, [*StrategyHeader.model_fields, *Weights.model_fields]))
        if bot != "heuristic":
            raise (where / key).refuse(f'the {bot} bot has no weights. Only bot = "heuristic" does.')
    return read_table(Weights, table, where).model_dump() if bot == "heuristic" else {}
