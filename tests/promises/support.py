"""All that these tests take from tests/system. When that changes, mend this file, and no other here."""

import contextlib
import subprocess

from control_plane import ControlPlane, reserve_port
from control_plane import program as cluster_program
from harness import BUILD, PROGRAM, ROOT, Gauger, fail_a_skip_in_ci, wait_for
from postgres import Postgres
from postgres import program as postgres_program
from prometheus import Prometheus, backfill

__all__ = [
    "BUILD",
    "ROOT",
    "ControlPlane",
    "Gauger",
    "Postgres",
    "fail_a_skip_in_ci",
    "postgres_program",
    "reserve_port",
    "wait_for",
]

CHART = ROOT / "deploy/helm/gauger"
HEADERS = ROOT / "include"


def serve(gauger, *arguments):
    """Starts a server of ours in the private home. The result has `port` and `stop()`."""
    return gauger.serve((PROGRAM, *arguments), cwd=gauger.home)


@contextlib.contextmanager
def prometheus_with(gauger, samples):
    """Yields the URL of a Prometheus that has these lines of OpenMetrics."""
    backfill(gauger, samples)
    with Prometheus(gauger, flags={"storage.tsdb.retention.time": "100y"}) as server:
        yield server.await_url()


def helm(gauger, *arguments):
    command = [cluster_program("helm"), *arguments]
    return subprocess.run(command, env={"HOME": str(gauger.home)}, capture_output=True, text=True, timeout=300)
