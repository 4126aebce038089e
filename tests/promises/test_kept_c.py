"""Programs and collectors in C that were written against a release's headers, or built with them."""

import re
import subprocess

import pytest
from asking import run
from pins import RELEASES
from scene import move_in
from support import BUILD, HEADERS

STRICT = ("-std=c11", "-Werror=implicit-function-declaration", "-Werror=incompatible-pointer-types")
# By the name that a program which was linked earlier asks for.
LIBRARY = (f"-L{BUILD}/lib", "-l:libgauger.so.1", f"-Wl,-rpath,{BUILD}/lib")

pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
either_headers = pytest.mark.parametrize("built_with", ["its own headers", "the present headers"])


def succeed(gauger, *command):
    done = subprocess.run(command, cwd=gauger.home, env=gauger.environment, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr


def headers(release, built_with):
    return f"-I{release / 'recorded/include' if built_with == 'its own headers' else HEADERS}"


def declarations(release):
    """The text of its headers, without comments or directives."""
    text = "".join(file.read_text() for file in sorted(release.glob("recorded/include/gauger/*.h")))
    text = re.sub(r"#ifdef __cplusplus.*?#endif|#if defined.*?#endif|/\*.*?\*/", "", text, flags=re.DOTALL)
    return re.sub(r"^#(.*\\\n)*.*$", "", text, flags=re.MULTILINE)


def members_of(body):
    """Yields each member's name, and the declaration that it is in."""
    for declaration in filter(str.strip, body.split(";")):
        names = re.findall(r"\(\*(\w+)\)", declaration) or re.findall(r"(\w+)\s*(?:,|$)", declaration)
        yield from ((name, declaration) for name in names)


def as_old(text):
    return re.sub(r"\b(gauger|GAUGER)_", r"old_\1_", text)


def comparison(release):
    """A program that compiles and links only if the present headers and library agree with the release's headers."""
    text = declarations(release)
    lines = ["#include <gauger/collector.h>", "#include <gauger/gauger.h>", as_old(text)]
    lines += [f'_Static_assert({name} == old_{name}, "{name}");' for name in re.findall(r"(GAUGER_\w+) =", text)]
    for struct, body in re.findall(r"typedef struct (\w+) {(.*?)}", text, re.DOTALL):
        for name, declaration in members_of(body):
            # The old declaration, with the present meanings of the types in it.
            now, then = f"(({struct}*)0)->{name}", f"((struct {{ {declaration}; }}*)0)->{name}"
            same_type = f"__builtin_types_compatible_p(__typeof__({now}), __typeof__({then}))"
            same_place = f"offsetof({struct}, {name}) == offsetof(old_{struct}, {name})"
            lines.append(f'_Static_assert({same_type} && {same_place}, "{struct}.{name}");')
    prototypes = re.findall(r"^((?:int|void|const char\*) (gauger_\w+)\([^;]*;)", text, re.MULTILINE)
    assert {name for _, name in prototypes} == set(re.findall(r"\b(gauger_\w+)\(", text)) - {"gauger_get_plugin"}
    lines.append(f"void* functions[] = {{{', '.join(name for _, name in prototypes)}}};")
    # C refuses a second declaration that differs.
    lines += [prototype for prototype, _ in prototypes] + re.findall(r"typedef [^;{]*\(\*[^;]*;", text)
    return "\n".join([*lines, "int main(void) { return 0; }", ""])


def test_constants_layouts_and_functions_are_as_they_were(gauger, release):
    source = gauger.write("comparison.c", comparison(release))
    succeed(gauger, "cc", *STRICT, f"-I{HEADERS}", source, *LIBRARY, "-o", "comparison")


@either_headers
def test_its_program_gets_what_it_expects(gauger, release, built_with):
    move_in(gauger, release)
    succeed(gauger, "cc", *STRICT, headers(release, built_with), "program.c", *LIBRARY, "-o", "program")
    succeed(gauger, "./program", "steady.yaml")


@either_headers
def test_its_collector_gives_its_columns(gauger, release, built_with):
    move_in(gauger, release)
    succeed(
        gauger, "cc", *STRICT, headers(release, built_with), "collector.c", "-shared", "-fPIC", "-o", "collector.so"
    )
    # The command ends once the collector has been read a few times.
    wait = "until [ -e read-enough ]; do sleep 0.05; done"
    answer = run(gauger, ["gauger", "profile", "--config", "collector.yaml", "--summary", "-", "sh", "-c", wait])
    assert answer.status == 0, answer.complaint
    level, reads = sorted(answer.json()["columns"], key=lambda column: column["name"])
    assert (level["name"], level["kind"], level["unit"], level["spread"]["highest"]) == ("own.level", "gauge", "m", 42)
    assert (reads["name"], reads["kind"], reads["unit"], reads["total"] > 0) == ("own.reads", "counter", "calls", True)
