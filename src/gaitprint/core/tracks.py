"""What a segmenter must provide: each person's masks, frame after frame."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import ClassVar, NamedTuple

import numpy as np

from gaitprint.core.arrays import Floats
from gaitprint.core.errors import InputError
from gaitprint.core.footage import Footage
from gaitprint.core.runs import Runs, Silhouettes, draw_runs, mask_runs

# A rig's cameras stand about this many heights of a person away, which turns a change of size into a distance.
_DISTANCE_HEIGHTS = 2.5
# Shifting one's weight or taking a step stays within the first, and a walker goes at least so many times as far.
_STANDING_HEIGHTS, _FURTHER_TIMES = 0.5, 2.5
_PLACE_QUANTILES = (0.05, 0.95)  # Not the extremes, which one bad mask would set.
_MOVING_TIME_SHARE = 1 / 3  # A camera that was only knocked moves for less of a pass.


class Detection(NamedTuple):
    """One person in one frame.

    Parameters
    ----------
    time : float
        That of the `Frame`.
    runs : (N, 3) ndarray of int16
        Their mask, which is not empty. ``Silhouettes.from_masks([mask]).runs`` makes it.
    frame_size : (int, int)
        The frame's width and height, in pixels.
    keypoints : (33, 4) ndarray, optional
        Their joints, as in one frame of a `Walk`.
    """

    time: float
    runs: Runs
    frame_size: tuple[int, int]
    keypoints: Floats | None = None


@dataclass(frozen=True, eq=False)
class Track:
    """One person as a `Segmenter` followed them.

    Parameters
    ----------
    detections : list of Detection
        In the order of time.
    merged_times : list of float, optional
        The frames that have no detection because the person overlapped someone else.
    camera_moves : list of (float, float), optional
        The spans of time, as (since, until), in which the camera panned, zoomed or travelled.
    is_person : bool or None, default True
        None for something that only differs from the background, and is still to be judged by its shape.
    foreground_share : float, default 1.0
        The share of all the foreground of its frames that belongs to this track.
    """

    detections: Sequence[Detection]
    merged_times: Sequence[float] = ()
    camera_moves: Sequence[tuple[float, float]] = ()
    is_person: bool | None = True
    foreground_share: float = 1.0

    @property
    def masks(self) -> Silhouettes:
        """The detections' masks, as `Silhouettes`."""
        return Silhouettes.from_runs([one.runs for one in self.detections])


class UnreadError(InputError):
    """Raised after the last track, if there may be people that this segmenter can't see. Its tracks still count."""


class Segmenter(ABC):
    """The base of everything that finds and follows people in footage.

    Subclass it if you have a tracker of your own, and implement `tracks`. Pass an instance in `ReadOptions`, or list
    the class under the entry point ``gaitprint.segmenters``. It is then made with no arguments.

    See Also
    --------
    Detector : Less to write, if you have only masks for single pictures.
    """

    version: ClassVar[int] = 1
    """Raise it when the masks change, so that cached ones are made again."""

    @property
    def name(self) -> str:
        """The name that each pass records, so that a probe can be read as its gallery was. By default the class's."""
        return type(self).__name__

    def __str__(self) -> str:
        return self.name

    @abstractmethod
    def tracks(self, footage: Footage) -> Iterator[Track]:
        """Find and follow the people.

        Parameters
        ----------
        footage : Footage
            It may be a live stream, so go through its frames only once.

        Returns
        -------
        iterator of Track
            Each track, as soon as it has ended.
        """

    def foreground(self, footage: Footage) -> Iterator[tuple[float, Runs]]:
        """Give the masks that a rig's hulls are carved from. By default they are made from `tracks`.

        Parameters
        ----------
        footage : Footage
            That of one of the rig's cameras.

        Returns
        -------
        iterator of (float, ndarray)
            The time of every frame, and the runs of one mask of everyone in it but bystanders.
        """
        return merged_foreground(footage, without_bystanders(list(self.tracks(footage))))


def extent_heights(masks: Silhouettes) -> float:
    """How far apart a person's places lie, in heights of the person. Coming nearer counts too."""
    boxes = masks.boxes
    # A step changes the area of a mask less than its height.
    heights, sizes = masks.heights_px, np.sqrt(masks.cell_counts)
    places = np.column_stack(
        [(boxes[:, :2] + boxes[:, 2:]) / 2 / np.median(heights), _DISTANCE_HEIGHTS * np.log(sizes)]
    )
    return float(np.linalg.norm(np.ptp(np.quantile(places, _PLACE_QUANTILES, axis=0), axis=0)))


def without_bystanders(tracks: Sequence[Track]) -> list[Track]:
    """Without those who keep to their place while someone else goes much further."""
    travels = np.array([extent_heights(track.masks) for track in tracks])
    starts, ends = (np.array([track.detections[end].time for track in tracks]) for end in (0, -1))
    together = (starts[:, None] < ends) & (starts < ends[:, None])
    overtaken = (together & (travels > _FURTHER_TIMES * travels[:, None])).any(axis=1)
    return list(compress(tracks, ~overtaken | (travels > _STANDING_HEIGHTS)))


def merged_foreground(footage: Footage, tracks: Sequence[Track]) -> Iterator[tuple[float, Runs]]:
    """`Segmenter.foreground` from tracks that were found already."""
    shown = defaultdict(list)
    for track in tracks:
        for detection in track.detections:
            shown[detection.time].append(detection.runs)
    for frame in footage.frames():
        runs = np.concatenate([np.empty((0, 3), np.int16), *shown[frame.time]])
        yield frame.time, mask_runs(draw_runs(runs, frame.size)) if len(shown[frame.time]) > 1 else runs


def moves_during(spans: Sequence[tuple[float, float]], start: float, end: float) -> bool:
    """Whether spans as in `Track.camera_moves` cover over a third of this time."""
    moving = sum(max(min(until, end) - max(since, start), 0) for since, until in spans)
    return bool(moving > _MOVING_TIME_SHARE * (end - start))
