"""Reads the manual's pages and the programs' help: their commands, files and links."""

import re
import shlex
from dataclasses import dataclass

from harness import ROOT

README = ROOT / "README.md"
PAGES = [README, *sorted((ROOT / "docs").glob("*.md"))]

FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
INDENTED = re.compile(r"(?<=\n\n)(?:    .*\n)+")
# Ours may stand behind a prompt, sudo, `kubectl exec` or variables.
OURS = re.compile(
    r"(?:\$ )?(?:sudo (?:-u \S+ )?|kubectl .* -- )?(?:[A-Z_]+=\S* )*(?:\S*/)?"
    r"((?:gauger|gauger-sampler|dcgm-exporter)(?: .*)?)"
)


@dataclass(frozen=True)
class Block:
    """Commands that are typed one after another."""

    place: str
    lines: tuple[str, ...]


def lines_of(text):
    return tuple(line.strip() for line in text.replace("\\\n", " ").splitlines() if line.strip())


def words_of(line):
    """The words of a command of ours, up to a comment, a redirection, a pipe or `...`. None for any other line."""
    if not (ours := OURS.fullmatch(line)):
        return None
    words = shlex.split(ours[1], comments=True)
    return words[: next((i for i, word in enumerate(words) if word in (">", "|", "&", "&&", "...")), len(words))]


def place_of(page, found):
    line = found.string.count("\n", 0, found.start()) + 1
    return f"{page.name}:{line}"


def without_fences(page):
    return FENCE.sub(lambda found: "\n" * found[0].count("\n"), page.read_text())


def blocks_of(page):
    """Those that have a command of ours. In a transcript, only a line with a prompt is a command."""
    blocks = [Block(place_of(page, found), lines_of(found[0])) for found in INDENTED.finditer(without_fences(page))]
    for found in FENCE.finditer(page.read_text()):
        typed = [line for line in lines_of(found[2]) if found[1] in ("sh", "bash") or line.startswith("$ ")]
        blocks.append(Block(place_of(page, found), tuple(typed)))
    return [block for block in blocks if any(map(words_of, block.lines))]


def fenced(language):
    """The text of each such block, by its place."""
    every = ((page, found) for page in PAGES for found in FENCE.finditer(page.read_text()))
    return {place_of(page, found): found[2] for page, found in every if found[1] == language}


def links_of(page):
    prose = re.sub(r"`[^`]*`", "", INDENTED.sub("", without_fences(page)))
    return [target for target in re.findall(r"\]\(([^)\s]+)\)", prose) if "://" not in target]


def anchors_of(page):
    """As GitHub makes them of headings."""
    headings = re.findall(r"^#+ (.*)", without_fences(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def helps(gauger, *command):
    """The help of this command and of all below it, by their words."""
    text = gauger.run(*command, "--help").stdout
    listing = re.search(r"^Commands:\n((?:  .*\n)+)", text, re.MULTILINE)
    found = {command: text}
    for name in re.findall(r"^  (\S+)", listing[1], re.MULTILINE) if listing else ():
        found |= helps(gauger, *command, name)
    return found
