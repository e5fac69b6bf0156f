"""The camera of a walk that came without one, from the walker's silhouettes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self
from weakref import WeakKeyDictionary

import numpy as np

from gaitprint.core.arrays import Floats
from gaitprint.core.camera import Camera
from gaitprint.core.errors import InputError
from gaitprint.core.notices import warn
from gaitprint.core.parallel import try_each
from gaitprint.core.tracks import extent_heights
from gaitprint.core.walk import Walk
from gaitprint.geometry.calibration.walker.priors import USUAL_STATURE_M, WALKING_SHORTER, usual_lens
from gaitprint.geometry.calibration.walker.upright import PassGeometry, Upright, fit_upright, step_means, upright_camera
from gaitprint.geometry.tangents import outline_corners
from gaitprint.motion.camera_gait import camera_gait
from gaitprint.motion.period import frame_interval, step_period
from gaitprint.motion.sight_lines import HEAD_RADIUS_M

_FRAMES_A_STEP, _MOST_STEPS = 7, 40
# How much nearer than the body the nearest foot is on average, from the side, and how much more from the front.
_FOOT_BESIDE_M, _FOOT_AHEAD_M = 0.12, 0.1
# Shares of the height, from the top.
_UPPER_BODY, _LOWER_BODY = (0, 0.35), (0.5, 1)
_FEWEST_STEPS, _LEAST_EXTENT_HEIGHTS = 1.5, 0.3
# Sound fits leave a misfit of up to 0.8. One straight pass leaves the tilt unsure by 3 or 4 degrees.
_WORST_MISFIT, _WORST_TILT_STD_DEG, _WORST_FOCAL_STD = 1.2, 2.0, 0.15
WHAT_TO_FILM = "film someone, whole and from a fixed camera, who walks the four sides of a large square"

_estimated: WeakKeyDictionary[Walk, Walk] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class _Outlined:
    """One pass: `pixels` (frames, points, 2) has the centres of the upper and the lower body, and then the outline."""

    steps: Floats
    pixels: Floats

    @classmethod
    def of(cls, walk: Walk) -> Self:
        if walk.camera_moves:
            raise InputError(walk.origin.name, "the camera moves, so the walker doesn't show where it is", WHAT_TO_FILM)
        period = step_period(walk)
        walk = walk.take(walk.times < walk.times[0] + _MOST_STEPS * period)
        walk = walk.take(slice(None, None, max(1, round(period / frame_interval(walk) / _FRAMES_A_STEP))))
        masks = walk.silhouettes
        (rows, starts, ends), owners = (
            masks.runs.T.astype(float),
            np.repeat(np.arange(len(walk)), np.diff(masks.starts)),
        )
        _, top, _, bottom = masks.boxes[owners].T
        depths, middles = (rows - top) / (bottom - top), np.column_stack([(starts + ends - 1) / 2, rows, 0 * rows + 1])
        areas = [
            (ends - starts) * ((low <= depths) & (depths < high)) + 1e-9 for low, high in (_UPPER_BODY, _LOWER_BODY)
        ]
        sums = np.stack([np.add.reduceat(middles * area[:, None], masks.starts[:-1]) for area in areas], axis=1)
        pixels = np.concatenate([sums[..., :2] / sums[..., 2:], outline_corners(masks, walk.frame_size)], axis=1)
        whole = np.isfinite(pixels).all(axis=(1, 2))
        if whole.sum() < _FEWEST_STEPS * 3 or np.ptp(walk.times[whole]) < _FEWEST_STEPS * period:
            raise InputError(walk.origin.name, "the walker is whole in the picture for under two steps", WHAT_TO_FILM)
        if extent_heights(masks) < _LEAST_EXTENT_HEIGHTS:
            raise InputError(
                walk.origin.name, "the walker stays in one place, which doesn't show the floor", WHAT_TO_FILM
            )
        return cls(walk.times[whole] / period, pixels[whole])

    def through(self, camera: Camera) -> PassGeometry:
        rays = camera.rays(self.pixels)
        flat = rays[..., 0] + 1j * rays[..., 1]
        slopes, (upper, lower) = rays[..., 2] / np.abs(flat), (flat[:, :2] / np.abs(flat[:, :2])).T
        low, high = slopes[:, 2:].min(axis=1), slopes[:, 2:].max(axis=1)
        reach_m = USUAL_STATURE_M + HEAD_RADIUS_M * (np.hypot(1, high) - 1)
        means = step_means(self.steps)
        travel = means.T @ np.gradient(means @ (upper * reach_m / (high - low)))
        nearer_m = _FOOT_BESIDE_M + _FOOT_AHEAD_M * np.abs(np.cos(np.angle(travel / upper)))
        distance_m = (reach_m - low * nearer_m) / (high - low)
        place = (upper + lower) / 2 * distance_m
        feet_m = np.column_stack([place.real, place.imag, low * (distance_m - nearer_m)])
        return PassGeometry(self.steps, feet_m, np.angle(upper / lower) / (slopes[:, 0] - slopes[:, 1]))


def estimate_camera(walks: Sequence[Walk], lens: Camera | None = None, *, one_person: bool = True) -> Upright:
    """The fixed camera that filmed these passes of people who walk upright on a level floor.

    Parameters
    ----------
    lens : Camera or None
        The camera's lens, if that is known.
    one_person : bool
        Whether all the passes are of one person.

    Raises
    ------
    InputError
        The camera moves, or a walker isn't seen whole, or goes nowhere.
    """
    passes = [_Outlined.of(walk) for walk in walks]
    return fit_upright(
        lens or usual_lens("estimated", walks[0].frame_size),
        lambda camera: [one.through(camera) for one in passes],
        lens_known=lens is not None,
        one_person=one_person,
    )


def adjusted_camera(walks: Sequence[Walk], lens: Camera, tilt_deg: float, roll_deg: float, focal_px: float) -> Camera:
    """A camera with these angles and this focal length, at the height that gives the walker the usual stature.

    Raises
    ------
    InputError
        As `estimate_camera` does, or if the walker's feet would be above the horizon.
    """
    level = upright_camera(lens, tilt_deg, roll_deg, focal_px, 0)
    drops_m = -np.concatenate([_Outlined.of(walk).through(level).feet_m[:, 2] for walk in walks])
    if not drops_m.min() > 0:
        raise InputError(walks[0].origin.name, "the walker's feet would be above the horizon", "tilt the camera down")
    return upright_camera(lens, tilt_deg, roll_deg, focal_px, float(np.median(drops_m)))


def measured_camera(walks: Sequence[Walk], lens: Camera | None, stature_m: float | None) -> Upright:
    """`estimate_camera`, but only if the walks fix it well enough to measure with. `stature_m` sets the scale.

    Passes that show nothing of the camera are left out, with a warning.

    Raises
    ------
    InputError
        No pass is usable, or they leave the camera in doubt, or no camera fits them all.
    """
    outcomes = list(try_each(_Outlined.of, walks, "Measuring"))
    refusals = [outcome for outcome in outcomes if isinstance(outcome, InputError)]
    if len(refusals) == len(walks):
        raise refusals[0]
    for refusal in refusals:
        warn("pass-left-out", refusal.source, f"a pass is left out, as {refusal.cause}")
    walks = [walk for walk, outcome in zip(walks, outcomes, strict=True) if not isinstance(outcome, InputError)]
    found, source = estimate_camera(walks, lens, one_person=stature_m is not None), walks[0].origin.name
    doubts = f"the tilt is unsure by {found.tilt_std_deg:.1f} degrees and the focal length by {found.focal_std:.0%}"
    if found.misfit > _WORST_MISFIT:
        cause = "no one camera above a level floor fits these walks"
        raise InputError(source, cause, f"keep to one floor and one camera, and {WHAT_TO_FILM}")
    if found.tilt_std_deg > _WORST_TILT_STD_DEG or found.focal_std > _WORST_FOCAL_STD:
        raise InputError(source, f"from so little walking, {doubts}", WHAT_TO_FILM)
    warn("calibration", source, f"{doubts}, which `describe` doesn't allow for; `calibrate points` is more exact")
    if stature_m is None:
        return found
    seen_m = np.median([camera_gait(replace(walk, camera=found.camera), whole_cycle=False).stature_m for walk in walks])
    translation_m = found.camera.translation_m * stature_m * WALKING_SHORTER / seen_m
    return replace(found, camera=replace(found.camera, translation_m=translation_m, to_scale=True))


def with_camera(walk: Walk) -> Walk:
    """The walk itself if it has a camera, or else with the one that it shows. Raises as `estimate_camera` does."""
    if walk.camera is None and walk not in _estimated:
        _estimated[walk] = replace(walk, camera=estimate_camera([walk]).camera)
    return _estimated.get(walk, walk)
