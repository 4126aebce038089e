"""What gauger raises."""


class GaugerError(Exception):
    """A failure, in one line that names the cause and, where there is one, the cure."""


class NotFoundError(GaugerError):
    """There is no such device, process, reading or node."""
