"""A control plane for one module, with an audit log, kube-scheduler, and the runs of `gauger scheduler` on it."""

import itertools
import json
import signal

import pytest
from control_plane import ControlPlane
from gang_rig import PATIENCE, install_pod_groups, kube_scheduler, scheduler_account, start_scheduler, waiting_pod
from harness import Gauger, wait_for

# Only gauger has service accounts here.
AUDIT_POLICY = {
    "apiVersion": "audit.k8s.io/v1",
    "kind": "Policy",
    "omitStages": ["RequestReceived"],
    "rules": [
        {"level": "None", "resources": [{"group": "authorization.k8s.io"}]},
        {"level": "Metadata", "userGroups": ["system:serviceaccounts"]},
    ],
}
NUMBERS = itertools.count()


class Stage:
    """The usual scheduler is started when it is first asked for, and then serves one test after another."""

    def __init__(self, plane, gauger):
        self.plane, self.gauger = plane, gauger
        self.token = scheduler_account(plane)
        self.kubeconfig = plane.kubeconfig(self.token)
        self.audit_log = plane.home / "audit.log"
        self.schedulers, self._is_usual = [], False

    def start(self, *flags, kubeconfig=None, lease=None, term="2m", leads=True):
        """The lease lasts for `term`, which is long so that a busy machine never loses it."""
        lease = lease or f"lease-{next(NUMBERS)}"
        flags += ("--lease-name", lease, "--lease-duration", term)
        self.schedulers.append(start_scheduler(self.gauger, kubeconfig or self.kubeconfig, *flags, leads=leads))
        self._is_usual = False
        return self.schedulers[-1]

    def stop(self):
        while self.schedulers:
            self.schedulers.pop().stop(signal.SIGKILL)
        self._is_usual = False

    def run_usual(self):
        if not self._is_usual:
            self.stop()
            self.start()
            self._is_usual = True

    def urgent(self):
        """What gives a pod's spec a high priority."""
        high = {"metadata": {"name": "urgent"}, "value": 1000}
        self.plane.request("POST", "/apis/scheduling.k8s.io/v1/priorityclasses", high)
        spec = {"priorityClassName": "urgent"}
        trial = ("POST", "/api/v1/namespaces/default/pods?dryRun=All", waiting_pod("trial", "default", None, 0, spec))
        wait_for(lambda: self.plane.request(*trial)[0] == 201, "the priority class to hold", PATIENCE)
        return spec

    def requests(self, offset):
        """What gauger has asked about objects, from that offset of the audit log on."""
        with self.audit_log.open() as log:
            log.seek(offset)
            entries = [json.loads(line) for line in log.read().split("\n")[:-1] if line.startswith('{"kind":"Event"')]
        return [entry for entry in entries if "objectRef" in entry]


@pytest.fixture(scope="module")
def stage(tmp_path_factory):
    policy = tmp_path_factory.mktemp("audit") / "policy.json"
    policy.write_text(json.dumps(AUDIT_POLICY))
    with ControlPlane(f"--audit-policy-file={policy}", "--audit-log-path=audit.log") as plane, Gauger() as gauger:
        install_pod_groups(plane)
        with kube_scheduler(plane):
            yield Stage(plane, gauger)
