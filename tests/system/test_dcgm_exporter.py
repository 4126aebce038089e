"""`gauger dcgm-exporter`, as those who ran the original start and scrape it."""

import base64
import http.client
import re
import signal
import socket
import ssl
import subprocess

import pytest
from harness import PROGRAM, ROOT, Agent, wait_for
from prometheus import Prometheus, peer
from scenarios import job, scenario, series
from test_amd import Node as AmdNode

# Of the password "open sesame".
HASH = "$2b$04$NwcDOOqYplBshJ1tJB917ukGJvBLEAcsHGHsfPv/TlMCSnZ7A1s/m"
HOSTILE = 'a"} 1\\n\\ 名前'
COUNTERS = {
    "sm_clock_mhz": 1755,
    "memory_clock_mhz": 2619,
    "memory_temperature_celsius": 51,
    "pcie_replays": 3,
    "memory_busy_ratio": 0.29,
    "encoder_ratio": 0.07,
    "decoder_ratio": 0.08,
    "remapped_rows_correctable": 2,
    "remapped_rows_uncorrectable": 1,
    "graphics_active_ratio": 0.75,
    "tensor_active_ratio": 0.5,
    "dram_active_ratio": 0.25,
    "pcie_tx_bytes_per_second": 3 << 20,
    "pcie_rx_bytes_per_second": 5 << 20,
    "nvlink_bytes_per_second": 0,
}
H100 = {"model": "NVIDIA H100 80GB HBM3", "gpm": True, "memory": "80GiB", "reserved": "512MiB"}
SENSORS = {"idle_watts": 100, "busy_watts": 500, "idle_celsius": 30, "busy_celsius": 70}
NODE = {
    "devices": [
        {"name": "big", **H100, **SENSORS, "uuid": "GPU-big", "nvlinks": {"old": 2}, "counters": COUNTERS},
        {"name": "old", "model": "Tesla V100-SXM2-32GB"},
        {"name": "cut", **H100, "slices": [{"name": "half", "profile": "3g.40gb", "instance": 2}]},
        {"name": "npu", "vendor": "ascend"},
    ],
    "jobs": [job(1, "a", ["big"], 0.75), job(2, "b", ["half"], 0.5), job(3, "c", ["npu"], 0.4)],
    "drivers": {"nvml_version": "580.65.06"},
}


@pytest.fixture
def start(gauger):
    """Starts an exporter on a loopback port of its own."""
    started = []

    def exporter(*flags, program=(PROGRAM, "dcgm-exporter"), **variables):
        environment = {**gauger.environment, "DCGM_EXPORTER_LISTEN": "127.0.0.1:0", **variables}
        command = [str(word) for word in (*program, *flags)]
        started.append(Agent(command, environment, gauger.home / f"exporter-{len(started)}.log"))
        return started[-1]

    yield exporter
    for running in started:
        running.stop(signal.SIGKILL)


def counters(gauger, *fields):
    return gauger.write("counters.csv", "".join(f"{field}, gauge, Help.\n" for field in fields))


def every_field(gauger):
    manual = (ROOT / "docs/dcgm-exporter.md").read_text()
    names = re.findall(r"`(\w+)`", manual.split("### Fields that are served")[1].split("###")[0])
    return counters(gauger, *(name if name.startswith("DCGM_") else f"DCGM_FI_{name}" for name in names))


def await_series(exporter, name, values, **labels):
    wait_for(lambda: series(exporter.request("/metrics")[1], name, **labels) == values, f"{name} to be {values}")


