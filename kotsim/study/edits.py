"""What the variants of a study change: `--vary KEY=V1,V2` options, and `[variants.NAME]` tables."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from kotsim.study.deck import Deck
from kotsim.study.files import shipped
from kotsim.study.messages import Where, listed, shown, unknown
from kotsim.study.model import Rules, Study
from kotsim.study.names import meant
from kotsim.study.options import split_key, table_of_sets
from kotsim.study.tables import read_value
from kotsim.study.values import NAME

VARY = Where("--vary", form="{origin} {keys}")

_VARIABLE = ("rules", "cards", "deck", "strategies", "seating")
_SHARED = {
    "players": "tables of different sizes share no deals, so they cannot be paired."
    " Give --players 2,4 to compare the variants at each size, or use `kotsim run --players 2-6`.",
    "games": "every variant plays the same deals, so all have one number of games. Set it with --games.",
    "seed": "every variant plays the same deals, so all have one seed. Set it with --seed.",
}
_TOKEN = re.compile(r""""(?:\\.|[^"\\])*"|(?<!\w)'[^']*'|.""", re.DOTALL)
_ITEM = re.compile(r"""[^\s,"'\[\]][^,"'\[\]]*""")
_BARE_LIST = re.compile(r"""\[[^"'{}\[\]]*[^\W\d][^"'{}\[\]]*\]""")


@dataclass(frozen=True)
class Edit:
    """A variant as it was written."""

    name: str
    table: dict[str, Any]
    where: Where
    key: str = ""
    """The key of the option that it came from."""

    @property
    def changes(self) -> tuple[str, ...]:
        return tuple(f"{key} = {_as_text(value)}" for key, value in _leaves(self.table) if key != "description")


def named_edits(tables: dict[str, Any], where: Where) -> Iterator[Edit]:
    for name, table in tables.items():
        here = where / name
        if not isinstance(table, dict):
            raise here.refuse(f"a variant is a table of changes, such as rules.rolls = 4, not {shown(table)}.")
        for key in table:
            if key != "description":
                _check_variable(key, here / key)
        yield Edit(read_value(NAME, name, here), table, here)


def varied_edits(options: Sequence[str], deck: Deck) -> Iterator[Edit]:
    """Yield a variant for each value of each option. One that is given twice counts once."""
    seen = set()
    for option in options:
        written, _, text = option.partition("=")
        keys = split_key(written, VARY)
        # A variant's name is part of the run's identity, so it must not depend on how a name was spelled.
        if keys[0] == "cards" and len(keys) > 1:
            keys[1] = deck.id_of(keys[1], VARY / "cards")
        key, values = ".".join(keys), _split(text)
        if not all(keys) or not all(values):
            raise VARY.refuse(f"must be KEY=V1,V2, such as rules.rolls=2,4, not {shown(option)}.")
        _check_variable(keys[0], VARY / keys[0])
        for value in values:
            if re.fullmatch(r"0\d\d", value):
                raise (VARY / key).refuse("commas part the variants, so write a number without them, as in 1000.")
            if key == "strategies":
                value = _ITEM.sub(lambda item: _shipped_name(item[0]), value)
            if key == "rules.faces" and value[0] not in "[\"'":
                raise (VARY / key).refuse(
                    "commas part the variants, so a die goes in brackets: 'rules.faces=[1,2,3,heart,smash]'."
                )
            if (name := f"{key}={value}") not in seen:
                seen.add(name)
                yield Edit(name, table_of_sets([f"{key}={_quoted(value)}"], VARY), VARY, key)


def _shipped_name(name: str) -> str:
    return name if "." in name else meant(name, shipped("strategy"))


def _check_variable(key: str, where: Where) -> None:
    if key in _SHARED:
        raise where.refuse(_SHARED[key])
    if key in Study.model_fields and key not in _VARIABLE:
        raise where.refuse(f"this changes no game. A variant can change {listed(_VARIABLE, 'and')}.")
    # A rule without its prefix is refused later, with the advice that `--set` gives.
    if key not in (*_VARIABLE, *Rules.model_fields):
        raise where.refuse(unknown("key", key, _VARIABLE))


def _split(text: str) -> list[str]:
    """Split at the commas that are outside brackets and quotes."""
    values, depth = [""], 0
    for token in _TOKEN.findall(text):
        depth += (token in ("[", "{")) - (token in ("]", "}"))
        if token == "," and not depth:
            values.append("")
        else:
            values[-1] += token
    return [value.strip() for value in values]


def _quoted(value: str) -> str:
    """Let a list hold bare words, as in [balanced,careful]."""
    if _BARE_LIST.fullmatch(value):
        return _as_text([item.strip() for item in value[1:-1].split(",")])
    return value


def _as_text(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


def _leaves(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
