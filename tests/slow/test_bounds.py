"""The engine and the bots, compiled with every index checked."""

import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("strategies", ["balanced", "random,balanced"])
def test_no_index_is_out_of_bounds(tmp_path, strategies):
    arguments = f"run --games 5000 --players 2-6 --strategies {strategies} --set rules.start_energy=12 --no-report"
    result = subprocess.run(
        [sys.executable, "-m", "kotsim", *arguments.split(), "--workers", "1", "--out", tmp_path],
        env=os.environ | {"NUMBA_BOUNDSCHECK": "1"},
        capture_output=True,
        text=True,
    )
    assert (result.returncode, "IndexError" in result.stderr) == (0, False), result.stderr
