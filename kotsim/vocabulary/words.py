"""What all words have in common: a descriptor, a name in files, and a number that only compiled code uses."""

import dis
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise
from typing import Any, Self, TypeVar

from pydantic import GetCoreSchemaHandler
from pydantic_core import CoreSchema, core_schema

F = TypeVar("F", bound=Callable[..., Any])
W = TypeVar("W", bound="Word")


class Named(IntEnum):
    """An enum that JSON holds by name, so that nothing stored depends on its numbers."""

    def __bool__(self) -> bool:
        """Be true even with the number 0, so that `word or default` means what it seems to."""
        return True

    @classmethod
    def __get_pydantic_core_schema__(cls, source: type, handler: GetCoreSchemaHandler) -> CoreSchema:
        members = {member.name.lower(): member for member in cls}

        def read(value: Any) -> Any:
            return members.get(value, value) if isinstance(value, str) else value

        write = core_schema.plain_serializer_function_ser_schema(lambda member: member.name.lower(), when_used="json")
        return core_schema.no_info_before_validator_function(read, handler(source), serialization=write)


class Face(Named):
    """A face of a die. Files write the first three as 1, 2 and 3."""

    ONE = 0
    TWO = 1
    THREE = 2
    HEART = 3
    ENERGY = 4
    SMASH = 5


_DIGITS = {Face.ONE: "1", Face.TWO: "2", Face.THREE: "3"}


def word(member: IntEnum) -> str:
    """Return a member of the vocabulary as files write it."""
    if isinstance(member, Face) and member in _DIGITS:
        return _DIGITS[member]
    return member.name.lower()


@dataclass(frozen=True, kw_only=True)
class Descriptor:
    """What is declared with a word that an effect can name."""

    basic: bool = False
    """The engine's base build knows it, and `expert`'s network has inputs for it. Leave a new word extended."""


class Word(Named):
    """Each member is declared as its descriptor, `about`. Its number means nothing, so it may stand anywhere."""

    about: Any

    def __new__(cls, about: object) -> Self:
        member = int.__new__(cls, cls._next_number(about))
        member._value_, member.about = int(member), about
        return member

    @classmethod
    def _next_number(cls, about: Any) -> int:
        return len(cls.__members__)


class FaceOrWord(Word):
    """A member whose descriptor names a `face` has that face's number, so the engine can use either as the other."""

    @classmethod
    def _next_number(cls, about: Any) -> int:
        if about.face is not None:
            return int(about.face)
        return len(Face) + sum(each.about.face is None for each in cls.__members__.values())


def basic(words: Iterable[W]) -> list[W]:
    """Return those of some words that are declared basic."""
    return [each for each in words if each.about.basic]


def exhaustive(members: Iterable[IntEnum], rest: Iterable[IntEnum] = ()) -> Callable[[F], F]:
    """Refuse, on import, a function that does not name each of these members. Its last branch is meant for `rest`.

    Compiled code tells members apart by a ladder of `if`s, whose last rung would take a new one in silence.
    """

    def check(function: F) -> F:
        steps = (step for step in dis.get_instructions(function) if step.opname != "EXTENDED_ARG")
        named = {f"{owner.argval}.{each.argval}" for owner, each in pairwise(steps) if each.opname == "LOAD_ATTR"}
        named |= {*map(_in_code, rest)}
        if lacking := [name for name in map(_in_code, members) if name not in named]:
            raise TypeError(f"{function.__module__}.{function.__name__} does not handle {', '.join(lacking)}")
        return function

    return check


def _in_code(member: IntEnum) -> str:
    return f"{type(member).__name__}.{member.name}"
