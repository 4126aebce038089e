"""The package's own libgauger, and the private calls of src/capi/python/calls.h. A call releases the GIL."""

from __future__ import annotations

import ctypes
import dataclasses
import functools
import json
import os
from collections.abc import Iterator, Mapping
from ctypes import POINTER, byref, c_char_p, c_double, c_int32, c_size_t, c_void_p
from pathlib import Path
from typing import Any, TypeVar

from .errors import GaugerError, NotFoundError

# Not resolved, as a build's package is a folder of links.
FOLDER = Path(__file__).absolute().parent
NOTHING, TEXT, LIST, MAP = range(4)
_NOT_FOUND = 3

Record = TypeVar("Record")


class Node(ctypes.Structure):
    _fields_ = (("kind", c_int32), ("line", c_int32), ("child_count", c_size_t), ("key", c_char_p), ("text", c_char_p))


class Settings(ctypes.Structure):
    _fields_ = (("section", POINTER(Node)), ("file", c_char_p))


class _Answer(ctypes.Structure):
    _fields_ = (("json", c_char_p), ("cells", c_void_p), ("cell_count", c_size_t))


@functools.cache
def library() -> ctypes.CDLL:
    """Its functions declare no arguments, so each is passed as the C type that it has."""
    try:
        loaded = ctypes.CDLL(str(FOLDER / "libgauger.so"))
    except OSError as error:
        raise GaugerError(f"cannot load gauger's library ({error}); install the package with pip") from None
    for name in ("gauger_last_error", "gauger_version", "gauger_telemetry_name"):
        getattr(loaded, name).restype = c_char_p
    return loaded


def call(name: str, *arguments: object) -> None:
    """Calls gauger_NAME, and raises what it reports."""
    if code := getattr(library(), f"gauger_{name}")(*arguments):
        kind = NotFoundError if code == _NOT_FOUND else GaugerError
        raise kind(library().gauger_last_error().decode(errors="replace"))


def ask_table(name: str, *arguments: object) -> tuple[dict[str, Any], bytearray]:
    """The JSON of an answer, and its cells as doubles."""
    pointer = POINTER(_Answer)()
    try:
        call(name, *arguments, byref(pointer))
        answer = pointer.contents
        cells = bytearray(ctypes.string_at(answer.cells, answer.cell_count * ctypes.sizeof(c_double)))
        return json.loads(answer.json), cells
    finally:
        library().gauger_internal_answer_free(pointer)


def ask(name: str, *arguments: object) -> dict[str, Any]:
    return ask_table(name, *arguments)[0]


def text(value: object) -> bytes | None:
    """A string or a path for C."""
    if value is None:
        return None
    try:
        encoded = os.fsencode(value if isinstance(value, (bytes, os.PathLike)) else str(value))
    except UnicodeError:
        raise GaugerError(f"{value!a} has a character that this system cannot encode") from None
    if b"\0" in encoded:
        raise GaugerError(f"{value!r} has a NUL character")
    return encoded


def tree(value: object) -> ctypes.Array[Node]:
    """Of mappings, lists, tuples and None. Anything else goes as its text."""

    def nodes(key: object, item: object) -> Iterator[Node]:
        if isinstance(item, (Mapping, list, tuple)):
            is_map = isinstance(item, Mapping)
            yield Node(MAP if is_map else LIST, 0, len(item), text(key), b"")
            for name, child in item.items() if isinstance(item, Mapping) else ((key, child) for child in item):
                yield from nodes(name, child)
        else:
            yield Node(NOTHING if item is None else TEXT, 0, 0, text(key), text(item) or b"")

    flat = list(nodes("", value))
    return (Node * len(flat))(*flat)


def record(kind: type[Record], members: Mapping[str, Any], **converted: object) -> Record:
    """A dataclass from the members of a JSON object, with `converted` in place of those that are not plain."""
    known = {**members, **converted}
    return kind(**{field.name: known[field.name] for field in dataclasses.fields(kind)})  # type: ignore[arg-type]
