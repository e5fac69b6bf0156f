"""Hulls from few cameras, tightened with what the same cameras saw at the same moment of the walker's other steps.

A stride later the walker has the same shape, and a step later its mirror image, but is seen from other angles. No two
steps are quite alike, so their silhouettes can't simply carve the hull: they only say which of its voxels are the
likelier. Enough is kept on every sight line to fill the frame's own silhouettes, which saves an arm that swings
unlike the other (silhouette consistency).
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import cv2
import numpy as np

from gaitprint.core.arrays import Flags, Floats, Integers
from gaitprint.core.camera import Camera
from gaitprint.core.kernel import kernel
from gaitprint.core.runs import Hulls, Runs, draw_runs
from gaitprint.core.walk import HullWalk
from gaitprint.geometry.projection import floor_poses, project_runs
from gaitprint.motion.gait import Gait, regular_steps
from gaitprint.motion.hull_gait import hull_gait
from gaitprint.motion.kalman import smooth_path

# More cameras than this leave little to take away, and the work grows with their number.
_MOST_CAMERAS = 8
# Two strides either way: further off, the walk has often changed.
_STEPS_EACH_WAY = 4
# Phantom arms make a fat hull's centre lurch with each step, so steps are laid over each other by a smoother path.
_PATH_LAG_STEPS = 0.5
# Of two steps, one that has under this share of the other's speed is a start, a stop or a sharp turn, with other poses.
_LEAST_SPEED_SHARE = 0.7
# A voxel that lies this much further outside a step's silhouettes is e times less likely: about a mask's error.
_MISFIT_SCALE_M = 0.01
# A sight line keeps what fits this much worse than its best voxel, so that a limb stays round.
_SLACK_M = 0.015
# Misfits are cut off at about a limb's thickness and a half, beyond which they tell nothing more.
_MOST_MISFIT_M = 0.2
# Slivers of a silhouette that are thinner than this are its ragged edge, and need not be filled.
_SLIVER = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
# Silhouettes are drawn on an upright plane, which a camera must not look down on too steeply, or stand too near to.
_STEEPEST_SLOPE, _NEAREST_STATURES = 1.3, 0.6
# The plane's width and height in statures: room for a long step, seen from above.
_PLANE_STATURES = (1.1, 1.3)
# Those of all the steps in reach, at 30 frames a second, so that memory doesn't grow with the walk.
_FRAMES_KEPT = 160
_MIRROR = np.diag([1.0, -1, 1, 1])


def tight_hulls(walk: HullWalk, gait: Gait, frames: Integers) -> Hulls:
    """Some of a walk's hulls, with less of the excess and the phantom limbs that few cameras leave.

    Only the hulls and the cameras' places are used, so it serves any stored walk.

    Parameters
    ----------
    walk : HullWalk
        A walk with its rig.
    gait : Gait
        Its `hull_gait`.
    frames : Integers
        Which hulls to give.

    Returns
    -------
    Hulls
        A part of each hull, never empty. Hulls are left whole where many cameras saw the walker, and outside steady
        walking.
    """
    views = _Views(walk, gait)
    if np.median(views.usable.sum(axis=1)) > _MOST_CAMERAS:
        return walk.hulls.take(frames)
    return Hulls.from_runs([views.tightened(frame) for frame in frames.tolist()], walk.hulls.voxel_m)


def tight_walk(walk: HullWalk) -> HullWalk:
    """The walk with `tight_hulls` in all its frames. Raises `InputError` as `hull_gait` does, if no one walks."""
    hulls = tight_hulls(walk, hull_gait(walk), np.arange(len(walk)))
    # The same walk keeps what has been measured of it.
    return walk if np.array_equal(hulls.runs, walk.hulls.runs) else replace(walk, hulls=hulls)


def _like_frames(gait: Gait, frame: int) -> Iterator[tuple[int, bool]]:
    """The frames at the same moment of the neighbouring steps, and whether each is a mirror image."""
    keys, time = gait.mid_stance_times, gait.times[frame]
    stretches = [one for one in np.split(keys, np.flatnonzero(~regular_steps(keys)) + 1) if len(one) > 1]
    steady = min(stretches, key=lambda one: max(one[0] - time, time - one[-1]))
    # The rig sees the walker for part of a step beyond the first and the last mid-stance.
    keys = np.r_[2 * steady[0] - steady[1], steady, 2 * steady[-1] - steady[-2]]
    if not keys[0] <= time <= keys[-1]:
        return
    counts, steps = np.arange(len(keys)), np.setdiff1d(np.arange(-_STEPS_EACH_WAY, _STEPS_EACH_WAY + 1), 0)
    times = np.interp(np.interp(time, keys, counts) + steps, counts, keys, left=np.nan, right=np.nan)
    interval = np.median(np.diff(gait.times))
    around = gait.times + np.array([[-0.5], [0.5]]) * gait.step_period
    speeds = np.ptp(np.interp(around, gait.times, gait.travelled_m), axis=0)
    speeds /= np.ptp(around.clip(gait.times[0], gait.times[-1]), axis=0)
    for step, then, other in zip(steps, times, gait.frames_at(times), strict=True):
        slower, faster = sorted(speeds[[frame, other]])
        if abs(gait.times[other] - then) < interval and slower > _LEAST_SPEED_SHARE * faster:
            yield int(other), bool(step % 2)


class _Views:
    """Each hull as each camera saw it, on an upright plane through the walker whose pixels are voxels.

    A vertical run falls in one column of such a picture, so pictures are stored by columns.
    """

    def __init__(self, walk: HullWalk, gait: Gait) -> None:
        self._hulls, self._gait = walk.hulls, gait
        voxel_m = walk.hulls.voxel_m
        width, height = (round(share * gait.stature_m / voxel_m) for share in _PLANE_STATURES)
        matrix = np.array([[1 / voxel_m, 0, width / 2], [0, 1 / voxel_m, height / 2], [0, 0, 1]])
        self._lens, self._grid = Camera("plane", (width, height), matrix), np.diag([voxel_m] * 3 + [1])
        middles_m = np.column_stack([gait.floor_m, np.full(len(walk), gait.stature_m / 2)])
        eyes_m = np.reshape([camera.centre_m for camera in walk.rig], (-1, 3))
        sight_m = middles_m[:, None] - eyes_m
        reach_m = np.linalg.norm(sight_m[..., :2], axis=2, keepdims=True).clip(voxel_m)
        ahead, slope = sight_m * [1, 1, 0] / reach_m, sight_m[..., 2:] / reach_m
        axes = np.stack([np.cross(ahead, [0, 0, 1]), ahead * slope - [0, 0, 1], ahead / reach_m], axis=2)
        self._to_plane = np.concatenate([axes, -axes @ eyes_m[..., None]], axis=3)
        self.usable = ((np.abs(slope) < _STEEPEST_SLOPE) & (reach_m > _NEAREST_STATURES * gait.stature_m))[..., 0]
        for index, camera in enumerate(walk.rig):
            pixels = camera.project(middles_m)
            self.usable[:, index] &= ((pixels >= 0) & (pixels < camera.size)).all(axis=1)
        floor_m, velocity = smooth_path(gait.times, gait.floor_m, _PATH_LAG_STEPS * gait.step_period)
        self._to_body = np.tile(np.eye(4), (len(walk), 1, 1))
        self._to_body[:, :3] = floor_poses(floor_m, (0, 0), -np.angle(velocity @ [1, 1j]))
        self._misfits = lru_cache(_FRAMES_KEPT)(self._draw_misfits)

    def tightened(self, frame: int) -> Runs:
        runs = self._hulls.frame(frame)
        others = [pair for pair in _like_frames(self._gait, frame) if self.usable[pair[0]].any()]
        if not others or not self.usable[frame].any():
            return runs
        misfits = np.zeros(self._hulls.cell_counts[frame], np.float32)
        for other, mirrored in [(frame, False), *others]:
            to_body = _MIRROR @ self._to_body[frame] if mirrored else self._to_body[frame]
            carried = np.linalg.solve(self._to_body[other], to_body)
            _add_worst(misfits, runs, self._projections(other, carried), self._misfits(other))
        own = self._projections(frame, np.eye(4))
        best = np.zeros((len(own), *self._lens.size), np.float32)
        _mark_best(best, runs, own, misfits)
        allowed = np.array([cv2.morphologyEx(one, cv2.MORPH_OPEN, _SLIVER) for one in best])
        # On the edge of every step's silhouettes, each adds 1.
        limits = np.maximum(allowed * np.exp(_SLACK_M / _MISFIT_SCALE_M), len(others) + 1, dtype=np.float32)
        highest = np.zeros_like(misfits)
        _add_worst(highest, runs, own, limits)
        kept = misfits <= highest
        return _kept_runs(runs, kept) if kept.any() else runs

    def _projections(self, frame: int, carried: Floats) -> Floats:
        """(cameras, 3, 4): from voxels, once they are `carried` in metres, to a frame's pictures."""
        return np.asarray(self._lens.matrix @ self._to_plane[frame, self.usable[frame]] @ carried @ self._grid)

    def _draw_misfits(self, frame: int) -> Floats:
        """(cameras, columns, rows): the exponential of how far each pixel lies outside the silhouette."""
        runs, voxel_m, size = self._hulls.frame(frame), self._hulls.voxel_m, self._lens.size
        distances_px = []
        for pose in self._to_plane[frame, self.usable[frame]]:
            drawn = project_runs(runs, voxel_m, pose, self._lens.packed, np.array([0.0, 0, 1, *size]))
            mask = np.asarray(cv2.transpose(draw_runs(drawn, size)), np.uint8)
            outside, inside = (cv2.distanceTransform(one, cv2.DIST_L2, 3) for one in (mask ^ 1, mask))
            distances_px.append(outside - inside + mask - np.float32(0.5))
        distances_m = (np.array(distances_px) * voxel_m).clip(-_MOST_MISFIT_M, _MOST_MISFIT_M)
        return np.asarray(np.exp(distances_m / _MISFIT_SCALE_M), np.float32)


