"""`gauger import prometheus`, against a real Prometheus whose history has known totals."""

import json
import re
import subprocess
import time
import urllib.parse

import pytest
from harness import Gauger, wait_for
from prometheus import Prometheus, backfill
from prometheus_history import A100, DAY, GIB, HISTORIES, HOUR, MINUTE, Proxy, card, dcgm, pod, scrapes, task
from pytest import approx
from scenarios import booked, job, scenario, seconds
from test_shipping import address_of, reserve_port

PREFIX = "/monitor"
NOW = int(time.time())
WATCHED = "GPU-00000000-0000-0000-0000-00000000000a"


@pytest.fixture(scope="module")
def url():
    """It refuses a query of over 3,000 samples, so that chunks have to shrink."""
    with Gauger() as home:
        backfill(home, [text for start, _, write in HISTORIES.values() for text in write(start)])
        times = scrapes(NOW - 10 * MINUTE, 2 * HOUR)
        recent = [dcgm("DEV_GPU_UTIL", uuid, 50, times, **pod(uuid[-1])) for uuid in (WATCHED, "GPU-b")]
        backfill(home, [*recent, card(0, 50, times), task("u1~now", 0, 50, times)])
        flags = {"storage.tsdb.retention.time": "100y", "query.max-samples": 3000, "web.route-prefix": PREFIX}
        with Prometheus(home, flags=flags) as server:
            yield server.await_url() + PREFIX


def window(name):
    start, end, _ = HISTORIES[name]
    return "--from", start, "--to", end


def bring(gauger, url, *arguments):
    return json.loads(gauger.import_("prometheus", url, *arguments, "--json").stdout)


def picked(figures, *names):
    return tuple(figures[name] if name in figures else figures[f"{name}_hours"] for name in names)


def books(gauger, by, *columns):
    """Each row's figures, once the books are seen to balance."""
    report = gauger.report("--by", by)
    total, fleet = report["total"], report["fleet"]
    assert total["allocated_hours"] == approx(sum(picked(total, "used", "idle", "unmeasured")))
    assert total["allocated_hours"] == approx(fleet["allocated_hours"] + fleet["unwatched_hours"])
    return {row[by]: approx(picked(row, *columns), abs=1e-4) for row in report["rows"]}


def test_three_running_and_three_waiting_tasks_are_three_gpus(gauger, store, url):
    outcome = bring(gauger, url, *window("waiting_tasks"), "--cluster", "pai", "--model", "V100")
    assert picked(outcome, "dialects", "series", "samples", "devices", "runs") == (["openpai"], 11, 2640, 8, 1)
    assert picked(outcome, "covered", "gap", "held", "stored", "warnings") == (16, 0, 6, 6, [])
    assert picked(outcome, "from", "to") == ("2025-02-02T00:00:00Z", "2025-02-02T02:00:00Z")
    assert books(gauger, "user", "allocated", "used", "idle") == {"u1": (6, 4.8, 1.2)}
    [row] = gauger.report("--by", "run,cluster,job,job_name,account,model,node")["rows"]
    names = picked(row, "cluster", "job", "job_name", "account", "model", "node", "source")
    assert names == ("pai", "u1~train", "train", "vc1", "V100", "10.0.0.1", "prometheus")
    assert gauger.report()["fleet"]["capacity_hours"] == 0


def test_containers_on_one_gpu_share_it_and_each_retry_is_a_run(gauger, url):
    outcome = bring(gauger, url, *window("sharing_and_retries"))
    assert outcome["runs"] == 4
    assert "any series of dcgm" in outcome["passed_over"][0]
    assert books(gauger, "job_name", "allocated", "used", "estimated") == {
        "a": (1.5, 0.9, 0.3),
        "b": (0.5, 0.3, 0.3),
        "<b>=1\n": (2, 1, 0),
    }


def test_a_week_at_30_seconds(gauger, url):
    outcome = bring(gauger, url, *window("week"))
    assert picked(outcome, "samples", "covered", "gap", "held") == (4 * 20160, 336, 0, 336)
    assert books(gauger, "user", "allocated", "used") == {"u0": (168, 84), "u1": (168, 16.8)}
    assert list(books(gauger, "day", "allocated").values()) == [(48,)] * 7


def test_gaps_and_bad_values(gauger, url):
    outcome = bring(gauger, url, *window("gaps"))
    assert picked(outcome, "covered", "gap", "held", "held_gap", "held_unmeasured") == (2.5, 0.5, 2.5, 0.5, 0.1)
    assert outcome["passed_over"] == ["1 series without a label that names the device", "12 values NaN or out of range"]
    assert books(gauger, "pod", "allocated", "used", "unmeasured") == {"a": (2.5, 1.2, 0.1)}

    assert picked(bring(gauger, url, *window("gaps"), "--max-gap", "1h"), "gap", "stored", "replaced") == (0, 3, 2.5)
    # The missed scrape is now a gap, and each slow one stands for 45 s of its 120.
    strict = bring(gauger, url, *window("gaps"), "--max-gap", "45s")
    assert 1.5 < strict["held_hours"] <= 1.5 - 30 / HOUR + 45 / 120


