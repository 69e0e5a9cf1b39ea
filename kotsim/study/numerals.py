"""Numbers as people write them: `1e6`, `1_000_000`, `1,000,000` and `2M`."""

import re
from contextlib import suppress
from decimal import Decimal

_SCALES = {"k": 10**3, "m": 10**6, "b": 10**9}
_SCALED = re.compile(r"(\d{1,20}(?:\.\d{1,20})?)\s?([kmb])", re.IGNORECASE)
_GROUPED = re.compile(r"[1-9]\d{0,2}([,'\u2019\s])\d{3}(?:\1\d{3})*|[1-9]\d{0,2}(?:\.\d{3}){2,}")
_DOTTED = re.compile(r"[1-9]\d{0,2}\.\d{3}")
_COMMA = re.compile(r"[-+]?\d+,\d+\s*[%kmb]?", re.IGNORECASE)


class Dotted(float):
    """A number such as 100.000, whose point marks thousands in much of the world."""


def read_float(text: str) -> float:
    return Dotted(text) if _DOTTED.fullmatch(text) else float(text)


def number_in(text: str) -> int | float | None:
    for read in (int, read_float):
        with suppress(ValueError):
            return read(text.strip().replace("\N{MINUS SIGN}", "-"))
    return None


def count_in(text: str) -> int | float | None:
    """A count has no fraction, so a comma in it can only mark thousands."""
    text = text.strip()
    if scaled := _SCALED.fullmatch(text):
        return float(Decimal(scaled[1]) * _SCALES[scaled[2].lower()])
    return number_in(re.sub(r"\D", "", text) if _GROUPED.fullmatch(text) else text)


def comma_hint(value: object) -> str:
    """A sentence to append if a comma is what keeps this value from being a number."""
    if isinstance(value, str) and _COMMA.fullmatch(value.strip()):
        return " A decimal comma is not read: write decimals with a point, and thousands without a comma."
    return ""
