"""Samples and cell histories as CSV and JSON files."""

from __future__ import annotations

import csv
import json
import math
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..errors import GaugerError
from .files import replacing, require_readable
from .frames import CELL_COLUMNS, SAMPLE_COLUMNS, pd
from .output import naming_the_file

# A spreadsheet would run text that starts like this. One more apostrophe makes it text, and comes off on reading.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_UNKNOWN = ["", "nan", "NaN", "NA", "N/A", "<NA>", "null"]
# pandas' own parser may miss a number's last bit, and a sample at a cell's very end would then fall outside it.
_READ_AS_TEXT = ("raw_cell", "time", "start_time", "end_time")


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
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        if as_json:
            rows = frame.astype(object).where(frame.notna(), None).to_dict("records")
            file.write("[" + ",".join("\n" + json.dumps(row) for row in rows) + "\n]\n")
        elif "raw_cell" in frame:
            # A bare carriage return would end the row, and older Pythons do not quote it unasked.
            guarded = frame.assign(raw_cell=frame["raw_cell"].map(_guarded))
            guarded.to_csv(file, index=False, quoting=csv.QUOTE_NONNUMERIC)
        else:
            frame.to_csv(file, index=False)


def _require_columns(columns: Iterable[str], required: Sequence[str]) -> None:
    counts = Counter(map(str.strip, columns))
    repeated = [name for name, count in counts.items() if name and count > 1]
    if repeated:
        raise ValueError(f"it has the column {repeated[0]} more than once")
    missing = [name for name in required if name not in counts]
    if missing:
        raise ValueError(f"it has no {', '.join(missing)}")


def _parse_json(path: Path, required: Sequence[str]) -> pd.DataFrame:
    rows = json.loads(path.read_bytes())
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise ValueError("it is not an array of rows")
    frame = pd.DataFrame(rows) if rows else pd.DataFrame(columns=list(required))
    _require_columns(frame.columns, required)
    return frame


def _parse_csv(path: Path, required: Sequence[str]) -> pd.DataFrame:
    header = pd.read_csv(path, header=None, nrows=1, dtype=str).fillna("").iloc[0]
    if not header.str.strip().isin(required).any():
        raise ValueError(f"its first line must name the columns, with commas between them: {','.join(required)}")
    _require_columns(header, required)
    with warnings.catch_warnings():
        # pandas only warns that it drops the fields that the header lacks.
        warnings.simplefilter("error", pd.errors.ParserWarning)
        try:
            return pd.read_csv(
                path,
                dtype=dict.fromkeys(_READ_AS_TEXT, "object"),
                keep_default_na=False,
                na_values={name: _UNKNOWN for name in header if name != "raw_cell"},
                index_col=False,
                low_memory=False,
            )
        except pd.errors.ParserWarning as error:
            raise ValueError("its rows have more fields than its header") from error


def _read(path: Path, shown: object, required: Sequence[str], what: str) -> pd.DataFrame:
    parse = _parse_json if _is_json(path) else _parse_csv
    require_readable(path, shown)
    try:
        with naming_the_file("read", shown):
            frame = parse(path, required).rename(columns=str.strip)
    except UnicodeError as error:
        raise GaugerError(f"cannot read {shown}: it is not UTF-8 text") from error
    except (json.JSONDecodeError, RecursionError) as error:
        raise GaugerError(f"{shown} is not JSON: {error}") from error
    except ValueError as error:
        raise GaugerError(f"cannot read {shown} as {what}: {str(error).strip()}") from error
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
    frame[column] = numbers.astype("int64" if needed else "Int64") if whole else values.astype("float64")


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
