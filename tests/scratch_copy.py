"""A copy of kotsim that a test may edit, and run in a process of its own."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def python(*arguments, root=ROOT, typed="", **variables):
    """Run Python with the kotsim in `root`, and with the tests' own modules."""
    variables["PYTHONPATH"] = os.pathsep.join(map(str, [root, ROOT / "tests"]))
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(
        command, cwd=root, env=os.environ | variables, input=typed, capture_output=True, encoding="utf-8"
    )


def output(*arguments, **settings):
    done = python(*arguments, **settings)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def signatures(games, **settings):
    """Return the digests of so many games of each of some series of the signature."""
    script = f"import signature; print(*(signature.signature_of(*each) for each in {games}.items()))"
    return output("-c", script, **settings).split()


def copy_into(folder):
    for part in ("kotsim", "configs", "strategies"):
        shutil.copytree(ROOT / part, folder / part, ignore=shutil.ignore_patterns("__pycache__"))
    return folder


def edit(root, file, old, new):
    path = root / "kotsim" / file
    source = path.read_text("utf-8")
    assert source.count(old) == 1, f"{file} no longer has {old!r} exactly once"
    path.write_text(source.replace(old, new), "utf-8")
