"""R, Python and the command give the same result. `.ci/run` puts the R package on `R_LIBS`."""

import json
import os
import subprocess
from pathlib import Path

import pandas as pd
import pytest

import blockshift

pytestmark = pytest.mark.skipif("R_LIBS" not in os.environ, reason="needs the R package on R_LIBS")

# The job, and the same options for the command, Python and R.
CALLS = [
    ("analyze", "--seed 3 --level 0.01", {"seed": 3, "level": 0.01}, "seed = 3, level = 0.01"),
    (
        "detect",
        "--seed 5 --bin 2w --kinds membership,ties -k 4 --at 2024-03-04",
        {"seed": 5, "bin": "2w", "kinds": ["membership", "ties"], "k": 4, "at": "2024-03-04"},
        'seed = 5, bin = "2w", kinds = c("membership", "ties"), k = 4, at = as.Date("2024-03-04")',
    ),
    ("outliers", "--directed", {"directed": True}, "directed = TRUE"),
    ("trend", "--seed 7 --from 2024-05", {"seed": 7, "from_": "2024-05"}, 'seed = 7, from = "2024-05"'),
    (
        "communities",
        "--seed 2 --method mfm --beta 2,2 --to 2024-01-08",
        {"seed": 2, "method": "mfm", "beta": (2, 2), "to": "2024-01-08"},
        'seed = 2, method = "mfm", beta = c(2, 2), to = "2024-01-08"',
    ),
    (
        "compare",
        "--periods 2024-01..2024-02 2024-05",
        {"periods": [("2024-01", "2024-02"), "2024-05"]},
        'periods = list(c("2024-01", "2024-02"), "2024-05")',
    ),
]


@pytest.mark.parametrize(("job", "flags", "keywords", "arguments"), CALLS)
def test_data_frames_give_the_commands_result(command, tmp_path: Path, job, flags, keywords, arguments):
    script = f"""
        edges <- transform(read.csv("contacts.csv"), time = as.Date(time))
        blockshift::save_report(blockshift::{job}(edges, {arguments}), "{tmp_path}")
    """
    subprocess.run(["Rscript", "-"], input=script, text=True, check=True)
    from_r = json.loads((tmp_path / "result.json").read_text())
    edges = pd.read_csv("contacts.csv", parse_dates=["time"])
    from_python = getattr(blockshift, job)(edges, **keywords).to_dict()
    from_command = json.loads(command(f"{job} contacts.csv {flags} --json").stdout)
    from_command["input"]["paths"] = []
    assert from_r == from_python == from_command
