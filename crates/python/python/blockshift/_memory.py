"""Arrays, sparse matrices and graphs, as the core takes them."""

from collections.abc import Iterable, Mapping
from datetime import timedelta
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from blockshift._core import Source
from blockshift._foreign import is_instance, timed_edges, to_pandas

MISSING = {"None", "nan", "NaT", "<NA>"}


class Named(NamedTuple):
    values: NDArray[Any]
    nodes: list[str] | None
    times: list[str] | None


class Edges(NamedTuple):
    nodes: list[str]
    sources: NDArray[np.uint32]
    targets: NDArray[np.uint32]
    weights: NDArray[np.float64]
    directed: bool


class Coded(NamedTuple):
    """Each row's place among some labels."""

    codes: NDArray[np.uint32]
    labels: list[str] | None
    is_ordered: bool


class Instants(NamedTuple):
    """Times, in ticks of so many nanoseconds since 1970."""

    ticks: NDArray[np.int64]
    nanoseconds: int
    is_utc: bool


class Column(NamedTuple):
    name: str
    cells: NDArray[np.float64] | NDArray[np.int64] | Coded | Instants


class Facts(NamedTuple):
    time: list[str] | None = None
    subject: list[str] | None = None
    group: list[str] | None = None
    stratum: list[str] | None = None
    covariates: tuple[tuple[str, list[float]], ...] = ()

    def are_only_times(self) -> bool:
        return self == Facts(self.time)


def refusal(found: str, hint: str) -> ValueError:
    return ValueError(f"{found}\nhint: {hint}")


def source(data: Any, options: dict[str, Any]) -> Source:
    if isinstance(data, Mapping) and not _is_sparse(data):
        if options.get("time") is not None:
            raise refusal("the keys of a dictionary are its times", "leave out time, or give a list")
        options["time"], data = list(data), list(data.values())
    if is_instance(data, "anndata", "AnnData"):
        return _annotated(data, options)
    data = to_pandas(data)
    if _is_graph(data) and (edges := timed_edges(data, options)) is not None:
        data = edges
    if _is_frame(data) and not _is_described(options) and not _is_matrix(data, options):
        from blockshift import _frames

        if options.get("samples") or options.get("vectorised"):
            return Source.table(_frames.sample_columns(data, options))
        return _frames.edge_table(data)
    names, facts = labels("names", options.pop("names", None)), _facts(options)
    if _is_sparse(data) or _is_graph(data):
        return _several([data], names, facts, options)
    if isinstance(data, list | tuple):
        return _several(list(map(to_pandas, data)), names, facts, options)
    if _is_frame(data) and not _has_nodes_in_columns(data, options):
        raise refusal("a table of edges has its own names and times", "choose its columns with columns=")
    array = _named(data, names, options)
    repeats = facts.time is not None and len(set(facts.time)) < len(facts.time)
    if array.values.ndim == 3 and (repeats or options.get("samples") or not facts.are_only_times()):
        is_last = not options.get("samples") and array.values.shape[1] != array.values.shape[2]
        return _several(list(np.moveaxis(array.values, -1 if is_last else 0, 0)), names, facts, options)
    facts = facts._replace(time=array.times if facts.time is None else facts.time)
    if not facts.are_only_times() and options.get("samples") and array.values.ndim == 2:
        return Source.samples(array._replace(times=facts.time), facts._replace(time=None))
    if not facts.are_only_times():
        raise refusal("subject, group, stratum and adjust describe several scans", "give a list of them")
    return Source.array(array._replace(times=facts.time))


def _annotated(data: Any, options: dict[str, Any]) -> Source:
    """An AnnData's rows are samples, which its `obs` describes."""
    if _is_described(options):
        raise refusal("an AnnData describes itself", 'name columns of its obs: columns={"time": "age"}')
    options["samples"] = True
    if options.get("design") is None:
        options["design"] = data.obs
    values = data.X.toarray() if _is_sparse(data.X) else data.X
    return Source.array(
        Named(_numbers(values), labels("nodes", data.var_names), labels("ids", data.obs_names))
    )


def _is_described(options: dict[str, Any]) -> bool:
    """Whether lists describe the data. An `adjust` that is no mapping names a table's own columns."""
    for role in ("names", *Facts._fields[:4]):
        if options.get(role) is not None:
            return True
        options.pop(role, None)
    return hasattr(to_pandas(options.get("adjust")), "items")


def labels(what: str, values: Any) -> list[str] | None:
    """Each value as a file would spell it. Durations are in seconds."""
    if values is None:
        return None
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise refusal(f"{what} is {values!r}", "with data in memory, give a list")
    values = to_pandas(values)
    values = values if hasattr(values, "astype") else list(values)
    for place, value in enumerate(values):
        if not isinstance(value, str) and str(value) in MISSING:
            raise refusal(f"{what}: entry {place} is missing", "fill it in, or leave out what it describes")
    if all(isinstance(value, timedelta | np.timedelta64) for value in values):
        return [f"{np.timedelta64(value) / np.timedelta64(1, 's'):.15g}" for value in values]
    return [str(value) for value in (values.astype(str) if hasattr(values, "astype") else values)]


