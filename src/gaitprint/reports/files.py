"""Writing pages, plots and spreadsheets. A file is replaced only if gaitprint wrote it, and only by a whole one."""

import csv
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from gaitprint.core.errors import InputError, UsageError
from gaitprint.formats.destinations import writing

_OUR_OWN = re.compile(
    rb'<meta name="generator" content="gaitprint|<dc:title>gaitprint</dc:title>'
    rb'|^\xef\xbb\xbf("method","condition","probe",|"study","table",)'
)


@dataclass(frozen=True)
class Outputs:
    """Where `evaluate` or `study` is to write its files.

    An existing file is replaced only if gaitprint wrote it.

    Parameters
    ----------
    report : Path, optional
        A self-contained HTML page.
    csv : Path, optional
        A CSV file of an evaluation's scores, or of a study's tables.
    plots : Path, optional
        A folder for an SVG file of each plot.
    """

    report: Path | None = None
    csv: Path | None = None
    plots: Path | None = None

    def check(self) -> None:
        """Refuse now what would fail after all the work. `evaluate` and `study` call this first.

        Raises
        ------
        InputError
            If an output can't be written, or would replace a file that gaitprint did not write.
        UsageError
            If two outputs have one path.
        """
        paths = [Path(path).resolve() for path in (self.report, self.csv, self.plots) if path]
        if len(set(paths)) < len(paths):
            raise UsageError("each output needs a path of its own")
        for path in filter(None, (self.report, self.csv)):
            require_replaceable(path)
        if self.plots and Path(self.plots).is_file():
            raise InputError(self.plots, "this is a file, and plots go into a folder", "give another path")


def require_replaceable(path: str | os.PathLike[str]) -> None:
    path = Path(path)
    if path.is_file():
        with path.open("rb") as file:
            start = file.read(2048)
        if not start or _OUR_OWN.search(start):
            return
    if path.exists():
        raise InputError(path, "this exists, and gaitprint did not write it as a report", "give another name")
    folder = next(folder for folder in path.absolute().parents if folder.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise InputError(path, f"nothing can be written in {folder}", "give another path")


def write_text(path: str | os.PathLike[str], text: str) -> None:
    """Write a page or a plot, readable by its owner alone."""
    with _replacing(Path(path), "utf-8") as file:
        file.write(text)


def write_plots(folder: Path, plots: Mapping[str, str]) -> None:
    """Write SVG texts, each in a numbered file that is named after its title."""
    for number, (title, svg) in enumerate(plots.items(), 1):
        name = re.sub(r"\W+", "-", title.lower())[:60].strip("-")
        write_text(Path(folder) / f"{number:02}-{name}.svg", svg)


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Text that a spreadsheet would take for a formula gets an apostrophe in front."""
    with _replacing(Path(path), "utf-8-sig") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(map(_inert, columns))
        writer.writerows(map(_inert, row) for row in rows)


def _inert(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell


@contextmanager
def _replacing(path: Path, encoding: str) -> Iterator[TextIO]:
    require_replaceable(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with (
        writing(path, private=True) as partial,
        partial.open("w", encoding=encoding, errors="replace", newline="") as file,
    ):
        yield file
