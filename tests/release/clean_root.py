"""A machine that has only the essential packages of this one's release, in namespaces of its own.

    with CleanRoot() as machine:
        machine.copy_in(package, "/tmp")
        machine.run("apt-get", "install", "-y", f"/tmp/{package.name}", online=True)
        machine.shell("gauger demo")

It has no package lists until `apt-get update`. Its mounts, processes and changes end with it.
"""

import fcntl
import functools
import os
import platform
import re
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest
from harness import ROOT

CACHE = ROOT / "build" / "clean-root"
PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
# How this machine reaches its mirrors and registries.
SITE_FILES = ("/etc/hosts", "/etc/resolv.conf", "/etc/pip.conf", "/usr/local/share/ca-certificates")
SITE_VARIABLES = re.compile(r"(?i:(https?|no)_proxy)|PIP_(INDEX_URL|DEFAULT_TIMEOUT)")

# PID 1 then runs each line of its input, and ends with that input. The kernel's settings are shown read-only.
SET_UP = r"""
mkdir upper work root
mount -t overlay -o "lowerdir=$0,upperdir=upper,workdir=work" none root
cd root
mount -t proc proc proc
mount --bind -o ro proc/sys proc/sys
mount -t sysfs -o ro sysfs sys
for folder in dev run; do mount -t tmpfs -o mode=755 none "$folder"; done
for name in null zero full random urandom tty; do cp -a "/dev/$name" dev; done
mkdir -m 1777 dev/pts dev/shm run/lock
mount -t devpts -o newinstance,ptmxmode=666,mode=620,gid=5 devpts dev/pts
ln -s pts/ptmx dev/ptmx
ln -s /proc/self/fd dev/fd
ln -s fd/0 dev/stdin && ln -s fd/1 dev/stdout && ln -s fd/2 dev/stderr
ip link set lo up
# It leads nowhere. With no address but 127.0.0.1, getaddrinfo finds nothing for some programs, such as Slurm's.
ip address add 192.0.2.1/32 dev lo
read -r own_pid _ </proc/self/stat
pivot_root . mnt
umount --lazy /mnt
cd /
echo "$own_pid"
while read -r line; do eval "$line"; done
"""


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


@functools.cache
def apt_sources():
    """(mirror, suite, component) for each of apt's sources that is the distribution's own."""
    origin = platform.freedesktop_os_release()["ID"].capitalize()
    wanted = ("--format", "$(REPO_URI) $(RELEASE) $(COMPONENT)", "Identifier: Packages", f"Origin: {origin}")
    return list(
        dict.fromkeys(tuple(line.split()) for line in output_of("apt-get", "indextargets", *wanted).splitlines())
    )


