"""Rough poses for a rig, from the rough body in space that a pose model sees in each picture."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gaitprint.core.arrays import Floats
from gaitprint.core.camera import Camera, Rig
from gaitprint.geometry.calibration.walker.joints import Joints
from gaitprint.geometry.calibration.walker.priors import USUAL_STATURE_M

# The model overstates depth.
_DEPTH_WEIGHT = 0.6
_TICK_S = 0.05  # Between the instants that are compared: about ten a step.


def rough_poses(lenses: Rig, walks: Sequence[Sequence[Joints]], offsets_s: Floats) -> Rig:
    """Each camera in turn is placed where its body best covers that of the cameras before it (Kabsch 1976)."""
    times = [
        np.arange(-max(at), max(one.times_s[-1] for one in seen) - min(at), _TICK_S)
        for seen, at in zip(walks, offsets_s, strict=True)
    ]
    bodies, confidences = [], []
    for index, lens in enumerate(lenses):
        own = [
            _body_m(lens, seen[index], when + at[index]) for seen, when, at in zip(walks, times, offsets_s, strict=True)
        ]
        bodies.append(np.concatenate([points_m for points_m, _ in own]))
        confidences.append(np.concatenate([confidence for _, confidence in own]))
    first = int(np.argmax([confidence.sum() for confidence in confidences]))
    placed, total_m, weight = {first: lenses[first]}, bodies[first] * confidences[first][:, None], confidences[first]
    while waiting := [index for index in range(len(lenses)) if index not in placed]:
        index = waiting[int(np.argmax([confidences[other] @ weight for other in waiting]))]
        shared, world_m = confidences[index] * weight + 1e-12, total_m / (weight[:, None] + 1e-12)
        here_m, there_m = (np.average(points, axis=0, weights=shared) for points in (bodies[index], world_m))
        left, _, right = np.linalg.svd((bodies[index] - here_m).T @ ((world_m - there_m) * shared[:, None]))
        rotation = left * [1, 1, np.linalg.det(left @ right)] @ right
        placed[index] = replace(lenses[index], rotation=rotation, translation_m=here_m - rotation @ there_m)
        total_m = total_m + ((bodies[index] - here_m) @ rotation + there_m) * confidences[index][:, None]
        weight = weight + confidences[index]
    return tuple(placed[index] for index in range(len(lenses)))


def _body_m(lens: Camera, joints: Joints, times_s: Floats) -> tuple[Floats, Floats]:
    """Points in the camera's own frame, and the confidence in each."""
    points, _, confidence, statures_px = joints.at(times_s)
    rays = lens.rays(points[..., :2])
    depths_m = USUAL_STATURE_M * (lens.matrix[1, 1] + _DEPTH_WEIGHT * points[..., 2]) / statures_px[:, None, None]
    points_m = rays / rays[..., 2:] * depths_m[..., None]
    return np.nan_to_num(points_m).reshape(-1, 3), (confidence * np.isfinite(rays[..., 0])).ravel()
