"""scripts/build, demo and test in a copy whose PATH has mocks in place of apt, sudo and CMake."""

import re
import shutil
import subprocess
import zipfile

import pytest
from harness import ROOT

# The only real programs that the scripts can reach.
TOOLS = "bash sh env dirname readlink awk cat nproc sed grep rm mkdir mv find tee chmod touch"
MOCKS = {
    "id": 'if [ "$1" = -u ]; then echo "$USER_ID"; else echo somebody; fi',
    "sudo": 'exec "$@"',
    "dpkg-query": """
        if [ "$4" = base-files ]; then echo "$RELEASE"; exit; fi
        shift 3
        for pattern; do
          while read -r status name; do
            case $name in $pattern) echo "$status $name" ;; esac
          done <"$HOME/packages"
        done""",
    "apt-get": """
        if read -r answer; then echo "apt-get could ask a question" >>"$HOME/calls"; fi
        case " $* " in
          *" $REFUSE "*) echo "E: refused" >&2; exit 100 ;;
          *" download "*) for name; do :; done; touch "$name.deb" ;;
          *" install "*)
            if [ -x "$HOME/policy" ]; then "$HOME/policy"; echo "policy $?" >>"$HOME/calls"; fi
            for name; do echo "installed $name"; done >>"$HOME/packages" ;;
        esac""",
    "dpkg": 'mkdir -p "$3/usr/bin"; name=${2##*/}; touch "$3/usr/bin/${name%.deb}"',
    "cmake": 'echo "prefix $CMAKE_PREFIX_PATH" >>"$HOME/calls"; echo noise',
    "ctest": 'echo "50% tests passed, $UNIT_STATUS tests failed out of 2"; exit "$UNIT_STATUS"',
}


class Machine:
    def __init__(self, home):
        self.home = home
        self.checkout = home / "my work" / "gauger"
        shutil.copytree(ROOT / "scripts", self.checkout / "scripts")
        self.write("packages", "")
        for name, body in MOCKS.items():
            self.program(f"bin/{name}", f'echo "{name} $*" >>"$HOME/calls"\n{body}')
        for tool in TOOLS.split():
            (home / "bin" / tool).symlink_to(shutil.which(tool))
        self.environment = {
            "PATH": str(home / "bin"),
            "HOME": str(home),
            "USER_ID": "1000",
            "RELEASE": "12.4+deb12u11",
            "UNIT_STATUS": "0",
            "PIP_CONFIG_FILE": "/dev/null",
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": str(home),
        }

    def write(self, name, text):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def program(self, name, body):
        self.write(name, f"#!/bin/sh\n{body}\n").chmod(0o755)

    def run(self, script, *arguments, status=0, **environment):
        return self._run([self.checkout / "scripts" / script, *arguments], status, environment)

    def call(self, line, status=0, **environment):
        """Runs a line of shell with the functions of scripts/lib."""
        return self._run(
            ["bash", "-c", f'source "$0"; {line}', self.checkout / "scripts/lib/building.sh"], status, environment
        )

    def _run(self, command, status, environment):
        self.write("calls", "")
        options = {"cwd": self.home, "input": "yes\n", "capture_output": True, "text": True, "timeout": 120}
        result = subprocess.run(command, env=self.environment | environment, **options)
        assert result.returncode == status, result.stdout + result.stderr
        return result

    def calls(self, pattern):
        """What the last run asked of the mocks."""
        return [line for line in (self.home / "calls").read_text().splitlines() if re.match(pattern, line)]

    def installation(self):
        (call,) = self.calls("apt-get .* install ")
        return call.split()


@pytest.fixture
def machine(tmp_path):
    machine = Machine(tmp_path)
    machine.write(machine.checkout / "test_one.py", "import os\ndef test_one(): assert 'BREAK' not in os.environ\n")
    return machine


def test_build_installs_what_is_lacking_once_and_asks_nothing(machine):
    machine.write("packages", "installed cmake\nconfig-files ccache\n")
    machine.run("build")
    words = machine.installation()
    assert {"-y", "--no-remove", "--no-install-recommends", "g++", "ccache"} <= set(words)
    assert not {"cmake", "python3-pytest"} & set(words)
    assert len(machine.calls("sudo env DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1 apt-get")) == 2
    assert not machine.calls("apt-get could ask")

    machine.run("build")
    assert not machine.calls("apt-get|sudo")
    assert machine.calls("cmake --build .* --target gauger stand_ins$")


def test_root_needs_no_sudo_and_others_are_told_what_to_run(machine):
    (machine.home / "bin/sudo").unlink()
    assert "As root, run: apt-get install g++ cmake" in machine.run("build", status=1).stderr
    assert not machine.calls("apt-get|cmake")
    machine.run("build", USER_ID="0")
    assert "g++" in machine.installation()
    machine.run("build")


def test_a_broken_source_is_passed_over_and_a_failed_installation_is_not(machine):
    assert "the installation failed" in machine.run("build", status=1, REFUSE="install").stderr
    assert not machine.calls("cmake")
    machine.run("build", REFUSE="update")
    assert "g++" in machine.installation()


def test_another_distribution_is_built_on_as_it_is(machine):
    (machine.home / "bin/apt-get").unlink()
    (machine.home / "bin/dpkg-query").unlink()
    assert "not Debian or Ubuntu" in machine.run("build").stderr
    assert machine.calls("cmake --build")


