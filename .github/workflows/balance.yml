# Plays a study before and after a change, and fails if the change breaks one of the study's [expect] bounds.
# To use it for your own deck, copy this file to .github/workflows/ in your repository and set the first two values.
name: Balance

on:
  push:
  pull_request:
  workflow_dispatch:

env:
  # Where pip gets kotsim: a folder, a wheel, or git+URL@COMMIT. "." suits only kotsim's own repository.
  KOTSIM_SOURCE: .
  # Your study file, with its [expect] table.
  STUDY: .github/balance.toml
  OUT: reports/balance
  BASE: .balance-base
  # What the change started from: a pull request's target, or the commit before a push. A branch that is new or
  # rewritten is held to the default branch. The default branch is never held to itself.
  BASE_REF: >-
    ${{ github.event.pull_request.base.sha
    || (!github.event.created
    && (!github.event.forced || github.ref_name == github.event.repository.default_branch)
    && github.event.before)
    || (github.ref_name != github.event.repository.default_branch && github.event.repository.default_branch)
    || '' }}
  KOTSIM_CACHE_DIR: ${{ github.workspace }}/.kotsim-cache

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  balance:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      # After a force push the old commit may be gone. The study is then held to the printed game.
      - name: Check out the base
        id: base
        if: ${{ env.BASE_REF != '' }}
        continue-on-error: ${{ github.event.forced == true }}
        uses: actions/checkout@v7
        with:
          ref: ${{ env.BASE_REF }}
          path: ${{ env.BASE }}
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"

      - name: Install kotsim
        id: install
        run: python -m pip install --quiet "$KOTSIM_SOURCE"

      - name: Restore the compiled engine
        id: cache
        uses: actions/cache/restore@v6
        with:
          path: ${{ env.KOTSIM_CACHE_DIR }}
          key: kotsim-compiled-newest
          restore-keys: kotsim-compiled-

      # A study without an earlier version is held to the printed game. Add --strict to fail on undecided bounds too.
      - name: Judge the change
        id: gate
        run: |
          before="$BASE/$STUDY"
          [ -f "$before" ] || before=base
          status=0
          kotsim gate "$STUDY" --base "$before" --out "$OUT" --junit balance.xml 2>&1 > balance.txt \
            | tee balance.log >&2 || status=$?
          cat balance.txt
          exit "$status"

      # One kotsim plays both sides, so the gate cannot see a change to kotsim itself. Its own repository checks this too.
      - name: Hold kotsim to the bounds
        id: check
        if: ${{ env.KOTSIM_SOURCE == '.' }}
        run: kotsim check "$OUT/head" | tee -a balance.txt

      # A saved cache cannot be added to, so its key names what it holds. It is saved again whenever more was compiled.
      - name: Name what is compiled
        id: compiled
        if: ${{ !cancelled() && steps.gate.outcome != 'skipped' }}
        run: |
          mkdir -p "$KOTSIM_CACHE_DIR"
          files=$(find "$KOTSIM_CACHE_DIR" -type f ! -name '*.lock' | sort | sha256sum | cut -c 1-20)
          echo "files=$files" >> "$GITHUB_OUTPUT"

      - name: Save the compiled engine
        if: >-
          ${{ !cancelled() && steps.compiled.outcome == 'success'
          && !endsWith(steps.cache.outputs.cache-matched-key, steps.compiled.outputs.files) }}
        uses: actions/cache/save@v6
        with:
          path: ${{ env.KOTSIM_CACHE_DIR }}
          key: kotsim-compiled-${{ steps.compiled.outputs.files }}

      - name: Write the job summary
        id: summary
        if: ${{ !cancelled() && steps.gate.outcome != 'skipped' }}
        run: |
          {
            printf '# Balance\n\n'
            if [ -s balance.txt ]; then
              [ -f "$BASE/$STUDY" ] || printf 'No earlier version of the study was found, so the base is the printed game.\n\n'
              sed 's/^/    /' balance.txt
              printf '\nThe report is in the artifact balance-report.\n'
            else
              printf 'kotsim stopped without a verdict:\n\n'
              tail -n 40 balance.log | sed 's/^/    /'
            fi
          } >> "$GITHUB_STEP_SUMMARY"

      - name: Upload the report
        id: upload
        if: ${{ !cancelled() && steps.gate.outcome != 'skipped' }}
        uses: actions/upload-artifact@v7
        with:
          name: balance-report
          path: |
            ${{ env.OUT }}/head/report.html
            ${{ env.OUT }}/head/summary.json
            balance.xml
