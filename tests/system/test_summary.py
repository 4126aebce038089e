"""The utilisation report and the timeline, from imported rows with known totals."""

import csv
import io
import re
from html.parser import HTMLParser

import pytest

# The week of 2 March holds 116 GPU-hours, and the week before it 58.
JOBS = """\
cluster,job,run,job_name,user,account,state,start,end,gpus
north,1,a,long,u1,lab,COMPLETED,2026-02-28 23:00,2026-03-03 00:00,2
north,2,b,early,u2,lab,COMPLETED,2026-02-23 00:00,2026-02-23 08:00,1
north,3,c,retried,u2,lab,NODE_FAIL,2026-03-04 00:00,2026-03-04 02:00,4
north,3,d,retried,u2,lab,COMPLETED,2026-03-04 06:00,2026-03-04 14:00,4
south,3,e,namesake,u2,lab,Failed,2026-03-05 00:00,2026-03-05 10:00,0.5
south,4,f,stopped,u3,ops,CANCELLED,2026-03-08 01:00,2026-03-09 00:00,1
"""
WEEK = ("--from", "2026-03-02", "--to", "2026-03-09")
HOSTILE = '=1+1<script>alert("x")</script>\n<img src=x>'


@pytest.fixture
def books(gauger):
    gauger.write("gauger.yaml", "currency: EUR\nprices:\n  - {per_hour: 2}\n")
    return lambda table=JOBS: gauger.import_("csv", gauger.write("jobs.csv", table))


def printed(gauger, form, *arguments, **options):
    return gauger.run("report", "--ledger", gauger.ledger, "--summary", "--format", form, *arguments, **options).stdout


