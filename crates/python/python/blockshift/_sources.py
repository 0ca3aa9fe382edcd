"""Telling the kinds of input apart."""

import os
from collections.abc import Sequence
from typing import Any

from blockshift._core import Source
from blockshift._series import Series


def source(data: object, options: dict[str, Any]) -> Source:
    """The data as the core takes it. Keywords that describe data in memory are taken out of `options`."""
    if isinstance(data, Series):
        return Source.networks(data._networks)
    paths: Sequence[Any] = data if isinstance(data, list | tuple) else [data]
    if paths and all(isinstance(path, str | os.PathLike) for path in paths):
        return Source.paths(paths)
    # NumPy takes longer to load than many a run of the command.
    from blockshift import _memory

    return _memory.source(data, options)
