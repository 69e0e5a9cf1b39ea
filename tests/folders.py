"""Comparing what two folders hold."""

import polars as pl


def rows_in(folder):
    """Return the rows of every part, by its place in the folder."""
    parts = {path.relative_to(folder).as_posix(): pl.read_parquet(path) for path in folder.rglob("*.parquet")}
    assert parts
    return parts


def assert_same_rows(folder, other):
    ours, theirs = rows_in(folder), rows_in(other)
    assert sorted(ours) == sorted(theirs)
    assert [name for name in ours if not ours[name].equals(theirs[name])] == []


def bytes_in(*folders):
    return {path: path.read_bytes() for folder in folders for path in folder.rglob("*") if path.is_file()}
