"""A run's results as one JSON object, for `--json` and `summary.json`."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from kotsim.analysis.frames import Frames
from kotsim.report.page import Finding
from kotsim.store.manifest import Manifest

_PLACES = 12
"""Far finer than any interval, but coarser than the last bits, in which maths libraries differ."""


def summarise(manifest: Manifest, results: Frames, out: str, findings: Sequence[Finding]) -> dict[str, Any]:
    heading = {
        "command": manifest.command,
        "study": manifest.study.name,
        "seed": manifest.study.seed,
        "identity": manifest.identity,
        "versions": manifest.versions.model_dump(),
        "games": manifest.games,
        "out": out,
        "findings": [_rounded(asdict(finding)) for finding in findings],
    }
    return heading | {name: [_rounded(row) for row in frame.to_dicts()] for name, frame in results.frames().items()}


def _rounded(row: dict[str, Any]) -> dict[str, Any]:
    return {key: round(value, _PLACES) if isinstance(value, float) else value for key, value in row.items()}
