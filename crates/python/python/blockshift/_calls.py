"""What every call needs: its options as JSON, and a way to show progress."""

import inspect
import json
import keyword
import math
import numbers
import os
import sys
import textwrap
import time
import typing
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import NamedTuple, TypeAlias, TypeVar

from blockshift import _core

Show: TypeAlias = Callable[[str, int, int], object]
Progress: TypeAlias = bool | Show | None
Function = TypeVar("Function", bound=Callable[..., object])

# Quick runs show no progress.
PATIENCE_SECONDS = 0.5


class Request(NamedTuple):
    source: _core.Source
    options: str
    show: Show


def python_name(name: str) -> str:
    """`from` is `from_`."""
    return f"{name}_" if keyword.iskeyword(name) else name


def spell(options: Mapping[str, object]) -> str:
    """The options as the core takes them. An empty one is not given."""
    plain = {name.removesuffix("_"): _plain(value) for name, value in options.items()}
    return json.dumps({name: None if value in ("", [], {}) else value for name, value in plain.items()})


def _plain(value: object) -> object:
    """What JSON has no type for, such as a date, is text."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return {str(key): _plain(entry) for key, entry in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        return [_plain(item) for item in value]
    # NumPy's scalars print as those of Python do.
    text = str(value)
    if text in ("True", "False"):
        return text == "True"
    with suppress(ValueError):
        if isinstance(value, numbers.Real) and math.isfinite(float(text)):
            return json.loads(text)
    return text


@contextmanager
def showing(progress: Progress) -> Iterator[Show]:
    """The caller's own function, or one line on standard error that is cleared at the end."""
    if callable(progress):
        yield progress
        return
    if progress is None:
        progress = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    start, width, forecast, has_warned = time.monotonic(), 0, _core.Forecast(), False

    def show(stage: str, done: int, total: int) -> None:
        nonlocal width, has_warned
        seconds = time.monotonic() - start
        left, warning = forecast.update(seconds, stage, done, total)
        if progress and warning and not has_warned:
            has_warned = True
            print(f"\r{'':{width}}\rnote: {warning}", file=sys.stderr)
        if progress and seconds > PATIENCE_SECONDS:
            line = f"{stage} {done}/{total} {left}".ljust(width)
            width = len(line)
            print(f"\r{line}", end="", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        if width:
            print(f"\r{'':{width}}\r", end="", file=sys.stderr, flush=True)


def lists_options(function: Function) -> Function:
    """Appends the command line's help on each option to the docstring, and lists the options in the
    signature, where a notebook looks to complete them."""
    signature = inspect.signature(function)
    *plain, options = signature.parameters.values()
    keywords = typing.get_type_hints(typing.get_args(options.annotation)[0])
    plain += [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None) for name in keywords]
    vars(function)["__signature__"] = signature.replace(parameters=plain)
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
