"""The limits on settings and on the other files that gauger reads whole."""

import json
import subprocess

import pytest
from limits_rig import answering, capped_fixture, listed, nested, padded, passes, passes_each  # noqa: F401

ABSENT = "absent-file"
MODEL = "{chipName: 910B3, commonWord: %s, resourceName: huawei.com/a, memoryAllocatable: %d, templates: %s}"


def model(word="a", memory=65536, templates="[]"):
    return MODEL % (word, memory, templates)


DEVICES = f"vnpus: [{model()}]"


def read_settings(capped, file):
    table = capped.write("runs.csv", "start,end,gpus\n2026-01-01,2026-01-02,1\n")
    return capped.complaint("import", "csv", table, "--dry-run", "--config", file)


def read_scenario(capped, file):
    return capped.complaint("ps", "--simulate", file)


def read_kubeconfig(capped, file):
    return capped.complaint("gangs", "--kubeconfig", file, then="let in")


def read_devices(capped, file, *more):
    arguments = ("--config-file", file, "--node-name", "n0", "--kubeconfig", ABSENT, *more)
    return capped.complaint("device-plugin", *arguments, then=ABSENT)


def read_nodes(capped, file):
    return read_devices(capped, capped.write("devices.yaml", DEVICES), "--node-config-file", file)


def start_exporter(capped, *arguments):
    """Its socket's folder is a file, so it never serves."""
    address = f"unix:{capped.write('no-folder', '')}/socket"
    return capped.complaint("dcgm-exporter", "--address", address, *arguments, then="no-folder")


def read_web_config(capped, file):
    return start_exporter(capped, "--web-config-file", file)


def read_counters(capped, file):
    return start_exporter(capped, "--collectors", file)


YAML_READERS = [read_settings, read_scenario, read_kubeconfig, read_devices, read_nodes, read_web_config]


def check_file(limit, capped, read, make, **options):
    limit.check(lambda amount: read(capped, capped.write("file", make(amount))), **options)


@pytest.mark.parametrize("read", [*YAML_READERS, read_counters])
def test_an_endless_file_is_refused(capped, read):
    assert "/dev/zero is longer than the limit" in read(capped, "/dev/zero")
    with subprocess.Popen(["yes", "# more"], stdout=subprocess.PIPE) as source:
        assert "is longer than the limit" in read(capped, f"/proc/{source.pid}/fd/1")
        source.kill()


def aliases(values):
    """As the plugin's file with DEVICES, it stands for exactly so many values and keys."""
    thousands, rest = divmod(values - 1019, 1000)
    return f"{DEVICES}\na: &a {listed('0', 999)}\nb: [{'*a,' * thousands}{'0,' * (rest + 2)}]"


def long_aliases(size):
    own = len("vnpus chipName 910B3 commonWord a resourceName huawei.com/a memoryAllocatable 65536 templates a b") - 11
    copies, rest = divmod(size - own, 1000)
    return f"{DEVICES}\na: &a {'x' * 1000}\nb: [{'*a,' * (copies - 1)}'{'x' * rest}']"


@passes_each(
    "Any YAML",
    {
        "Nesting": lambda depth: f"{DEVICES}\na: {nested(depth - 1)}",
        "Values": aliases,
        "Commas": lambda count: f"{DEVICES}\n#" + "," * (count - sum(map(DEVICES.count, "[{,"))),
        "Text": long_aliases,
    },
)
@pytest.mark.parametrize("read", YAML_READERS)
def test_yaml(capped, limit, make, read):
    # Only the plugin passes over keys that it does not know.
    check_file(limit, capped, read, make, accept=read is read_devices)


HOSTILE_YAML = {
    "comma": (",", "a stray character"),
    "circle": ("listen: &a [*a]", "inside its own anchor"),
    "laughs": ("a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} {listed(f'*a{n}', 9)}\n" for n in range(30)), "values"),
    "copies": (f"listen: [&a {'x' * 500_000}{', *a' * 100_000}]", "bytes"),
    "brackets": ("[" * 200_000, "nested deeper"),
    "dashes": ("- " * (1 << 19), "nested deeper"),
    "documents": ("---\n" * (1 << 18), "values"),
}


@pytest.mark.parametrize("read", YAML_READERS)
@pytest.mark.parametrize("kind", HOSTILE_YAML)
def test_yaml_that_would_take_all_memory_is_refused(capped, read, kind):
    text, cause = HOSTILE_YAML[kind]
    assert cause in read(capped, capped.write("file", text))


@passes(
    "Settings", "`interval`", "`slurm_poll", "`xid_warn", "`notice_gap", "`send_back", "`send_att", "`shards", "`max"
)
def test_a_settings_range(capped, limit):
    for key in limit.names:
        check_file(limit, capped, read_settings, f"{key}: {{}}".format)


@passes("Settings", "Bytes in")
def test_a_name(capped, limit):
    for key in limit.names:
        check_file(limit, capped, read_settings, lambda size, key=key: f"{key}: {'n' * size}")


