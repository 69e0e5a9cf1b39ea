"""A run that kotsim stored in format 1. Every release must open it, so never write the fixture anew."""

import json
import shutil
from pathlib import Path

import polars as pl
import pytest
from command_line import kotsim
from polars.testing import assert_frame_equal

from kotsim.store.layout import TABLES
from kotsim.store.parts import encode_part, open_run

FIXTURE = Path(__file__).parents[1] / "fixtures/format-1"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(FIXTURE, tmp_path / "run")


def test_it_opens(folder):
    run = open_run(folder)
    assert run.manifest.versions.format == 1
    games = pl.concat(run.read(part, "games") for part in run.parts)
    assert games["game"].to_list() == [players * 10**10 + index for players in (2, 3) for index in range(40)]


def test_it_is_reported(folder):
    summary = json.loads(kotsim(["report", str(folder), "--json"]).stdout)
    assert [(table["players"], table["games"]) for table in summary["tables"]] == [(2, 40), (3, 40)]
    assert "<svg" in (page := (folder / "report.html").read_text(encoding="utf-8")) or "<img" in page


@pytest.mark.parametrize("table", TABLES)
def test_a_part_encoded_today_reads_as_one_table_with_its_own(folder, table):
    run = open_run(folder)
    before, part = pl.scan_parquet(folder / table / "*.parquet").collect(), run.parts[-1]
    frame = run.read(part, table)
    enums = {name: pl.Enum(frame[name].drop_nulls().unique()) for name in frame.select(pl.col(pl.String)).columns}
    part.path(folder, table).write_bytes(encode_part(part, table, frame.cast(enums)))
    assert open_run(folder) == run
    assert_frame_equal(pl.scan_parquet(folder / table / "*.parquet").collect(), before)
