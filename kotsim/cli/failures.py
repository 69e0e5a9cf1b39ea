"""Turning any failure of a command into one message and an exit code."""

import functools
import os
from collections.abc import Callable
from typing import Any, NoReturn

import typer

from kotsim.cli.interrupts import INTERRUPTED, tell_of_interruption, was_signalled
from kotsim.cli.output import print_note
from kotsim.errors import KotsimError, RunFailed


def with_plain_failures(command: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(command)
    def guarded(*args: Any, **kwargs: Any) -> None:
        try:
            command(*args, **kwargs)
        except (typer.Exit, typer.BadParameter, BrokenPipeError):
            raise  # typer answers these itself
        except KeyboardInterrupt as interrupt:
            tell_of_interruption(getattr(interrupt, "__notes__", ()))
            raise typer.Exit(INTERRUPTED) from None
        except Exception as error:
            if was_signalled():  # A library made its own error of the interrupt.
                tell_of_interruption()
                raise typer.Exit(INTERRUPTED) from None
            if os.environ.get("KOTSIM_TRACEBACK"):
                raise
            _stop(
                f"Error: {_explain(error)}", error.exit_code if isinstance(error, KotsimError) else RunFailed.exit_code
            )

    return guarded


def _explain(error: Exception) -> str:
    if isinstance(error, KotsimError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    if isinstance(error, MemoryError):
        return "kotsim ran out of memory. Fewer --workers need less."
    first_line = str(error).strip().partition("\n")[0]
    return f"this is a bug in kotsim ({type(error).__name__}: {first_line}). Set KOTSIM_TRACEBACK=1 to see where."


def _stop(message: str, exit_code: int) -> NoReturn:
    print_note(message)
    raise typer.Exit(exit_code)
