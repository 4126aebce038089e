"""Histories as OpenPAI, dcgm-exporter and HAMi leave them, each on days of its own, and a proxy to put before them."""

import http.client
import http.server
import json
import ssl
import threading
import urllib.parse

MINUTE, HOUR, DAY = 60, 3600, 86400
GIB = 1 << 30
A100 = "NVIDIA A100-SXM4-80GB"
FIRST_DAY = 1738368000  # 2025-02-01

HISTORIES = {}


def history(days=1):
    """Gives a function of a start, which yields series, the next days that are free."""

    def register(write):
        start = max((end for _, end, _ in HISTORIES.values()), default=FIRST_DAY) + DAY
        HISTORIES[write.__name__] = (start, start + days * DAY, write)

    return register


def series(name, value, times, **labels):
    """`value` may be a function of the time."""
    head = name + "{" + ",".join(f"{key}={json.dumps(text)}" for key, text in labels.items()) + "}"
    return "".join(f"{head} {value(time) if callable(value) else value} {time}\n" for time in times)


def scrapes(start, length, interval=30):
    return range(start, start + length, interval)


def task(job, minor, value, times, index=0, retry=0, **labels):
    labels = {
        "username": job.split("~")[0],
        "job_name": job,
        "role_name": "worker",
        "task_index": str(index),
        "job_instance_id": str(retry),
        "virtual_cluster": "vc1",
        **labels,
    }
    return card(minor, value, times, "task_gpu_percent", **labels)


def card(minor, value, times, name="nvidiasmi_utilization_gpu", instance="10.0.0.1:9102", **labels):
    return series(name, value, times, job="pai", instance=instance, minor_number=str(minor), **labels)


def dcgm(field, uuid, value, times, **labels):
    labels = {"job": "dcgm", "instance": "10.1.0.7:9400", "Hostname": "n1.example.org", "modelName": A100, **labels}
    return series(f"DCGM_FI_{field}", value, times, UUID=uuid, **labels)


def pod(name, namespace="team"):
    """As the Prometheus operator stores a holder: beside the exporter's own pod."""
    own = {"pod": "gpu-metrics-x7", "namespace": "monitoring"}
    return {**own, "exported_pod": name, "exported_namespace": namespace} if name else own


@history()
def waiting_tasks(start):
    """Of a job's six tasks, three run for two hours. Those that wait have no series."""
    times = scrapes(start, 2 * HOUR)
    for minor in range(8):
        yield card(minor, 80 if minor < 3 else 0, times)
        if minor < 3:
            yield task("u1~train", minor, 80, times, index=minor)


@history()
def sharing_and_retries(start):
    yield task("u1~a", 0, 60, scrapes(start, 2 * HOUR))
    yield task("u2~b", 0, 60, scrapes(start + HOUR, HOUR), virtual_cluster="vc2")
    yield task("u3~<b>=1\n", 1, 100, scrapes(start, HOUR))
    yield task("u3~<b>=1\n", 1, 0, scrapes(start + HOUR, HOUR), retry=1)
    yield dcgm("DEV_GPU_UTIL", "GPU-0", 60, scrapes(start, 2 * HOUR), **pod("a"))


