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
      # What the change started from. A new branch has no commit before it, and is held to the default branch.
      - uses: actions/checkout@v7
        with:
          ref: >-
            ${{ github.event.pull_request.base.sha
            || (!github.event.created && !github.event.forced && github.event.before)
            || github.event.repository.default_branch }}
          path: ${{ env.BASE }}
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"

      - name: Install kotsim
        id: install
        run: python -m pip install --quiet "$KOTSIM_SOURCE"

      - name: Name the compiled engine
        id: engine
        run: |
          key=$(python -P -m kotsim.gate.cache_key)
          echo "key=$key" >> "$GITHUB_OUTPUT"

      - name: Restore the compiled engine
        id: cache
        uses: actions/cache/restore@v6
        with:
          path: ${{ env.KOTSIM_CACHE_DIR }}
          key: kotsim-${{ steps.engine.outputs.key }}-${{ hashFiles(env.STUDY) }}
          restore-keys: kotsim-${{ steps.engine.outputs.key }}-

      # A study that is new is held to the printed game. Add --strict to fail on undecided bounds too.
      - name: Judge the change
        id: gate
        run: |
          before="$BASE/$STUDY"
          [ -f "$before" ] || before=base
          kotsim gate "$STUDY" --base "$before" --out "$OUT" --junit balance.xml | tee balance.txt

      - name: Save the compiled engine
        if: ${{ !cancelled() && steps.engine.outcome == 'success' && steps.cache.outputs.cache-hit != 'true' }}
        uses: actions/cache/save@v6
        with:
          path: ${{ env.KOTSIM_CACHE_DIR }}
          key: ${{ steps.cache.outputs.cache-primary-key }}

      - name: Write the job summary
        id: summary
        if: ${{ !cancelled() && steps.gate.outcome != 'skipped' }}
        run: |
          {
            printf '# Balance\n\n'
            sed 's/^/    /' balance.txt
            printf '\nThe report is in the artifact balance-report.\n'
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