def pick(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        self.text += data + " "


def test_a_week_has_its_known_totals(gauger, store, books):
    books()
    plain, summary = gauger.report(*WEEK), gauger.report("--summary", *WEEK)
    assert {name: summary[name] for name in plain} == plain
    assert (summary["total"]["allocated_hours"], summary["total"]["cost"]) == (116, 232)
    assert pick(summary["users"], "user", "allocated_hours", "jobs", "previous_allocated_hours") == [
        ("u1", 48, 1, 50),
        ("u2", 45, 2, 8),
        ("u3", 23, 1, 0),
    ]
    assert pick(summary["jobs"], "name", "allocated_hours", "gpus", "duration_seconds", "start", "state", "runs") == [
        ("long", 48, 2, 24 * 3600, "2026-02-28T23:00:00Z", "COMPLETED", 1),
        ("retried", 40, 4, 10 * 3600, "2026-03-04T00:00:00Z", "COMPLETED", 2),
        ("stopped", 23, 1, 23 * 3600, "2026-03-08T01:00:00Z", "CANCELLED", 1),
        ("namesake", 5, 0.5, 10 * 3600, "2026-03-05T00:00:00Z", "Failed", 1),
    ]
    assert pick([summary["failed"]], "runs", "allocated_hours", "cost") == [(2, 13, 26)]
    assert pick([summary["counts"]], "users", "jobs", "runs") == [(3, 4, 5)]
    assert pick([summary["previous"]], "from", "allocated_hours", "partial") == [("2026-02-23T00:00:00Z", 58, False)]
    assert pick([summary["change"]], "allocated_hours", "allocated_ratio", "cost", "used_ratio") == [(58, 1, 116, None)]
    assert summary["cluster"] == {"utilization_ratio": None, "occupancy_ratio": None}
    assert sum(point["allocated_hours"] for point in summary["points"]) == 116

    some = gauger.report("--summary", *WEEK, "--where", "user=u2", "--by", "cluster", "--top", 1, "--limit", 1)
    assert pick(some["rows"], "cluster", "allocated_hours") == [("north", 40)]
    assert (some["rows_left_out"], some["counts"]["jobs"], pick(some["jobs"], "name")) == (1, 2, [("retried",)])
    assert (pick(some["users"], "user"), some["previous"]["allocated_hours"]) == ([("u2",)], 8)


def test_three_running_and_three_waiting_tasks_are_three_gpus(gauger, books):
    tasks = [f"7,t{n},u1,RUNNING,2026-03-02 00:00,2026-03-02 10:00,1" for n in range(3)]
    tasks += [f"7,t{n},u1,WAITING,,,1" for n in range(3, 6)]
    books("\n".join(["job,run,user,state,start,end,gpus", *tasks]))
    assert pick(gauger.report("--summary")["jobs"], "gpus", "allocated_hours", "duration_seconds") == [(3, 30, 36000)]


def test_a_change_is_given_only_where_there_were_books(gauger, books):
    books()
    march = gauger.report("--summary", "--month", "2026-03", "--timezone", "Europe/Oslo")
    assert pick([march["previous"]], "from", "allocated_hours", "partial") == [("2026-02-01T00:00:00+01:00", 8, True)]
    text = printed(gauger, "text", "--month", "2026-03")
    assert "to 2026-03-01 00:00, so no change is given" in text and "CHANGE" not in text and "% on the" not in text
    text = printed(gauger, "text", "--from", "2026-03-02", "--to", "2026-03-12")
    assert "do not compare like with like" in text and "CHANGE" in text and "+100% on the previous window" in text
    for month in ("2026-02", "2026-04"):
        assert gauger.report("--summary", "--month", month)["change"] is None
        assert "%" not in printed(gauger, "text", "--month", month)
    newcomer = gauger.report("--summary", *WEEK, "--where", "user=u3")["change"]
    assert (newcomer["allocated_hours"], newcomer["allocated_ratio"]) == (23, None)
    assert "nothing of this window" in Page(printed(gauger, "html", "--month", "2026-04")).text


def test_cost_is_not_compared_with_a_window_that_was_mostly_unpriced(gauger, books):
    books("user,start,end,gpus\nu1,2026-02-23,2026-03-16,1\n")
    gauger.write("gauger.yaml", "prices: [{from: 2026-03-01, per_hour: 2}]\n")
    summary = gauger.report("--summary", *WEEK)
    assert pick([summary["change"]], "allocated_ratio", "cost", "cost_ratio") == [(0, None, None)]
    assert summary["incomparable"] == ["cost"]
    for text in (printed(gauger, "text", *WEEK), Page(printed(gauger, "html", *WEEK)).text):
        assert "No change of cost is given: 100% of this window's hours had a price, and 14% of the previous" in text
        assert "% on the previous" not in text
    later = gauger.report("--summary", "--from", "2026-03-09", "--to", "2026-03-16")
    assert (later["change"]["cost_ratio"], later["incomparable"]) == (0, [])


def test_averages_leave_out_the_time_outside_the_books(gauger, books):
    books("user,start,end,gpus\nu1,2026-03-10 23:00,2026-03-13 00:40,8\n")
    month = ("--month", "2026-03")
    summary = gauger.report("--summary", *month)
    assert summary["mean_gpus"] == 8
    assert pick(summary["points"][8:14], "booked_from", "booked_to") == [
        (None, None),
        ("2026-03-10T23:00:00Z", "2026-03-11T00:00:00Z"),
        ("2026-03-11T00:00:00Z", "2026-03-12T00:00:00Z"),
        ("2026-03-12T00:00:00Z", "2026-03-13T00:00:00Z"),
        ("2026-03-13T00:00:00Z", "2026-03-13T00:40:00Z"),
        (None, None),
    ]
    assert {(point["fleet"]["free_hours"], point["fleet"]["down_hours"]) for point in summary["points"]} == {
        (None, None)
    }
    assert "8.00 GPUs on average in the time that the books cover" in printed(gauger, "text", *month)
    columns = re.findall(r'<td height="(\d+)" bgcolor', printed(gauger, "html", *month))
    assert len(columns) == 4 and len(set(columns)) == 1


def test_pods_without_users_are_listed_by_namespace(gauger, books):
    rows = [f"r{n},ns{n % 12},p{n},2026-03-02,2026-03-03,{1 + n % 12}" for n in range(13)]
    books("\n".join(["run,namespace,pod,start,end,gpus", *rows]))
    summary = gauger.report("--summary")
    assert (summary["counts"]["users"], len(summary["rows"])) == (None, 12)
    assert summary["rows"] == gauger.report("--by", "namespace")["rows"]
    text = printed(gauger, "text")
    assert re.search(r"Active users +N/A", text) and re.search(r"\nns0 +48.00", text) and "USER" not in text
    assert "The largest 10 of 12 namespaces" in printed(gauger, "html")
    assert printed(gauger, "csv").count("\nrow,ns") == 12
    assert pick(gauger.report("--summary", "--by", "user")["rows"], "user") == [(None,)]
    assert gauger.report("--summary", "--month", "2026-04")["mean_gpus"] is None


def test_a_state_is_one_whoever_caused_it(gauger, books):
    states = ("CANCELLED by 1001", "CANCELLED+", "cancelled", "Not started")
    books("job,state,start,end,gpus\n" + "".join(f"{n},{s},2026-03-02,2026-03-03,1\n" for n, s in enumerate(states)))
    summary = gauger.report("--summary")
    assert pick(summary["states"], "state", "runs") == [("CANCELLED", 3), ("NOT STARTED", 1)]
    assert summary["jobs"][0]["state"] == "CANCELLED"


def test_the_last_whole_week_and_month_are_the_zones(gauger, books):
    books()
    for last, start, end in [("week", "03-23T00:00:00+01", "03-30T00:00:00+02"), ("month", "03-01", "04-01")]:
        report = gauger.report("--last", last, "--to", "2026-04-05T23:00", "--timezone", "Europe/Oslo")
        assert report["from"].startswith(f"2026-{start}") and report["to"].startswith(f"2026-{end}")


def test_what_is_unknown_is_not_shown_as_zero(gauger):
    gauger.import_("csv", gauger.write("jobs.csv", "user,start,end,gpus\nu1,2026-03-02,2026-03-03,1\n"))
    summary = gauger.report("--summary")
    assert (summary["failed"], summary["previous"], summary["total"]["cost"]) == (None, None, None)
    for text in (printed(gauger, "text"), Page(printed(gauger, "html")).text):
        for reason in ("nothing was measured", "no hour had a price", "no job's state is known", "no GPU was measured"):
            assert reason in text
        assert "0%" not in text


def test_work_without_a_job_is_named_by_its_pod_or_container(gauger, books):
    rows = [
        f"{names},2026-03-02,2026-03-03,0.428571" for names in ("a,team,web,", f"container/{'f' * 64},,,{'f' * 64}")
    ]
    books("\n".join(["run,namespace,pod,container_id,start,end,gpus", *rows]))
    text = printed(gauger, "text")
    assert "team/web " in text and f"container/{'f' * 12} " in text and " 0.429 " in text


def test_a_hostile_name_stays_text(gauger, books):
    table = io.StringIO()
    csv.writer(table).writerows(
        [
            ("job", "job_name", "user", "state", "start", "end", "gpus"),
            (1, HOSTILE, "@<b>", "<i>", "2026-03-02", "2026-03-03", 1),
        ]
    )
    books(table.getvalue())
    filtered = ("--by", "job_name", "--where", "user=@<b>")
    assert gauger.report("--summary")["jobs"][0]["name"] == HOSTILE
    rows = list(csv.DictReader(io.StringIO(printed(gauger, "csv", *filtered))))
    assert [row["name"] for row in rows if row["section"] in ("job", "row")] == ["'" + HOSTILE] * 2
    assert not any(cell.startswith(("=", "@")) for row in rows for cell in row.values())
    spelt_out = HOSTILE.replace("\n", "\\x0a")
    assert printed(gauger, "text", *filtered).count(spelt_out) == 2
    page = Page(printed(gauger, "html", *filtered))
    assert page.text.count(spelt_out) == 2 and "@<b>" in page.text
    assert not page.tags & {"script", "img", "i", "svg", "link"} and not page.attributes & {"src", "href"}


def test_the_csv_is_one_table_with_the_jsons_figures(gauger, books):
    books()
    rows = list(csv.DictReader(io.StringIO(printed(gauger, "csv", *WEEK)), strict=True))
    assert all(None not in row and None not in row.values() for row in rows)
    sums = {}
    for row in rows:
        sums[row["section"]] = sums.get(row["section"], 0) + float(row["allocated_hours"] or 0)
    assert sums == {"cluster": 0, "total": 116, "previous": 58, "failed": 13, "user": 116, "job": 116, "state": 116}


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [(("--top", 3), "ask for summary"), (("--summary", "--top", 0), "1 to 1,000"), (("--limit", "x"), "not a limit")],
)
def test_a_wrong_count_is_refused(gauger, arguments, reason):
    assert reason in gauger.run("report", *arguments, status=2).stderr


