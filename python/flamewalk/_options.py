"""The keywords of each query. Each is the command's flag of the same name, and is parsed as that."""

import os
from collections.abc import Iterable, Mapping
from typing import Literal, TypedDict

Path = str | os.PathLike[str]
#: A flag that may be repeated takes one value or several.
Names = str | Iterable[str] | None
#: A number in the trace's unit, or a text such as `"1.5ms"`.
Time = int | str | None
Words = dict[str, bool | list[str]]


class FilterOptions(TypedDict, total=False):
    link: str | None
    track: Names
    category: Names
    hide: Names
    pass_: str | None
    file: str | None
    function: str | None
    hide_libraries: bool
    executed_only: bool
    label_by: str | None
    fold_numbers: bool
    fold_templates: bool


class ScopeOptions(FilterOptions, total=False):
    only: Names
    from_: Time
    to: Time
    min_duration: Time
    search: str | None
    regex: bool
    search_args: bool
    statistics: bool


class TableOptions(ScopeOptions, total=False):
    columns: Names


class FrameOptions(TableOptions, total=False):
    args: Names


class DecisionOptions(FrameOptions, total=False):
    outcome: Names
    by: Literal["rule", "pass", "file", "function"] | None


class TopOptions(ScopeOptions, total=False):
    group_by: Names
    sum: Names
    sort: str | None
    limit: int | None


class GpuOptions(ScopeOptions, total=False):
    gaps: int | None


class ReadOptions(TypedDict, total=False):
    format: str | None
    sample_type: str | None
    align: Literal["clock", "start"] | None


class DiffOptions(FilterOptions, total=False):
    runs: bool
    on: str | None
    warm_up: int | None
    format: str | None
    sample_type: str | None
    suffix: str | None
    exact: bool
    group_by: Names
    sum: Names
    fail_on: Names
    fail_if_slower: float | None
    accept: Path | Iterable[Path] | None
    limit: int | None


def words(options: Mapping[str, object]) -> Words:
    """Spells each value as it would be typed after its flag."""
    return {name: _spelled(value) for name, value in options.items() if value is not None}


def _spelled(value: object) -> bool | list[str]:
    if isinstance(value, bool):
        return value
    values = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    return [os.fspath(it) if isinstance(it, os.PathLike) else str(it) for it in values]
