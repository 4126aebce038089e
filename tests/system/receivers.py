"""Where `--send` delivers to: a real mail server, a real Alertmanager and a webhook, all on loopback."""

import asyncio
import email
import email.policy
import http.server
import json
import re
import socket
import ssl
import subprocess
import threading
import urllib.request
from dataclasses import dataclass

import pytest
from harness import wait_for
from prometheus import peer

LOGIN = ("reports", "correct horse")


def make_certificate(folder):
    """Returns its file, and a server's context."""
    path, key = folder / "server.crt", folder / "server.key"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -noenc -subj /CN=server -addext"
    names = "subjectAltName=IP:127.0.0.1,DNS:relay.localhost"
    subprocess.run([*request.split(), names, "-out", path, "-keyout", key], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path, key)
    return path, context


def configure(gauger, **settings):
    """Sets the variables of these settings, or with None takes them away."""
    for key, value in settings.items():
        gauger.environment[f"GAUGER_{key.upper()}"] = "" if value is None else str(value)


@dataclass
class Letter:
    recipient: str
    raw: bytes
    in_tls: bool
    logged_in: bool

    @property
    def message(self):
        return email.message_from_bytes(self.raw, policy=email.policy.default.clone(raise_on_defect=True))

    def part(self, kind):
        (part,) = [part for part in self.message.walk() if part.get_content_type() == kind]
        return part.get_content()


class MailServer:
    """`refusals` has answers to give, in turn, to an address or to "DATA". It waits at `pause_at` until `resume`."""

    def __init__(self, starttls=None, smtps=None, **options):
        smtp = pytest.importorskip("aiosmtpd.smtp")
        self.letters, self.asked, self.logins = [], [], []
        self.refusals = {}
        self.pause_at, self.paused, self.resume = None, threading.Event(), threading.Event()

        def authenticate(_server, _session, _envelope, _mechanism, given):
            self.logins.append((given.login.decode(), given.password.decode()))
            return smtp.AuthResult(success=self.logins[-1] == LOGIN, handled=False)

        def session():
            return smtp.SMTP(self, hostname="relay", tls_context=starttls, authenticator=authenticate, **options)

        self._loop = asyncio.new_event_loop()
        self._server = self._loop.run_until_complete(self._loop.create_server(session, "127.0.0.1", 0, ssl=smtps))
        self.port = self._server.sockets[0].getsockname()[1]
        self.url = f"{'smtps' if smtps else 'smtp'}://127.0.0.1:{self.port}"
        self._thread = threading.Thread(target=self._loop.run_forever)
        self._thread.start()

    def close(self):
        async def end():
            self._server.close()
            sessions = asyncio.all_tasks() - {asyncio.current_task()}
            for session in sessions:
                session.cancel()
            await asyncio.gather(*sessions, return_exceptions=True)

        asyncio.run_coroutine_threadsafe(end(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    @property
    def recipients(self):
        return [letter.recipient for letter in self.letters]

    async def _pass(self, step):
        while self.pause_at == step and not self.resume.is_set():
            self.paused.set()
            await asyncio.sleep(0.02)

    async def handle_RCPT(self, _server, _session, envelope, address, _options):
        self.asked.append(address)
        await self._pass(address)
        if self.refusals.get(address):
            return self.refusals[address].pop(0)
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if self.refusals.get("DATA"):
            return self.refusals["DATA"].pop(0)
        in_tls = server.transport.get_extra_info("ssl_object") is not None
        for recipient in envelope.rcpt_tos:
            self.letters.append(Letter(recipient, envelope.original_content, in_tls, bool(session.authenticated)))
        await self._pass("DATA")
        return "250 OK"


@dataclass
class Post:
    path: str
    headers: dict
    body: object


class Webhook:
    """Answers with each of `statuses`, and then with 200. Like many servers, it repeats the path."""

    def __init__(self, context=None, host="127.0.0.1"):
        posts, statuses = self.posts, self.statuses = [], []

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                posts.append(Post(self.path, dict(self.headers), body))
                status = statuses.pop(0) if statuses else 200
                self.send_response(status)
                self.send_header("Location", "/elsewhere")
                if status == 429:
                    self.send_header("Retry-After", "1")
                self.end_headers()
                self.wfile.write(self.path.encode())

            def log_message(self, *_):
                pass

        self._server = http.server.HTTPServer((host, 0), Handler)
        if context:
            self._server.socket = context.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if context else 'http'}://{host}:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,)).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class Nobody:
    """A port of ours that refuses connections."""

    def __init__(self):
        self._socket = socket.socket()
        self._socket.bind(("127.0.0.1", 0))
        self.place = f"127.0.0.1:{self._socket.getsockname()[1]}"

    def close(self):
        self._socket.close()


class Alertmanager:
    """It tells `receiver` of each report, with the route that the manual gives."""

    def __init__(self, gauger, receiver):
        reports = {"matchers": ["report_type=cluster-usage"], "receiver": "reports", "group_wait": "1s"}
        config = {
            "route": {"receiver": "nobody", "routes": [reports | {"group_by": ["cluster", "window", "where"]}]},
            "receivers": [
                {"name": "nobody"},
                {"name": "reports", "webhook_configs": [{"url": receiver.url, "send_resolved": False}]},
            ],
        }
        options = {
            "config.file": gauger.write("alertmanager.yml", json.dumps(config)),
            "storage.path": gauger.home / "alerts",
            "web.listen-address": "127.0.0.1:0",
            "cluster.listen-address": "",
        }
        # Debian's build has no flag for where its templates are, so a copy is made to look in its current folder.
        unpacked, installed = peer("prometheus-alertmanager"), "/usr/share/prometheus/alertmanager"
        here = ".".ljust(len(installed), "/")
        program = gauger.write("alertmanager", unpacked.read_bytes().replace(installed.encode(), here.encode()))
        program.chmod(0o700)
        templates = unpacked.parents[2] / installed.lstrip("/")
        self._log = gauger.home / "alertmanager.log"
        with self._log.open("w") as log:
            command = [program, *(f"--{name}={value}" for name, value in options.items())]
            self._process = subprocess.Popen(command, env=gauger.environment, stdout=log, stderr=log, cwd=templates)

    @property
    def url(self):
        def address():
            assert self._process.poll() is None, self._log.read_text()
            return re.search(r'msg="Listening on".* address=(\S+)', self._log.read_text())

        return "http://" + wait_for(address, "Alertmanager to start", timeout=60)[1]

    def alerts(self):
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(self.url + "/api/v2/alerts", timeout=20) as response:
            return json.load(response)

    def close(self):
        self._process.kill()
        self._process.wait()
