"""A page as HTML and as Markdown. Both templates escape every value that they print."""

import base64
import re

from jinja2 import Environment, PackageLoader, StrictUndefined

from kotsim.report.page import Chart, Page
from kotsim.store.files import CHARTS

# What marks up text anywhere in a line, GitHub's tables and formulas included, and what does so at its start.
_MARKUP = re.compile(r"[\\`*\[\]|$~#]|(?<![^\W_])_|_(?![^\W_])|^[-+=]")
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})


def to_html(page: Page) -> str:
    """Return one file that needs no other: its charts are inside it."""
    return _environment(autoescape=True).get_template("page.html.jinja").render(page=page, source=_data_address)


def to_markdown(page: Page) -> str:
    environment = _environment(autoescape=False)
    environment.finalize = _escape_markdown
    return environment.get_template("page.md.jinja").render(page=page, source=chart_path)


def chart_path(chart: Chart) -> str:
    return f"{CHARTS}/{chart.name}.svg"


def _environment(*, autoescape: bool) -> Environment:
    return Environment(
        loader=PackageLoader("kotsim.report"),
        autoescape=autoescape,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )


def _data_address(chart: Chart) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(chart.svg).decode()


def _escape_markdown(value: object) -> str:
    line = " ".join(str(value).split()).translate(_ENTITIES)
    return _LIST_NUMBER.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", line))
