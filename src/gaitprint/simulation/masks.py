"""A simulated body's outline in any camera."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from gaitprint.core.arrays import Floats, Image, Integers
from gaitprint.core.camera import Camera
from gaitprint.core.kernel import kernel
from gaitprint.core.runs import Silhouettes, mask_runs
from gaitprint.simulation.body import TRUNK_PARTS
from gaitprint.simulation.performance import Performance

_ANGLES = np.linspace(0, 2 * np.pi, 20, endpoint=False)
_CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
_FRAMES_AT_ONCE = 64


@dataclass(frozen=True, eq=False)
class Patch:
    """The box of a frame that holds the walker. A label is 0, or 1 more than the nearest part's number."""

    labels: Image
    left: int
    top: int

    @property
    def window(self) -> tuple[slice, slice]:
        return np.s_[self.top : self.top + self.labels.shape[0], self.left : self.left + self.labels.shape[1]]


def silhouettes(performance: Performance, camera: Camera, times_s: ArrayLike) -> Silhouettes:
    """Draw a simulated walker's exact masks.

    Parameters
    ----------
    performance : Performance
        The walk, from `perform`.
    camera : Camera
        The camera that films it.
    times_s : (N,) array_like
        Moments on the performance's clock, in seconds.

    Returns
    -------
    Silhouettes
        A mask for each moment. It is empty where no one is in view.
    """
    drawn = patches(performance, camera, times_s)
    return Silhouettes.from_runs([mask_runs(patch.labels, patch.left, patch.top) for patch in drawn])


def patches(
    performance: Performance, camera: Camera, times_s: ArrayLike, *, lamp_m: Floats | None = None
) -> Iterator[Patch]:
    """The walker at each time or, given a lamp, the shadow that it casts on the floor."""
    times, parts = np.asarray(times_s, float), performance.body.parts
    for first in range(0, len(times), _FRAMES_AT_ONCE):
        batch = times[first : first + _FRAMES_AT_ONCE]
        ellipsoids_m = performance.ellipsoids_m(batch)
        rims_m = _rims(ellipsoids_m, camera.centre_m if lamp_m is None else lamp_m)
        if lamp_m is not None:
            rims_m = lamp_m + (rims_m - lamp_m) * lamp_m[2] / (lamp_m[2] - rims_m[..., 2:])
        rims = camera.project(rims_m)
        rims[(batch < 0) | (batch > performance.duration_s)] = np.nan
        seen = np.isfinite(rims.sum(axis=(2, 3)))[:, parts].all(axis=2)
        distances = np.linalg.norm(ellipsoids_m[..., 3] - camera.centre_m, axis=2)[:, parts].sum(axis=2)
        # The trunk's parts keep their own order, or clothes and hair would flicker.
        distances[:, :TRUNK_PARTS] = distances[:, 1:2]
        starts, stops = (_bound(edge, rims, camera.size) for edge in (np.fmin, np.fmax))
        for index, far_to_near in enumerate(np.argsort(-distances, axis=1, stable=True)):
            (left, top), (right, bottom) = starts[index], stops[index]
            labels = np.zeros((bottom - top, right - left), np.uint8)
            _paint(labels, rims[index] - (left, top), parts, far_to_near[seen[index, far_to_near]])
            yield Patch(labels, int(left), int(top))


def _bound(edge: np.ufunc, rims: Floats, size: tuple[int, int]) -> Integers:
    extremes = np.column_stack([edge.reduce(rims[..., axis], axis=(1, 2)) for axis in (0, 1)])
    return np.asarray(np.ceil(np.nan_to_num(extremes)).clip(0, size), int)


def _rims(ellipsoids_m: Floats, eye_m: Floats) -> Floats:
    """(frames, ellipsoids, points, 3): the outline of each, in the same directions for all."""
    axes, centres = ellipsoids_m[..., :3], ellipsoids_m[..., 3]
    sight = centres - eye_m
    across = np.cross(sight, (1e-4, 0, 1))
    plane = np.stack([across, np.cross(sight, across)], axis=-2)
    stretched = _CIRCLE @ (plane / np.linalg.norm(plane, axis=-1, keepdims=True) @ axes)
    stretched /= np.sqrt(np.einsum("...i,...i", stretched, stretched))[..., None]
    rims_m: Floats = stretched @ np.ascontiguousarray(axes.swapaxes(-1, -2)) + centres[:, :, None]
    return rims_m


@kernel
def _paint(labels: Image, rims: Floats, parts: Integers, order: Integers) -> None:
    """Fill each part between the leftmost and rightmost of its two rims and the lines that join them."""
    height, width = labels.shape
    points = rims.shape[1]
    lefts, rights = np.empty(height), np.empty(height)
    for part in order:
        for row in range(height):
            lefts[row], rights[row] = width, -1
        for edge in range(3 * points):
            kind, point = edge // points, edge % points
            start, end = parts[part, kind % 2], parts[part, min(kind, 1)]
            onward = point if kind == 2 else (point + 1) % points
            x0, y0, x1, y1 = rims[start, point, 0], rims[start, point, 1], rims[end, onward, 0], rims[end, onward, 1]
            slope = (x1 - x0) / (y1 - y0)
            for row in range(max(int(np.ceil(min(y0, y1))), 0), min(int(np.ceil(max(y0, y1))), height)):
                x = x0 + (row - y0) * slope
                lefts[row], rights[row] = min(lefts[row], x), max(rights[row], x)
        for row in range(height):
            for column in range(max(int(np.ceil(lefts[row])), 0), min(int(np.ceil(rights[row])), width)):
                labels[row, np.uint64(column)] = part + 1
