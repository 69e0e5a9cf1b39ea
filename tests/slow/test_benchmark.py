"""The benchmark, at a tiny size. No timing is judged."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
# Each row that has a target, and its target.
TARGETS = {
    "in baseline turns": "at most 4.00",
    "at two players, in two-player baseline turns": "at most 5.00",
    "at six players, in four-player baseline turns": "at most 5.00",
    "A turn of careful without cards, in baseline turns": "at most 2.00",
    "A turn of expert, in baseline turns": "at most 400",
    "A plug-in's turn, in built-in turns": "at most 1.15",
    "The three fixed tables, in bytes a game": "at most 50.00",
    "20,000 games against 2,000 games, time": "at most 10.50",
    "a worker's memory": "at most 1.10",
    "Two workers against one, 20,000 games": "at least 1.80",
    "A worker's peak memory": "at most 400 MB",
    "Reporting on 20,000 games, over playing them": "at most 0.25",
    "its peak memory": "at most 2,048 MB",
    "All cards to 10 points, in plain games": "at most 15,000,000",
    "Of numba, polars and matplotlib, imported by --help": "at most 0",
    "by refusing a bad study": "at most 0",
    "A warm run of 1,000 games, in imports of numba and polars": "at most 3.00",
    "The first run, in imports of numba and polars": "at most 100.0",
    "entries of expert and the solver that it compiles": "at most 0",
}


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


def test_every_target_is_printed_and_nothing_is_left_behind(tmp_path):
    output = python(tmp_path, ROOT / "benchmarks/bench.py", "--games=2000", "--long-games=20000", "--repeats=1")
    lines = [re.split(r"\s{2,}", line.strip()) for line in output.splitlines()[3:]]
    rows = {cells[0]: cells[1:] for cells in lines if len(cells) == 5}
    assert {name: target for name, (_, _, target, _) in rows.items()} == TARGETS
    for measured, extremes, target, verdict in rows.values():
        assert extremes == f"{measured} to {measured}"
        assert verdict in (("met",) if target == "at most 0" else ("met", "missed", "run too short"))
    assert not list(tmp_path.iterdir())


def test_heavy_imports_and_compiled_code_are_seen_where_there_are_some(tmp_path):
    script = """
import os, pathlib, repeat
os.environ["KOTSIM_CACHE_DIR"] = "cache"
duel = "--players=2", "--strategies=perfect,careful", "--set=deck='none'", "--set=rules.points_to_win=3"
print(repeat.heavy_imports("run", *duel, "--games=10", "--no-report", "--out=run"))
print(*(repeat.compiled_of([package], pathlib.Path("cache")) > 0 for package in ("solver", "expert")))
"""
    assert python(tmp_path, "-c", script).split() == ["2", "True", "False"]
