"""The failures that a user is told about in plain words, each with its exit code."""


class KotsimError(Exception):
    """A failure whose message is all that the user needs."""

    exit_code = 3


class BadInput(KotsimError):
    """A file, option or folder was refused before anything was played or written."""

    exit_code = 2


class RunFailed(KotsimError):
    """The input was accepted, but the run could not finish."""
