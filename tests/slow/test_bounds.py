"""The engine and the bots, compiled with every index checked. The first test compiles, and the rest load that code."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

HERE = Path(__file__).parent


def run_check(name, folder):
    return subprocess.run(
        [sys.executable, HERE / "checked_games.py", name, folder],
        env=os.environ | {"NUMBA_BOUNDSCHECK": "1", "PYTHONPATH": os.pathsep.join(map(str, HERE.parents[:2]))},
        capture_output=True,
        text=True,
        timeout=900,
    )


@pytest.mark.parametrize("name", ["random", "printed", "full_purchase_log", "endless_points"])
def test_legal_studies_stay_in_bounds_and_give_sane_rows(tmp_path, name):
    result = run_check(name, tmp_path)
    assert result.returncode == 0, f"{result.stderr}\nThe last study is in {tmp_path}"


def test_an_index_out_of_bounds_fails_the_check(tmp_path):
    result = run_check("planted", tmp_path)
    assert result.returncode == 1
    assert "Compiled code raised IndexError" in result.stderr
