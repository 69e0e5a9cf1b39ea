"""A Parquet file's checksum of itself. It is in the file's metadata, and is taken with its own digits as zeros."""

import zlib

_MARK = b"crc32:"
_ZEROS = b"00000000"
BLANK_CHECKSUM = {"kotsim_checksum": (_MARK + _ZEROS).decode()}
"""The metadata that a file needs before `with_checksum` can fill it in."""


def with_checksum(content: bytes) -> bytes:
    start = _place(content)
    return content[:start] + _checksum(content, start) + content[start + len(_ZEROS) :]


def is_intact(content: bytes) -> bool:
    start = _place(content)
    return content[start : start + len(_ZEROS)] == _checksum(content, start)


def _place(content: bytes) -> int:
    return content.rfind(_MARK) + len(_MARK)


def _checksum(content: bytes, start: int) -> bytes:
    view, value = memoryview(content), 0
    for piece in (view[:start], _ZEROS, view[start + len(_ZEROS) :]):
        value = zlib.crc32(piece, value)
    return b"%08x" % value
