"""Communities beside igraph's Leiden on each snapshot: `python leiden.py target/release/blockshift`.

Prints the accuracy in docs/studies.md, and times for docs/speed.md. Needs igraph, pandas and scikit-learn.
"""

import argparse
import random
import tempfile
import time
from pathlib import Path

import igraph
import numpy as np
import pandas as pd
from command import run
from sklearn.metrics import adjusted_rand_score

# Nodes, communities, the rates within and between, drift, persistence and the spread of degrees.
Design = tuple[int, int, float, float, float, float, float]
SMALL: list[Design] = [
    (200, 4, 0.06, 0.015, 0.01, 0, 0),
    (200, 3, 0.1, 0.17, 0.01, 0, 0),
    (200, 4, 0.25, 0.1, 0.1, 0, 0),
    (200, 4, 0.25, 0.1, 0.02, 0.8, 0),
    (200, 4, 0.2, 0.1, 0, 0.8, 0),
    (200, 4, 0.2, 0.1, 0, 0.9, 0),
    (48, 12, 0.9, 0.01, 0, 0, 0),
]
LARGE: list[Design] = [
    (20_000, 10, 0.00384, 0.00024, 0.005, 0, 0.7),
    (8_000, 40, 0.1025, 0.0025, 0.005, 0, 0.7),
]
FLAGS = ("--nodes", "-k", "--within", "--between", "--drift", "--persistence", "--degree-spread")
RUNS = 5


def leiden(edges: Path, truth: Path) -> tuple[float, float]:
    """The mean ARI on the nodes with a tie, and the CPU seconds of the clustering alone."""
    known = pd.read_csv(truth).set_index(["time", "node"])["community"]
    scores, seconds = [], 0.0
    for when, rows in pd.read_csv(edges).groupby("time"):
        nodes, ends = np.unique(rows[["source", "target"]].to_numpy(), return_inverse=True)
        graph = igraph.Graph(len(nodes), ends.reshape(-1, 2).tolist())
        start = time.process_time()
        labels = graph.community_leiden("modularity").membership
        seconds += time.process_time() - start
        scores.append(adjusted_rand_score(known[when][nodes], labels))
    return float(np.mean(scores)), seconds


def compare(binary: str, design: Design, seed: int, methods: list[str]) -> list[tuple[float, float]]:
    """The ARI and CPU seconds of each method, and then of Leiden."""
    with tempfile.TemporaryDirectory() as folder:
        edges, truth = Path(folder) / "edges.csv", Path(folder) / "truth.csv"
        plan = [word for pair in zip(FLAGS, design, strict=True) for word in pair]
        run(binary, "simulate", *plan, "--seed", seed, "--out", edges, "--truth", truth)
        results = []
        for method in methods:
            words = ("communities", edges, "--method", method, "--threads", 1)
            results.append((run(binary, *words, "--truth", truth)[0]["truth"]["ari"], run(binary, *words)[1]))
        return [*results, leiden(edges, truth)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    binary = parser.parse_args().binary
    random.seed(0)
    print("design: ARI of dynamic, pisces, spectral and Leiden")
    for design in SMALL:
        runs = [compare(binary, design, seed, ["dynamic", "pisces", "spectral"]) for seed in range(RUNS)]
        print(design, np.mean(runs, axis=0)[:, 0].round(2))
    print("design: ARI and seconds of dynamic and Leiden")
    for design in LARGE:
        print(design, np.round(compare(binary, design, 0, ["dynamic"]), 3).tolist())


if __name__ == "__main__":
    main()
