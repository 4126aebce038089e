"""Three public traces import to the totals that their README gives, which were computed without gauger."""

from datetime import datetime

import pytest
from harness import ROOT

TRACES = ROOT.parent / "shared" / "traces"
pytestmark = pytest.mark.skipif(not TRACES.is_dir(), reason="the traces are not in ../shared/traces")

FOX_COLUMNS = (
    "JobID,JobIDRaw,User,Account,State,Start,End,AveCPU,AveDiskRead,AveDiskWrite,AveRSS,AveVMSize,ElapsedRaw,ExitCode,"
    "Layout,MaxRSS,MaxVMSize,MinCPU,ReqCPUS,ReqMem,ReqNodes,Reservation,Submit,Suspended,SystemCPU,TimelimitRaw,"
    "UserCPU,NodeList,Partition,AllocTRES,Priority,JobName"
)
OPENB_MAP = "pod=name,start=scheduled_time,end=deletion_time,gpus=num_gpu,milli=gpu_milli,state=pod_phase"
# Each trace's kind, file, options, device-hours and number of runs.
OPENB = ("csv", "openb_pod_list_default.csv", ("--map", OPENB_MAP), 51_470.6742, 6_203)
PHILLY = ("csv", "philly.csv", ("--map", "start=timestamp,gpus=num_gpus", "--timezone", "UTC"), 978_078.4728, 82_247)
FOX = ("sacct", "sacct_output.txt", ("--columns", FOX_COLUMNS, "--timezone", "Europe/Oslo"), 933.3425, 65)
each_trace = pytest.mark.parametrize("trace", [OPENB, PHILLY, FOX], ids=["openb", "philly", "fox"])


def rounded(hours):
    return pytest.approx(hours, abs=0.00005)


def load(gauger, trace, *more, source=None):
    kind, name, options, *_ = trace
    return gauger.json("import", kind, source or TRACES / name, "--ledger", gauger.ledger, *options, *more)


def total(gauger, *window):
    return gauger.report(*window)["total"]["allocated_hours"]


def hours_by(gauger, field):
    return {row[field]: row["allocated_hours"] for row in gauger.report("--by", field)["rows"]}


def published(text):
    """Reads a cell of the README's tables, such as `a 1,000.5; b 2.0`."""
    return rounded({name: float(hours) for name, hours in map(str.split, text.replace(",", "").split(";"))})


@each_trace
def test_a_trace_imports_to_its_total_and_only_once(gauger, trace):
    *_, hours, runs = trace
    assert load(gauger, trace)["added"] == runs
    first = gauger.report("--by", "month")
    assert first["total"]["allocated_hours"] == rounded(hours)
    assert first["total"]["unmeasured_hours"] == first["fleet"]["unwatched_hours"] == rounded(hours)
    assert first["total"]["used_hours"] == first["total"]["idle_hours"] == 0
    assert sum(row["allocated_hours"] for row in first["rows"]) == rounded(hours)

    again = load(gauger, trace)
    assert (again["added"], again["updated"], again["unchanged"]) == (0, 0, runs)
    assert gauger.report("--by", "month") == first


def test_openb_by_group_and_window(gauger):
    load(gauger, OPENB)
    assert hours_by(gauger, "qos") == published(
        "LS 41,413.3600; Burstable 7,459.2006; BE 1,311.6358; Guaranteed 1,286.4778"
    )
    assert hours_by(gauger, "state") == published("Running 46,439.9092; Succeeded 4,094.7911; Failed 935.9738")
    week = gauger.report("--from", "10368000", "--to", "10972800", "--by", "pod")
    assert week["total"]["allocated_hours"] == rounded(5_613.1830)
    assert len(week["rows"]) == 1_272


def test_openb_by_number_of_gpus(gauger):
    load(gauger, OPENB, "--map", "partition=num_gpu")
    assert hours_by(gauger, "partition") == published("1 43,847.1875; 2 546.8122; 4 92.2344; 8 6,984.4400")


def test_philly_by_group_and_window(gauger):
    load(gauger, PHILLY, "--map", "partition=num_gpus")
    assert hours_by(gauger, "cluster") == published(
        "ee9e8c 256,112.1783; 7f04ca 164,930.6539; b436b2 125,739.5000; 6214e9 97,184.8225; 6c71a0 82,203.2572; "
        "2869ce 80,695.1439; 0e4a51 77,556.3064; 103959 42,880.2558; 11cb48 28,104.2953; e13805 13,557.8575; "
        "ed69ec 8,937.4597; 23dbec 156.5628; 51b7ef 12.1581; 795a4c 5.0906; 925e2b 2.9308"
    )
    assert hours_by(gauger, "partition") == published(
        "1 176,690.0106; 2 31,251.4556; 4 163,650.0267; 8 473,822.4733; 12 30.0800; 16 112,321.9378; "
        "24 1,437.7333; 32 17,819.1822; 64 628.9422; 128 426.6311"
    )
    week = gauger.report("--from", "2017-11-06", "--to", "2017-11-13", "--by", "run")
    assert week["total"]["allocated_hours"] == rounded(85_817.3553)
    assert len(week["rows"]) == 6_508


