"""What is built from a fresh clone, and from the sdist, works once its sources are gone."""

import os
import re
import shutil
import sys

import pytest
from harness import BUILD, ROOT
from installed import make_packages, run, run_main_job

HOUR = 3600
# pip and ccache keep their settings and caches in the real home.
OUTSIDE = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
USE = """
import gauger, sys
assert gauger.__file__.startswith(sys.prefix)
with gauger.Profiler() as profiler, profiler.span("sum") as span:
    sum(range(3_000_000))
assert span.summary.cpu_seconds > 0
with gauger.Session() as session:
    print(*(device.model for device in session.snapshot().devices()), sep=";")
"""


def build_setting(name):
    return re.search(rf"^{name}:\w+=(.*)", (BUILD / "CMakeCache.txt").read_text(), re.MULTILINE)[1]


def test_a_fresh_clone_builds_and_installs(gauger, tmp_path):
    clone, prefix = tmp_path / "clone", tmp_path / "prefix"
    run("git", "clone", ROOT, clone)
    # With the flags of the build under test, ccache has every object.
    run(clone / "scripts" / "build", f"-DGAUGER_WERROR={build_setting('GAUGER_WERROR')}", env=OUTSIDE, timeout=2 * HOUR)
    run("cmake", "--install", "build", "--strip", "--prefix", prefix, cwd=clone)
    assert run("git", "status", "--porcelain", cwd=clone).stdout == ""
    # Packages are made from that build, and leave its list of the installed files alone.
    made = run(clone / "scripts" / "package", "deb", "tarball", env=OUTSIDE, timeout=HOUR).stdout.splitlines()
    assert sorted(made) == sorted(map(str, (clone / "build" / "packages").iterdir())) and len(made) == 2
    listed = (clone / "build" / "install_manifest.txt").read_text().splitlines()
    shutil.rmtree(clone)
    assert set(listed) == {str(path) for path in prefix.rglob("*") if not path.is_dir()}
    assert {f"{prefix}/share/man/man1/gauger.1", f"{prefix}/lib/libgauger.so.1"} < set(listed)
    run_main_job(gauger, prefix)


@pytest.fixture(scope="module")
def python_packages(tmp_path_factory):
    return make_packages(tmp_path_factory.mktemp("python"), "python")


@pytest.mark.parametrize("ending", [".whl", ".tar.gz"])
def test_the_wheel_and_the_sdist_install_outside_the_checkout(python_packages, gauger, ending):
    (package,) = [file for file in python_packages if file.name.endswith(ending)]
    run(sys.executable, "-m", "venv", gauger.home / "venv")
    python = gauger.home / "venv/bin/python"
    # As in scripts/lib/python.sh, so that ccache has the sdist's objects.
    environment = OUTSIDE | {
        "CXX": build_setting("CMAKE_CXX_COMPILER"),
        "CMAKE_ARGS": f"-DGAUGER_WERROR={build_setting('GAUGER_WERROR')}",
        "SKBUILD_BUILD_DIR": "build",
        "PYTHONCOERCECLOCALE": "0",
    }
    run(python, "-m", "pip", "install", "--no-cache-dir", package, env=environment, cwd=gauger.home, timeout=HOUR)
    scenario = gauger.write("node.yaml", "devices: [{model: NVIDIA L4}, {model: NVIDIA A30}]")
    drivers = {"LD_LIBRARY_PATH": str(BUILD / "lib/gauger/sim"), "GAUGER_SCENARIO": str(scenario)}
    used = run(python, "-c", USE, env=gauger.environment | drivers, cwd=gauger.home)
    assert used.stdout == "NVIDIA L4;NVIDIA A30\n"
