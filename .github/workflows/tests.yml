name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  tests:
    runs-on: ubuntu-latest
    # .ci/run installs Debian's chromium, which Ubuntu has only as a snap.
    container: python:${{ matrix.python }}-bookworm
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.14"]
    steps:
      - uses: actions/checkout@v7
      - name: Install actionlint, and micromamba for the newest Python
        uses: mamba-org/setup-micromamba@v3
        with:
          environment-name: tools
          create-args: -c conda-forge actionlint
          init-shell: none
          micromamba-binary-path: /usr/local/bin/micromamba
          micromamba-root-path: /opt/micromamba
      - name: Lint and test
        run: PATH="$PATH:/opt/micromamba/envs/tools/bin" .ci/run

  other-systems:
    # macos-latest is Apple silicon. Intel Macs have no wheel of our numba.
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        system: [windows-latest, macos-latest]
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      - run: python -m pip install --editable ".[dev]"
      - run: python -m kotsim.precompile
      - name: The same games as on Linux
        run: python -m pytest -q tests/engine/test_signature.py
      - name: The quick tests
        run: python -m pytest -q -n auto
        env:
          CI: ""  # The tests that need chromium or actionlint are then skipped.
