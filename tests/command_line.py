"""Giving commands in this process."""

from typer.testing import CliRunner

from kotsim.cli import app


def kotsim(arguments):
    result = CliRunner().invoke(app, arguments)
    assert result.exit_code == 0, result.stderr
    return result
