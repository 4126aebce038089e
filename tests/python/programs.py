"""Python programs that tests run, and work for them to measure."""

import resource
import subprocess
import sys
import textwrap
import time

import psutil
from harness import ROOT

EXAMPLES = ROOT / "examples"


def run_python(*arguments, status=0):
    result = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, timeout=120)
    assert result.returncode == status, result.stderr
    return result


def run_code(code, status=0):
    return run_python("-c", "import gauger\n" + textwrap.dedent(code), status=status)


def burn(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        pass


def cpu_seconds():
    """Of this process and the children that it has waited for."""
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
