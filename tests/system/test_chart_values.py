"""The chart's values and what they render, judged by Helm and a real API server; and the Containerfile."""

import itertools
import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from chart import CHART, CONTAINERFILE, helm, libraries_of, programs_of_image
from control_plane import ControlPlane, pod, program
from gang_rig import WATCHER_RULES
from harness import ROOT

SCHEMA = json.loads((CHART / "values.schema.json").read_text())
EVERYTHING = {
    "settings": {"timezone": "Europe/Oslo", "cluster": 'a: "b" {{ c }}', "smtp_url": "smtp://relay"},
    "nvidia": {"privileged": True},
    "ascend": {"enabled": True},
    "amd": {"enabled": True},
    "agent": {"nodeCondition": True, "nodeTaint": True, "controllers": [{"apiGroup": "a.io", "resource": "bs"}]},
    "plugin": {"enabled": True, "assetsImage": "assets", "nodes": [{"name": "n1", "hami-vnpu-core": True}]},
    "hub": {"replicas": 2, "postgresql": {"url": "postgresql://db", "passwordSecret": "a", "authoritySecret": "b"}},
    "scheduler": {"enabled": True, "reserveAfter": "1h30m", "env": [{"name": "TZ", "value": "UTC"}]},
    "report": {"enabled": True, "secret": "c"},
    "monitoring": {"serviceMonitor": True, "alerts": True, "labels": {"release": "prometheus"}},
}
ELSEWHERE = {"hub": {"enabled": False, "url": "https://hub:9456"}, "secrets": {"shipToken": "ours"}}
VARIANTS = {"default": {}, "everything": EVERYTHING, "elsewhere": ELSEWHERE, "alone": {"hub": {"enabled": False}}}


@pytest.fixture(scope="module")
def plane():
    """It knows the Prometheus Operator's kinds by name only."""
    with ControlPlane() as plane:
        schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
        for kind in ("ServiceMonitor", "PrometheusRule"):
            spec = {"group": "monitoring.coreos.com", "scope": "Namespaced"}
            spec["names"] = {"kind": kind, "plural": f"{kind.lower()}s"}
            spec["versions"] = [{"name": "v1", "served": True, "storage": True, "schema": schema}]
            definition = {"metadata": {"name": f"{kind.lower()}s.monitoring.coreos.com"}, "spec": spec}
            plane.post("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", definition)
        kubectl(plane, "wait", "--for=condition=Established", "--timeout=4m", "crd", "--all")
        yield plane


