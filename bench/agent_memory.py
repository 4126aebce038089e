#!/usr/bin/env python3
"""The memory and processor time of an agent that watches 8 devices and 256 real processes, all replaced each tick."""

import argparse
import time
from pathlib import Path

from rig import PROCESSES, Node, Server, running_node

REPORTS = 10


def live_one_generation(node: Node, agent: Server) -> None:
    """A birth counts only once the agent has named its owner."""
    node.replace(range(PROCESSES))
    while True:
        time.sleep(1.2 - time.time() % 1)
        if agent.tenants() == node.pids():
            break
    agent.scrape()


def describe(agent: Server, births: int, started: float) -> str:
    load = agent.cpu_seconds() / (time.monotonic() - started)
    sizes = "".join(f"{agent.mebibytes(name):>11.1f}" for name in ("VmRSS", "RssAnon", "VmHWM"))
    return f"{births:>8,}{sizes}{agent.open_files():>7}{load:>11.1%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--births", type=int, default=100_000)
    arguments = parser.parse_args()
    generations = -(-arguments.births // (PROCESSES * REPORTS))

    with running_node(arguments.program) as node:
        started = time.monotonic()
        agent = node.agent()
        print("  births    RSS MiB   anon MiB   peak MiB  files  of a core")
        for report in range(1, REPORTS + 1):
            for _ in range(generations):
                live_one_generation(node, agent)
            print(describe(agent, report * generations * PROCESSES, started), flush=True)


if __name__ == "__main__":
    main()
