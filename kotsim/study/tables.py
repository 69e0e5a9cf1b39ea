"""Checks a TOML table against a pydantic model, and words the first fault for the user."""

from collections.abc import Collection
from functools import reduce
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic_core import ErrorDetails

from kotsim.study.messages import Where, shown, unknown
from kotsim.study.values import Value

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