def test_pods_slices_energy_and_memory_from_dcgm_exporter(gauger, url):
    assert picked(bring(gauger, url, *window("pods")), "dialects", "devices", "runs", "covered") == (["dcgm"], 2, 3, 4)
    held = 118 / 60
    assert books(gauger, "pod", "allocated", "used", "no_process", "energy_kwh", "unmetered") == {
        "a": (held, 0.9 * held, 0, 0.3 * (held - 30 / HOUR), 0),
        "b": (6 / 7, 3 / 7, 0, 0.14 * 6 / 7, 0),
        "c": (2 / 7, 0, 2 / 7, 0.14 * 2 / 7, 0),
    }
    rows = gauger.report("--by", "pod,namespace,node,model")["rows"]
    assert picked(rows[0], "namespace", "node", "model", "peak_memory_bytes") == ("team", "n1", A100, 2 * GIB)


@pytest.mark.parametrize("name", ["new_hami", "old_hami", "all_of_hami_and_dcgm"])
def test_hamis_shares(gauger, url, name):
    assert picked(bring(gauger, url, *window(name)), "devices", "covered", "warnings") == (2, 2, [])
    assert books(gauger, "pod", "allocated", "used", "burst", "estimated") == {
        "a": (0.25, 0.25, 0.05, 0),
        "b": (0.5, 0.1, 0, 0),
        "c": (0.5, 0.3, 0, 0.3),
        "d": (0.5, 0.5, 0, 0.5),
    }
    assert books(gauger, "model", "allocated") == {A100: (0.75,), "Ascend-910B3": (1,)}


def test_shares_that_nothing_tells_are_equal_with_a_warning(gauger, url):
    assert (
        "2.00 hours are billed in equal shares" in bring(gauger, url, *window("hami_without_scheduler"))["warnings"][0]
    )
    assert books(gauger, "pod", "allocated") == dict.fromkeys("abcd", (0.5,))


def test_a_selector_a_dialect_and_a_dry_run(gauger, url):
    said = gauger.import_("prometheus", url, *window("two_clusters"), "--dry-run").stdout
    assert "Read 720 samples in 4 series of dcgm" in said
    assert "Held: 3.00 device-hours by 2 runs" in said
    assert not gauger.ledger.exists()
    bring(gauger, url, *window("two_clusters"), "--selector", '{cluster="south"}')
    assert books(gauger, "cluster", "allocated") == {"south": (2,)}
    assert bring(gauger, url, *window("sharing_and_retries"), "--dialect", "dcgm")["held_hours"] == 2


def test_importing_again_or_an_overlapping_window_doubles_nothing(gauger, store, url):
    start = HISTORIES["waiting_tasks"][0]
    for begin, end, replaced in [(0, 4000, 0), (1000, 2000, 1000), (3500, DAY, 500), (0, DAY, 7200), (0, DAY, 7200)]:
        outcome = bring(gauger, url, "--from", start + begin, "--to", start + end)
        assert seconds(outcome, "replaced") == 3 * replaced
    assert books(gauger, "user", "allocated", "used") == {"u1": (6, 4.8)}
    bring(gauger, url, *window("waiting_tasks"), "--cluster", "pai", "--model", "V100", "--node-map", "10.0.0.1=n1")
    assert books(gauger, "cluster", "allocated") == {"pai": (6,)}
    assert books(gauger, "node", "allocated") == {"n1": (6,)}


def dump_of(gauger, number):
    start = HISTORIES["slurm_jobs"][0]
    row = f"{number}|u1|COMPLETED|{start}|{start}|{start + 2 * HOUR}|n1|gres/gpu=2"
    return gauger.write("dump.txt", f"JobID|User|State|Submit|Start|End|NodeList|AllocTRES\n{row}\n")


@pytest.mark.parametrize("order", [1, -1])
def test_a_job_from_sacct_too_is_billed_once_and_gets_its_user(gauger, store, url, order):
    for source in [("sacct", dump_of(gauger, 7)), ("prometheus", url, *window("slurm_jobs"))][::order]:
        assert gauger.import_(*source).stderr == ""
    # The last sample before the gap, and the last of all, have no next one to tell their energy.
    assert books(gauger, "user", "allocated", "used", "unmeasured", "energy_kwh") == {
        "u1": (4, 1.2, 1, 0.4 * (1.5 - 60 / HOUR))
    }
    assert list(books(gauger, "state", "allocated")) == ["COMPLETED"]


