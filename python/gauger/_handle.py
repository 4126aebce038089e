"""Ownership of what the library allocates."""

from __future__ import annotations

import os
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import byref, c_void_p
from typing import NoReturn

from . import _native
from .errors import GaugerError


def _release(function: str, pointer: c_void_p, only_in: int | None) -> None:
    if only_in in (None, os.getpid()):
        getattr(_native.library(), f"gauger_{function}")(pointer)


class Handle:
    """Passed to a call as its pointer. It is released with the last reference, so never under another's call."""

    def __init__(self, make: str, *arguments: object, release: str, thread_owner: str = "") -> None:
        """`thread_owner` names a thing that has threads. A fork has none of them, so it neither uses nor frees it."""
        self._pointer = c_void_p()
        self._name = thread_owner
        self._only_in = os.getpid() if thread_owner else None
        self._lock = threading.RLock()
        self._users = 0
        self._is_closed = False
        # Before the call, which a KeyboardInterrupt may follow at once. To release NULL does nothing.
        self._release = weakref.finalize(self, _release, release, self._pointer, self._only_in)
        # At exit, daemon threads and other exit handlers may still be using it.
        self._release.atexit = False
        _native.call(make, *arguments, byref(self._pointer))

    def __reduce__(self) -> NoReturn:
        raise GaugerError("this holds memory of the library's, and cannot be pickled or copied; pass on its results")

    @property
    def _as_parameter_(self) -> c_void_p:
        return self._pointer

    @property
    def is_usable(self) -> bool:
        return self._only_in in (None, os.getpid())

    def checked(self) -> Handle:
        if not self.is_usable:
            raise GaugerError(f"a {self._name} does not survive a fork; make another in this process")
        return self

    @contextmanager
    def use(self) -> Iterator[Handle]:
        """Around each call with a handle that may be closed."""
        with self.checked()._lock:
            if self._is_closed:
                raise GaugerError(f"the {self._name} is closed")
            self._users += 1
        try:
            yield self
        finally:
            with self._lock:
                self._users -= 1
            self._release_if_idle()

    def close(self) -> None:
        """Releases it now, or as the last use ends."""
        if self.is_usable:
            self._is_closed = True
            self._release_if_idle()

    def _release_if_idle(self) -> None:
        with self._lock:
            is_idle = self._is_closed and not self._users
        if is_idle:
            self._release()