def test_the_default_set_has_the_scenarios_figures(gauger, start):
    (link := gauger.home / "dcgm-exporter").symlink_to(PROGRAM)
    flags = ("-simulate", scenario(gauger, **NODE), "-c=200", "--debug", "--newer-flag", "5")
    exporter = start(*flags, program=[link], NODE_NAME="host.example", DCGM_EXPORTER_DEBUG="true")
    exporter.process.send_signal(signal.SIGHUP)
    page = wait_for(lambda: "DCGM_FI_PROF_DRAM" in (text := exporter.get("/metrics")) and text, "the activity")

    labels = (
        r'gpu="0",UUID="GPU-big",pci_bus_id="0{8}:\w\w:00\.0",device="nvidia0",modelName="NVIDIA H100 80GB HBM3",'
        r'Hostname="host\.example",DCGM_FI_DRIVER_VERSION="580\.65\.06"'
    )
    values = dict(re.findall(rf"^DCGM_FI_(\w+){{{labels}.*}} (\S+)$", page, re.MULTILINE))
    assert values.pop("DEV_TOTAL_ENERGY_CONSUMPTION").isdigit()
    assert values == {
        "DEV_SM_CLOCK": "1755",
        "DEV_MEM_CLOCK": "2619",
        "DEV_MEMORY_TEMP": "51",
        "DEV_GPU_TEMP": "60",
        "DEV_POWER_USAGE": "400.000000",
        "DEV_PCIE_REPLAY_COUNTER": "3",
        "DEV_GPU_UTIL": "75",
        "DEV_MEM_COPY_UTIL": "29",
        "DEV_ENC_UTIL": "7",
        "DEV_DEC_UTIL": "8",
        "DEV_XID_ERRORS": "0",
        "DEV_FB_FREE": "80384",
        "DEV_FB_USED": "1024",
        "DEV_FB_RESERVED": "512",
        "DEV_NVLINK_BANDWIDTH_TOTAL": "0",
        "DEV_VGPU_LICENSE_STATUS": "0",
        "DEV_UNCORRECTABLE_REMAPPED_ROWS": "1",
        "DEV_CORRECTABLE_REMAPPED_ROWS": "2",
        "DEV_ROW_REMAP_FAILURE": "0",
        "PROF_GR_ENGINE_ACTIVE": "0.750000",
        "PROF_PIPE_TENSOR_ACTIVE": "0.500000",
        "PROF_DRAM_ACTIVE": "0.250000",
        "PROF_PCIE_TX_BYTES": str(3 << 20),
        "PROF_PCIE_RX_BYTES": str(5 << 20),
    }
    assert series(page, "DCGM_FI_PROF_GR_ENGINE_ACTIVE", gpu=2, GPU_I_PROFILE="3g.40gb", GPU_I_ID=2) == [0.5]
    assert series(page, "DCGM_FI_DEV_FB_USED", gpu=2) == [1024]
    assert series(page, "DCGM_FI_DEV_GPU_UTIL", gpu=1000, device="ascend0") == [40]
    assert not series(page, "DCGM_FI_PROF_GR_ENGINE_ACTIVE", gpu=1)
    assert not series(page, "DCGM_FI_DEV_XID_ERRORS", gpu=1000)

    wait_for(lambda: "DCGM_FI_PROF_DRAM_ACTIVE" in exporter.log, "the warning about the V100")
    assert exporter.get("/health") == "OK"
    assert "./metrics" in exporter.get("/")
    assert {exporter.request(path)[0] for path in ("/api/v1/ps", "/healthz", "/dcgm/status")} == {404}
    assert exporter.stop() == 0
    assert [exporter.log.count(word) for word in ("--debug", "--newer-flag", "PROF_DRAM", "SIMULATED")] == [1] * 4
    assert not list(gauger.home.rglob("*.db"))


def test_prometheus_takes_every_field_and_hostile_jobs(gauger, start):
    (gauger.home / "jobs").mkdir()
    gauger.write("jobs/0", f"71\n{HOSTILE}\n71\n")
    gauger.write("jobs/2.2", "72\n")
    flags = ("-f", every_field(gauger), "--hpc-job-mapping-dir", gauger.home / "jobs", "-d", "g+i", "-c", 200)
    exporter = start("--simulate", scenario(gauger, **NODE), "--dcgm-host-label", "hostname", *flags)

    with Prometheus(gauger, exporter) as prometheus:
        prometheus.await_scrapes(1)
        assert prometheus.by("hpc_job", "DCGM_FI_DEV_FB_USED{hpc_job!=''}") == {"71": 1024, HOSTILE: 1024, "72": 1024}
        assert prometheus.by("gpu", "DCGM_FI_DEV_SM_CLOCK_HERTZ{hostname!='',hpc_job='71'}") == {"0": 1755e6}
        assert prometheus.by("peer_gpu", "DCGM_EXP_P2P_STATUS{gpu='1'}") == {"0": 0, "2": 5}
    page = exporter.get("/metrics")
    lines = [line.rpartition(" ")[0] for line in page.splitlines() if not line.startswith("#")]
    assert len(lines) == len(set(lines)) > 500
    result = subprocess.run([peer("promtool"), "check", "metrics"], input=page, capture_output=True, text=True)
    # Status 3 is for matters of style, which DCGM's names cannot meet. It would be 1 for a page that does not parse.
    assert result.returncode == 3, result.stderr


