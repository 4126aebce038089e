"""A machine for a kubelet: its own network, mounts and cgroups, and overlays on what it writes to, but the host's PIDs.

The thread that opens it is in its network until it closes, and so are the programs that this thread starts.
"""

import contextlib
import ctypes
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
import sandbox
from sandbox import CGROUPS, PATH

# The freezer comes first, as nothing that is frozen can be killed.
CONTROLLERS = ("freezer", "cpu", "cpuacct", "cpuset", "memory", "devices", "blkio", "pids", "name=systemd")
HOST_NAME = "node1"
# These lead nowhere. The last two are where pods look for the API server and for names.
NODE_IP, API_IP, DNS_IP = "192.0.2.1", "10.96.0.1", "10.96.0.10"

# The kubelet insists on some of the kernel's host-wide settings, so it is shown files in their place.
SET_UP = f"""
hostname {HOST_NAME}
ip link set lo up
for address in {NODE_IP} {API_IP} {DNS_IP}; do ip address add "$address/32" dev lo; done
echo 1 > /proc/sys/net/ipv4/ip_forward
mkdir private kubelet
for folder in /run private {CGROUPS}; do mount -n -t tmpfs -o mode=755 none "$folder"; done
for folder in /etc /usr/local /var/lib /var/log; do
  layers=$PWD/private$folder
  mkdir -p "$layers/upper" "$layers/work"
  mount -t overlay -o "lowerdir=$folder,upperdir=$layers/upper,workdir=$layers/work" none "$folder"
done
mkdir -p /var/lib/kubelet
mount --bind kubelet /var/lib/kubelet
for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \\
    kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
  file=$(mktemp -p private)
  echo "${{setting#*=}}" > "$file"
  mount --bind "$file" "/proc/sys/${{setting%=*}}"
done
for hierarchy; do
  for controller in $(echo "${{hierarchy#name=}}" | tr , ' '); do
    mkdir "{CGROUPS}/$controller"
    mount -t cgroup -o "$hierarchy" none "{CGROUPS}/$controller"
  done
done
mount --make-rshared /
echo ready
exec sleep infinity
"""


def own_cgroups():
    """This process's folder in each hierarchy, by that hierarchy's controllers."""
    lines = [line.split(":", 2) for line in Path("/proc/self/cgroup").read_text().splitlines()]
    return {
        names: CGROUPS / controller.removeprefix("name=") / path.lstrip("/")
        for controller in CONTROLLERS
        for _, names, path in lines
        if controller in names.split(",")
    }


@contextlib.contextmanager
def in_network_of(pid):
    def join(network):
        if ctypes.CDLL(None, use_errno=True).setns(network.fileno(), 0) != 0:
            raise OSError(ctypes.get_errno(), f"cannot enter {network.name}")

    with open("/proc/thread-self/ns/net") as own, open(f"/proc/{pid}/ns/net") as theirs:
        join(theirs)
        try:
            yield
        finally:
            join(own)


class NodeSandbox:
    def __init__(self, *programs):
        if reason := sandbox.lacks(*programs):
            pytest.skip(reason)
        if not set(CONTROLLERS) <= set(",".join(own_cgroups()).split(",")):
            pytest.skip(f"needs cgroup v1 with {', '.join(CONTROLLERS)}")
        self.folder = Path(tempfile.mkdtemp(prefix="gauger-node-"))
        # Below our own, so that its limits still hold.
        self._cgroups = {names: parent / self.folder.name for names, parent in own_cgroups().items()}
        self._enter = ()
        self._children = []
        self._undo = contextlib.ExitStack()

    def __enter__(self):
        with self._undo:
            command = [sys.executable, sandbox.__file__, self.folder, *self._cgroups.values()]
            self._undo.callback(
                self._clear_up, subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True)
            )
            self._make_cgroups()
            self._open()
            self._undo = self._undo.pop_all()
        return self

    def __exit__(self, *_):
        self._undo.close()

    def _clear_up(self, janitor):
        """The janitor acts when its input ends, so it does that even if the tests are killed."""
        janitor.stdin.close()
        assert janitor.wait() == 0, f"{self.folder.name} was not cleared up"
        for child in self._children:
            child.wait()

    def _make_cgroups(self):
        for names, cgroup in self._cgroups.items():
            cgroup.mkdir()
            if "cpuset" in names:
                for name in ("cpuset.cpus", "cpuset.mems"):
                    (cgroup / name).write_text((cgroup.parent / name).read_text())
                (cgroup / "cgroup.clone_children").write_text("1")

    def _open(self):
        namespaces = ("--net", "--mount", "--uts", "--ipc", "--cgroup")
        command = ("unshare", *namespaces, "--propagation=private", "sh", "-ec", SET_UP, "sh", *self._cgroups)
        holder = self.start(*command, stdout=subprocess.PIPE)
        with holder.stdout:
            assert holder.stdout.readline() == b"ready\n", "the node could not be set up"
        self._enter = ("nsenter", *namespaces, f"--target={holder.pid}", "env", f"--chdir={self.folder}")
        self._root = Path(f"/proc/{holder.pid}/root")
        self._undo.enter_context(in_network_of(holder.pid))

    @property
    def tether(self):
        """The start of a command that ends with the sandbox."""
        join = "".join(f"echo $$ > '{cgroup}/cgroup.procs'; " for cgroup in self._cgroups.values())
        return ("sh", "-ec", f'{join}exec "$@"', "sh")

    def path(self, inside):
        """How the test reaches a file of the node's."""
        return self._root / os.path.relpath(inside, "/")

    def write(self, inside, text, mode=0o644):
        """Writes a file whole. A relative path is in `folder`. Returns its path inside."""
        path = self.path(self.folder / inside)
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".{path.name}")
        draft.write_text(text)
        draft.chmod(mode)
        draft.replace(path)
        return self.folder / inside

    def copy(self, source, inside):
        self.path(inside).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, self.path(inside))

    def start(self, *command, **options):
        words = [str(word) for word in (*self.tether, *self._enter, *command)]
        environment = {"PATH": PATH, "HOME": str(self.folder), "TZ": "UTC"}
        options.setdefault("stdin", subprocess.DEVNULL)
        self._children.append(subprocess.Popen(words, env=environment, cwd=self.folder, **options))
        return self._children[-1]

    def run(self, *command):
        process = self.start(*command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        output, errors = process.communicate(timeout=240)
        assert process.returncode == 0, f"{command}: {errors}"
        return output
