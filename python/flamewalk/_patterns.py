"""Finds the files that Spark is to read, on a shared disk or in any store that pyarrow can reach."""

import glob
import os
import re
from fnmatch import fnmatchcase

from pyarrow import fs

from ._errors import Error


def expand(patterns: list[str]) -> list[str]:
    """The files that the patterns match, and those in the folders that they match. Each is listed once."""
    files: dict[str, None] = {}
    for pattern in patterns:
        found = _in_store(pattern) if _is_uri(pattern) else _on_disk(pattern)
        if not found:
            raise Error(f"no file matches {pattern}")
        files.update(dict.fromkeys(sorted(found)))
    return list(files)


def source(file: str) -> str | dict[str, bytes]:
    """What `flamewalk.read` takes for one of those files."""
    if not _is_uri(file):
        return file
    store, path = _store(file)
    with store.open_input_file(path) as stream:
        return {file: stream.read()}


def _is_uri(pattern: str) -> bool:
    return "://" in pattern


def _store(uri: str) -> tuple[fs.FileSystem, str]:
    """The path is taken as it is written, since a file's name may hold `%` or `#`."""
    scheme, host, path = re.fullmatch(r"([^:]+)://([^/]*)(.*)", uri, re.DOTALL).groups()  # type: ignore[union-attr]
    store, root = fs.FileSystem.from_uri(f"{scheme}://{host}/")
    return store, root.rstrip("/") + path


def _is_listed(relative: str) -> bool:
    """Spark passes over such names as `_SUCCESS` and `.crc` too."""
    return not any(part.startswith((".", "_")) for part in relative.split("/"))


def _on_disk(pattern: str) -> list[str]:
    # An executor may have another working folder.
    pattern = os.path.abspath(os.path.expanduser(pattern))
    files = []
    for match in [pattern] if os.path.exists(pattern) else glob.glob(pattern, recursive=True):
        inside = glob.glob("**", root_dir=match, recursive=True) if os.path.isdir(match) else []
        files += [match, *(os.path.join(match, it) for it in inside if _is_listed(it.replace(os.sep, "/")))]
    return [it for it in files if os.path.isfile(it)]


def _in_store(pattern: str) -> list[str]:
    pattern = pattern.rstrip("/")
    store, path = _store(pattern)
    if store.get_file_info(path).is_file:
        return [pattern]
    folder = re.split(r"/[^/]*[*?\[]", path, maxsplit=1)[0]
    base, steps = pattern.removesuffix(path[len(folder) :]), path[len(folder) :].split("/")[1:]
    files = []
    for entry in store.get_file_info(fs.FileSelector(folder, allow_not_found=True, recursive=True)):
        relative = entry.path[len(folder) + 1 :]
        parts = relative.split("/")
        if entry.is_file and _is_listed(relative) and len(parts) >= len(steps) and all(map(fnmatchcase, parts, steps)):
            files.append(f"{base}/{relative}")
    return files
