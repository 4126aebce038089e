"""Between the dataclasses of readings.py and the structs of gauger.h."""

from __future__ import annotations

import ctypes
import dataclasses
import functools
import math
from collections.abc import Callable
from ctypes import POINTER, byref, c_char_p, c_double, c_int32, c_int64, c_size_t, c_uint32, c_void_p
from typing import Any, get_args

from . import _native, readings
from ._native import Record


class Options(ctypes.Structure):
    _fields_ = (
        ("size", c_uint32),
        ("mode", c_int32),
        ("address", c_char_p),
        ("token_file", c_char_p),
        ("authority_file", c_char_p),
        ("settings_file", c_char_p),
        ("scenario", c_char_p),
        ("interval_seconds", c_double),
    )


class Policy(ctypes.Structure):
    _fields_ = (
        ("size", c_uint32),
        ("conditions", c_uint32),
        ("own_limits", c_uint32),
        ("max_retired_pages", c_int32),
        ("max_temperature_celsius", c_int32),
        ("max_power_watts", c_int32),
        ("after", c_int64),
    )


class _Doubles(ctypes.Structure):
    _fields_ = (("items", POINTER(c_double)), ("count", c_int64))


class _Pointers(ctypes.Structure):
    _fields_ = (("items", POINTER(c_void_p)), ("count", c_int64))


def known(value: float) -> float | None:
    return None if math.isnan(value) else value


def _whole(value: int) -> int | None:
    return None if value == -1 else value


def _named(names: object, first: int = 0) -> Callable[[int], str | None]:
    return dict(enumerate(get_args(names), first)).get


def _holders(array: _Pointers) -> tuple[readings.Holder, ...]:
    return tuple(read_at(readings.Holder, item) for item in array.items[: array.count])


# By a member's annotation: its type in C, and how its value is read.
_MEMBERS: dict[str, tuple[Any, Callable[[Any], object]]] = {
    "str": (c_char_p, lambda value: None if value is None else value.decode(errors="replace")),
    "float": (c_double, known),
    "int": (c_int64, _whole),
    "Int32": (c_int32, _whole),
    "bool": (c_int32, {0: False, 1: True}.get),
    "Health": (c_int32, _named(readings.Health)),
    "Role": (c_int32, _named(readings.Role)),
    "PciePath": (c_int32, _named(readings.PciePath, first=1)),
    "CollectorState": (c_int64, _named(readings.CollectorState)),
    "Condition": (c_int32, _named(readings.Condition)),
    "NoticeKind": (c_int32, _named(readings.NoticeKind, first=1)),
    "Owner": (c_void_p, lambda address: read_at(readings.Owner, address)),
    "tuple[float, ...]": (_Doubles, lambda array: tuple(array.items[: array.count])),
    "tuple[Holder, ...]": (_Pointers, _holders),
}


def _members(kind: Any) -> list[tuple[str, Any, Callable[[Any], object]]]:
    return [(field.name, *_MEMBERS[str(field.type).removesuffix(" | None")]) for field in dataclasses.fields(kind)]


@functools.cache
def struct_of(kind: type) -> Any:
    fields = [("size", c_uint32), ("filled", c_uint32), *(member[:2] for member in _members(kind))]
    return type(kind.__name__, (ctypes.Structure,), {"_fields_": fields})


def read_at(kind: type[Record], address: int) -> Record:
    plain: type = kind
    struct = struct_of(plain).from_address(address)
    return kind(*(read(getattr(struct, name)) for name, _, read in _members(kind)))


def _room(kind: type, count: int) -> Any:
    structs = (struct_of(kind) * count)()
    if count:
        structs[0].size = ctypes.sizeof(structs[0])
    return structs


def one(kind: type[Record], call: str, *arguments: object) -> Record:
    room = _room(kind, 1)
    _native.call(call, *arguments, room)
    return read_at(kind, ctypes.addressof(room))


def listed(kind: type[Record], call: str, *arguments: object) -> tuple[Record, ...]:
    count = c_size_t()
    _native.call(call, *arguments, None, c_size_t(0), byref(count))
    room = _room(kind, count.value)
    _native.call(call, *arguments, room, count, byref(c_size_t()))
    return tuple(read_at(kind, ctypes.addressof(struct)) for struct in room)
