"""Seven ellipses to a silhouette, and the 29 features that Lee 2002 (2.2) takes from them."""

import math
from dataclasses import dataclass

import numpy as np

from gaitprint.core.arrays import Floats, Integers
from gaitprint.core.kernel import kernel
from gaitprint.core.runs import Runs, Silhouettes

REGIONS = ("head", "chest", "back", "front thigh", "back thigh", "front calf", "back calf")
MEASURES = ("x", "y", "elongation", "orientation")
REGION_FEATURES = tuple(f"{region} {measure}" for region in REGIONS for measure in MEASURES)
FEATURES = (*REGION_FEATURES, "centroid y")

# Each region's orientations span half a turn about its usual lean, so the cut lies where its axis never points.
_USUAL_LEAN = np.radians([0, 0, 0, -20, 10, -45, 30])


@dataclass(frozen=True, eq=False)
class Ellipses:
    """The ellipses of each frame's `REGIONS`, in the frame's pixels. An empty region is NaN.

    Attributes
    ----------
    centres : Floats
        (frames, 7, 2) column and row, where pixel (0, 0) covers 0 to 1.
    variances : Floats
        (frames, 7, 2) along the major and the minor axis. The ellipse's radii are twice their roots.
    tilts : Floats
        (frames, 7) radians by which the major axis is turned clockwise from upright.
    centroids : Floats
        (frames, 2) of the whole silhouette.
    """

    centres: Floats
    variances: Floats
    tilts: Floats
    centroids: Floats


def fit_ellipses(silhouettes: Silhouettes, direction: int) -> Ellipses:
    """Fit an ellipse to each of seven regions of a silhouette from the side [1]_.

    A silhouette is cut at its centroid's row, and each part is halved. The top band is the head; the other three are
    split at the centroid's column.

    Parameters
    ----------
    silhouettes : Silhouettes
        The masks of a side view.
    direction : int
        +1 if the walker faces right, and -1 if left.

    Returns
    -------
    Ellipses
        Those of each frame's `REGIONS`. An empty region is NaN.

    References
    ----------
    .. [1] Lily Lee, *Gait Analysis for Classification*, PhD thesis, MIT, 2002, section 2.2.
    """
    fitted, centroids = np.empty((len(silhouettes), 7, 5)), np.empty((len(silhouettes), 2))
    _fit(fitted, centroids, silhouettes.runs, silhouettes.starts, direction > 0)
    return Ellipses(fitted[..., :2], fitted[..., 2:4], fitted[..., 4], centroids)


def ellipse_series(silhouettes: Silhouettes, direction: int) -> Floats:
    """(frames, 29): the `FEATURES` of a walker who faces right (`direction` +1) or left (-1). NaN is missing.

    x is forwards and y upwards from the centroid, in heights of the silhouette; the centroid's own y is from the
    lowest row. Elongation is the ratio of the variances. Orientation is the forward lean of the major axis, in radians.
    """
    ellipses = fit_ellipses(silhouettes, direction)
    _, top, _, bottom = silhouettes.boxes.T
    height = np.maximum(bottom - top, 1)
    regions = np.empty((len(silhouettes), 7, 4))
    regions[..., :2] = (ellipses.centres - ellipses.centroids[:, None]) * [direction, -1] / height[:, None, None]
    regions[..., 2] = ellipses.variances[..., 0] / ellipses.variances[..., 1]
    lean = direction * ellipses.tilts
    regions[..., 3] = lean - np.pi * np.rint((lean - _USUAL_LEAN) / np.pi)
    return np.column_stack([regions.reshape(-1, 28), (bottom - ellipses.centroids[:, 1]) / height])


@kernel
def _fit(fitted: Floats, centroids: Floats, runs: Runs, starts: Integers, faces_right: bool) -> None:
    sums = np.empty((7, 6))
    for frame in range(len(fitted)):
        own = runs[starts[frame] : starts[frame + 1]]
        if not len(own):
            fitted[frame], centroids[frame] = np.nan, np.nan
            continue
        area = columns = rows = 0
        for index in range(len(own)):
            length = own[index, 2] - own[index, 1]
            area += length
            columns += length * (own[index, 1] + own[index, 2])
            rows += length * (2 * own[index, 0] + 1)
        x, y = columns / (2 * area), rows / (2 * area)
        centroids[frame, 0], centroids[frame, 1] = x, y
        split, level = math.floor(x + 0.5), math.floor(y + 0.5)
        top, bottom = own[0, 0], own[-1, 0] + 1
        first = 0
        for band, edge in enumerate(((top + y) / 2, y, (y + bottom) / 2, float(bottom))):
            stop = first
            while stop < len(own) and own[stop, 0] + 0.5 < edge:
                stop += 1
            if band == 0:
                _sum(sums[0], own[first:stop], split, level, -65536, 65536)
            else:
                _sum(sums[2 * band - faces_right], own[first:stop], split, level, 0, 65536)
                _sum(sums[2 * band - 1 + faces_right], own[first:stop], split, level, -65536, 0)
            first = stop
        for region in range(7):
            _ellipse(fitted[frame, region], sums[region], split, level)


@kernel
def _sum(sums: Floats, runs: Runs, split: int, level: int, least: int, most: int) -> None:
    """Exact moments about (`split`, `level`), of the parts of runs from `least` to `most` columns right of it."""
    area = xs = ys = xxs = xys = yys = 0
    for index in range(len(runs)):
        y = runs[index, 0] - level
        first, stop = min(max(runs[index, 1] - split, least), most), min(max(runs[index, 2] - split, least), most)
        length, twice_x = stop - first, stop * stop - first * first
        area += length
        xs += twice_x
        ys += length * y
        xxs += stop * stop * stop - first * first * first
        xys += twice_x * y
        yys += length * y * y
    sums[0], sums[1], sums[2], sums[3], sums[4], sums[5] = area, xs / 2, ys, xxs / 3, xys / 2, yys


@kernel
def _ellipse(fitted: Floats, sums: Floats, split: int, level: int) -> None:
    x, y = sums[1] / sums[0], sums[2] / sums[0]
    # A pixel's own variance of 1/12 keeps thin regions finite. The integral along a run holds it already.
    across, down = sums[3] / sums[0] - x * x, sums[5] / sums[0] - y * y + 1 / 12
    both = sums[4] / sums[0] - x * y
    mean, reach = (across + down) / 2, math.sqrt((across - down) ** 2 / 4 + both * both)
    fitted[0], fitted[1], fitted[2], fitted[3] = split + x, level + y + 0.5, mean + reach, mean - reach
    fitted[4] = math.atan2(-2 * both, down - across) / 2
