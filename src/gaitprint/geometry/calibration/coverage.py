"""Where on the floor a rig sees a whole person."""

from dataclasses import dataclass

import numpy as np

from gaitprint.core.arrays import Flags, Floats
from gaitprint.core.camera import Camera, Rig
from gaitprint.geometry.carving import quorum

PERSON_HEIGHT_M = 1.9  # Tall enough for nearly everyone.
# Smaller silhouettes say little about a walk.
SMALLEST_PERSON_PX = 50
_CELLS_A_SIDE = 240  # Of the map.
_FARTHEST_M = 150.0  # It keeps a long lens from shrinking the rest of the map to nothing.


@dataclass(frozen=True, eq=False)
class Coverage:
    """`seen` is (cameras, rows, columns): who sees a whole person at each cell of `floor_m` (rows, columns, 2)."""

    floor_m: Floats
    seen: Flags

    @property
    def usable(self) -> Flags:
        """The cells that enough cameras see for carving, or that a lone camera sees."""
        return np.asarray(self.seen.sum(axis=0) >= min(quorum(len(self.seen)), len(self.seen)))

    def area_m2(self, cells: Flags) -> float:
        return float(cells.sum() * np.prod(self.floor_m[1, 1] - self.floor_m[0, 0]))


def floor_coverage(rig: Rig) -> Coverage:
    """A coarse survey of the cameras' surroundings, then a fine one of what is usable. Walls are not known."""
    centres_m = np.array([camera.centre_m[:2] for camera in rig])
    reach_m = min(max(camera.matrix[1, 1] for camera in rig) * PERSON_HEIGHT_M / SMALLEST_PERSON_PX, _FARTHEST_M)
    coarse = _survey(rig, centres_m.min(axis=0) - reach_m, centres_m.max(axis=0) + reach_m)
    wanted_m = np.vstack([centres_m, coarse.floor_m[coarse.usable]])
    margin_m = 1 + 2 * (coarse.floor_m[1, 1] - coarse.floor_m[0, 0])
    return _survey(rig, wanted_m.min(axis=0) - margin_m, wanted_m.max(axis=0) + margin_m)


def _survey(rig: Rig, low_m: Floats, high_m: Floats) -> Coverage:
    floor_m = np.dstack(np.meshgrid(*np.linspace(low_m, high_m, _CELLS_A_SIDE).T))
    return Coverage(floor_m, np.array([_sees(camera, floor_m) for camera in rig]))


def _sees(camera: Camera, floor_m: Floats) -> Flags:
    feet, head = (camera.project(np.insert(floor_m, 2, z_m, axis=2)) for z_m in (0, PERSON_HEIGHT_M))
    inside = np.all([(pixels >= 0) & (pixels <= np.subtract(camera.size, 1)) for pixels in (feet, head)], axis=(0, 3))
    distance_m = np.linalg.norm(np.insert(floor_m, 2, PERSON_HEIGHT_M / 2, axis=2) - camera.centre_m, axis=2)
    return np.asarray(inside & (camera.matrix[1, 1] * PERSON_HEIGHT_M >= SMALLEST_PERSON_PX * distance_m))