def kubectl(plane, *arguments, text=""):
    command = [program("kubectl"), f"--kubeconfig={plane.kubeconfig()}", f"--cache-dir={plane.home}", *arguments]
    result = subprocess.run(command, input=text, env={}, capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stderr
    return result.stdout


def parse(plane, text):
    """By kind and name, as the server would store them. It refuses a field that it does not know."""
    rest = kubectl(plane, "create", "--dry-run=server", "--validate=strict", "--output=json", "--filename=-", text=text)
    objects = json.loads("[" + rest.replace("\n}\n{", "},{") + "]")
    return {(one["kind"], one["metadata"]["name"]): one for one in objects}


def render(plane, values, release="gauger", chart=CHART):
    return parse(plane, helm("template", release, chart, values=values).stdout)


@pytest.fixture(scope="module")
def everything(plane):
    return render(plane, EVERYTHING)


@pytest.mark.parametrize("variant", VARIANTS)
def test_helm_finds_no_fault_and_the_server_takes_every_object(plane, variant):
    helm("lint", "--strict", CHART, values=VARIANTS[variant])
    longest = "r" * 53
    kinds = {kind for kind, _ in render(plane, VARIANTS[variant], longest)}
    assert "DaemonSet" in kinds
    assert ("Secret" in kinds) == ("Deployment" in kinds) == (variant in ("default", "everything"))


@pytest.mark.parametrize(
    ("values", "complaint"),
    [
        ({"image": {}}, "set image.repository"),
        ({"agents": {}}, "'agents' not allowed"),
        ({"hub": {"storage": {"class": "fast"}}}, "'class' not allowed"),
        ({"settings": {"prices": [{"modle": "a100", "per_hour": 2}]}}, "'modle' not allowed"),
        ({"settings": {"ledger": "/elsewhere"}}, "'ledger' not allowed"),
        ({"ascend": {"nodeSelector": {"ascend": True}}}, "want string"),
        ({"kubeletRoot": "kubelet"}, "/kubeletRoot"),
        ({"plugin": {"enabled": True}}, "set ascend.enabled"),
        ({"plugin": {"nodes": [{"name": "n"}], "nodeConfigMap": "m"}}, "set only one"),
        ({"hub": {"replicas": 2}}, "set hub.postgresql.url"),
        ({"hub": {"postgresql": {"url": "postgresql://me:secret@db"}}}, "hub.postgresql.passwordSecret"),
        ({"hub": {"postgresql": {"url": "postgresql://db/g?password=secret"}}}, "hub.postgresql.passwordSecret"),
        ({"hub": {"url": "https://hub"}}, "set hub.enabled to false"),
        ({"hub": ELSEWHERE["hub"]}, "secrets.shipToken"),
        ({"scheduler": {"reserveAfter": "soon"}}, "/scheduler/reserveAfter"),
        ({"report": {"enabled": True}}, "nowhere to go"),
        (ELSEWHERE | {"report": {"enabled": True}}, "reads the hub's books"),
        ({"ascend": {"enabled": True}, "nvidia": {"nodeSelector": None}}, "set nvidia.nodeSelector"),
    ],
)
def test_values_that_cannot_work_are_refused(values, complaint):
    assert complaint in helm("template", "gauger", CHART, values=values, status=1).stderr


@pytest.mark.parametrize("watches", [False, True])
def test_the_hub_has_an_account_only_to_watch_gangs(plane, watches):
    def rights(rules):
        fields = ("apiGroups", "resources", "verbs")
        return {right for one in rules for right in itertools.product(*(one[field] for field in fields))}

    objects = render(plane, {"hub": {"gangs": watches}})
    spec = objects["Deployment", "gauger-hub"]["spec"]["template"]["spec"]
    assert spec["automountServiceAccountToken"] == ("--kubernetes" in spec["containers"][0]["args"]) == watches
    assert (("ServiceAccount", spec.get("serviceAccountName")) in objects) == watches
    roles = [one for (kind, name), one in objects.items() if kind == "ClusterRole" and "hub" in name]
    assert len(roles) == watches
    # The tests of the watch run with these, which also name kinds that no group has.
    needed = {one for one in rights(WATCHER_RULES) if one[1] != "workloads" or one[0] == "scheduling.k8s.io"}
    assert all(rights(role["rules"]) == needed for role in roles)


def test_gauger_knows_every_setting_that_the_chart_takes(gauger):
    def is_known(key):
        file = gauger.write("one.yaml", f"{key}: [[]]\n")
        return "unknown" not in gauger.run("ps", "--config", file, status=1).stderr

    assert not is_known("colour")
    assert [key for key in SCHEMA["properties"]["settings"]["properties"] if not is_known(key)] == []


def test_the_chart_has_the_programs_version(gauger):
    version = gauger.run("--version").stdout.split()[-1]
    assert {f"version: {version}", f"appVersion: {version}"} <= set(helm("show", "chart", CHART).stdout.splitlines())


def test_a_packaged_chart_has_the_projects_alert_rules(plane, tmp_path):
    helm("package", CHART, f"--destination={tmp_path}")
    shipped = render(plane, EVERYTHING, chart=next(tmp_path.glob("*.tgz")))["PrometheusRule", "gauger-alerts"]
    head = "apiVersion: monitoring.coreos.com/v1\nkind: PrometheusRule\nmetadata: {name: ours}\nspec:\n"
    rules = re.sub("(?m)^", "  ", (ROOT / "deploy/prometheus/alerts.yml").read_text())
    assert shipped["spec"] == parse(plane, head + rules)["PrometheusRule", "ours"]["spec"]
    assert shipped["metadata"]["labels"]["release"] == "prometheus"


@pytest.mark.parametrize(
    ("name", "workload"),
    [
        ("agent", ("DaemonSet", "gauger-agent-ascend")),
        ("hub", ("Deployment", "gauger-hub")),
        ("scheduler", ("Deployment", "gauger-scheduler")),
    ],
)
def test_a_monitor_leads_to_each_port_and_keeps_the_holders_labels(everything, name, workload):
    monitor, service = (everything[kind, f"gauger-{name}"] for kind in ("ServiceMonitor", "Service"))
    template = everything[workload]["spec"]["template"]
    assert monitor["spec"]["selector"]["matchLabels"].items() <= service["metadata"]["labels"].items()
    assert service["spec"]["selector"].items() <= template["metadata"]["labels"].items()
    targets = {port["name"]: port["targetPort"] for port in service["spec"]["ports"]}
    scraped = [targets[endpoint["port"]] for endpoint in monitor["spec"]["endpoints"] if endpoint["honorLabels"]]
    assert scraped == [port["name"] for port in template["spec"]["containers"][0]["ports"]]


def test_the_hub_and_the_report_meet_the_restricted_standard_and_have_no_account(plane, everything):
    plane.namespace("restricted", labels={"pod-security.kubernetes.io/enforce": "restricted"})

    def status(owner):
        made = pod("one", "", namespace="restricted") | {"spec": owner["spec"]["template"]["spec"]}
        return plane.request("POST", "/api/v1/namespaces/restricted/pods?dryRun=All", made)[0]

    for owner in (
        everything["Deployment", "gauger-hub"],
        everything["CronJob", "gauger-report"]["spec"]["jobTemplate"],
    ):
        assert status(owner) == 201
        assert owner["spec"]["template"]["spec"]["automountServiceAccountToken"] is False
    assert status(everything["Deployment", "gauger-scheduler"]) == 201
    assert status(everything["DaemonSet", "gauger-agent-amd"]) == 403


def test_a_scheduler_on_a_dry_run_can_only_read(plane):
    objects = render(plane, {"scheduler": {"enabled": True, "dryRun": True}})
    (container,) = objects["Deployment", "gauger-scheduler"]["spec"]["template"]["spec"]["containers"]
    roles = [one for (kind, name), one in objects.items() if kind.endswith("Role") and "scheduler" in name]
    assert "--dry-run" in container["args"]
    assert {verb for role in roles for rule in role["rules"] for verb in rule["verbs"]} == {"list", "watch"}


def test_by_default_an_agent_can_only_read_and_gets_no_key_of_the_hubs(plane):
    objects = render(plane, {})
    (role,) = [one for (kind, _), one in objects.items() if kind == "ClusterRole"]
    assert {verb for rule in role["rules"] for verb in rule["verbs"]} == {"get", "list", "watch"}
    volumes = objects["DaemonSet", "gauger-agent-nvidia"]["spec"]["template"]["spec"]["volumes"]
    secrets = {one["secret"]["secretName"]: one["secret"].get("items") for one in volumes if "secret" in one}
    assert secrets == {"gauger-ship-token": None, "gauger-tls": [{"key": "ca.crt", "path": "ca.crt"}]}


def query(*command):
    return subprocess.run(command, capture_output=True, text=True).stdout


def test_the_images_packages_bring_every_library_that_its_programs_need():
    listed = re.search(r"--no-install-recommends (.*?)&&", CONTAINERFILE, re.DOTALL)[1].replace("\\", "").split()
    known = query("dpkg-query", "-W", "-f=${Package} ", *listed).split() if shutil.which("dpkg-query") else ()
    if absent := set(listed) - set(known):
        pytest.skip(f"needs the Containerfile's packages, as Debian 12 has them: {' '.join(absent)}")
    brought, news = set(), set(listed)
    while news:
        brought |= news
        needs = query("dpkg-query", "-W", "-f=,${Depends},${Pre-Depends}", *news)
        news = set(re.findall(r",\s*([\w.+-]+)", needs)) - brought
    files = {Path(file).name for file in query("dpkg-query", "-L", *brought).splitlines()}
    assert {library.name for library in libraries_of(*programs_of_image())} - files == set()


def test_the_containerfile_copies_all_that_the_build_reads(tmp_path):
    for line in re.findall(r"^COPY (?!--from)(.*)", CONTAINERFILE.rpartition("\nFROM ")[0], re.MULTILINE):
        *sources, target = line.split()
        (tmp_path / f"{target}_").parent.mkdir(parents=True, exist_ok=True)
        subprocess.run(["cp", "-a", *sources, tmp_path / target], cwd=ROOT, check=True)
    options = re.search(r"^RUN scripts/build (.*?) &&", CONTAINERFILE, re.MULTILINE)[1]
    plan = (
        f"source scripts/lib/building.sh; CMAKE_PREFIX_PATH=$0 configure default {options}; "
        "ninja -C build -t inputs gauger stand_ins libgauger"
    )
    result = subprocess.run(
        ["bash", "-c", plan, ROOT / "build/boost/usr"], cwd=tmp_path, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    inputs = [
        Path(line) for line in result.stdout.splitlines() if re.match(f"{re.escape(str(tmp_path))}/(?!build/)", line)
    ]
    assert inputs
    assert [path for path in inputs if not path.exists()] == []
