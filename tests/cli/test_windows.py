"""Patterns, names, pipes and redirected text, which Windows treats in its own way. Most of it can be tried anywhere."""

import errno
import io
import json
import os
import subprocess
import sys
from pathlib import Path, PureWindowsPath

import made_up
import pytest
from command_line import kotsim, refusal
from mishaps import TESTS

from kotsim import BadInput, cli, run_study
from kotsim.cli import windows
from kotsim.store.manifest import Shard
from kotsim.study import request
from kotsim.study.request import fault_on_windows

pytestmark = pytest.mark.usefixtures("in_empty_folder")

KOTSIM = [sys.executable, "-m", "kotsim"]
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
ENVIRONMENT["PYTHONPATH"] = str(TESTS.parent)


class SysOfWindows:
    platform = "win32"

    def __getattr__(self, name):
        return getattr(sys, name)


@pytest.fixture
def as_on_windows(monkeypatch):
    for module in (cli, request):
        monkeypatch.setattr(module, "sys", SysOfWindows())


def test_brackets_in_a_name_are_no_pattern():
    Path("runs1").mkdir()
    subprocess.run([*KOTSIM, "init", "runs[1]"], env=ENVIRONMENT, check=True, capture_output=True)
    assert Path("runs[1]", "study.toml").exists() and not any(Path("runs1").iterdir())


@pytest.mark.usefixtures("as_on_windows")
def test_a_list_of_files_takes_patterns():
    for name in ("new[1]/b.toml", "new[1]/a.toml", "new[1]/notes.txt", "new1/c.toml"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text("nonsense")
    rows = json.loads(kotsim(["scenario", "new[1]/*.toml", "new1/?.toml", "none*", "--json"], 2).stdout)["scenarios"]
    assert [Path(row["file"]).as_posix() for row in rows] == ["new[1]/a.toml", "new[1]/b.toml", "new1/c.toml", "none*"]


@pytest.mark.usefixtures("as_on_windows")
def test_so_does_a_list_of_folders():
    for number in (1, 2):
        made_up.run(made_up.study(), Path(f"shard[a]{number}"), shard=Shard(number=number, of=2))
    kotsim(["merge", "shard[a]?", "--out", "whole", "--no-report"])
    assert len(made_up.table("whole", "games")) == made_up.study().games


def test_only_a_leading_tilde_stands_for_the_home_folder():
    home, words = str(Path.home()), ["~$deck.xlsx", "a/~/b", "$HOME", "%PATH%"]
    assert windows.with_home_expanded(["~", "~/mine", *words]) == [home, f"{home}/mine", *words]


@pytest.mark.parametrize(
    ("path", "named"),
    [
        *((f"runs/a{character}b/c", "Windows allows no") for character in '<>:"|?*\t'),
        ("12:30", '":"'),
        ("runs./a", "ends in a dot"),
        ("runs/a ", "or a space"),
        *((path, "for a device") for path in ("nul", "runs/CON/a", "aux.toml", "Com1.tar.gz", "lpt9 .xml")),
    ],
)
def test_a_name_that_windows_forbids_is_explained(path, named):
    assert named in fault_on_windows(PureWindowsPath(path))


@pytest.mark.parametrize(
    "path", [".", r"..\runs", r"C:\Ann's runs\v1.2", "C:runs", r"\\host\share\a", r"\\?\C:\a", "console", "com10", ".a"]
)
def test_other_names_pass(path):
    assert fault_on_windows(PureWindowsPath(path)) is None


@pytest.mark.usefixtures("as_on_windows")
@pytest.mark.parametrize("command", ["run --out", "solve --out", "train --out", "check . --junit", "init"])
def test_every_kind_of_output_is_refused_under_such_a_name(command):
    assert 'Windows allows no "?"' in refusal(*command.split(), "why?.toml")
    assert not any(Path().iterdir())


@pytest.mark.usefixtures("as_on_windows")
def test_so_is_that_of_a_python_call():
    with pytest.raises(BadInput, match="out: Windows allows no"):
        run_study(out="why?")


@pytest.mark.parametrize("command", ["--help", "list studies", "list studies --json"])
def test_a_closed_pipe_ends_a_command_without_a_word(command):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as closed:  # noqa: PTH123
        done = subprocess.run([*KOTSIM, *command.split()], env=ENVIRONMENT, stdout=closed, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (1, b"")


@pytest.mark.skipif(sys.platform != "linux", reason="It needs a file that refuses a write as Windows' closed pipes do.")
def test_an_invalid_argument_in_writing_output_is_a_closed_pipe():
    with open(os.eventfd(0), "w") as refusing:  # noqa: PTH123 (It takes only eight bytes at a time.)
        with pytest.raises(OSError) as raised:
            os.write(refusing.fileno(), b"a")
        assert raised.value.errno == errno.EINVAL
        reopened = windows.reopened_if_redirected(refusing)
        with pytest.raises(BrokenPipeError):
            print("a", file=reopened, flush=True)
        reopened.close()  # It tries the same bytes again, and must not raise.


@pytest.mark.parametrize(("asked", "written"), [("", "utf-8"), ("cp1252", "cp1252")])
def test_redirected_text_is_utf_8_unless_python_is_told_otherwise(monkeypatch, asked, written):
    monkeypatch.setenv("PYTHONIOENCODING", asked)
    with io.TextIOWrapper(Path("out.txt").open("wb"), "cp1252") as redirected:
        print("Café", end="", file=windows.reopened_if_redirected(redirected), flush=True)
    assert Path("out.txt").read_bytes() == "Café".encode(written)


@pytest.mark.skipif(sys.platform != "win32", reason="Elsewhere the locale chooses the encoding.")
def test_a_cards_name_reaches_a_file_in_any_script():
    words = ["list", "cards", "--set", "cards.tank.name=怪獣"]
    assert "怪獣".encode() in subprocess.check_output([*KOTSIM, *words], env=ENVIRONMENT)
