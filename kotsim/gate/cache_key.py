"""`python -m kotsim.gate.cache_key` prints a key under which a CI service can keep the compiled engine."""

from kotsim.native.cache import cache_key

if __name__ == "__main__":
    print(cache_key())
