"""Lists the devices, their health, and the processes on them."""

import gauger

with gauger.Session() as session:
    snapshot = session.snapshot()

for device, status in zip(snapshot.devices(), snapshot.status()):
    print(f"{device.index} {device.model}: {status.health or 'health unknown'}")
    for incident in snapshot.incidents(device.uuid):
        print(f"  {incident.evidence}")
    for process in snapshot.processes(device.uuid):
        print(f"  process {process.pid} of {process.owner.user}")
