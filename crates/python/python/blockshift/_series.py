"""Data: series that were read, and simulations."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from blockshift import _core, records
from blockshift._calls import Request, Show, showing
from blockshift._results import Document, Result

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    from numpy.typing import NDArray


def _read(source: _core.Source) -> tuple[_core.Outcome, _core.Networks]:
    with showing(False) as show:
        return _core.read(Request(source, "{}", show))


class Series(Result):
    """Networks that have been read, which every job takes. It prints as `blockshift inspect` does."""

    names: list[str]

    def __init__(self, outcome: _core.Outcome, networks: _core.Networks) -> None:
        super().__init__(outcome)
        self._networks = networks

    def save(self, path: str | PathLike[str]) -> None:
        """Writes a .bshift store, a .npy stack or a .csv edge list, as `blockshift convert` does."""
        self._networks.write(path)

    @contextmanager
    def _converted(self, ending: str) -> Iterator[Path]:
        with TemporaryDirectory() as folder:
            path = Path(folder, f"series.{ending}")
            self.save(path)
            yield path

    def to_numpy(self) -> "NDArray[Any]":
        """The networks as a T × n × n array, with nodes in the order of `names`."""
        import numpy as np

        with self._converted("npy") as path:
            return np.load(path)

    def to_edges(self) -> "pd.DataFrame":
        """A table of time, source, target and any weight. Times and names are text."""
        import pandas as pd

        with self._converted("csv") as path:
            return pd.read_csv(path, dtype={"time": str, "source": str, "target": str}, keep_default_na=False)

    def __eq__(self, other: object) -> bool:
        # Series with the same summary may hold different edges.
        return other is self

    def __getstate__(self) -> dict[str, Any]:
        with self._converted("bshift") as path:
            return super().__getstate__() | {"_networks": path.read_bytes()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _networks=_read(_core.Source.file(state["_networks"]))[1])


class Simulation(Document):
    """Simulated data and what was planted in it. `analyze(s.data, **s.design)` analyses any kind."""

    change_points: list[records.PlantedChange]
    outliers: list[records.Moment]
    group_nodes: list[int]

    def __init__(self, keywords: str, show: Show) -> None:
        self._keywords, self._simulated = keywords, _core.simulate(keywords, show)
        super().__init__(self._simulated.json)

    @cached_property
    def _drawn(self) -> dict[str, Any]:
        return self._simulated.data()

    @cached_property
    def data(self) -> "Series | NDArray[np.float32] | list[NDArray[np.float32]]":
        """A `Series` of networks, an array of observations by nodes, or such an array for each scan."""
        if "networks" in self._drawn:
            return Series(*_read(_core.Source.networks(self._drawn["networks"])))
        if "values" in self._drawn:
            return self._table(self._drawn["values"])
        return [self._table(scan) for scan in self._drawn["scans"]]

    def _table(self, rows: bytes) -> "NDArray[np.float32]":
        import numpy as np

        return np.frombuffer(rows, np.float32).reshape(-1, self.settings["nodes"]).copy()

    @property
    def design(self) -> dict[str, Any]:
        """The keywords that `data` is read with. A cohort's include the adjustment for head motion."""
        if "networks" in self._drawn:
            return {}
        facts = {role: self._drawn[role] for role in ("time", "subject", "group") if role in self._drawn}
        adjust = {"adjust": {"motion": self._drawn["motion"]}} if "motion" in self._drawn else {}
        return {"samples": True} | facts | adjust

    def to_frame(self) -> "pd.DataFrame":
        """The planted community of each node at each time, as `communities` takes it for `truth`."""
        import pandas as pd

        from blockshift import _tables

        partitions = self._simulated.communities()
        rows = [(time, str(node), label) for time, labels in partitions for node, label in enumerate(labels)]
        table = pd.DataFrame(rows, columns=["time", "node", "community"])
        return _tables.typed(table, _tables.Times([time for time, _ in partitions], [], None))

    def save(self, path: str | PathLike[str], truth: str | PathLike[str] | None = None) -> None:
        """Writes the data, and the planted communities, as --out and --truth do."""
        self._simulated.save(path, truth)

    def __repr__(self) -> str:
        return self._simulated.text

    def __reduce__(self) -> tuple[Callable[..., "Simulation"], tuple[object, ...]]:
        return _draw_again, (self._keywords,)


def _draw_again(keywords: str) -> Simulation:
    with showing(False) as show:
        return Simulation(keywords, show)
