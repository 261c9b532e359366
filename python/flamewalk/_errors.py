"""The package's exception and its warning. The native module raises both."""

import sys
import warnings


class Error(Exception):
    """A file cannot be read, or a query cannot be answered. The message says why, and what to try."""

    __module__ = "flamewalk"


class TraceWarning(UserWarning):
    """Part of a file was skipped or repaired, or a result needs care."""

    __module__ = "flamewalk"


def warn(message: str) -> None:
    """Warns at the line that called the package."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, TraceWarning, stacklevel=level)
