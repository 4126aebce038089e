#!/usr/bin/env python3
"""gauger's processor time over nvitop-exporter's, side by side, with a sample and a scrape each second."""

import argparse
from pathlib import Path

from rig import DEVICES, Node, Server, free_port, label_values, paced, require, running_node, wait_until

TARGET = 0.1
WARM_UP_SECONDS = 10

# Its own main, less the look for this machine's address, which aims a socket at another network.
NVITOP = "from nvitop_exporter import cli; cli.get_ip_address = lambda: 'node'; raise SystemExit(cli.main())"


def is_seen_by_nvitop(node: Node, nvitop: Server) -> bool:
    page = nvitop.scrape()
    devices = label_values(page, "gpu_power_usage_W", "uuid")
    pids = label_values(page, "process_gpu_memory_MiB", "pid")
    return len(devices) == DEVICES and pids == {str(pid) for pid in node.pids()}


def start_nvitop(node: Node, python: Path) -> Server:
    port = free_port()
    options = ["--bind-address", "127.0.0.1", "--port", str(port), "--interval", "1"]
    nvitop = node.start("nvitop-exporter", [str(python), "-c", NVITOP, *options], port)
    wait_until(lambda: is_seen_by_nvitop(node, nvitop), "nvitop-exporter reports every device and process")
    return nvitop


def scrape_each_second(servers: list[Server], seconds: int) -> None:
    for _ in paced(seconds, 1):
        for server in servers:
            server.scrape()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("python", type=Path, help="one that has bench/requirements.txt installed")
    parser.add_argument("--seconds", type=int, default=120)
    arguments = parser.parse_args()

    with running_node(arguments.program) as node:
        servers = nvitop, agent, exporter = [start_nvitop(node, arguments.python), node.agent(), node.exporter()]
        scrape_each_second(servers, WARM_UP_SECONDS)
        before = [server.cpu_seconds() for server in servers]
        scrape_each_second(servers, arguments.seconds)
        spent = [server.cpu_seconds() - start for server, start in zip(servers, before, strict=True)]
        all_seen = (
            is_seen_by_nvitop(node, nvitop) and node.is_seen_by_agent(agent) and node.is_seen_by_exporter(exporter)
        )
        require(all_seen, "a server no longer reports the whole node")
        print(f"{'':22}of a core  of nvitop's  RSS MiB  page KiB")
        for server, seconds in zip(servers, spent, strict=True):
            shares = f"{seconds / arguments.seconds:>9.2%}{seconds / spent[0]:>13.3f}"
            print(f"{server.name:22}{shares}{server.mebibytes('VmRSS'):>9.1f}{len(server.scrape()) / 1024:>10.0f}")
    require(max(spent[1:]) <= TARGET * spent[0], f"missed: the target is {TARGET} of nvitop-exporter's time")


if __name__ == "__main__":
    main()
