"""A process for one collector, so that an exit, a crash or a call that keeps the GIL harms no other."""

from __future__ import annotations

import contextlib
import ctypes
import json
import os
import signal
import socket
import sys
from typing import Any, NoReturn

from ..errors import GaugerError
from .host import Host, explain

_PR_SET_PDEATHSIG = 1


class Worker:
    """Each request is a line of JSON that names a method of Host, and is answered by one."""

    def __init__(self) -> None:
        self._line, theirs = socket.socketpair()
        sampler = os.getpid()
        self._pid = os.fork()
        if self._pid == 0:
            _serve(theirs, sampler)
        theirs.close()
        self._answers = self._line.makefile("rb")

    def ask(self, method: str, *arguments: object) -> Any:
        try:
            self._line.sendall(json.dumps([method, *arguments]).encode() + b"\n", socket.MSG_NOSIGNAL)
            failure, result = json.loads(self._answers.readline())
        except (OSError, ValueError):
            raise GaugerError(f"its process {self._fate()}") from None
        if failure is not None:
            raise GaugerError(failure)
        return result

    def _fate(self) -> str:
        # It is left unreaped, so that `kill` cannot meet another process with its number.
        ended = os.waitid(os.P_PID, self._pid, os.WEXITED | os.WNOWAIT)
        assert ended is not None
        if ended.si_code == os.CLD_EXITED:
            return f"exited with status {ended.si_status}"
        return f"was ended by signal {ended.si_status} ({signal.strsignal(ended.si_status)})"

    def kill(self) -> None:
        """With the programs that it is running."""
        with contextlib.suppress(OSError):
            os.killpg(self._pid, signal.SIGKILL)


def _serve(line: socket.socket, sampler: int) -> NoReturn:
    try:
        os.setsid()
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
        if os.getppid() == sampler:
            # The sampler's input and output carry its requests and its rows.
            os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
            os.dup2(2, 1)
            sys.stdout = sys.stderr
            _answer_requests(line)
    finally:
        os._exit(0)


def _answer_requests(line: socket.socket) -> None:
    host = Host()
    for request in line.makefile("rb"):
        method, *arguments = json.loads(request)
        try:
            answer = [None, getattr(host, method)(*arguments)]
        except BaseException as error:
            answer = [explain(error), None]
        line.sendall(json.dumps(answer).encode() + b"\n")