@kernel
def _fall(runs: Runs, index: int, projection: Floats, pictures: Floats) -> tuple[int, float, float]:
    """The column on which a run falls, its first voxel's row, and the rows for each voxel."""
    x, y, z = runs[index, 0] + 0.5, runs[index, 1] + 0.5, runs[index, 2] + 0.5
    nearness = 1 / max(projection[2, 0] * x + projection[2, 1] * y + projection[2, 3], 1e-3)
    column = (projection[0, 0] * x + projection[0, 1] * y + projection[0, 3]) * nearness + 0.5
    row = (projection[1, 0] * x + projection[1, 1] * y + projection[1, 2] * z + projection[1, 3]) * nearness + 0.5
    return int(min(max(column, 0), pictures.shape[1] - 1)), row, projection[1, 2] * nearness


@kernel
def _add_worst(totals: Floats, runs: Runs, projections: Floats, pictures: Floats) -> None:
    """Add to each voxel the highest of the pixels on which it falls."""
    worst, last_row = np.zeros(len(totals), np.float32), pictures.shape[2] - 1.0
    for camera in range(len(pictures)):
        projection, voxel = projections[camera], np.uint64(0)
        for index in range(len(runs)):
            column, row, rise = _fall(runs, index, projection, pictures)
            for _ in range(runs[index, 2], runs[index, 3]):
                pixel = pictures[camera, np.uint64(column), np.uint32(min(max(row, 0.0), last_row))]
                worst[voxel], voxel, row = max(worst[voxel], pixel), voxel + np.uint64(1), row + rise
    for place in range(len(totals)):
        totals[place] += worst[place]


