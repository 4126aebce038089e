"""Paths, and files that appear whole or not at all."""

from __future__ import annotations

import os
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import GaugerError
from .output import naming_the_file

MAX_FILE_BYTES = 512 << 20


def path_of(name: str | os.PathLike[str]) -> Path:
    if not os.fspath(name) or "\0" in os.fspath(name):
        raise GaugerError(f"'{name}' is not the name of a file")
    return Path(os.path.expanduser(name))


def require_size(name: object, size: int, limit: int = MAX_FILE_BYTES) -> None:
    if size > limit:
        raise GaugerError(f"{name} is larger than the limit of {limit >> 20} MiB")


def require_readable(path: Path, shown: object, limit: int = MAX_FILE_BYTES) -> None:
    with naming_the_file("read", shown):
        status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise GaugerError(f"cannot read {shown}: it is not a regular file")
    require_size(shown, status.st_size, limit)


def _require_replaceable(target: Path, shown: Path) -> None:
    if target.exists() and not target.is_file():
        raise GaugerError(f"cannot write {shown}: it is not a regular file")


def require_writable(path: Path) -> None:
    """Its folders need not be there yet. Nothing is left behind."""
    target = Path(os.path.realpath(path))
    with naming_the_file("write", path):
        _require_replaceable(target, path)
        nearest = next(folder for folder in target.parents if folder.exists())
        tempfile.TemporaryDirectory(prefix=".gauger-", dir=nearest).cleanup()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives the name to write to. What was at `path` stays unless the block ends well."""
    target = Path(os.path.realpath(path))
    with naming_the_file("write", path):
        _require_replaceable(target, path)
        with tempfile.TemporaryDirectory(prefix=".gauger-", dir=target.parent) as folder:
            draft = Path(folder, "draft")
            yield draft
            if target.exists():
                draft.chmod(stat.S_IMODE(target.stat().st_mode))
            draft.replace(target)
