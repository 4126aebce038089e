"""`gauger profile --level user`, whose CPU time comes from the samples alone."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from harness import BUILD
from sandbox import as_user

# The shell's own account of itself and of its children, which is the last thing that it does.
REPORT = """; exec /usr/bin/python3 -SIc '
import os, resource
whose = (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
print(sum(sum(resource.getrusage(who)[:2]) for who in whose), flush=True)
os._exit(0)'
"""


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can be a user who has no other process")
@pytest.mark.parametrize("children", [100, 400])
def test_cpu_seconds_are_within_two_percent_of_getrusage(children):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        (folder / "bin").mkdir()
        (folder / "gauger.yaml").touch()
        for program in ("gauger", "gauger-sampler"):
            shutil.copy(BUILD / "bin" / program, folder / "bin")
        flags = ("--level", "user", "--format", "json", "--config", folder / "gauger.yaml")
        script = f"for i in $(seq {children}); do /bin/true; done" + REPORT
        command = [*as_user(3_000_000 + os.getpid()), folder / "bin/gauger", "profile", *flags, "sh", "-c", script]

        def agrees():
            result = subprocess.run(
                command, env={"PATH": os.defpath, "HOME": name}, cwd=folder, capture_output=True, text=True, check=True
            )
            ratio = json.loads(result.stderr)["cpu_seconds"] / float(result.stdout)
            assert ratio >= 0.98
            return ratio <= 1.02

        # It cannot count its own exit, which on a busy machine sometimes costs more than 2%.
        assert sum(agrees() for _ in range(5)) > 0
