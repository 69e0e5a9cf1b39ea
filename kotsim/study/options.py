"""Turns `--set KEY=VALUE` options into the table that a study file would hold."""

import tomllib
from collections.abc import Sequence
from typing import Any

from kotsim.study.messages import Where, shown

SET = Where("--set", form="{origin} {keys}")


def table_of_sets(sets: Sequence[str], where: Where = SET) -> dict[str, Any]:
    """Where two set the same key, the later one counts."""
    table: dict[str, Any] = {}
    for setting in sets:
        key, equals, text = (part.strip() for part in setting.partition("="))
        keys = [part.strip() for part in key.split(".")]
        if not equals or not all(keys) or not text:
            raise where.refuse(f"must be KEY=VALUE, such as rules.rolls=4, not {shown(setting)}.")
        value = _parse_value(text, where / key)
        for part in reversed(keys):
            value = {part: value}
        table = _merged(table, value)
    return table


def _parse_value(text: str, where: Where) -> Any:
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except (ValueError, RecursionError):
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
