"""`python -m kotsim.gate.cache_key` prints a key under which a CI service can keep the compiled engine.

It covers all that decides a cache hit: the sources, their place, Python, numba and its settings, and the processor,
which differs from one hosted runner to the next. Users' copies of `balance.yml` call this module by its name.
"""

import hashlib
import os
import sys
from importlib.metadata import version
from pathlib import Path

from llvmlite import binding

_PACKAGE = Path(__file__).resolve().parent.parent


def cache_key() -> str:
    install = str(_PACKAGE), sys.version, version("numba")
    settings = sorted(setting for setting in os.environ.items() if setting[0].startswith("NUMBA_"))
    processor = binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten()
    digest = hashlib.sha256(repr([*install, *settings, *processor]).encode())
    for file in sorted(_PACKAGE.rglob("*.py")):
        digest.update(file.read_bytes())
    return digest.hexdigest()[:20]


if __name__ == "__main__":
    print(cache_key())
