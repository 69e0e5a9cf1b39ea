"""What LLVM makes of the entries."""

import platform
import re
import subprocess
from functools import cache
from tempfile import NamedTemporaryFile

import llvmlite.binding as llvm
import pytest

from kotsim.engine import turn
from kotsim.players.expert import decisions as expert
from kotsim.players.heuristic import decisions as heuristic
from kotsim.runner import batch
from kotsim.solver import value_iteration

HAS_AVX2 = platform.machine() == "x86_64" and llvm.get_host_cpu_features().get("avx2")
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not HAS_AVX2, reason="The instructions named are AVX2's.")]


@cache
def assembly(entry):
    with NamedTemporaryFile() as file:
        file.write(entry.compiled().content)
        file.flush()
        return subprocess.run(
            ["objdump", "-dr", "--no-show-raw-insn", file.name], capture_output=True, text=True, check=True
        ).stdout


def wide_instructions(entry):
    return set(re.findall(r"\t(\w+) .*%[yz]mm", assembly(entry), re.MULTILINE))


@pytest.mark.parametrize(
    ("entry", "instructions"),
    [
        pytest.param(value_iteration.solve_score, {"vmulpd", "vaddpd", "vmaxpd"}, id="the solver's sweeps"),
        pytest.param(
            expert.plan_together.base_build, {"vpaddsw", "vpmaddwd", "vmulps"}, id="the expert's network and sweeps"
        ),
        pytest.param(batch.play_batch, {"vpmulld", "vpminsd"}, id="shuffling and drawing"),
    ],
)
def test_it_is_vectorised(entry, instructions):
    assert instructions <= wide_instructions(entry)


@pytest.mark.parametrize(
    ("entry", "inlined", "rare"),
    [
        pytest.param(turn.play.base_build, ["roll_dice", "ask_keep", "shop_once"], "change_dice", id="the turn"),
        pytest.param(heuristic.keep.base_build, ["best_keep", "value_dice"], "_keep_for_goals", id="keeping"),
        pytest.param(heuristic.shop.base_build, ["best_purchase"], "_gain_by_saving", id="buying"),
    ],
)
def test_the_hot_path_is_inlined_and_counts_no_references(entry, inlined, rare):
    functions = re.findall(r"^\w+ <(\S+)>:", assembly(entry), re.MULTILINE)
    found = [name for name in (*inlined, rare) if any(f"{len(name)}{name}" in each for each in functions)]
    assert found == [rare]
    assert "NRT_" not in assembly(entry)
    assert "numba_" not in assembly(entry), "it would raise through numba's runtime, which is slow to load"


def test_the_base_build_has_no_code_for_the_extended_rules():
    extended = ["_size_up", "_apply_state_based_effects", "_act_further", "_settle_yield"]
    for build, found in ((turn.play, extended), (turn.play.base_build, [])):
        assert [name for name in extended if f"{len(name)}{name}" in assembly(build)] == found
