"""kotsim as users install it, with pip and with uv, from a wheel and from a git URL, and used far from the checkout."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
SCRIPTS = "Scripts" if os.name == "nt" else "bin"
FOLDERS = {"kotsim": "kotsim", "configs": "kotsim/shipped/configs", "strategies": "kotsim/shipped/strategies"}
"""Where each folder of the checkout goes in the wheel."""


def run(*command, cwd=None, **settings):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    environment |= {name: str(value) for name, value in settings.items()}
    result = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=900)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A repository of the working files, so that edits count before they are committed."""
    folder = tmp_path_factory.mktemp("repository")
    for name in FOLDERS:
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    run("git", "init", cwd=folder)
    run("git", "add", ".", cwd=folder)
    settings = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    run("git", *settings, "commit", "--message", "Test", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, repository)
    [built] = folder.glob("*.whl")
    return built


@pytest.fixture(params=["wheel", "git"])
def source(request, wheel, repository):
    return wheel if request.param == "wheel" else f"git+{repository.as_uri()}"


@pytest.fixture(scope="module")
def scripts(tmp_path_factory):
    """The scripts folder of a new environment. Tests share it, so that pip installs the dependencies once."""
    folder = tmp_path_factory.mktemp("environment")
    run(sys.executable, "-m", "venv", folder)
    return folder / SCRIPTS


def pip_install(scripts, source):
    run(scripts / "python", "-m", "pip", "uninstall", "--yes", "kotsim")
    run(scripts / "python", "-m", "pip", "install", "--no-compile", source)
    return scripts / "kotsim"


def check_shipped_files(kotsim, folder):
    assert "extra_head" in run(kotsim, "list", "cards", "--json", cwd=folder)
    assert "king" in run(kotsim, "list", "strategies", "--json", cwd=folder)
    assert "duel" in run(kotsim, "list", "studies", "--json", cwd=folder)
    run(kotsim, "init", "mine", cwd=folder)
    assert (folder / "mine/study.toml").read_bytes() == (ROOT / "kotsim/templates/study.toml").read_bytes()


def test_the_wheel_holds_every_shipped_file_under_one_name(wheel, repository):
    expected = {
        f"{inside}/{path.relative_to(repository / name).as_posix()}"
        for name, inside in FOLDERS.items()
        for path in (repository / name).rglob("*")
        if path.is_file()
    }
    assert {"kotsim/py.typed", "kotsim/report/templates/page.css", "kotsim/shipped/strategies/king.py"} <= expected
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == expected


def test_pip_installs_it(scripts, source, tmp_path):
    check_shipped_files(pip_install(scripts, source), tmp_path)


def test_uv_installs_it(source, tmp_path):
    install = [sys.executable, "-m", "uv", "tool", "install", "--python", sys.executable, source]
    run(*install, UV_TOOL_DIR=tmp_path / "tools", UV_TOOL_BIN_DIR=tmp_path / "bin")
    check_shipped_files(tmp_path / "bin/kotsim", tmp_path)


def test_an_installed_wheel_plays_a_plugin_and_reports_from_any_folder(scripts, wheel, tmp_path):
    kotsim, folder = pip_install(scripts, wheel), tmp_path / "mes études"
    folder.mkdir()
    arguments = ["run", "--games", "400", "--strategies", "king,balanced", "--workers", "2", "--out", "out"]
    assert "400 games" in run(kotsim, *arguments, cwd=folder, KOTSIM_CACHE_DIR=tmp_path / "cache")
    assert "king" in (folder / "out/report.html").read_text(encoding="utf-8")
