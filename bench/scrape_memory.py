#!/usr/bin/env python3
"""The resident memory of an agent and of an exporter after 10,000 scrapes, with process churn and XIDs."""

import argparse
import re
from pathlib import Path

from rig import PROCESSES, Entry, Server, label_values, paced, require, running_node, wait_until

TARGET_MIB = 32
REPORTS = 10
# A quarter of the processes are replaced at every tenth scrape.
SCRAPES_BETWEEN_CHANGES = 10
REPLACED = PROCESSES // 4


def xids_counted(agent: Server) -> int:
    return sum(int(count) for count in re.findall(r"^gauger_device_xids_total{.*} (\d+)", agent.scrape(), re.MULTILINE))


def xid_faults(interval_ms: int) -> list[Entry]:
    """Each GPU has bursts of an application's XID, and now and then one that bears on its health."""
    return [
        {"kind": "xid", "code": 13, "count": 5, "period": f"{20 * interval_ms}ms"},
        {"kind": "xid", "code": 94, "period": f"{100 * interval_ms}ms"},
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--scrapes", type=int, default=10_000)
    parser.add_argument("--interval-ms", type=int, default=100, help="between samples, and between scrapes")
    arguments = parser.parse_args()

    with running_node(arguments.program) as node:
        servers = agent, exporter = node.agent(arguments.interval_ms), node.exporter(arguments.interval_ms)
        node.inject(*xid_faults(arguments.interval_ms))
        births = 0
        print(f"{'':26}{'agent':>26}{'exporter':>26}")
        print(" scrapes   births     XIDs" + "  RSS MiB  peak MiB  files" * 2)
        for scrapes in paced(arguments.scrapes, arguments.interval_ms / 1000):
            for server in servers:
                server.scrape()
            if scrapes % SCRAPES_BETWEEN_CHANGES == 0:
                node.replace(range(births % PROCESSES, births % PROCESSES + REPLACED))
                births += REPLACED
            if scrapes % max(arguments.scrapes // REPORTS, 1) == 0:
                sizes = [
                    f"{s.mebibytes('VmRSS'):>9.1f}{s.mebibytes('VmHWM'):>10.1f}{s.open_files():>7}" for s in servers
                ]
                print(f"{scrapes:>8,}{births:>9,}{xids_counted(agent):>9,}{''.join(sizes)}", flush=True)
        largest = max(server.mebibytes("VmRSS") for server in servers)
        wait_until(lambda: node.is_seen_by_agent(agent), "the agent reports the last processes")
        heard = label_values(exporter.scrape(), "DCGM_FI_DEV_XID_ERRORS", "err_code") - {"0"}
        require(xids_counted(agent) > 0 and bool(heard), "a server heard of no XID")
    require(largest < TARGET_MIB, f"missed: the target is under {TARGET_MIB} MiB")


if __name__ == "__main__":
    main()
