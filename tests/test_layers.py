"""Imports run one way, wherever in a file they stand. The contracts are in pyproject.toml."""

import shutil
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import grimp
import pytest

ROOT = Path(__file__).parents[1]
LINT = "from importlinter.cli import lint_imports_command; lint_imports_command()"


def lint(folder):
    return subprocess.run([sys.executable, "-c", LINT, "--no-cache"], cwd=folder, capture_output=True, text=True)


def test_the_contracts_are_kept():
    result = lint(ROOT)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize(
    ("file", "text", "told"),
    [
        ("engine/luck.py", "def late():\n    import kotsim.store.layout", "kotsim.engine.luck -> kotsim.store.layout"),
        ("analysis/frames.py", "import kotsim.native.jit", "kotsim.analysis is not allowed to import numba"),
        ("engine/hands.py", "import pathlib", "kotsim.engine.hands -> pathlib"),
        ("players/bot.py", "import llvmlite", "kotsim.players.bot -> llvmlite"),
        ("stray.py", "", "kotsim.stray"),
    ],
)
def test_a_planted_import_or_a_module_without_a_layer_is_named(tmp_path, file, text, told):
    shutil.copytree(ROOT / "kotsim", tmp_path / "kotsim", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    with (tmp_path / "kotsim" / file).open("a") as source:
        print(text, file=source)
    result = lint(tmp_path)
    assert (result.returncode, told in result.stdout) == (1, True), result.stdout + result.stderr


def test_no_modules_import_one_another():
    graph = grimp.build_graph("kotsim", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    order = list(TopologicalSorter(imports).static_order())  # A cycle raises an error that lists it.
    assert order.index("kotsim.engine.turn") < order.index("kotsim.cli")
