"""Commands in processes of their own, and shards that go wrong."""

import hashlib
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import made_up

TESTS = Path(__file__).parent
SMALL_SHARDS = "import kotsim.runner.plan as plan; plan.SHARD_GAMES = {}"


def made_up_games(play):
    """Return the setup that makes `kotsim run` play shards of ten by a function of this module."""
    patch = f"run._compile, run._play = lambda *_: None, mishaps.{play}"
    return f"{SMALL_SHARDS.format(10)}\nimport mishaps, kotsim.runner.run as run\n{patch}"


@contextmanager
def started(arguments, setup="", **environment):
    """Start kotsim. Workers share its pipes, so `communicate` returns only when every process is gone."""
    process = subprocess.Popen(
        [sys.executable, "-c", f"{setup}\nfrom kotsim.cli import main\nmain()", *map(str, arguments)],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, [TESTS.parent, TESTS]))} | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )
    with process:
        try:
            yield process
        finally:
            process.kill()


def finished(arguments, setup="", **environment):
    """Return a command's exit code and standard error."""
    with started(arguments, setup, **environment) as process:
        _, errors = process.communicate(timeout=300)
    return process.returncode, errors


def wait_for(condition, process):
    deadline = time.monotonic() + 300
    while not condition():
        assert process.poll() is None, process.communicate()
        assert time.monotonic() < deadline
        time.sleep(0.002)


def play(shard):
    return made_up.play(shard)


def stick_after_twenty(shard):
    if shard.first >= 20:
        print("stuck", flush=True)
        hashlib.pbkdf2_hmac("sha256", b"", b"", 2**31 - 1)  # Like compiled code, it never looks for signals.
    return made_up.play(shard)


def die_once_each(marks, shard):
    mark = marks / f"died-{shard.first}"
    if not mark.exists():
        mark.touch()
        os._exit(1)
    return made_up.play(shard)


def die_at_twenty(shard):
    if shard.first == 20:
        os._exit(7)
    return made_up.play(shard)
