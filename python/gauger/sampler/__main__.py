from __future__ import annotations

import os
import signal
import sys
from ctypes import addressof, c_void_p

from .. import _native
from ..errors import GaugerError
from .plugin import Plugin
from .worker import Worker


def _python_collectors(words: list[str]) -> list[str]:
    try:
        return list(_native.ask("internal_python_collectors", _native.tree(words))["collectors"])
    except GaugerError:
        # The sampler itself answers --help and wrong words.
        return []


def main(words: list[str]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    names = _python_collectors(words)
    # They fork, so they come before any thread.
    workers = [Worker() for _ in names]
    plugins = [Plugin(worker) for worker in workers]
    tables = (c_void_p * len(plugins))(*(addressof(plugin.table) for plugin in plugins))
    status = _native.library().gauger_internal_run_sampler(_native.tree(words), _native.tree(names), tables)
    for worker in workers:
        worker.kill()
    # Without waiting for a thread that is stuck in a driver or on a collector.
    os._exit(status)


if __name__ == "__main__":
    main(sys.argv[1:])
