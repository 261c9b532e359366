"""The viewer as a widget. The trace stays in the kernel, which sends only what is drawn."""

from __future__ import annotations

import operator
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from . import _native

#: How many pages one viewer serves at once. A page that loses its session opens another.
_MAX_SESSIONS = 8


class Viewer(anywidget.AnyWidget):
    """Made by `Trace.show`. `selection`, `range` and `link` can be read, set and observed."""

    _esm = Path(__file__).with_name("notebook.js")

    #: The id of the selected frame or instant, as in the trace's tables.
    selection: Any = traitlets.Any(None)
    #: The selected range, as two offsets in the trace's unit.
    range: Any = traitlets.Any(None)
    #: The whole view. A query takes it too, as in `trace.top(link=viewer.link)`.
    link = traitlets.Unicode().tag(sync=True)
    #: In pixels.
    height = traitlets.Int(500, min=200).tag(sync=True)
    _version = traitlets.Unicode(_native.VERSION).tag(sync=True)

    def __init__(self, view: _native.View, link: str, height: int) -> None:
        self._view = view
        self._sessions: dict[str, _native.Session] = {}
        super().__init__(link=link, height=height)
        self.on_msg(self._answer)

    def __repr__(self) -> str:
        return "<flamewalk viewer, which needs a notebook with a running kernel>"

    def close(self) -> None:
        self._sessions.clear()
        super().close()

    @traitlets.validate("link")
    def _check_link(self, proposal: Mapping[str, Any]) -> str:
        return self._view.link(proposal["value"])

    @traitlets.validate("selection")
    def _check_selection(self, proposal: Mapping[str, Any]) -> int | None:
        frame = None if proposal["value"] is None else operator.index(proposal["value"])
        if frame != self._view.selection(self.link):
            self._view.with_selection(self.link, frame)
        return frame

    @traitlets.validate("range")
    def _check_range(self, proposal: Mapping[str, Any]) -> tuple[int, int] | None:
        if proposal["value"] is None:
            return None
        start, end = map(operator.index, proposal["value"])
        self._view.with_range(self.link, (start, end))
        return start, end

    @traitlets.observe("selection")
    def _show_selection(self, _: object) -> None:
        if self.selection != self._view.selection(self.link):
            self.link = self._view.with_selection(self.link, self.selection)

    @traitlets.observe("range")
    def _show_range(self, _: object) -> None:
        if self.range != self._view.range(self.link):
            self.link = self._view.with_range(self.link, self.range)

    @traitlets.observe("link")
    def _follow_link(self, _: object) -> None:
        self.selection = self._view.selection(self.link)
        self.range = self._view.range(self.link)

    def _answer(self, _: object, message: Mapping[str, Any], buffers: Sequence[memoryview]) -> None:
        page, kind = message["page"], message["kind"]
        if kind == "document":
            self.send({"page": page}, [_native.page()])
        elif kind == "close":
            self._sessions.pop(page, None)
        elif session := self._view.connect() if kind == "open" else self._sessions.pop(page, None):
            self._sessions[page] = session
            if len(self._sessions) > _MAX_SESSIONS:
                del self._sessions[next(iter(self._sessions))]
            replies, is_busy = session.exchange([bytes(it) for it in buffers])
            self.send({"page": page, "isBusy": is_busy}, replies)
        else:
            self.send({"page": page, "isClosed": True})
