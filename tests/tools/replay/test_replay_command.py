import json
import shutil

import command_line
import polars as pl
import pytest
from made_up import table

from kotsim.experiments.run.plan import RUN
from kotsim.study.load import load_study

GAMES = 8


def stored_run(folder, players, *sets):
    study = load_study(None, games=GAMES, players=players, strategies="random,careful", sets=sets)
    return RUN.store(study, folder, workers=1, part_games=3).folder


@pytest.fixture(scope="module")
def all_tables(tmp_path_factory):
    return stored_run(tmp_path_factory.mktemp("run"), "2-6", "rules.start_energy=20", "rules.turn_limit=30")


@pytest.fixture
def duel(tmp_path):
    return stored_run(tmp_path / "duel", "2")


def replay(*arguments):
    return command_line.kotsim(["replay", *map(str, arguments)])


def refusal(*arguments):
    return command_line.refusal("replay", *map(str, arguments))


def edit_manifest(folder, edit):
    manifest = json.loads((folder / "manifest.json").read_text())
    edit(manifest)
    (folder / "manifest.json").write_text(json.dumps(manifest))


def test_every_game_ends_as_its_rows_do(all_tables):
    games, seats, cards = (table(all_tables, name) for name in ("games", "seats", "cards"))
    assert {"points", "knockout", "turn_limit"} <= set(games["ending"])
    for row in games.iter_rows(named=True):
        told = json.loads(replay(all_tables, row["game"], "--json").stdout)
        winners = seats.filter(pl.col("win") > 0, game=row["game"])["seat"].to_list()
        assert (told["turns"], told["ending"], told["winners"]) == (row["turns"], row["ending"], winners)
        purchases = [line["turn"] for line in told["story"] if line["text"][7:].startswith("buys ")]
        assert purchases == cards.filter(game=row["game"])["turn"].to_list()
        last = told["story"][-1]["text"]
        assert last.startswith(f"Seat {winners[0]}" if winners else "Nobody wins")
        assert last.endswith(f" {row['turns']} turns.")


def test_an_index_stands_for_the_only_game_that_has_it(duel):
    told = replay(duel, 5).stdout
    assert told.startswith("Game 20000000005: careful in seat 0 and random in seat 1.\n\nSet-up\n")
    assert told == replay(duel, 20000000005).stdout


def test_a_run_replays_after_it_has_moved(duel, tmp_path):
    told = replay(duel, 0).stdout
    assert replay(shutil.move(duel, tmp_path / "else [where]"), 0).stdout == told != ""


def test_an_ambiguous_index_is_refused_with_its_meanings(all_tables):
    assert all(f"{players}0000000005 ({players} players)" in refusal(all_tables, 5) for players in range(2, 7))


@pytest.mark.parametrize("game", [GAMES, -1, 20000000008, 30000000000, 10**30])
def test_an_unknown_game_is_refused_with_those_that_exist(duel, game):
    assert "20000000000 to 20000000007 (2 players), or 0 to 7" in refusal(duel, "--", game)


def test_a_folder_without_the_game_is_refused(duel):
    assert "no kotsim run" in refusal(duel.parent, 0)
    shutil.rmtree(duel / "seats")
    assert "not complete" in refusal(duel, 0)


@pytest.mark.parametrize("what", ["rules", "bots"])
def test_another_version_is_refused(duel, what):
    edit_manifest(duel, lambda manifest: manifest["versions"].update({what: 99}))
    assert f"version 99 of the {what}" in refusal(duel, 0)


def test_a_kind_of_run_that_cannot_be_rebuilt_is_refused(duel):
    edit_manifest(duel, lambda manifest: manifest.update(command="juggle"))
    assert "`kotsim juggle`" in refusal(duel, 0)


def test_a_game_of_an_edited_seed_is_refused(duel):
    edit_manifest(duel, lambda manifest: manifest["study"].update(seed=99))
    assert "does not match its identity" in refusal(duel, 0)


@pytest.mark.parametrize(
    ("name", "column"), [("games", "turns"), ("seats", "win"), ("seats", "health"), ("cards", "price")]
)
def test_each_table_is_checked(all_tables, tmp_path, name, column):
    folder = shutil.copytree(all_tables, tmp_path / "copy")
    part = min((folder / name).iterdir())
    rows, footer = pl.read_parquet(part), pl.read_parquet_metadata(part)
    rows.with_columns(pl.col(column) + 1).write_parquet(part, metadata={"kotsim": footer["kotsim"]})
    assert f"in `{name}`, `{column}` is" in refusal(folder, rows["game"][0])
