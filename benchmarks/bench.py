"""Time kotsim beside the C baseline, in one run: `make bench`. docs/figures.md explains the method."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from kotsim.cli.output import print_table

HERE = Path(__file__).resolve().parent


def build_baseline(folder: Path) -> Path:
    program = folder / "cardless"
    compiler = os.environ.get("CC", "cc")
    try:
        subprocess.run([compiler, "-O3", "-march=native", "-o", program, HERE / "baseline/cardless.c"], check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"The baseline needs a C compiler ({error}). Name one with CC.")
    return program


def figures_of(*command: object) -> dict[str, float]:
    output = subprocess.run([str(word) for word in command], check=True, stdout=subprocess.PIPE).stdout
    figures: dict[str, float] = json.loads(output)
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=200_000, help="for each timing")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--quick", action="store_true", help="leave out what takes minutes")
    options = parser.parse_args()

    baselines, runs = [], []
    with tempfile.TemporaryDirectory() as folder:
        baseline = build_baseline(Path(folder))
        for _ in range(options.repeats):
            baselines.append(figures_of(baseline, 4, 3 * options.games)["ns_per_turn"])
            runs.append(figures_of(sys.executable, HERE / "one_worker.py", options.games))
    ratios = [run["ns_per_turn"] / each for run, each in zip(runs, baselines, strict=True)]
    expert = figures_of(sys.executable, HERE / "one_worker.py", options.games // 30, "strategies=expert")
    plugin = figures_of(sys.executable, HERE / "plugin_cost.py")
    plugin_cost = "{median:.2f} (quartiles {low:.2f} to {high:.2f})".format_map(plugin)
    rows = [
        ["A baseline turn, four players", f"{median(baselines):.0f} ns", ""],
        ["A turn of base, Parquet included", f"{median(run['ns_per_turn'] for run in runs):.0f} ns", ""],
        ["  in baseline turns", f"{median(ratios):.1f} ({min(ratios):.1f} to {max(ratios):.1f})", "at most 8"],
        ["A worker's peak memory", f"{max(run['peak_mb'] for run in runs):.0f} MB", "under 500 MB"],
        ["A plug-in's turn, in built-in turns", plugin_cost, "at most 1.15"],
        ["A turn of expert, in baseline turns", f"{expert['ns_per_turn'] / median(baselines):.0f}", "at most 400"],
    ]
    if not options.quick:
        cards = figures_of(sys.executable, HERE / "card_cost.py")
        rows.append(["All cards to 0.5 points, in plain games", f"{cards['plain_games']:,.0f}", "at most 15,000,000"])
        rows.append(["  variance saved by pairing", f"{cards['variance_saved']:.0%}", ""])
    print_table(f"Medians of {options.repeats} interleaved repeats", ["Measure", "Measured", "Target"], rows)


if __name__ == "__main__":
    main()
