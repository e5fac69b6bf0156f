"""View normalisation: a 3D walk as a camera that travels beside it would see it."""

from dataclasses import replace

import numpy as np

from gaitprint.core.arrays import Floats
from gaitprint.core.camera import Camera
from gaitprint.core.walk import AnyWalk, Walk
from gaitprint.geometry.projection import floor_poses, orthographic_camera, project_hulls
from gaitprint.motion.hull_gait import hull_gait

PIXELS_PER_M = 100  # One pixel for a voxel of the default size.
_SIZE, _TARGET_M = (240, 260), (0, 0, 1.1)  # Room for the tallest walker's longest step.
_DISTANCE_M = 4.0  # Of the virtual camera: near enough for some perspective.
_WIDEST_PX = 32_000  # Runs hold their columns in 16 bits.


def parallel_view(elevation_deg: float = 0.0) -> Camera:
    """Abdulsattar's orthographic side view (eq. 3.11), square to the heading and not to the tunnel."""
    return orthographic_camera(_SIZE, PIXELS_PER_M, target_m=_TARGET_M, ahead=_looking_down(elevation_deg))


def perspective_view(elevation_deg: float = 0.0) -> Camera:
    """Lee's virtual camera (chapter 6), 4 m to the walker's right."""
    centre_m = _TARGET_M - _DISTANCE_M * _looking_down(elevation_deg)
    return Camera.looking_at("virtual", _SIZE, PIXELS_PER_M * _DISTANCE_M, centre_m=centre_m, target_m=_TARGET_M)


def side_view(walk: AnyWalk, camera: Camera | None = None) -> Walk:
    """A 3D walk, on any path, as a straight walk to the right. A 2D walk is kept.

    `camera` is placed about a walker who stands at the origin and faces +x; by default it is `parallel_view`. It
    follows the Kalman-smoothed path, and each picture is moved along by the distance walked.
    """
    if isinstance(walk, Walk):
        return walk
    gait = hull_gait(walk)
    poses = floor_poses(gait.floor_m, np.zeros(2), -gait.heading_rad)
    silhouettes = project_hulls(walk.hulls, camera or parallel_view(), poses=poses)
    travelled_px = (gait.travelled_m - gait.travelled_m.min()) * PIXELS_PER_M
    shifts = np.rint(np.minimum(travelled_px, _WIDEST_PX)).astype(np.int16)
    moves = np.repeat(shifts, np.diff(silhouettes.starts))[:, None] * np.array([0, 1, 1], np.int16)
    silhouettes = replace(silhouettes, runs=silhouettes.runs + moves)
    view = Walk(silhouettes, walk.times, walk.timed, (_SIZE[0] + int(shifts.max()), _SIZE[1]), walk.origin)
    return view.take(silhouettes.cell_counts > 0)


def _looking_down(elevation_deg: float) -> Floats:
    return np.array([0, np.cos(np.radians(elevation_deg)), -np.sin(np.radians(elevation_deg))])