@kernel
def _mark_best(pictures: Floats, runs: Runs, projections: Floats, misfits: Floats) -> None:
    """Give each pixel the least misfit along its sight line. Those that no voxel falls on stay zero."""
    last_row = pictures.shape[2] - 1.0
    for camera in range(len(pictures)):
        projection, voxel = projections[camera], np.uint64(0)
        for index in range(len(runs)):
            column, row, rise = _fall(runs, index, projection, pictures)
            for _ in range(runs[index, 2], runs[index, 3]):
                pixel = camera, np.uint64(column), np.uint32(min(max(row, 0.0), last_row))
                pictures[pixel] = min(pictures[pixel], misfits[voxel]) if pictures[pixel] else misfits[voxel]
                voxel, row = voxel + np.uint64(1), row + rise


@kernel
def _kept_runs(runs: Runs, kept: Flags) -> Runs:
    pieces, count, voxel = np.empty((len(kept) // 2 + len(runs), 4), np.int16), 0, 0
    for index in range(len(runs)):
        for z in range(runs[index, 2], runs[index, 3]):
            if kept[voxel]:
                if z == runs[index, 2] or not kept[voxel - 1]:
                    pieces[count, 0], pieces[count, 1], pieces[count, 2] = runs[index, 0], runs[index, 1], z
                    count += 1
                pieces[count - 1, 3] = z + 1
            voxel += 1
    return pieces[:count].copy()
