"""Loads a user's collector, and checks what it gives."""

from __future__ import annotations

import importlib
import importlib.util
import math
import os
import sys
import traceback
from collections.abc import Mapping
from types import ModuleType

from ..collector import Collector, Column
from ..errors import GaugerError

_KINDS = ("gauge", "counter")


def explain(error: BaseException) -> str:
    """One line, with the last place outside gauger and the libraries that the user's code called."""
    if isinstance(error, GaugerError):
        return str(error)
    here = os.path.dirname(__file__)
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith((here, "<")) and frame.filename != importlib.__file__
    ]
    own = [frame for frame in frames if frame.filename == frames[0].filename]
    place = f" ({os.path.basename(own[-1].filename)}, line {own[-1].lineno})" if own else ""
    return " ".join(f"{type(error).__name__}: {error}".removesuffix(": ").split()) + place


def _module(name: str) -> ModuleType:
    if not name.endswith(".py"):
        return importlib.import_module(name)
    # The file may import its neighbours, but a name such as queue.py must not hide Python's own.
    sys.path.append(os.path.dirname(name))
    spec = importlib.util.spec_from_file_location("_gauger_collector", name)
    assert spec is not None and spec.loader is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _number(name: str, value: float | None) -> float:
    if value is None:
        return math.nan
    if not hasattr(value, "__float__"):
        raise GaugerError(f"read() gave {value!r:.60} for {name}, which is not a number")
    return float(value)


class Host:
    def open(self, source: str, options: dict[str, str], pid: int, interval: float) -> list[tuple[str, str, int]]:
        """Returns each column's name, unit and GAUGER_COLUMN_."""
        module, _, name = source.rpartition(":")
        kind = getattr(_module(module), name, None)
        if not (isinstance(kind, type) and issubclass(kind, Collector)):
            raise GaugerError(f"{module} has no class {name} that derives from gauger.Collector")
        kind.pid, kind.interval = pid, interval
        self._collector = kind(**options)
        columns = self._collector.columns
        if not isinstance(columns, (list, tuple)) or not all(isinstance(column, Column) for column in columns):
            raise GaugerError(f"{name}.columns is not a list of gauger.Column")
        for column in columns:
            if column.kind not in _KINDS:
                raise GaugerError(f"the kind of {column.name} is {column.kind!r}; write 'gauge' or 'counter'")
        self._names = dict.fromkeys(column.name for column in columns)
        return [(str(column.name), str(column.unit or ""), _KINDS.index(column.kind)) for column in columns]

    def read(self) -> list[float]:
        values: object = self._collector.read()
        if not isinstance(values, Mapping):
            raise GaugerError(f"read() gave {values!r:.60}; return a dict by the columns' names")
        for name in values.keys() - self._names.keys():
            raise GaugerError(f"read() gave {name!r:.60}, which is not among its columns")
        return [_number(name, values.get(name)) for name in self._names]

    def close(self) -> None:
        self._collector.close()
