"""Finds this machine's name and paths in what was recorded."""

import gzip
import re
import socket
import tempfile
import zipfile
from pathlib import Path

from support import BUILD, ROOT


def contents(file):
    """Yields its bytes, and those that are packed in it."""
    data = file.read_bytes()
    yield data
    # A hub stores snapshots in gzip, which a dump has in hexadecimal.
    yield from (gzip.decompress(bytes.fromhex(blob.decode())) for blob in re.findall(rb"(?i)1f8b08[0-9a-f]{30,}", data))
    if zipfile.is_zipfile(file):
        with zipfile.ZipFile(file) as archive:
            yield from map(archive.read, archive.namelist())


def traces_of_this_machine(folder):
    paths = (ROOT, BUILD, Path.home(), tempfile.gettempdir(), "/dev/shm")
    patterns = [rf"\b{re.escape(socket.gethostname().partition('.')[0])}\b", *(re.escape(f"{one}/") for one in paths)]
    for file in filter(Path.is_file, folder.rglob("*")):
        for pattern in patterns:
            if any(re.search(pattern.encode(), data) for data in contents(file)):
                yield f"{file.name} has {pattern}, which is this machine's"
