"""What the release has, and its given/ does not ask about."""

import re

from asking import run
from interfaces import leaves
from pins import lines_of, read
from support import CHART, ROOT, Gauger
from test_kept_flags import command_lines

# Nothing that a command prints tells where HAMi's files are looked for.
UNSEEN_VARIABLES = {"GAUGER_HAMI_ROOT"}


def commands_in(gauger, *group):
    """Yields each command's name and flags, as its help has them."""
    text = run(gauger, ["gauger", *group, "--help"]).text
    listed = re.search(r"^Commands:\n((?:  .*\n)+)", text, re.MULTILINE)
    if not listed:
        yield " ".join(group), set(re.findall(r"^  (--[a-z-]+)", text, re.MULTILINE))
    for name in re.findall(r"^  ([a-z][a-z-]*)", listed[1], re.MULTILINE) if listed else ():
        yield from commands_in(gauger, *group, name)


def flag_gaps(release, questions):
    lines = [" ".join(line) for line in command_lines(release)] + [one.removeprefix("gauger ") for one in questions]
    with Gauger() as gauger:
        for command, flags in commands_in(gauger):
            used = {word for line in lines if f"{line} ".startswith(f"{command} ") for word in line.split()}
            if not used:
                yield f"flags.txt lacks the command {command}"
            # exporter-refusals.json has the exporter's.
            if command != "dcgm-exporter":
                yield from (f"flags.txt lacks {command} {flag}" for flag in sorted(flags - used))
            if "--json" in flags and not any(
                re.match(f"gauger {command} .*(--json|--summary -)", q) for q in questions
            ):
                yield f"questions.txt lacks {command} --json"
        used = {word for one in questions if one.startswith("gauger-sampler") for word in one.split()}
        flags = set(re.findall(r"^ +(--[a-z-]+)", run(gauger, ["gauger-sampler", "--help"]).text, re.MULTILINE))
        yield from (f"questions.txt lacks gauger-sampler {flag}" for flag in sorted(flags - used))


def setting_gaps(release):
    keys = re.findall(r'^    {"(\w+)",', (ROOT / "src/settings/keys.cpp").read_text(), re.MULTILINE)
    assert "ledger" in keys
    variables = {f"GAUGER_{key.upper()}" for key in keys}
    wanted = {
        "every-key.yaml": set(keys),
        "every-variable.env": variables,
        "variables.txt": variables - UNSEEN_VARIABLES,
    }
    for file, names in wanted.items():
        given = {re.split("[:=]", line)[0] for line in lines_of(release / "given" / file)}
        yield from (f"{file} lacks {name}" for name in sorted(names - given))


def route_gaps(draft, questions):
    document = read(draft / "openapi.json")
    for path, operations in document["paths"].items():
        if "get" not in operations:
            continue
        asked = [one for one in questions if re.match(rf"\w+ GET {re.sub(r'{[a-z]+}', '[^/]+', path)}([? ]|$)", one)]
        for server in set(operations["get"]["tags"]) - {one.split()[0] for one in asked}:
            yield f"questions.txt lacks {server} GET {path}"
        for one in operations["get"].get("parameters", []):
            one = document["components"]["parameters"][one["$ref"].rpartition("/")[2]] if "$ref" in one else one
            if one["in"] != "path" and not re.search(f"[?&']{one['name']}[=:]", " ".join(asked)):
                yield f"questions.txt lacks {one['name']} on {path}"


def metric_gaps(draft):
    seen = {group for groups in read(draft / "names.json").values() for group in groups}
    # Those that an import reads are other programs'.
    sources = "".join(file.read_text() for file in ROOT.glob("src/*/*.cpp") if file.parent.name != "imports")
    metrics = set(re.findall(r'"((?:gauger|hami)_[a-z_]+)"', sources))
    others = {"gauger_get_plugin", "gauger_stand_in", "hami_root", "hami_metrics"}
    return [f"no answer has the metric {name}" for name in sorted(metrics - others - seen)]


def described_values(schema, path=""):
    members = schema.get("properties", {})
    if "items" in schema:
        yield from described_values(schema["items"], f"{path}[]")
    for name, member in members.items():
        yield from described_values(member, f"{path}.{name}".lstrip("."))
    if not members and "items" not in schema:
        yield path


def chart_gaps(release):
    given = {path for file in release.glob("given/values-*.json") for path, _ in leaves(read(file))} | {"global"}
    for path in described_values(read(CHART / "values.schema.json")):
        if not any(re.match(re.escape(path) + r"($|[.\[])", one) for one in given):
            yield f"no values-*.json has {path}"


def c_gaps(release, draft):
    functions = set(re.findall(r"\b(gauger_\w+)\(", (draft / "include/gauger/gauger.h").read_text()))
    used = set(re.findall(r"\w+", (release / "given/program.c").read_text()))
    return [f"program.c does not call {name}" for name in sorted(functions - used)]


def gaps(release, draft):
    questions = lines_of(release / "given/questions.txt")
    yield from (*flag_gaps(release, questions), *setting_gaps(release), *route_gaps(draft, questions))
    yield from (*metric_gaps(draft), *chart_gaps(release), *c_gaps(release, draft))
