"""A running scenario whose faults change, and what its agent says of the devices' health."""

import json
import time

from harness import wait_for


class Node:
    """Devices are known by their names in the scenario."""

    def __init__(self, gauger, devices, **sections):
        self.gauger = gauger
        self.start = int(time.time())
        self.sections = sections
        self.devices = devices
        self.agent = None
        self.play()

    def play(self, counters=None, faults=(), **sections):
        self.sections |= sections
        devices = [
            {"name": name, **keys, "counters": (counters or {}).get(name, {})} for name, keys in self.devices.items()
        ]
        whole = {"node": "n1", "start": self.start, "devices": devices, "faults": list(faults), **self.sections}
        self.file = self.gauger.write("scenario.yaml", json.dumps(whole))

    def start_agent(self, **settings):
        """Returns once every device has had all its first readings, so that a change is seen as one."""
        self.gauger.write("gauger.yaml", json.dumps(settings))
        self.agent = self.gauger.agent("--simulate", self.file, "--interval", "200ms")

        def warm():
            devices = self.physical()
            return len(devices) == len(self.devices) and all(is_read(device) for device in devices) and devices

        by_vendor = sorted(self.devices, key=lambda name: self.devices[name].get("vendor", "nvidia"))
        listed = sorted(wait_for(warm, "the first readings"), key=lambda device: (device["vendor"], device["index"]))
        self.names = {device["uuid"]: name for name, device in zip(by_vendor, listed, strict=True)}

    def physical(self):
        return [device for device in self.agent.json("/api/v1/snapshot")["devices"] if not device["parent_uuid"]]

    def seen(self):
        return {self.names[device["uuid"]]: device for device in self.physical()}

    def wait_for_incidents(self, expected):
        """Waits until these devices have just these incidents, each like `xid 79 failure`, and returns them all."""
        last = {}

        def matches():
            devices = self.seen()
            last.update({name: sorted(map(title, devices[name]["incidents"])) for name in expected})
            return last == expected and devices

        try:
            return wait_for(matches, "the incidents")
        except AssertionError as error:
            wrong = {name: (found, expected[name]) for name, found in last.items() if found != expected[name]}
            raise AssertionError(f"found, and expected: {wrong}") from error

    def events(self):
        """Those up to now, each with the name of its device. This run of the agent must have had one."""
        newest = self.agent.json("/api/v1/snapshot")["engine"]["last_event"]
        events = []
        with self.agent.events("?after=0") as stream:
            for event in stream:
                events.append(event | {"name": self.names.get(event["device_uuid"])})
                if int(event["id"]) >= int(newest):
                    break
        return events

    def told(self, kind):
        return [event for event in self.events() if event["kind"] == kind]


def is_read(device):
    if device["vendor"] != "nvidia":
        return device["health"] != "unknown"
    # The licence is read off the tick, with the links' counters.
    return device["facts"]["reports_xids"] and device["telemetry"]["vgpu_licensed"] is not None


def title(incident):
    """Of an incident, or of its event."""
    return " ".join(str(incident[key]) for key in ("rule", "code", "severity") if incident[key] is not None)


def users(event):
    return [holder["owner"]["user"] for holder in event["holders"]]