@pytest.mark.parametrize("order", [1, -1])
def test_rows_that_no_job_id_matches_get_a_warning(gauger, store, url, order):
    sources = [("sacct", dump_of(gauger, 8)), ("prometheus", url, *window("slurm_jobs"))][::order]
    assert gauger.import_(*sources[0]).stderr == ""
    assert "1 imported row had time in common" in gauger.import_(*sources[1]).stderr


@pytest.fixture(scope="module")
def watched():
    """An agent's ledger, and the window of which it has watched one device, held by u9, for some seconds."""
    with Gauger() as node:
        devices = [{"uuid": WATCHED, "model": A100, "minor": 0}]
        agent = node.agent("--simulate", scenario(node, devices=devices, jobs=[job(1, "u9", ["0"], 1)]))
        wait_for(lambda: seconds(agent.json("/api/v1/report")["fleet"], "capacity") >= 2, "two booked seconds")
        agent.stop()
        end = int(time.time()) + 2
        wait_for(lambda: time.time() > end, "the window to end")
        yield node, ("--from", NOW - MINUTE, "--to", end), end - NOW + MINUTE


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("dialect", ["dcgm", "openpai"])
def test_history_fills_only_what_no_agent_booked(gauger, store, url, watched, dialect, order):
    node, times, length = watched
    # History would mark an empty ledger as real, which simulated books may then not enter.
    gauger.agent("--simulate", scenario(gauger, devices=[])).stop()
    steps = [
        lambda: gauger.run("ledger", "merge", node.ledger, "--ledger", store),
        lambda: bring(gauger, url, *times, "--dialect", dialect, "--node-map", "10.0.0.1=n1"),
    ]
    for step in steps[::order]:
        step()
    own = node.report()
    report = gauger.report("--by", "user")
    assert report["fleet"]["capacity_hours"] == own["fleet"]["capacity_hours"]
    assert books(gauger, "user", "allocated")["u9"] == (own["total"]["allocated_hours"],)
    assert seconds(report["total"], "allocated") == length * (2 if dialect == "dcgm" else 1)


@pytest.mark.parametrize("dialect", ["dcgm", "openpai"])
def test_history_gives_way_to_what_an_agent_ships_later(gauger, store, url, dialect):
    """The hub is away while the history is imported, so a span that it has a part of grows into that time."""
    token = ("--ship-token-file", gauger.write("ship-token", "a-token-for-shipping"))
    with Gauger() as node, reserve_port() as port:
        node.environment["GAUGER_SHIP_INTERVAL"] = "200ms"
        devices = [{"uuid": WATCHED, "model": A100, "minor": 0}]
        simulated = scenario(node, devices=devices, jobs=[job(1, "u9", ["0"], 1)])
        hub = gauger.hub(*token, ledger=store, listen=address_of(port))
        agent = node.agent(
            "--simulate", simulated, "--interval", "100ms", *token, "--hub", f"http://{address_of(port)}"
        )
        wait_for(lambda: booked(agent) and hub.json("/api/v1/report")["fleet"]["capacity_hours"], "a shipment")
        hub.stop()
        shipped = seconds(gauger.report()["fleet"], "capacity")
        wait_for(lambda: booked(agent) > shipped, "more books")
        end = int(time.time())
        times = ("--from", NOW - MINUTE, "--to", end)
        outcome = bring(gauger, url, *times, "--dialect", dialect, "--node-map", "10.0.0.1=n1")
        gauger.hub(*token, ledger=store, listen=address_of(port))
        assert agent.stop() == 0
        own = node.report(*times)

    report = gauger.report(*times, "--by", "user")
    rows = {row["user"]: seconds(row, "allocated") for row in report["rows"]}
    assert report["fleet"]["capacity_hours"] == own["fleet"]["capacity_hours"]
    assert rows.pop("u9") == seconds(own["total"], "allocated")
    assert sum(rows.values()) < seconds(outcome, "stored")
    assert seconds(report["total"], "allocated") == (end - NOW + MINUTE) * (2 if dialect == "dcgm" else 1)


def test_a_node_that_may_be_an_agents_gets_a_warning(gauger, url, watched):
    node, times, _ = watched
    gauger.run("ledger", "merge", node.ledger, "--ledger", gauger.ledger)
    assert "--node-map" in bring(gauger, url, *times)["warnings"][0]


def test_a_merge_carries_the_history_once(gauger, store, url):
    with Gauger() as other:
        bring(other, url, *window("pods"))
        for _ in range(2):
            gauger.run("ledger", "merge", other.ledger, "--ledger", store)
        assert gauger.report("--by", "pod,device") == other.report("--by", "pod,device")


