"""What a report says, apart from its format. Every string here is plain text, which each format escapes."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Table:
    columns: list[str]
    rows: list[list[str]]
    """The first cell names the row, and the others are figures."""


@dataclass(frozen=True)
class Chart:
    name: str
    """The stem of its file in `charts/`."""
    description: str
    """For readers who cannot see it."""
    svg: bytes


@dataclass(frozen=True)
class Topic:
    title: str
    paragraphs: list[str]
    chart: Chart | None = None
    table: Table | None = None
    caution: str = ""
    """What the reader must know before looking at the figures."""


@dataclass(frozen=True)
class Section:
    anchor: str
    title: str
    topics: list[Topic]
    caution: str = ""


@dataclass(frozen=True)
class Page:
    title: str
    paragraphs: list[str]
    sections: list[Section]
