"""The floor under a rig, and its scale: from where the walker's feet land, and from how tall they are."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gaitprint.core.arrays import Floats
from gaitprint.core.camera import Rig
from gaitprint.core.runs import Runs
from gaitprint.geometry.bodies import main_body
from gaitprint.geometry.calibration.walker.bundle import Adjusted
from gaitprint.geometry.calibration.walker.joints import ANKLE, EAR, EAR_TO_ANKLE_STATURES, HEEL, TOE, Joints
from gaitprint.geometry.calibration.walker.priors import WALKING_SHORTER
from gaitprint.geometry.carving import Carver

# A body leans by about this much on average, and the lowest joint of a foot is this far off, in statures.
_LEAN_RAD, _SOLE_NOISE = np.radians(2.5), 0.012
# Instants within one footprint tell no more than one does.
_FOOTPRINT_STATURES = 0.2
# A body's mass, shared among the joints in their order.
_MASS_SHARES = np.array([0.08, 0.25, 0.37, 0.05, 0.02, 0.15, 0.08, 0, 0])
# The floor's fit forgives a sole so many usual errors, and fewer from round to round.
_SOLE_LIMITS = (8, 4, 2, 1, 1)
# A walker is upright only at the top of each step, so their size is a high quantile: of the joints', and of the hulls'.
_SIZE_QUANTILE, _CROWN_QUANTILE = 0.8, 0.85
_HULLS, _VOXEL_STATURES = 24, 0.006  # So many are carved, with voxels of about a centimetre.
# The share of a hull that lies under the floor, where cameras that look down leave a point under each foot.
_UNDER_THE_FLOOR = 0.0003


@dataclass(frozen=True, eq=False)
class Levelled:
    """A rig on the floor, the walker's stature in its unit (NaN without a hull), and the vertical's standard error."""

    rig: Rig
    stature: float
    tilt_std_deg: float


def on_the_floor(fit: Adjusted, walks: Sequence[Sequence[Joints]]) -> Levelled:
    """The origin is the middle of where the person walked, and x points to the first camera's right."""
    joints = fit.joints_m[np.isfinite(fit.joints_m).all(axis=(1, 2, 3))]
    if not len(joints):
        return Levelled(fit.rig, np.nan, np.nan)
    bodies = (joints[:, EAR] - joints[:, ANKLE]).mean(axis=1)
    lengths = np.linalg.norm(bodies, axis=1)
    size = float(np.quantile(lengths, _SIZE_QUANTILE)) / EAR_TO_ANKLE_STATURES
    feet = joints[:, [HEEL, TOE]] / size
    upright = _balance(joints / size, bodies.sum(axis=0))
    up, sole, std_rad = _floor_plane(feet.reshape(len(feet), -1, 3), upright, fit.rig[0].rotation[0])
    # With the walker one unit tall, the same voxels do for a rig in any unit.
    rig = moved(fit.rig, _axes(up, fit.rig[0].rotation[0]), sole * size, 1 / size)
    floor, crown = _extent(rig, walks, fit)
    return Levelled(
        moved(rig, np.eye(3), np.array([0, 0, floor]), size),
        (crown - floor) * size / WALKING_SHORTER,
        float(np.degrees(std_rad)),
    )


def moved(rig: Rig, axes: Floats, origin: Floats, scale: float) -> Rig:
    """The cameras in the world that has these axes (as rows) and this origin, with all lengths times `scale`."""
    return tuple(
        replace(one, rotation=one.rotation @ axes.T, translation_m=scale * (one.translation_m + one.rotation @ origin))
        for one in rig
    )