@passes_each(
    "Settings",
    {
        "The file": lambda size: padded("", size),
        "An XID": "xid_classes: [{}=warning]".format,
        "Prices": lambda count: "prices: " + listed("{model: m#, per_hour: 1}", count),
        "A price per": "prices: [{{per_hour: {}}}]".format,
        "Recipients": lambda count: "mail_to: " + listed("u#@example.org", count),
        "Bytes before": lambda size: f"mail_from: {'u' * size}@example.org",
        "Bytes after": lambda size: f"mail_from: u@{('d' * 49 + '.') * 3}{'d' * (size - 150)}",
    },
)
def test_settings(capped, limit, make):
    check_file(limit, capped, read_settings, make)


@passes("Findings", "`shortest_job`", "`least_hours`")
def test_a_threshold(capped, limit):
    for key in limit.names:
        check_file(limit, capped, read_settings, f"findings:\n  {key}: {{}}".format)


@passes_each("Findings", {"Exempt": lambda n: listed("{user: u#}", n), "Names": lambda n: f"[user: {listed('u#', n)}]"})
def test_exemptions(capped, limit, make):
    check_file(limit, capped, read_settings, lambda count: f"findings: {{exempt: {make(count)}}}")


@passes_each("Profiler", {"Values": lambda count: listed("0", count - 1), "Nesting": nested})
def test_the_profilers_section(capped, limit, make):
    check_file(limit, capped, read_settings, lambda amount: f"profile: {make(amount)}")


def one_device(keys):
    return f"devices: [{{name: a, {keys}}}]"


def faults(items):
    return f"devices: [{{name: a}}, {{name: b, vendor: ascend}}]\nfaults: {items}"


@passes_each(
    "Scenario",
    {
        "The file": lambda size: padded("devices: [{}]", size),
        "Bytes": lambda size: one_device(f"board: {'b' * size}"),
        "Devices": lambda count: "devices: " + listed("{}", count),
        "Slices": lambda count: one_device(
            "vendor: ascend, units: 64, slices: " + listed("{profile: vir01, memory: 1MiB}", count)
        ),
        "Chips": lambda count: "devices: " + listed("{vendor: ascend, card: 1}", count),
        "NVLinks": lambda count: one_device(f"nvswitch_links: {count}"),
        "Bridges": lambda count: one_device("upstream: " + listed("s#", count)),
        "Retired": lambda count: one_device(f"counters: {{retired_pages_single: {count}}}"),
        "Steps": lambda count: one_device("load: {" + listed("#s: 0.5", count)[1:-1] + "}"),
        "Processes": lambda count: one_device("") + f"\nprocesses: [{{device: a, user: u, copies: {count}}}]",
        "Jobs": lambda count: one_device("") + "\njobs: " + listed("{id: 1#, user: u, devices: [a], from: 1h}", count),
        "Grants": lambda count: (
            f"devices: {listed('{}', 64)}\njobs: [{{id: 1, user: u, devices: {listed('#', count)}}}]"
        ),
        "Faults": lambda count: faults(listed("{kind: lost, from: 1h}", count)),
        "XIDs": lambda count: faults(f"[{{kind: xid, device: a, code: 13, from: 1h, count: {count}}}]"),
        "Error codes": lambda count: faults(f"[{{kind: health, device: b, level: 1, codes: {listed('1#', count)}}}]"),
        "Missing": lambda count: one_device("") + f"\ndrivers: {{missing_symbols: {listed('s#', count)}}}",
    },
)
def test_a_scenario(capped, limit, make):
    check_file(limit, capped, read_scenario, make)


@passes_each(
    "Device plugin",
    {
        "Each of": lambda size: padded(DEVICES, size),
        "Keys": lambda count: DEVICES + "".join(f"\nk{n}: 0" for n in range(count - 1)),
        "Models": lambda count: "vnpus: " + listed(model("m#"), count),
        "Templates": lambda count: f"vnpus: [{model(templates=listed('{name: t#, memory: 1024}', count))}]",
        "Bytes": lambda size: f"vnpus: [{model('w' * size)}]",
        "A chip's memory": lambda mebibytes: f"vnpus: [{model(memory=mebibytes)}]",
    },
)
def test_the_plugins_devices(capped, limit, make):
    check_file(limit, capped, read_devices, make)


@passes_each(
    "Device plugin",
    {
        "Each of": lambda size: padded("nodes: []", size),
        "Nodes": lambda count: "nodes: " + listed("{name: n#}", count),
        "Filtered": lambda count: f"nodes: [{{name: n0, filterDevices: {{uuid: {listed('U#', count)}}}}}]",
        "Slots": "nodes: [{{name: n0, vDeviceCount: {}}}]".format,
    },
)
def test_the_plugins_nodes(capped, limit, make):
    check_file(limit, capped, read_nodes, make)