def test_amd_cards_have_the_series_that_they_can_fill(gauger, start):
    AmdNode(gauger)
    exporter = start("-c", 200)
    for field, values in {"GPU_UTIL": [80, 50], "FB_FREE": [12288] * 2, "POWER_USAGE": [360] * 2}.items():
        for index, value in enumerate(values):
            await_series(exporter, f"DCGM_FI_DEV_{field}", [value], device=f"amd{index}", Hostname=socket.gethostname())
    assert series(exporter.get("/metrics"), "DCGM_FI_DEV_GPU_TEMP", device="amd1") == [61]
    wait_for(lambda: "DCGM_FI_DEV_XID_ERRORS is left out" in exporter.log, "the warning")


def test_a_changed_counters_file_is_read_and_a_bad_one_is_not(gauger, start):
    file = counters(gauger, "DCGM_FI_DEV_GPU_TEMP", "DCGM_FI_DEV_NVSWITCH_TEMPERATURE_CURRENT")
    exporter = start("--simulate", scenario(gauger, devices=[SENSORS]), "-c", 100, DCGM_EXPORTER_COLLECTORS=str(file))
    assert series(exporter.get("/metrics"), "DCGM_FI_DEV_GPU_TEMP") == [30]
    counters(gauger, "dcgm_power_usage", "DCGM_FI_DEV_NVSWITCH_TEMPERATURE_CURRENT")
    await_series(exporter, "dcgm_power_usage", [100])
    gauger.write("counters.csv", "\nDCGM_FI_DEV_GPU_TEMP, guage, Help.\n")
    wait_for(lambda: "counters.csv, line 2: 'guage'" in exporter.log, "the complaint")
    assert re.findall(r"^dcgm\w+", exporter.get("/metrics"), re.MULTILINE | re.IGNORECASE) == ["dcgm_power_usage"]
    assert exporter.log.count("NVSWITCH") == 1
    assert "line 2" in gauger.run("dcgm-exporter", "-a", "127.0.0.1:0", "-f", file, status=1).stderr


def test_a_hung_or_lost_gpu_shows_as_that_and_the_others_go_on(gauger, start):
    devices = [{"name": name, **SENSORS} for name in ("well", "hung", "lost")]
    exporter = start("--simulate", scenario(gauger, devices=devices), "-c", 200)
    await_series(exporter, "DCGM_FI_DEV_GPU_TEMP", [30, 30, 30])
    scenario(gauger, devices=devices, faults=[{"kind": "hang", "device": "hung"}, {"kind": "lost", "device": "lost"}])
    await_series(exporter, "gauger_exporter_device_up", [1, 0, 0])
    await_series(exporter, "DCGM_FI_DEV_GPU_TEMP", [30])
    assert series(exporter.get("/metrics"), "gauger_exporter_sample_age_seconds", gpu=1)[0] > 0.6
    assert re.fullmatch(r"DEGRADED\n(nvml: .*\n)?gpu 1: .+\ngpu 2: .+\n", exporter.get("/health"))
    assert exporter.stop() == 0


def test_through_an_agent_xids_are_counted_and_its_absence_is_survived(gauger, start):
    file = counters(gauger, "DCGM_FI_DEV_XID_ERRORS", "DCGM_EXP_XID_ERRORS_COUNT", "DCGM_FI_DEV_GPU_TEMP")
    address = gauger.environment["GAUGER_SOCKET"]
    exporter = start("-r", f"unix://{address}", "-f", file, "-c", 500)
    assert exporter.request("/metrics")[0] == 503
    assert exporter.get("/health").startswith("DEGRADED")

    gauger.environment["GAUGER_DCGM_COUNTERS"] = str(file)
    agent = gauger.agent("--simulate", scenario(gauger, devices=[SENSORS]), "--interval", "50ms")
    await_series(exporter, "DCGM_FI_DEV_XID_ERRORS", [0], Hostname="n1")
    faults = [{"kind": "xid", "code": 48}, {"kind": "xid", "code": 45, "count": 7}]
    scenario(gauger, devices=[SENSORS], faults=faults)
    for server in (exporter, agent):
        await_series(server, "DCGM_EXP_XID_ERRORS_COUNT", [7, 1])
        assert series(server.get("/metrics"), "DCGM_FI_DEV_XID_ERRORS") == [48]
    assert series(agent.get("/metrics"), "gauger_device_xids_total", xid=48) == [1]

    agent.stop()
    wait_for(lambda: exporter.request("/metrics")[0] == 503, "the old values to be withdrawn")
    assert exporter.get("/health").startswith("DEGRADED")


