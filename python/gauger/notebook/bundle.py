"""A session as a folder or a zip file: JUmPER's files, and the samples that they came from."""

from __future__ import annotations

import json
import re
import shutil
import tempfile
import zipfile
import zlib
from pathlib import Path, PurePosixPath

from ..errors import GaugerError
from ..profile import Profile
from . import tables
from .files import replacing, require_size
from .frames import cells_of, frame_of
from .manifest import Manifest, manifest_of
from .output import naming_the_file
from .session import LEVELS, MAX_RUNS, Session

MAX_ZIP_BYTES = 1 << 30

_MANIFEST = "manifest.json"
_CELLS = "cell_history.csv"
_RATES = {level: f"perf_{level}.csv" for level in LEVELS}
_SAMPLES = ["samples.tsv", *(f"samples-{run}.tsv" for run in range(2, MAX_RUNS + 1))]
# The only names that are ever written or read. The manifest is last, as it vouches for the rest.
_NAMES = [*_SAMPLES, *_RATES.values(), _CELLS, _MANIFEST]


def _write_files(session: Session, folder: Path) -> None:
    if session.has_counters:
        for run, name in zip(session.runs, _SAMPLES):
            run.save(folder / name)
    columns = {}
    for level in session.levels:
        samples = session.frame(level)
        columns[level] = list(samples.columns)
        tables.write(samples, folder / _RATES[level])
    cells = frame_of(session.history)
    tables.write(cells, folder / _CELLS)
    manifest = manifest_of(session, columns, list(cells.columns))
    (folder / _MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")


def _export_zip(session: Session, path: Path) -> None:
    with replacing(path) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
        _write_files(session, draft.parent)
        for name in _NAMES:
            if (draft.parent / name).exists():
                archive.write(draft.parent / name, name)


def _export_folder(session: Session, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if (folder / _MANIFEST).exists():
        try:
            Manifest(folder / _MANIFEST, folder / _MANIFEST)
        except GaugerError as error:
            raise GaugerError(f"{folder} has a {_MANIFEST} that is not a session's: choose another folder") from error
    with tempfile.TemporaryDirectory(prefix=".gauger-", dir=folder) as drafts:
        _write_files(session, Path(drafts))
        replaces_bundle = (folder / _MANIFEST).exists()
        for name in _NAMES:
            if Path(drafts, name).exists():
                Path(drafts, name).replace(folder / name)
            elif replaces_bundle:
                (folder / name).unlink(missing_ok=True)


def export_bundle(session: Session, path: Path) -> None:
    session.require_samples()
    with naming_the_file("write", path):
        (_export_zip if path.suffix.lower() == ".zip" else _export_folder)(session, path)


def _unpack(path: Path, folder: Path) -> None:
    """Copies the files of a bundle, under our names. They are at the top, or in the one folder that has a manifest."""
    with zipfile.ZipFile(path) as archive:
        members = {PurePosixPath(member.filename): member for member in archive.infolist()}
        homes = [name.parent for name in members if name.name == _MANIFEST]
        if len(homes) != 1:
            raise GaugerError(f"{path} must hold one {_MANIFEST}, and holds {len(homes)}")
        wanted = {name: members[homes[0] / name] for name in _NAMES if homes[0] / name in members}
        # zipfile gives no more bytes than a member declares.
        require_size(f"what {path} holds", sum(member.file_size for member in wanted.values()), MAX_ZIP_BYTES)
        for name, member in wanted.items():
            require_size(path / name, member.file_size)
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) or member.flag_bits & 1:
                raise GaugerError(f"cannot read {path / name}: it must be deflated or stored, with no password")
            with archive.open(member) as source, (folder / name).open("wb") as copy:
                shutil.copyfileobj(source, copy)


def _read_rates(folder: Path, shown: Path, manifest: Manifest) -> Profile:
    frames = {}
    for level, name in _RATES.items():
        if (folder / name).exists():
            frame = tables.read_samples(folder / name, shown / name).drop(columns="cell_index", errors="ignore")
            if len(frame):
                frames[level] = frame.select_dtypes("number").sort_values("time", kind="stable", ignore_index=True)
    if not frames:
        raise GaugerError(f"{shown} has no samples: it needs a file such as {_RATES['process']}")
    cpu_columns = {
        level: sum(bool(re.fullmatch(r"cpu_util_\d+", column)) for column in frame.columns)
        for level, frame in frames.items()
    }
    return Profile.from_frames(manifest.description(cpu_columns), frames)


def _read_folder(folder: Path, shown: Path) -> Session:
    session = Session(is_imported=True)
    if not (folder / _MANIFEST).exists() and (folder / _SAMPLES[0]).exists():
        # As `gauger profile --output` leaves it.
        session.runs.append(Profile.load(folder / _SAMPLES[0]))
        return session
    manifest = Manifest(folder / _MANIFEST, shown / _MANIFEST)
    if (folder / _CELLS).exists():
        try:
            cells = cells_of(tables.read_cells(folder / _CELLS, shown / _CELLS, guarded=manifest.is_ours))
        except ValueError as error:
            raise GaugerError(f"{shown / _CELLS}: {error}") from error
        session = Session(cells, is_imported=True)
    session.epoch = manifest.epoch
    session.own_times.extend(manifest.own_times)
    samples = [folder / name for name in _SAMPLES[: manifest.runs]]
    session.has_counters = bool(samples) and all(file.exists() for file in samples)
    session.runs.extend(map(Profile.load, samples) if session.has_counters else [_read_rates(folder, shown, manifest)])
    return session


def import_bundle(path: Path) -> Session:
    with naming_the_file("read", path):
        if path.is_dir():
            return _read_folder(path, path)
        if path.exists() and not path.is_file():
            raise GaugerError(f"{path} is neither a folder nor a zip file")
        with tempfile.TemporaryDirectory(prefix="gauger-") as folder:
            try:
                _unpack(path, Path(folder))
                return _read_folder(Path(folder), path)
            except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeError) as error:
                raise GaugerError(f"{path} is neither a folder nor a sound zip file: {error}") from error
            except GaugerError as error:
                raise GaugerError(str(error).replace(folder, str(path))) from error
