"""Running the blockshift command from a comparison."""

import json
import resource
import subprocess
from typing import Any


def run(binary: str, *words: object) -> tuple[Any, float]:
    """The command's result, and the CPU seconds of its whole process."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run([binary, *map(str, words), "--json"], check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return json.loads(done.stdout), after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
