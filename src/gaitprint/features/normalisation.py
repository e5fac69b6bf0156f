"""Silhouettes brought to a common place and size, straight from their runs."""

from dataclasses import dataclass

import numpy as np

from gaitprint.core.arrays import Floats, Image, Integers
from gaitprint.core.kernel import kernel
from gaitprint.core.runs import Runs, Silhouettes


@dataclass(frozen=True, eq=False)
class Window:
    """The part of each frame that becomes a picture, in the frame's pixels; each field is (frames,).

    Pixel (0, 0) covers 0 to 1 on both axes. `centre` is the column of the middle of the window's top edge, and moves
    by `shear` with each row. A negative `width` mirrors the picture.
    """

    centre: Floats
    top: Floats
    width: Floats
    height: Floats
    shear: Floats


def centroids(silhouettes: Silhouettes) -> Floats:
    """(frames, 2): the column and row of each centroid, where pixel (0, 0) covers 0 to 1. An empty frame has zeros."""
    return _centroids(silhouettes.runs, silhouettes.starts)


def normalise(
    silhouettes: Silhouettes,
    *,
    size: tuple[int, int] = (64, 64),
    mirror: bool = False,
    height_px: float | None = None,
) -> Floats:
    """Scale and centre silhouettes into pictures of one size.

    Each silhouette fills the picture's height, keeps its aspect ratio and has its centroid in the middle column.

    Parameters
    ----------
    silhouettes : Silhouettes
        The masks.
    size : (int, int), default (64, 64)
        The pictures' width and height.
    mirror : bool, default False
        Swap left and right.
    height_px : float, optional
        Keep the true size instead: a picture spans this many of the frame's rows, and the silhouette stands on its
        lower edge.

    Returns
    -------
    (frames, height, width) ndarray
        The share of each cell that is covered, from 0 to 1.

    Notes
    -----
    A stray speck above or below the walker changes the scale.
    """
    _, top, _, bottom = silhouettes.boxes.T.astype(float)
    height = np.maximum(bottom - top, 1) if height_px is None else np.full(len(top), float(height_px))
    width = height * size[0] / size[1] * (-1 if mirror else 1)
    window = Window(centroids(silhouettes)[:, 0], bottom - height, width, height, np.zeros_like(top))
    return resample(silhouettes, window, size)


def opengait_frames(silhouettes: Silhouettes) -> Image:
    """(frames, 64, 64) of 0 to 255 as OpenGait's models expect: full height, with half of the mask on either side."""
    left, top, _, bottom = silhouettes.boxes.T.astype(float)
    masses = (np.cumsum(silhouettes.crop(index).sum(axis=0)) for index in range(len(silhouettes)))
    middles = left + [np.interp(mass[-1] / 2, [0, *mass], np.arange(len(mass) + 1)) for mass in masses]
    window = Window(middles, top, bottom - top, bottom - top, np.zeros_like(top))
    return np.asarray(np.rint(255 * resample(silhouettes, window, (64, 64)).clip(0, 1)), np.uint8)


def resample(silhouettes: Silhouettes, window: Window, size: tuple[int, int]) -> Floats:
    """Pictures (frames, height, width) of `size` (width, height): the exact share of each cell that is covered."""
    pictures = np.zeros((len(silhouettes), size[1], size[0]), np.float32)
    places = np.column_stack([window.centre, window.top, window.width, window.height, window.shear]).astype(float)
    _cover(pictures, silhouettes.runs, silhouettes.starts, np.ascontiguousarray(places))
    return pictures


@kernel
def _centroids(runs: Runs, starts: Integers) -> Floats:
    centres = np.zeros((len(starts) - 1, 2))
    for frame in range(len(centres)):
        area = columns = rows = 0
        for index in range(starts[frame], starts[frame + 1]):
            row, first, stop = int(runs[index, 0]), int(runs[index, 1]), int(runs[index, 2])
            area += stop - first
            columns += (stop - first) * (first + stop)
            rows += (stop - first) * (2 * row + 1)
        centres[frame, 0], centres[frame, 1] = columns / max(2 * area, 1), rows / max(2 * area, 1)
    return centres


@kernel
def _cover(pictures: Floats, runs: Runs, starts: Integers, places: Floats) -> None:
    _, height, width = pictures.shape
    # A run marks only its two ends; a running sum along each row then fills it.
    edges = np.zeros((height, width + 2))
    for frame in range(len(pictures)):
        centre, top, shear = places[frame, 0], places[frame, 1], places[frame, 4]
        across, down = width / places[frame, 2], height / places[frame, 3]
        for index in range(starts[frame], starts[frame + 1]):
            depth = runs[index, 0] - top
            middle = centre + shear * (depth + 0.5)
            one = min(max((runs[index, 1] - middle) * across + width / 2, 0.0), float(width))
            other = min(max((runs[index, 2] - middle) * across + width / 2, 0.0), float(width))
            left, right = min(one, other), max(one, other)
            first, last = int(left), int(right)
            upper, lower = max(depth * down, 0.0), min((depth + 1) * down, float(height))
            row = int(upper)
            while max(upper, float(row)) < lower:
                share = min(lower, row + 1.0) - max(upper, float(row))
                edges[row, first] += share * (first + 1 - left)
                edges[row, first + 1] += share * (left - first)
                edges[row, last] -= share * (last + 1 - right)
                edges[row, last + 1] -= share * (right - last)
                row += 1
        for row in range(height):
            total = 0.0
            for column in range(width):
                total += edges[row, column]
                edges[row, column] = 0
                pictures[frame, row, column] = total if total > 1e-9 else 0.0