def base_root():
    """The files that every clean root starts from. They are fetched once, and appear whole or not at all."""
    if os.geteuid() != 0 or not shutil.which("debootstrap", path=PATH):
        pytest.skip("a clean root needs root and debootstrap")
    suite = platform.freedesktop_os_release()["VERSION_CODENAME"]
    base, draft = CACHE / suite, CACHE / "draft"
    CACHE.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (CACHE / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not base.exists():
            mirrors = [mirror for mirror, release, _ in apt_sources() if release == suite]
            assert mirrors, f"apt knows no mirror of {suite}; run apt-get update"
            shutil.rmtree(draft, ignore_errors=True)
            private = ("unshare", "--mount", "--pid", "--fork", "--kill-child")
            command = (*private, "debootstrap", "--variant=minbase", suite, draft, mirrors[0])
            result = subprocess.run(command, env=os.environ | {"PATH": PATH}, capture_output=True, text=True)
            assert result.returncode == 0, result.stdout[-3000:] + result.stderr
            for folder in ("var/cache/apt/archives", "var/lib/apt/lists"):
                shutil.rmtree(draft / folder)
                (draft / folder / "partial").mkdir(parents=True)
            draft.rename(base)
    return base


class CleanRoot:
    """Its commands have a network of their own, with loopback alone, unless they are run `online`."""

    def __init__(self):
        base = base_root()
        self._folder = tempfile.TemporaryDirectory(prefix="gauger-root-")
        self.pid, self._children = None, []
        namespaces = ("--mount", "--pid", "--net", "--ipc", "--uts", "--propagation=private")
        # Should the tests be killed, all that runs inside ends too.
        command = ("setpriv", "--pdeathsig=KILL", "unshare", *namespaces, "--kill-child", "bash", "-ec", SET_UP, base)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        self._holder = subprocess.Popen(command, cwd=self._folder.name, env={"PATH": PATH}, umask=0o022, **pipes)
        try:
            pid = self._holder.stdout.readline()
            assert pid, f"the clean root could not be set up: {self._holder.stderr.read()}"
            self.pid = int(pid)
            self._configure()
        except BaseException:
            self.close()
            raise

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def _configure(self):
        for name in filter(os.path.exists, SITE_FILES):
            self.copy_in(name, os.path.dirname(name))
        self.write("/etc/apt/sources.list", "".join(f"deb {' '.join(source)}\n" for source in apt_sources()))
        wanted = ("Acquire::http", "Acquire::https", "Acquire::Check-Valid-Until", "Acquire::Check-Date")
        self.write("/etc/apt/apt.conf.d/50site", output_of("apt-config", "dump", "--no-empty", *wanted))
        self.write("/etc/dpkg/dpkg.cfg.d/throwaway", "force-unsafe-io\n")

    def close(self):
        # With its PID 1 goes every process inside.
        if self.pid and self._holder.poll() is None:
            os.kill(self.pid, signal.SIGKILL)
        self._holder.communicate()
        for child in self._children:
            child.wait()
        self._folder.cleanup()

    def tell_init(self, line):
        """Has PID 1 run a line of shell."""
        print(line, file=self._holder.stdin, flush=True)

    def path(self, name):
        """A file inside, as it is reached from outside. A link to an absolute path would lead outside."""
        return Path(f"/proc/{self.pid}/root/{name}")

    def write(self, name, text, mode=0o644):
        self.path(name).parent.mkdir(parents=True, exist_ok=True)
        self.path(name).write_text(text)
        self.path(name).chmod(mode)

    def copy_in(self, source, folder):
        """Copies a file or a folder into `folder`, and returns its name there."""
        self.path(folder).mkdir(parents=True, exist_ok=True)
        subprocess.run(["cp", "-RH", "--preserve=mode,timestamps", source, self.path(folder)], check=True)
        return f"{folder}/{Path(source).name}"

    def add_user(self, name):
        self.run("useradd", "--create-home", "--shell=/bin/bash", name)

    def start(self, *command, user="root", cwd=None, online=False, env=None, **popen):
        """Starts a command in its user's home, or in `cwd`. It ends with the root at the latest."""
        home = "/root" if user == "root" else f"/home/{user}"
        site = {name: value for name, value in os.environ.items() if online and SITE_VARIABLES.fullmatch(name)}
        environment = {"PATH": PATH, "HOME": home, "USER": user, "LANG": "C.UTF-8"} | site | (env or {})
        enter = (
            "nsenter",
            f"--target={self.pid}",
            "--mount",
            "--pid",
            "--ipc",
            "--uts",
            *(() if online else ["--net"]),
        )
        become = ("setpriv", f"--reuid={user}", f"--regid={user}", "--init-groups", "env", f"--chdir={cwd or home}")
        popen.setdefault("stdin", subprocess.DEVNULL)
        words = [str(word) for word in (*enter, *become, *command)]
        self._children.append(subprocess.Popen(words, env=environment, umask=0o022, **popen))
        return self._children[-1]

    def run(self, *command, status=0, timeout=600, **options):
        """Takes the options of start(), and checks the exit status unless `status` is None."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "errors": "replace"}
        process = self.start(*command, **pipes, **options)
        output, errors = process.communicate(timeout=timeout)
        assert status in (None, process.returncode), (
            f"{command}: {process.returncode}\n{output[-3000:]}{errors[-3000:]}"
        )
        return subprocess.CompletedProcess(command, process.returncode, output, errors)

    def shell(self, script, **options):
        return self.run("bash", "-e", "-o", "pipefail", "-c", script, **options)

    def apt(self, *arguments, **options):
        """Runs apt-get, which asks nothing and takes no package that is only recommended."""
        quiet = {"DEBIAN_FRONTEND": "noninteractive"}
        return self.run("apt-get", "-qy", "--no-install-recommends", *arguments, online=True, env=quiet, **options)


@pytest.fixture
def clean_root():
    with CleanRoot() as machine:
        yield machine