@passes_each("Exporter", {"The counters": read_counters, "The web": read_web_config})
def test_the_exporters_files(capped, limit, make):
    start = "DCGM_FI_DEV_GPU_TEMP, gauge, Heat" if make is read_counters else ""
    check_file(limit, capped, make, lambda size: padded(start, size))


@pytest.fixture
def server():
    with answering(lambda _: [b'{"kind": "Status", "message": "let in"}'], status=400) as url:
        yield url


def kubeconfig(server, user=None, **cluster):
    named = {"cluster": {"server": server, **cluster}, "user": user or {}, "context": {"cluster": "c", "user": "c"}}
    return json.dumps({"current-context": "c"} | {f"{kind}s": [{"name": "c", kind: named[kind]}] for kind in named})


def exec_of(*command, **keys):
    version = "client.authentication.k8s.io/v1"
    return {
        "exec": {"apiVersion": version, "interactiveMode": "Never", "command": command[0], "args": command[1:]} | keys
    }


CREDENTIAL = '{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": "t"}}'


@passes("Kubernetes", "A kubeconfig")
def test_a_kubeconfig(capped, limit, server):
    check_file(limit, capped, read_kubeconfig, lambda size: padded(kubeconfig(server), size))
    assert "opening brackets" in read_kubeconfig(capped, capped.write("file", "[" * limit.most))


@passes("Kubernetes", "A file of a token")
def test_credentials(capped, limit, server):
    def log_in(user, **cluster):
        return read_kubeconfig(capped, capped.write("kubeconfig", kubeconfig(server, user, **cluster)))

    limit.check(lambda size: log_in({"tokenFile": str(capped.write("token", "t".ljust(size)))}))
    limit.check(lambda size: log_in(exec_of("cat", str(capped.write("login", CREDENTIAL.ljust(size))))))
    limit.assert_named_in(log_in(exec_of("yes")))
    limit.assert_named_in(log_in({"client-certificate": "/dev/zero", "client-key": "/dev/zero"}))
    limit.assert_named_in(log_in({}, **{"certificate-authority": "/dev/zero"}))


@passes("Kubernetes", "Values in the extension")
def test_an_extension(capped, limit, server):
    def make(count):
        extension = {"name": "client.authentication.k8s.io/exec", "extension": [0] * (count - 1)}
        return kubeconfig(server, exec_of("echo", CREDENTIAL, provideClusterInfo=True), extensions=[extension])

    check_file(limit, capped, read_kubeconfig, make)


@passes("Any input", "A token")
def test_a_secret(capped, limit, server):
    def ask(file):
        return capped.complaint("ps", "--connect", server, "--token-file", file, then="status 400")

    limit.check(lambda size: ask(capped.write("token", "t" * size)))
    limit.assert_named_in(ask("/dev/zero"))
    limit.assert_named_in(capped.complaint("hub", "--listen", "127.0.0.1:0", "--ship-token-file", "/dev/zero"))
    mail = {"smtp_url": server.replace("http", "smtp"), "smtp_user": "u", "mail_from": "a@example.org"}
    for settings in (
        mail | {"mail_to": "b@example.org", "smtp_password_file": "/dev/zero"},
        {"webhook_url_file": "/dev/zero"},
        {"webhook_url": server, "webhook_token_file": "/dev/zero"},
        {"alertmanager_url": server, "alertmanager_token_file": "/dev/zero"},
    ):
        limit.assert_named_in(send(capped, settings))


def send(capped, settings):
    capped.import_("csv", capped.write("runs.csv", "start,end,gpus\n2026-01-01,2026-01-02,1\n"))
    file = capped.write("sending.yaml", json.dumps(settings))
    return capped.complaint("report", "--ledger", capped.ledger, "--month", "2026-01", "--send", "--config", file)


@passes("Any input", "A TLS")
def test_a_file_for_tls(capped, limit, server):
    def serve(certificate, key):
        files = ("--tls-certificate-file", certificate, "--tls-key-file", key)
        return capped.complaint("hub", "--listen", "127.0.0.1:0", *files, then="a certificate chain in PEM")

    limit.check(lambda size: serve(capped.sparse("certificate", size), capped.write("key", "")))
    secure = server.replace("http", "https")
    for said in (
        serve("/dev/zero", "key"),
        serve("key", "/dev/zero"),
        capped.complaint("ps", "--connect", secure, "--tls-authority-file", "/dev/zero"),
        capped.complaint("import", "prometheus", secure, "--dry-run", "--tls-authority-file", "/dev/zero"),
        send(capped, {"webhook_url": secure, "send_authority_file": "/dev/zero"}),
    ):
        limit.assert_named_in(said)


@pytest.mark.parametrize("command", ["report --ledger /dev/zero", "ledger merge /dev/zero --ledger new.db"])
def test_an_endless_ledger_is_refused(capped, command):
    assert "/dev/zero" in capped.complaint(*command.split())
