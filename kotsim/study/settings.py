"""Settings by dotted key, such as `--set rules.rolls=4`, as the table that a study file would hold."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from kotsim.study.messages import Where, shown
from kotsim.study.syntax import MAX_NESTING, TOO_DEEP, parse_toml, trimmed

SET = Where("--set", form="{origin} {keys}")
_OPENERS = "[{\"'\u201c\u201d\u201e\u2018\u2019\u201a\xab\xbb"
"""Brackets and quotes, curly ones too. No bare word begins with one."""
_LONGEST_QUOTED = 200
_KEY_PART = re.compile(r"""\s*(?:"([^"]+)"\s*|'([^']+)'\s*|([^.]*))\.""")


def table_of_sets(sets: Sequence[str]) -> dict[str, Any]:
    """Return the table that a study file would hold for some `--set KEY=VALUE` options."""
    pairs = []
    for setting in sets:
        key, equals, text = (part.strip() for part in setting.partition("="))
        if not equals or not all(split_key(key, SET)) or not text:
            raise SET.refuse(f"must be KEY=VALUE, such as rules.rolls=4, not {shown(setting)}.")
        pairs.append((key, parse_value(text, SET / key)))
    return table_of(pairs)


def table_of(settings: Iterable[tuple[str, Any]], where: Where = SET) -> dict[str, Any]:
    """Return the table for some dotted keys and their values. Where two set the same key, the later one counts."""
    table: dict[str, Any] = {}
    for key, given in settings:
        value = trimmed(given)
        for part in reversed(split_key(key, where)):
            value = {part: value}
        table = _merged(table, value)
    return table


def split_key(key: str, where: Where) -> list[str]:
    """The parts of a dotted key. A part may be in quotes, as in a file: `cards."Dr. Doom".cost`."""
    parts = [match[1] or match[2] or match[3].strip() for match in _KEY_PART.finditer(f"{key}.")]
    if len(parts) > MAX_NESTING:
        raise where.refuse(f"{shown(key)}: {TOO_DEEP}.")
    return parts


def parse_value(text: str, where: Where) -> Any:
    """Read a TOML value, or else a bare word."""
    try:
        return parse_toml(f"value = {text}")["value"]
    except ValueError as error:
        if text[0] not in _OPENERS:
            return text
        raise where.refuse(
            f"{text[:_LONGEST_QUOTED]} is not a TOML value: {str(error).partition(' (at ')[0]}. Text inside "
            "brackets needs straight quotes, which the shell may have removed: put the whole KEY=VALUE in single "
            "quotes."
        ) from None


def _merged(old: Any, new: Any) -> Any:
    if not isinstance(new, dict):
        return new
    if isinstance(old, dict):
        return old | {key: _merged(old.get(key), value) for key, value in new.items()}
    if isinstance(old, list) and new.keys() <= {str(index) for index in range(len(old))}:
        return [_merged(item, new[str(index)]) if str(index) in new else item for index, item in enumerate(old)]
    return new
