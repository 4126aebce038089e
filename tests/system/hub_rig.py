"""Hubs with a ship token, and snapshots made by hand for them."""

import json
import time
from datetime import UTC, datetime

SHIP_TOKEN = "sh1p-0nly"
SHIPPER = {"Authorization": f"Bearer {SHIP_TOKEN}"}
SNAPSHOTS, SHIPMENTS = "/api/v1/ship/snapshot", "/api/v1/ship/ledger"


def start_hub(gauger, *arguments, **options):
    return gauger.hub("--ship-token-file", gauger.write("ship-token", SHIP_TOKEN), *arguments, **options)


def holding(user, job=None, share=1):
    return {"share": share, "owner": {"user": user, "job": job}, "job_name": job and "train", "source": "slurm"}


def device(index, *holdings, **fields):
    readings = {"utilization_ratio": 0.5, "memory_total_bytes": 4096, "memory_used_bytes": 1024, "power_watts": 300}
    known = {"uuid": f"GPU-{index}", "index": index, "vendor": "nvidia", "model": "H100", "health": "healthy"}
    return known | readings | {"sample_age_seconds": 0, "holdings": holdings} | fields


def snapshot(node, *devices, at=None, interval=3600, **fields):
    """By default it stands for the present for longer than any test runs."""
    moment = datetime.fromtimestamp(at or time.time(), UTC).isoformat()
    return {"time": moment, "node": node, "devices": devices, "snapshot_interval_seconds": interval} | fields


def post(hub, body, path=SNAPSHOTS, headers=SHIPPER):
    """Returns the status and the answer."""
    return hub.request(path, headers, "POST", body if isinstance(body, str | bytes) else json.dumps(body))


def ship(hub, *snapshots):
    for one in snapshots:
        assert post(hub, one) == (200, "{}\n")
