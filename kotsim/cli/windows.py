"""What the command line does for itself on Windows, so that it behaves as it does under a Unix shell."""

import errno
import glob
import io
import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path, PureWindowsPath
from typing import Any, TextIO

import typer

from kotsim.study.request import fault_on_windows

_STARTS_AT_HOME = re.compile(r"~([/\\]|$)")


def with_home_expanded(words: Iterable[str]) -> list[str]:
    return [os.path.expanduser(word) if _STARTS_AT_HOME.match(word) else word for word in words]  # noqa: PTH111


def prepare_paths(context: Any) -> None:
    """Expand the patterns in an argument that lists paths, and refuse any single path that Windows does not allow."""
    for parameter in context.command.params:
        value = context.params.get(parameter.name)
        if value and parameter.nargs == -1:
            context.params[parameter.name] = [match for path in value for match in _matches(path)]
        elif isinstance(value, Path) and (fault := fault_on_windows(PureWindowsPath(value))):
            raise typer.BadParameter(fault, context, parameter)


def _matches(path: str | Path) -> list[str | Path]:
    """Return what a path with * or ? stands for, or else the path itself. Brackets are part of a name."""
    found = sorted(glob.glob(str(path).replace("[", "[[]")))  # noqa: PTH207
    return [type(path)(each) for each in found] or [path]


class _RedirectedOutput(io.FileIO):
    _has_reader = True

    def write(self, content: Any) -> int:
        """Windows may report a pipe whose reader has left as an invalid argument.

        That is raised only once, or Python would print it again as it flushes the stream on its way out.
        """
        try:
            return super().write(content) if self._has_reader else len(content)
        except OSError as error:
            if error.errno not in (errno.EINVAL, errno.EPIPE):
                raise
            self._has_reader = False
            raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from error


def reopened_if_redirected(stream: TextIO) -> TextIO:
    """Return a stream that writes UTF-8 to a file or a pipe, where Python would use the system's code page."""
    if not isinstance(stream, io.TextIOWrapper) or stream.isatty():
        return stream
    output = io.BufferedWriter(_RedirectedOutput(stream.fileno(), "w", closefd=False))
    encoding = stream.encoding if os.environ.get("PYTHONIOENCODING") else "utf-8"
    return io.TextIOWrapper(output, encoding, line_buffering=stream is sys.stderr or stream.write_through)
