"""A trace in memory, and its queries."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

from . import _native, _options, _sources
from ._table import Table

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from .notebook import Viewer


def read(sources: _sources.Sources, **options: Unpack[_options.ReadOptions]) -> Trace:
    """Reads a file, a folder, bytes or a finished `torch.profiler.profile`.

    A list of those goes on one timeline, and so does a dictionary from names to bytes.
    """
    return Trace(_native.read(_sources.files(sources), _options.words(options)))


class Trace:
    """Made by `flamewalk.read`. It never changes, so threads can share it.

    A query's keywords are the flags of the command of the same name, such as `min_duration="1ms"`.
    """

    __module__ = "flamewalk"

    def __init__(self, native: _native.Trace) -> None:
        self._native = native

    def __repr__(self) -> str:
        summary = self.summary()
        return f"<flamewalk.Trace {self._native.title()!r}: {sum(summary['frames'].values()):,} frames>"

    def table(self, name: str, **options: object) -> Table:
        """Any table by its name, such as `gpu_steps`."""
        return Table(self._native.table(name, _options.words(options)))

    def frames(self, **options: Unpack[_options.FrameOptions]) -> Table:
        """A row for each frame, with its `id` and its `parent`. `args=["rows"]` adds the column `args.rows`.

        The columns `path` and `args`, and those of decisions, are filled only if `columns` names them.
        """
        return self.table("frames", **options)

    def instants(self, **options: Unpack[_options.FrameOptions]) -> Table:
        """A row for each instant."""
        return self.table("instants", **options)

    def decisions(self, **options: Unpack[_options.DecisionOptions]) -> Table:
        """A row for each decision or, with `by`, for each rule, pass, file or function."""
        return self.table("decisions", **options)

    def tracks(self, **options: Unpack[_options.TableOptions]) -> Table:
        """A row for each track."""
        return self.table("tracks", **options)

    def counters(self, **options: Unpack[_options.TableOptions]) -> Table:
        """A row for each sample of each counter."""
        return self.table("counters", **options)

    def flows(self, **options: Unpack[_options.TableOptions]) -> Table:
        """A row for each flow, with the ids of its two ends."""
        return self.table("flows", **options)

    def top(self, **options: Unpack[_options.TopOptions]) -> Table:
        """The figures of each name or group, with the most self time first."""
        return self.table("top", **options)

    def summary(self) -> dict[str, Any]:
        """The JSON of `flamewalk summary`."""
        return dict(json.loads(self._native.summary()))

    def gpu(self, **options: Unpack[_options.GpuOptions]) -> dict[str, Any]:
        """The JSON of `flamewalk gpu`."""
        return dict(json.loads(self._native.gpu(_options.words(options))))

    def show(self, *, before: Trace | None = None, link: str = "", height: int = 500) -> Viewer:
        """The viewer, for a notebook to display.

        `before` is an earlier run to compare with. `link` is a link, or some of its keys, as in `"view=merged"`.
        """
        from .notebook import Viewer

        return Viewer(_native.View(self._native, before._native if before else None), link, height)
