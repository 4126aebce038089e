"""The node's devices at one moment."""

from __future__ import annotations

import itertools
from ctypes import byref, c_double, c_size_t

from . import _native, _structs
from ._handle import Handle
from ._native import text
from ._structs import listed
from .readings import CollectorStatus, Device, Engine, Holder, Incident, Link, Process, Status


class Snapshot:
    """From `Session.snapshot`. It never changes, and may outlive its session. A `uuid` picks one device."""

    def __init__(self, handle: Handle) -> None:
        self._handle = handle

    def devices(self, uuid: str | None = None) -> tuple[Device, ...]:
        """Slices follow their parent."""
        return listed(Device, "get_devices", self._handle, text(uuid))

    def status(self, uuid: str | None = None) -> tuple[Status, ...]:
        return listed(Status, "get_status", self._handle, text(uuid))

    def telemetry(self, uuid: str) -> dict[str, float | None]:
        """Every further reading of a device, such as "sm_clock_mhz"."""
        readings: dict[str, float | None] = {}
        value = c_double()
        for index in itertools.count():
            name = _native.library().gauger_telemetry_name(c_size_t(index))
            if name is None:
                break
            _native.call("get_telemetry", self._handle, text(uuid), name, byref(value))
            readings[name.decode()] = _structs.known(value.value)
        return readings

    def holders(self, uuid: str | None = None) -> tuple[Holder, ...]:
        return listed(Holder, "get_holders", self._handle, text(uuid))

    def processes(self, uuid: str | None = None) -> tuple[Process, ...]:
        return listed(Process, "get_processes", self._handle, text(uuid))

    def incidents(self, uuid: str | None = None) -> tuple[Incident, ...]:
        """A device's worst comes first."""
        return listed(Incident, "get_incidents", self._handle, text(uuid))

    def topology(self, uuid: str | None = None) -> tuple[Link, ...]:
        """A link is listed from both of its ends."""
        return listed(Link, "get_topology", self._handle, text(uuid))

    def engine(self) -> Engine:
        return _structs.one(Engine, "get_engine", self._handle)

    def collectors(self) -> tuple[CollectorStatus, ...]:
        """Each driver, with the cause if it is absent or failing."""
        return listed(CollectorStatus, "get_collectors", self._handle)
