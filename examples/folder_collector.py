"""A collector of what lies in a folder, such as a queue or a cache. folder_collector.yaml turns it on."""

from __future__ import annotations

import os

import gauger


class Folder(gauger.Collector):
    columns = (gauger.Column("files"), gauger.Column("size", unit="bytes"))

    def __init__(self, path: str) -> None:
        self.path = path

    def read(self) -> dict[str, float]:
        sizes = [entry.stat().st_size for entry in os.scandir(self.path) if entry.is_file()]
        return {"files": len(sizes), "size": sum(sizes)}
