"""The benchmark, at a tiny size. No timing is judged."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]


def python(folder, *arguments):
    variables = {"PYTHONPATH": os.pathsep.join(map(str, [ROOT, ROOT / "benchmarks"])), "TMPDIR": str(folder)}
    result = subprocess.run(
        [sys.executable, *arguments],
        cwd=folder,
        env=os.environ | variables,
        capture_output=True,
        text=True,
        timeout=1800,
    )
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_its_figures_agree_with_a_separate_run_and_nothing_is_left_behind(tmp_path):
    output = python(tmp_path, ROOT / "benchmarks/bench.py", "--games=2000", "--long-games=20000", "--repeats=1")
    assert not list(tmp_path.iterdir())
    lines = [re.split(r"\s{2,}", line.strip()) for line in output.splitlines()[3:]]
    figures = {cells[0]: float(re.sub("[,%]", "", cells[1].split()[0])) for cells in lines if len(cells) > 2}

    python(tmp_path, "-m", "kotsim", "run", "--games=20000", "--no-report", "--out=run")
    size = sum(file.stat().st_size for table in ("games", "seats", "cards") for file in tmp_path.glob(f"run/{table}/*"))
    assert figures["The three fixed tables, in bytes a game"] == pytest.approx(size / 20000, abs=0.01)
    turn, baseline = figures["A turn of base, Parquet included"], figures["A baseline turn, four players"]
    assert figures["in baseline turns"] == pytest.approx(turn / baseline, rel=0.01, abs=0.01)
    none = ("Of numba, polars and matplotlib, imported by --help", "by refusing a bad study")
    assert [figures[name] for name in (*none, "entries of expert and the solver that it compiles")] == [0, 0, 0]


@pytest.mark.parametrize(
    ("limit", "cells"),
    [("at_most=4", "at most 4.00|missed"), ("at_most=5", "at most 5.00|met"), ("at_least=6", "at least 6.00|missed")],
)
def test_the_median_is_held_to_the_target(tmp_path, limit, cells):
    script = f"from targets import Row; print(*Row('turn', None, {limit}).cells([9, 1, 5]), sep='|')"
    assert python(tmp_path, "-c", script) == f"turn|5.00|1.00 to 9.00|{cells}\n"


def test_the_bots_numbers_are_measured(tmp_path):
    """The printed battery gives back 6 energy over three turns, so it is worth somewhat less than 6."""
    output = python(tmp_path, ROOT / "benchmarks/bot_numbers.py", "mechanics", "--branchings=1500")
    rows = [re.split(r"\s{2,}", line.strip()) for line in output.splitlines() if line.startswith("battery")]
    assert len(rows) == 2 and all(3 < float(row[-2]) < 6.5 for row in rows)
    output = python(tmp_path, ROOT / "benchmarks/bot_numbers.py", "weights", "--games=40", "--generations=1")
    assert re.findall(r"(\d) players: .* in 40 fresh games", output) == ["2", "4"]


def test_heavy_imports_and_compiled_code_are_seen_where_there_are_some(tmp_path):
    script = """
import os, pathlib, repeat
os.environ["KOTSIM_CACHE_DIR"] = "cache"
duel = "--players=2", "--strategies=perfect,careful", "--set=deck='none'", "--set=rules.points_to_win=3"
print(repeat.heavy_imports("run", *duel, "--games=10", "--no-report", "--out=run"))
print(*(repeat.compiled_of([package], pathlib.Path("cache")) > 0 for package in ("solver", "expert")))
"""
    assert python(tmp_path, "-c", script).split() == ["2", "True", "False"]
