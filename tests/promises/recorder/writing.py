"""JSON with a line for each row, so that it is short and a person can read it."""

import json


def text_of(value, depth, indent=""):
    if depth == 0 or not isinstance(value, dict | list) or not value:
        return json.dumps(value, separators=(",", ":"), ensure_ascii=False)
    inner = indent + " "
    if isinstance(value, list):
        return "[\n" + ",\n".join(inner + text_of(one, 0) for one in value) + f"\n{indent}]"
    members = (f"{inner}{json.dumps(name)}: {text_of(one, depth - 1, inner)}" for name, one in value.items())
    return "{\n" + ",\n".join(members) + f"\n{indent}}}"


def write_json(file, value, depth=2):
    file.write_text(text_of(value, depth) + "\n")