@history(days=7)
def week(start):
    """Scrapes at an odd time of the minute, some of them late. The load tells the samples apart."""
    times = [time + 7.25 + (0.2 if time % 210 == 0 else 0) for time in scrapes(start - MINUTE, 7 * DAY + 2 * MINUTE)]
    for minor, load in enumerate([lambda time: int(time) // 30 % 5 * 25, 10]):
        yield card(minor, load, times)
        yield task(f"u{minor}~long", minor, load, times)


@history()
def gaps(start):
    """Three hours with a missed scrape, an outage of half an hour, bad values and then a slower scrape."""
    times = [*scrapes(start, HOUR), *scrapes(start + 90 * MINUTE, 30 * MINUTE), *scrapes(start + 2 * HOUR, HOUR, 120)]
    times.remove(start + 10 * MINUTE)
    bad = {start + 20 * MINUTE + 30 * i: value for i, value in enumerate(["NaN", -1, 2147483634, "+Inf"] * 3)}
    yield dcgm("DEV_GPU_UTIL", "GPU-0", lambda time: bad.get(time, 50), times, **pod("a"))
    yield series("DCGM_FI_DEV_GPU_UTIL", 1, times, job="recorded")


@history()
def pods(start):
    """One GPU goes from a pod to nobody and back. Another is cut in slices. A second job scrapes the first again."""
    for name, load, times in [
        ("a", 90, [*scrapes(start, HOUR), *scrapes(start + 62 * MINUTE, 58 * MINUTE)]),
        (None, 0, scrapes(start + HOUR, 2 * MINUTE)),
    ]:
        for job in ("dcgm", "again"):
            yield dcgm("DEV_GPU_UTIL", "GPU-0", load, times, job=job, **pod(name))
        yield dcgm("DEV_FB_USED", "GPU-0", 2048 if name else 0, times, **pod(name))
        yield dcgm("DEV_POWER_USAGE", "GPU-0", lambda time: 300 if time > start else 0, times, **pod(name))
    times = scrapes(start, 2 * HOUR)
    for number, (profile, name) in enumerate([("3g.40gb", "b"), ("1g.10gb", "c"), ("2g.20gb", None)]):
        labels = {"GPU_I_ID": str(number), "GPU_I_PROFILE": profile, **pod(name, "lab")}
        yield dcgm("PROF_GR_ENGINE_ACTIVE", "GPU-1", 0.5 if name == "b" else 0, times, **labels)
        yield dcgm("DEV_FB_USED", "GPU-1", 1024 if name == "b" else 3, times, **labels)
        yield dcgm("DEV_POWER_USAGE", "GPU-1", 140, times, **labels)
        # The counter starts again after an hour.
        yield dcgm("DEV_TOTAL_ENERGY_CONSUMPTION", "GPU-1", lambda time: time % HOUR * 140_000, times, **labels)


@history()
def slurm_jobs(start):
    """Job 7 has two GPUs for two hours, and Prometheus misses its second half-hour."""
    times = [*scrapes(start, 30 * MINUTE), *scrapes(start + HOUR, HOUR)]
    for uuid in ("GPU-0", "GPU-1"):
        yield dcgm("DEV_GPU_UTIL", uuid, 40, times, hpc_job="7", Hostname="", hostname="n1")
        yield dcgm("DEV_TOTAL_ENERGY_CONSUMPTION", uuid, lambda time: (time - start) * 200_000, times, Hostname="n1")


@history()
def two_clusters(start):
    for cluster, length in [("north", HOUR), ("south", 2 * HOUR)]:
        labels = {"cluster": cluster, "pod_name": "a", "pod_namespace": "team"}
        yield dcgm("DEV_GPU_UTIL", f"GPU-{cluster}", 50, scrapes(start, length), **labels)
        yield dcgm("DEV_GPU_UTIL", f"GPU-{cluster}-free", 0, scrapes(start, length), pod="nvidia-dcgm-exporter-1")


NEW_HAMI = {
    "size": "hami_gpu_memory_limit_bytes",
    "memory": "hami_vgpu_memory_allocated_bytes",
    "cores": "hami_vgpu_core_allocated_ratio",
    "device": "hami_host_gpu_utilization_ratio",
    "own": "hami_container_device_utilization_ratio",
    "used": "hami_vgpu_memory_used_bytes",
    "limit": "hami_vgpu_memory_limit_bytes",
    "labels": ("device_uuid", "device_type", "node", "exported_pod", "exported_namespace"),
}
OLD_HAMI = {
    "size": "GPUDeviceMemoryLimit",
    "memory": "vGPUPodsDeviceAllocated",
    "cores": "vGPUCorePercentage",
    "device": "HostCoreUtilization",
    "own": "Device_utilization_desc_of_container",
    "used": "vGPU_device_memory_usage_in_bytes",
    "limit": "vGPU_device_memory_limit_in_bytes",
    "labels": ("deviceuuid", "devicetype", "nodename", "podname", "podnamespace"),
}


def hami(names, start):
    """On a GPU, a has a quarter by its cores and b a half by its memory. On an NPU, c and d ask for too much."""
    times = scrapes(start, HOUR, 15)

    def one(what, value, *labels):
        labels = dict(zip(names["labels"], labels, strict=False))
        return series(names[what], value, times, job="hami", pod="hami-device-plugin-1", **labels)

    gpu, npu = ("GPU-0", f"NVIDIA-{A100}", "n1"), ("0A1B2C3D-00E0F1A2", "Ascend-910B3", "n2")
    for device, load in [(gpu, 40), (npu, 80)]:
        yield one("size", 80 * GIB, *device)
        yield one("device", load, *device)
    for device, name, memory, cores, load, used in [
        (gpu, "a", 8, 25, 30, 4),
        (gpu, "b", 40, 10, 10, 8),
        (npu, "c", 60, 0, 80, 15),
        (npu, "d", 60, 0, 80, 25),
    ]:
        figures = {"memory": memory * GIB, "limit": memory * GIB, "cores": cores, "own": load, "used": used * GIB}
        yield from (one(what, value, *device, name, "team") for what, value in figures.items())


@history()
def new_hami(start):
    yield from hami(NEW_HAMI, start)


@history()
def old_hami(start):
    yield from hami(OLD_HAMI, start)


@history()
def all_of_hami_and_dcgm(start):
    yield from hami(NEW_HAMI, start)
    yield from hami(OLD_HAMI, start)
    yield dcgm("DEV_GPU_UTIL", "GPU-0", 40, scrapes(start, HOUR), **pod("not-this-one"))


@history()
def hami_without_scheduler(start):
    yield from (text for text in hami(NEW_HAMI, start) if "allocated" not in text and "hami_gpu_memory" not in text)


class Proxy(http.server.ThreadingHTTPServer):
    """Passes requests on to a Prometheus. `meddle(path, headers, ask)` may answer with a status and a body itself."""

    def __init__(self, upstream, meddle, certificate=None):
        def ask(path):
            connection = http.client.HTTPConnection(urllib.parse.urlsplit(upstream).netloc, timeout=60)
            connection.request("GET", path)
            with connection.getresponse() as response:
                return response.status, response.read()

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                status, body = meddle(self.path, self.headers, ask)
                self.send_response(status)
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        super().__init__(("127.0.0.1", 0), Handler)
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(*certificate)
            self.socket = context.wrap_socket(self.socket, server_side=True)
        self.url = f"http{'s' if certificate else ''}://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
