"""A command's page, in the macros of man(7)."""

import re

from help_text import Command, Section

FILES = {
    "/etc/gauger/gauger.yaml": "The settings, unless --config names a file or ~/.config/gauger/gauger.yaml exists",
    "/var/lib/gauger/ledger.db": "Root's ledger. Other users' is ~/.local/share/gauger/ledger.db",
    "/run/gauger/agent.sock": "Where commands look for the agent",
    "share/doc/gauger/README.md": "The manual, under the prefix that gauger is installed in, such as /usr",
}


def page_name(command: Command) -> str:
    return "-".join(command.words)


def literal(text: str) -> str:
    """A line that is shown as it is, and can be pasted into a shell."""
    escapes = {"\\": r"\e", "-": r"\-", "'": r"\(aq", "`": r"\(ga", "~": r"\(ti", "^": r"\(ha"}
    return r"\&" + "".join(escapes.get(each, each if each.isascii() else rf"\[u{ord(each):04X}]") for each in text)


def prose(text: str) -> str:
    return re.sub(r"\\\(ga(.*?)\\\(ga", r"\\fB\1\\fR", literal(text))


def item(term: str, texts: list[str]) -> list[str]:
    return [".TP", rf"\fB{literal(term)}\fR", "\n.br\n".join(map(prose, texts or [""]))]


def section_lines(section: Section) -> list[str]:
    if not section.heading:
        return [".PP", *(prose(line.strip()) for line in section.lines)]
    heading = [".SH", literal(section.heading.upper().replace("POSITIONALS", "OPERANDS"))]
    if section.heading.lower() == "examples":
        return [*heading, ".nf", *(literal(line.removeprefix("  ")) for line in section.lines), ".fi"]
    if not any(entry.texts for entry in section.entries):
        return [*heading, *(prose(line.strip()) for line in section.lines)]
    return heading + [line for entry in section.entries for line in item(entry.term, entry.texts)]


def man_page(command: Command, version: str) -> str:
    title = page_name(command).replace("-", r"\-")
    lines = [f'.TH {title.upper()} 1 "" "gauger {version}" "gauger manual"', ".ad l", ".nh"]
    lines += [".SH NAME", rf"{title} \- {prose(command.summary)}", ".SH SYNOPSIS", literal(command.usage)]
    lines.append(".SH DESCRIPTION")
    for section in sorted(command.sections, key=lambda section: bool(section.heading)):
        lines += section_lines(section)
    if command.name == "gauger":
        lines += [".SH FILES", *(line for name, text in FILES.items() for line in item(name, [text]))]
    others = [page_name(each) for each in command.walk() if each is not command] or ["gauger"]
    lines += [".SH SEE ALSO", ",\n".join(rf"\fB{literal(name)}\fR(1)" for name in others)]
    return "\n".join(lines) + "\n"
