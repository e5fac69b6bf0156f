"""A camera from points whose place is known in its picture and in the world (Abdulsattar 2016, 3.2.1.2)."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from gaitprint.core.arrays import Flags, Floats
from gaitprint.core.camera import Camera
from gaitprint.core.errors import InputError
from gaitprint.formats.cameras import HIGHEST_CAMERA_M
from gaitprint.geometry.calibration.refinement import EVERYTHING, LEAST_NOISE_PX, POSE, Refined, refine
from gaitprint.geometry.calibration.start import focal_guesses, pose_guess, straightened

# Four points fix a camera, and from six on a wrong one shows. The most is far above anything that is clicked.
FEWEST_POINTS, FEWEST_TO_CHECK, MOST_POINTS = 4, 6, 5000
_LEAST_BREADTH = 0.01  # As a share of their length. Narrower points lie on a line.

# The search for mis-clicks.
_POINTS_A_MISCLICK, _MOST_LEFT_OUT = 4, 10  # One more may be left out for every so many points beyond six.
# Among few points a bad one bends the fit and hides, so many are tried. Among many it is one of the worst three.
_MANY_POINTS, _SUSPECTS_AMONG_FEW, _SUSPECTS_AMONG_MANY = 20, 12, 3
# Leaving out a mis-click lowers the cost by this many variances; an honest point's share averages two.
_MISCLICK_VARIANCES = 40
_CLEAN_NOISE_WIDTHS = 0.0025  # Of the picture: careful clicks leave less, and the search ends.

# Judging the fit.
_WORST_NOISE_WIDTHS = 0.012  # 23 pixels in full HD, which no click is off by.
# Above both of these the points are tried in a mirrored world too, which is believed if it fits so many times better.
_SUSPECT_NOISE_WIDTHS, _SUSPECT_NOISE_PX, _MIRROR_GAIN = 0.003, 1.5, 3
_WORST_FOCAL_STD = 0.25  # As a share. Beyond this the focal length is the prior's, and not the points'.
_Fit = Callable[[Floats, Floats], Refined | None]


@dataclass(frozen=True, eq=False)
class PointFit:
    """`errors_px` has every point's distance from its projection; `used` is false for mis-clicked points.

    `focal_std` is the focal length's standard error as a share of it: 0 for a lens that was given.
    """

    camera: Camera
    errors_px: Floats
    used: Flags
    focal_std: float

    @property
    def error_px(self) -> float:
        return float(np.sqrt(np.mean(self.errors_px[self.used] ** 2)))


def camera_from_points(
    pixels: ArrayLike, points_m: ArrayLike, size: tuple[int, int], *, name: str = "camera", lens: Camera | None = None
) -> PointFit:
    """Fit a camera to pixels (points, 2) in a picture of `size` and their positions (points, 3), in metres with z up.

    Lines are straightened, a linear solution is found, and all parameters are refined together. Four points are the
    least, and all may lie on the floor unless the camera looks straight down. From six on, a mis-clicked one is
    left out. With a `lens`, only the pose is fitted. Raises InputError, named after the camera, if no sound one fits.
    """
    clicks, places_m = np.asarray(pixels, float), np.asarray(points_m, float)
    _check_points(clicks, places_m, size, name)
    # Far from the origin, as on a survey grid, rotation and translation can't be told apart.
    middle_m = places_m.mean(axis=0)
    ideal = clicks if lens is None else flat_points(lens, clicks) * lens.matrix[1, 1] + (np.array(size) - 1) / 2
    fit = partial(_fit, size=size, focal_px=None if lens is None else float(lens.matrix[1, 1]))
    refined, used = _without_misclicks(fit, ideal, places_m - middle_m, size)
    if refined is None or refined.noise_px > max(_SUSPECT_NOISE_WIDTHS * max(size), _SUSPECT_NOISE_PX):
        _check_handedness(refined, _without_misclicks(fit, ideal, (places_m - middle_m) * (-1, 1, 1), size)[0], name)
    if refined is None or refined.noise_px > _WORST_NOISE_WIDTHS * max(size) or refined.parameters[6:8].min() <= 0:
        raise InputError(name, "no camera fits these points", "check that each pixel belongs to its position")
    camera = refined.camera(name, size)
    posed = replace(lens or camera, name=name, rotation=camera.rotation)
    camera = replace(posed, translation_m=camera.translation_m - camera.rotation @ middle_m)
    result = PointFit(camera, point_errors_px(camera, clicks, places_m), used, refined.focal_std)
    _check_result(result)
    return result


def point_errors_px(camera: Camera, pixels: Floats, points_m: Floats) -> Floats:
    """Infinite for a point that the camera can't see."""
    errors = np.linalg.norm(camera.project(points_m) - pixels, axis=1)
    return np.where(np.isnan(errors), np.inf, errors)


