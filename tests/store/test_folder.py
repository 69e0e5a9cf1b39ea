import made_up
import pytest

from kotsim import Run
from kotsim.errors import BadInput, RunFailed
from kotsim.files import write_atomically


def put(folder, name):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text("mine")


def assert_refused_untouched(folder, study, message, **options):
    before = made_up.snapshot(folder)
    with pytest.raises(BadInput, match=message):
        made_up.run(study, folder, play=None, **options)
    assert made_up.snapshot(folder) == before


def test_another_run_is_refused(tmp_path):
    made_up.run(made_up.study(), tmp_path)
    assert_refused_untouched(tmp_path, made_up.study(seed=2), "other settings.*--overwrite")


@pytest.mark.parametrize("name", ["notes.txt", "report.md", "manifest.json", "games/mine.parquet", "work/a.txt"])
def test_a_folder_of_other_files_is_refused(tmp_path, name):
    put(tmp_path, name)
    assert_refused_untouched(tmp_path, made_up.study(), name.split("/")[0])


def test_other_files_beside_the_same_run_are_refused(tmp_path):
    made_up.run(made_up.study(), tmp_path)
    put(tmp_path, "seats/mine.parquet")
    assert_refused_untouched(tmp_path, made_up.study(), "seats/mine.parquet")


@pytest.mark.parametrize("name", ["report.md", "manifest.json", "games/mine.parquet", "charts"])
def test_overwrite_refuses_when_a_users_file_is_in_the_way(tmp_path, name):
    put(tmp_path, name)
    assert_refused_untouched(tmp_path, made_up.study(), name, overwrite=True)


@pytest.mark.parametrize("out", ["notes.txt", "notes.txt/run"])
def test_a_file_is_no_folder(tmp_path, out):
    put(tmp_path, "notes.txt")
    with pytest.raises(BadInput, match="is a file"):
        made_up.run(made_up.study(), tmp_path / out, overwrite=True)


def test_a_file_browsers_litter_is_ignored(tmp_path):
    put(tmp_path, ".DS_Store")
    assert made_up.run(made_up.study(), tmp_path).manifest.games == 25


def test_overwrite_removes_all_of_kotsims_files_and_no_others(tmp_path):
    out = tmp_path / "out"
    run = made_up.run(made_up.study(players=(2,)), out)
    Run(run).write_report()
    mine = ["notes.txt", "charts/mine.svg", "games/notes.txt", "work/report.md"]
    for name in mine:
        put(out, name)
    other = made_up.study(seed=2, games=5)
    made_up.run(other, out, overwrite=True)
    made_up.run(other, tmp_path / "clean")
    assert made_up.snapshot(out) == made_up.snapshot(tmp_path / "clean") | dict.fromkeys(mine, b"mine")


def test_a_run_with_a_damaged_manifest_is_replaced_only_on_request(tmp_path):
    made_up.run(made_up.study(), tmp_path)
    (tmp_path / "manifest.json").write_text("{")
    assert_refused_untouched(tmp_path, made_up.study(), "damaged.*--overwrite")
    assert made_up.run(made_up.study(games=5), tmp_path, overwrite=True).manifest.games == 5


def test_what_a_killed_run_left_is_cleared_away(tmp_path):
    put(tmp_path, ".manifest.json.123.kotsim-tmp")
    made_up.run(made_up.study(), tmp_path)
    clean = made_up.snapshot(tmp_path)
    assert not list(tmp_path.glob(".*"))
    put(tmp_path, "games/a0000-p3-0000000990.parquet")
    made_up.run(made_up.study(), tmp_path)
    assert made_up.snapshot(tmp_path) == clean


def test_a_failed_write_is_explained_and_leaves_nothing(tmp_path):
    put(tmp_path, "taken/file")
    with pytest.raises(RunFailed, match="Cannot write"):
        write_atomically(tmp_path / "taken", b"new")
    assert made_up.snapshot(tmp_path) == {"taken/file": b"mine"}
