"""write_help_files.py FOLDER VERSION PROGRAMS_FOLDER [EMULATOR...]: the man pages and completions, as under share/."""

import sys
from pathlib import Path

import completions
import help_text
from man_page import man_page, page_name


def main(folder: str, version: str, programs: str, *emulator: str) -> None:
    gauger, sampler = (
        help_text.read([*emulator, f"{programs}/{name}"], [name]) for name in ("gauger", "gauger-sampler")
    )
    files = {
        "bash-completion/completions/gauger": completions.bash(gauger),
        "zsh/site-functions/_gauger": completions.zsh(gauger),
        "fish/vendor_completions.d/gauger.fish": completions.fish(gauger),
    }
    # gauger.1 comes last, as the build takes it for the sign that all are there.
    for command in (sampler, *reversed(list(gauger.walk()))):
        files[f"man/man1/{page_name(command)}.1"] = man_page(command, version)
    for name, text in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
