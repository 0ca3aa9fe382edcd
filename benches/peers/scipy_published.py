"""Times one permutation of ET and of the LRT in SciPy and in Blockshift: `python scipy_published.py BINARY`.

SciPy's time is that of one curve of a shuffled series. Blockshift's is the whole command's, over its curves.
The gap is the largest difference between the two curves of the series in order, over the largest value.
"""

import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from command import run
from numpy.typing import NDArray
from scipy.cluster.vq import kmeans2
from scipy.sparse.linalg import eigsh
from scipy.special import xlogy

Array = NDArray[np.float64]

K = 4
STARTS = 3
# Nodes, and permutations.
DESIGNS = [(200, 199), (1000, 39)]


def sides(stack: Array) -> Iterator[tuple[int, Array, Array]]:
    left, total = np.zeros_like(stack[0]), stack.sum(axis=0)
    for length, snapshot in enumerate(stack[:-1], 1):
        left += snapshot
        yield length, left, total - left


def basis(total: Array) -> Array:
    return np.asarray(eigsh(total, K, tol=1e-4)[1])


def eigen_test(stack: Array) -> Array:
    cosines = [np.linalg.norm(basis(left).T @ basis(right), -2) for _, left, right in sides(stack)]
    return np.asarray(np.sqrt(1 - np.minimum(cosines, 1) ** 2))


def fitted(total: Array, length: int) -> float:
    """The Bernoulli log-likelihood of the spectral clusters of a sum of snapshots."""
    rows = basis(total)
    tries = (kmeans2(rows, K, minit="++", seed=seed) for seed in range(STARTS))
    _, labels = min(tries, key=lambda fit: np.linalg.norm(rows - fit[0][fit[1]]))
    blocks = (labels[:, None] == np.unique(labels)).astype(float)
    sizes = blocks.sum(axis=0)
    ties, pairs = blocks.T @ total @ blocks, length * (np.outer(sizes, sizes) - np.diag(sizes))
    return float(np.sum(xlogy(ties, ties) + xlogy(pairs - ties, pairs - ties) - xlogy(pairs, pairs)) / 2)


def likelihood_test(stack: Array) -> Array:
    gains = [
        fitted(left, length) + fitted(right, len(stack) - length) for length, left, right in sides(stack)
    ]
    return np.array(gains) - fitted(stack.sum(axis=0), len(stack))


def compare(binary: str, path: Path, nodes: int, permutations: int) -> None:
    run(binary, "simulate", "--nodes", nodes, "--redraws", "10:0.2", "--out", path)
    stack = np.load(path).astype(float)
    shuffled = np.random.default_rng(1).permutation(stack)
    for method, curve in (("et", eigen_test), ("lrt", likelihood_test)):
        options = f"-k {K} --permutations {permutations} --no-early-stop --max-changes 1 --min-segment 1"
        result, seconds = run(binary, "detect", path, "--method", method, "--threads", 1, *options.split())
        expected = curve(stack)
        start = time.process_time()
        curve(shuffled)
        theirs, ours = time.process_time() - start, seconds / (permutations + 1)
        gap = np.abs(result["curve"] - expected).max() / expected.max()
        print(
            f"{nodes},{method},{1e3 * theirs:.1f},{1e3 * ours:.1f},{theirs / ours:.1f},{gap:.4f}", flush=True
        )


def main() -> None:
    print("nodes,method,scipy_ms,blockshift_ms,ratio,gap")
    with tempfile.TemporaryDirectory() as folder:
        for nodes, permutations in DESIGNS:
            compare(sys.argv[1], Path(folder) / "series.npy", nodes, permutations)


if __name__ == "__main__":
    main()
