"""A program's commands and flags, read from its --help and from that of each command."""

import enum
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field

HEADING = re.compile(r"(\S.*):")
FLAGS = re.compile(r"(--?[\w-]+(?:, *--?[\w-]+)*)(?: (\S+))?")


class Takes(enum.Enum):
    """What a shell can offer for a value, beside its choices."""

    NOTHING = enum.auto()
    FILE = enum.auto()
    FOLDER = enum.auto()
    PROGRAM = enum.auto()


TAKES = {
    "FILE": Takes.FILE,
    "PATH": Takes.FILE,
    "SCENARIO": Takes.FILE,
    "DIR": Takes.FOLDER,
    "FOLDER": Takes.FOLDER,
    "PROGRAM": Takes.PROGRAM,
}


@dataclass
class Entry:
    """A row of a list: a command, an operand or a flag, and what is said of it."""

    term: str
    texts: list[str]

    @property
    def summary(self) -> str:
        return self.texts[-1] if self.texts else ""


@dataclass
class Section:
    """The lines under a heading. A paragraph has no heading."""

    heading: str
    lines: list[str] = field(default_factory=list)

    @property
    def entries(self) -> list[Entry]:
        entries: list[Entry] = []
        column = None  # Where the last text began. A line that begins there goes on with it.
        for line in self.lines:
            text = line.lstrip()
            indent = len(line) - len(text)
            if not entries or indent <= 2:
                term, *texts = re.split(r"(?<!,) {2,}", text, maxsplit=1)
                entries.append(Entry(term, texts))
                column = len(line) - len(texts[0]) if texts else None
            elif indent == column:
                entries[-1].texts[-1] += f" {text}"
            else:
                entries[-1].texts.append(text)
                column = indent
        return entries


@dataclass
class Flag:
    names: list[str]
    value: str  # Empty for a switch.
    summary: str

    @property
    def choices(self) -> list[str]:
        return self.value.split("|") if "|" in self.value else []

    @property
    def takes(self) -> Takes:
        return TAKES.get(self.value, Takes.NOTHING)


@dataclass
class Command:
    words: list[str]
    usage: str
    sections: list[Section]
    commands: list["Command"] = field(default_factory=list)

    @property
    def name(self) -> str:
        return " ".join(self.words)

    @property
    def summary(self) -> str:
        """The help's first sentence."""
        return " ".join(self.sections[0].lines).partition(". ")[0].rstrip(".")

    def entries_under(self, heading: str) -> list[Entry]:
        return [entry for section in self.sections if section.heading.lower() == heading for entry in section.entries]

    @property
    def flags(self) -> list[Flag]:
        """Without those that are accepted only to be warned of."""
        lists = [section for section in self.sections if section.heading and not section.heading.startswith("Not ")]
        matches = [(FLAGS.match(entry.term), entry) for section in lists for entry in section.entries]
        return [Flag(re.split(", *", match[1]), match[2] or "", entry.summary) for match, entry in matches if match]

    @property
    def takes(self) -> Takes:
        operands = self.entries_under("positionals")
        return TAKES.get(operands[0].term.split()[0], Takes.NOTHING) if operands else Takes.NOTHING

    def walk(self) -> Iterator["Command"]:
        yield self
        for command in self.commands:
            yield from command.walk()


def parse(words: list[str], text: str) -> Command:
    command = Command(words, " ".join(words), [])
    section = None
    for line in map(str.rstrip, text.splitlines()):
        if line.startswith("Usage: "):
            command.usage, section = line.removeprefix("Usage: "), None
        elif not line:
            section = None
        elif heading := HEADING.fullmatch(line):
            command.sections.append(section := Section(heading[1]))
        else:
            is_row = line.startswith(" ")
            if section is None or (section.heading and not is_row):
                command.sections.append(section := Section("Options" if is_row else ""))
            section.lines.append(line)
    return command


def read(program: list[str], words: list[str]) -> Command:
    """`program` starts it, and `words` are its name and those of a command."""
    text = subprocess.run([*program, *words[1:], "--help"], stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout
    command = parse(words, text)
    command.commands = [read(program, [*words, entry.term]) for entry in command.entries_under("commands")]
    return command
