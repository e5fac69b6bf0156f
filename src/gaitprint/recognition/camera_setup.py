"""A reference walk as it would have come out of a clip's camera."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Self

import cv2
import numpy as np

from gaitprint.core.arrays import Floats
from gaitprint.core.camera import Camera
from gaitprint.core.errors import InputError
from gaitprint.core.runs import Hulls, Silhouettes, mask_runs
from gaitprint.core.walk import AnyWalk, HullWalk, Walk
from gaitprint.features.framing import height_px, in_full_view
from gaitprint.geometry.projection import floor_poses, project_hulls
from gaitprint.motion.camera_gait import camera_gait
from gaitprint.motion.hull_gait import hull_gait
from gaitprint.motion.self_calibration import with_camera
from gaitprint.recognition.conditions import Conditions, usual

# Set-ups are rounded to these factors and this angle, so that many clips share one set of trials.
_SIZE_STEP, _DISTANCE_STEP, _HEADING_STEP_RAD = 1.4, 1.4, math.pi / 6
_FEWEST_FRAMES = 8
_JITTER_FRAMES = 0.25  # A frame that is stamped this much early still belongs to its own tick.
_MIDDLE_HEIGHT_M = 0.9  # Of a walker: where a camera is aimed.

Replay = Callable[[HullWalk], tuple[Hulls, Floats]]
"""What to draw in place of a walk's own hulls, as `Replays.replayed` gives it."""


@dataclass(frozen=True)
class Placement:
    """Where a walk passes a calibrated camera, rounded so that many clips share one."""

    camera: Camera = field(compare=False)
    calibration: bytes
    distance_m: float
    heading_rad: float

    @classmethod
    def of(cls, probe: Walk) -> Self:
        """In the middle of the picture, at the walker's distance and at their angle to the line of sight."""
        estimated, probe = probe.camera is None, with_camera(probe)
        assert probe.camera
        gait = camera_gait(probe, whole_cycle=False)
        x_m, y_m = gait.floor_m[len(gait.times) // 2] - probe.camera.centre_m[:2]
        angle_rad = gait.heading_rad[len(gait.times) // 2] - math.atan2(y_m, x_m)
        # To the left or to the right makes no difference.
        heading_rad = round(abs(math.remainder(angle_rad, math.tau)) / _HEADING_STEP_RAD) * _HEADING_STEP_RAD
        distance_m = _rounded(math.hypot(x_m, y_m), _DISTANCE_STEP)
        camera = _plain_twin(probe.camera, distance_m) if estimated else probe.camera
        return cls(camera, camera.packed.tobytes(), distance_m, heading_rad)

    def filmed(self, walk: HullWalk, replay: Replay | None = None) -> Walk:
        gait, middle, ahead = hull_gait(walk), len(walk) // 2, self.camera.rotation[2, :2]
        bearing_rad = math.atan2(ahead[1], ahead[0])
        place_m = self.camera.centre_m[:2] + self.distance_m * np.array([math.cos(bearing_rad), math.sin(bearing_rad)])
        pose = floor_poses(gait.floor_m[middle], place_m, bearing_rad + self.heading_rad - gait.heading_rad[middle])
        hulls, poses = replay(walk) if replay else (walk.hulls, np.eye(4))
        drawn = project_hulls(hulls, self.camera, poses=pose @ poses)
        filmed = in_full_view(Walk(drawn, walk.times, walk.timed, self.camera.size, walk.origin, self.camera))
        if len(filmed) < _FEWEST_FRAMES:
            raise InputError(walk.origin.name, "this walk doesn't fit in the clip's view", "use a wider view")
        return filmed


@dataclass(frozen=True)
class CameraSetup:
    """A clip's frame rate and size, rounded, or 0 where it shows none; and with a calibration, its `placement`."""

    fps: int
    height_px: float
    placement: Placement | None

    @classmethod
    def of(cls, clip: Conditions, placement: Placement | None = None) -> Self:
        fps, size_px = (float(np.nan_to_num(usual(values))) for values in (clip.fps, clip.height_px))
        return cls(round(fps), _rounded(size_px, _SIZE_STEP) if size_px and not placement else 0, placement)

    def imitated(self, walk: AnyWalk, replay: Replay | None = None) -> AnyWalk:
        """At no higher a rate or size than the clip's; a 3D walk is rendered through its camera."""
        if walk.timed and self.fps:
            ticks = np.floor((walk.times - walk.times[0]) * self.fps + _JITTER_FRAMES)
            walk = walk.take(np.unique(ticks, return_index=True)[1])
        if isinstance(walk, HullWalk):
            return self.placement.filmed(walk, replay) if self.placement else walk
        scale = self.height_px / height_px(walk)
        return _shrunk(walk, scale) if 0 < scale < 1 / _SIZE_STEP else walk


def _plain_twin(camera: Camera, distance_m: float) -> Camera:
    """Each clip's estimate of one camera differs a little, which is not worth trials of its own."""
    focal_px, height_m = (_rounded(value, _SIZE_STEP) for value in (camera.matrix[1, 1], camera.centre_m[2]))
    twin = Camera.looking_at(
        camera.name, camera.size, focal_px, centre_m=(0, 0, height_m), target_m=(0, distance_m, _MIDDLE_HEIGHT_M)
    )
    return replace(twin, to_scale=False)


def _rounded(value: float, factor: float) -> float:
    return float(factor ** round(math.log(value, factor)))


def _shrunk(walk: Walk, scale: float) -> Walk:
    frames = []
    for index, corner in enumerate((walk.silhouettes.boxes[:, :2] * scale).round().astype(int).tolist()):
        mask = walk.silhouettes.crop(index).astype(np.float32)
        size = [max(round(side * scale), 1) for side in mask.shape[::-1]]
        cover = cv2.resize(mask, size, interpolation=cv2.INTER_AREA)
        frames.append(mask_runs(cover >= cover.max() / 2, *corner))
    width, height = (round(side * scale) + 1 for side in walk.frame_size)
    return replace(walk, silhouettes=Silhouettes.from_runs(frames), frame_size=(width, height), camera=None)
