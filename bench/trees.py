"""What the profiler's benchmarks watch: trees of real processes."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def new_cgroup(version: int) -> Iterator[Path | None]:
    """Below our own. None if this host or this user cannot make one."""
    controller = "cpuacct" if version == 1 else ""
    groups = [line.split(":", 2) for line in Path("/proc/self/cgroup").read_text().splitlines()]
    mounts = [line.split() for line in Path("/proc/self/mounts").read_text().splitlines()]
    folders = [
        Path(point + path) / f"gauger-bench-{os.getpid()}"
        for _, controllers, path in groups
        if controller in controllers.split(",")
        for _, point, kind, options, *_ in mounts
        if (kind == "cgroup" and controller in options.split(",") if version == 1 else kind == "cgroup2")
    ]
    if not folders or not os.access(folders[0].parent, os.W_OK):
        yield None
        return
    folders[0].mkdir()
    try:
        yield folders[0]
    finally:
        folders[0].rmdir()


@contextmanager
def running_tree(
    build: Path, count: int, busy: int, *, waking: bool = False, cgroup: Path | None = None
) -> Iterator[list[int]]:
    """The ids of its processes, the parent's first."""

    def join() -> None:
        if cgroup:
            (cgroup / "cgroup.procs").write_text(str(os.getpid()))

    command = [str(build / "bench" / "process_tree"), str(count), str(busy), *["waking"] * waking]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, preexec_fn=join) as tree:
        assert tree.stdout
        yield [int(pid) for pid in tree.stdout.readline().split()]
