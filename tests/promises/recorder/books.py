"""Plays the scene with its hub on PostgreSQL, and records the ledgers, the shipments and the answers about them."""

import contextlib
import json
import re
import sqlite3
import subprocess
from datetime import datetime

from asking import ask, fetch
from ledgers import succeed
from pins import differences, lines_of
from scene import SHIPMENTS, SHIPPER, SNAPSHOTS, Scene, listener, ship, start_hub
from support import Gauger, Postgres, postgres_program, wait_for
from writing import write_json

# Our wording, and what goes with the clock.
UNPROMISED = {"advice", "clears", "evidence", "unmeasured_because", "sample_age_seconds"}


class Relay:
    """Keeps what is shipped, and takes the private home's name out of it."""

    def __init__(self, gauger, stack):
        self.home, self.stack, self.shipments, self.snapshot = str(gauger.home), stack, [], None

    def __call__(self, hub):
        def pass_on(path, text):
            text = text.replace(self.home, "/srv/gauger")
            answer, body = fetch(hub, "POST", path, text.encode(), SHIPPER), json.loads(text)
            if path == SHIPMENTS:
                self.shipments.append(body)
            elif path == SNAPSHOTS and body["node"] == "gpu01":
                self.snapshot = body
            return answer.text

        return self.stack.enter_context(listener(pass_on))


def dump_file(ledger):
    with contextlib.closing(sqlite3.connect(ledger)) as database:
        (mode,) = database.execute("PRAGMA journal_mode").fetchone()
        return "\n".join([f"PRAGMA journal_mode = {mode};", *database.iterdump(), ""])


def dump_database(url):
    dump = subprocess.check_output([postgres_program("pg_dump"), "--no-owner", "--dbname", url], text=True)
    # Its comments name this server's build, and not every psql knows `\restrict`.
    return re.sub(r"^(--.*|\\(un)?restrict .*|)\n", "", dump, flags=re.MULTILINE)


def answers_of(gauger, questions, ledger, pid):
    """Each question has the window of the books as they are now, so that later ones change no answer."""
    hub = start_hub(gauger, ledger)
    whole = succeed(gauger, "report", "--ledger", ledger, "--json").json()
    start, end = (str(int(datetime.fromisoformat(whole[side]).timestamp())) for side in ("from", "to"))
    answers = {}
    for line in questions:
        question, _, kept = line.partition(" -> ")
        question = question.replace("{start}", start).replace("{end}", end).replace("{pid}", str(pid))
        answer = ask(gauger, question, {"ledger": ledger, "hub": hub.port})
        assert answer.status in (0, 200), (question, answer)
        said = json.loads(answer.text, object_hook=lambda one: {key: one[key] for key in one if key not in UNPROMISED})
        answers[question] = {name: one for name, one in said.items() if not kept or name in kept.split()}
    hub.stop()
    return answers


def questions_for(release, name):
    lines = (line.partition(": ") for line in lines_of(release / "given/ledger-questions.txt"))
    return [question for ledgers, _, question in lines if name in ledgers.split()]


def record_shipped(gauger, release, draft, relay, pid):
    hub = start_hub(gauger, "shipped.db")
    (origin,) = {one["origin"] for one in relay.shipments if "gpu01" in one["booked_until"]}
    own = (one for one in relay.shipments if one["origin"] == origin)
    shipments = [{"shipment": one, "receipt": ship(hub.port, SHIPMENTS, one)} for one in own]
    ship(hub.port, SNAPSHOTS, relay.snapshot | {"snapshot_interval_seconds": 3600})
    hub.stop()
    answers = answers_of(gauger, questions_for(release, "shipped"), "shipped.db", pid)
    write_json(draft / "shipped.json", {"shipments": shipments, "snapshot": relay.snapshot, "answers": answers}, 3)


def record_books(release, draft):
    with Gauger() as gauger, Postgres() as server, contextlib.ExitStack() as stack:
        url, relay = server.database(), Relay(gauger, stack)
        scene = Scene(gauger, release, stack, url, relay)
        wait_for(lambda: scene.ask("hub GET /api/v1/report").json()["total"]["gang_wait_hours"], "a gang's wait")
        for server_of_ours in reversed(scene.servers.values()):
            server_of_ours.stop()
        succeed(gauger, "ledger", "backup", "hub.db", "--ledger", url)

        (draft / "agent.sqlite.sql").write_text(dump_file(gauger.home / "agent.db"))
        (draft / "hub.sqlite.sql").write_text(dump_file(gauger.home / "hub.db"))
        (draft / "hub.postgresql.sql").write_text(dump_database(url))
        for name, ledgers in {"agent": ["agent.db"], "hub": ["hub.db", url]}.items():
            said, *others = (answers_of(gauger, questions_for(release, name), one, scene["pid"]) for one in ledgers)
            assert not any(differences(said, other) for other in others)
            write_json(draft / f"{name}.answers.json", said, 3)
        record_shipped(gauger, release, draft, relay, scene["pid"])
