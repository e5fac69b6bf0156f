"""Opening one camera's footage: a video, a picture, or a folder or archive of pictures."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from gaitprint.core.errors import InputError
from gaitprint.core.footage import Bars, Footage, Levels
from gaitprint.core.reading import ReadOptions
from gaitprint.formats.archives import is_archive, unpacked
from gaitprint.formats.bars import without_bars
from gaitprint.formats.datasets.modalities import best_silhouettes
from gaitprint.formats.datasets.opengait import Stack, is_stack
from gaitprint.formats.pictures import Pictures, is_picture, visible_entries
from gaitprint.formats.stream import is_address, public_name
from gaitprint.formats.video import Video

_DEEPEST_NESTING = 8
_MOST_FRAMES = 200_000


@contextmanager
def open_footage(
    source: str | os.PathLike[str],
    options: ReadOptions | None = None,
    *,
    whole_frames: bool = False,
    like: Footage | None = None,
) -> Iterator[Footage]:
    """Open a video, or a folder or archive of frames, for a ``with`` block.

    Parameters
    ----------
    source : path
        The footage.
    options : ReadOptions, optional
        Its rate, its part and its video stream.
    whole_frames : bool, default False
        Keep black bars, as a calibration is of whole frames.
    like : Footage, optional
        For an empty shot, the footage that it goes with, as which it is cut and scaled.

    Yields
    ------
    Footage
        Upright frames with square pixels.

    Raises
    ------
    InputError
        If it can't be read, or a part is asked for in seconds of frames that have no rate.
    """
    path, name, options = Path(source), os.fspath(source), options or ReadOptions()
    _check_path(name)
    try:
        with unpacked(path, _MOST_FRAMES) if is_archive(path) else nullcontext(path) as content:
            footage = _footage(content, name, options, like.levels if like else None)
            if not footage.timed and (options.start_s or options.end_s):
                raise InputError(name, "these frames have no rate, so seconds mean nothing", "give --fps")
            yield footage if whole_frames or isinstance(footage, Stack) else without_bars(footage, _bars(footage, like))
    except PermissionError as error:
        raise InputError(name, f"{error.filename} is not accessible", "check its permissions") from None


def _bars(shot: Footage, like: Footage | None) -> Bars | None:
    if like is None:
        return None
    left, top, right, bottom = like.bars
    return like.bars if shot.size == (left + like.size[0] + right, top + like.size[1] + bottom) else None


def _check_path(name: str) -> None:
    if is_address(name):
        raise InputError(public_name(name), "this is a stream's address", "read it with `identify --follow`")
    try:
        status = os.stat(name)  # noqa: PTH116 (pathlib takes an empty name for the working folder)
    except PermissionError:
        raise InputError(name, "this is not accessible", "check its permissions") from None
    except (OSError, ValueError):
        raise InputError(name, "there is no such file or folder", "check the path") from None
    if stat.S_ISDIR(status.st_mode):
        return
    if not stat.S_ISREG(status.st_mode):
        raise InputError(name, "this is a device or a pipe", "save the footage as a file")
    if status.st_size == 0:
        raise InputError(name, "this file is empty", "copy or record it again")


def _footage(path: Path, name: str, options: ReadOptions, levels: Levels | None) -> Footage:
    if is_stack(path):
        return Stack(path, name, options)
    if not path.is_dir():
        return Pictures([path], name, options, (), levels) if is_picture(path) else Video(path, name, options, levels)
    for _ in range(_DEEPEST_NESTING):
        entries = visible_entries(path)
        if pictures := [entry for entry in entries if is_picture(entry) and entry.is_file()]:
            return Pictures(pictures, name, options, path.iterdir(), levels)
        stacks = [entry.name for entry in entries if is_stack(entry)]
        if stack := stacks[0] if len(stacks) == 1 else best_silhouettes(stacks):
            return Stack(path / stack, name, options)
        folders = [entry for entry in entries if entry.is_dir()]
        folders = [path / best] if (best := best_silhouettes([folder.name for folder in folders])) else folders
        if len(folders) != 1:
            break
        path = folders[0]
    remedy = "give one video or one folder of frames; with --rig, one of those for each camera, named after it"
    raise InputError(name, "this folder holds no pictures", remedy)
