import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pytest
from numpy.typing import NDArray


@pytest.fixture(autouse=True)
def among_the_fixtures(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(Path(__file__).parents[3] / "fixtures")


@pytest.fixture
def command() -> Callable[[str], subprocess.CompletedProcess[str]]:
    return lambda line: subprocess.run(
        [sys.executable, "-m", "blockshift", *line.split()], capture_output=True, text=True
    )


@pytest.fixture(scope="session")
def stack() -> NDArray[np.bool_]:
    """12 graphs on two communities of 20, where nodes 0 to 5 change sides at snapshot 7."""
    labels = np.tile(np.arange(40) // 20, (12, 1))
    labels[7:, :6] = 1
    rates = np.where(labels[:, :, None] == labels[:, None, :], 0.6, 0.1)
    upper = np.triu(np.random.default_rng(0).random(rates.shape) < rates, 1)
    return upper | upper.transpose(0, 2, 1)
