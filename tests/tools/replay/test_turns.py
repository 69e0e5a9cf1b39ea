"""`Run.turns` and `replay --card`, held to the narrator's story and to the stored tables."""

import json
import re
import subprocess
import sys
from collections import Counter

import polars as pl
import pytest
from command_line import kotsim, refusal

from kotsim import BadInput, limits, run_study
from kotsim.tools.replay import turns as turns_module

LETTERS = {"heart": "H", "energy": "E", "smash": "S"}
PEAK_OF_TURNS = """
import sys, kotsim, psutil
run = kotsim.load_run(sys.argv[1])
run.turns(0)
before = psutil.Process().memory_info().rss
turns = run.turns(range(60_000))
peak = next(line for line in open("/proc/self/status") if "VmHWM" in line)
print(int(peak.split()[1]) * 1024 - before, len(turns))
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    options = {"players": [2, 3], "strategies": ["expert", "balanced"], "settings": {"cards.tank.cost": 99}}
    return run_study(games=200, workers=1, out=tmp_path_factory.mktemp("run"), **options)


def test_the_turns_end_as_the_stored_games_do(run):
    games, seats, cards = (run.scan(table).collect() for table in ("games", "seats", "cards"))
    turns = run.turns(games["game"])
    assert turns.group_by("game", maintain_order=True).len().rows() == games["game", "turns"].rows()
    last = turns.group_by("game").last().join(seats, on=["game", "seat"], suffix="_stored")
    assert (last["points"] == last["points_stored"]).all() and (last["health"] == last["health_stored"]).all()
    own = cards.join(turns, on=["game", "turn", "seat"], how="semi")
    assert turns["purchases"].explode().drop_nulls().to_list() == own["card"].to_list() and len(own) > 0.95 * len(cards)


def test_the_keeps_are_those_that_a_replay_tells(run):
    game = 30_000_000_007
    told = [
        found for text in run.replay(game)["text"] if (found := re.fullmatch(r"Seat \d keeps ([123a-z ]+)\.", text))
    ]
    spelled = [" ".join(LETTERS.get(face, face) for face in found[1].split()) for found in told]
    turns = run.turns(game)
    pairs = [pair for row in turns["rolls", "keeps"].rows() for pair in zip(*row, strict=True)]
    partly = [kept for roll, kept in pairs if kept and kept != roll]
    assert partly == [each for each in spelled if each.isupper() or each[0].isdigit()] and len(partly) > 10
    assert all(Counter(kept.split()) <= Counter(roll.split()) for roll, kept in pairs)


def test_batches_and_parts_change_no_row(tmp_path, monkeypatch):
    def turns(out):
        run = run_study(games=1500, players=[2, 3], workers=1, out=tmp_path / out, settings={"card_values": False})
        return run.turns(run.scan("games").collect()["game"].reverse().filter(pl.int_range(3000, eager=True) % 7 > 0))

    whole = turns("whole")
    monkeypatch.setattr(turns_module, "_BATCH_TURNS", 1)
    monkeypatch.setattr(turns_module, "BATCH_TRUNKS", 300)
    monkeypatch.setattr(limits, "MAX_PART_PURCHASES", 5_000)
    assert turns("cut").equals(whole) and whole.equals(whole.sort("game", "turn"))
    assert len(list(tmp_path.glob("cut/games/*"))) > 2


@pytest.mark.slow
def test_memory_stays_near_the_size_of_the_frame(tmp_path):
    """A turn takes about 150 bytes, and whole copies of the frame would take 400."""
    if sys.platform != "linux":
        pytest.skip("It reads Linux's account of a process")
    run_study(games=60_000, workers=1, out=tmp_path, settings={"card_values": False}).turns(0)
    added, turns = map(int, subprocess.check_output([sys.executable, "-c", PEAK_OF_TURNS, tmp_path]).split())
    assert added < 270 * turns


def test_no_games_give_no_rows_and_a_wrong_one_is_named(run):
    assert run.turns([]).columns == run.turns([20_000_000_001]).columns
    for wrong, message in (([999], "no game 999"), (["1"], "numbers of games"), (range(10**9), "at most 200,000")):
        with pytest.raises(BadInput, match=message):
            run.turns(wrong)


def test_a_replay_finds_the_first_game_with_a_card(run):
    bought = run.scan("cards").filter(card="corner_store").select(pl.min("game")).collect().item()
    told = json.loads(kotsim(["replay", str(run.folder), "--card", "Corner Store", "--json"]).stdout)
    assert told["game"] == bought and any("buys Corner Store" in line["text"] for line in told["story"])
    assert "nobody bought Tank" in refusal("replay", str(run.folder), "--card", "tank")
    assert "either GAME" in refusal("replay", str(run.folder))
