"""Asks a question as a release wrote it down: `gauger WORD...`, `SERVER METHOD PATH` or `read FILE`."""

import http.client
import json
import shlex
import subprocess
from dataclasses import dataclass

from support import BUILD

PATIENCE = 120
EVENTS = 12


@dataclass
class Answer:
    status: int
    # A media type, where the answer came with one.
    kind: str
    text: str
    complaint: str = ""

    def json(self):
        return json.loads(self.text)


def run(gauger, words, **variables):
    """Runs one of our programs in the private home."""
    program, *arguments = words
    options = {"cwd": gauger.home, "env": gauger.environment | variables, "stdin": subprocess.DEVNULL}
    done = subprocess.run([BUILD / "bin" / program, *arguments], capture_output=True, timeout=PATIENCE, **options)
    return Answer(done.returncode, "", done.stdout.decode(), done.stderr.decode())


def fetch(port, method, path, body=None, headers=None):
    """Of a stream, it gives the first events, as a line of JSON each."""
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE)
    try:
        connection.request(method, path, body, headers or {})
        with connection.getresponse() as response:
            kind = response.headers.get_content_type()
            if kind != "text/event-stream" or method == "HEAD":
                return Answer(response.status, kind, response.read().decode())
            events = (line[5:].decode().lstrip() for line in response if line.startswith(b"data:"))
            return Answer(response.status, kind, "".join(next(events) for _ in range(EVENTS)))
    finally:
        connection.close()


def ask(gauger, question, places):
    """`places` has what stands in braces, and the port of each server."""
    words = [word.format_map(places) for word in shlex.split(question)]
    if words[0].startswith("gauger"):
        return run(gauger, words)
    if words[0] == "read":
        return Answer(0, "", (gauger.home / words[1]).read_text())
    server, method, path, *headers = words
    return fetch(places[server], method, path, headers=dict(header.split(": ") for header in headers))


def note_names(names, question, answer):
    names.add("answer", "status", answer.status)
    if answer.kind:
        names.add("answer", "media_type", answer.kind)
    if question.endswith("/metrics"):
        names.add_metrics(answer.text)
    elif "csv" in answer.kind or question.endswith(("--format csv", ".csv")):
        names.add_csv(answer.text)
    elif answer.text.startswith(("{", "[")) and not question.endswith("openapi.json"):
        # There may be one value, or one a line.
        rest = answer.text
        while rest := rest.lstrip():
            value, end = json.JSONDecoder().raw_decode(rest)
            names.add_json(value)
            rest = rest[end:]
