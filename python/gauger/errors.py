"""What gauger raises."""


def printable(text: str) -> str:
    """For one line of a terminal. Users choose the names of files, spans and collectors."""
    return "".join(character if character.isprintable() else "?" for character in text)


class GaugerError(Exception):
    """A failure, in one line that names the cause and, where there is one, the cure."""

    def __init__(self, message: object = "") -> None:
        super().__init__(printable(str(message)))


class NotFoundError(GaugerError):
    """There is no such device, process, reading or node."""
