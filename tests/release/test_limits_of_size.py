"""The limits of docs/limits.md that only a very large input reaches."""

import itertools
import json
import subprocess
from urllib.parse import parse_qs, urlsplit

import pytest
from limits_rig import Capped, answering, limit_of
from test_limits_servers import SPACES, list_gangs

HEADER = "user,start,end,gpus\n"


@pytest.fixture
def capped():
    with Capped() as private:
        private.mebibytes, private.cpu_seconds = 6144, 300
        yield private


def test_rows(capped):
    limit = limit_of("Reports", "Rows or findings, before")
    rows = "".join(f"u{number},2025-01-01,2026-01-01,1\n" for number in range(limit.most // 365 + 1))
    assert capped.complaint("import", "csv", capped.write("year.csv", HEADER + rows), "--ledger", capped.ledger) == ""
    limit.assert_named_in(capped.complaint("report", "--ledger", capped.ledger, "--by", "user,day", "--limit", 1))


def test_the_runs_of_an_import(capped):
    limit = limit_of("Imports", "Runs")
    with subprocess.Popen(["yes", "1767225600,1767229200,1"], stdout=subprocess.PIPE) as endless:
        said = capped.complaint("import", "csv", "-", "--columns=start,end,gpus", "--dry-run", stdin=endless.stdout)
        endless.kill()
    limit.assert_named_in(said)


def replay(capped, runs, gpus):
    trace = capped.write("trace.csv", HEADER + f"u,1767225600,1767225660,{gpus}\n" * runs)
    return capped.complaint("replay", trace, "--fleet=4x1024", "--gpus-per-pod=1")


def test_the_pods_of_a_replay(capped):
    limit = limit_of("Replay", "Pods in all")
    limit.assert_named_in(replay(capped, limit.most // 2000 + 1, 2000))


def test_the_runs_of_a_replay(capped):
    limit = limit_of("Replay", "Runs")
    limit.assert_named_in(replay(capped, limit.most + 1, 1))


def test_the_quarter_hours_of_a_history(capped):
    def hourly_samples(path):
        asked = parse_qs(urlsplit(path).query)
        end, length = int(asked["time"][0]), int(asked["query"][0].rpartition("[")[2].removesuffix("s]"))
        values = json.dumps([[time, "50"] for time in range((end - length) // 3600 * 3600, end, 3600)])
        labels = '"__name__": "DCGM_FI_DEV_GPU_UTIL", "Hostname": "n", "namespace": "a", "gpu": "#", "UUID": "GPU-#"'
        series = [
            f'{{"metric": {{{labels}, "pod": "p#"}}, "values": {values}}}'.replace("#", str(n)) for n in range(999)
        ]
        return [('{"status": "success", "data": {"result": [' + ",".join(series) + "]}}").encode()]

    with answering(hourly_samples) as url:
        said = capped.complaint(
            "import", "prometheus", url, "--dry-run", "--dialect=dcgm", "--max-gap=1h", "--last=800d"
        )
    limit_of("Prometheus", "Quarter-hours").assert_named_in(said)


def test_an_endless_list(capped):
    said = list_gangs(capped, lambda _: itertools.repeat(SPACES))
    limit_of("Kubernetes", "An answer of the API").assert_named_in(said)
