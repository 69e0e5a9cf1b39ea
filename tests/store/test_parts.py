import io

import made_up
import polars as pl
import pytest

from kotsim.errors import BadInput
from kotsim.store.parts import Part, encode_part, is_intact, open_run

PART = "seats/a0000-p3-0000000010.parquet"


def test_parts_with_different_names_in_them_read_together_as_strings(tmp_path):
    for index, names in enumerate([["a", "b"], ["c"], []]):
        frame = pl.DataFrame({"card": pl.Series(names, dtype=pl.Enum(names))})
        (tmp_path / f"{index}.parquet").write_bytes(encode_part(Part("x", 0, 2, 0, 1), "cards", frame))
    rows = pl.scan_parquet(f"{tmp_path}/*.parquet")
    assert rows.collect_schema() == {"card": pl.String}
    assert rows.collect()["card"].to_list() == ["a", "b", "c"]
    assert rows.filter(pl.col("card") == "in no deck").collect().is_empty()


def test_strings_are_written_even_if_polars_keeps_its_own_schema(monkeypatch):
    monkeypatch.setattr(pl, "read_parquet_metadata", lambda source: {})
    # No other test has this Enum, so its footer is not remembered.
    frame = pl.DataFrame({"card": pl.Series(["unswapped"], dtype=pl.Enum(["unswapped"]))})
    content = encode_part(Part("x", 0, 2, 0, 1), "cards", frame)
    assert pl.read_parquet(io.BytesIO(content)).schema == {"card": pl.String}


def test_parts_are_listed_in_game_order(tmp_path):
    made_up.run(made_up.study(players=(2, 3), games=15), tmp_path)
    assert [(part.players, part.first, part.games) for part in open_run(tmp_path).parts] == [
        (2, 0, 10),
        (2, 10, 5),
        (3, 0, 10),
        (3, 10, 5),
    ]
    numbers = [players * 10**10 + index for players in (2, 3) for index in range(15)]
    assert made_up.table(tmp_path, "games")["game"].to_list() == numbers


def another_runs(path):
    other = path.parents[2] / "other"
    made_up.run(made_up.study(seed=2), other)
    (other / PART).replace(path)


def flip(path, place):
    content = bytearray(path.read_bytes())
    content[place] ^= 1
    path.write_bytes(content)


DAMAGE = {
    "a bit of its rows": lambda path: flip(path, 60),
    "a bit of its footer": lambda path: flip(path, -30),
    "missing": lambda path: path.unlink(),
    "empty": lambda path: path.write_bytes(b""),
    "cut off": lambda path: path.write_bytes(path.read_bytes()[:-20]),
    "another shard's": lambda path: path.write_bytes(path.with_name("a0000-p3-0000000000.parquet").read_bytes()),
    "another run's": another_runs,
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_bad_part_is_named_and_running_again_mends_it(tmp_path, damage):
    out = tmp_path / "out"
    made_up.run(made_up.study(), out)
    whole = made_up.snapshot(out)
    DAMAGE[damage](out / PART)
    with pytest.raises(BadInput, match=PART):
        open_run(out)
    made_up.run(made_up.study(), out)
    assert made_up.snapshot(out) == whole


@pytest.mark.parametrize("overwrite", [False, True])
def test_a_part_that_the_user_has_rewritten_is_named_and_never_replaced(tmp_path, overwrite):
    made_up.run(made_up.study(), tmp_path)
    pl.read_parquet(tmp_path / PART).with_columns(note=pl.lit("mine")).write_parquet(tmp_path / PART)
    with pytest.raises(BadInput, match=PART):
        made_up.run(made_up.study(), tmp_path, overwrite=overwrite)
    assert "note" in pl.read_parquet(tmp_path / PART).columns


def test_no_changed_byte_goes_unnoticed():
    content = encode_part(Part("x", 0, 2, 0, 1), "cards", pl.DataFrame({"card": ["crc32:00000000"]}))
    assert is_intact(content)
    for place, byte in enumerate(content):
        assert not is_intact(content[:place] + bytes([byte ^ 4]) + content[place + 1 :])


@pytest.mark.parametrize("name", ["seats/a0000-p3-0000000990.parquet", "games/copy.parquet"])
def test_a_stray_file_in_a_table_is_named(tmp_path, name):
    made_up.run(made_up.study(), tmp_path)
    (tmp_path / name).write_bytes((tmp_path / PART).read_bytes())
    with pytest.raises(BadInput, match=f"{name} is no part"):
        open_run(tmp_path)


def test_a_folders_name_is_not_a_pattern(tmp_path):
    made_up.run(made_up.study(), tmp_path / "run [1] é")
    run = open_run(tmp_path / "run [1] é")
    assert run.read(run.parts[0], "games").height == 10
