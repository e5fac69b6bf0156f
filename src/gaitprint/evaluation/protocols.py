"""Protocols: which walks are probes, and which gallery each meets. They are TOML files; see docs/evaluation.md."""

import logging
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Literal, Self

from natsort import natsorted
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from gaitprint.core.errors import InputError, UsageError
from gaitprint.formats.datasets.dataset import Dataset
from gaitprint.formats.manifest import ManifestRow
from gaitprint.formats.tables import column_name
from gaitprint.formats.toml import read_record

log = logging.getLogger(__name__)

Unit = Literal["person", "walk"]
Text = Annotated[str, AfterValidator(lambda text: unicodedata.normalize("NFC", text))]
Column = Annotated[str, AfterValidator(column_name)]
Selection = dict[Column, Annotated[list[Text], BeforeValidator(lambda one: one if type(one) is list else [one])]]
"""For each column, the values that a row may have there: text, with * ? [] as in file names, or `075..124`."""

_STANDARD = Path(__file__).with_name("standard_protocols")
_REMEDY = "see the protocols in docs/evaluation.md"
# Leaving one out fits a gallery for every walk, so its time grows with the square of their number.
_MOST_LEFT_OUT_BY_DEFAULT = 500


class Test(BaseModel):
    """Probes and their gallery. No probe ever meets itself, its duplicates or its own recording.

    Attributes
    ----------
    condition : Text
        What its results are called; `{column}` stands for a probe's value there.
    same, different : Column
        A column in which the gallery has, or does not have, the probe's value.
    across : Column
        A column with a gallery for each of its values. Results average over the pairs of unequal values.
    folds : int or None
        Into how many parts each person's recordings are dealt; each part meets the others.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    condition: Text = "{condition}"
    gallery: Selection = {}
    probes: Selection = {}
    same: Column = ""
    different: Column = ""
    across: Column = ""
    folds: int | None = Field(None, ge=2, le=9999)

    @model_validator(mode="after")
    def _has_one_rule(self) -> Self:
        if sum(map(bool, (self.same, self.different, self.across, self.folds))) > 1:
            raise ValueError("a test takes only one of same, different, across and folds")
        return self

    def condition_of(self, row: ManifestRow) -> str:
        return re.sub(r"\{(\w+)\}", lambda column: row.label(column_name(column[1])), self.condition) or "all"


class Protocol(BaseModel):
    """Which walks of a data set are the gallery, and which are probes.

    It has the keys of a protocol's TOML file, which :doc:`/docs/evaluation` describes. No probe ever meets itself, its
    duplicates or its own recording.

    Attributes
    ----------
    name, description : str
        For the report.
    rank_by : {"person", "walk"}
        Whether the gallery's people or its walks are ranked. By default people.
    only : dict of {str: list of str}
        By column, the values of the rows that take part. By default all do.
    tests : list
        One or more, each given as a dict with the keys of a ``[[test]]`` table.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", populate_by_name=True)

    name: str = "custom"
    description: str = ""
    rank_by: Annotated[Unit, BeforeValidator(lambda unit: str(unit).lower())] = "person"
    only: Selection = {}
    tests: list[Test] = Field(alias="test", min_length=1)


@dataclass(frozen=True, eq=False)
class Split:
    """One gallery and its probes. Under `test.across`, `value` is what the gallery has in that column."""

    test: Test
    gallery: Sequence[ManifestRow]
    probes: Sequence[ManifestRow]
    value: str = ""


def protocol_names() -> list[str]:
    return sorted(file.stem for file in _STANDARD.glob("*.toml"))


def get_protocol(protocol: str | os.PathLike[str] | Protocol) -> Protocol:
    """A standard protocol by name, `5-fold` for any number, or a TOML file."""
    if isinstance(protocol, Protocol):
        return protocol
    name = os.fspath(protocol)
    if folds := re.fullmatch(r"([2-9]|[1-9]\d{1,3})-fold", name):
        return get_protocol("k-fold").model_copy(update={"name": name, "tests": [Test(folds=int(folds[1]))]})
    path = _STANDARD / f"{name}.toml" if name in protocol_names() else Path(name)
    if not (path.is_file() or name.lower().endswith(".toml")):
        raise UsageError(f"there is no protocol {name!r}; give a TOML file or one of {', '.join(protocol_names())}")
    found = read_record(path, Protocol, _REMEDY)
    return found if "name" in found.model_fields_set else found.model_copy(update={"name": name})


