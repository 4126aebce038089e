"""A small site, set up from a release's given/ alone: a Slurm node, a Kubernetes node, a hub and a scheduler."""

import contextlib
import http.server
import itertools
import json
import shutil
import subprocess
import threading

from asking import ask, fetch
from pins import lines_of, read
from support import ControlPlane, prometheus_with, reserve_port, serve, wait_for

SHIPPER = {"Authorization": "Bearer for-shipping"}
SHIPMENTS, SNAPSHOTS = "/api/v1/ship/ledger", "/api/v1/ship/snapshot"


def move_in(gauger, release):
    """Puts the release's given files in the private home. Formats from before the first release have none."""
    if (release / "given").exists():
        shutil.copytree(release / "given", gauger.home, dirs_exist_ok=True)
    gauger.write("ship-token", SHIPPER["Authorization"].split()[1])
    # Each agent has a port of its own instead.
    del gauger.environment["GAUGER_SOCKET"]


def start_hub(gauger, ledger, *more):
    return serve(gauger, "hub", "--ledger", ledger, "--listen", "127.0.0.1:0", "--ship-token-file", "ship-token", *more)


def ship(port, path, body):
    answer = fetch(port, "POST", path, json.dumps(body), SHIPPER)
    assert answer.status == 200, answer.text
    return answer.json()


@contextlib.contextmanager
def listener(take):
    """Yields a port at which each POST gets the text of take(path, body)."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            answer = take(self.path, self.rfile.read(int(self.headers["Content-Length"])).decode())
            self.send_response(200)
            self.end_headers()
            self.wfile.write(answer.encode())

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()


class Scene(dict):
    """It maps each name that a question may have in braces to its value. `stack` ends what it starts."""

    def __init__(self, gauger, release, stack, ledger="hub.db", relay=lambda port: port):
        self.gauger, self.servers, self._numbers = gauger, {}, itertools.count()
        move_in(gauger, release)
        self["ledger"] = ledger
        self["prometheus"] = stack.enter_context(prometheus_with(gauger, [(gauger.home / "history.om").read_text()]))
        webhook = stack.enter_context(listener(self._keep_post))
        gauger.environment["GAUGER_WEBHOOK_URL"] = f"http://127.0.0.1:{webhook}/webhook"
        gauger.environment["GAUGER_ALERTMANAGER_URL"] = f"http://127.0.0.1:{webhook}"
        self["hami"] = stack.enter_context(reserve_port()).getsockname()[1]
        self._stage(stack.enter_context(ControlPlane()))

        self._note("hub", start_hub(gauger, ledger, "--kubernetes"))
        self["shipping"] = relay(self["hub"])
        ship(self["shipping"], SHIPMENTS, read(gauger.home / "past.json"))
        for line in lines_of(gauger.home / "servers.txt"):
            name, *words = line.format_map(self).split()
            self._note(name, serve(gauger, *words))
        for step in lines_of(gauger.home / "steps.txt"):
            answer = self.ask(step)
            assert answer.status == 0, (step, answer.complaint)
        self["pid"] = wait_for(self._ended_process, "a process to end and be shipped", timeout=120)

    def __missing__(self, name):
        """`{new}` is a file's name that has not been used, and `{sleeper}` a process that ends in a second."""
        if name == "sleeper":
            shell = subprocess.run("sleep 1 >&- & echo $!", shell=True, stdout=subprocess.PIPE, text=True, check=True)
            return shell.stdout.strip()
        return {"new": f"new-{next(self._numbers)}"}[name]

    def ask(self, question):
        return ask(self.gauger, question, self)

    def _note(self, name, server):
        self.servers[name], self[name] = server, server.port

    def _keep_post(self, path, body):
        self.gauger.write(f"{path.rpartition('/')[2]}.json", body)
        return ""

    def _stage(self, plane):
        self.gauger.environment["KUBECONFIG"] = str(plane.kubeconfig())
        for one in read(self.gauger.home / "cluster.json"):
            plane.post(one["path"], one["object"])

    def _ended_process(self):
        card = self.ask("hub GET /api/v1/job?id=7")
        return card.status == 200 and next((one["pid"] for one in card.json()["processes"]), None)
