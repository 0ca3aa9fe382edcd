"""Times `blockshift communities` beside a plain SciPy PisCES, on one thread.

    python benches/peers/pisces.py target/release/blockshift

SciPy is told K and alpha, and its time leaves out reading. Blockshift's is that of the whole command.
"""

from __future__ import annotations

import argparse
import json
import resource
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.linalg import eigsh
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score
from threadpoolctl import threadpool_limits

Matrix = NDArray[np.float64]
Labels = NDArray[np.int64]

NODES, SNAPSHOTS, K = 1000, 10, 4
WITHIN, BETWEEN, REDRAWN = 0.16, 0.1, 0.05
MOST_ROUNDS = 50
# Blockshift's rule: stop once a round turns the subspaces by less than this root mean square sine.
TOLERANCE = 0.005


def simulate(seed: int) -> tuple[NDArray[np.uint8], Labels]:
    rng = np.random.default_rng(seed)
    labels = rng.integers(K, size=(SNAPSHOTS, NODES))
    stack = np.zeros((SNAPSHOTS, NODES, NODES), np.uint8)
    for t in range(SNAPSHOTS):
        if t:
            labels[t] = np.where(rng.random(NODES) < REDRAWN, labels[t], labels[t - 1])
        chance = np.where(labels[t][:, None] == labels[t], WITHIN, BETWEEN)
        upper = np.triu(rng.random((NODES, NODES)) < chance, 1)
        stack[t] = upper | upper.T
    return stack, labels


def laplacian(adjacency: Matrix) -> Matrix:
    degrees = adjacency.sum(axis=1)
    scales = 1 / np.sqrt(degrees + degrees.mean() / 2)
    return np.asarray(scales[:, None] * adjacency * scales)


def leading(matrix: Matrix) -> Matrix:
    return np.asarray(eigsh(matrix, K, which="LA")[1])


def scipy_pisces(stack: NDArray[np.uint8], alpha: float) -> Labels:
    laplacians = [laplacian(adjacency.astype(float)) for adjacency in stack]
    bases = [leading(matrix) for matrix in laplacians]
    projectors = [basis @ basis.T for basis in bases]
    for _ in range(MOST_ROUNDS):
        squares = 0.0
        for t, own in enumerate(laplacians):
            neighbours = sum(projectors[s] for s in (t - 1, t + 1) if 0 <= s < len(stack))
            bases[t] = leading(own + alpha * neighbours)
            before, projectors[t] = projectors[t], bases[t] @ bases[t].T
            squares += float(np.linalg.norm(projectors[t] - before)) ** 2
        if np.sqrt(squares / (2 * K * len(stack))) < TOLERANCE:
            break
    points = [basis / np.linalg.norm(basis, axis=1, keepdims=True) for basis in bases]
    return np.array([KMeans(K, n_init=5, random_state=0).fit_predict(rows) for rows in points])


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def blockshift(binary: str, path: Path, *options: str) -> tuple[Labels, float]:
    start = children_seconds()
    output = subprocess.check_output([binary, "communities", str(path), "--json", "--threads", "1", *options])
    seconds = children_seconds() - start
    partitions = json.loads(output)["partitions"]
    return np.array([[p["labels"][str(node)] for node in range(NODES)] for p in partitions]), seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("--alpha", type=float, default=0.05)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    stack, truth = simulate(args.seed)

    with threadpool_limits(1):
        start = time.process_time()
        labels = scipy_pisces(stack, args.alpha)
        peer = time.process_time() - start
    results = {"SciPy, told K and alpha": (labels, peer)}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "series.npy"
        np.save(path, stack)
        told = ("-k", str(K), "--smoothing", str(args.alpha))
        results["Blockshift, told K and alpha"] = blockshift(args.binary, path, *told)
        results["Blockshift, choosing both"] = blockshift(args.binary, path, "--method", "pisces")

    for name, (labels, seconds) in results.items():
        ari = np.mean([adjusted_rand_score(a, b) for a, b in zip(truth, labels, strict=True)])
        print(f"{name:30} {seconds:7.3f} CPU s  {peer / seconds:6.1f}x  ARI {ari:.3f}")


if __name__ == "__main__":
    main()
