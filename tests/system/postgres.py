"""A real PostgreSQL in a private folder, reached by a Unix socket there.

As a program, it runs a command with the URL of such a server in GAUGER_TEST_POSTGRES.
"""

import itertools
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from harness import PEERS, wait_for

NOBODY = 65534
# The exit status by which CTest knows a skip.
SKIPPED = 77


def program(name):
    for root in (Path("/"), *PEERS.glob("postgresql*")):
        if found := sorted(root.glob(f"usr/lib/postgresql/*/bin/{name}")):
            return found[-1]
    if found := shutil.which(name):
        return Path(found)
    pytest.skip(f"needs PostgreSQL's {name}, which scripts/test unpacks")


def memory():
    """A folder in memory, if one has room and TMPDIR names no other. A disk is slow to delete a database's files."""
    folder = Path("/dev/shm")
    if "TMPDIR" in os.environ:
        return None
    is_usable = os.access(folder, os.W_OK) and not os.statvfs(folder).f_flag & os.ST_NOEXEC
    return folder if is_usable and shutil.disk_usage(folder).free > 4 << 30 else None


class Postgres:
    """Keywords are the server's settings. One with fsync="on" is on a disk."""

    def __init__(self, **settings):
        self._programs, self._psql = program("initdb").parent, program("psql")
        self._scratch = tempfile.TemporaryDirectory(prefix="gauger-pg-", dir=None if "fsync" in settings else memory())
        self.home = Path(self._scratch.name)
        self.log = self.home / "log"
        self.process = None
        self._numbers = itertools.count(1)
        self._settings = {
            "listen_addresses": "",
            "unix_socket_directories": self.home,
            "fsync": "off",
            "shared_buffers": "32MB",
            "dynamic_shared_memory_type": "mmap",
            "jit": "off",
        } | settings
        self._as_server = {"cwd": self.home, "env": {"LC_ALL": "C"}, "stdin": subprocess.DEVNULL}
        if os.geteuid() == 0:
            self._leave_root()

    def _leave_root(self):
        """The server refuses to be root, and another user may be unable to reach an unpacked copy."""
        os.chown(self.home, NOBODY, NOBODY)
        self._as_server |= {"user": NOBODY, "group": NOBODY, "extra_groups": []}
        unpacked = PEERS / "postgresql"
        if self._programs.is_relative_to(unpacked):
            shutil.copytree(unpacked, self.home / "copy", symlinks=True, ignore=shutil.ignore_patterns("bitcode"))
            self._programs = self.home / "copy" / self._programs.relative_to(unpacked)

    def __enter__(self):
        # Text is ordered for people, as on most servers, which the ledger must not depend on.
        options = "-D data -U gauger -A trust -E UTF8 --no-sync --locale-provider icu --icu-locale en"
        made = subprocess.run([self._programs / "initdb", *options.split()], capture_output=True, **self._as_server)
        assert made.returncode == 0, made.stderr.decode()
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()
        self._scratch.cleanup()

    def start(self):
        """Returns once it takes connections."""
        command = [self._programs / "postgres", "-D", "data", *(f"--{k}={v}" for k, v in self._settings.items())]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log, **self._as_server)

        def is_ready():
            assert self.process.poll() is None, self.log.read_text()
            return "ready to accept connections" in self.log.read_text()

        wait_for(is_ready, "PostgreSQL to start", timeout=120)

    def kill(self):
        """Ends each of its processes at once, as a crash does: the next start recovers from the write-ahead log."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()

    def url(self, database="postgres", user="gauger"):
        return f"postgresql://{user}@/{database}?host={self.home}"

    def database(self):
        """The URL of a new, empty database."""
        name = f"ledger{next(self._numbers)}"
        self.sql(self.url(), f"CREATE DATABASE {name} STRATEGY file_copy")
        return self.url(name)

    def sql(self, url, statement):
        """Returns the rows, as tuples of text."""
        command = [self._psql, "-XqAt0", "-F\x1f", "-d", url, "-c", statement]
        result = subprocess.run(command, env={"PGCLIENTENCODING": "UTF8"}, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return [tuple(row.split("\x1f")) for row in result.stdout.split("\0")[:-1]]


@pytest.fixture(scope="session")
def postgres():
    """Shared by all tests. One that kills its server makes its own."""
    with Postgres() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def store(request, gauger):
    """A value for --ledger, which also becomes `gauger.ledger`."""
    if request.param == "postgresql":
        gauger.ledger = request.getfixturevalue("postgres").database()
    return gauger.ledger


def main():
    try:
        server = Postgres()
    except pytest.skip.Exception as reason:
        print(reason, file=sys.stderr)
        return 1 if os.environ.get("CI") else SKIPPED
    with server:
        return subprocess.call(sys.argv[1:], env=os.environ | {"GAUGER_TEST_POSTGRES": server.url()})


if __name__ == "__main__":
    sys.exit(main())
