"""What is available, as flat rows with an `id`."""

from collections.abc import Callable, Sequence
from typing import Any

from kotsim.study.files import shipped
from kotsim.study.load import load_study
from kotsim.study.model import Rules
from kotsim.study.rules import explain_rule, rules_table
from kotsim.study.strategy import load_strategy
from kotsim.study.weights import WEIGHT_KEYS

Row = dict[str, Any]


def card_rows(study: str | None = None, sets: Sequence[str] = ()) -> list[Row]:
    return [card.model_dump(exclude={"aliases", "effects"}) for card in load_study(study, sets=sets).cards]


def strategy_rows() -> list[Row]:
    strategies = {name: load_strategy(path) for name, path in shipped("strategy").items()}
    return [
        {"id": name, "bot": each.bot, "plugin": bool(each.plugin), "description": each.description}
        for name, each in strategies.items()
    ]


def weight_rows() -> list[Row]:
    return [
        {"id": name, "unit": key.values.unit, "default": key.default, "range": key.values.span, "meaning": key.meaning}
        for name, key in WEIGHT_KEYS.items()
    ]


def rule_rows() -> list[Row]:
    rows = []
    for key, default in rules_table(Rules()).items():
        description, allowed = explain_rule(key)
        rows.append({"id": key, "default": _flat(default), "allowed": allowed, "description": description})
    return rows


def study_rows() -> list[Row]:
    return [
        {"id": study.name, "players": _flat(study.players), "games": study.games, "description": study.description}
        for study in map(load_study, shipped("study"))
    ]


def _flat(value: object) -> object:
    """A list as an option would take it."""
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else value


ROWS: dict[str, Callable[[], list[Row]]] = {
    "cards": card_rows,
    "strategies": strategy_rows,
    "weights": weight_rows,
    "rules": rule_rows,
    "studies": study_rows,
}