def test_a_timeline_adds_up_to_the_report(gauger, books):
    books()
    agent = gauger.agent()
    window = "from=2026-02-28T23:20:07Z&to=2026-03-09&timezone=America/New_York"
    for more in ("", "&where=user=u2", "&where=day=2026-03-04"):
        report = agent.json(f"/api/v1/report?{window}{more}")
        for step in ("auto", "15m", "6h", "1d"):
            points = agent.json(f"/api/v1/timeline?{window}{more}&step={step}")["points"]
            edges = [report["from"], *(point["to"] for point in points)]
            assert [*(point["from"] for point in points), report["to"]] == edges
            for name in ("allocated_hours", "cost"):
                assert sum(point[name] or 0 for point in points) == pytest.approx(report["total"][name], rel=1e-12)
            assert all((point["fleet"] is None) == bool(more) for point in points)
    days = list(csv.DictReader(io.StringIO(agent.get(f"/api/v1/timeline?{window}&step=1d&format=csv"))))
    assert pick(days[-1:], "from", "to", "fleet_unwatched_hours") == [
        ("2026-03-08T00:00:00-05:00", "2026-03-09T00:00:00-04:00", "19")
    ]

    job = agent.json("/api/v1/timeline?id=4")
    assert (job["from"], job["to"]) == ("2026-03-08T01:00:00Z", "2026-03-09T00:00:00Z")
    assert set(pick(job["points"], "allocated_hours", "fleet")) == {(0.25, None)}
    for query, status, reason in [
        ("id=99", 404, "no job '99'"),
        ("step=2h", 400, "there are auto"),
        ("last=32d&step=15m", 400, "3,000 points"),
    ]:
        answer = agent.request(f"/api/v1/timeline?{query}")
        assert answer[0] == status and reason in answer[1]
    assert len(agent.json("/api/v1/timeline?from=0&to=2199-01-01")["points"]) <= 202
