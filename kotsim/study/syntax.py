"""TOML as people type it: what is forgiven, how the rest is explained, and how a value is written back."""

import json
import re
import tomllib
from typing import Any

from kotsim.study.messages import shown
from kotsim.study.values import read_float

MAX_NESTING = 32
"""Tables and lists inside one another, or parts of a dotted key."""
TOO_DEEP = f"it is nested too deeply: at most {MAX_NESTING} tables and lists can be inside one another"
CURLY_QUOTES = "\u201c\u201d\u201e\u2018\u2019\u201a\u00ab\u00bb"
STRAIGHTEN = 'It has curly quotes, as word processors type them. Use straight ones: ".'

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
_LONG_KEY = re.compile(rf"(?:\.[^.=,\n]*+){{{MAX_NESTING}}}")
_LONGEST_SEARCHED = 2000
"""Some of the patterns below would take too long on a line of megabytes."""
_CAUSES = {
    f"[{CURLY_QUOTES}]": STRAIGHTEN,
    r"=\s*\d{1,3}(?:[,. ]\d{3}){2,}|=\s*[\d.]+\s?[kKmMbB]\b": 'Write a count as 2_000_000, or in quotes: "2M".',
    r"=\s*[-+]?\d+,\d": "A comma in a number could be a decimal comma, or part thousands or a list."
    " Write 1.5, 1_500 or [1, 5].",
    r"=\s*[-+]?[\d.]+\s?%": 'A percentage goes in quotes: "5%".',
    r"[\u2212\u2013\u2014]\d": "It has a dash in place of a minus sign. Use -.",
    r"^\s*\[+[\w. -]*(?:\w +\w|[^\x00-\x7f])": 'A name with spaces or accents goes in quotes: [cards."Extra Head"].',
    r"^\s*\w+(?: +\w+)+\s*=": 'A name with spaces goes in quotes: "Extra Head" = 2.',
    r"=\s*(?:True|False|TRUE|FALSE)\b": "Write true and false in small letters.",
    r"=\s*(?:\[\s*)?(?!true|false)[^\W\d]": "Text goes in quotes.",
}


def plain_python(source: str) -> str:
    return _with_plain_spaces(source, _PYTHON_TEXT)


def _with_plain_spaces(text: str, quoted: re.Pattern[str]) -> str:
    """No-break and invisible spaces come with text that is pasted from a page. Strings and comments keep theirs."""
    parts = quoted.split(text)
    parts[::2] = [part.translate(_PLAIN_SPACES) for part in parts[::2]]
    return "".join(parts)


def parse_toml(text: str) -> dict[str, Any]:
    """The table that the text holds, without spaces around keys and values. Raises ValueError."""
    text = _with_plain_spaces(text, _TOML_TEXT)
    if _LONG_KEY.search(_TOML_TEXT.sub("", text)):
        raise ValueError(TOO_DEEP)
    try:
        table: dict[str, Any] = trimmed(tomllib.loads(text, parse_float=read_float))
    except RecursionError:
        raise ValueError(TOO_DEEP) from None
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


def likely_cause(line: str) -> str:
    """A sentence to append that says what is probably wrong with a line that is not TOML, or nothing."""
    line = line[:_LONGEST_SEARCHED]
    bare = _TOML_TEXT.sub('""', line)
    cause = next((cause for pattern, cause in _CAUSES.items() if re.search(pattern, bare)), "")
    if not cause and re.search(f'"[^"]*[{CURLY_QUOTES}][^"]*$', line) and line.count('"') % 2:
        cause = STRAIGHTEN
    if not cause and "\\" in line:
        cause = "A backslash in double quotes begins an escape. Write a path with /."
    return f" {cause}" if cause else ""


def written(value: object, space: str = "") -> str:
    """Write a value on one line. TOML's strings, numbers and switches are JSON's."""
    if isinstance(value, dict):
        pairs = (
            f"{key if key.isascii() and key.isidentifier() else written(key)}{space}={space}{written(item, space)}"
            for key, item in value.items()
        )
        return "{" + space + f",{space}".join(pairs) + space + "}"
    if isinstance(value, list | tuple):
        return "[" + f",{space}".join(written(item, space) for item in value) + "]"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
