"""Running tasks on a Dask cluster."""

from collections.abc import Iterator
from contextlib import contextmanager

from kotsim.runner.pool import Pool
from kotsim.runner.progress import Progress


@contextmanager
def cluster_pool(address: str | None, progress: Progress) -> Iterator[Pool | None]:
    """Yield the workers of the scheduler at this address, or None if there is no address."""
    if address is None:
        yield None
        return
    from distributed import Client

    with Client(address) as client:  # type: ignore[no-untyped-call]
        yield Pool(client.get_executor(), sum(client.nthreads().values()))
