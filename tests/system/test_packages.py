"""`cmake --install`, the tarball and the .deb, outside the checkout. tests/release tries them in a clean root."""

import hashlib
import json
import os
import pty
import re
import select
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import BUILD, PROGRAM, ROOT, wait_for
from installed import make_packages, run, run_main_job
from manual import PAGES, links_of

WATCH = ROOT / "examples" / "watch.c"
CMAKE_PROJECT = """\
cmake_minimum_required(VERSION 3.16)
project(watch LANGUAGES C)
find_package(gauger {version} REQUIRED)
add_executable(watch watch.c)
target_link_libraries(watch PRIVATE gauger::gauger)
"""
# What is typed after `gauger `, and the words that it becomes.
TYPED = {
    "repo\t--form\tcs\t": "report --format csv",
    "report --format=ht\t": "report --format html",
    "ledg\tbac\tmy\t--repl\t": "ledger backup 'my books.db' --replace",
    "--json import sac\t--dry\t--ledger my\t": "--json import sacct --dry-run --ledger 'my books.db'",
    "agent --ship-t\tmy\t--dcgm-ro\tg\t": "agent --ship-token-file 'my books.db' --dcgm-routes guarded",
    "dcgm-e\t--collecto\tmy\t--no-h\t": "dcgm-exporter --collectors 'my books.db' --no-hostname",
    "profile --summ\tout -- train-a-mo\tmy\t": "profile --summary out -- train-a-model 'my books.db'",
    # Another command's flag, and a file where none is wanted.
    "hub --interv\t": "hub --interv",
    "report --last my\t": "report --last my",
}
SHELLS = {
    "bash": ("bash", "--rcfile", ".bashrc"),
    "zsh": ("zsh", "--no-globalrcs"),
    "fish": ("fish",),
}


def needs(*programs):
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"{program} is absent; scripts/test installs it")


def moved(folder, place):
    return Path(shutil.move(folder, place / "moved"))


def files_under(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}


def version():
    return run(PROGRAM, "--version").stdout.split()[1]


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    # By component, so that the build's install_manifest.txt stays as it is.
    for component in set(re.findall(r'COMPONENT STREQUAL "(\w+)"', (BUILD / "cmake_install.cmake").read_text())):
        run("cmake", "--install", BUILD, "--component", component, "--prefix", folder / "first")
    return moved(folder / "first", folder)


@pytest.fixture(scope="module")
def tarball(tmp_path_factory):
    """Unpacked, and then moved."""
    needs("patchelf")
    (archive,) = make_packages(tmp_path_factory.mktemp("made"), "tarball")
    assert archive.name == f"gauger-{version()}-linux-{os.uname().machine}.tar.gz"
    folder = tmp_path_factory.mktemp("unpacked")
    run("tar", "-C", folder, "-xf", archive)
    return moved(folder / archive.name.removesuffix(".tar.gz"), folder)


@pytest.fixture(scope="module")
def deb(tmp_path_factory):
    """Its files, with those of the package manager in DEBIAN."""
    needs("dpkg-shlibdeps")
    (package,) = make_packages(tmp_path_factory.mktemp("made"), "deb")
    owners_and_modes = {tuple(line.split()[:2]) for line in run("dpkg-deb", "-c", package).stdout.splitlines()}
    assert owners_and_modes == {
        (mode, "root/root") for mode in ("drwxr-xr-x", "-rwxr-xr-x", "-rw-r--r--", "lrwxrwxrwx")
    }
    folder = tmp_path_factory.mktemp("unpacked") / "deb"
    run("dpkg-deb", "--raw-extract", package, folder)
    return folder


@pytest.fixture(params=["prefix", "tarball"])
def installation(request):
    return request.getfixturevalue(request.param)


def test_an_installation_keeps_books(installation, gauger):
    run_main_job(gauger, installation)


def test_an_installation_plays_the_demo_and_profiles_through_a_link(prefix, gauger):
    link = gauger.home / "link"
    link.symlink_to(prefix / "bin" / "gauger")
    options = {"env": gauger.environment, "cwd": gauger.home}
    assert "vision" in run(link, "demo", **options).stdout
    run(link, "profile", "--summary", "summary.json", "--", "sh", "-c", "exit 7", status=7, **options)
    assert json.loads((gauger.home / "summary.json").read_text())["exit_code"] == 7


def test_no_installed_file_leads_back_to_the_build(installation):
    for name in files_under(installation):
        if name.endswith((".cmake", ".pc", ".service")) or name.startswith("share/man"):
            text = (installation / name).read_text()
            assert str(BUILD) not in text and str(ROOT) not in text and "/first" not in text, name
        assert installation in (installation / name).resolve().parents


