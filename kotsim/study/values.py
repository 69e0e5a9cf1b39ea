"""The values that users write, and how a TOML table is checked against a pydantic model of them."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from enum import IntEnum
from functools import reduce
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, GetCoreSchemaHandler, ValidationError, model_validator
from pydantic_core import CoreSchema, ErrorDetails, SchemaValidator, core_schema

from kotsim import limits
from kotsim.messages import Where, listed, resolve_name, shown, tidy, unknown
from kotsim.vocabulary import Face, word
from kotsim.wording import storable

_LARGEST_EXACT_FLOAT = 2**53

_SCALES = {"k": 10**3, "m": 10**6, "b": 10**9}
_SCALED = re.compile(r"(\d{1,20}(?:\.\d{1,20})?)\s?([kmb])", re.IGNORECASE)
_GROUPED = re.compile(r"[1-9]\d{0,2}([,'\u2019\s])\d{3}(?:\1\d{3})*|[1-9]\d{0,2}(?:\.\d{3}){2,}")
_DOTTED = re.compile(r"[1-9]\d{0,2}\.\d{3}")
_COMMA = re.compile(r"[-+]?\d+,\d+\s*[%kmb]?", re.IGNORECASE)

BACKSLASH_ADVICE = (
    "TOML reads a backslash between double quotes as an escape. Write a Windows path with forward slashes, as in "
    "\"C:/decks/new.csv\", or between single quotes, as in 'C:\\decks\\new.csv'"
)

Model = TypeVar("Model", bound=BaseModel)

_TYPES = {
    "bool_type": "true or false",
    "dict_type": "a table",
    "float_type": "a number",
    "int_type": "a whole number",
    "list_type": "a list",
    "model_type": "a table",
    "string_type": "text in quotes",
}


def _between(low: float, high: float) -> CoreSchema:
    return core_schema.float_schema(ge=low, le=high, allow_inf_nan=False)


class Value(ABC):
    @property
    @abstractmethod
    def allowed(self) -> str:
        """Completes the sentence "It must be ..."."""

    @abstractmethod
    def read(self, value: object) -> Any:
        """The value as the program uses it. Raises ValueError with a message for the user."""

    def checked(self, value: object, schema: CoreSchema, written: object = None) -> Any:
        """Have pydantic check a value's type and range. `written` is what a refusal shows in its place."""
        try:
            return SchemaValidator(schema).validate_python(value, strict=True)
        except ValidationError:
            shown_as = value if written is None else written
            raise self.wrong(shown_as, comma_hint(shown_as)) from None

    def wrong(self, value: object, hint: str = "") -> ValueError:
        return ValueError(f"must be {self.allowed}, not {shown(value)}.{hint}")

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.no_info_plain_validator_function(self.read)


@dataclass(frozen=True)
class Whole(Value):
    low: int
    high: int

    @property
    def allowed(self) -> str:
        return f"a whole number from {self.low:,} to {self.high:,}"

    def read(self, value: object) -> int:
        number = count_in(value) if isinstance(value, str) else value
        if isinstance(number, Dotted):
            raise ValueError(
                f"{number:.3f} is ambiguous, since its point could mark decimals or thousands."
                f" Write {self.allowed} without it."
            )
        if isinstance(number, float) and number.is_integer() and abs(number) <= _LARGEST_EXACT_FLOAT:
            number = int(number)
        return int(self.checked(value if number is None else number, core_schema.int_schema(ge=self.low, le=self.high)))


@dataclass(frozen=True)
class Number(Value):
    low: float
    high: float
    unit: str

    @property
    def span(self) -> str:
        return f"{self.low:,g} to {self.high:,g}"

    @property
    def allowed(self) -> str:
        return f"a number from {self.span} (unit: {self.unit})"

    def read(self, value: object) -> float:
        number = number_in(value) if isinstance(value, str) else value
        return float(self.checked(number, _between(self.low, self.high), value))


@dataclass(frozen=True)
class Share(Value):
    """A win share. It may be written as a percentage, since 0.5 could be either and is too large to be meant."""

    low: float
    high: float
    words: str = "a win share from {low} to {high}, such as 0.005 or 0.5% for half a point"

    @property
    def allowed(self) -> str:
        return self.words.format(low=f"{self.low:g}", high=f"{self.high:g}")

    def read(self, value: object) -> float:
        is_percentage = isinstance(value, str) and value.strip().endswith("%")
        number = number_in(value.strip().removesuffix("%")) if isinstance(value, str) else value
        if is_percentage and isinstance(number, int | float):
            number = round(number / 100, 12)  # 0.7% is then exactly 0.007
        return float(self.checked(number, _between(self.low, self.high), value))


