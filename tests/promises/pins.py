"""What releases have recorded, and the two ways in which it is compared. Both allow additions."""

import csv
import io
import json
import math
import re
from collections import defaultdict
from pathlib import Path

STORED = Path(__file__).resolve().parent / "stored"
RELEASES = sorted(folder.parent for folder in STORED.glob("[0-9]*/recorded"))

JSON_TYPES = {dict: "object", list: "array", str: "string", bool: "boolean", int: "number", float: "number"}
# These labels have words of ours, by which a query selects.
CHOICES = {"cause", "clock", "direction", "kind", "outcome", "part", "result", "state", "vendor", "way"}
# Which of these there are depends on the machine.
OF_ONE_CPU = re.compile(r"cpu(_util_)?\d+")


def read(file):
    return json.loads(file.read_text())


def lines_of(file):
    return [line for line in file.read_text().splitlines() if line and not line.startswith("#")]


def differences(said, answer, where=""):
    """Where an answer lacks a value that was said. It may have more fields, and its rows may be in another order."""
    if isinstance(said, dict) and isinstance(answer, dict):
        gone = [f"{where}.{name} is gone" for name in said if name not in answer]
        kept = (name for name in said if name in answer)
        return gone + [one for name in kept for one in differences(said[name], answer[name], f"{where}.{name}")]
    if isinstance(said, list) and isinstance(answer, list):
        if len(said) != len(answer):
            return [f"{where} had {len(said)} items, and has {len(answer)}"]
        found, rest = [], list(answer)
        for place, item in enumerate(said):
            nearest = min(rest, key=lambda other: len(differences(item, other)))
            rest.remove(nearest)
            found += differences(item, nearest, f"{where}[{place}]")
        return found
    if JSON_TYPES.get(type(said)) == JSON_TYPES.get(type(answer)) == "number":
        is_same = math.isclose(said, answer, rel_tol=1e-12)
    else:
        is_same = type(said) is type(answer) and said == answer
    return [] if is_same else [f"{where} was {said!r}, and is {answer!r}"]


class Names:
    """The names in some answers, each with its group and its kinds: a field's types, or a column's place."""

    def __init__(self):
        self.kinds = defaultdict(set)

    def add(self, group, name, *kinds):
        self.kinds[group, name].update(kinds)

    def add_json(self, value, path=""):
        if isinstance(value, list):
            members = [("[]", item) for item in value]
        else:
            members = value.items() if isinstance(value, dict) else ()
        for name, member in members:
            if OF_ONE_CPU.fullmatch(name):
                continue
            # Null is unknown, so it stands for any type.
            self.add(path or ".", name, *([] if member is None else [JSON_TYPES[type(member)]]))
            self.add_json(member, path + (name if name == "[]" else f".{name}"))

    def add_csv(self, text):
        header = [name for name in next(csv.reader(io.StringIO(text)), []) if not OF_ONE_CPU.fullmatch(name)]
        for place, name in enumerate(header, 1):
            self.add("columns", name, "last" if name in ("for_month", "cell_index") and name == header[-1] else place)

    def add_metrics(self, page):
        for metric, kind in re.findall(r"^# TYPE (\S+) (\S+)$", page, re.MULTILINE):
            self.add(metric, "TYPE", kind)
        for metric, labels in re.findall(r"^(\w+)(\S*|{.*}) \S+$", page, re.MULTILINE):
            self.add(metric, "VALUE")
            for label, text in re.findall(r'(\w+)="((?:[^"\\]|\\.)*)"', labels):
                self.add(metric, f"{label}={text}" if label in CHOICES else label)

    def written(self):
        """As a release records them: for each group, words such as `uuid:string`."""
        groups = defaultdict(list)
        for (group, name), kinds in self.kinds.items():
            groups[group].append(f"{name}:{'|'.join(sorted(map(str, kinds)))}")
        return {group: " ".join(words) for group, words in groups.items()}

    def lacking(self, written):
        """Those of the recorded names that are not here, or are of another kind. One marked `?` may be unknown."""
        found = []
        for group, words in written.items():
            for name, _, were in (word.rpartition(":") for word in words.split()):
                if (group, name) not in self.kinds:
                    found.append(f"{group}: {name} is gone")
                    continue
                are = "|".join(sorted(map(str, self.kinds[group, name])))
                if were and are != were.rstrip("?") and (are or not were.endswith("?")):
                    found.append(f"{group}: {name} was {were}, and is {are or 'null'}")
        return found
