"""What LLVM makes of the entries. Each is compiled afresh, since cached code keeps no assembly."""

import platform
import re
from functools import cache

import llvmlite.binding as llvm
import pytest

from kotsim.engine import turn
from kotsim.native.jit import Entry
from kotsim.players.expert import decisions as expert
from kotsim.players.heuristic import decisions as heuristic
from kotsim.runner import batch
from kotsim.solver import value_iteration

HAS_AVX2 = platform.machine() == "x86_64" and llvm.get_host_cpu_features().get("avx2")
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not HAS_AVX2, reason="The instructions named are AVX2's.")]


class Uncached(Entry):
    _folder = None


@cache
def assembly(entry):
    return Uncached(entry.function, entry.compiler).compiled._library.get_asm_str()


def wide_instructions(entry):
    return set(re.findall(r"^\t(\w+)\t.*%[yz]mm", assembly(entry), re.MULTILINE))


@pytest.mark.parametrize(
    ("entry", "instructions"),
    [
        pytest.param(value_iteration.solve_score, {"vmulpd", "vaddpd", "vmaxpd"}, id="the solver's sweeps"),
        pytest.param(
            expert.plan_together.short, {"vpaddsw", "vpmaddwd", "vmulps"}, id="the expert's network and sweeps"
        ),
        pytest.param(batch.play_batch, {"vpmulld", "vpminsd"}, id="shuffling and drawing"),
    ],
)
def test_it_is_vectorised(entry, instructions):
    assert instructions <= wide_instructions(entry)


@pytest.mark.parametrize(
    ("entry", "inlined", "rare"),
    [
        pytest.param(turn.play.short, ["roll_dice", "ask_keep", "shop_once"], "change_dice", id="the turn"),
        pytest.param(heuristic.keep.short, ["best_keep", "value_dice"], "_keep_for_goals", id="keeping"),
        pytest.param(heuristic.shop.short, ["best_purchase"], "_gain_by_saving", id="buying"),
    ],
)
def test_the_hot_path_is_inlined_and_counts_no_references(entry, inlined, rare):
    functions = re.findall(r"\.type\t(\S+),@function", assembly(entry))
    found = [name for name in (*inlined, rare) if any(f"{len(name)}{name}" in each for each in functions)]
    assert found == [rare]
    assert "NRT_" not in assembly(entry)
