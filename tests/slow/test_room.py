"""There is room for several times today's mechanics and triggers."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from signature import RECORD

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
SERIES = ("rich", "rich at random", "expert")


def test_games_are_the_same_with_five_times_as_many(tmp_path):
    """The fillers come first, which pushes the real ones over the edges of the masks' words."""
    for part in ("kotsim", "configs", "strategies"):
        shutil.copytree(ROOT / part, tmp_path / part, ignore=shutil.ignore_patterns("__pycache__"))
    mechanics = "".join(f'    FILLER_{n} = Mechanic("", MechanicValue("mixed", 1, 1))\n' for n in range(164))
    triggers = "".join(f'    FILLER_{n} = When("")\n' for n in range(56))
    for file, old, new in [
        ("study/vocabulary.py", "    ADD_SMASHES = ", f"{mechanics}    ADD_SMASHES = "),
        ("study/vocabulary.py", "    TURN_START = ", f"{triggers}    TURN_START = "),
        (
            "players/heuristic/appraisal.py",
            "@exhaustive(Trigger)\n",
            "",
        ),  # It would rightly ask for the fillers' rates.
    ]:
        source = (tmp_path / "kotsim" / file).read_text("utf-8")
        assert source.count(old) == 1
        (tmp_path / "kotsim" / file).write_text(source.replace(old, new), "utf-8")
    script = (
        f"import kotsim.plugin as p, signature; print(int(p.Action.COPY_CARD), *map(signature.signature_of, {SERIES}))"
    )
    variables = {"PYTHONPATH": str(ROOT / "tests"), "KOTSIM_CACHE_DIR": str(tmp_path / "cache")}
    played = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=os.environ | variables, capture_output=True, text=True
    )
    recorded = json.loads(RECORD.read_text())["games"]
    assert played.stdout.split() == ["206", *(recorded[name] for name in SERIES)], played.stderr
