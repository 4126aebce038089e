"""A node whose device fails on cue, and what its agent says of the cluster."""

import http.client
import json
import socket

from harness import wait_for
from test_amd import Node as AmdNode


class FailingNode(AmdNode):
    """AMD cards are read from files, so to the agent they are real and not simulated."""

    def __init__(self, gauger):
        super().__init__(gauger)
        self._gauger = gauger
        (self.sys / "bus/pci/devices/0000:c0:00.0/ras").mkdir()
        self.recover()

    def _count(self, errors):
        self._gauger.write("sys/bus/pci/devices/0000:c0:00.0/ras/umc_err_count", f"ue: {errors}\nce: 0\n")

    def fail(self):
        self._count(1)

    def recover(self):
        self._count(0)


def collector(gauger, name):
    """As the agent at the local socket has it."""
    connection = http.client.HTTPConnection("localhost")
    with socket.socket(socket.AF_UNIX) as connection.sock:
        connection.sock.connect(gauger.environment["GAUGER_SOCKET"])
        connection.request("GET", "/api/v1/snapshot")
        snapshot = json.load(connection.getresponse())
    return next((one for one in snapshot["collectors"] if one["name"] == name), None)


def await_detail(gauger, name, words):
    """Returns the collector once it says this, which it does after the cluster has answered."""
    try:
        return wait_for(lambda: words in (now := collector(gauger, name))["detail"] and now, words, timeout=90)
    except AssertionError as error:
        raise AssertionError(f"{error}: {collector(gauger, name)}") from None
