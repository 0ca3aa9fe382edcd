"""One function for each of the command's jobs."""

import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeAlias, TypeVar, Unpack, overload

from blockshift import _core
from blockshift._calls import Progress, Request, lists_options, showing, spell
from blockshift._results import (
    Analysis,
    Communities,
    Comparison,
    Detection,
    Outliers,
    PeriodComparison,
    Result,
    Trend,
)
from blockshift._series import Series, Simulation
from blockshift._sources import is_file, side_tables, source
from blockshift.options import (
    CommunityOptions,
    CompareOptions,
    DetectOptions,
    File,
    OutlierOptions,
    PeriodOptions,
    ReadOptions,
    SimulateOptions,
    Table,
    TrendOptions,
)

Truth: TypeAlias = File | Mapping[Any, Any] | Table | None
AnyResult = TypeVar("AnyResult", bound=Result)


class InputNote(UserWarning):
    """Something about the input was guessed or left out."""


@contextmanager
def _request(data: object, progress: Progress, given: Mapping[str, Any]) -> Iterator[Request]:
    options = dict(given)
    networks, tables = source(data, options), side_tables(options)
    with showing(progress) as show:
        yield Request(networks, spell(options | tables), show)


def _noted(result: AnyResult) -> AnyResult:
    for note in result.input.notes:
        warnings.warn(_core.with_keywords(note), InputNote, stacklevel=3)
    return result


@lists_options
def read(data: object, *, progress: Progress = None, **options: Unpack[ReadOptions]) -> Series:
    """Reads an input once, to look at it or to give it to several jobs.

    Here and in every job, `data` is any of:
        a path, or a list of paths;
        a NumPy stack of matrices, or with samples=True an array of observations by nodes;
        a list of arrays, SciPy sparse matrices or NetworkX graphs, or a dictionary of them by time;
        a NetworkX graph whose edges have times;
        a pandas, Polars or Arrow table of edges, or with samples=True of observations by nodes;
        an AnnData, whose `obs` is then the `design`;
        a `Series`.

    Data in memory is described by lists: `names` for the nodes, and `time`, `subject`, `group` and
    `stratum` for the networks. `adjust` then maps names to lists of numbers.
    """
    with _request(data, progress, options) as request:
        return _noted(Series(*_core.read(request)))


@lists_options
def analyze(data: object, *, progress: Progress = None, **options: Unpack[DetectOptions]) -> Analysis:
    """Finds outliers and changes, and says what changed and who. Start here.

    `read` lists the kinds of `data`.
    """
    with _request(data, progress, options) as request:
        return _noted(Analysis(_core.perform("analyze", request)))


@lists_options
def detect(data: object, *, progress: Progress = None, **options: Unpack[DetectOptions]) -> Detection:
    """Finds the change points.

    `read` lists the kinds of `data`.
    """
    with _request(data, progress, options) as request:
        return _noted(Detection(_core.perform("detect", request)))


@lists_options
def outliers(data: object, *, progress: Progress = None, **options: Unpack[OutlierOptions]) -> Outliers:
    """Finds the snapshots that are unlike their neighbours.

    `read` lists the kinds of `data`.
    """
    with _request(data, progress, options) as request:
        return _noted(Outliers(_core.perform("outliers", request)))


@lists_options
def trend(data: object, *, progress: Progress = None, **options: Unpack[TrendOptions]) -> Trend:
    """Tests for gradual drift, and whether its speed changes.

    `read` lists the kinds of `data`.
    """
    with _request(data, progress, options) as request:
        return _noted(Trend(_core.perform("trend", request)))


@lists_options
def communities(
    data: object, *, truth: Truth = None, progress: Progress = None, **options: Unpack[CommunityOptions]
) -> Communities:
    """Finds the communities at each time, and how they split, merge and trade members.

    `read` lists the kinds of `data`. The result is scored against `truth`: a dictionary from node to
    community, or a file or table with the columns node, community and perhaps time.
    """
    with _request(data, progress, {**options, "truth": _known(truth)}) as request:
        return _noted(Communities(_core.perform("communities", request)))


def _known(truth: Any) -> Any:
    if truth is None or is_file(truth):
        return truth
    from blockshift import _frames

    return _frames.rows(truth, "community", complete=True)


@overload
def compare(
    data: object, *, periods: None = None, progress: Progress = None, **options: Unpack[CompareOptions]
) -> Comparison: ...


@overload
def compare(
    data: object, *, periods: Iterable[object], progress: Progress = None, **options: Unpack[CompareOptions]
) -> PeriodComparison: ...


@lists_options
def compare(
    data: object, *, progress: Progress = None, **options: Unpack[PeriodOptions]
) -> Comparison | PeriodComparison:
    """Tests whether groups of networks, or periods of one series, differ, and where.

    For groups, `data` is a manifest, with manifest=True, or networks in memory with a `group` for each; see
    `read`. Each of the `periods` is a time, or a pair of the first and the last.
    """
    periods = options.get("periods")
    given = [] if periods is None else periods
    spans = ["..".join(map(str, own)) if isinstance(own, tuple | list) else own for own in given]
    with _request(data, progress, {**options, "periods": spans}) as request:
        outcome = _core.perform("compare", request)
        return _noted(PeriodComparison(outcome) if spans else Comparison(outcome))


@lists_options
def simulate(*, progress: Progress = None, **options: Unpack[SimulateOptions]) -> Simulation:
    """Makes networks or measurements in which the changes are known.

    Options that plant something at a time take a dictionary: moves={10: 15} moves 15 nodes at snapshot 10.
    """
    with showing(progress) as show:
        return Simulation(spell(options), show)


@dataclass(frozen=True)
class Scores:
    """The scores of some of a test's permutations, for `p_value`."""

    permutations: range
    _json: str = field(repr=False)


@lists_options
def score_permutations(
    data: object, part: range, *, progress: Progress = None, **options: Unpack[DetectOptions]
) -> Scores:
    """Scores a range of the permutations with which `detect` tests for any change at all.

    They count from 0, and each depends on the seed and its number alone, so machines can share them.
    """
    if part.step != 1 or not 0 <= part.start <= part.stop:
        raise ValueError(f"{part} is no run of permutations\nhint: give one such as range(0, 500)")
    with _request(data, progress, options) as request:
        return Scores(part, _core.score(request, part.start, part.stop))


def p_value(parts: Iterable[Scores]) -> float:
    """The p-value from the scores of ranges that together make range(N), in any order.

    It is that of `detect` with the same data and options, permutations=N and no_early_stop=True,
    unless that sets outliers or partly covered bins aside. Here every snapshot is scored.
    """
    return _core.p_value([part._json for part in parts])
