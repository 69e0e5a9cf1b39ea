"""TOML and Python as people paste them, and how a value is written back. tomllib words what it cannot read."""

import json
import re
import tomllib
from typing import Any

from kotsim.messages import shown
from kotsim.study.values import BACKSLASH_ADVICE, read_float

MAX_NESTING = 32
"""Tables and lists inside one another, or parts of a dotted key."""
TOO_DEEP = f"it is nested too deeply: at most {MAX_NESTING} tables and lists can be inside one another"

# Comments and strings. One that is never closed matches too, so that no text is scanned twice.
_TOML_TEXT = re.compile(
    r'''(#.*|"""(?:\\[\s\S]|[^\\])*?(?:"{3,5}|\\?\Z)|"(?:\\.|[^"\\\n])*"?'''
    r"""|'''[\s\S]*?(?:'{3,5}|\Z)|'[^'\n]*'?)"""
)
_PYTHON_STRINGS = [rf"{q * 3}(?:\\[\s\S]|[^\\])*?(?:{q * 3}|\\?\Z)|{q}(?:\\[\s\S]|[^{q}\\\n])*{q}?" for q in "\"'"]
_PYTHON_TEXT = re.compile(f"(#.*|{'|'.join(_PYTHON_STRINGS)})")
_PLAIN_SPACES = {
    **dict.fromkeys([0xA0, *range(0x2000, 0x200B), 0x202F, 0x205F, 0x3000], " "),
    **dict.fromkeys([0x1A, 0x200B, 0x2060, 0xFEFF], ""),
}
_BARE_KEY = re.compile(r"\w+", re.ASCII)
_BAD_ESCAPE = re.compile("Invalid hex value|Unescaped|Escaped character")
_LONG_KEY = re.compile(rf"(?:\.[^.=,\n]*+){{{MAX_NESTING}}}")


def plain_python(source: str) -> str:
    return _with_plain_spaces(source, _PYTHON_TEXT)


def plain_toml(text: str) -> str:
    """Return the text that `parse_toml` hands to the parser."""
    return _with_plain_spaces(text, _TOML_TEXT)


def _with_plain_spaces(text: str, quoted: re.Pattern[str]) -> str:
    """No-break and invisible spaces come with text that is pasted from a page. Strings and comments keep theirs."""
    parts = quoted.split(text)
    parts[::2] = [part.translate(_PLAIN_SPACES) for part in parts[::2]]
    return "".join(parts)


def parse_toml(text: str) -> dict[str, Any]:
    """The table that the text holds, without spaces around keys and values. Raises ValueError."""
    text = plain_toml(text)
    if _LONG_KEY.search(_TOML_TEXT.sub("", text)):
        raise ValueError(TOO_DEEP)
    try:
        table: dict[str, Any] = trimmed(tomllib.loads(text, parse_float=read_float))
    except RecursionError:
        raise ValueError(TOO_DEEP) from None
    except tomllib.TOMLDecodeError as error:
        if _BAD_ESCAPE.match(str(error)):
            place = "".join(str(error).rpartition(" (at ")[1:])
            raise ValueError(BACKSLASH_ADVICE + place) from None
        raise
    return table


def trimmed(value: Any, depth: int = 0) -> Any:
    if depth > MAX_NESTING:
        raise ValueError(TOO_DEEP)
    if isinstance(value, list):
        return [trimmed(item, depth + 1) for item in value]
    if not isinstance(value, dict):
        return value.strip() if isinstance(value, str) else value
    table = {}
    for key, item in value.items():
        if key.strip() in table:
            raise ValueError(f"the key {shown(key.strip())} is there twice, with different spaces around it")
        table[key.strip()] = trimmed(item, depth + 1)
    return table


def written(value: object, space: str = "", quote: str = '"') -> str:
    """Write a value on one line. TOML's strings, numbers and switches are JSON's, and plain text may have `quote`."""
    if isinstance(value, str) and value.isprintable() and not set(value) & {quote, "\\"}:
        return f"{quote}{value}{quote}"
    if isinstance(value, dict):
        pairs = (
            f"{key if _BARE_KEY.fullmatch(key) else written(key, space, quote)}{space}={space}"
            + written(item, space, quote)
            for key, item in value.items()
        )
        return "{" + space + f",{space}".join(pairs) + space + "}"
    if isinstance(value, list | tuple):
        return "[" + f",{space}".join(written(item, space, quote) for item in value) + "]"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
