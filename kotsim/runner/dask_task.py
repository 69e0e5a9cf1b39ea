"""The function that is sent to a cluster's worker.

A task and its result travel as bytes. So the scheduler needs no kotsim, and a worker's release is checked before
it reads anything that another release wrote.
"""

from collections.abc import Callable


def dask_task() -> Callable[[str, bytes], tuple[str, bytes]]:
    """Return the function to send. Being nested, it travels whole, and so runs even where kotsim is missing."""

    def play_if_same_release(wanted: str, request: bytes) -> tuple[str, bytes]:
        """Return the release that is installed here and, if it is the one wanted, the answer to any request."""
        try:
            import kotsim.versions
        except ImportError:
            return "no kotsim", b""
        versions = kotsim.versions  # Every release has these names in these places.
        release = (
            f"kotsim {kotsim.__version__} (rules {versions.RULES_VERSION}, bots {versions.BOTS_VERSION}, "
            f"format {versions.FORMAT_VERSION})"
        )
        if release != wanted or not request:
            return release, b""
        from kotsim.runner.execute import answer_remotely

        return release, answer_remotely(request)

    return play_if_same_release
