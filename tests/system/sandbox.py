"""A machine within the machine, with its own users, network, mounts and cgroups, but the host's PIDs."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import HAS_HOSTS_PIDS

CONTROLLERS = ("freezer", "devices")
CGROUPS = Path("/sys/fs/cgroup")
USERS = {"user1": 61001, "user2": 61002}
HOST_NAME = "sandbox"
PATH = "/usr/sbin:/usr/bin:/sbin:/bin"

# Slurm resolves names with AI_ADDRCONFIG, which needs an address other than loopback's.
SET_UP = f"""
hostname {HOST_NAME}
ip link set lo up
ip address add 192.0.2.1/32 dev lo
for file in hosts passwd group; do mount --bind "$file" "/etc/$file"; done
[ ! -d /run/nscd ] || mount -t tmpfs none /run/nscd
mount -t tmpfs none {CGROUPS}
for controller in {" ".join(CONTROLLERS)}; do
  mkdir "{CGROUPS}/$controller"
  mount -t cgroup -o "$controller" none "{CGROUPS}/$controller"
done
echo ready
exec sleep infinity
"""


def lacks(*programs):
    """Why a sandbox that runs these programs cannot be made here; None if it can."""
    if os.geteuid() != 0:
        return "needs root"
    for program in ("unshare", "nsenter", "setpriv", "ip", *programs):
        if not shutil.which(program, path=PATH):
            return f"needs {program}"
    if not all(os.access(CGROUPS / controller / "tasks", os.W_OK) for controller in CONTROLLERS):
        return f"needs cgroup v1 with the controllers {' and '.join(CONTROLLERS)}"
    if not HAS_HOSTS_PIDS:
        return "needs the host's PID namespace"
    if subprocess.run([shutil.which("unshare", path=PATH), "-nmuC", "true"], capture_output=True).returncode != 0:
        return "needs the right to make namespaces"
    return None


def in_cgroup(path=""):
    """The start of a command that runs in a cgroup, which is made if need be."""
    folders = " ".join(f'"{CGROUPS / controller}/$0"' for controller in CONTROLLERS)
    enter = f'for folder in {folders}; do mkdir -p "$folder"; echo $$ > "$folder/cgroup.procs"; done; exec "$@"'
    return ("sh", "-ec", enter, path)


def as_user(user):
    """The start of a command that runs as one of USERS, or as a bare number."""
    uid = USERS.get(user, user)
    return ("setpriv", f"--reuid={uid}", f"--regid={uid}", "--clear-groups")


class Sandbox:
    """Whatever runs behind `prefix` is inside, and ends with it."""

    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="gauger-sandbox-"))
        # It clears up when its input ends, so it does that even if the tests are killed.
        self._janitor = subprocess.Popen(
            [sys.executable, __file__, self.folder], stdin=subprocess.PIPE, start_new_session=True
        )
        self._children = []
        self.environment = {"PATH": PATH, "TZ": "UTC"}
        self.prefix = ()
        try:
            self._open()
        except BaseException:
            self.close()
            raise

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def _open(self):
        self.folder.chmod(0o755)
        users = {"root": 0, **USERS}.items()
        self.write("passwd", "".join(f"{name}:x:{uid}:{uid}::/:/bin/sh\n" for name, uid in users))
        self.write("group", "".join(f"{name}:x:{uid}:\n" for name, uid in users))
        self.write("hosts", f"127.0.0.1 localhost {HOST_NAME}\n")
        command = (*in_cgroup(self.folder.name), "unshare", "-nmuC", "--propagation=private", "sh", "-ec", SET_UP)
        holder = self.start(*command, stdout=subprocess.PIPE)
        with holder.stdout:
            assert holder.stdout.readline() == b"ready\n", "the sandbox could not be set up"
        enter = ("nsenter", "--net", "--mount", "--uts", "--cgroup", f"--target={holder.pid}")
        self.prefix = (*enter, "env", f"--chdir={self.folder}", *in_cgroup())

    def close(self):
        self._janitor.stdin.close()
        assert self._janitor.wait() == 0, f"{self.folder.name} was not cleared up"
        for child in self._children:
            child.wait()

    def write(self, name, text, mode=0o644):
        path = self.folder / name
        path.write_text(text)
        path.chmod(mode)
        return path

    def start(self, *command, **options):
        words = [str(word) for word in (*self.prefix, *command)]
        options.setdefault("stdin", subprocess.DEVNULL)
        self._children.append(subprocess.Popen(words, env=self.environment, cwd=self.folder, **options))
        return self._children[-1]

    def run(self, *command, check=True):
        """Returns the output, or None for a failure that is not checked."""
        process = self.start(*command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, errors="replace")
        output, errors = process.communicate(timeout=120)
        assert process.returncode == 0 or not check, f"{command}: {errors}"
        return output if process.returncode == 0 else None


def remove_cgroup(cgroup):
    """Kills what is in it and below it. Fails while any of that is still dying."""
    with contextlib.suppress(FileNotFoundError):
        for pid in (cgroup / "cgroup.procs").read_text().split():
            with contextlib.suppress(ProcessLookupError):
                os.kill(int(pid), signal.SIGKILL)
        if (cgroup / "freezer.state").exists():
            (cgroup / "freezer.state").write_text("THAWED")
        for child in filter(Path.is_dir, cgroup.iterdir()):
            remove_cgroup(child)
        cgroup.rmdir()


def clear_up(folder, *cgroups):
    deadline = time.monotonic() + 60
    for cgroup in cgroups or (CGROUPS / controller / folder.name for controller in CONTROLLERS):
        while cgroup.exists():
            try:
                remove_cgroup(cgroup)
            except OSError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.02)
    shutil.rmtree(folder)


if __name__ == "__main__":
    sys.stdin.read()
    clear_up(*map(Path, sys.argv[1:]))
