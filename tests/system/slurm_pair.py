"""A real Slurm whose two nodes each have their own processes and their own monotonic clock."""

import contextlib
import os
import tempfile
from pathlib import Path

from sandbox import CGROUPS, Sandbox, lacks
from slurm_rig import BY_CGROUP, PROGRAMS, Node, Slurm

LACK = lacks(*PROGRAMS, "srun", "salloc") or (None if os.path.exists("/proc/self/ns/time") else "needs time namespaces")
CLOCKS_AHEAD = {"n1": 1_000, "n2": 500_000}
# As on many clusters, one task's end is by default the end of its step.
STRICT = f"{BY_CGROUP}\nKillOnBadExit=1\nWaitTime=1"

# The tasks end together, and late enough for a tick to have seen all that they did.
BURN = """\
import os, pathlib, sys, time
folder = pathlib.Path(sys.argv[1])
while time.process_time() < float(sys.argv[2 + int(os.environ["SLURM_PROCID"])]):
    sum(range(1000))
(folder / os.environ["SLURMD_NODENAME"]).touch()
while not ((folder / "n1").exists() and (folder / "n2").exists()):
    time.sleep(0.1)
time.sleep(0.5)
(folder / os.environ["SLURMD_NODENAME"]).write_text(str(time.process_time()))
"""


def node(name):
    apart = ("unshare", "--pid", "--mount-proc", "--time", f"--monotonic={CLOCKS_AHEAD[name]}", "--kill-child")
    return Node("gpu:1", ["Name=gpu File={dev}/nvidia0"], apart)


@contextlib.contextmanager
def two_nodes():
    with Sandbox() as sandbox:
        yield Slurm(sandbox, {name: node(name) for name in CLOCKS_AHEAD}, ["nvidia0"], STRICT)


def burn_script(slurm):
    """`python3 SCRIPT FOLDER A B`: task 0 burns A seconds of CPU and task 1 B. Each writes FOLDER/NODE with its sum."""
    return slurm.sandbox.write("burn.py", BURN)


def new_folder(slurm):
    folder = Path(tempfile.mkdtemp(dir=slurm.sandbox.folder))
    folder.chmod(0o777)
    return folder


def sampler_on(slurm, node):
    """The PID, as we see it, of the one task of the node's step 0."""
    groups = CGROUPS / "freezer" / slurm.sandbox.folder.name
    [members] = groups.glob(f"slurm_{node}/uid_*/job_*/step_0/cgroup.procs")
    [pid] = [pid for pid in members.read_text().split() if "--home" in Path(f"/proc/{pid}/cmdline").read_text()]
    return int(pid)
