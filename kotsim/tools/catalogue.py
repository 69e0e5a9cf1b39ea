"""What is available, as flat rows with an `id`."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any

from kotsim.study.evolutions import ALL_MONSTERS, kind_of, printed_evolutions
from kotsim.study.files import shipped
from kotsim.study.game import Evolution, Rules, monster_name
from kotsim.study.layers import with_default
from kotsim.study.load import load_study, study_of, table_of_sets
from kotsim.study.model import Study
from kotsim.study.rules import explain_rule, rules_table
from kotsim.study.strategy import load_strategy
from kotsim.study.weights import WEIGHT_KEYS
from kotsim.tools.settings import checked_layers
from kotsim.vocabulary import MECHANICS, POWER_UP, Action, Mechanic, word
from kotsim.vocabulary.english import agree

Row = dict[str, Any]


def listed_study(study: str | None, sets: Sequence[str], **defaults: Any) -> Study:
    return study_of(with_default(checked_layers("list", study, table_of_sets(sets)), **defaults))


def card_rows(study: str | None = None, sets: Sequence[str] = ()) -> list[Row]:
    return [card.model_dump(exclude={"aliases", "effects"}) for card in listed_study(study, sets).cards]


def _evolutions(study: str | None, sets: Sequence[str]) -> tuple[Evolution, ...]:
    """Without a roster, all that the study could have."""
    return listed_study(study, sets, roster=ALL_MONSTERS).rules.evolutions


def evolution_rows(study: str | None = None, sets: Sequence[str] = ()) -> list[Row]:
    return [
        {"id": each.id, "name": each.name, "monster": each.monster, "kind": kind_of(each)}
        | {"windows": _flat([*map(word, each.windows)]), "text": each.text}
        for each in _evolutions(study, sets)
    ]


def monster_rows(study: str | None = None, sets: Sequence[str] = ()) -> list[Row]:
    return [
        {"id": monster, "name": monster_name(monster), "evolutions": ", ".join(each.id for each in own)}
        for monster, own in groupby(_evolutions(study, sets), lambda each: each.monster)
    ]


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


def effect_rows() -> list[Row]:
    """The actions and mechanics, each with a printed card that has it."""
    examples = [*sorted(load_study(None).cards, key=lambda card: len(card.effects))]
    examples += [*load_study(None, sets=["deck=gallery"]).cards, *printed_evolutions().values()]
    rows = []
    for action in Action:
        about = action.about
        words = about.words if isinstance(about, Mechanic) else f"{about.verb} {about.what}"
        kind = ("mechanic" if action in MECHANICS else "action") + " of evolutions" * (action in POWER_UP)
        rows.append(
            {
                "id": word(action),
                "kind": kind,
                "keys": ", ".join(key for key in about.keys if key not in ("on", "when")),
            }
            | {"meaning": agree(words, 2) + " when its conditions hold" * (action in (Action.WIN, Action.REQUIRES))}
            | {"stacks": about.stacks if isinstance(about, Mechanic) else True}
            | {"example": next((card.id for card in examples if action in (each.do for each in card.effects)), "")}
        )
    return rows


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


OF_A_STUDY = {"cards": card_rows, "monsters": monster_rows, "evolutions": evolution_rows}
ROWS: dict[str, Callable[[], list[Row]]] = {
    **OF_A_STUDY,
    "strategies": strategy_rows,
    "weights": weight_rows,
    "effects": effect_rows,
    "rules": rule_rows,
    "studies": study_rows,
}
