"""Where the 4 x 4 x 4 cells of a cube fall in a camera: quick estimates, with safe bounds, through any lens.

The loops are in single precision and without branches, so that they vectorise.
"""

import math

import numpy as np

from gaitprint.core.arrays import Floats
from gaitprint.core.camera import Camera, project_point
from gaitprint.core.kernel import kernel

CELLS = 64
"""Cell `16 * i + 4 * j + k` lies i, j and k steps along x, y and z from the first."""
U, V, X, Y, DEPTH, ACROSS, DOWN, OUTER, INNER = range(9)
"""Rows of the work array: the pixel; the point at unit depth; the cell's reach on that plane (as an angle for a
fisheye); and the rings that it spans.
"""

_RINGS, _SPARE_RINGS = 128, 12
EDGES = _RINGS + 1
_SAFETY = 1.02  # A factor on bounds that come from samples, for what lies between them.
_ONE, _TWO, _TINY, _NAN = np.float32(1), np.float32(2), np.float32(1e-12), np.float32(math.nan)


def unfolded(camera: Camera) -> Floats:
    """`Camera.packed` with the lens formula carried on past its fold, which bounds cells that straddle the fold."""
    return np.append(camera.packed[:26], np.inf)


def lens_bounds(camera: Camera) -> Floats:
    """(rings + 2, 4), for rings about the axis that are evenly spaced in the squared sine of the angle to it.

    A ring's row has the most pixels that u and v move, anywhere out to it, for a unit of `ACROSS` and of `DOWN`. The
    row `EDGES` has the ring from which nothing is in view, and the ring up to which the lens model holds.
    """
    angles = np.arcsin(np.sqrt(np.minimum(np.arange(_RINGS + 1) / _RINGS, 1 - 1e-6)))[:, None]
    around = np.sin(angles) * np.exp(1j * np.linspace(0, 2 * math.pi, 32, endpoint=False))
    rays = np.stack(np.broadcast_arrays(around.real, around.imag, np.cos(angles)), axis=-1)
    points, step = rays if camera.fisheye else rays / rays[..., 2:], 1e-6
    lens = np.concatenate([np.eye(3, 4).ravel(), unfolded(camera)[12:]])
    pixels, *moved = (_projected(lens, points + step * shift) for shift in (np.zeros(3), *np.eye(3)))
    slopes = np.abs(np.stack(moved, axis=-1) - pixels[..., None]) / step
    slopes = np.linalg.norm(slopes, axis=-1, keepdims=True) * (1, 0) if camera.fisheye else slopes[..., :2]
    stretch = _SAFETY * np.maximum.accumulate(slopes.max(axis=1).reshape(-1, 4))[1:]
    fold = _RINGS * camera.packed[26] / (1 + camera.packed[26])
    principal = camera.matrix[:2, 2]
    corner_px = np.hypot(*np.maximum(np.abs(principal + 1), np.abs(camera.size - principal)))
    near_picture = np.linalg.norm(pixels - principal, axis=-1).min(axis=1) <= _SAFETY * corner_px
    hidden = min(np.flatnonzero(near_picture[: int(fold) + 1])[-1] + 1, fold)
    # Far outside the picture a lens formula may have poles.
    stretch[int(hidden) + _SPARE_RINGS :] = np.inf
    return np.vstack([stretch, np.full(4, np.inf), (hidden + 1e-3, fold - 1e-3, 0, 0)])


@kernel
def _projected(packed: Floats, points: Floats) -> Floats:
    pixels = np.empty((points.shape[0], points.shape[1], 2))
    for ring in range(points.shape[0]):
        for turn in range(points.shape[1]):
            x, y, z = points[ring, turn, 0], points[ring, turn, 1], points[ring, turn, 2]
            pixels[ring, turn, 0], pixels[ring, turn, 1] = project_point(packed, x, y, z)
    return pixels


