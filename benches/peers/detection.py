"""Accuracy and CPU time of `blockshift detect` beside ruptures and changeforest, on one thread.

    python benches/peers/detection.py target/release/blockshift [--replicates 20]

The peers take vectors, so a snapshot becomes its product with the pooled network's K leading eigenvectors.
They are told K, and ruptures gets the least penalty that gives 5% false alarms on series without change.
Their time includes making the vectors but not reading or that tuning; Blockshift's is the whole command's.
A result is right if it has the planted number of changes, each within one snapshot.
"""

import argparse
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import numpy as np
import ruptures
from changeforest import Control, changeforest
from command import run
from numpy.typing import NDArray
from scipy.sparse.linalg import eigsh

Array = NDArray[np.float64]
Peer = Callable[[Array], list[int]]

K = 4
SNAPSHOTS = 40
LEVEL = 0.05
TUNING_SERIES = 60
# Changes to `simulate`'s 200 nodes, whose rates are 0.25 within communities and 0.1 between.
DESIGNS = {
    "no change": "",
    "no change; edges last": "--persistence 0.5",
    "2 nodes move": "--moves 15:2",
    "20 nodes move": "--moves 15:20",
    "10 nodes move twice": "--moves 12:10,27:10",
    "rate within rises to 0.27": "--within-at 15:0.27",
}


def vectors(stack: NDArray[np.generic]) -> Array:
    weights = stack.astype(np.float32)
    basis = eigsh(weights.sum(axis=0), K, tol=1e-4)[1]
    return np.asarray((weights @ basis).reshape(len(stack), -1), dtype=float)


def kernel_search(penalty: float) -> Peer:
    """PELT on the squared error, in the form that ruptures has in C."""
    return lambda rows: list(ruptures.KernelCPD("linear", min_size=2).fit(rows).predict(pen=penalty)[:-1])


def tuned_search(unchanged: list[Array]) -> Peer:
    penalty = float(unchanged[0].var(axis=0).sum())
    while np.mean([bool(kernel_search(penalty)(rows)) for rows in unchanged]) > LEVEL:
        penalty *= 1.01
    return kernel_search(penalty)


def forest(method: str) -> Peer:
    control = Control(2 / SNAPSHOTS, model_selection_alpha=LEVEL, random_forest_n_jobs=1)
    return lambda rows: list(changeforest(rows, method, "bs", control).split_points())


def is_right(found: list[int], planted: list[int]) -> bool:
    return len(found) == len(planted) and all(abs(a - b) <= 1 for a, b in zip(found, planted, strict=True))


def indices(changes: list[dict[str, int]]) -> list[int]:
    return [change["index"] for change in changes]


def compare(binary: str, path: Path, replicates: int) -> None:
    def simulate(design: str, seed: int) -> list[int]:
        result, _ = run(
            binary, "simulate", "--snapshots", SNAPSHOTS, "--seed", seed, "--out", path, *design.split()
        )
        return indices(result["change_points"])

    unchanged = []
    for seed in range(replicates, replicates + TUNING_SERIES):
        simulate("", seed)
        unchanged.append(vectors(np.load(path)))
    peers = {
        "ruptures": tuned_search(unchanged),
        "changeforest": forest("random_forest"),
        "changeforest knn": forest("knn"),
    }
    print("design,tool,right,cpu_ms,replicates")
    for name, design in DESIGNS.items():
        scores = defaultdict(list)
        for seed in range(replicates):
            planted = simulate(design, seed)
            result, seconds = run(binary, "detect", path, "--threads", 1)
            scores["Blockshift"].append((is_right(indices(result["change_points"]), planted), seconds))
            stack = np.load(path)
            for tool, peer in peers.items():
                start = time.process_time()
                found = peer(vectors(stack))
                scores[tool].append((is_right(found, planted), time.process_time() - start))
        for tool, rows in scores.items():
            right, seconds = np.mean(rows, axis=0)
            print(f"{name},{tool},{right:.2f},{1e3 * seconds:.1f},{replicates}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("--replicates", type=int, default=20)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        compare(args.binary, Path(folder) / "series.npy", args.replicates)


if __name__ == "__main__":
    main()
