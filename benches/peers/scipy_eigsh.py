"""Times SciPy's eigsh on the designs of the `eigenpairs` benchmark in kernels.rs, at the same tolerance.

Run it on one thread: OPENBLAS_NUM_THREADS=1 python benches/peers/scipy_eigsh.py
"""

import time

import numpy as np
from scipy import sparse  # type: ignore[import-untyped]
from scipy.sparse.linalg import eigsh  # type: ignore[import-untyped]

K = 4
SNAPSHOTS = 10
TOLERANCE = 1e-4
DESIGNS = [(200, 0.25, 0.1), (1000, 0.25, 0.1), (20_000, 0.001, 0.0001)]


def summed_snapshots(nodes: int, within: float, between: float) -> sparse.csr_array:
    """The sum of independent block-model graphs, in single precision as Blockshift keeps it."""
    rng, size = np.random.default_rng(1), nodes // K
    total = sparse.csr_array((nodes, nodes), dtype=np.float32)
    for _ in range(SNAPSHOTS):
        rates = np.where(np.eye(K), within, between)
        blocks = [[sparse.random_array((size, size), density=rate, rng=rng) for rate in row] for row in rates]
        upper = sparse.triu(sparse.block_array(blocks), 1) > 0
        total += (upper + upper.T).astype(np.float32)
    return total


def milliseconds(matrix: object) -> float:
    """The least CPU time of five solves."""
    times = []
    for _ in range(5):
        start = time.process_time()
        eigsh(matrix, K, which="LM", tol=TOLERANCE)
        times.append(time.process_time() - start)
    return 1000 * min(times)


def main() -> None:
    """Prints the faster of the sparse and, where it is small, the dense form."""
    for nodes, within, between in DESIGNS:
        matrix = summed_snapshots(nodes, within, between)
        forms = [matrix, matrix.toarray()] if nodes <= 1000 else [matrix]
        print(f"{nodes} nodes: {min(map(milliseconds, forms)):.2f} ms")


if __name__ == "__main__":
    main()