@pytest.mark.parametrize(
    ("release", "present", "expected"),
    [
        ("12.4+deb12u11", "", ["libcurl4-openssl-dev", "libboost1.81-dev"]),
        ("13.8+deb13u1", "", ["libcurl4-openssl-dev", "libboost-dev"]),
        ("13ubuntu10.1", "libcurl4-gnutls-dev libboost1.74-tools-dev", ["libboost-dev"]),
        ("13.8+deb13u1", "libcurl4-openssl-dev libboost1.88-dev", []),
    ],
)
def test_boost_and_libcurl_follow_the_release_and_what_is_there(machine, release, present, expected):
    machine.write("packages", "".join(f"installed {name}\n" for name in present.split()))
    machine.run("build", RELEASE=release)
    assert [word for word in machine.installation() if re.search("boost|curl", word)] == expected
    assert not machine.calls("dpkg -x")


def test_an_old_boost_stays_and_a_new_one_is_unpacked_beside_the_build(machine):
    machine.write("packages", "installed libboost1.74-dev\n")
    assert "1.74 is too old" in machine.run("build", status=1, REFUSE="download").stderr
    machine.run("build")
    assert not [word for word in machine.installation() if "boost" in word]
    assert machine.calls("apt-get .* download libboost1.81-dev")
    assert machine.calls(re.escape(f"prefix {machine.checkout}/build/boost/usr"))
    assert (machine.checkout / "build/boost/usr").is_dir()


def test_demo_passes_on_its_arguments_folder_output_and_status(machine):
    machine.program(machine.checkout / "build/bin/gauger", 'printf "%s|" "$PWD" "$@"; exit 3')
    assert machine.run("demo", "--json", "a b", status=3).stdout == f"{machine.home}|demo|--json|a b|"


def test_test_unpacks_its_peers_once_and_installs_no_server(machine):
    package, version = re.search(r"NVML_PACKAGE=(.*)==(.*)", (ROOT / "scripts/lib/peers.sh").read_text()).groups()
    stem = f"{package.replace('-', '_')}-{version}"
    with zipfile.ZipFile(machine.home / f"{stem}-py3-none-any.whl", "w") as wheel:
        wheel.writestr("nvidia/include/nvml.h", "the header")
        wheel.writestr(f"{stem}.dist-info/METADATA", f"Metadata-Version: 2.1\nName: {package}\nVersion: {version}\n")
        wheel.writestr(f"{stem}.dist-info/WHEEL", "Wheel-Version: 1.0\n")

    assert "1 passed" in machine.run("test", "-DGAUGER_WERROR=ON").stdout
    assert not re.search("prometheus|slurm|munge|mariadb|containerd", " ".join(machine.installation()))
    assert machine.calls("cmake -S .* -DGAUGER_WERROR=ON$")
    peers = machine.checkout / "build/peers"
    assert sorted(path.name for path in peers.iterdir()) == ["nvml", "prometheus", "promtool"]
    assert (peers / "nvml/nvml.h").read_text() == "the header"
    assert "unpacking" not in machine.run("test").stderr


def test_the_quick_run_fetches_no_peer_and_names_files_that_exist(machine):
    for file in (ROOT / "tests/system").glob("test_*.py"):
        machine.write(machine.checkout / "tests/system" / file.name, "def test_one(): pass\n")
    (machine.checkout / "build").mkdir()
    assert "10 passed" in machine.run("test", "--quick").stdout
    assert machine.calls("ctest .*--exclude-regex postgresql")
    assert not (machine.checkout / "build/peers").exists()


def test_a_peer_that_cannot_be_fetched_fails_only_ci(machine):
    assert machine.run("test", REFUSE="download").stderr.count("its tests will skip") == 2
    assert not (machine.checkout / "build/peers/prometheus").exists()
    assert "may not skip" in machine.run("test", status=1, CI="true").stderr


def test_kubernetes_comes_from_conda_forge_alone_and_only_once_it_is_whole(machine):
    fetch = 'source "${0%/*}/peers.sh"; fetch_kubernetes || go_without Kubernetes'
    assert re.search("needs micromamba on PATH\n.*its tests will skip", machine.call(fetch).stderr)
    assert "may not skip" in machine.call(fetch, status=1, CI="true").stderr

    machine.program("bin/micromamba", 'echo "micromamba $*" >>"$HOME/calls"; mkdir -p "$5/bin"; [ -z "$BREAK" ]')
    assert "its tests will skip" in machine.call(fetch, BREAK="1").stderr
    assert "skip" not in machine.call(fetch).stderr
    assert machine.calls("micromamba create .* --override-channels --channel conda-forge kubernetes-server=1.34.3 ")
    assert (machine.checkout / "build/peers/kubernetes/bin").is_dir()
    machine.call(fetch)
    assert not machine.calls("micromamba")


@pytest.mark.parametrize(("fault", "suite"), [({"UNIT_STATUS": "1"}, "unit"), ({"BREAK": "1"}, "system")])
def test_a_failure_in_either_suite_fails_the_run_and_both_are_shown(machine, fault, suite):
    result = machine.run("test", status=1, **fault)
    assert result.stderr.endswith(f"tests failed: {suite}\n")
    assert re.search(r"1 (passed|failed) in .*\nunit tests: 50% tests passed.*\n$", result.stdout)


def test_servers_are_installed_under_a_policy_that_starts_none(machine):
    machine.call("install_servers ~/policy munge", status=1, REFUSE="install")
    assert not (machine.home / "policy").exists()
    machine.call("install_servers ~/policy munge")
    assert machine.calls("policy") == ["policy 101"]
    assert not (machine.home / "policy").exists()

    machine.program("policy", "exit 104")
    machine.call("install_servers ~/policy slurmd")
    assert machine.calls("policy") == ["policy 104"]
    assert (machine.home / "policy").exists()


@pytest.mark.parametrize(("cores", "gib", "jobs"), [(2, 24, 2), (64, 8, 8), (4, 0, 1)])
def test_jobs_fit_the_cores_and_the_memory(machine, cores, gib, jobs):
    assert machine.call(f"jobs_for {cores} {gib << 20}").stdout == f"{jobs}\n"