def test_fox_by_group_and_window(gauger):
    load(gauger, FOX)
    assert hours_by(gauger, "account") == published(
        "ac10000 331.2164; ac10001 290.0325; ac10002 222.9789; ac10004 52.3828; ac10003 12.4800; ac10010 7.7433; "
        "ac10005 6.4381; ac10008 5.2744; ac10006 3.0942; ac10009 1.7019"
    )
    models = hours_by(gauger, "model")
    assert models.pop(None) == rounded(1.7019)
    assert models == published("a100 554.1953; a100_80 343.2642; rtx30 17.7047; l40s 11.6072; a40 4.8692")
    assert hours_by(gauger, "state") == published("RUNNING 902.6861; TIMEOUT 25.0147; FAILED 3.9397; COMPLETED 1.7019")
    assert hours_by(gauger, "partition") == published(
        "accel_long 858.0219; accel 69.6789; ifi_accel 3.9397; autotekst 1.7019"
    )
    users = list(hours_by(gauger, "user").items())
    assert len(users) == 14
    assert dict(users[:3]) == published("uc-10000 331.2164; uc-10001 284.5244; uc-10003 222.9789")
    assert total(gauger, "--from", "2025-09-25", "--to", "2025-09-26", "--timezone", "Europe/Oslo") == rounded(245.8667)


@pytest.mark.parametrize("trace", [OPENB, PHILLY], ids=["openb", "philly"])
def test_tables_that_overlap_count_nothing_twice(gauger, trace):
    _, name, _, hours, _ = trace
    header, *rows = (TRACES / name).read_text().splitlines(keepends=True)
    rows.sort()
    third = len(rows) // 3
    for part in (rows[: 2 * third], rows[third:]):
        outcome = load(gauger, trace, source=gauger.write("part.csv", header + "".join(part)))
    assert outcome["unchanged"] > 0
    assert total(gauger) == rounded(hours)


def fox_as_of(moment):
    """The dump as sacct would have made it at an earlier moment."""
    lines = []
    for line in (TRACES / "sacct_output.txt").read_text().splitlines():
        row = dict(zip(FOX_COLUMNS.split(","), line.split("|"), strict=True))
        if not row["Start"] < moment:
            row.update(State="PENDING", Start="Unknown", End="Unknown", ElapsedRaw="0", AllocTRES="")
        elif not row["End"] < moment:
            elapsed = datetime.fromisoformat(moment) - datetime.fromisoformat(row["Start"])
            row.update(State="RUNNING", End="Unknown", ElapsedRaw=f"{elapsed.total_seconds():.0f}")
        lines.append("|".join(row.values()) + "\n")
    return "".join(lines)


def test_a_later_dump_of_fox_adds_only_what_happened_since(gauger):
    moment = "2025-09-26T06:00:00"
    earlier = gauger.write("earlier.txt", fox_as_of(moment))
    load(gauger, FOX, source=earlier)
    until_then = total(gauger)
    assert load(gauger, FOX)["updated"] > 0
    assert load(gauger, FOX, source=earlier)["outdated"] > 0
    assert total(gauger) == rounded(933.3425)
    assert total(gauger, "--to", moment + "+02:00") == until_then < 900
    assert hours_by(gauger, "state")["TIMEOUT"] == rounded(25.0147)


def replay(gauger, trace, *more):
    kind, name, options, *_ = trace
    return gauger.json("replay", TRACES / name, *options, *(["--sacct"] if kind == "sacct" else []), *more)


def test_openb_replays_on_its_own_nodes_and_nobody_waits(gauger):
    result = replay(gauger, OPENB, "--fleet-file", TRACES / "openb_node_list_gpu_node.csv")
    assert result["fractional_jobs"] > 0
    for scenario in result["scenarios"]:
        assert (scenario["gpus"], scenario["work_hours"]) == (6_212, rounded(51_470.6742))
        assert (scenario["waits"]["jobs"], scenario["waits"]["longest_seconds"]) == (6_203, 0)


def test_fox_replays_from_its_submit_times(gauger):
    result = replay(gauger, FOX, "--fleet", "4x4")
    assert result["jobs_with_submit_time"] == result["jobs"] == 65
    assert [scenario["work_hours"] for scenario in result["scenarios"]] == [rounded(933.3425)] * 2


def test_a_week_of_philly_loses_hours_pod_by_pod_and_none_as_gangs(gauger):
    by_pod, as_gangs = replay(gauger, PHILLY, "--from", "2017-11-06", "--to", "2017-11-13", "--fleet", "60x8")[
        "scenarios"
    ]
    for scenario in (by_pod, as_gangs):
        assert (scenario["waits"]["jobs"], scenario["work_hours"]) == (6_508, rounded(85_817.3553))
        assert scenario["waits"]["mean_seconds"] > 0
    assert by_pod["lost_hours"] > as_gangs["lost_hours"] == 0
