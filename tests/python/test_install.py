"""pip builds the package with a compiler and nothing else."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest
from harness import BUILD, ROOT

# Before any test has a home of its own: pip and ccache keep their settings and caches in the real one.
OUTSIDE = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
TOOLS = ("as", "ld", "ar", "ranlib", "strip", "git", "env", "sh", "uname")
COMPILERS_PACKAGES = r"libc6-dev|linux-libc-dev|lib(stdc\+\+|gcc)-\d+-dev"
COMPILERS_LIBRARIES = r"lib(c|m|dl|pthread|gcc_s|stdc\+\+)\.so|ld-linux"
# It notes each command and the headers that it read. The build sees no ccache, but its objects come from there, for
# which the flags must be in the main build's order. Each release of CMake has its own.
COMPILER = """#!{python} -IS
import os, subprocess, sys
words, order = sys.argv[1:], {order!r}
flags = iter(sorted((word for word in words if word in order), key=order.index))
words = [next(flags) if word in order else word for word in words]
os.environ.update(PATH={path!r}, CCACHE_BASEDIR=os.path.dirname(os.getcwd()))
status = subprocess.call(["ccache", {compiler!r}, *words])
headers = open(words[words.index("-MF") + 1]).read() if "-MF" in words and status == 0 else ""
with open({log!r}, "a") as log:
    log.write(" ".join([*words, headers, ""]))
sys.exit(status)
"""
USE = """
import gauger, importlib.metadata, importlib.resources
assert gauger.__version__ == importlib.metadata.version("gauger")
assert (importlib.resources.files("gauger") / "py.typed").is_file()
for monitor in ("native_c", "thread", "subprocess_python"):
    with gauger.Profiler(monitor=monitor) as profiler, profiler.span("sum") as span:
        sum(range(3_000_000))
    assert span.summary.cpu_seconds > 0
with gauger.Session() as session:
    assert session.snapshot().collectors()
"""


def run(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-3000:]
    return result.stdout


@pytest.fixture
def clone(home):
    """A repository with the files as they are now."""
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a clone")
    folder = home / "clone"
    listed = run("git", "-C", ROOT, "ls-files", "-z", "--cached", "--others", "--exclude-standard", env=OUTSIDE)
    for name in listed.split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    for words in (["init"], ["add", "."], ["-c", "user.name=test", "-c", "user.email=", "commit", "-m", "test"]):
        run("git", "-C", folder, *words)
    return folder


@pytest.fixture
def bare(home):
    """The variables of a machine that has a compiler, which writes compiler.log, and little else."""
    commands = json.loads((BUILD / "compile_commands.json").read_text())
    compiler, *words = next(entry["command"] for entry in commands if entry["file"].endswith("base/log.cpp")).split()
    order = [word for word in words if word.startswith(("-O", "-f", "-W", "-std"))]
    tools = home / "tools"
    tools.mkdir()
    for tool in TOOLS:
        (tools / tool).symlink_to(shutil.which(tool))
    places = {"python": sys.executable, "path": os.environ["PATH"], "log": str(home / "compiler.log")}
    (tools / "c++").write_text(COMPILER.format(compiler=compiler, order=order, **places))
    (tools / "c++").chmod(0o755)
    return OUTSIDE | {
        "PATH": str(tools),
        "CXX": "c++",
        # CMake would look in the system's folders for programs and libraries. Any that it requires is now not found.
        "CMAKE_ARGS": f"-DCMAKE_FIND_USE_CMAKE_SYSTEM_PATH=OFF -DGAUGER_WERROR={'-Werror' in order}",
        "SKBUILD_BUILD_DIR": "build",
    }


@pytest.mark.parametrize("source", [".", "git+file://{clone}"])
def test_pip_needs_only_a_compiler(home, clone, bare, source):
    run(sys.executable, "-m", "venv", "--without-pip", home / "venv")
    python = home / "venv/bin/python"
    run(sys.executable, "-m", "pip", "--python", python, "install", source.format(clone=clone), env=bare, cwd=clone)

    if source == ".":
        found = re.findall(r"^(\w+):(?:FILE)?PATH=(.*)$", (clone / "build/CMakeCache.txt").read_text(), re.MULTILINE)
        # scikit-build-core sets the Python ones unasked.
        ours = [entry for entry in found if not entry[0].upper().startswith(("CMAKE_", "PYTHON", "SKBUILD_"))]
        assert ours == [("CCACHE", "CCACHE-NOTFOUND")]
    shutil.rmtree(clone)
    words = set((home / "compiler.log").read_text().split())
    assert {word for word in words if word.startswith("-l")} <= {"-ldl", "-lpthread"}
    system_files = sorted({os.path.normpath(word) for word in words if word.startswith("/usr/")})
    owners = {line.partition(":")[0] for line in run("dpkg-query", "--search", *system_files).splitlines()}
    assert "libc6-dev" in owners
    assert [owner for owner in owners if not re.fullmatch(COMPILERS_PACKAGES, owner)] == []

    (package,) = home.glob("venv/lib/*/site-packages/gauger")
    assert "Tag: py3-none-linux_" in next(package.parent.glob("gauger-*/WHEEL")).read_text()
    needed = re.findall(r"NEEDED +(\S+)", run("objdump", "-p", package / "libgauger.so", package / "gauger-sampler"))
    assert needed
    assert [name for name in needed if not re.match(COMPILERS_LIBRARIES, name)] == []
    run(python, "-c", USE, env={"HOME": str(home), "PATH": "", "GAUGER_CONFIG": os.environ["GAUGER_CONFIG"]})
