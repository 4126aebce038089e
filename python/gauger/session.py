"""An engine in this process that watches the node's devices."""

from __future__ import annotations

import atexit
import contextlib
import itertools
import numbers
import weakref
from collections.abc import Callable, Iterable
from ctypes import CFUNCTYPE, byref, c_int32, c_int64, c_void_p, sizeof
from typing import get_args

from . import _native
from ._handle import Handle
from ._structs import Options, Policy, listed, read_at
from .errors import GaugerError
from .readings import Condition, Notice, Stay
from .snapshot import Snapshot

_MODES = ("auto", "embedded", "standalone", "child")
_CONDITIONS = get_args(Condition)

_sessions: weakref.WeakSet[Session] = weakref.WeakSet()
# By the context that the library gives back, so that a call that is under way at the end finds nothing freed.
_subscriptions: dict[int, Subscription] = {}
_contexts = itertools.count(1)


def _tell(notice: int, context: int) -> None:
    if subscription := _subscriptions.get(context):
        subscription._callback(read_at(Notice, notice))


_TELL = CFUNCTYPE(None, c_void_p, c_void_p)(_tell)


def _whole(name: str, value: object, bits: int = 31) -> int:
    if not isinstance(value, numbers.Integral) or not 0 <= int(value) < 1 << bits:
        raise GaugerError(f"{name} is {value!r}; give a whole number from 0 to {(1 << bits) - 1}")
    return int(value)


def _index(what: str, name: str, names: tuple[str, ...]) -> int:
    if name not in names:
        raise GaugerError(f"{name!r} is not a {what}; there are {', '.join(names)}")
    return names.index(name)


def _bits(conditions: Iterable[str]) -> int:
    return sum({1 << _index("condition", name, _CONDITIONS) for name in conditions})


class Session:
    """It reads the devices every second, or every `interval`, until `close`, or the end of its `with` block."""

    def __init__(self, interval: float | None = None, *, mode: str = "auto") -> None:
        """Returns with the first readings taken. The package's own library has only the embedded mode."""
        if interval is not None and not (isinstance(interval, numbers.Real) and 0.01 <= interval <= 3600):
            raise GaugerError(f"the interval is {interval!r}; give seconds from 0.01 to 3600")
        options = Options(sizeof(Options), _index("mode", mode, _MODES), interval_seconds=float(interval or 0))
        self._handle: Handle = Handle("open", byref(options), release="close", thread_owner="session")
        _sessions.add(self)

    def __enter__(self) -> Session:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Ends its subscriptions too. In a fork it does nothing."""
        for subscription in list(_subscriptions.values()):
            if subscription._session is self:
                subscription.close()
        self._handle.close()

    def snapshot(self) -> Snapshot:
        """The newest readings. It waits for no driver."""
        with self._handle.use() as session:
            return Snapshot(Handle("snapshot_take", session, release="snapshot_free"))

    def history(self, pid: int) -> tuple[Stay, ...]:
        """The stays on each device of the last process with this PID. NotFoundError if the session never saw it."""
        with self._handle.use() as session:
            history = Handle("history_take", session, c_int32(_whole("pid", pid)), release="history_free")
        return listed(Stay, "get_stays", history, None)

    def subscribe(
        self,
        callback: Callable[[Notice], object],
        conditions: Iterable[Condition] = (),
        *,
        max_retired_pages: int | None = None,
        max_temperature_celsius: int | None = None,
        max_power_watts: int | None = None,
        after: int = 0,
    ) -> Subscription:
        """Calls back from another thread at each violation of `conditions`, or of any. The limits are its own."""
        if not callable(callback):
            raise GaugerError(f"the callback is {callback!r}; give a function that takes a Notice")
        limits = {"retired_pages": max_retired_pages, "thermal": max_temperature_celsius, "power": max_power_watts}
        policy = Policy(
            sizeof(Policy),
            _bits([conditions] if isinstance(conditions, str) else conditions),
            _bits(name for name, limit in limits.items() if limit is not None),
            *(_whole(f"the {name} limit", limit or 0) for name, limit in limits.items()),
            _whole("after", after, bits=63),
        )
        return Subscription(self, policy, callback)


class Subscription:
    """From `Session.subscribe`. It lasts until `close`, the end of its `with` block, or the end of its session."""

    def __init__(self, session: Session, policy: Policy, callback: Callable[[Notice], object]) -> None:
        self._session = session
        self._callback = callback
        self._id = c_int64()
        self._context = next(_contexts)
        _subscriptions[self._context] = self
        try:
            with session._handle.use() as handle:
                _native.call("subscribe", handle, byref(policy), _TELL, c_void_p(self._context), byref(self._id))
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Subscription:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """On return no call is under way, unless this is called from one."""
        _subscriptions.pop(self._context, None)
        with contextlib.suppress(GaugerError), self._session._handle.use() as session:
            _native.call("unsubscribe", session, self._id)


@atexit.register
def _close_all() -> None:
    """A callback must not meet an interpreter that is being taken down."""
    for session in list(_sessions):
        session.close()
