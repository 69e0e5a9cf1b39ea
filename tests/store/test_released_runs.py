"""What each release stored still opens, reports, replays and extends. Only the commands and the public API are used."""

import json
import shutil
import tomllib
from pathlib import Path

import polars as pl
import pytest
from command_line import kotsim, refusal
from polars.testing import assert_frame_equal

from kotsim import load_run

RELEASE = Path(__file__).parents[1] / "fixtures/release-0.1.0"
RUNS = tomllib.loads((RELEASE / "commands.toml").read_text(encoding="utf-8"))
WHOLE_RUNS = [name for name in RUNS if name != "shard"]
OLD_EXPERT = "network"
"""Its search has been replaced, so its games cannot be played again."""
PLAYABLE = [name for name in RUNS if name != OLD_EXPERT]
NEW_METRICS = {"seat_advantage", "comebacks"}
PROSE = {"findings"}
"""A later release may word and rank these otherwise."""


@pytest.fixture(autouse=True)
def in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(RELEASE, tmp_path / "release"))


def store(name, size, out, command=None):
    return kotsim(f"{command or RUNS[name]['command']} {RUNS[name][size]} --out {out} --workers 1 --no-report")


def tables(folder):
    """Return every table of a run and of the runs inside it, by its path within the folder."""
    names = {file.parent.relative_to(folder) for file in Path(folder).rglob("*.parquet")}
    return {name: pl.read_parquet(sorted(Path(folder, name).glob("*.parquet"))) for name in names}


def mended(rows):
    """The release could mark a gift in a game's first turn as late, going by the game before."""
    return rows.with_columns(late=pl.col("late") & (pl.col("turn") > 1)) if "late" in rows else rows


def assert_same_tables(folder, other):
    ours, theirs = tables(folder), tables(other)
    assert {name for name in ours if name not in theirs} <= {name for name in ours if name.name == "offers"}
    assert theirs.keys() >= {Path("games"), Path("seats"), Path("cards")}
    for name, rows in theirs.items():
        assert_frame_equal(mended(ours[name]), mended(rows))


@pytest.mark.parametrize("name", WHOLE_RUNS)
def test_it_opens_with_all_its_games(name):
    released = json.loads(Path(f"{name}.json").read_bytes())
    assert load_run(name).scan("games").collect()["game"].n_unique() == released["games"]


@pytest.mark.parametrize("name", WHOLE_RUNS)
def test_its_report_has_every_figure_that_the_release_gave(name):
    released = json.loads(Path(f"{name}.json").read_bytes())
    today = json.loads(kotsim(f"report {name} --json").stdout)
    assert Path(name, "report.html").exists()
    for key in released.keys() - PROSE:
        if isinstance(released[key], list):
            rows = [row for row in today[key] if row.get("metric") not in NEW_METRICS]
            for then, now in zip(released[key], rows, strict=True):
                assert {column: now[column] for column in then} == pytest.approx(then), key
        else:
            assert today[key] == released[key]


@pytest.mark.parametrize("name", [name for name in WHOLE_RUNS if name in PLAYABLE])
def test_its_last_game_replays(name):
    stored = tables(name)[Path("games")].row(-1, named=True)
    told = json.loads(kotsim(f"replay {name} {stored['game']} --json").stdout)
    assert (told["turns"], told["ending"]) == (stored["turns"], stored["ending"])


@pytest.mark.parametrize("name", PLAYABLE)
def test_its_command_reuses_it_and_would_play_the_same_games_afresh(name):
    errors = store(name, "size", name).stderr
    assert "Played" not in errors
    assert_same_tables(name, RELEASE / name)
    store(name, "size", "afresh")
    assert_same_tables("afresh", RELEASE / name)


@pytest.mark.parametrize("name", PLAYABLE)
def test_it_extends_to_what_a_longer_run_stores(name):
    store(name, "longer", name)
    store(name, "longer", "afresh")
    assert_same_tables(name, "afresh")
    assert sum(map(len, tables(name).values())) > sum(map(len, tables(RELEASE / name).values()))


def test_its_shard_merges_with_one_of_today():
    command = RUNS["shard"]["command"]
    store("shard", "size", "other", command.replace("1/2", "2/2"))
    store("shard", "size", "unsharded", command.replace("--shard 1/2", ""))
    kotsim("merge shard other --out merged --no-report")
    assert_same_tables("merged", "unsharded")
    assert kotsim("replay merged 20000000029").stdout.startswith("Game 20000000029")


def test_a_run_of_the_old_expert_names_the_release_that_replays_it_and_its_network_still_plays():
    assert "Replay it with kotsim 0.1.0" in refusal("replay", OLD_EXPERT, "20000000003")
    kotsim("run --players 2 --strategies trained.toml,careful --games 300 --workers 1 --no-report --out today")
    seats = load_run("today").scan("seats").collect()
    assert seats.filter(strategy="trained")["win"].mean() > 0.6


def test_a_card_study_of_the_old_default_goes_on_with_its_strategy():
    command = RUNS["cards"]["command"].replace("--strategies balanced ", "")
    assert "at tables of balanced, and it goes on with them" in store("cards", "longer", "cards", command).stderr
    store("cards", "longer", "afresh")
    assert_same_tables("cards", "afresh")
