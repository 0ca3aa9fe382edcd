"""Time graph-tool on one thread, on the networks of the `speed` example of blockshift-mfm.

Four planted communities, mean degree 20, rates 5 to 1. Run as `python graph_tool_sbm.py 1000 10000`.
"""

import sys
import time

import graph_tool.all as gt  # type: ignore[import-not-found]
import numpy as np
from numpy.typing import NDArray

K = 4
MEAN_DEGREE = 20
WITHIN_TO_BETWEEN = 5
SWEEPS = 20


def planted(labels: NDArray[np.int64], rng: np.random.Generator) -> gt.Graph:
    """Draw pairs at the rate within communities, and thin those that run between them."""
    nodes = len(labels)
    within = MEAN_DEGREE * K * WITHIN_TO_BETWEEN / ((WITHIN_TO_BETWEEN + K - 1) * nodes)
    pairs = rng.integers(nodes, size=(rng.poisson(within * nodes**2 / 2), 2))
    inside = labels[pairs[:, 0]] == labels[pairs[:, 1]]
    kept = (inside | (rng.random(len(pairs)) < 1 / WITHIN_TO_BETWEEN)) & (pairs[:, 0] != pairs[:, 1])
    graph = gt.Graph(nodes, directed=False)
    graph.add_edge_list(np.unique(np.sort(pairs[kept], axis=1), axis=0))
    return graph


def main() -> None:
    gt.openmp_set_num_threads(1)
    gt.seed_rng(1)
    print("nodes,gibbs_sweep_ms,fit_s,k,overlap")
    for nodes in map(int, sys.argv[1:]):
        labels = np.arange(nodes) % K
        graph = planted(labels, np.random.default_rng(1))

        state = gt.BlockState(graph, b=graph.new_vertex_property("int", vals=labels), deg_corr=False)
        start = time.process_time()
        state.gibbs_sweep(niter=SWEEPS)
        sweep = (time.process_time() - start) / SWEEPS
        print(f"{nodes},{sweep * 1e3:.2f},", end="", flush=True)

        start = time.process_time()
        best = gt.minimize_blockmodel_dl(graph)
        fit = time.process_time() - start
        found = best.get_blocks().a
        overlap = gt.partition_overlap(labels, found)
        print(f"{fit:.2f},{len(np.unique(found))},{overlap:.3f}", flush=True)


if __name__ == "__main__":
    main()
