"""Splits one likelihood ratio test among the workers of a Dask cluster: python shared_permutations.py FILE"""

import sys
from typing import Any

from dask.distributed import Client

import blockshift


def shared_p_value(client: Client, data: object, permutations: int, each: int, **options: Any) -> float:
    """The p-value for any change at all, with `each` permutations to a task."""
    series = client.submit(blockshift.read, data, pure=False)
    parts = [range(start, min(start + each, permutations)) for start in range(0, permutations, each)]
    scores = [
        client.submit(blockshift.score_permutations, series, part, threads=1, **options) for part in parts
    ]
    return blockshift.p_value(client.gather(scores))


if __name__ == "__main__":
    # Give Client a scheduler's address to use other machines.
    with Client(dashboard_address=None) as client:
        print(shared_p_value(client, sys.argv[1], permutations=9999, each=500, method="lrt"))
