"""Comparing two runs."""

from __future__ import annotations

import json
import os
from typing import TYPE_CHECKING, Any

from . import _errors, _native, _options, _sources
from ._trace import Trace, read

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Report(dict[str, Any]):
    """The JSON of `flamewalk diff`."""

    __module__ = "flamewalk"

    #: A message for each gate that failed. If there is any, the command would exit with 1.
    failures: list[str]


def diff(
    before: Trace | _sources.Sources, after: Trace | _sources.Sources, **options: Unpack[_options.DiffOptions]
) -> Report:
    """Compares two traces, or anything that `read` takes. Two folders are compared as the command does it."""

    def side(run: Trace | _sources.Sources) -> _native.Trace | str:
        if isinstance(run, str | os.PathLike):
            return _sources.path(run)
        if not isinstance(run, Trace):
            run = read(run, format=options.get("format"), sample_type=options.get("sample_type"))
        return run._native

    text, failures = _native.diff(side(before), side(after), _options.words(options))
    report = Report(json.loads(text))
    report.failures = failures
    for failure in failures:
        _errors.warn(f"failed: {failure}")
    return report
