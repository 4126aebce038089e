"""The libraries that gauger needs only for some things."""

from __future__ import annotations

import importlib.util

from .errors import GaugerError


def require(module: str, purpose: str) -> None:
    """To be called before `import module`."""
    if importlib.util.find_spec(module) is None:
        raise GaugerError(f"{purpose} needs {module}; run: pip install {module}")