def check_watch(program, gauger):
    assert "[libgauger.so.1]" in run("readelf", "--dynamic", program).stdout
    # A child is the installation's own bin/gauger.
    for mode in ("embedded", "child"):
        assert "nvidia 0, NVIDIA H100" in run(program, mode, "demo", env=gauger.environment).stdout


def test_a_c_program_builds_through_pkg_config(installation, gauger):
    needs("pkg-config")
    environment = gauger.environment | {"PKG_CONFIG_LIBDIR": str(installation / "lib" / "pkgconfig")}
    run("pkg-config", f"--exact-version={version()}", "gauger", env=environment)
    flags = shlex.split(run("pkg-config", "--cflags", "--libs", "gauger", env=environment).stdout)
    run("cc", "-std=c99", WATCH, *flags, f"-Wl,-rpath,{installation}/lib", "-o", gauger.home / "watch")
    check_watch(gauger.home / "watch", gauger)


def test_a_c_program_builds_through_find_package_where_lib_is_a_link(installation, gauger):
    (gauger.home / "lib").symlink_to(installation / "lib")
    shutil.copy(WATCH, gauger.home)
    configure = ("cmake", "-GNinja", "-S.", "-Bout", f"-DCMAKE_PREFIX_PATH={gauger.home}")
    gauger.write("CMakeLists.txt", CMAKE_PROJECT.format(version="0.1"))
    run(*configure, cwd=gauger.home)
    run("cmake", "--build", "out", cwd=gauger.home)
    check_watch(gauger.home / "out" / "watch", gauger)

    gauger.write("CMakeLists.txt", CMAKE_PROJECT.format(version="99"))
    assert f"version: {version()}" in run(*configure, cwd=gauger.home, status=1).stderr


def test_the_tarball_is_the_installation_with_its_libraries_and_their_terms(prefix, tarball):
    assert files_under(prefix) < files_under(tarball)
    assert {path.name for path in (tarball / "lib").glob("*.so*")} == {"libgauger.so", "libgauger.so.1"}
    listing = run("ldd", tarball / "lib" / "libgauger.so.1").stdout
    (curl,) = re.findall(r"libcurl\S* => (\S+)", listing)
    assert Path(curl).resolve().parent == tarball / "lib" / "gauger" / "bundled"
    if shutil.which("dpkg-query"):
        assert {"libstdc++6", "libsqlite3-0", "common-licenses"} <= set(
            os.listdir(tarball / "share/doc/gauger/licenses")
        )


def helps(gauger, *words):
    """The words and the help of this command, and of those under it."""
    text = gauger.run(*words, "--help").stdout
    yield words, text
    for name in re.findall(r"^  (\S+)", text.partition("\nCommands:\n")[2].partition("\n\n")[0], re.MULTILINE):
        yield from helps(gauger, *words, name)


def test_each_command_has_a_man_page_with_every_word_of_its_help(prefix, gauger):
    needs("man")
    pages = {"-".join(("gauger", *words)): text for words, text in helps(gauger)}
    pages["gauger-sampler"] = run(PROGRAM.with_name("gauger-sampler"), "--help").stdout
    assert {"gauger-ledger-close", "gauger-dcgm-exporter"} < set(pages)
    assert files_under(prefix / "share/man/man1") == {f"{name}.1" for name in pages}
    # man finds the pages beside the programs on PATH.
    environment = {"PATH": f"{prefix}/bin:/usr/bin:/bin", "MANWIDTH": "200", "LANG": "C.UTF-8"}
    for name, text in pages.items():
        shown = run("man", "--warnings=w", name, env=environment)
        assert shown.stderr == ""
        said = re.sub(r"^(\S.*:$|Usage:)", "", text, flags=re.MULTILINE)
        assert set(said.replace("`", "").split()) - set(shown.stdout.replace("`", "").split()) == set(), name
        for example in text.partition("\nExamples:\n")[2].partition("\n\n")[0].splitlines():
            assert example.strip() in shown.stdout


def test_the_installed_manuals_links_lead_to_a_file(prefix):
    pages = list((prefix / "share/doc/gauger").rglob("*.md"))
    assert len(pages) == len(PAGES)
    targets = {page.parent / link.partition("#")[0] for page in pages for link in links_of(page)}
    assert [target for target in targets if not target.exists()] == []


