"""Samples and cell histories as CSV and JSON files."""

from __future__ import annotations

import csv
import json
import math
import re
import warnings
from collections.abc import Sequence
from pathlib import Path

from ..errors import GaugerError
from .files import replacing, require_readable
from .frames import CELL_COLUMNS, SAMPLE_COLUMNS, pd
from .output import naming_the_file

# A spreadsheet would run text that starts like this. One more apostrophe makes it text, and comes off on reading.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def _guarded(text: str) -> str:
    return "'" + text if _FORMULA.match(text) else text


def _unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def _is_json(path: Path) -> bool:
    if path.suffix.lower() not in ("", ".csv", ".json"):
        raise GaugerError(f"{path} must end in .csv or .json")
    return path.suffix.lower() == ".json"


def write(frame: pd.DataFrame, path: Path) -> None:
    as_json = _is_json(path)
    with replacing(path) as draft, draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        if as_json:
            rows = frame.astype(object).where(frame.notna(), None).to_dict("records")
            file.write("[" + ",".join("\n" + json.dumps(row) for row in rows) + "\n]\n")
        elif "raw_cell" in frame:
            # A bare carriage return would end the row, and older Pythons do not quote it unasked.
            guarded = frame.assign(raw_cell=frame["raw_cell"].map(_guarded))
            guarded.to_csv(file, index=False, quoting=csv.QUOTE_NONNUMERIC)
        else:
            frame.to_csv(file, index=False)


def _parse(path: Path, as_json: bool) -> pd.DataFrame:
    if as_json:
        rows = json.loads(path.read_bytes())
        if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
            raise ValueError("it is not an array of rows")
        return pd.DataFrame(rows)
    with warnings.catch_warnings():
        # pandas only warns that it drops the fields that the header lacks.
        warnings.simplefilter("error", pd.errors.ParserWarning)
        return pd.read_csv(
            path, converters={"raw_cell": str}, float_precision="round_trip", index_col=False, low_memory=False
        )


def _read(path: Path, shown: object, required: Sequence[str], what: str) -> pd.DataFrame:
    as_json = _is_json(path)
    require_readable(path, shown)
    try:
        with naming_the_file("read", shown):
            frame = _parse(path, as_json)
    except UnicodeError as error:
        raise GaugerError(f"cannot read {shown}: it is not UTF-8 text") from error
    except (ValueError, RecursionError, pd.errors.ParserWarning) as error:
        raise GaugerError(f"cannot read {shown}: {str(error).strip()}") from error
    if as_json and not len(frame):
        return pd.DataFrame(columns=list(required))
    frame = frame.rename(columns=str.strip)
    missing = [name for name in required if name not in frame]
    if len(missing) == len(required) and not as_json:
        raise GaugerError(f"{shown} is not {what}: its first line must be the columns {', '.join(required)}, by commas")
    if missing:
        raise GaugerError(f"{shown} is not {what}: it has no {', '.join(missing)}")
    # Spreadsheets leave empty rows, and empty columns without a name.
    blank = frame.isna() | (frame == "")
    spare = [name for name in frame if str(name).startswith("Unnamed: ") and blank[name].all()]
    return frame[~blank.all(axis="columns")].drop(columns=spare)


def _make_numbers(frame: pd.DataFrame, shown: object, column: str, *, needed: bool, whole: bool = False) -> None:
    values = frame[column]
    numbers = pd.to_numeric(values.astype(str) if values.dtype.kind not in "iuf" else values, errors="coerce")
    wrong = ~(numbers.abs() < math.inf)
    if whole:
        wrong |= (numbers % 1 != 0) | (numbers < 0) | (numbers >= 1e12)
    if not needed:
        wrong &= values.notna()
    if wrong.any():
        row = frame.index[wrong][0]
        found = "empty" if values.isna()[row] else repr(str(values[row])[:40])
        raise GaugerError(f"{shown}, row {row + 1}: {column} is {found}, and must be a {'whole ' * whole}number")
    frame[column] = numbers.astype(("int64" if needed else "Int64") if whole else "float64")


def read_samples(path: Path, shown: object) -> pd.DataFrame:
    """`shown` is the file's name in messages."""
    frame = _read(path, shown, SAMPLE_COLUMNS, "performance data")
    for column in frame.columns:
        if column in SAMPLE_COLUMNS or column == "cell_index" or column.startswith(("cpu_util_", "gpu_")):
            _make_numbers(frame, shown, column, needed=column == "time", whole=column == "cell_index")
    return frame.reset_index(drop=True)


def read_cells(path: Path, shown: object, *, guarded: bool = True) -> pd.DataFrame:
    """`guarded` is false for a file that is known to be JUmPER's, where every apostrophe is the user's."""
    frame = _read(path, shown, CELL_COLUMNS, "a cell history")
    for column in CELL_COLUMNS:
        if column != "raw_cell":
            _make_numbers(frame, shown, column, needed=True, whole=column == "cell_index")
    frame["raw_cell"] = frame["raw_cell"].fillna("").map(str)
    if guarded and not _is_json(path):
        frame["raw_cell"] = frame["raw_cell"].map(_unguarded)
    return frame.reset_index(drop=True)
