# kotsim uses numba's insides, so pyproject.toml pins one minor version. This tells us what the newest would break.
name: Newest numba

on:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  tests:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      - name: Install kotsim, and then the newest numba over its pin
        run: |
          make .venv/.installed-dev
          .venv/bin/python -m pip install --upgrade --pre numba llvmlite
      - name: Test
        run: |
          make test
          .venv/bin/pytest -q -m slow tests/slow/test_assembly.py tests/slow/test_bounds.py
