"""Ownership of what the library allocates."""

from __future__ import annotations

import os
import weakref
from ctypes import byref, c_void_p

from . import _native
from .errors import GaugerError


def _release(function: str, pointer: c_void_p, owner: int) -> None:
    # A fork has none of the threads that this would wait for, and shares the helpers that it would end.
    if os.getpid() == owner:
        getattr(_native.library(), f"gauger_{function}")(pointer)


class Handle:
    """Passed to a call as its pointer. It is released with the last reference, so never under another's call."""

    def __init__(self, make: str, *arguments: object, release: str, forks: bool = True) -> None:
        """`forks` says whether it may be used in a fork of this process."""
        self._pointer = c_void_p()
        self._owner = os.getpid()
        self._forks = forks
        # Before the call, which a KeyboardInterrupt may follow at once. To release NULL does nothing.
        # Not at exit, when daemon threads and other exit handlers may still be using it.
        weakref.finalize(self, _release, release, self._pointer, self._owner).atexit = False
        _native.call(make, *arguments, byref(self._pointer))

    @property
    def is_usable(self) -> bool:
        return self._forks or os.getpid() == self._owner

    def checked(self, what: str) -> Handle:
        if not self.is_usable:
            raise GaugerError(
                f"this {what} belongs to process {self._owner}, and does not survive a fork; make another"
            )
        return self

    @property
    def _as_parameter_(self) -> c_void_p:
        return self._pointer
