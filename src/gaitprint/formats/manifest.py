"""walks.csv: a list of walks, with who made each and how."""

import os
import re
import unicodedata
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, field_validator, model_validator

from gaitprint.core.errors import InputError
from gaitprint.core.names import visible_name
from gaitprint.core.reading import ReadOptions
from gaitprint.formats.tables import read_table
from gaitprint.formats.text import misspelt

MOST_BYTES = 128 << 20
_FAULTS_SHOWN = 50


class ManifestRow(BaseModel):
    """One walk. Labels that were not given are empty, and all text is in Unicode's NFC form.

    Attributes
    ----------
    path : Path
        Where the footage is, with the manifest's folder in front if it was relative.
    name : str
        That path as it was written.
    stream : int or None
        Which of the file's video streams, from 1.
    recording : str
        Rows that share one are never matched with each other.
    background : Path or None
        An empty shot of its scene, placed like `path`.
    other : dict[str, str]
        Further columns, by which protocols can select and results can be grouped.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    path: Path
    subject: str
    name: str = ""
    role: Literal["gallery", "probe", ""] = ""
    condition: str = ""
    day: str = ""
    camera: str = ""
    sex: str = ""
    fps: float | None = Field(None, gt=0)
    start_s: float | None = Field(None, ge=0)
    end_s: float | None = Field(None, gt=0)
    stream: int | None = Field(None, ge=1)
    recording: str = ""
    background: Path | None = None
    other: dict[str, str] = {}

    def label(self, column: str) -> str:
        """The text in any column; empty if there is none."""
        return str(getattr(self, column)) if column in _LABELS else self.other.get(column, "")

    def read_options(self, options: ReadOptions) -> ReadOptions:
        """`options`, with this row's rate, part and stream in place of theirs, and its background if they have none."""
        given: dict[str, Any] = {key: value for key in _NUMBERS if (value := getattr(self, key)) is not None}
        if self.background and not options.background:
            given["background"] = self.background
        return replace(options, **given) if given else options

    @field_validator("subject")
    @classmethod
    def _as_shown(cls, text: str) -> str:
        if not (shown := visible_name(text)):
            raise ValueError("it shows nothing")
        return shown

    @field_validator("role", "sex", mode="before")
    @classmethod
    def _in_lower_case(cls, text: str) -> str:
        return text.lower()

    @field_validator("fps", "start_s", "end_s", mode="before")
    @classmethod
    def _with_decimal_point(cls, value: object, info: ValidationInfo) -> object:
        if not isinstance(value, str):
            return value
        if info.context == "," and re.fullmatch(r"[1-9]\d{0,2},\d{3}", value):
            raise ValueError("the comma may mark thousands or decimals, so write a point or nothing")
        return value.replace(",", ".") if re.fullmatch(r"\d*,\d+", value) else value

    @model_validator(mode="after")
    def _ends_after_start(self) -> Self:
        if self.end_s is not None and self.end_s <= (self.start_s or 0):
            raise ValueError("end_s is not after start_s")
        return self


_TIMING = ("fps", "start_s", "end_s")
_NUMBERS = (*_TIMING, "stream")
_LABELS = ("subject", "role", "condition", "day", "camera", "sex", "recording")


def read_manifest(path: str | os.PathLike[str], *, named: bool = True) -> list[ManifestRow]:
    """The rows of a walks.csv in UTF-8. One error names every bad row; whether the footage exists is not checked.

    Unless the people must be `named`, a row without a subject is a person of its own.
    """
    path = Path(path)
    needed = ["path", "subject"] if named else ["path"]
    table = read_table(path, set(needed).issubset, " and ".join(needed), MOST_BYTES)
    columns = [re.sub(r"_?[(\[]s[)\]]$", "_s", column) for column in table.columns]
    if slips := misspelt(columns, (*_LABELS, *_TIMING, "background")):
        cause = ", ".join(f"the column {given} looks like {meant}" for given, meant in slips.items())
        raise InputError(path, cause, "spell it so, or give it a quite different name")
    rows, faults = [], []
    for line, cells in table.records():
        try:
            rows.append(
                _row(columns, cells, path.parent, table.delimiter, {} if named else {"subject": f"line {line}"})
            )
        except ValidationError as error:
            faults.append(f"line {line}: " + ", ".join(map(_fault, error.errors())))
        except ValueError as error:
            faults.append(f"line {line}: {error}")
    if faults:
        more = [f"and {len(faults) - _FAULTS_SHOWN} more"] if len(faults) > _FAULTS_SHOWN else []
        raise InputError(path, "; ".join(faults[:_FAULTS_SHOWN] + more), "mend or remove those rows")
    if not rows:
        raise InputError(path, "no walk is listed under the header", "add a row for each walk")
    _require_distinct_subjects(rows, path)
    return rows


def _require_distinct_subjects(rows: list[ManifestRow], path: Path) -> None:
    """A spreadsheet capitalises some cells, and turns 007 into 7 in those that it takes for numbers."""
    spellings: dict[str, str] = {}
    for subject in dict.fromkeys(row.subject for row in rows):
        if (first := spellings.setdefault(subject.casefold().lstrip("0"), subject)) != subject:
            cause = f"the subjects {first!r} and {subject!r} may be one person or two"
            raise InputError(path, cause, "spell them the same, or quite differently")


def _row(columns: list[str], cells: list[str], folder: Path, delimiter: str, unsaid: dict[str, str]) -> ManifestRow:
    if any(cells[len(columns) :]):
        raise ValueError(f"it has {len(cells)} cells under a header of {len(columns)}")
    given = {column: cell for column, cell in zip(columns, cells, strict=False) if column and cell}
    if any("\n" in given.get(column, "") for column in ("path", *_LABELS)):
        raise ValueError("a cell runs over several lines, so a quote is probably not closed")
    if hidden := [column for column in ("path", *_LABELS) if re.search("[\x00-\x1f]", given.get(column, ""))]:
        raise ValueError(f"{hidden[0]} holds a control character: {given[hidden[0]]!r}")
    name = given.pop("path", "")
    given = {column: unicodedata.normalize("NFC", cell) for column, cell in given.items()}
    known = {column: given.pop(column) for column in (*_LABELS, *_NUMBERS) if column in given}
    written = {"path": name, "background": given.get("background")}
    place = {column: _locate(folder, text) for column, text in written.items() if text}
    return ManifestRow.model_validate({**unsaid, **place, **known, "name": name, "other": given}, context=delimiter)


def _locate(folder: Path, name: str) -> Path:
    """File systems differ in how they store accents, and Windows writes backslashes."""
    name = name.replace("\\", "/")
    # Windows would log in to the computer that a path such as //host/share names.
    elsewhere = name.startswith("//") and PureWindowsPath(name).drive.lower() != folder.absolute().drive.lower()
    if elsewhere or re.match(r"[\w+.-]{2,}://", name):
        raise ValueError("it names a network address, which is never opened, so copy the footage or mount its share")
    if name.isascii():
        return folder / name
    spellings = [folder / name, *(folder / unicodedata.normalize(form, name) for form in ("NFC", "NFD"))]
    return next(filter(Path.exists, spellings), spellings[0])


def _fault(fault: Any) -> str:
    if fault["type"] == "missing":
        return f"{fault['loc'][0]} is empty"
    cause = fault["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    return f"{fault['loc'][0]} is {fault['input']!r} but {cause}" if fault["loc"] else str(cause)
