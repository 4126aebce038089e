"""Runs gauger and its agent in a private folder."""

import contextlib
import http.client
import json
import os
import re
import signal
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("GAUGER_TEST_BUILD", ROOT / "build"))
PROGRAM = BUILD / "bin" / "gauger"
PEERS = ROOT / "build" / "peers"
# In a container's, gauger takes no driver's PID for one of its own.
HAS_HOSTS_PIDS = os.readlink("/proc/self/ns/pid") == "pid:[4026531836]"


def wait_for(condition, what, timeout=30):
    """Returns the first true value of condition(). The timeout only ends a test that has already failed."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(0.05)
    return value


def fail_a_skip_in_ci(item, report):
    """In CI a skip would hide a missing peer, so only the traces may be absent."""
    if report.skipped and os.environ.get("CI") and item.path.name != "test_traces.py":
        report.outcome = "failed"
        report.longrepr = f"only absent traces may skip in CI: {report.longrepr[2]}"


class EventStream:
    """An open /api/v1/events, read by the rules of server-sent events."""

    def __init__(self, port, query, headers):
        connection = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
        connection.request("GET", "/api/v1/events" + query, headers=headers)
        self.response = connection.getresponse()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.response.close()

    def __iter__(self):
        fields = {}
        for line in self.response:
            name, _, value = line.decode().rstrip("\n").partition(": ")
            fields[name] = value
            if line == b"\n" and "data" in fields:
                event = json.loads(fields.pop("data"))
                assert (fields["id"], fields["event"]) == (event["id"], event["kind"])
                yield event


class Agent:
    """A running `gauger agent` or `gauger hub`, on a port of its own choosing."""

    def __init__(self, command, environment, log, **popen):
        self.log_file = log
        with log.open("w") as output:
            self.process = subprocess.Popen(command, env=environment, stdout=output, stderr=output, **popen)
        try:
            wait_for(lambda: "ready\n" in self.log or self.process.poll() is not None, "the agent to start", 180)
        except AssertionError:
            self.process.kill()
            raise
        assert self.process.poll() is None, self.log
        port = re.search(r"listening on \S+:(\d+)", self.log)
        self.port = int(port[1]) if port else None

    @property
    def log(self):
        return self.log_file.read_text()

    def request(self, path, headers=None, method="GET", body=None):
        """Returns the status and the body."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=20)
        try:
            connection.request(method, path, body, headers or {})
            response = connection.getresponse()
            return response.status, response.read().decode()
        finally:
            connection.close()

    def get(self, path):
        status, body = self.request(path)
        assert status == 200, body
        return body

    def json(self, path):
        return json.loads(self.get(path))

    def events(self, query="", headers=None):
        return EventStream(self.port, query, headers or {})

    def stop(self, how=signal.SIGTERM):
        """Returns the exit status."""
        if self.process.poll() is None:
            self.process.send_signal(how)
        return self.process.wait(timeout=30)


class Gauger:
    def __init__(self):
        # Not pytest's folder, whose name is too long for a Unix socket.
        self._scratch = tempfile.TemporaryDirectory(prefix="gauger-")
        self._agents = []
        self.home = Path(self._scratch.name)
        self.ledger = self.home / "ledger.db"
        self.hub_ledger = self.home / "hub.db"
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.home),
            "TZ": "UTC",
            "GAUGER_CONFIG": str(self.write("gauger.yaml", "")),
            "GAUGER_SOCKET": str(self.home / "agent.sock"),
            "GAUGER_SLURM": "off",
        } | {name: value for name, value in os.environ.items() if name.endswith("SAN_OPTIONS")}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for agent in self._agents:
            agent.stop(signal.SIGKILL)
        self._scratch.cleanup()

    def write(self, name, content):
        """Writes a file whole, so that a running agent never sees half of it."""
        path, draft = self.home / name, self.home / f"{name}.new"
        draft.write_bytes(content if isinstance(content, bytes) else content.encode())
        return draft.replace(path)

    def run(self, *arguments, status=0, prefix=(), **options):
        """Runs a command, behind `prefix` if given, and checks its exit status."""
        command = [str(word) for word in (*prefix, PROGRAM, *arguments)]
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        result = subprocess.run(command, env=self.environment, capture_output=True, text=True, timeout=120, **options)
        assert result.returncode == status, f"{arguments}: exit status {result.returncode}\n{result.stderr}"
        return result

    @contextlib.contextmanager
    def start(self, *arguments):
        """Runs a command beside the test, with its output in pipes, and kills it at the end if need be."""
        command = [str(word) for word in (PROGRAM, *arguments)]
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen(command, env=self.environment, text=True, **pipes) as process:
            try:
                yield process
            finally:
                process.kill()

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)

    def report(self, *arguments):
        return self.json("report", "--ledger", self.ledger, *arguments)

    def import_(self, kind, source, *arguments, **options):
        return self.run("import", kind, source, "--ledger", self.ledger, *arguments, **options)

    def agent(self, *arguments, prefix=(), listen="127.0.0.1:0", **popen):
        command = (*prefix, PROGRAM, "agent", "--ledger", self.ledger, "--listen", listen, *arguments)
        return self.serve(command, **popen)

    def hub(self, *arguments, ledger=None, prefix=(), listen="127.0.0.1:0", **popen):
        """Its books are `hub_ledger` unless a file or a URL is given."""
        command = (*prefix, PROGRAM, "hub", "--ledger", ledger or self.hub_ledger, "--listen", listen, *arguments)
        return self.serve(command, **popen)

    def exporter(self, *arguments):
        return self.serve((PROGRAM, "dcgm-exporter", "--address", "127.0.0.1:0", *arguments))

    def serve(self, command, **popen):
        log = self.home / f"agent-{len(self._agents)}.log"
        self._agents.append(Agent([str(word) for word in command], self.environment, log, **popen))
        return self._agents[-1]
