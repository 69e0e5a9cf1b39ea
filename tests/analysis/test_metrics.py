"""Every metric has all that it needs, and a new one is reported, compared and bounded."""

import json
from pathlib import Path

import made_up
import numpy as np
import pytest
from command_line import kotsim
from made_up import Game
from scipy import stats

from kotsim.analysis.metrics import METRICS, Metric
from kotsim.analysis.played import Played
from kotsim.experiments.run.analysis import analyse_run
from kotsim.study.bounds import FIGURES, Figure, Fraction

DOCS = Path(__file__).parents[2] / "docs"
# Three seats, and twenty turns.
GAMES = [Game(), Game(eliminated=((1, 11),)), Game(eliminated=((1, 10), (2, 20))), Game(eliminated=((2, 3),))] * 3


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return made_up.run_of(GAMES, tmp_path_factory.mktemp("run"))


@pytest.mark.parametrize(
    ("name", "expected"), [("turns", [20] * 4), ("turns_eliminated", [0, 9, 10, 17]), ("eliminated", [0, 1, 2, 1])]
)
def test_a_metrics_number_in_each_game(run, name, expected):
    assert METRICS[name].by_game(Played(run, run.parts[0]))[:4].tolist() == expected


@pytest.mark.parametrize("name", METRICS)
def test_a_metric_is_complete(run, name):
    metric, played = METRICS[name], Played(run, run.parts[0])
    numbers = metric.by_game(played)
    assert numbers.shape == (played.games,), "by_game must give one number for each game"
    assert numbers.dtype.kind in "bi" and numbers.min() >= 0, "by_game must give whole numbers from 0 up"
    assert metric.unit or numbers.max() <= metric.whole(played.players), "a metric that is no share needs a unit"
    if metric.in_runs:
        assert name in FIGURES, "give it a row in FIGURES, in kotsim/study/bounds.py"
        assert FIGURES[name].is_share == (not metric.unit), "its limit in FIGURES is a Fraction if it has no unit"
    for page in ("compare.md", "ci.md") if metric.in_runs else ("compare.md",):
        assert f"| `{name}` |" in (DOCS / page).read_text(encoding="utf-8"), f"give it a row in docs/{page}"


def test_a_count_for_each_monster_has_students_interval(run, monkeypatch):
    monkeypatch.setitem(METRICS, "waits", METRICS["turns_eliminated"]._replace(in_runs=True))
    waits = np.array([0, 9, 10, 17] * 3) / 3
    found = analyse_run(run).metrics.filter(metric="waits").select("value", "low", "high", "games").row(0)
    assert found == pytest.approx((3, *stats.ttest_1samp(waits, 0).confidence_interval(), 12))


def test_a_new_metric_is_reported_compared_and_bounded(tmp_path, monkeypatch):
    monkeypatch.setitem(METRICS, "brief", Metric("Brief games", lambda played: played.turns <= 25))
    monkeypatch.setitem(FIGURES, "brief", Figure(Fraction(0, 1)))
    monkeypatch.chdir(tmp_path)

    def row(command, key, **where):
        rows = json.loads(kotsim([*command.split(), "--json"]).stdout)[key]
        return next(each for each in rows if where.items() <= each.items())

    reported = row("run --games 200 --workers 1 --out run --set expect.brief.max=0.9", "metrics", metric="brief")
    share = (made_up.table("run", "games")["turns"] <= 25).mean()
    assert reported["value"] == pytest.approx(share)
    assert f"| Brief games | {share:.1%} (" in Path("run/report.md").read_text(encoding="utf-8")
    checked = row("check run", "checks", figure="brief")
    assert (checked["value"], checked["verdict"]) == (pytest.approx(share), "pass")
    compared = row("compare --vary rules.health=4 --games 200 --workers 1", "differences", metric="brief")
    assert (compared["baseline"], compared["verdict"]) == (pytest.approx(share), "higher")
