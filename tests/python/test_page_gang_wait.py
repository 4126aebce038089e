"""What half-started gangs cost, in the page's books and findings."""

# ruff: noqa: F811 (fixtures are imported, and then named as parameters)

import contextlib
import sqlite3
import time

from hub_rig import SHIPMENTS, post, start_hub
from page_rig import DAY, browser, gauger, shipment, tabs  # noqa: F401


def hub_with_a_gang_short_for_three_hours(gauger):
    """The shipment's idle job is a pod."""
    start = (int(time.time()) // DAY - 3) * DAY
    gauger.write("gauger.yaml", "currency: USD\nprices: [{per_hour: 2}]\n")
    hub = start_hub(gauger)
    with contextlib.closing(sqlite3.connect(gauger.hub_ledger, timeout=60)) as database, database:
        database.execute("INSERT INTO gangs_tracked VALUES (?, ?)", (start, start + DAY))
        database.execute("INSERT INTO shortfalls VALUES ('pod/a', ?, ?, 'lab/train')", (start, start + 3 * 3600))
        database.execute("INSERT INTO gang_names VALUES ('pod/a', 'train')")
    books = shipment(start)
    books["runs"][1] |= {"run": "pod/a", "pod_uid": "a", "pod": "train-0", "namespace": "lab", "job_name": "Job/train"}
    assert post(hub, books, SHIPMENTS)[0] == 200
    return hub


def test_the_books_and_the_findings_show_it(tabs, gauger):
    with tabs(hub_with_a_gang_short_for_three_hours(gauger)) as tab:
        tab.open("books?last=7d&by=gang")
        assert tab.column("Gang wait h") == ["0", "3.0"]
        assert "3.0 h in half-started gangs, $6.00" in tab.texts(".figures .note")
        tab.open("findings?last=7d")
        tab.follow("Gang wait")
        assert tab.texts(".findings h3") == ["Half-started gang"]
        tab.follow("train", within=".findings")
        assert tab.view == "books?where=gang=train&by=pod"
