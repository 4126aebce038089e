"""How the magics speak: one line for news, one for a failure, and pages that have a plain twin."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ..errors import GaugerError


def printable(text: str) -> str:
    """On one line, with whatever a terminal would obey spelled out."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def aligned(rows: Sequence[Sequence[str]], left: Sequence[int] = (0,)) -> list[str]:
    """The lines of a table. Columns that `left` does not name are aligned to the right."""
    texts = [[printable(text) for text in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*texts)]
    return [
        "  ".join(
            text.ljust(widths[at]) if at in left else text.rjust(widths[at]) for at, text in enumerate(row)
        ).rstrip()
        for row in texts
    ]


def say(text: str) -> None:
    print(f"gauger: {printable(text)}")


def warn(text: str) -> None:
    print(f"gauger: {printable(text)}", file=sys.stderr)


def show(text: str, html: str) -> None:
    """The front end chooses between the two. A plain program has none, and prints."""
    ipython = sys.modules.get("IPython")
    if ipython is None or ipython.get_ipython() is None:
        print(text)
    else:
        ipython.display.display({"text/plain": text, "text/html": html}, raw=True)


@contextmanager
def failure_as_one_line() -> Iterator[None]:
    """Nothing that goes wrong in the profiler may end the user's cell."""
    try:
        yield
    except GaugerError as error:
        warn(str(error))
    except Exception as error:
        warn(f"unexpected {type(error).__name__}: {error}")


@contextmanager
def naming_the_file(verb: str, path: object) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise GaugerError(f"cannot {verb} {path}: {error.strerror or error}") from error
