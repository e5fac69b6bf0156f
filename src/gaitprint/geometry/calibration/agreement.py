"""Each camera's error, measured on a walk that a rig filmed."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from gaitprint.core.camera import Camera
from gaitprint.core.walk import Walk
from gaitprint.geometry.tangents import Outlines, tangent_angles

_SAME_INSTANT = 0.005  # In seconds, or frames: synchronised timestamps differ only by their rounding.


def outline_errors_px(views: Sequence[tuple[Camera, Walk]]) -> dict[str, float]:
    """By camera: how far the walker's outline lies from where the others' outlines put it, as a median.

    It holds the errors of masks and clocks too. With two cameras it can't tell which one is wrong.
    """
    errors: dict[str, list[float]] = defaultdict(list)
    outlined = [(camera, walk, Outlines.of(camera, walk.silhouettes)) for camera, walk in views]
    for (camera, walk, outlines), (partner, other_walk, other_outlines) in combinations(outlined, 2):
        angles, other_angles = tangent_angles(outlines, other_outlines)
        nearest = np.searchsorted(other_walk.times, walk.times - _SAME_INSTANT).clip(max=len(other_walk) - 1)
        together = np.abs(other_walk.times[nearest] - walk.times) <= _SAME_INSTANT
        gaps = np.abs(np.angle(np.exp(1j * (angles - other_angles[nearest]))))[together]
        baseline = (partner.centre_m - camera.centre_m) / np.linalg.norm(partner.centre_m - camera.centre_m)
        for seer, rays in ((camera, outlines.rays), (partner, other_outlines.rays[nearest])):
            # A turn about the baseline moves a ray less, the closer it runs to that line.
            lever = np.linalg.norm(np.cross(rays[together].mean(axis=1), baseline), axis=1)
            errors[seer.name] += [gap for gap in gaps.max(axis=1) * lever * seer.matrix[1, 1] if np.isfinite(gap)]
    return {name: float(np.median(gaps)) for name, gaps in errors.items() if gaps}
