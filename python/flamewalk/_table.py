"""A table that any Arrow library takes as it is."""

from __future__ import annotations

from html import escape
from typing import TYPE_CHECKING

from . import _native

if TYPE_CHECKING:
    import pandas
    import polars
    import pyarrow

_SHOWN_ROWS = 10
_SHOWN_CHARS = 60


class Table:
    """Arrow data, offered through the PyCapsule interface. DuckDB finds it by its variable's name."""

    __module__ = "flamewalk"

    def __init__(self, batches: _native.Batches) -> None:
        self._batches = batches

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._batches.stream_capsule()

    def __arrow_c_schema__(self) -> object:
        return self._batches.schema_capsule()

    def __len__(self) -> int:
        return self._batches.row_count()

    @property
    def column_names(self) -> list[str]:
        return self._batches.column_names()

    def to_pylist(self) -> list[dict[str, str | int | float | bool | None]]:
        """The rows as dictionaries. This needs no other library."""
        names = self.column_names
        return [dict(zip(names, row, strict=True)) for row in self._batches.head(len(self))]

    def to_arrow(self) -> pyarrow.Table:
        import pyarrow

        return pyarrow.table(self)

    def to_pandas(self) -> pandas.DataFrame:
        """Integers stay integers in a column that has nulls, so no time loses a digit. This needs pyarrow."""
        import pandas
        import pyarrow

        return self.to_arrow().to_pandas(types_mapper={pyarrow.int64(): pandas.Int64Dtype()}.get)

    def to_polars(self) -> polars.DataFrame:
        import polars

        return polars.DataFrame(self)

    def __repr__(self) -> str:
        rows = self._shown_cells()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        return "\n".join([*lines, self._size()])

    def _repr_html_(self) -> str:
        # A notebook would typeset what is between two dollar signs, unless the cell is code.
        def line(tag: str, row: list[str]) -> str:
            return "<tr>" + "".join(f"<{tag}><code>{escape(cell)}</code></{tag}>" for cell in row) + "</tr>"

        heading, *rows = self._shown_cells()
        body = "".join(line("td", row) for row in rows)
        return f"<table><thead>{line('th', heading)}</thead><tbody>{body}</tbody></table><p>{self._size()}</p>"

    def _size(self) -> str:
        return "1 row" if len(self) == 1 else f"{len(self):,} rows"

    def _shown_cells(self) -> list[list[str]]:
        return [list(map(_shown, self.column_names))] + [
            list(map(_shown, it)) for it in self._batches.head(_SHOWN_ROWS)
        ]


def _shown(value: object) -> str:
    text = "" if value is None else str(value)
    text = text if len(text) <= _SHOWN_CHARS else text[: _SHOWN_CHARS - 1] + "…"
    return "".join(it if it.isprintable() else ascii(it)[1:-1] for it in text)
