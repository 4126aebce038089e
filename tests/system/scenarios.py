"""Scenarios for the stand-in drivers, and ways to read what the agent says of them."""

import json
import re
import time

A100 = {"model": "NVIDIA A100-SXM4-80GB", "memory": "80GiB"}


def scenario(gauger, **sections):
    """Writes a scenario that began a moment ago, so that an agent which starts again finds the same jobs."""
    return gauger.write("scenario.yaml", json.dumps({"node": "n1", "start": int(time.time()), **sections}))


def job(number, user, devices, load=None, **more):
    processes = [] if load is None else [{"memory": "1GiB", "load": load}]
    return {"id": number, "user": user, "devices": devices, "processes": processes, **more}


def seconds(amounts, column):
    return round(amounts[f"{column}_hours"] * 3600, 3)


def series(page, name, **labels):
    """The values of those series of a /metrics page that have these labels."""
    found = re.findall(rf"^{name}{{(.*)}} (\S+)$", page, re.MULTILINE)
    return [float(value) for text, value in found if all(f'{k}="{v}"' in text for k, v in labels.items())]


def booked(agent):
    """How many seconds of its first device the agent has watched."""
    rows = agent.json("/api/v1/report")["fleet"]
    return seconds(rows, "capacity") / len(agent.json("/api/v1/ps")["devices"])
