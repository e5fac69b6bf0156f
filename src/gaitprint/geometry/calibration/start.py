"""First guesses at a camera from known points: straighten lines, then the direct linear transform."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations

import cv2
import numpy as np

from gaitprint.core.arrays import Floats
from gaitprint.formats.calibrations.matrices import decomposed

# Of the division model, with radii as shares of the half diagonal; barrel distortion is negative.
_DISTORTIONS = np.linspace(-0.6, 0.2, 81)
# Lines through the centre stay straight under any distortion; this small cost for each unit of it then prefers none.
_DISTORTION_COST = 0.005
_FOCAL_WIDTHS = np.geomspace(0.4, 6, 7)  # From a very wide lens to a long one.
# The direct linear transform has eleven unknowns, and fails for points that are within this of one plane.
_FEWEST_DLT_POINTS, _FLAT_M = 6, 0.01


def straightened(pixels: Floats, points_m: Floats, size: tuple[int, int]) -> Floats:
    """Pixels with the radial distortion removed that bends the rows of points along the world's axes."""
    centre, half_diagonal = (np.array(size) - 1) / 2, np.hypot(*size) / 2
    offsets = (pixels - centre) @ (1, 1j) / half_diagonal
    triples = np.array(list(_triples_in_line(points_m)), int).reshape(-1, 3)
    if len(triples) < 3:
        return pixels
    tried = offsets / (1 + _DISTORTIONS[:, None] * np.abs(offsets) ** 2)
    first, middle, last = (tried[:, triples[:, place]] for place in range(3))
    sags = np.abs(((middle - first) * np.conj(last - first)).imag) / (np.abs(last - first) ** 2 + 1e-12)
    best = tried[np.argmin(sags.mean(axis=1) + _DISTORTION_COST * np.abs(_DISTORTIONS))]
    return np.asarray(np.column_stack([best.real, best.imag]) * half_diagonal + centre)


def _triples_in_line(points_m: Floats) -> Iterator[tuple[int, int, int]]:
    for axes in combinations(range(3), 2):
        _, lines, counts = np.unique(points_m[:, axes].round(3), axis=0, return_inverse=True, return_counts=True)
        for line in np.flatnonzero(counts > 2):
            members = np.flatnonzero(lines == line)
            first, *middles, last = members[np.argsort(points_m[members, 3 - sum(axes)])]
            yield from ((first, middle, last) for middle in middles)


def linear_camera(pixels: Floats, points_m: Floats) -> Floats:
    """The 3x4 projection matrix of six or more points that are not in one plane (Hartley and Zisserman's DLT)."""
    (image, to_image), (world, to_world) = _conditioned(pixels), _conditioned(points_m)
    zeros = np.zeros_like(world)
    equations = np.block([[world, zeros, -image[:, :1] * world], [zeros, world, -image[:, 1:2] * world]])
    solution = np.linalg.svd(equations, full_matrices=False)[2][-1].reshape(3, 4)
    return np.asarray(np.linalg.solve(to_image, solution @ to_world))


def _conditioned(points: Floats) -> tuple[Floats, Floats]:
    transform = np.eye(points.shape[1] + 1)
    transform[:-1, -1] = -points.mean(axis=0)
    transform[:-1] /= points.std(axis=0).mean()
    return np.column_stack([points, np.ones(len(points))]) @ transform.T, transform


def focal_guesses(pixels: Floats, points_m: Floats, size: tuple[int, int]) -> list[float]:
    """The DLT's focal length, and a range of others, since it fails for few points or nearly flat ones."""
    guesses = list(_FOCAL_WIDTHS * max(size))
    with suppress(ValueError):
        if len(pixels) >= _FEWEST_DLT_POINTS and np.linalg.matrix_rank(points_m - points_m.mean(axis=0), _FLAT_M) == 3:
            guesses.append(decomposed(linear_camera(pixels, points_m))[0].matrix[1, 1])
    return guesses


def pose_guess(flat: Floats, points_m: Floats) -> tuple[Floats, float] | None:
    """A rotation vector and a translation as six numbers, and their RMS error, from undistorted points at depth 1."""
    try:
        found, turns, shifts, errors = cv2.solvePnPGeneric(
            points_m, np.ascontiguousarray(flat), np.eye(3), np.zeros(4), flags=cv2.SOLVEPNP_SQPNP
        )
    except cv2.error:
        return None
    return (np.append(turns[0], shifts[0]), float(np.ravel(errors)[0])) if found else None
