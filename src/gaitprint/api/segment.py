"""A clip's passes as masks on disk, with a preview."""

import os
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from gaitprint.core.arrays import Image
from gaitprint.core.errors import InputError, UsageError
from gaitprint.core.footage import Bars, Footage
from gaitprint.core.parallel import parallel_map
from gaitprint.core.progress import tracked
from gaitprint.core.reading import ReadOptions
from gaitprint.core.walk import Walk
from gaitprint.formats.destinations import new_folder
from gaitprint.formats.footage import open_footage
from gaitprint.formats.pictures import write_picture
from gaitprint.formats.video_writer import write_video
from gaitprint.intake.walks import in_every_frame, walks_in
from gaitprint.motion.direction import is_head_on, walking_direction
from gaitprint.motion.period import step_rhythm
from gaitprint.reports.preview import preview_pictures
from gaitprint.segmentation.tracking import NOMINAL_FPS

_FRAMES_FOR_RATE = 300


@dataclass(frozen=True, eq=False)
class SegmentedPass:
    """One pass that `segment` found, and where its masks are.

    Attributes
    ----------
    walk : Walk
        Its silhouettes and times.
    direction : int
        +1 for rightwards and -1 for leftwards. If `head_on`, +1 is towards the camera.
    step_period : float or None
        The time of a step, in seconds, or in frames if the footage has no rate. None without a clear rhythm.
    masks : Path
        A folder of PNG files, named by frame number.
    mask_video : Path or None
        The same masks with their frame rate, if the footage has one.
    """

    walk: Walk
    direction: int
    step_period: float | None
    masks: Path
    mask_video: Path | None

    @property
    def head_on(self) -> bool:
        """Whether the person walks towards the camera or away from it, and not across the view."""
        return is_head_on(self.walk)


@dataclass(frozen=True, eq=False)
class Segmentation:
    """What `segment` wrote.

    Attributes
    ----------
    passes : list of SegmentedPass
        In order of appearance.
    preview : Path
        The footage, with each pass tinted and numbered.
    """

    passes: list[SegmentedPass]
    preview: Path


def segment(
    source: str | os.PathLike[str], out: str | os.PathLike[str], options: ReadOptions | None = None
) -> Segmentation:
    """Find the people in a clip, and write each pass's masks and a preview video.

    Parameters
    ----------
    source : path
        A video, or a folder or archive of frames, from one camera.
    out : path
        A new or empty folder. It gets ``preview.mp4``, and for each pass ``track-01/``, ``track-01.mkv`` and so on.
        Either of those can be read again as a walk.
    options : ReadOptions, optional
        How the footage is read. By default all of it, with the segmenter ``auto``.

    Returns
    -------
    Segmentation
        The passes and their files.

    Raises
    ------
    InputError
        If the footage can't be read or shows no usable walk, or `out` is not empty.
    UsageError
        If `options` has a rig; use `reconstruct` for that.

    See Also
    --------
    read_passes : The same passes, with no files.
    segment_dataset : Many walks at once.

    Notes
    -----
    The preview shows faces, and `forget` doesn't know of these files. Masks don't say that the camera moved, so enrol a
    hand-held clip itself and not its masks.
    """
    if options and options.rig:
        raise UsageError("segment takes one camera's footage; for a rig, use reconstruct")
    folder = new_folder(out)
    with open_footage(source, options) as footage:
        walks, rate = in_every_frame(footage, walks_in(footage, options)), frame_rate(footage)
        frames = tracked(footage.frames(), "Writing the preview", footage.frame_count)
        write_video(folder / "preview.mp4", preview_pictures(frames, walks), rate or NOMINAL_FPS, draft=True)
    passes = list(parallel_map(partial(_write_pass, folder, rate or 1, footage.bars), walks, "Writing masks"))
    return Segmentation(passes, folder / "preview.mp4")


def frame_rate(footage: Footage) -> float | None:
    """Frames a second in the opening seconds, with a stall counted as the frames that it lacks; None if untimed."""
    if not footage.timed:
        return None
    intervals = np.diff([frame.time for frame in islice(footage.frames(), _FRAMES_FOR_RATE)])
    return float(np.maximum(np.round(intervals / np.median(intervals)), 1).sum() / intervals.sum())


def write_masks(folder: Path, walk: Walk, rate: float, bars: Bars) -> None:
    """One PNG file a frame, named by frame number."""
    for number, index in _numbers(walk, rate).items():
        write_picture(folder / f"{number:06}.png", _mask(walk, index, bars))


def _numbers(walk: Walk, rate: float) -> dict[int, int]:
    return {number: index for index, number in enumerate(np.round(walk.times * rate).astype(int).tolist())}


def _mask(walk: Walk, index: int, bars: Bars) -> Image:
    """Of the whole frame, so that it lies on the footage and shares its calibration."""
    return np.pad(walk.silhouettes.mask(index, walk.frame_size) * np.uint8(255), (bars[1::2], bars[::2]))


def _write_pass(folder: Path, rate: float, bars: Bars, walk: Walk) -> SegmentedPass:
    masks = new_folder(folder / f"track-{walk.origin.track:02}")
    write_masks(masks, walk, rate, bars)
    video = masks.with_suffix(".mkv") if walk.timed else None
    if video:
        index_of, blank = _numbers(walk, rate), np.zeros_like(_mask(walk, 0, bars))
        pictures = (
            _mask(walk, index_of[number], bars) if number in index_of else blank
            for number in range(min(index_of), max(index_of) + 1)
        )
        write_video(video, pictures, rate, lossless=True)
    try:
        rhythm = step_rhythm(walk)
        period = rhythm.period if rhythm.clear else None
    except InputError:
        period = None
    return SegmentedPass(walk, walking_direction(walk), period, masks, video)
