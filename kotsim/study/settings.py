"""Settings by dotted key, such as `--set rules.rolls=4`, as the table that a study file would hold."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from kotsim.study.messages import Where, shown
from kotsim.study.syntax import CURLY_QUOTES, MAX_NESTING, STRAIGHTEN, TOO_DEEP, parse_toml, trimmed

SET = Where("--set", form="{origin} {keys}")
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
    try:
        return parse_toml(f"value = {text}")["value"]
    except ValueError as error:
        if str(error) == TOO_DEEP and text[0] in "[{":
            raise where.refuse(f"{shown(text)} is not a TOML value: {error}.") from None
        if text[0] in CURLY_QUOTES or (text[0] in "[{" and set(text) & set(CURLY_QUOTES)):
            raise where.refuse(f"{text} is not a TOML value. {STRAIGHTEN}") from None
        if text[0] in "[{\"'":
            raise where.refuse(
                f"{text} is not a TOML value. Text inside brackets needs quotes, which the shell may have removed:"
                " put the whole KEY=VALUE in single quotes."
            ) from None
        return text


def _merged(old: Any, new: Any) -> Any:
    if not isinstance(new, dict):
        return new
    if isinstance(old, dict):
        return old | {key: _merged(old.get(key), value) for key, value in new.items()}
    if isinstance(old, list) and new.keys() <= {str(index) for index in range(len(old))}:
        return [_merged(item, new[str(index)]) if str(index) in new else item for index, item in enumerate(old)]
    return new