def _facts(options: dict[str, Any]) -> Facts:
    # With a design, `adjust` names its columns.
    adjust = to_pandas(options.pop("adjust", None)) if options.get("design") is None else None
    times = to_pandas(options.get("time"))
    if getattr(getattr(times, "dtype", None), "ordered", False) and options.get("time_order") is None:
        options["time_order"] = labels("time", times.dtype.categories)
    if adjust is not None and not hasattr(adjust, "items"):
        raise refusal(f"adjust is {adjust!r}", 'with data in memory, give {"motion": [one number per scan]}')
    columns = () if adjust is None else adjust.items()
    covariates = tuple((str(name), _numbers(values).astype(float).tolist()) for name, values in columns)
    for name, values in covariates:
        if np.ndim(values) != 1 or not np.isfinite(values).all():
            raise refusal(f"adjust: {name} is not a list of finite numbers", "give one for each scan")
    time, subject, group, stratum = (labels(role, options.pop(role, None)) for role in Facts._fields[:4])
    return Facts(time, subject, group, stratum, covariates)


def _several(items: list[Any], names: list[str] | None, facts: Facts, options: dict[str, Any]) -> Source:
    if not items:
        raise refusal("the list is empty", "give at least one network")
    if options.get("bin") is not None and not options.get("samples") and facts.are_only_times():
        raise refusal("the networks of a list are not added up", "give bin a stack, or a table of edges")
    if options.get("samples") and names is None and all(map(_is_frame, items)):
        from blockshift import _frames

        return Source.tables([_frames.sample_columns(item, options) for item in items], facts)
    if not any(_is_sparse(item) or _is_graph(item) for item in items):
        return Source.arrays([_named(item, names, options) for item in items], facts)
    if options.get("samples"):
        raise refusal("graphs and sparse matrices are not measurements", "leave out samples")
    if all(map(_is_graph, items)):
        if names is not None:
            raise refusal("graphs name their own nodes", "leave out names")
        return Source.graphs([_graph_edges(graph) for graph in items], facts)
    if not all(map(_is_sparse, items)):
        raise refusal(
            "the list mixes kinds of network", "give only arrays, only sparse matrices or only graphs"
        )
    nodes = [str(node) for node in range(items[0].shape[0])] if names is None else names
    return Source.graphs([_sparse_edges(matrix, nodes) for matrix in items], facts)


def _is_sparse(value: object) -> bool:
    return is_instance(value, "scipy.sparse", "sparray", "spmatrix")


def _is_graph(value: object) -> bool:
    return is_instance(value, "networkx", "Graph")


def _is_frame(value: object) -> bool:
    return is_instance(value, "pandas", "DataFrame")


def _is_matrix(frame: Any, options: dict[str, Any]) -> bool:
    is_square = len(frame.index) == len(frame.columns)
    return not options.get("samples") and is_square and set(map(str, frame.index)) == set(map(str, frame))


def _has_nodes_in_columns(frame: Any, options: dict[str, Any]) -> bool:
    return bool(options.get("samples")) or _is_matrix(frame, options)


def _named(data: Any, names: list[str] | None, options: dict[str, Any]) -> Named:
    if not _is_frame(data):
        return Named(_numbers(data), names, None)
    if not _has_nodes_in_columns(data, options):
        raise refusal("a table's rows and columns name different nodes", "join tables of edges into one")
    from blockshift import _frames

    values, nodes, times = (
        _frames.measurements(data, options) if options.get("samples") else _frames.matrix(data)
    )
    return Named(_numbers(values), labels("nodes", nodes) if names is None else names, labels("time", times))


def _numbers(data: Any) -> NDArray[Any]:
    array = np.asanyarray(data)
    if array.dtype.kind not in "buif" or array.ndim == 0:
        raise refusal(
            f"this {type(data).__name__} is no array of real numbers",
            "give paths, an array, a list of matrices or graphs, a table, or a simulation's data",
        )
    if np.ma.is_masked(array):
        array = np.ma.filled(array.astype(float), np.nan)
    narrowest = next((kind for kind in (np.uint8, np.float32) if np.can_cast(array.dtype, kind)), np.float64)
    return np.require(array, narrowest, ["C_CONTIGUOUS", "ALIGNED", "ENSUREARRAY"])


def _sparse_edges(matrix: Any, nodes: list[str]) -> Edges:
    if matrix.shape != (len(nodes), len(nodes)):
        raise refusal(
            f"a matrix of shape {matrix.shape} is among those of {len(nodes)} nodes", "give one shape"
        )
    entries = matrix.tocoo()
    weights = _numbers(entries.data).astype(float)
    return Edges(nodes, entries.row.astype(np.uint32), entries.col.astype(np.uint32), weights, True)


def _graph_edges(graph: Any) -> Edges:
    place = {node: index for index, node in enumerate(graph)}
    edges = list(graph.edges(data="weight", default=1))
    sources, targets = (np.array([place[edge[end]] for edge in edges], np.uint32) for end in (0, 1))
    weights = _numbers([edge[2] for edge in edges]).astype(float)
    return Edges([str(node) for node in graph], sources, targets, weights, graph.is_directed())