def default_protocol(dataset: Dataset) -> Protocol:
    """A published set's own, else the given roles, else every walk against the others."""
    if dataset.layout in protocol_names():
        return get_protocol(dataset.layout)
    if any(row.role for row in dataset.rows):
        return get_protocol("roles")
    return get_protocol("any-day" if len(dataset.rows) <= _MOST_LEFT_OUT_BY_DEFAULT else "k-fold")


def split_dataset(dataset: Dataset, protocol: Protocol) -> list[Split]:
    """Every test's splits. A test that the data can't serve is an error, unless another test can be served."""
    splits, faults = [], []
    for test in protocol.tests:
        try:
            splits += _splits(_selected(dataset.rows, protocol.only, "walk"), test)
        except LookupError as fault:
            faults.append(str(fault))
    if not splits:
        remedy = f"choose another with --protocol ({', '.join(protocol_names())}, or a file)"
        raise InputError(dataset.name, f"this can't serve the protocol {protocol.name}: {faults[0]}", remedy)
    for fault_text in faults:
        log.warning("left out a test of the protocol %s: %s", protocol.name, fault_text)
    return splits


def _splits(rows: Sequence[ManifestRow], test: Test) -> list[Split]:
    gallery, probes = _selected(rows, test.gallery, "gallery walk"), _selected(rows, test.probes, "probe")
    column = test.same or test.different or test.across
    if column and (blank := next((row for row in (*gallery, *probes) if not row.label(column)), None)):
        raise LookupError(f"it needs a {column} for every walk, and {blank.name} has none")
    splits = [split for split in _divided(gallery, probes, test) if split.gallery and split.probes]
    if not any(len({row.subject for row in split.gallery}) > 1 for split in splits):
        raise LookupError(f"no probe has a gallery of two or more people{f' when split by {column}' if column else ''}")
    return splits


def _divided(gallery: list[ManifestRow], probes: list[ManifestRow], test: Test) -> Iterator[Split]:
    if test.across:
        for value in natsorted({row.label(test.across) for row in gallery}):
            yield Split(test, [row for row in gallery if row.label(test.across) == value], probes, value)
    elif column := test.same or test.different:
        for value in natsorted({row.label(column) for row in probes}):
            met = [row for row in gallery if (row.label(column) == value) == bool(test.same)]
            yield Split(test, met, [row for row in probes if row.label(column) == value])
    elif test.folds:
        turns: dict[str, dict[str | int, int]] = defaultdict(dict)
        for row in (*probes, *gallery):
            turns[row.subject].setdefault(row.recording or id(row), len(turns[row.subject]) % test.folds)
        for fold in range(test.folds):
            held = {id(row) for row in (*probes, *gallery) if turns[row.subject][row.recording or id(row)] == fold}
            yield Split(test, [r for r in gallery if id(r) not in held], [r for r in probes if id(r) in held])
    else:
        yield Split(test, gallery, probes)


def _selected(rows: Sequence[ManifestRow], selection: Selection, what: str) -> list[ManifestRow]:
    for column, patterns in selection.items():
        values = {row.label(column) for row in rows}
        wanted = {value for value in values if any(_matches(value, pattern) for pattern in patterns)}
        rows = [row for row in rows if row.label(column) in wanted]
        if not rows:
            raise LookupError(f"no {what} has the {column} {' or '.join(map(repr, patterns))}")
    return list(rows)


def _matches(value: str, pattern: str) -> bool:
    if span := re.fullmatch(r"(\d+)\.\.(\d+)", pattern):
        return value.isdecimal() and int(span[1]) <= int(value) <= int(span[2])
    return value == pattern or fnmatchcase(value, pattern)