def flat_points(lens: Camera, pixels: Floats) -> Floats:
    """Where the rays through pixels cross the plane at depth 1 in the camera's own frame."""
    rays = lens.rays(pixels) @ lens.rotation.T
    if len(beyond := pixels[np.isnan(rays[:, 0])]):
        cause = f"its lens model doesn't reach as far out as pixel ({beyond[0, 0]:.0f}, {beyond[0, 1]:.0f})"
        raise InputError(lens.name, cause, "find the lens again, with the board in the picture's corners too")
    return rays[:, :2] / rays[:, 2:]


def _fit(pixels: Floats, points_m: Floats, *, size: tuple[int, int], focal_px: float | None) -> Refined | None:
    centre = (np.array(size) - 1) / 2
    straight = pixels if focal_px else straightened(pixels, points_m, size)
    starts = []
    for focal in [focal_px] if focal_px else focal_guesses(straight, points_m, size):
        if guess := pose_guess((straight - centre) / focal, points_m):
            starts.append((guess[1] * focal, np.concatenate([guess[0], [focal, focal], centre, np.zeros(5)])))
    if not starts:
        return None
    return refine(min(starts, key=lambda start: start[0])[1], pixels, points_m, size, POSE if focal_px else EVERYTHING)


def _without_misclicks(
    fit: _Fit, pixels: Floats, points_m: Floats, size: tuple[int, int]
) -> tuple[Refined | None, Flags]:
    """Refit without each suspect in turn, since a fit to all bends towards the bad point and hides it.

    One bad point can also mask another, so the search goes on past a step that gains little.
    """
    used = np.ones(len(pixels), bool)
    refined = fit(pixels, points_m)
    best = refined, used
    for _ in range(min(1 + (len(pixels) - FEWEST_TO_CHECK) // _POINTS_A_MISCLICK, _MOST_LEFT_OUT)):
        if refined is None or refined.cost < _MISCLICK_VARIANCES * LEAST_NOISE_PX**2:
            break
        errors = np.where(used, point_errors_px(refined.camera("", size), pixels, points_m), -1)
        count = _SUSPECTS_AMONG_FEW if used.sum() < _MANY_POINTS else _SUSPECTS_AMONG_MANY
        suspects = np.argsort(-errors)[: min(used.sum(), count)]
        subsets = [used & (np.arange(len(used)) != suspect) for suspect in suspects]
        trials = [(trial, kept) for kept in subsets if (trial := fit(pixels[kept], points_m[kept]))]
        if not trials:
            break
        before, (refined, used) = refined, min(trials, key=lambda trial: trial[0].cost)
        if before.cost - refined.cost > _MISCLICK_VARIANCES * max(refined.noise_px, LEAST_NOISE_PX) ** 2:
            best = refined, used
        elif refined.noise_px < _CLEAN_NOISE_WIDTHS * max(size):
            break
    return best


def _check_points(pixels: Floats, points_m: Floats, size: tuple[int, int], name: str) -> None:
    if (
        pixels.shape != (len(pixels), 2)
        or points_m.shape != (len(pixels), 3)
        or not np.isfinite([*pixels.flat, *points_m.flat]).all()
    ):
        raise InputError(name, "the points are not pairs of (u, v) and (x, y, z)", "give five finite numbers for each")
    if not (count := len(np.unique(points_m, axis=0))) >= FEWEST_POINTS or len(pixels) > MOST_POINTS:
        raise InputError(name, f"there are {count} different points", f"give from {FEWEST_POINTS} to {MOST_POINTS}")
    if (outside := ((pixels < -1) | (pixels > size)).any(axis=1)).sum() > (len(pixels) >= FEWEST_TO_CHECK):
        cause = f"{outside.sum()} of the pixels lie outside a picture of {size[0]}x{size[1]}"
        raise InputError(name, cause, "give the size of the picture in which they were clicked")
    for points in (points_m, pixels):
        spreads = np.linalg.svd(points - points.mean(axis=0), compute_uv=False)
        if spreads[1] <= _LEAST_BREADTH * spreads[0]:
            raise InputError(name, "the points lie on one line", "add points to either side of it")


def _check_handedness(refined: Refined | None, mirrored: Refined | None, name: str) -> None:
    if mirrored and refined and mirrored.noise_px < refined.noise_px / _MIRROR_GAIN:
        raise InputError(name, "the points fit only in a mirrored world", "swap x and y, or reverse one of them")


def _check_result(fit: PointFit) -> None:
    name, height_m = fit.camera.name, fit.camera.centre_m[2]
    if not fit.focal_std < _WORST_FOCAL_STD or not np.isfinite(fit.error_px):
        raise InputError(name, "these points don't fix the lens", "spread them wider, and add some above the floor")
    if height_m <= 0:
        cause = "the camera would be under the floor, so the axes are probably mirrored or z is not up"
        raise InputError(name, cause, "swap x and y, so that y is to the left when facing along x, or give --up")
    if height_m > HIGHEST_CAMERA_M:
        raise InputError(
            name, f"the camera would be {height_m:.0f} m high, so the unit is probably wrong", "give --unit"
        )
