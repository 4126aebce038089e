"""pip builds the package with a compiler and nothing else."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from harness import BUILD, ROOT

# Before any test has a home of its own: pip and ccache keep their settings and caches in the real one.
OUTSIDE = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
TOOLS = ("as", "ld", "ar", "ranlib", "strip", "git", "env", "sh", "uname")
COMPILERS_PACKAGES = r"libc6-dev|linux-libc-dev|lib(stdc\+\+|gcc)-\d+-dev"
COMPILERS_LIBRARIES = r"lib(c|m|dl|pthread|gcc_s|stdc\+\+)\.so|ld-linux"
# It notes each command and the headers that it read. The build sees no ccache, but its objects come from there.
COMPILER = """#!/bin/sh
PATH={path}
echo "$@" >>{log}
CCACHE_BASEDIR=$(dirname "$PWD") ccache {compiler} "$@" || exit
while [ $# -gt 0 ]; do
  if [ "$1" = -MF ]; then cat "$2" >>{log}; fi
  shift
done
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


@pytest.mark.parametrize("source", [".", "git+file://{clone}"])
def test_pip_needs_only_a_compiler(home, clone, source):
    cache = dict(re.findall(r"^(\w+):\w+=(.*)$", (BUILD / "CMakeCache.txt").read_text(), re.MULTILINE))
    tools, log = home / "tools", home / "compiler.log"
    tools.mkdir()
    for tool in TOOLS:
        (tools / tool).symlink_to(shutil.which(tool))
    (tools / "c++").write_text(COMPILER.format(path=os.environ["PATH"], log=log, compiler=cache["CMAKE_CXX_COMPILER"]))
    (tools / "c++").chmod(0o755)
    bare = OUTSIDE | {
        "PATH": str(tools),
        "CXX": "c++",
        # CMake would look in the system's folders for programs and libraries. Any that it requires is now not found.
        "CMAKE_ARGS": f"-DCMAKE_FIND_USE_CMAKE_SYSTEM_PATH=OFF -DGAUGER_WERROR={cache['GAUGER_WERROR']}",
        "SKBUILD_BUILD_DIR": "build",
    }
    run(sys.executable, "-m", "venv", "--without-pip", home / "venv")
    python = home / "venv/bin/python"
    run(sys.executable, "-m", "pip", "--python", python, "install", source.format(clone=clone), env=bare, cwd=clone)

    if source == ".":
        found = re.findall(r"^(\w+):(?:FILE)?PATH=(.*)$", (clone / "build/CMakeCache.txt").read_text(), re.MULTILINE)
        assert [entry for entry in found if not entry[0].startswith("CMAKE_")] == [("CCACHE", "CCACHE-NOTFOUND")]
    shutil.rmtree(clone)
    words = set(log.read_text().split())
    assert {word for word in words if word.startswith("-l")} <= {"-ldl", "-lpthread"}
    system_files = sorted({os.path.normpath(word) for word in words if word.startswith("/usr/")})
    owners = {line.partition(":")[0] for line in run("dpkg-query", "--search", *system_files).splitlines()}
    assert "libc6-dev" in owners
    assert [owner for owner in owners if not re.fullmatch(COMPILERS_PACKAGES, owner)] == []

    (package,) = Path(home).glob("venv/lib/*/site-packages/gauger")
    assert "Tag: py3-none-linux_" in next(package.parent.glob("gauger-*/WHEEL")).read_text()
    needed = re.findall(r"NEEDED +(\S+)", run("objdump", "-p", package / "libgauger.so", package / "gauger-sampler"))
    assert needed
    assert [name for name in needed if not re.match(COMPILERS_LIBRARIES, name)] == []
    run(python, "-c", USE, env={"HOME": str(home), "PATH": "", "GAUGER_CONFIG": os.environ["GAUGER_CONFIG"]})
