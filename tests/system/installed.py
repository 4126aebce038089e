"""What any installation must be able to do, wherever it is."""

import json
import subprocess

from harness import BUILD, ROOT

# With the gauger on PATH, in an empty folder: an agent on a simulated node, `ps` through it, and a report after it.
MAIN_JOB = """
gauger agent --simulate demo --interval 100ms --ledger books.db 2>agent.log &
agent=$!
trap 'cat agent.log >&2; kill $agent 2>/dev/null || true' EXIT
until grep -qs ready agent.log; do kill -0 $agent; sleep 0.05; done
until gauger report --by user --json | grep -q '"user"'; do kill -0 $agent; sleep 0.1; done
gauger ps --json >ps.json
kill $agent
wait $agent
echo "[$(cat ps.json), $(gauger report --ledger books.db --by user --json)]"
"""


def check_main_job(output):
    ps, report = json.loads(output)
    assert ps["simulated"] and report["simulated"]
    assert {device["vendor"] for device in ps["devices"]} == {"nvidia", "ascend"}
    holders = {holding["owner"]["user"] for device in ps["devices"] for holding in device["holdings"]}
    assert holders
    assert {row["user"] for row in report["rows"] if row["allocated_hours"] > 0} == holders


def run(*command, status=0, timeout=300, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=timeout, **options)
    assert result.returncode == status, result.stdout[-3000:] + result.stderr[-3000:]
    return result


def run_main_job(gauger, prefix):
    """Runs it on this machine, in the private home of the `gauger` fixture."""
    environment = gauger.environment | {"PATH": f"{prefix}/bin:/usr/bin:/bin", "GAUGER_LISTEN": "127.0.0.1:0"}
    check_main_job(run("bash", "-ec", MAIN_JOB, env=environment, cwd=gauger.home).stdout)


def make_packages(folder, *kinds):
    """Returns the files, from the build under test."""
    made = run(ROOT / "scripts" / "package", "--from", BUILD, "--into", folder, *kinds, timeout=3000)
    files = sorted(folder.iterdir())
    assert sorted(made.stdout.splitlines()) == list(map(str, files))
    return files
