"""What half-started gangs cost: in findings and reports of written days, and from a real API server to a hub."""

import csv
import io
import signal

import fake_kubelet
import pytest
from control_plane import container, pod, rule
from hub_rig import SHIP_TOKEN, start_hub
from scenarios import A100, seconds
from test_findings import HOSTILE, Books, findings
from test_pod_books import ONE_GPU, Node, uid_of, until

GPUS = [f"GPU-0000000{number}-0000-0000-0000-000000000000" for number in range(3)]


class GangBooks(Books):
    """With what a hub would have stored, on the first day."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.rows |= {"gangs_tracked": [{"started": self.at(0), "ended": self.at(24)}], "shortfalls": []}
        self.gauger.write("gauger.yaml", "currency: EUR\nprices: [{per_hour: 2}]\n")

    def pods(self, count, *phases, short, gang="train"):
        for _ in range(count):
            uid = f"uid-{len(self.rows['runs'])}"
            run = self.run("train", namespace="lab", gang=gang, pod=uid, pod_uid=uid)
            self.rows["runs"][-1]["run"] = f"pod/{uid}"
            self.hold(run, self.device(), *phases)
            for since, to in short:
                row = {"run": f"pod/{uid}", "started": self.at(since), "ended": self.at(to), "gang": f"lab/{gang}"}
                self.rows["shortfalls"].append(row)

    def show(self, *arguments):
        return self.gauger.run(*arguments, "--ledger", self.gauger.ledger).stdout

    def lost(self, *arguments):
        return [(one["kind"], round(one["hours"], 3)) for one in findings(self.gauger, *arguments)["findings"]]


@pytest.fixture
def books(gauger, store, request):
    return GangBooks(gauger, request.getfixturevalue("postgres") if isinstance(store, str) else None)


def test_a_half_started_gang_is_one_finding_and_its_hours_are_in_no_other(gauger, books):
    books.pods(3, (6, "gone"), (0.5, "gone"), short=[(0, 6)])
    books.save()
    finding, *others = findings(gauger)["findings"]
    assert (finding["id"], finding["hours"], finding["cost"]) == ("gang_wait/lab/train", 18, 36)
    assert (finding["run"], finding["owner"]["gang"], finding["owner"]["pod"]) == (None, "train", None)
    assert (finding["figures"]["pods"], finding["figures"]["seconds"]) == (3, 6 * 3600)
    assert "3 pods held 3 x NVIDIA L40S at 0% use" in finding["evidence"]
    assert "gauger scheduler" in finding["advice"]
    assert [(one["kind"], one["hours"]) for one in others] == [("low_use", 0.5)] * 3
    assert books.lost("--kind", "gang_wait", "--from", books.at(1.1), "--to", books.at(2.1)) == [("gang_wait", 3)]
    assert books.lost("--kind", "gang_wait", "--where", "pod=uid-1") == [("gang_wait", 6)]


def test_pods_that_each_lose_little_count_together_as_in_the_report(gauger, books):
    books.pods(4, (0.25, 0.6), (5, 0.9), short=[(0, 0.1)])
    books.pods(1, (5, 0.9), short=[(0, 1)], gang="works-meanwhile")
    books.save()
    assert books.lost() == [("gang_wait", 0.4)]
    rows = gauger.report("--by", "gang", "--where", "namespace=lab")["rows"]
    assert [(row["gang"], row["gang_wait_hours"]) for row in rows] == [("train", 0.4), ("works-meanwhile", 0.1)]


def test_idleness_after_the_gang_was_whole_is_still_found(books):
    books.pods(1, (2, "gone"), (3, "gone"), short=[(0, 2)])
    books.pods(1, (1, 1), (7, 0), short=[(0, 1)], gang="worked-while-short")
    books.save()
    assert books.lost() == [("gone_idle", 7), ("never_used", 3), ("gang_wait", 2)]


def test_a_replay_takes_the_waiting_for_no_work(gauger, books):
    books.pods(3, (1, "gone"), (2, 1), short=[(0, 1)], gang="")
    books.save()
    replayed = gauger.json("replay", "--ledger", gauger.ledger, "--fleet", "1x8", "--where", "namespace=lab")
    assert (replayed["jobs"], [one["work_hours"] for one in replayed["scenarios"]]) == (1, [6, 6])


def test_every_form_of_report_shows_it_with_its_cost(gauger):
    books = GangBooks(gauger)
    books.pods(3, (1, "gone"), (1, 1), short=[(0, 1)], gang=HOSTILE)
    books.save()
    window = ("--from", books.at(0), "--to", books.at(2), "--where", "namespace=lab")
    for text in (books.show("report", "--by", "gang", *window), books.show("job", "train")):
        assert "GANG WAIT" in text
        assert "3.00 in half-started gangs, which cost 6.00 EUR" in text
        assert "\x1b" not in text
    (row,) = csv.DictReader(io.StringIO(books.show("report", "--by", "gang", "--format", "csv", *window)))
    assert (row["gang_wait_hours"], row["no_process_hours"], row["gang_wait_cost"]) == ("3", "0", "6")
    assert list(row)[16:18] == ["unpriced_hours", "from"]
    for form in ("text", "html"):
        summary = books.show("report", "--summary", "--by", "gang", "--format", form, *window)
        assert "3.00 GPU-hours were idle in half-started gangs, and cost 6.00 EUR" in summary
        assert "Half-started gang" in summary
        assert "\x1b" not in summary
    assert '"<b>"' not in summary


def test_a_job_with_three_pods_bound_and_three_waiting_is_seen_by_the_hub(gauger, control_plane):
    with fake_kubelet.PodResources(gauger.home) as kubelet:
        node = Node(gauger, control_plane, kubelet)
        agents_access = gauger.environment["KUBECONFIG"]
        node.play(devices=[A100 | {"uuid": uuid} for uuid in GPUS])
        spec = {"containers": [container(limits=ONE_GPU)], "restartPolicy": "Never"}
        job = control_plane.post(
            f"/apis/batch/v1/namespaces/{node.name}/jobs",
            {"metadata": {"name": "train"}, "spec": {"parallelism": 6, "template": {"spec": spec}}},
        )
        owners = [{"apiVersion": "batch/v1", "kind": "Job", "name": "train", "uid": uid_of(job), "controller": True}]
        for number in range(3):
            node.create(pod(f"waits-{number}", None, spec["containers"], node.name, ownerReferences=owners))

        reader = control_plane.account(f"{node.name}-hub", rule("*", "get list watch", "*"))
        gauger.environment["KUBECONFIG"] = str(control_plane.kubeconfig(reader))
        hub = start_hub(gauger, "--kubernetes")
        gauger.environment["KUBECONFIG"] = agents_access
        for number, uuid in enumerate(GPUS):
            node.bind(f"runs-{number}", ownerReferences=owners)
            node.give(f"runs-{number}", uuid)
        shipping = ("--hub", f"http://127.0.0.1:{hub.port}", "--ship-token-file", gauger.write("token", SHIP_TOKEN))
        agent = gauger.agent("--kubernetes", "--simulate", node.scenario, *shipping)

        def rows():
            return hub.json("/api/v1/report?by=pod,job,gang")["rows"]

        def have_waited():
            return sum(row["job"] == "train" and (row["gang_wait_hours"] or 0) >= 5 / 3600 for row in rows()) == 3

        until(have_waited, "gang_wait of the three pods")
        assert agent.json("/api/v1/report")["total"]["gang_wait_hours"] is None
        hub.stop(signal.SIGKILL)

    rows = gauger.json("report", "--by", "pod,job,gang", "--ledger", gauger.hub_ledger)["rows"]
    assert sorted((row["pod"], row["job"], row["gang"]) for row in rows) == [
        (f"runs-{number}", "train", None) for number in range(3)
    ]
    for row in rows:
        assert seconds(row, "gang_wait") >= 5
        assert seconds(row, "idle") == seconds(row, "gang_wait") + seconds(row, "no_process")
        assert seconds(row, "allocated") == seconds(row, "idle") + seconds(row, "unmeasured")
