"""A worker as the gauger_plugin of include/gauger/collector.h."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import os
from collections.abc import Callable
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_double, c_int, c_int32, c_size_t, c_uint32, c_void_p, sizeof
from typing import Any

from ..errors import GaugerError
from .worker import Worker


class Setup(ctypes.Structure):
    _fields_ = (
        ("size", c_uint32),
        ("pid", c_int32),
        ("name", c_char_p),
        ("source", c_char_p),
        ("interval_seconds", c_double),
        ("option_count", c_size_t),
        ("option_names", POINTER(c_char_p)),
        ("option_values", POINTER(c_char_p)),
    )


class Column(ctypes.Structure):
    _fields_ = (("size", c_uint32), ("kind", c_int32), ("name", c_char_p), ("unit", c_char_p))


_Open = CFUNCTYPE(c_int, POINTER(Setup), c_void_p, c_void_p, c_size_t)
_Columns = CFUNCTYPE(c_size_t, c_void_p, POINTER(c_void_p))
_Read = CFUNCTYPE(c_int, c_void_p, POINTER(c_double), c_void_p, c_size_t)
_Close = CFUNCTYPE(None, c_void_p)


class Table(ctypes.Structure):
    _fields_ = (("size", c_uint32), ("open", _Open), ("columns", _Columns), ("read", _Read), ("close", _Close))


def _reporting(call: Callable[..., None], first: object, second: object, error: int, room: int) -> int:
    try:
        call(first, second)
    except Exception as failure:
        line = str(failure).encode(errors="replace")[: room - 1].decode(errors="ignore").encode() + b"\0"
        ctypes.memmove(error, line, len(line))
        return 1
    return 0


class Plugin:
    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self._columns = (Column * 0)()
        self.table = Table(
            sizeof(Table),
            _Open(functools.partial(_reporting, self._open)),
            _Columns(self._list_columns),
            _Read(functools.partial(_reporting, self._read)),
            _Close(self._close),
        )

    def _open(self, pointer: Any, _state: object) -> None:
        setup = pointer.contents
        names, values = setup.option_names[: setup.option_count], setup.option_values[: setup.option_count]
        options = dict(zip(map(os.fsdecode, names), map(os.fsdecode, values)))
        given = self._worker.ask("open", os.fsdecode(setup.source), options, setup.pid, setup.interval_seconds)
        columns = [Column(sizeof(Column), kind, name.encode(), unit.encode()) for name, unit, kind in given]
        self._columns = (Column * len(columns))(*columns)

    def _list_columns(self, _state: object, columns: Any) -> int:
        columns[0] = ctypes.addressof(self._columns)
        return len(self._columns)

    def _read(self, _state: object, values: Any) -> None:
        for index, value in zip(range(len(self._columns)), self._worker.ask("read")):
            values[index] = value

    def _close(self, _state: object) -> None:
        with contextlib.suppress(GaugerError):
            self._worker.ask("close")
