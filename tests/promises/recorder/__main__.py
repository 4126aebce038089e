"""Records what the built release stores and says, into stored/VERSION/recorded. It never touches one that is there.

    python3 tests/promises/recorder [PYTHON]

PYTHON has the package installed, and is by default that of build/venv.
"""

import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path += [str(HERE.parent), str(HERE.parents[1] / "system")]

from books import record_books  # noqa: E402
from coverage_gaps import gaps  # noqa: E402
from interfaces import record_chart, record_exporter, record_names  # noqa: E402
from pins import RELEASES, STORED  # noqa: E402
from privacy import traces_of_this_machine  # noqa: E402
from support import BUILD, HEADERS  # noqa: E402


def record(release, draft, python):
    shutil.copytree(HEADERS, draft / "include")
    record_exporter(draft)
    record_chart(release, draft)
    subprocess.run([python, HERE / "package.py", release / "given", draft, BUILD], check=True)
    record_books(release, draft)
    record_names(release, draft)
    if faults := [*gaps(release, draft), *traces_of_this_machine(draft)]:
        sys.exit("\n".join(["nothing was recorded:", *faults]))


def main(python=BUILD / "venv/bin/python"):
    release = STORED / subprocess.check_output([BUILD / "bin/gauger", "--version"], text=True).split()[1]
    if (release / "recorded").exists():
        sys.exit(f"{release.name} is recorded already; raise the version in CMakeLists.txt, and build")
    if not (release / "given").exists():
        newest = max(RELEASES, key=lambda one: [int(part) for part in one.name.split(".")])
        shutil.copytree(newest / "given", release / "given")
    draft = release / "draft"
    draft.mkdir()
    try:
        record(release, draft, python)
        draft.rename(release / "recorded")
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    print(f"recorded {release}")


main(*sys.argv[1:])
