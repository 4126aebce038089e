"""A real Slurm whose two nodes each have their own processes and their own monotonic clock."""

import contextlib
import os

from sandbox import Sandbox, lacks
from slurm_rig import BY_CGROUP, PROGRAMS, Node, Slurm

LACK = lacks(*PROGRAMS, "srun", "salloc") or (None if os.path.exists("/proc/self/ns/time") else "needs time namespaces")
CLOCKS_AHEAD = {"n1": 1_000, "n2": 500_000}
# As on many clusters, one task's end is by default the end of its step.
STRICT = f"{BY_CGROUP}\nKillOnBadExit=1\nWaitTime=1"


def node(name):
    apart = ("unshare", "--pid", "--mount-proc", "--time", f"--monotonic={CLOCKS_AHEAD[name]}", "--kill-child")
    return Node("gpu:1", ["Name=gpu File={dev}/nvidia0"], apart)


@contextlib.contextmanager
def two_nodes():
    with Sandbox() as sandbox:
        yield Slurm(sandbox, {name: node(name) for name in CLOCKS_AHEAD}, ["nvidia0"], STRICT)
