"""What a trace can be read from."""

import os
import tempfile
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path as FilePath
from typing import Protocol, runtime_checkable

from ._errors import Error
from ._options import Path


@runtime_checkable
class Profile(Protocol):
    """A finished `torch.profiler.profile`."""

    def export_chrome_trace(self, path: str) -> None: ...


Bytes = bytes | bytearray | memoryview
Source = Path | Bytes | Profile
Sources = Source | Iterable[Source] | Mapping[str, Bytes]


def files(sources: Sources) -> list[str | tuple[str, bytes]]:
    """Each source as a path, or as a name and bytes."""
    if isinstance(sources, Mapping):
        return [(name, bytes(memoryview(content))) for name, content in sources.items()]
    if isinstance(sources, str | os.PathLike | Bytes | Profile) or not isinstance(sources, Iterable):
        return [_file(sources, "")]
    return [_file(source, f" {number}") for number, source in enumerate(sources, 1)]


def path(given: Path) -> str:
    """No shell has seen the path, so `~` is expanded here."""
    return os.path.expanduser(given)


def _file(source: object, suffix: str) -> str | tuple[str, bytes]:
    if isinstance(source, str | os.PathLike):
        return path(source)
    if isinstance(source, Bytes):
        return "bytes" + suffix, bytes(source)
    if isinstance(source, Profile):
        return "profile" + suffix, _export(source)
    raise TypeError(f"a trace is read from paths, bytes or a torch profile, and not from {type(source).__name__}")


def _export(profile: Profile) -> bytes:
    # A profile with a schedule has a new inner profiler for each cycle.
    inner = getattr(profile, "profiler", None) or profile
    if not isinstance(inner.export_chrome_trace, _RepeatableExport):
        inner.export_chrome_trace = _RepeatableExport(inner.export_chrome_trace)  # type: ignore[method-assign]
    with tempfile.TemporaryDirectory() as folder:
        file = FilePath(folder, "profile.json")
        try:
            profile.export_chrome_trace(str(file))
            return file.read_bytes()
        except (AssertionError, AttributeError, OSError, RuntimeError) as error:
            raise Error(
                f"PyTorch did not export the profile ({error}). Read it after its `with` block has ended. "
                "If it has been exported already, read that file"
            ) from error


class _RepeatableExport:
    """PyTorch exports a profile only once. This keeps the result, so that the user can still save it."""

    def __init__(self, export: Callable[..., None]) -> None:
        self._export = export
        self._content: bytes | None = None

    def __call__(self, path: str, *args: object, **options: object) -> None:
        if self._content is None:
            self._export(path, *args, **options)
            self._content = FilePath(path).read_bytes()
        else:
            FilePath(path).write_bytes(self._content)
