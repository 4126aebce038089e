"""The limits of docs/limits.md on the files that the package loads."""

import os
import resource
import struct
import zipfile
from pathlib import Path

import gauger
import pytest
from limits_rig import limit_of
from notebook_rig import notebook_fixture  # noqa: F401

NODE = "gauger-samples\t1\n{}ready\n"


@pytest.fixture(autouse=True)
def capped():
    """This process may take 1 GiB and 30 s of CPU more than it has."""
    data = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
    caps = {resource.RLIMIT_DATA: data + (1 << 30), resource.RLIMIT_CPU: int(sum(os.times()[:2])) + 30}
    before = {kind: resource.getrlimit(kind) for kind in caps}
    for kind, cap in caps.items():
        resource.setrlimit(kind, (cap, before[kind][1]))
    yield
    for kind, limits in before.items():
        resource.setrlimit(kind, limits)


def complaint(file):
    try:
        gauger.load(file)
    except gauger.GaugerError as error:
        return str(error)
    return ""


def load(text):
    Path("samples.tsv").write_text(text + "end\n")
    return complaint("samples.tsv")


def sparse(name, size):
    with open(name, "wb") as file:
        file.truncate(size)
    return name


def test_a_samples_file(home):
    limit = limit_of("Samples file", "The file")
    limit.assert_named_in(complaint(sparse("samples.tsv", limit.most + 1)))


def test_a_line_of_samples(home):
    limit = limit_of("Samples file", "A line")
    limit.check(lambda size: load(NODE.format("#" * size + "\n")))
    limit.assert_named_in(complaint("/dev/zero"))


def test_the_nodes_of_a_profile(home):
    limit_of("Samples file", "Nodes").check(lambda count: load(NODE.format("") * count))


@pytest.mark.parametrize("line", ["column\tc#\tgauge\n", "collector\tc#\n", "device\tGPU-#\t#\tnvidia\tA100\t1\n"])
def test_the_parts_of_a_node(home, line):
    def lines(count):
        return "".join(line.replace("#", str(number)) for number in range(count))

    limit_of("Samples file", "Columns").check(lambda count: load(NODE.format(lines(count))))


@pytest.mark.parametrize("magic", ["%perfmonitor_load_perfdata", "%perfmonitor_load_cell_history"])
def test_a_file_that_is_loaded(notebook, magic):
    limit = limit_of("Notebook", "A file that")
    limit.assert_named_in(notebook.refusal(f"{magic} {sparse('large.csv', limit.most + 1)}"))
    os.symlink("/dev/zero", "endless.csv")
    assert "not a regular file" in notebook.refusal(f"{magic} endless.csv")
    Path("deep.json").write_text("[" * 100_000)
    assert "deep.json" in notebook.refusal(f"{magic} deep.json")


def test_a_manifest(notebook):
    limit = limit_of("Notebook", "A session's manifest")
    os.mkdir("session")
    sparse("session/manifest.json", limit.most + 1)
    limit.assert_named_in(notebook.refusal("%import_session session"))
    Path("session/manifest.json").write_text("[" * limit.most)
    assert "is not JSON" in notebook.refusal("%import_session session")


def test_a_zip(notebook):
    limit = limit_of("Notebook", "What a session's zip")
    with zipfile.ZipFile("session.zip", "w") as archive:
        archive.writestr("manifest.json", "{}")
    content = bytearray(Path("session.zip").read_bytes())
    # The size that the central directory declares for the member.
    struct.pack_into("<I", content, content.index(b"PK\1\2") + 24, limit.most + 1)
    Path("session.zip").write_bytes(content)
    assert f"limit of {limit.most >> 20} MiB" in notebook.refusal("%import_session session.zip")
