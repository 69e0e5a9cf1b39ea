"""What a cluster's worker runs. This file is sent as text, and so must import nothing at its top.

A pickled function holds bytecode, which crashes any other version of Python. Text runs on all, even without kotsim.
A task and its result travel as bytes, so a worker's release is checked before it reads what another release wrote.
"""


def play_if_same_release(wanted: str, request: bytes) -> tuple[str, bytes]:
    """Return the release that is installed here and, if it is the one wanted, the answer to any request."""
    import sys

    try:
        import kotsim.versions
    except ImportError:
        return "no kotsim", b""
    versions = kotsim.versions  # Every release has these names in these places.
    release = (
        f"kotsim {kotsim.__version__} (rules {versions.RULES_VERSION}, bots {versions.BOTS_VERSION}, "
        f"format {versions.FORMAT_VERSION}) on Python {sys.version_info.major}.{sys.version_info.minor}"
    )
    if release != wanted or not request:
        return release, b""
    from kotsim.runner.execute import answer_remotely

    return release, answer_remotely(request)
