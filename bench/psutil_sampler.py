#!/usr/bin/env python3
"""A careful psutil loop over a tree: it keeps its Process objects, and reads each with `oneshot`."""

import json
import sys

import psutil  # type: ignore[import-untyped, import-not-found, unused-ignore]
from rig import paced


def main() -> None:
    root = psutil.Process(int(sys.argv[2]))
    known = {root.pid: root}
    for _ in paced(sys.maxsize, float(sys.argv[1])):
        known = {each.pid: known.get(each.pid, each) for each in [root, *root.children(recursive=True)]}
        total = {"count": len(known), "cpu_seconds": 0.0, "rss_bytes": 0, "read_bytes": 0, "written_bytes": 0}
        for process in known.values():
            with process.oneshot():
                times, io = process.cpu_times(), process.io_counters()
                total["cpu_seconds"] += times.user + times.system
                total["rss_bytes"] += process.memory_info().rss
                total["read_bytes"] += io.read_bytes
                total["written_bytes"] += io.write_bytes
        print(json.dumps({"process": total}), flush=True)


if __name__ == "__main__":
    main()
