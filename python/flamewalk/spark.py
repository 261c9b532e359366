"""A Spark data source, with one partition for each file.

spark.dataSource.register(flamewalk.spark.TraceSource)
spark.read.format("flamewalk").option("table", "frames").load("traces/*.json.gz")
"""

from __future__ import annotations

import json
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow
from pyspark.sql.datasource import DataSource, DataSourceReader, InputPartition
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StructType

from . import _patterns
from ._errors import Error, TraceWarning
from ._trace import Trace, read

#: A row for each file, which says whether it could be read.
_FILES = "files"
_FILES_SCHEMA = pyarrow.schema([(name, pyarrow.string()) for name in ["file", "format", "error", "warnings"]])
#: A table has the same columns for every trace.
_ANY_TRACE = b'[{"ph": "X", "name": "", "ts": 0, "dur": 1}]'
_READ_OPTIONS = ["format", "sample_type", "align"]
_SWITCHES = ["hide_libraries", "executed_only", "fold_numbers", "fold_templates", "regex", "search_args", "statistics"]
_TYPES = (":int", ":float", ":bool", ":str")


@dataclass
class _File(InputPartition):
    name: str


@dataclass
class _Query:
    table: str
    skips_bad_files: bool
    reading: dict[str, Any]
    keywords: dict[str, object]

    @staticmethod
    def of(options: Mapping[str, str]) -> _Query:
        given = {name.lower(): value for name, value in options.items() if name.lower() not in ("path", "paths")}
        table, bad_files = given.pop("table", "frames"), given.pop("bad_files", "fail")
        if bad_files not in ("fail", "skip"):
            raise Error(f"bad_files is fail or skip, and not {bad_files!r}")
        if table == "top":
            raise Error("top is of a whole trace, and Spark reads one file at a time. Group the frames in SQL")
        reading = {name: given.pop(name) for name in _READ_OPTIONS if name in given}
        keywords: dict[str, object] = {name: _value(name, text) for name, text in given.items()}
        if "args" in given:
            # Every file must give the same type.
            keywords["args"] = [it if it.endswith(_TYPES) else it + ":str" for it in _list(given["args"])]
        return _Query(table, bad_files == "skip", reading, keywords)

    def schema(self) -> pyarrow.Schema:
        if self.table == _FILES:
            return _FILES_SCHEMA
        shaping = {name: it for name, it in self.keywords.items() if name in ("columns", "args", "by")}
        return pyarrow.schema(read(_ANY_TRACE).table(self.table, **shaping))


def _list(text: str) -> list[str]:
    """An option is one string, so several values are written as a JSON list."""
    return [str(it) for it in json.loads(text)] if text.startswith('["') else [text]


def _value(name: str, text: str) -> object:
    if name not in _SWITCHES:
        return _list(text)
    if text.lower() not in ("true", "false"):
        raise Error(f"{name} is true or false, and not {text!r}")
    return text.lower() == "true"


class TraceSource(DataSource):
    """Its options are `table`, `bad_files`, and the keywords of `flamewalk.read` and of that table."""

    @classmethod
    def name(cls) -> str:
        return "flamewalk"

    def schema(self) -> StructType:
        return from_arrow_schema(_Query.of(self.options).schema())

    def reader(self, schema: StructType) -> DataSourceReader:
        patterns = [*json.loads(self.options.get("paths", "[]")), *filter(None, [self.options.get("path")])]
        if not patterns:
            raise Error('no file is named. Give load a path or a pattern, such as "traces/*.json.gz"')
        return _Reader(_patterns.expand(patterns), _Query.of(self.options), schema.fieldNames())


@dataclass
class _Reader(DataSourceReader):
    files: list[str]
    query: _Query
    columns: list[str]

    def partitions(self) -> Sequence[InputPartition]:
        return [_File(name) for name in self.files]

    def read(self, partition: InputPartition) -> Iterator[pyarrow.RecordBatch]:
        assert isinstance(partition, _File)
        name, query = partition.name, self.query
        try:
            trace = read(_patterns.source(name), **query.reading)
        except (Error, OSError) as error:
            cause = str(error) if name in str(error) else f"{name}: {error}"
            if query.table == _FILES:
                yield from self._batches(_file_row(name, None, cause))
            elif query.skips_bad_files:
                warnings.warn(f"skipped {cause}", TraceWarning, stacklevel=1)
            else:
                raise Error(f'{cause}. To leave such files out, set the option bad_files to "skip"') from None
            return
        if query.table == _FILES:
            yield from self._batches(_file_row(name, trace, None))
            return
        try:
            table = trace.table(query.table, **query.keywords).to_arrow()
        except Error as error:
            raise Error(f"{name}: {error}") from None
        yield from self._batches(table)

    def _batches(self, table: pyarrow.Table) -> list[pyarrow.RecordBatch]:
        return list(table.select(self.columns).to_batches())


def _file_row(name: str, trace: Trace | None, error: str | None) -> pyarrow.Table:
    summary = trace.summary() if trace else {"format": None, "warnings": []}
    messages = "\n".join(it["message"] for it in summary["warnings"]) or None
    row = {"file": name, "format": summary["format"], "error": error, "warnings": messages}
    return pyarrow.Table.from_pylist([row], _FILES_SCHEMA)
