"""The web page in a tab that can reach only its own server, and a small cluster with known books for it to show."""

import csv
import io
import json
import re
import time
from contextlib import contextmanager

import pytest
from chromium import open_browser
from harness import Gauger, wait_for
from hub_rig import SHIPMENTS, device, post, ship, snapshot, start_hub

PATIENCE_SECONDS = 60
# A formula, markup, quotes and a line break.
HOSTILE = '=1+1,"<img src=x onerror=alert(1)>"\n<b>next</b>'
ODD_USER = "a&b=c #?%20<i>"
DAY, QUARTER, WHOLE = 86400, 900, 1_000_000
# Id, account, user, name, devices, hours and percent used.
JOBS = (
    ("7", "research", "vision", "train", 2, 10, 80),
    ("8", "research", "vision", HOSTILE, 1, 12, 0),
    ("9", "research", "speech", "tune", 1, 8, 25),
    ("10", "product", ODD_USER, "serve", 1, 4, 50),
)
PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}


class Tab:
    def __init__(self, context, server):
        self.origin = f"http://127.0.0.1:{server.port}"
        self.faults = []
        self.page = context.new_page()
        self.page.set_default_timeout(PATIENCE_SECONDS * 1000)
        context.route(re.compile(f"^(?!{re.escape(self.origin)}/)"), self._refuse)
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on("dialog", lambda dialog: (self.faults.append(dialog.message), dialog.dismiss()))
        self.page.on("console", self._hear)

    def _refuse(self, route):
        self.faults.append(f"a request for {route.request.url}")
        route.abort()

    def _hear(self, message):
        """What the page's policy blocks shows only here. A refused request is for its test to judge."""
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            self.faults.append(message.text)

    def open(self, view=""):
        self.page.goto(f"{self.origin}/#/{view}")
        return self.settled()

    def settled(self):
        """Waits until the view in the URL is drawn with all its answers, and gives it."""
        self.page.evaluate("new Promise(drawn => requestAnimationFrame(() => setTimeout(drawn)))")
        self.page.locator("main[aria-busy=false]").wait_for()
        return self.page.locator("main")

    def follow(self, name, within="body"):
        self.page.locator(within).get_by_role("link", name=name, exact=True).first.click()
        return self.settled()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        return self.settled()

    @property
    def view(self):
        return self.page.evaluate("location.hash").removeprefix("#/")

    @property
    def title(self):
        return self.page.locator("h1").text_content()

    def texts(self, selector):
        return self.page.locator(selector).all_text_contents()

    def figures(self):
        return dict(zip(self.texts(".figures dt"), self.texts(".figures .value"), strict=True))

    def column(self, label, table="table"):
        place = self.texts(f"{table} thead th").index(label)
        return self.texts(f"{table} tbody tr > :nth-child({place + 1})")

    def download(self, name):
        with self.page.expect_download() as started:
            self.page.get_by_role("button", name=name).click()
        return started.value.path().read_bytes().decode()

    def csv(self, what):
        return list(csv.DictReader(io.StringIO(self.download(f"CSV: download {what}"), newline="")))


@pytest.fixture(scope="module")
def browser():
    with open_browser() as opened:
        yield opened


@pytest.fixture
def tabs(browser):
    """tabs(server, **options) gives a context manager of a tab, at whose end nothing may have gone wrong in it."""

    @contextmanager
    def open_tab(server, **options):
        with browser.new_context(**{"viewport": {"width": 1280, "height": 900}} | options) as context:
            tab = Tab(context, server)
            yield tab
            assert tab.faults == []

    return open_tab


@pytest.fixture
def gauger():
    with Gauger() as private:
        yield private


def held_by(user, job, job_name):
    return {"share": 1, "owner": {"user": user, "job": job}, "job_name": job_name, "source": "slurm"}


def shipment(start):
    """44 measured hours on five devices, of which 20 were used."""
    runs, spans = [], []
    for job, account, user, job_name, devices, hours, percent in JOBS:
        names = {"job": job, "account": account, "user": user, "job_name": job_name, "state": "COMPLETED"}
        held, end = WHOLE * QUARTER, start + hours * 3600
        used = held * percent // 100
        amounts = [held, used, 0 if used else held, held - used if used else 0, 0, 0, 0, 0, 0, 40 << 30]
        span = {"kind": "held", "run": len(runs), "share": WHOLE, "granted": WHOLE, "source": "slurm", "grown": False}
        span |= {"from": start, "to": end, "bucket_seconds": QUARTER}
        span["buckets"] = [[begins, *amounts] for begins in range(start, end, QUARTER)]
        spans += [span | {"id": place + 1, "device": place} for place in range(len(spans), len(spans) + devices)]
        runs.append(names | {"run": f"slurm/c/{job}/1", "finished": True, "changed": True})
    gpu = {"node": "n1", "vendor": "nvidia", "model": "H100", "parent_uuid": "", "profile": ""}
    devices = [gpu | {"uuid": f"GPU-{index}", "index": index, "minor": index} for index in range(len(spans))]
    event = {"node": "n1", "milliseconds": start * 1000, "id": 1, "kind": "xid", "device_uuid": "", "message": HOSTILE}
    told = {"id": "1", "time": time.strftime("%FT%T.000Z", time.gmtime(start)), "kind": "xid", "message": HOSTILE}
    event["json"] = json.dumps(told)
    place = {"version": 1, "origin": "n1", "after": 0, "until": 1, "last": True, "simulated": False}
    rest = {"booked_until": {"n1": start + DAY}, "dropped_spans": [], "processes": [], "events": [event]}
    return place | {"devices": devices, "runs": runs, "spans": spans} | rest


@pytest.fixture(scope="module")
def hub():
    """Three days ago it booked that shipment and 16 imported hours. Two nodes are heard, and one is silent."""
    with Gauger() as gauger:
        start = (int(time.time()) // DAY - 3) * DAY
        table = f"job,user,start,end,gpus\n99,imported,{start},{start + 7200},8\n"
        gauger.import_("csv", gauger.write("jobs.csv", table))
        gauger.write("gauger.yaml", "currency: USD\nprices: [{per_hour: 2, model: H100}]\n")
        server = start_hub(gauger, ledger=gauger.ledger)
        status, answer = post(server, shipment(start), SHIPMENTS)
        assert status == 200, answer
        busy = device(0, held_by("vision", "7", "train"), utilization_ratio=0.9)
        idle = device(1, held_by("vision", "8", HOSTILE), utilization_ratio=0)
        ship(
            server,
            snapshot("n1", busy, idle, device(2, utilization_ratio=0)),
            snapshot("n2", device(3, held_by("speech", "9", "tune")), device(4, health="failure")),
            snapshot("n3", device(5), interval=0.1),
        )
        wait_for(lambda: server.json("/api/v1/fleet")["totals"]["silent_nodes"], "n3's silence")
        yield server