@dataclass(frozen=True, eq=False)
class OneOf(Value):
    meanings: Mapping[str, Any]

    @classmethod
    def words(cls, *words: str) -> "OneOf":
        return cls({each: each for each in words})

    @classmethod
    def members(cls, members: type[IntEnum]) -> "OneOf":
        return cls({word(member): member for member in members})

    @property
    def allowed(self) -> str:
        return listed(map(shown, self.meanings))

    def read(self, value: object) -> Any:
        key = str(value).strip()  # `face = 3` is as good as `face = "3"`
        key = resolve_name(key, filter(str.isidentifier, self.meanings))
        if key not in self.meanings:
            # The list can be long, so the suggestion comes before it.
            raise ValueError(unknown("value", value, self.meanings))
        return self.meanings[key]


@dataclass(frozen=True)
class Line(Value):
    """A name or a path, which has to fit in a table cell or a message."""

    longest: int

    @property
    def allowed(self) -> str:
        return f"one line of text, of 1 to {self.longest:,} characters"

    def read(self, value: object) -> str:
        line = core_schema.str_schema(strip_whitespace=True, max_length=self.longest, pattern=r"^\P{Cc}+$")
        self.checked(storable(value) if isinstance(value, str) else value, line)  # A path need not be UTF-8.
        return str(value).strip()


class Name(Line):
    def read(self, value: object) -> str:
        return tidy(super().read(value))


class FilePath(Line):
    def wrong(self, value: object, hint: str = "") -> ValueError:
        """In "decks\\new.csv", TOML has made a line break of the backslash and the letter after it."""
        has_escape = isinstance(value, str) and re.search(r"[\b\t\n\f\r\x1b]", value)
        return super().wrong(value, f" {BACKSLASH_ADVICE}." if has_escape else hint)


@dataclass(frozen=True)
class Several(Value):
    """A list. Options have no brackets, so one string with commas between the items will do."""

    item: Value
    most: int

    @property
    def allowed(self) -> str:
        return f"a list of 1 to {self.most} items, each {self.item.allowed}"

    def read(self, value: object) -> tuple[Any, ...]:
        items = value.split(",") if isinstance(value, str) else value
        listing = core_schema.list_schema(min_length=1, max_length=self.most)
        items = self.checked(list(items) if isinstance(items, tuple) else items, listing, value)
        try:
            return tuple(self.item.read(item) for item in items)
        except ValueError as error:
            raise ValueError(f"each item {error}") from None


NAME = Name(100)
PATH = FilePath(4096)
FACE = OneOf.members(Face)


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


class TableSizes(Value):
    _size = Whole(limits.MIN_PLAYERS, limits.MAX_PLAYERS)

    @property
    def allowed(self) -> str:
        return f"{self._size.allowed}, a list such as 2,4 or a range such as 2-6"

    def read(self, value: object) -> tuple[int, ...]:
        items = value.split(",") if isinstance(value, str) else value if isinstance(value, list | tuple) else [value]
        try:
            spans = [self._span(item) for item in items]
        except ValueError:
            raise self.wrong(value) from None
        if not spans or not all(spans):
            raise self.wrong(value)
        return tuple(sorted({size for span in spans for size in span}))

    def _span(self, item: object) -> range:
        ends = re.fullmatch(r"(.+)-(.+)", item) if isinstance(item, str) else None
        first, last = ends.groups() if ends else (item, item)
        return range(self._size.read(first), self._size.read(last) + 1)


class _UnknownKey(ValueError):
    def __init__(self, key: str, keys: Collection[str]) -> None:
        super().__init__(unknown("key", key, keys))
        self.key = key


class Table(BaseModel):
    """A table as it is written in a file."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _has_only_known_keys(cls, table: Any) -> Any:
        # pydantic can forbid other keys itself, but its error does not tell which ones it knows.
        for key in table if isinstance(table, dict) else ():
            if key not in cls.model_fields:
                raise _UnknownKey(key, cls.model_fields)
        return table

    def given(self) -> dict[str, Any]:
        """The keys that were written, with their values."""
        return {key: value for key, value in self if key in self.model_fields_set}


def read_table(model: type[Model], table: object, where: Where) -> Model:
    try:
        return model.model_validate(table, strict=True)
    except ValidationError as errors:
        keys, problem = first_fault(errors)
    raise reduce(Where.__truediv__, keys, where).refuse(problem)


def first_fault(errors: ValidationError) -> tuple[tuple[str | int, ...], str]:
    """Return the keys that lead to a fault, and what to say of it."""
    error = errors.errors()[0]
    cause = error.get("ctx", {}).get("error")
    keys = (*error["loc"], cause.key) if isinstance(cause, _UnknownKey) else error["loc"]
    return keys, str(cause) if cause else _problem(error)


def read_value(kind: Value, value: object, where: Where) -> Any:
    try:
        return kind.read(value)
    except ValueError as error:
        raise where.refuse(str(error)) from None


def _problem(error: ErrorDetails) -> str:
    if error["type"] == "missing":
        return "this key is required."
    if error["type"] in _TYPES:
        return f"must be {_TYPES[error['type']]}, not {shown(error['input'])}."
    return f"{error['msg'].replace('Input should', 'must')}, not {shown(error['input'])}."
