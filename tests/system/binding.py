"""libgauger through ctypes, with the structs and constants that gauger.h itself declares.

As a program it prints all that a session shows: binding.py OPTIONS_AS_JSON
"""

import ctypes
import json
import math
import re
import sys
from pathlib import Path

from harness import BUILD, ROOT

LIBRARY = BUILD / "lib" / "libgauger.so"
HEADER = re.sub(r"/\*.*?\*/", "", (ROOT / "include/gauger/gauger.h").read_text(), flags=re.DOTALL)
CONSTANTS = {name: int(value) for name, value in re.findall(r"GAUGER_(\w+) = (-?\d+)", HEADER)}
TYPES = {"char*": ctypes.c_char_p, "double": ctypes.c_double}
TYPES |= {"uint32_t": ctypes.c_uint32, "int32_t": ctypes.c_int32, "int64_t": ctypes.c_int64}


def type_named(name):
    return TYPES[name] if name in TYPES else ctypes.POINTER(type_named(name.removesuffix("*")))


for body, tag in re.findall(r"typedef struct \w+ \{(.*?)\} (\w+);", HEADER, re.DOTALL):
    lines = re.findall(r"(\w+\**) ([\w, ]+);", re.sub(r"\bconst ?", "", body).replace("* *", "**"))
    fields = [(member, type_named(kind)) for kind, members in lines for member in members.split(", ")]
    TYPES[tag] = type(tag, (ctypes.Structure,), {"_fields_": fields})

CALLBACK = ctypes.CFUNCTYPE(None, ctypes.POINTER(TYPES["gauger_notice"]), ctypes.c_void_p)
LISTS = {"devices": "device", "status": "status", "holders": "holder", "processes": "process"}
LISTS |= {"incidents": "incident", "topology": "link"}


def struct(name, **members):
    kind = TYPES[f"gauger_{name}"]
    encoded = {key: str(value).encode() if isinstance(value, str | Path) else value for key, value in members.items()}
    return kind(size=ctypes.sizeof(kind), **encoded)


def plain(value):
    """As JSON would have it."""
    if isinstance(value, ctypes.Structure):
        members = {name: getattr(value, name) for name, _ in value._fields_[2:]}
        if "owner" in members:
            members["owner"] = members["owner"].contents
        if "holders" in members:
            members["holders"] = [plain(value.holders[i].contents) for i in range(value.holder_count)]
        if "xid_times" in members:
            members["xid_times"] = value.xid_times[: value.xid_time_count]
        return {name: plain(member) for name, member in members.items()}
    if isinstance(value, bytes):
        return value.decode()
    return None if isinstance(value, float) and math.isnan(value) else value


class Failure(Exception):
    pass


class Session:
    def __init__(self, **options):
        self.library = ctypes.CDLL(str(LIBRARY))
        self.library.gauger_last_error.restype = self.library.gauger_telemetry_name.restype = ctypes.c_char_p
        self.callbacks = []
        self.handle = self.make("open", ctypes.byref(struct("options", **options)))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.library.gauger_close(self.handle)

    def call(self, name, *arguments):
        if code := getattr(self.library, f"gauger_{name}")(*arguments):
            raise Failure(code, self.library.gauger_last_error().decode())

    def make(self, name, *arguments):
        handle = ctypes.c_void_p()
        self.call(name, *arguments, ctypes.byref(handle))
        return handle

    def rows(self, name, kind, *arguments):
        count = ctypes.c_size_t()
        self.call(f"get_{name}", *arguments, None, ctypes.c_size_t(0), ctypes.byref(count))
        rows = (TYPES[f"gauger_{kind}"] * (count.value + 1))(struct(kind))
        self.call(f"get_{name}", *arguments, rows, count, ctypes.byref(count))
        return [plain(row) for row in rows[: count.value]]

    def telemetry(self, snapshot, uuid):
        figures, value = {}, ctypes.c_double()
        while name := self.library.gauger_telemetry_name(ctypes.c_size_t(len(figures))):
            self.call("get_telemetry", snapshot, uuid.encode(), name, ctypes.byref(value))
            figures[name.decode()] = plain(value.value)
        return figures

    def look(self):
        snapshot, engine = self.make("snapshot_take", self.handle), struct("engine")
        self.call("get_engine", snapshot, ctypes.byref(engine))
        seen = {name: self.rows(name, kind, snapshot, None) for name, kind in LISTS.items()}
        seen |= {"engine": plain(engine), "collectors": self.rows("collectors", "collector", snapshot)}
        seen["telemetry"] = [self.telemetry(snapshot, device["uuid"]) for device in seen["devices"]]
        self.library.gauger_snapshot_free(snapshot)
        return seen

    def history(self, pid):
        history = self.make("history_take", self.handle, pid)
        stays = self.rows("stays", "stay", history, None)
        self.library.gauger_history_free(history)
        return stays

    def subscribe(self, **policy):
        """Returns a list that grows."""
        notices = []
        self.callbacks.append(CALLBACK(lambda notice, _: notices.append(plain(notice.contents))))
        self.call("subscribe", self.handle, ctypes.byref(struct("policy", **policy)), self.callbacks[-1], None, None)
        return notices


def signal_masks():
    """Of each thread, this one first."""
    masks = []
    for task in sorted(
        Path("/proc/self/task").iterdir(), key=lambda task: task.name != Path("/proc/self").resolve().name
    ):
        try:
            found = re.findall(r"^Sig(Blk|Ign|Cgt):\s(\w+)", (task / "status").read_text(), re.MULTILINE)
        except OSError:
            continue
        # The C library keeps the numbers from 32 for itself.
        masks.append({name: int(bits, 16) & (2**31 - 1) for name, bits in found})
    return masks


def main():
    before = signal_masks()
    with Session(**json.loads(sys.argv[1])) as session:
        session.subscribe()
        seen = session.look()
        seen["stays"] = session.history(seen["processes"][0]["pid"])
        seen["signals"] = {"before": before, "during": signal_masks()}
    seen["engine_is_left"] = Path(f"/proc/{seen['engine']['pid']}").exists()
    seen["own_pid"] = int(Path("/proc/self").resolve().name)
    print(json.dumps(seen))


if __name__ == "__main__":
    main()
