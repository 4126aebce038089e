"""The commands of the README's first screen, word for word, on a machine that has nothing installed."""

import re
import subprocess

import pytest
from clean_root import clean_root, output_of  # noqa: F401
from harness import BUILD, ROOT

HOUR = 3600


def first_commands():
    opening = (ROOT / "README.md").read_text().split("\n## ")[0]
    return re.findall(r"^    ((?:scripts/|sudo |gauger ).*)", opening, re.MULTILINE)


def lend_compiler_cache(machine, home):
    """Spares the compiling, which is the same as here. The cache knows its objects by their flags."""
    machine.copy_in(output_of("ccache", "--get-config", "cache_dir").strip(), f"{home}/.cache")
    strict = re.search(r"^GAUGER_WERROR:BOOL=(.*)", (BUILD / "CMakeCache.txt").read_text(), re.MULTILINE)[1]
    machine.write("/etc/flags.cmake", f'set(GAUGER_WERROR {strict} CACHE BOOL "")\n')
    return {"CMAKE_TOOLCHAIN_FILE": "/etc/flags.cmake"}


@pytest.mark.parametrize("user", ["root", "newcomer"])
def test_the_readme_can_be_followed(clean_root, tmp_path, user):  # noqa: F811
    home = "/root"
    if user != "root":
        home = f"/home/{user}"
        clean_root.apt("update")
        clean_root.apt("install", "sudo")
        clean_root.add_user(user)
        clean_root.write(f"/etc/sudoers.d/{user}", f"{user} ALL=(ALL) NOPASSWD: ALL\n", 0o440)
    subprocess.run(["git", "clone", "--quiet", ROOT, tmp_path / "gauger"], check=True)
    checkout = clean_root.copy_in(tmp_path / "gauger", home)
    flags = lend_compiler_cache(clean_root, home)
    clean_root.run("chown", "-R", f"{user}:", home)

    said = {}
    for command in first_commands():
        typed = command.removeprefix("sudo ") if user == "root" else command
        result = clean_root.shell(typed, user=user, cwd=checkout, online=True, env=flags, timeout=3 * HOUR, status=None)
        print(f"$ {typed}\n{result.stderr[-2000:]}{result.stdout[-200_000:]}")
        assert result.returncode == 0, typed
        said[command.split("#")[0].strip()] = result.stdout

    assert "ALLOCATED" in said["scripts/demo"]
    assert "100% tests passed" in said["scripts/test"]
    assert "Examples:" in said["gauger --help"]
