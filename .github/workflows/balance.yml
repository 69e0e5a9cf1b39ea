# Plays a study, and fails if the game is outside the study's [expect] bounds.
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

      - name: Play the study
        id: play
        run: kotsim run "$STUDY" --out "$OUT" --overwrite

      # Before the gate, so that a failing deck does not compile at every push.
      - name: Save the compiled engine
        if: steps.cache.outputs.cache-hit != 'true'
        uses: actions/cache/save@v6
        with:
          path: ${{ env.KOTSIM_CACHE_DIR }}
          key: ${{ steps.cache.outputs.cache-primary-key }}

      # Add --strict to fail on undecided bounds too.
      - name: Check the bounds
        id: gate
        run: kotsim check "$OUT" --junit balance.xml 2>&1 | tee balance.txt

      # A summary cannot show the report's charts, so their lines are left out.
      - name: Write the job summary
        id: summary
        if: ${{ !cancelled() && steps.play.outcome == 'success' }}
        run: |
          {
            printf '# Balance check\n\n'
            sed 's/^/    /' balance.txt
            printf '\nThe charts are in report.html, in the artifact balance-report.\n\n'
            sed '/^!\[/d' "$OUT/report.md"
          } >> "$GITHUB_STEP_SUMMARY"

      - name: Upload the report
        id: upload
        if: ${{ !cancelled() && steps.play.outcome == 'success' }}
        uses: actions/upload-artifact@v7
        with:
          name: balance-report
          path: |
            ${{ env.OUT }}/report.html
            ${{ env.OUT }}/summary.json
            balance.xml
