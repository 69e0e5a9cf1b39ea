"""Commands in processes of their own, and tasks that go wrong."""

import atexit
import hashlib
import itertools
import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import made_up
import pytest

TESTS = Path(__file__).parent
PATIENCE = 120
"""Seconds after which a process counts as hung. No test depends on how much sooner it ends."""
# A shell's background job ignores Ctrl-C, and so would its children.
HEED_CTRL_C = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
SMALL_PARTS = "import kotsim.runner.plan as plan; plan.PART_GAMES = {}"


def made_up_games(play):
    """Return the setup that makes `kotsim run` play tasks of ten by a function of this module or `made_up`."""
    patch = f"run.PLAYING = made_up.job({play})"
    return f"{SMALL_PARTS.format(10)}\nimport made_up, mishaps, kotsim.runner.run as run\n{patch}"


@contextmanager
def started(arguments, setup="", **environment):
    """Start kotsim. Workers share its pipes, so `communicate` returns only when every process is gone."""
    process = subprocess.Popen(
        [sys.executable, "-c", f"{HEED_CTRL_C}\n{setup}\nfrom kotsim.cli import main\nmain()", *map(str, arguments)],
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


def count_parts(folder):
    """Unlike `rglob`, this passes over a subfolder that a running command removes meanwhile."""
    return sum(name.endswith(".parquet") for _, _, names in os.walk(folder) for name in names)


def wait_for(condition, process):
    deadline = time.monotonic() + 300
    while not condition():
        assert process.poll() is None, process.communicate()
        assert time.monotonic() < deadline
        time.sleep(0.002)


def stick():
    """Like compiled code, never look for signals."""
    hashlib.pbkdf2_hmac("sha512", b"", b"", 2**31 - 1, 1 << 20)


def stick_after_twenty(task):
    if task.first >= 20:
        print("stuck", flush=True)
        stick()
    return made_up.play(task)


def die_once_each(marks, task):
    mark = marks / f"died-{task.first}"
    if not mark.exists():
        mark.touch()
        os._exit(1)
    return made_up.play(task)


def die_at_twenty(task):
    if task.first == 20:
        os._exit(7)
    return made_up.play(task)


def stick_before_part(folder, number):
    """Keep this process from ever storing that many parts, however late it is killed."""
    replace = Path.replace

    def replace_unless_last(path, target):
        if Path(target).suffix == ".parquet" and count_parts(folder) + 1 >= number:
            stick()
        return replace(path, target)

    Path.replace = replace_unless_last


def stick_in_compiler(number):
    """Have the compiler work on that entry as usual and then never return, however late it is interrupted."""
    from kotsim.native.jit import Entry

    compile_entry, count = Entry.compiled, itertools.count(1)

    def compile_and_stick(function):
        result = compile_entry(function)
        if next(count) == number:
            stick()
        return result

    Entry.compiled = compile_and_stick
    atexit.register(print, "Python took its own slow way out.")


@contextmanager
def read_only(folder):
    """Take away the right to write, and yield the words that make a command heed that even under root."""
    if os.name != "posix":
        pytest.skip("Windows has no read-only folders of this kind")
    modes = {path: path.stat().st_mode for path in (folder, *folder.rglob("*"))}
    for path, mode in modes.items():
        path.chmod(mode & ~0o222)
    try:
        yield [] if os.geteuid() else ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
    finally:
        for path, mode in modes.items():
            path.chmod(mode)


def peak_megabytes(*arguments):
    """Return a command's exit code, its standard error, and the most memory that it held."""
    if sys.platform != "linux":
        pytest.skip("It reads Linux's account of a process")
    setup = "import atexit, sys; atexit.register(lambda: print(open('/proc/self/status').read(), file=sys.stderr))"
    code, errors = finished(arguments, setup)
    return code, errors, int(re.search(r"VmHWM:\s+(\d+)", errors)[1]) // 1000
