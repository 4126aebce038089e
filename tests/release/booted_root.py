"""A clean root whose PID 1 is systemd, in a cgroup of its own."""

import os
from pathlib import Path

import pytest
from clean_root import CleanRoot, output_of
from harness import wait_for

# Nothing that a real boot does to the kernel is started, or possible: modules, the clock, sysctl, binfmt.
BOOT = """
rm -r /usr/lib/systemd/system/*.target.wants /etc/systemd/system/*.target.wants
mkdir /etc/systemd/system/sysinit.target.wants
ln -s /usr/lib/systemd/system/systemd-journald.service /etc/systemd/system/sysinit.target.wants
printf '[Journal]\\nReadKMsg=no\\nAudit=\\n' >/etc/systemd/journald.conf
ln -s /dev/null /etc/systemd/system/systemd-journald-audit.socket
ln -s /dev/null /etc/systemd/system/systemd-remount-fs.service
mount -t cgroup2 none /sys/fs/cgroup
mount --make-rshared /
exec env container=other setpriv --bounding-set=-sys_module,-sys_time,-sys_boot,-sys_rawio \\
  /usr/lib/systemd/systemd --unit=multi-user.target
"""


def own_cgroup():
    mounts = output_of("findmnt", "--noheadings", "--list", "--output=TARGET,FSTYPE").splitlines()
    tops = [line.split()[0] for line in mounts if line.endswith(" cgroup2")]
    if not tops:
        pytest.skip("systemd needs a cgroup2 hierarchy")
    return Path(tops[0] + Path("/proc/self/cgroup").read_text().rpartition("0::")[2].strip())


class BootedRoot(CleanRoot):
    def __init__(self):
        self._cgroup = None
        super().__init__()

    def boot(self):
        self.apt("install", "systemd")
        self._cgroup = own_cgroup() / f"gauger-root-{self.pid}"
        self._cgroup.mkdir()
        (self._cgroup / "cgroup.procs").write_text(str(self.pid))
        self.write("/boot.sh", BOOT)
        self.tell_init("exec unshare --cgroup sh -e /boot.sh </dev/null &>/dev/null")
        wait_for(lambda: self.systemctl("is-system-running", status=None) == "running", "systemd to boot", 120)

    def close(self):
        super().close()
        if self._cgroup:
            for folder, _, _ in os.walk(self._cgroup, topdown=False):
                os.rmdir(folder)

    def mount_outer_proc(self, folder):
        """gauger names processes only from the /proc of the first PID namespace."""
        self.path(folder).mkdir(parents=True)
        output_of("nsenter", f"--target={self.pid}", "--mount", "mount", "-n", "-t", "proc", "-o", "ro", "proc", folder)

    def outer_pid(self, service):
        return int((self._cgroup / f"system.slice/{service}.service/cgroup.procs").read_text())

    def systemctl(self, *arguments, **options):
        return self.run("systemctl", *arguments, **options).stdout.strip()

    def show(self, unit, name):
        return self.systemctl("show", "--value", f"--property={name}", unit)

    def log(self, unit):
        """Of its latest start."""
        return self.run(
            "journalctl", "--output=cat", f"_SYSTEMD_INVOCATION_ID={self.show(unit, 'InvocationID')}"
        ).stdout

    def await_ready(self, unit):
        wait_for(
            lambda: "ready\n" in self.log(unit) or self.show(unit, "SubState") != "running", f"{unit} to start", 120
        )
        assert self.show(unit, "SubState") == "running", self.log(unit)

    def edit(self, unit, text):
        """As `systemctl edit` does."""
        self.write(f"/etc/systemd/system/{unit}.service.d/override.conf", text)
        self.systemctl("daemon-reload")
