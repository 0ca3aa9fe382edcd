"""Spreads recordings over the workers of a Dask cluster: python many_recordings.py FILE..."""

import sys
from collections.abc import Sequence
from typing import Any

from dask.distributed import Client

import blockshift


def analyze_each(client: Client, recordings: Sequence[object], **options: Any) -> list[blockshift.Analysis]:
    """Analyses each recording on one thread of some worker. Paths must be valid on the workers."""
    futures = client.map(blockshift.analyze, recordings, samples=True, threads=1, pure=False, **options)
    return client.gather(futures)


if __name__ == "__main__":
    # Give Client a scheduler's address to use other machines.
    with Client(dashboard_address=None) as client:
        for path, result in zip(sys.argv[1:], analyze_each(client, sys.argv[1:]), strict=True):
            print(path, result.p_value, [change.time for change in result.change_points])
