import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def newest_python(tmp_path_factory):
    """An interpreter of another version, with kotsim's dependencies."""
    if not (newest := os.environ.get("NEWEST_PYTHON")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("NEWEST_PYTHON is not set; .ci/run installs one")
    folder, uv = tmp_path_factory.mktemp("newest"), [sys.executable, "-m", "uv", "--quiet"]
    project = Path(__file__).parents[1] / "pyproject.toml"
    subprocess.run([*uv, "venv", "--python", newest, folder], check=True)
    subprocess.run([*uv, "pip", "install", "--python", folder, "-r", project, "--extra", "cluster"], check=True)
    return folder / "bin" / "python"