@kernel
def estimate_pixels(packed: Floats, x_m: float, y_m: float, z_m: float, step_m: float, work: Floats) -> None:
    """Fill rows U to DEPTH for the cells' centres, the first at (x, y, z). U is NaN where it can't be trusted."""
    single = np.float32
    right = single(packed[0] * x_m + packed[1] * y_m + packed[2] * z_m + packed[3])
    below = single(packed[4] * x_m + packed[5] * y_m + packed[6] * z_m + packed[7])
    ahead = single(packed[8] * x_m + packed[9] * y_m + packed[10] * z_m + packed[11])
    r0, r1, r2 = single(packed[0] * step_m), single(packed[1] * step_m), single(packed[2] * step_m)
    b0, b1, b2 = single(packed[4] * step_m), single(packed[5] * step_m), single(packed[6] * step_m)
    a0, a1, a2 = single(packed[8] * step_m), single(packed[9] * step_m), single(packed[10] * step_m)
    for cell in range(CELLS):
        i, j, k = single(np.int32(cell >> 4)), single(np.int32(cell >> 2 & 3)), single(np.int32(cell & 3))
        depth = ahead + i * a0 + j * a1 + k * a2
        depth = depth if abs(depth) > _TINY else _TINY
        inverse = _ONE / depth
        work[X * CELLS + cell] = (right + i * r0 + j * r1 + k * r2) * inverse
        work[Y * CELLS + cell] = (below + i * b0 + j * b1 + k * b2) * inverse
        work[DEPTH * CELLS + cell] = depth
    if packed[25]:
        for cell in range(CELLS):
            x, y, z = x_m + (cell >> 4) * step_m, y_m + (cell >> 2 & 3) * step_m, z_m + (cell & 3) * step_m
            work[U * CELLS + cell], work[V * CELLS + cell] = project_point(packed, x, y, z)
        return
    fx, fy, cx, cy, skew = (
        single(packed[12]),
        single(packed[13]),
        single(packed[14]),
        single(packed[15]),
        single(packed[16]),
    )
    k1, k2, p1, p2 = single(packed[17]), single(packed[18]), single(packed[19]), single(packed[20])
    k3, k4, k5, k6 = single(packed[21]), single(packed[22]), single(packed[23]), single(packed[24])
    nearest, widest = single(step_m), single(0.999 * packed[26])
    for cell in range(CELLS):
        x, y = work[X * CELLS + cell], work[Y * CELLS + cell]
        s = x * x + y * y
        gain = (_ONE + s * (k1 + s * (k2 + s * k3))) / (_ONE + s * (k4 + s * (k5 + s * k6)))
        bent_x = x * gain + _TWO * p1 * x * y + p2 * (s + _TWO * x * x)
        bent_y = y * gain + p1 * (s + _TWO * y * y) + _TWO * p2 * x * y
        trusted = (work[DEPTH * CELLS + cell] > nearest) & (s < widest)
        work[U * CELLS + cell] = fx * bent_x + skew * bent_y + cx if trusted else _NAN
        work[V * CELLS + cell] = fy * bent_y + cy


@kernel
def bound_reach(packed: Floats, half_m: float, work: Floats) -> None:
    """Fill rows ACROSS to INNER, after `estimate_pixels`, for cells that extend `half_m` each way from their centres.

    A cell that may touch the camera's own plane reaches the last ring; one wholly behind it lies there.
    """
    single = np.float32
    r0, r1, r2 = single(packed[0] * half_m), single(packed[1] * half_m), single(packed[2] * half_m)
    b0, b1, b2 = single(packed[4] * half_m), single(packed[5] * half_m), single(packed[6] * half_m)
    a0, a1, a2 = single(packed[8] * half_m), single(packed[9] * half_m), single(packed[10] * half_m)
    safety, zero, rings = single(_SAFETY), single(0), single(_RINGS)
    half_right, half_below = safety * (abs(r0) + abs(r1) + abs(r2)), safety * (abs(b0) + abs(b1) + abs(b2))
    half_depth = safety * (abs(a0) + abs(a1) + abs(a2))
    for cell in range(CELLS):
        x, y, depth = work[X * CELLS + cell], work[Y * CELLS + cell], work[DEPTH * CELLS + cell]
        inverse = _ONE / (depth - half_depth)
        across = (abs(r0 - x * a0) + abs(r1 - x * a1) + abs(r2 - x * a2)) * inverse
        down = (abs(b0 - y * a0) + abs(b1 - y * a1) + abs(b2 - y * a2)) * inverse
        outer = rings - rings / (_ONE + (abs(x) + across) ** 2 + (abs(y) + down) ** 2)
        aside2 = max(abs(x * depth) - half_right, zero) ** 2 + max(abs(y * depth) - half_below, zero) ** 2
        inner = rings * aside2 / (aside2 + (depth + half_depth) ** 2)
        work[ACROSS * CELLS + cell], work[DOWN * CELLS + cell] = across, down
        work[OUTER * CELLS + cell] = outer if depth > half_depth * safety else rings
        work[INNER * CELLS + cell] = inner if depth > -half_depth else rings
    for cell in range(CELLS if packed[25] else 0):
        x, y, depth = work[X * CELLS + cell], work[Y * CELLS + cell], work[DEPTH * CELLS + cell]
        work[ACROSS * CELLS + cell] = math.sqrt(
            3 * half_m**2 / max(depth**2 * (1 + x * x + y * y) - 3 * half_m**2, 0.0)
        )
        work[DOWN * CELLS + cell] = zero
