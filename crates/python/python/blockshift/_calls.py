"""What every call needs: its options as the command line spells them, and a way to show progress."""

import keyword
import sys
import textwrap
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple, TypeAlias, TypeVar

from blockshift import _core

Show: TypeAlias = Callable[[str, int, int], object]
Progress: TypeAlias = bool | Show | None
Function = TypeVar("Function", bound=Callable[..., object])

# Quick runs show no progress.
PATIENCE_SECONDS = 0.5


class Request(NamedTuple):
    source: _core.Source
    keywords: dict[str, str | None]
    show: Show


def python_name(name: str) -> str:
    """`min-segment` is `min_segment`, and `from` is `from_`."""
    return f"{name}_" if keyword.iskeyword(name) else name.replace("-", "_")


def spell(options: Mapping[str, object]) -> dict[str, str | None]:
    """The options by their names on the command line."""
    return {
        name.removesuffix("_").replace("_", "-"): None if value is None else _spell(name, value) or None
        for name, value in options.items()
    }


def _spell(name: str, value: object) -> str:
    if isinstance(value, Mapping):
        mark = "=" if name == "columns" else ":"
        return ",".join(f"{key}{mark}{entry}" for key, entry in value.items())
    if isinstance(value, Iterable) and not isinstance(value, str):
        return ",".join(map(str, value))
    return str(value)


@contextmanager
def showing(progress: Progress) -> Iterator[Show]:
    """The caller's own function, or one line on standard error that is cleared at the end."""
    if callable(progress):
        yield progress
        return
    if progress is None:
        progress = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    start, width = time.monotonic(), 0

    def show(stage: str, done: int, total: int) -> None:
        nonlocal width
        if progress and time.monotonic() - start > PATIENCE_SECONDS:
            line = f"{stage} {done}/{total}".ljust(width)
            width = len(line)
            print(f"\r{line}", end="", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        if width:
            print(f"\r{'':{width}}\r", end="", file=sys.stderr, flush=True)


def lists_options(function: Function) -> Function:
    """Appends the command line's help on each option to the docstring."""
    entries = [
        ("progress", "True, False, or a function of (stage, done, total) [default: if anyone watches]")
    ]
    entries += _core.describe_options(function.__name__)
    lines = (
        textwrap.fill(f"{python_name(name)}: {text}", 100, initial_indent=" " * 4, subsequent_indent=" " * 8)
        for name, text in entries
    )
    summary, _, details = (function.__doc__ or "").partition("\n")
    function.__doc__ = "\n".join([summary, textwrap.dedent(details), "Options:", *lines])
    return function
