"""`python -m kotsim.gate.cache_key` prints a key under which a CI service can keep the compiled engine.

It covers all that decides a cache hit: the sources, their place, Python, numba, and the processor, which differs
from one hosted runner to the next.
"""

import hashlib
from pathlib import Path

from llvmlite import binding

from kotsim.native.cache import digest_of


def cache_key() -> str:
    processor = binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten()
    digest = hashlib.sha256(repr([digest_of("kotsim.native.jit"), *processor]).encode())
    for file in sorted(Path(__file__).resolve().parent.parent.rglob("*.py")):
        digest.update(file.read_bytes())
    return digest.hexdigest()[:20]


if __name__ == "__main__":
    print(cache_key())