@pytest.mark.parametrize("shell", SHELLS)
def test_the_tab_key_completes_commands_flags_and_values(prefix, gauger, shell):
    needs(shell)
    home, calls = gauger.home, gauger.write("calls", "")
    (home / "bin").mkdir()
    for name in ("gauger", "train-a-model"):
        gauger.write(f"bin/{name}", f'#!/bin/sh\necho "$(printf \'%s|\' "$@")" >>{calls}\n').chmod(0o755)
    gauger.write("my books.db", "")
    gauger.write(".bashrc", "source /usr/share/bash-completion/bash_completion")
    gauger.write(".zshrc", f"fpath+={prefix}/share/zsh/site-functions; autoload compinit; compinit -u -D")
    # Without these, fish would read every man page in the background.
    for folder in (".local/share", ".cache"):
        (home / folder / "fish/generated_completions").mkdir(parents=True)
    environment = {"PATH": f"{home}/bin:/usr/bin:/bin", "HOME": str(home), "XDG_DATA_DIRS": f"{prefix}/share"}
    keyboard, terminal = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    screen = bytearray()

    def has_run(count):
        while select.select([keyboard], [], [], 0)[0]:
            screen.extend(os.read(keyboard, 65536))
        return calls.read_text().count("\n") >= count

    command = ("setsid", "--ctty", *SHELLS[shell])
    with subprocess.Popen(command, env=environment | {"TERM": "dumb"}, cwd=home, **streams) as process:
        try:
            for count, keys in enumerate(TYPED, 1):
                os.write(keyboard, f"gauger {keys}\n".encode())
                wait_for(lambda count=count: has_run(count), f"{shell} to run {keys!r}")
        finally:
            process.kill()
            os.close(keyboard)
            os.close(terminal)
    # zsh puts = between a flag and its value.
    called = [re.split("[|=]", line)[:-1] for line in calls.read_text().splitlines()]
    assert called == list(map(shlex.split, TYPED.values()))
    assert not re.search(rb"(?i)error|not found|invalid|unknown", screen), screen.decode()


def test_the_deb_has_the_installation_in_debians_places(prefix, deb):
    def place(name):
        if name.startswith("share/gauger/settings/"):
            return f"etc/gauger/{Path(name).name}"
        name = name.replace("site-functions", "vendor-completions").replace("gauger/LICENSE", "gauger/copyright")
        return f"usr/{name}.gz" if name.startswith("share/man/") else f"usr/{name}"

    files = {name for name in files_under(deb) if not name.startswith("DEBIAN/")}
    assert files == set(map(place, files_under(prefix)))
    units = {"gauger-agent.service", "gauger-hub.service", "gauger-report.service", "gauger-report.timer"}
    assert files_under(deb / "usr/lib/systemd/system") == units
    terms = {"inter-font", "libcli11-dev", "libfmt-dev", "libprotobuf-dev", "nlohmann-json3-dev"}
    assert files_under(deb / "usr/share/doc/gauger/licenses") == terms
    assert set((deb / "DEBIAN/conffiles").read_text().split()) == {f"/{name}" for name in files if name[:4] == "etc/"}
    sums = {name: digest for digest, name in map(str.split, (deb / "DEBIAN/md5sums").read_text().splitlines())}
    plain = [name for name in files if name.startswith("usr/") and not (deb / name).is_symlink()]
    assert sums == {name: hashlib.md5((deb / name).read_bytes()).hexdigest() for name in plain}


def test_the_deb_depends_on_the_package_of_each_library_that_it_links(deb):
    fields = dict(re.findall(r"^(\S+): (.*)", (deb / "DEBIAN/control").read_text(), re.MULTILINE))
    assert (fields["Package"], fields["Version"]) == ("gauger", version())
    declared = {entry.split()[0] for entry in fields["Depends"].split(", ")}
    files = {Path(name).name for name in run("dpkg-query", "--listfiles", *declared).stdout.splitlines()}
    ours = (*deb.glob("usr/bin/*"), *deb.glob("usr/lib/**/*.so*"))
    needed = set(re.findall(r"NEEDED +(\S+)", run("objdump", "-p", *ours).stdout))
    assert "libsqlite3.so.0" in needed
    assert needed - files == set()


@pytest.mark.parametrize("name", ["gauger.yaml", "hub.yaml"])
def test_the_default_settings_are_read_as_they_are_and_with_every_example(prefix, gauger, name):
    text = (prefix / "share/gauger/settings" / name).read_text()
    for settings, prices in ((text, 0), (re.sub(r"^#(?=\w|  -)", "", text, flags=re.MULTILINE), 2)):
        file = gauger.write(name, settings)
        checks = gauger.json("doctor", "--config", file, "--simulate", "demo", "--ledger", gauger.ledger)["checks"]
        assert {"name": "settings", "status": "ok", "detail": f"{file}, with {prices} prices"} in checks


def test_package_refuses_a_wrong_word_and_a_folder_that_is_no_build(tmp_path):
    script = ROOT / "scripts" / "package"
    for words in (["rpm"], ["--into"]):
        assert "usage" in run(script, *words, status=2).stderr
    assert "has no bin/gauger" in run(script, "--from", tmp_path, "--into", tmp_path / "out", status=1).stderr
    assert list(tmp_path.iterdir()) == []
