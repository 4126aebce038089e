"""A real Prometheus, which scrapes our servers each second, or serves a history that was filled in."""

import json
import re
import subprocess
import urllib.parse
import urllib.request

import pytest
from harness import PEERS, wait_for


def peer(name):
    for program in PEERS.glob(f"*/usr/bin/{name}"):
        return program
    pytest.skip(f"needs {name}, which scripts/test unpacks")


def backfill(gauger, lines):
    """Gives the Prometheus that is started next in this home samples of the past, in OpenMetrics."""
    file = gauger.write("history.om", "".join(lines) + "# EOF\n")
    command = [peer("promtool"), "tsdb", "create-blocks-from", "--max-block-duration=1500h", "openmetrics"]
    subprocess.run([*command, file, gauger.home / "series"], env=gauger.environment, check=True, capture_output=True)


class Prometheus:
    def __init__(self, gauger, *agents, flags=None, **config):
        job = {
            "job_name": "agents",
            "scrape_interval": "1s",
            "static_configs": [{"targets": [f"127.0.0.1:{agent.port}" for agent in agents]}],
        }
        options = {
            "config.file": gauger.write("prometheus.yml", json.dumps({"scrape_configs": [job], **config})),
            "storage.tsdb.path": gauger.home / "series",
            "web.listen-address": "127.0.0.1:0",
            **(flags or {}),
        }
        self.log = gauger.home / "prometheus.log"
        with self.log.open("w") as log:
            command = [peer("prometheus"), *(f"--{name}={value}" for name, value in options.items())]
            self.process = subprocess.Popen(command, env=gauger.environment, stdout=log, stderr=log)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def await_url(self):
        wait_for(lambda: "ready to receive" in self.log.read_text() and self._address(), "Prometheus to start")
        return f"http://{self._address()}"

    def await_scrapes(self, count):
        self.await_url()
        wait_for(lambda: self.query(f"sum_over_time(up[5m]) >= {count}"), f"{count} good scrapes", timeout=60)

    def _address(self):
        return next(iter(re.findall(r'msg="Listening on".* address=(\S+)', self.log.read_text())), None)

    def ask(self, route, **parameters):
        url = f"http://{self._address()}/api/v1/{route}?{urllib.parse.urlencode(parameters)}"
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=20) as response:
            return json.load(response)["data"]

    def query(self, expression):
        return self.ask("query", query=expression)["result"]

    def by(self, label, expression):
        return {series["metric"][label]: float(series["value"][1]) for series in self.query(expression)}
