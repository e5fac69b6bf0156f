"""A whole data set as masks: for gaitprint, or in the layout that OpenGait reads."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from pathlib import Path

from gaitprint.api.segment import frame_rate, write_masks
from gaitprint.core.errors import InputError, UsageError
from gaitprint.core.parallel import try_each
from gaitprint.core.reading import ReadOptions
from gaitprint.features.normalisation import opengait_frames
from gaitprint.formats.archives import is_archive
from gaitprint.formats.datasets.dataset import Dataset, open_dataset
from gaitprint.formats.datasets.opengait import write_stack
from gaitprint.formats.destinations import file_name, new_folder
from gaitprint.formats.footage import open_footage
from gaitprint.formats.manifest import ManifestRow
from gaitprint.intake.sources import read_one_person
from gaitprint.intake.walks import in_every_frame, walks_in
from gaitprint.reports.files import write_csv

_LABELS = ("subject", "role", "condition", "day", "camera", "sex", "recording")


@dataclass(frozen=True)
class SegmentedWalk:
    """One walk that `segment_dataset` wrote.

    Attributes
    ----------
    walk : str
        As the data set names it.
    subject : str
        Who walks.
    segmenter : str
        What made the masks of its longest pass.
    passes : int
        How many passes were found.
    frames : int
        The masks in all of them.
    fps : float or None
        Frames a second, if the footage has a rate.
    paths : list of Path
        Its folder of masks or, for OpenGait, a file for each pass.
    """

    walk: str
    subject: str
    segmenter: str
    passes: int
    frames: int
    fps: float | None
    paths: list[Path]


def is_dataset(source: str | os.PathLike[str]) -> bool:
    """Whether this is a walks.csv, or a folder or archive of many walks rather than of one walk's frames."""
    path = Path(source)
    if path.suffix.lower() == ".csv" or (path / "walks.csv").is_file():
        return True
    if not path.is_dir() and not is_archive(path):
        return False
    try:
        with open_footage(path):
            return False
    except InputError as as_one_walk:
        try:
            with open_dataset(path):
                return True
        except InputError:
            raise as_one_walk from None


def segment_dataset(
    dataset: str | os.PathLike[str],
    out: str | os.PathLike[str],
    options: ReadOptions | None = None,
    *,
    opengait: bool = False,
) -> Iterator[SegmentedWalk | InputError]:
    """Write the masks of every walk of a data set, on every core.

    Nothing happens until you iterate over the result, and the walks.csv is written last.

    Parameters
    ----------
    dataset : path
        A walks.csv, or a folder or archive in a known layout.
    out : path
        A new or empty folder. It gets ``subject/walk/000001.png`` and so on, and a walks.csv with the same labels.
    options : ReadOptions, optional
        How every walk is read.
    opengait : bool, default False
        Write ``subject/walk/view/view.pkl`` instead, with a sequence of 64x64 silhouettes for each pass.

    Yields
    ------
    SegmentedWalk or InputError
        One for each walk, in order. A walk that is unusable or shows several people at once gives its error, and the
        rest go on.

    Raises
    ------
    InputError
        If the data set can't be listed, or `out` is not empty.
    UsageError
        If `options` has a rig or a track.
    """
    options = options or ReadOptions()
    if options.rig or options.track:
        raise UsageError("a data set is segmented camera by camera and whole, so --rig and --track don't apply")
    with open_dataset(dataset) as listed:
        folder, done = new_folder(out), []
        jobs = list(zip(listed.rows, _places(listed.rows, folder, opengait=opengait), strict=True))
        outcomes = try_each(partial(_segment, listed, options, opengait), jobs, "Segmenting")
        for row, outcome in zip(listed.rows, outcomes, strict=True):
            done += [] if isinstance(outcome, InputError) else [(row, outcome)]
            yield outcome
    if done and not opengait:
        _write_manifest(folder, done)


def _places(rows: Sequence[ManifestRow], folder: Path, *, opengait: bool) -> Iterator[Path]:
    """A folder of its own for each subject and each walk, even where names differ only in case or odd letters."""
    taken, subjects = set[str](), dict[str, Path]()

    def free(parent: Path, name: str, last: str = "") -> Path:
        names = (file_name(name) + (f"_{number}" if number > 1 else "") for number in count(1))
        path = next(path for one in names if str(path := parent / one / last).casefold() not in taken)
        taken.add(str(path).casefold())
        return path

    for row in rows:
        if row.subject not in subjects:
            subjects[row.subject] = free(folder, row.subject)
        walk, view = row.label("walk") or row.condition or row.path.stem, row.label("view") or row.camera
        if opengait:
            yield free(subjects[row.subject], walk, file_name(view or "000"))
        else:
            yield free(subjects[row.subject], walk if view in walk else f"{walk}-{view}")


def _segment(dataset: Dataset, options: ReadOptions, opengait: bool, job: tuple[ManifestRow, Path]) -> SegmentedWalk:
    row, place = job
    options = row.read_options(replace(options, fps=options.fps or dataset.fps))
    options = replace(options, background=options.background and dataset.tree.real(options.background))
    try:
        with open_footage(dataset.tree.real(row.path), options) as footage:
            walks = walks_in(footage, options)
            read_one_person(walks)
            walks, rate = in_every_frame(footage, walks), frame_rate(footage)
    except InputError as error:
        raise InputError(row.name, error.cause, error.remedy) from None
    if opengait:
        endings = [f"-pass{number}" for number in range(1, len(walks) + 1)] if len(walks) > 1 else [""]
        paths = [Path(f"{place.parent}{ending}", place.name, f"{place.name}.pkl") for ending in endings]
        for walk, path in zip(walks, paths, strict=True):
            write_stack(path, opengait_frames(walk.silhouettes))
    else:
        paths = [new_folder(place)]
        for walk in walks:
            write_masks(place, walk, rate or 1, footage.bars)
    segmenter = max(walks, key=len).segmenter
    return SegmentedWalk(row.name, row.subject, segmenter, len(walks), sum(map(len, walks)), rate, paths)


def _write_manifest(folder: Path, done: Sequence[tuple[ManifestRow, SegmentedWalk]]) -> None:
    columns = [*_LABELS, *sorted({column for row, _ in done for column in row.other})]
    rows = (
        [f"./{made.paths[0].relative_to(folder).as_posix()}", made.fps or "", *map(row.label, columns)]
        for row, made in done
    )
    write_csv(folder / "walks.csv", ["path", "fps", *columns], rows)
