"""Giving commands in this process. `arguments` are a list of words, or a line as a shell would split it."""

import json

from typer.testing import CliRunner

from kotsim.cli import app


def kotsim(arguments, code=0):
    result = CliRunner().invoke(app, arguments)
    assert result.exit_code == code, result.output
    return result


def figures(line):
    """Return what a command that stores a run gives as JSON."""
    return json.loads(kotsim(f"{line} --workers 1 --no-report --json").stdout)


def refusal(*words):
    """Return the message with which a command is refused."""
    result = kotsim(words, 2)
    assert result.stdout == ""
    return result.stderr