def _balance(joints: Floats, roughly_up: Floats) -> Floats:
    """The vertical. Whoever doesn't fall keeps their centre of mass over the foot that bears them, on average."""
    centres, feet = _MASS_SHARES @ joints.mean(axis=2), joints[:, [HEEL, TOE]].mean(axis=1)
    up = roughly_up / np.linalg.norm(roughly_up)
    for _ in range(3):
        left_bears = 0.5 + np.tanh(np.diff(feet @ up) / (2 * _SOLE_NOISE)) / 2
        up = (centres - left_bears * feet[:, 0] - (1 - left_bears) * feet[:, 1]).sum(axis=0)
        up /= np.linalg.norm(up)
    return np.asarray(up)


def _axes(up: Floats, right: Floats) -> Floats:
    ahead = np.cross(up, right)
    ahead /= np.linalg.norm(ahead)
    return np.array([np.cross(ahead, up), ahead, up])


def _floor_plane(feet: Floats, upright: Floats, right: Floats) -> tuple[Floats, Floats, float]:
    """The normal, a point, and the normal's standard error. Across a line of footprints, `upright` sets the slope."""
    axes, slopes = _axes(upright, right), np.zeros(3)
    local, up = feet @ axes.T, np.array([0.0, 0, 1])
    for limit in _SOLE_LIMITS:
        soles = local[np.arange(len(local)), (local @ up).argmin(axis=1)]
        middle = np.median(soles, axis=0)
        design, heights = np.column_stack([soles[:, :2] - middle[:2], np.ones(len(soles))]), soles[:, 2] - middle[2]
        sharing = (np.linalg.norm(soles[:, None] - soles, axis=2) < _FOOTPRINT_STATURES).sum(axis=1)
        weights = 1 / sharing / _SOLE_NOISE**2 / (1 + ((heights - design @ slopes) / (limit * _SOLE_NOISE)) ** 2)
        covariance = np.linalg.inv(design.T @ (design * weights[:, None]) + np.diag([1, 1, 0]) / _LEAN_RAD**2)
        slopes = covariance @ design.T @ (heights * weights)
        up = np.append(-slopes[:2], 1) / np.hypot(1, np.hypot(*slopes[:2]))
    return (
        up @ axes,
        (middle + np.array([0, 0, slopes[2]])) @ axes,
        float(np.sqrt(np.linalg.eigvalsh(covariance[:2, :2])[-1])),
    )


def _extent(rig: Rig, walks: Sequence[Sequence[Joints]], fit: Adjusted) -> tuple[float, float]:
    """The heights of the soles and of the crown. Joints lie inside the body, so these come from hulls."""
    frames = [_masks_at(walks[int(walk)], time + fit.offsets_s[int(walk)]) for walk, time in fit.instants]
    viewers = np.array([sum(mask is not None for mask in masks) for masks in frames])
    best = np.flatnonzero(viewers >= np.median(viewers))
    carver, extents = Carver(rig, voxel_m=_VOXEL_STATURES, forgive_holes=True), []
    for index in best[:: len(best) // _HULLS + 1]:
        if len(runs := main_body(carver.carve(frames[index]), rig, _VOXEL_STATURES).runs):
            lowest = int(runs[:, 2].min())
            begun, ended = (
                np.bincount(runs[:, end] - lowest, minlength=runs[:, 3].max() - lowest + 1) for end in (2, 3)
            )
            below = np.append(0, np.cumsum(np.cumsum(begun - ended)))
            extents.append(
                (lowest + np.interp(_UNDER_THE_FLOOR * below[-1], below, np.arange(len(below))), runs[:, 3].max())
            )
    if not extents:
        return np.nan, np.nan
    soles, crowns = np.array(extents).T * _VOXEL_STATURES
    return float(np.median(soles)), float(np.quantile(crowns, _CROWN_QUANTILE))


def _masks_at(seen: Sequence[Joints], times_s: Floats) -> list[Runs | None]:
    """Each camera's nearest mask, at a time on its own clock."""
    places = (joints.frames_at(time) for joints, time in zip(seen, times_s[:, None], strict=True))
    return [
        joints.masks.frame(before.item() + round(share.item())) if np.isfinite(share) else None
        for joints, (before, share) in zip(seen, places, strict=True)
    ]
