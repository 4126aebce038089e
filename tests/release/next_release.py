"""A package to upgrade to."""

import re

from installed import run


def next_release(deb, folder):
    """The same files under a later version."""
    run("dpkg-deb", "--raw-extract", deb, folder / "next")
    control = folder / "next/DEBIAN/control"
    control.write_text(re.sub(r"(?m)^Version: .*", r"\g<0>+next", control.read_text()))
    run("dpkg-deb", "-Znone", "--build", folder / "next", folder / "next.deb")
    return folder / "next.deb"
