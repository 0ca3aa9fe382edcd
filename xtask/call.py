"""Does one job through the Python package, given the command line's words, and prints the seconds it took."""

import contextlib
import itertools
import json
import sys
import time
from typing import Any

import blockshift


def keywords(words: list[str]) -> dict[str, Any]:
    """`--max-changes 1 --samples` as `max_changes=1, samples=True`."""
    options: dict[str, Any] = {}
    for flag, value in itertools.pairwise([*words, "--"]):
        if flag.startswith("-"):
            name = flag.lstrip("-").replace("-", "_")
            options[name] = True if value.startswith("-") else value
            with contextlib.suppress(ValueError):
                options[name] = json.loads(value)
    return options


def main() -> None:
    command, *words = sys.argv[1:]
    paths = [] if command == "simulate" else [words.pop(0)]
    options = keywords(words)
    out = options.pop("out", None)
    if "periods" in options:
        options["periods"] = options["periods"].split(",")
    name = "read" if command in ("inspect", "convert") else command
    job: Any = blockshift.Watcher().feed if command == "watch" else getattr(blockshift, name)
    start = time.perf_counter()
    result = job(*paths, **options)
    if out:
        result.save(out)
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main()
