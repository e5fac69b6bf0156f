"""What was measured of one person's pass: silhouettes from one camera, or hulls from a rig."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from gaitprint.core.arrays import Floats
from gaitprint.core.camera import Camera, Rig
from gaitprint.core.runs import Hulls, Silhouettes


@dataclass(frozen=True)
class Origin:
    """Where a pass came from.

    Parameters
    ----------
    name : str
        The footage, as it was named.
    sha256 : str, optional
        The hash of its content, by which it is known again.
    track : int, default 1
        Which pass in it, counted from 1.
    camera_hashes : tuple of str, optional
        For a rig, the SHA-256 of each camera's footage. They are not packed with the walk.
    """

    name: str
    sha256: str = ""
    track: int = 1
    camera_hashes: tuple[str, ...] = field(default=(), compare=False, repr=False)


@dataclass(frozen=True)
class Corrections:
    """Your own key frames for a walk, which override those that would be detected.

    Parameters
    ----------
    mid_stance_times : tuple of float, optional
        When one foot passes the other, on the walk's own clock.
    left_foot_passes_first : bool, optional
        Whether the left foot is the one in the air at the first of them.
    """

    mid_stance_times: tuple[float, ...] = ()
    left_foot_passes_first: bool | None = None


@dataclass(frozen=True, eq=False)
class Walk:
    """One pass of one person through one camera's view, as silhouettes.

    `read_passes` makes them from footage. ``len(walk)`` is the number of frames, which are upright and have square
    pixels.

    Parameters
    ----------
    silhouettes : Silhouettes
        A mask for each frame. None is empty.
    times : (frames,) ndarray
        They rise, and have gaps where frames were left out.
    timed : bool
        Whether the times are seconds from the start of the footage. If not, they are frame numbers.
    frame_size : (int, int)
        The width and height of the frames, in pixels.
    origin : Origin
        The footage and the track.
    camera : Camera, optional
        The calibration, for frames of that size.
    frames_left_out : dict of {str: int}, optional
        How many frames were left out for each cause, such as "clipped".
    corrections : Corrections, optional
        Key frames in place of those detected.
    segmenter : str, optional
        What made the silhouettes: "masks" if the footage was masks already, and empty if that was not recorded.
    keypoints : (frames, 33, 4) ndarray, optional
        The joints in BlazePose's order, where the segmenter gives them: x and y in pixels, the depth behind the hips in
        the same pixels, and the visibility from 0 to 1. NaN is not found.
    camera_moves : bool, default False
        If True, travel in the picture is not travel on the floor.

    Examples
    --------
    >>> from gaitprint.simulation import side_walk
    >>> walk = side_walk(1)
    >>> walk.silhouettes.mask(0, walk.frame_size).shape
    (240, 320)
    >>> len(walk.take(slice(10)))
    10
    """

    silhouettes: Silhouettes
    times: Floats
    timed: bool
    frame_size: tuple[int, int]
    origin: Origin
    camera: Camera | None = None
    frames_left_out: Mapping[str, int] = field(default_factory=dict)
    corrections: Corrections = Corrections()
    segmenter: str = ""
    keypoints: Floats | None = None
    camera_moves: bool = False

    def __len__(self) -> int:
        return len(self.times)

    @property
    def to_scale(self) -> bool:
        """Whether it has a calibration whose lengths are true metres."""
        return self.camera is not None and self.camera.to_scale

    def take(self, frames: ArrayLike | slice) -> Self:
        """Pick some of the frames.

        Parameters
        ----------
        frames : array_like or slice
            Indices, flags or a slice.

        Returns
        -------
        Walk
            A copy with only those frames.
        """
        chosen = frames if isinstance(frames, slice) else np.asarray(frames)
        keypoints = None if self.keypoints is None else self.keypoints[chosen]
        return replace(self, silhouettes=self.silhouettes.take(chosen), times=self.times[chosen], keypoints=keypoints)


@dataclass(frozen=True, eq=False)
class HullWalk:
    """One pass of one person through a rig, as a 3D shape for each frame.

    `read_passes` makes one if its options have a rig. ``len(walk)`` is the number of frames.

    Parameters
    ----------
    hulls : Hulls
        A visual hull for each frame. None is empty.
    times : (frames,) ndarray
        They rise, and have gaps where frames were left out.
    timed : bool
        Whether the times are seconds. If not, they are frame numbers.
    origin : Origin
        The footage and the track.
    rig : tuple of Camera, optional
        The cameras that carved it.
    cameras_left_out : dict of {str: str}, optional
        The cause for each of the other cameras, by name.
    segmenter : str, optional
        What made the cameras' masks, as in `Walk`.
    """

    hulls: Hulls
    times: Floats
    timed: bool
    origin: Origin
    rig: Rig = ()
    cameras_left_out: Mapping[str, str] = field(default_factory=dict)
    segmenter: str = ""

    def __len__(self) -> int:
        return len(self.times)

    @property
    def to_scale(self) -> bool:
        """Whether lengths are true metres."""
        return all(camera.to_scale for camera in self.rig)

    def take(self, frames: ArrayLike | slice) -> Self:
        """Pick some of the frames.

        Parameters
        ----------
        frames : array_like or slice
            Indices, flags or a slice.

        Returns
        -------
        HullWalk
            A copy with only those frames.
        """
        chosen = frames if isinstance(frames, slice) else np.asarray(frames)
        return replace(self, hulls=self.hulls.take(chosen), times=self.times[chosen])


AnyWalk = Walk | HullWalk


def overlap_in_time(one: AnyWalk, other: AnyWalk) -> bool:
    """Whether two passes of one recording share a moment."""
    return bool(one.times[0] <= other.times[-1] and other.times[0] <= one.times[-1])
