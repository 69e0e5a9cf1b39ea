"""The same games on another kind of machine: no vector instructions beyond the oldest, and the newest Python."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from signature import RECORD

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
SCRIPT = """
import json, signature
from numpy._core._multiarray_umath import __cpu_dispatch__, __cpu_features__
assert not any(__cpu_features__[name] for name in __cpu_dispatch__)
games = {name: signature.signature_of(name) for name in signature.SERIES}
print(json.dumps({"versions": signature.VERSIONS, "games": games, "numbers": signature.numbers()}))
"""


def test_the_signature_is_the_same(newest_python, tmp_path):
    listing = "from numpy._core._multiarray_umath import __cpu_dispatch__ as names; print(*names)"
    environment = os.environ | {
        "NPY_DISABLE_CPU_FEATURES": subprocess.check_output([newest_python, "-c", listing], text=True).strip(),
        "NUMBA_CPU_NAME": "generic",
        "KOTSIM_CACHE_DIR": str(tmp_path),
        "PYTHONPATH": os.pathsep.join(map(str, [ROOT, ROOT / "tests"])),
    }
    played = subprocess.check_output([newest_python, "-c", SCRIPT], env=environment)
    assert json.loads(played) == json.loads(RECORD.read_text())