def test_a_merge_fills_gaps_in_the_history_and_replaces_none(gauger, store, url):
    bring(gauger, url, *window("waiting_tasks"), "--cluster", "right")
    with Gauger() as other:
        bring(other, url, *window("waiting_tasks"), "--cluster", "wrong", "--max-gap", "10s")
        part = other.report()["total"]["allocated_hours"]
        assert 0 < part < 6
        assert gauger.json("ledger", "merge", other.ledger, "--ledger", store)["history_hours"] == 0
        assert books(gauger, "cluster", "allocated") == {"right": (6,)}
        gauger.run("ledger", "backup", other.home / "whole.db", "--ledger", store)
        merged = other.json("ledger", "merge", other.home / "whole.db", "--ledger", other.ledger)
        assert merged["history_hours"] == approx(6 - part)
        assert other.report()["total"]["allocated_hours"] == 6


def test_a_node_map_that_matches_nothing_gets_a_warning(gauger, url):
    [warning] = bring(gauger, url, *window("waiting_tasks"), "--node-map", "10.0.0.1=n1,10.0.0.9=n9")["warnings"]
    assert "'10.0.0.9'" in warning


def failure(gauger, url, *arguments, status=1):
    said = gauger.import_("prometheus", url, *arguments, status=status).stderr
    assert said.count("\n") == 1, said
    assert not gauger.ledger.exists()
    return said


def test_mistakes_are_one_line(gauger, url):
    day = window("gaps")
    assert "does not answer as Prometheus does (status 404)" in failure(gauger, url.removesuffix(PREFIX), *day)
    assert "no series of openpai, dcgm or hami" in failure(gauger, url, "--from", "2020-01-01", "--to", "2020-01-02")
    assert "no series of hami" in failure(gauger, url, *day, "--dialect", "hami")
    assert "refused the query" in failure(gauger, url, *day, "--selector", "cluster=north")
    for wrong in [("--dialect", "amd"), ("--dialect", "openpai,dcgm"), ("--max-gap", "2h"), ("--node-map", "n1")]:
        failure(gauger, url, *day, *wrong, status=2)
    assert "800 days" in failure(gauger, url, "--last", "900d", status=2)


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((200, b"<html>Sign in</html>"), "does not answer as Prometheus does"),
        ((200, b"[" * 100_000), "does not answer as Prometheus does"),
        ((502, b""), "status 502"),
        ((200, b'{"status": "success", "data": {"result": []}, "warnings": ["a store is\\naway"]}'), "only part"),
    ],
    ids=["page", "deep", "gateway", "partial"],
)
def test_a_failure_half_way_changes_nothing(gauger, url, answer, message):
    asked = []

    def fail_later(path, _, ask):
        asked.append(path)
        return ask(path) if len(asked) < 4 else answer

    with Proxy(url, fail_later) as proxy:
        assert message in failure(gauger, proxy.url + PREFIX, *window("gaps"), "--dialect", "dcgm")


def test_a_token_and_a_private_authority(gauger, url):
    files = gauger.home / "server.crt", gauger.home / "server.key"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -subj /CN=prometheus"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-out", files[0], "-keyout", files[1]]
    subprocess.run([*request.split(), *names], check=True, capture_output=True)
    token = gauger.write("token", "0123456789abcdef\n")

    def guard(path, headers, ask):
        return ask(path) if headers["Authorization"] == "Bearer 0123456789abcdef" else (401, b"")

    with Proxy(url, guard, files) as proxy:
        arguments = (proxy.url + PREFIX, *window("gaps"), "--tls-authority-file", files[0])
        assert "cannot trust" in failure(gauger, *arguments[:-2])
        # That one is the agent's, and is not for Prometheus to see.
        gauger.environment["GAUGER_TOKEN_FILE"] = str(token)
        assert "(status 401); give a token with --token-file" in failure(gauger, *arguments)
        assert bring(gauger, *arguments, "--token-file", token)["held_hours"] == 2.5


def test_ranges_without_their_left_end_as_in_prometheus_3(gauger, url):
    def open_on_the_left(path, _, ask):
        shorten = lambda found: f"[{int(found[1]) * 1000 - 1}ms]"  # noqa: E731
        parts = urllib.parse.urlsplit(path)
        query = [(name, re.sub(r"\[(\d+)s\]$", shorten, text)) for name, text in urllib.parse.parse_qsl(parts.query)]
        return ask(f"{parts.path}?{urllib.parse.urlencode(query)}")

    with Proxy(url, open_on_the_left) as proxy:
        outcome = bring(gauger, proxy.url + PREFIX, *window("waiting_tasks"))
    assert picked(outcome, "samples", "held") == (2640, 6)


def test_the_default_window_is_said(gauger, url):
    result = gauger.import_("prometheus", url, "--to", "2025-02-03", "--dry-run")
    assert "reading from 2025-01-01T00:00:00Z to 2025-02-03T00:00:00Z" in result.stderr
    assert "Held: 6.00 device-hours by 1 run" in result.stdout
