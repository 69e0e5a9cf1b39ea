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
        python: ["3.11", "3.13"]
    steps:
      - uses: actions/checkout@v4
      - name: Install actionlint
        uses: mamba-org/setup-micromamba@v2
        with:
          environment-name: tools
          create-args: -c conda-forge actionlint
          init-shell: none
          micromamba-root-path: /opt/micromamba
      - name: Lint and test
        run: PATH="$PATH:/opt/micromamba/envs/tools/bin" .ci/run