def test_an_agent_that_says_nothing_holds_up_neither_the_start_nor_the_end(start):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        exporter = start("-r", f"127.0.0.1:{mute.getsockname()[1]}")
        with mute.accept()[0]:
            assert exporter.request("/metrics")[0] == 503
            assert "answers" not in exporter.log
            assert exporter.stop() == 0


def test_a_private_agent_and_an_agents_own_page_give_the_same_series(gauger, start):
    file, node = every_field(gauger), ("--simulate", scenario(gauger, **NODE))
    gauger.environment["GAUGER_DCGM_COUNTERS"] = str(file)
    servers = [start(*mode, *node, "-f", file, "-c", 200) for mode in ([], ["--child"])]
    servers.append(gauger.agent(*node, "--interval", "200ms"))

    def are_alike():
        first, *others = (re.findall(r"^DCGM_.*}", server.get("/metrics"), re.MULTILINE) for server in servers)
        return any("PROF_SM_ACTIVE" in name for name in first) and others == [first, first]

    wait_for(are_alike, "the same series from all three")


def test_the_web_configuration_guards_the_routes(gauger, start):
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -subj /CN=exporter"
    files = "-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem"
    subprocess.run(f"{request} {files}".split(), cwd=gauger.home, check=True, capture_output=True)
    context = ssl.create_default_context(cafile=gauger.home / "cert.pem")
    tls = "tls_server_config:\n  cert_file: cert.pem\n  key_file: key.pem\n"

    def serve(config):
        return start("--simulate", scenario(gauger, devices=[{}]), "--web-config-file", gauger.write("web.yml", config))

    def status(exporter, credentials=None):
        connection = http.client.HTTPSConnection("127.0.0.1", exporter.port, context=context, timeout=20)
        headers = {"Authorization": b"Basic " + base64.b64encode(credentials)} if credentials else {}
        connection.request("GET", "/metrics", headers=headers)
        return connection.getresponse().status

    guarded = serve(f"{tls}basic_auth_users:\n  scraper: {HASH}\n")
    wrong = (None, b"scraper:open", b"stranger:open sesame", b"scraper")
    assert [status(guarded, b"scraper:open sesame") for _ in range(2)] == [200, 200]
    assert {status(guarded, credentials) for credentials in wrong} == {401}
    closed = serve(f"{tls}  client_auth_type: RequireAndVerifyClientCert\n")
    assert status(closed) == 403
    assert "REFUSED TO EVERYBODY" in closed.log


def test_it_takes_the_socket_that_systemd_hands_over_and_leaves_it_listening(gauger):
    words = ("--web-systemd-socket", "--simulate", scenario(gauger, devices=[{}]))
    assert "handed over no socket" in gauger.exporter(*words).log
    with socket.create_server(("127.0.0.1", 0)) as listening:
        hand_over = 'LISTEN_PID=$$ LISTEN_FDS=1 exec "$@" 3<&0'
        command = ["sh", "-c", hand_over, "sh", PROGRAM, "dcgm-exporter", "-a", "127.0.0.1:0", *words]
        for _ in range(2):
            exporter = gauger.serve(command, stdin=listening)
            exporter.port = listening.getsockname()[1]
            assert "DCGM_FI_DEV_GPU_TEMP" in exporter.get("/metrics")
            assert exporter.stop() == 0


def test_help_and_wrong_usage(gauger):
    assert "DCGM_EXPORTER_COLLECTORS" in gauger.run("dcgm-exporter", "-h").stdout
    assert "-c: '1s' is not" in gauger.run("dcgm-exporter", "-a", "127.0.0.1:0", "-c", "1s", status=2).stderr
