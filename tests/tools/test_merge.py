import json
import shutil
from pathlib import Path

import polars as pl
import pytest
from command_line import kotsim, refusal
from folders import assert_same_rows, bytes_in

from kotsim.experiments.run.plan import RUN
from kotsim.store.manifest import Shard
from kotsim.study.load import load_study

pytestmark = pytest.mark.usefixtures("in_empty_folder")

SMALL = ["--games", "60", "--workers", "1"]


def play(out, shard=None, games=250, **options):
    """Three parts at each of two table sizes."""
    study = load_study(None, games=str(games), players="2,3", **options)
    return RUN.store(study, Path(out), workers=1, part_games=100, shard=shard and Shard.parse(shard))


def shards(of, **options):
    return [str(play(f"s{number}", f"{number}/{of}", **options).folder) for number in range(1, of + 1)]


@pytest.mark.parametrize("of", [1, 4, 8])
def test_merged_shards_are_the_whole_run_and_stay_untouched(of):
    folders = shards(of)
    before = bytes_in(*map(Path, folders))
    kotsim(["merge", *reversed(folders), "--out", "merged", "--no-report"])
    play("whole")
    assert_same_rows(Path("merged"), Path("whole"))
    assert Path("merged/manifest.json").read_bytes() == Path("whole/manifest.json").read_bytes()
    assert bytes_in(*map(Path, folders)) == before
    assert pl.read_parquet("s*/games/*.parquet").height == 500  # so no game was played twice


@pytest.mark.slow
def test_card_values_and_the_report_are_those_of_one_run():
    values = 'card_values=[{strategy="balanced"}, {strategy="racer"}]'
    study = [*SMALL, "--set", values, "--set", "branchings=5", "--set", 'measure=["frenzy"]']
    told = [json.loads(kotsim(["run", *study, "--shard", f"{i}/4", "--json"]).stdout) for i in (1, 2, 3, 4)]
    assert [(each["games"], each["card_values"]) for each in told] == [
        (60, []),
        (0, []),
        (0, ["racer"]),
        (0, ["balanced"]),
    ]
    first, _, third, fourth = (each["out"] for each in told)
    assert "Shard 4/4 is missing" in refusal("merge", first, third, "--out", "merged")
    kotsim(["merge", first, third, fourth, "--out", "merged"])
    kotsim(["run", *study, "--out", "whole"])
    assert_same_rows(Path("merged"), Path("whole"))
    assert Path("merged/report.md").read_bytes() == Path("whole/report.md").read_bytes()


def test_every_fault_is_named_at_once():
    shards(6)
    play("seed", "2/6", seed="9")
    play("longer", "2/6", games=300)
    play("fifths", "2/5")
    play("whole")
    part = next(Path("s3/seats").iterdir())
    part.write_bytes(part.read_bytes()[:-20])
    message = refusal("merge", "seed", "s1", "s3", "s4", "s6", "longer", "fifths", "whole", "nowhere", "--out", "out")
    for words in (
        "Shards 2/6, 5/6 are missing",
        "seed does not belong with s1: its study differs in seed",
        "longer does not belong with s1: its run has 300 games, not 250",
        "fifths does not belong with s1: it is one of 5 shards, not of 6",
        "whole does not belong",
        "nowhere is not a folder",
        f"Shard 3/6 is not complete: in s3, the part {part.name}",
    ):
        assert words in message
    assert not Path("out").exists()


def test_a_shard_given_twice_counts_once():
    shutil.copytree(shards(2)[0], "copy")
    assert "500 games" in kotsim(["merge", "s*", "copy", "s1", "--out", "merged", "--no-report"]).stdout
    assert pl.read_parquet("merged/games/*.parquet").height == 500


@pytest.mark.parametrize("out", ["s1", "s1/inside", ".", "s2/../s1"])
def test_the_output_may_not_overlap_an_input(out):
    folders, before = shards(2), bytes_in(Path())
    assert "overlaps" in refusal("merge", *folders, "--out", out, "--overwrite")
    assert bytes_in(Path()) == before


def test_another_run_in_the_output_needs_overwrite():
    play("out", seed="9")
    arguments = ["merge", *shards(2), "--out", "out", "--no-report"]
    assert "other settings" in refusal(*arguments)
    kotsim([*arguments, "--overwrite"])
    assert_same_rows(Path("out"), play("whole").folder)


def test_longer_shards_keep_their_games_and_extend_the_merged_run():
    kotsim(["merge", *shards(4, games=200), "--out", "merged", "--no-report"])
    before = bytes_in(*Path().glob("s?/games"))
    kotsim(["merge", *shards(4, games=450), "--out", "merged", "--no-report"])
    assert before.items() < bytes_in(*Path().glob("s?/games")).items()
    assert_same_rows(Path("merged"), play("whole", games=450).folder)


def test_each_shard_has_a_default_folder_of_its_own():
    kotsim(["run", *SMALL, "--shard", "1/10"])
    assert "nothing to play" in kotsim(["run", *SMALL, "--shard", "10/10"]).stderr
    assert sorted(path.name for path in Path("reports").iterdir()) == ["base-shard-01-of-10", "base-shard-10-of-10"]


@pytest.mark.parametrize("command", ["report", "check"])
def test_nothing_is_reported_on_a_lone_shard(command):
    kotsim(["run", *SMALL, "--shard", "1/2", "--out", "s1", "--set", "expect.mean_turns.min=1"])
    assert "only shard 1/2" in refusal(command, "s1")
    assert not Path("s1/report.html").exists()


def test_a_shard_never_drops_stored_games():
    kotsim(["run", *SMALL, "--shard", "1/2", "--out", "s1"])
    kotsim(["run", *SMALL, "--out", "whole", "--no-report"])
    before = bytes_in(Path())
    assert "holds shard 1/2" in refusal("run", *SMALL, "--shard", "2/2", "--out", "s1")
    assert "unsharded" in refusal("run", *SMALL, "--shard", "2/2", "--out", "whole")
    assert "more than the 10 asked" in refusal("run", "--games", "10", "--shard", "1/2", "--out", "s1")
    assert bytes_in(Path()) == before


@pytest.mark.parametrize(
    ("shard", "words"), [("0/4", "count from 1"), ("5/4", "1 to 4"), ("1/0", "N is 0"), ("3", "I/N")]
)
def test_a_bad_shard_is_refused(shard, words):
    assert words in refusal("run", "--shard", shard)
    assert not Path("reports").exists()
