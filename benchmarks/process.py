"""Running a command in a fresh process, and what that cost."""

import json
import os
import shlex
import subprocess
import sys
import time
from collections.abc import Mapping
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import Any

_RSS_PER_MB = 2**20 if sys.platform == "darwin" else 2**10


@dataclass(frozen=True)
class Finished:
    seconds: float
    cpu_seconds: float
    """Its workers' too."""
    peak_mb: float
    """Of the process or one of its workers, whichever is largest."""
    output: str
    errors: str

    @property
    def figures(self) -> Any:
        return json.loads(self.output)


def run(*command: object, exit_code: int = 0, variables: Mapping[str, str] = {}) -> Finished:
    """Run a command with some more environment variables. Any other exit code ends the benchmark."""
    words = [str(word) for word in command]
    with TemporaryFile("w+") as output, TemporaryFile("w+") as errors:
        start = time.perf_counter()
        with subprocess.Popen(words, stdout=output, stderr=errors, env={**os.environ, **variables}) as process:
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
        seconds = time.perf_counter() - start
        output.seek(0)
        errors.seek(0)
        if process.returncode != exit_code:
            sys.exit(f"{errors.read()}`{shlex.join(words)}` ended with {process.returncode}, and not {exit_code}.")
        cpu_seconds = usage.ru_utime + usage.ru_stime
        return Finished(seconds, cpu_seconds, usage.ru_maxrss / _RSS_PER_MB, output.read(), errors.read())
