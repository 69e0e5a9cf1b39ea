"""Show how far two strategies' card effects are apart, with the noise of measuring them taken out.

Usage: two_networks.py STRATEGY STRATEGY [PRECISION]

`kotsim train --seed 2 --out other.toml` makes a second network, to set beside `expert`.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from scipy import optimize, stats

import kotsim


def main(one: str, other: str, precision: str = "0.007") -> None:
    with tempfile.TemporaryDirectory() as folder:
        first, second = (
            kotsim.measure_cards(
                strategies=[strategy], precision=float(precision), seed=seed, out=Path(folder, str(seed)), progress=True
            )["cards"]
            for seed, strategy in enumerate((one, other), 1)  # Seeds of their own make the two noises unrelated.
        )
    gaps = 100 * (first["effect"] - second["effect"]).to_numpy()
    noise = 100**2 * (first["error"] ** 2 + second["error"] ** 2).to_numpy()

    def spread_at(quantile: float) -> float:
        """Return the true spread at which the gaps would be this far along their distribution."""

        def excess(spread: float) -> float:
            return float(np.sum(gaps**2 / (noise + spread**2)) - stats.chi2.ppf(quantile, len(gaps)))

        return float(optimize.brentq(excess, 0, 100)) if excess(0) > 0 else 0.0

    print(
        f"Over {len(gaps)} cards, in {first['games'].sum() + second['games'].sum():,} branchings, effects differ by "
        f"{np.sqrt(max(np.mean(gaps**2 - noise), 0)):.2f} points ({spread_at(0.975):.2f} to {spread_at(0.025):.2f}), "
        f"as a root mean square without the noise of {np.sqrt(noise.mean()):.2f}. The widest gaps:"
    )
    for place in np.argsort(-np.abs(gaps))[:5]:
        print(f"{first['name'][int(place)]}: {gaps[place]:+.1f} ± {1.96 * np.sqrt(noise[place]):.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
