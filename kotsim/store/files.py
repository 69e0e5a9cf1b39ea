"""The names in a run's folder, and writing a file so that it is either whole or absent."""

import os
import re
from pathlib import Path

from kotsim.errors import RunFailed

MANIFEST = "manifest.json"
REPORT_HTML = "report.html"
REPORT_MARKDOWN = "report.md"
SUMMARY = "summary.json"
REPORT_FILES = (REPORT_HTML, REPORT_MARKDOWN, SUMMARY)
CHARTS = "charts"
CHART_MARK = "kotsim chart"
"""In the metadata of every chart, which tells it from a user's picture in the same folder."""

PART_NAME = re.compile(r"a\d{4,}-p\d-\d{10}\.parquet")
CARD_STUDY_NAME = re.compile(r"values-[A-Za-z0-9_-]*-[0-9a-f]{8}")
UNFINISHED_NAME = re.compile(r"\..+\.\d+\.kotsim-tmp")


def part_name(arm: int, players: int, first: int) -> str:
    """Name a shard's part in each table. Names sort as game numbers do.

    The name leaves out where the shard ends. A longer last shard then replaces a shorter one in one rename,
    and no reader ever sees a game twice.
    """
    return f"a{arm:04d}-p{players}-{first:010d}.parquet"


def write_atomically(path: Path, content: bytes) -> None:
    unfinished = path.with_name(f".{path.name}.{os.getpid()}.kotsim-tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            unfinished.write_bytes(content)
            unfinished.replace(path)
        finally:
            unfinished.unlink(missing_ok=True)
    except OSError as error:
        raise RunFailed(f"Cannot write {path}: {error.strerror or error}.") from error
