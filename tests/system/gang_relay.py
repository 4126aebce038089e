"""A relay in front of the API server, which lets a test decide the fate of each request that gives a pod its node."""

import contextlib
import http.client
import json
import re
import socket
import socketserver
import ssl
import threading

PLACEMENT = re.compile(r"POST \S+/pods/([^/]+)/binding[ ?]|PATCH \S+/pods/([^/?]+)[ ?]")
PASS, SWALLOW, LOSE_ANSWER, REFUSE = "pass", "swallow", "lose the answer", "refuse"
REFUSAL = json.dumps({"kind": "Status", "code": 403, "reason": "Forbidden", "message": "denied by a policy"}).encode()


class Exchange(socketserver.BaseRequestHandler):
    def handle(self):
        with contextlib.suppress(OSError), self.server.tls.wrap_socket(self.request, server_side=True) as near:
            self.serve(near, near.makefile("rb"))

    def serve(self, near, incoming):
        if not (line := incoming.readline().decode()):
            return
        headers = http.client.parse_headers(incoming)
        body = incoming.read(int(headers.get("Content-Length", 0)))
        fate = self.server.fate_of(line)
        if fate == REFUSE:
            head = f"HTTP/1.1 403 Forbidden\r\nContent-Length: {len(REFUSAL)}\r\nContent-Type: application/json\r\n"
            return near.sendall(f"{head}Connection: close\r\n\r\n".encode() + REFUSAL)
        if fate != SWALLOW:
            head = line + "".join(f"{name}: {value}\r\n" for name, value in headers.items())
            with self.server.connect() as far:
                far.sendall(f"{head}Connection: close\r\n\r\n".encode() + body)
                while data := far.recv(1 << 16):
                    if fate == PASS:
                        near.sendall(data)
        if fate != PASS:
            incoming.read()


class Relay(socketserver.ThreadingTCPServer):
    """`decide(pod, rank)` gives a placement's fate. Pods are ranked from 1 in the order of their first requests."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, plane, token, decide):
        super().__init__(("127.0.0.1", 0), Exchange)
        self.plane, self.decide = plane, decide
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.load_cert_chain(plane.certificate, plane.key)
        self._trust = ssl.create_default_context(cafile=plane.certificate)
        self._lock = threading.Lock()
        self._far_ends = []
        # The pod of each placement, in order.
        self.attempts = []
        self.kubeconfig = plane.kubeconfig(token)
        own = f"https://127.0.0.1:{self.server_address[1]}"
        self.kubeconfig.write_text(self.kubeconfig.read_text().replace(plane.url, own))
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
        # Or a quiet watch would outlive its client.
        for far in self._far_ends:
            with contextlib.suppress(OSError):
                far.shutdown(socket.SHUT_RDWR)

    def connect(self):
        plain = socket.create_connection((self.plane.host, self.plane.port))
        far = self._trust.wrap_socket(plain, server_hostname=self.plane.host)
        self._far_ends.append(far)
        return far

    def ranked(self):
        return list(dict.fromkeys(self.attempts))

    def fate_of(self, line):
        if not (found := PLACEMENT.match(line)):
            return PASS
        pod = found[1] or found[2]
        with self._lock:
            self.attempts.append(pod)
            return self.decide(pod, self.ranked().index(pod) + 1)
