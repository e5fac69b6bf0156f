"""One camera's tilt, roll and lens: those through which a walker stands upright, on one level, and walks evenly."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from gaitprint.core.arrays import Floats
from gaitprint.core.camera import Camera
from gaitprint.geometry.calibration.walker.priors import FOCAL_SPREAD

TILT, ROLL, ZOOM, DISTORTION, HEIGHT, STOOP = range(6)
"""The unknowns: two angles, the logarithm of a zoom, a distortion, the camera's height in metres, and the walker's
forward lean."""
# The priors' means and standard deviations, which span phones on a table and cameras on a ceiling.
_USUAL = np.array([np.radians(12), 0, 0, -0.05, 2.2, 0.05])
_SPREADS = np.array([np.radians(18), np.radians(3), FOCAL_SPREAD, 0.1, 2.0, 0.05])
_NUDGE = 1e-4  # Of each unknown, for its derivative.
# Steps are measured in the priors' spreads. From half of the rounds on they are halved, so that they can't oscillate.
_ROUNDS, _LARGEST_STEP, _SETTLED_STEP = 12, 0.7, 0.01
# An outlier is off by so many usual errors, and by as many times this quantile of all: far from the answer, none is.
_OUTLIER_ERRORS, _BULK_QUANTILE = 2, 0.8
_LEAST_STEP_M = 1e-3  # It gives someone who stands a direction.
# The usual errors of one step's means: of the feet's level, the lean, the logarithm of the pace, and the heading.
_LEVEL_NOISE_M, _LEAN_NOISE_RAD, _PACE_NOISE, _FACING_NOISE_RAD = 0.015, 0.025, 0.3, 0.2
# As shares: how steps differ between people, and statures between passes of one person and of several.
_USUAL_STEP_M, _STEP_SPREAD, _OWN_STATURE_SPREAD, _STATURE_SPREAD = 0.68, 0.2, 0.005, 0.055
# From this lean on, a turn moves head and feet by more than their usual errors.
_TURNING_RAD = 0.03
_LOWEST_CAMERA_M = 0.2  # Sight lines from any lower hardly meet the floor.
# The acceleration of gravity, in metres and the usual time of a step.
_GRAVITY = 9.81 * 0.55**2


class PassGeometry(NamedTuple):
    """A pass, as it would be through some camera if the walker were of the usual stature.

    Attributes
    ----------
    steps : Floats
        (frames,): the time, in steps.
    feet_m : Floats
        (frames, 3): the point between the soles, from the camera.
    lean_rad : Floats
        To the camera's left.
    facing_rad : Floats or None
        Which way the body faces, if that is known.
    """

    steps: Floats
    feet_m: Floats
    lean_rad: Floats
    facing_rad: Floats | None = None


@dataclass(frozen=True, eq=False)
class Upright:
    """A camera for a walker of the usual stature, with standard errors; those of lengths are shares.

    `misfit` is the root mean square of the errors, in usual errors.
    """

    camera: Camera
    focal_std: float
    tilt_std_deg: float
    height_std: float
    misfit: float


def tilt_and_roll_deg(camera: Camera) -> tuple[float, float]:
    """How far it looks down, and how far it is turned about its axis."""
    right, down, ahead = -camera.rotation[:, 2]
    return float(np.degrees(np.arcsin(ahead))), float(np.degrees(np.arctan2(right, down)))


def upright_camera(lens: Camera, tilt_deg: float, roll_deg: float, focal_px: float, height_m: float) -> Camera:
    """A camera as `fit_upright` gives them, with the distortion of `lens`."""
    zoom = np.log(focal_px / lens.matrix[1, 1])
    return _camera(lens, np.array([*np.radians([tilt_deg, roll_deg]), zoom, 0, height_m]))


def _camera(lens: Camera, unknowns: Floats) -> Camera:
    """The camera that the unknowns describe. It stands above the origin, and looks along y."""
    (down, roll), (level, true) = np.sin(unknowns[[TILT, ROLL]]), np.cos(unknowns[[TILT, ROLL]])
    tilting = np.array([[1, 0, 0], [0, -down, -level], [0, level, -down]])
    rotation = np.array([[true, roll, 0], [-roll, true, 0], [0, 0, 1]]) @ tilting
    matrix, distortions = lens.matrix.astype(float), lens.distortions.astype(float)
    matrix[[0, 1], [0, 1]] *= np.exp(unknowns[ZOOM])
    # With the square as its second coefficient, a lens never folds back.
    distortions[:2] += unknowns[DISTORTION], unknowns[DISTORTION] ** 2
    translation_m = -rotation[:, 2] * unknowns[HEIGHT]
    return replace(
        lens, to_scale=False, matrix=matrix, distortions=distortions, rotation=rotation, translation_m=translation_m
    )


def fit_upright(
    lens: Camera,
    geometries_through: Callable[[Camera], Sequence[PassGeometry]],
    *,
    lens_known: bool = False,
    one_person: bool = True,
    stoops: bool = True,
) -> Upright:
    """Robust Gauss-Newton steps on the unknowns, which priors hold where the walk says nothing.

    Parameters
    ----------
    lens : Camera
        The usual lens for the picture's size, or the known one.
    geometries_through : Callable[[Camera], Sequence[PassGeometry]]
        The passes, as a trial camera would have them.
    one_person : bool
        Whether all passes have one stature.
    stoops : bool
        Whether their leans hold the walker's own forward lean.
    """
    usual, spreads = _USUAL.copy(), _SPREADS.copy()
    fixed = [ZOOM, DISTORTION] * lens_known + [STOOP] * (not stoops)
    usual[fixed], spreads[fixed] = 0, 1e-9
    stature_spread = _OWN_STATURE_SPREAD if one_person else _STATURE_SPREAD

    def errors(unknowns: Floats) -> Floats:
        geometries = geometries_through(_camera(lens, unknowns))
        return np.nan_to_num(np.hstack([_errors(geometry, unknowns, stature_spread) for geometry in geometries]))

    unknowns = usual
    for number in range(_ROUNDS):
        plain, confidence = errors(unknowns)
        found = plain * confidence
        limit = _OUTLIER_ERRORS * max(1, np.quantile(np.abs(found), _BULK_QUANTILE))
        weights = 1 / np.sqrt(1 + (found / limit) ** 2)
        nudged = np.array([errors(one)[0] for one in unknowns + _NUDGE * np.eye(len(usual))])
        jacobian = (nudged - plain) * confidence * weights / _NUDGE
        covariance = np.linalg.inv(jacobian @ jacobian.T + np.diag(spreads**-2))
        change = -covariance @ (jacobian @ (found * weights) + (unknowns - usual) / spreads**2)
        largest = np.abs(change / _SPREADS).max()
        unknowns = unknowns + change / max(largest / _LARGEST_STEP, 1) * (1 if number < _ROUNDS / 2 else 0.5)
        unknowns[HEIGHT] = max(unknowns[HEIGHT], _LOWEST_CAMERA_M)
        if largest < _SETTLED_STEP:
            break
    stds = np.sqrt(covariance.diagonal())
    tilt_std_deg = float(np.degrees(np.hypot(stds[TILT], stds[ROLL])))
    misfit = float(np.sqrt(np.mean(found**2)))
    return Upright(
        _camera(lens, unknowns), float(stds[ZOOM]), tilt_std_deg, float(stds[HEIGHT] / unknowns[HEIGHT]), misfit
    )


def step_means(steps: Floats) -> Floats:
    """(windows, frames): means over one step, in which the limbs' swing cancels, half a step apart."""
    spare = max(float(np.ptp(steps)) - 1, 0.5)
    middles = steps[0] + 0.5 + spare % 0.5 / 2 + np.arange(int(2 * spare) + 1) / 2
    weights = np.clip(3 - 5 * np.abs(middles[:, None] - steps), 1e-9, 1)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def _errors(geometry: PassGeometry, unknowns: Floats, stature_spread: float) -> Floats:
    """(2, errors): each in usual errors, and the confidence in it."""
    means = step_means(geometry.steps)
    feet_m, steps = means @ geometry.feet_m, means @ geometry.steps + 1e-6 * np.arange(len(means))
    place = feet_m[:, 0] + 1j * feet_m[:, 1]
    velocity = np.gradient(place, steps)
    pace, leftwards = np.abs(velocity) + _LEAST_STEP_M, 1j * place / np.abs(place)
    banking = np.gradient(velocity, steps) / _GRAVITY
    leaning = unknowns[STOOP] * velocity / pace + banking
    level_m, paces = feet_m[:, 2].mean(), np.log(pace)
    each = [
        # A wrong distance moves the feet along the line of sight, and so further for a higher camera.
        (feet_m[:, 2] - level_m) / (_LEVEL_NOISE_M * np.hypot(1, level_m)),
        (means @ geometry.lean_rad - (leaning / leftwards).real) / _LEAN_NOISE_RAD,
        (paces - paces.mean()) / _PACE_NOISE,
    ]
    if geometry.facing_rad is not None:
        each.append(np.angle(means @ np.exp(1j * geometry.facing_rad) / velocity) / _FACING_NOISE_RAD)
    whole = (
        (level_m + unknowns[HEIGHT]) / np.hypot(1, level_m) / stature_spread,
        np.log(pace.mean() / _USUAL_STEP_M) / _STEP_SPREAD,
    )
    # Windows overlap by half.
    confidence = np.tile(1 / np.hypot(1, np.abs(banking) / _TURNING_RAD), len(each)) / np.sqrt(2)
    return np.array([np.append(each, whole), np.append(confidence, [1, 1])])
