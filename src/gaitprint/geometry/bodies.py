"""Telling the body in a carved hull from the ghosts where silhouette cones merely cross."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from gaitprint.core.arrays import Flags, Floats, Integers
from gaitprint.core.camera import Rig
from gaitprint.core.kernel import kernel
from gaitprint.core.pieces import unite
from gaitprint.core.runs import Runs

# A piece belongs to the body within so many times its own size, and at most this share of the body's length.
_REACH_PER_SIZE, _REACH_PER_LENGTH = 3.0, 0.12
_LARGE_PIECE_VOLUME = 0.1  # As a share of the largest. Smaller pieces can't be the body.
# Another person has this share of the body's volume. Unlike a ghost, they are seen by nearly as many cameras.
_OTHER_BODY_VOLUME, _OTHER_BODY_VIEW_SHARE, _OTHER_BODY_VIEWS = 0.3, 0.75, 3
_OUTPOST_VOXELS = 1.5  # From an extreme voxel's centre, and so a whole voxel clear of the hull.
_DIRECTIONS = np.array([way for way in product((-1, 0, 1), repeat=3) if np.count_nonzero(way) in (1, 3)], np.float32)


@dataclass(frozen=True, eq=False)
class Body:
    """`crowded` says that another body of like size, and as well seen, was dropped."""

    runs: Runs
    crowded: bool = False


def viewers(rig: Rig, points_m: Floats) -> Integers:
    """How many cameras have each of the points (..., 3) in view."""
    counts = np.zeros(points_m.shape[:-1], int)
    for camera in rig:
        pixels = camera.project(points_m) + 0.5
        counts += ((pixels >= 0) & (pixels < camera.size)).all(axis=-1)
    return counts


def main_body(runs: Runs, rig: Rig, voxel_m: float) -> Body:
    """The largest well-seen piece of a hull, with the pieces that lie as near to it as a severed hand or foot would."""
    if not len(runs):
        return Body(runs)
    piece_of_run, pieces = _connected_pieces(runs)
    volumes = pieces[:, 6]
    large = np.flatnonzero(volumes >= _LARGE_PIECE_VOLUME * volumes.max())
    views = np.ones(1, int)
    if len(large) > 1:
        views = viewers(rig, (pieces[large, :3] + pieces[large, 3:6]) / 2 * voxel_m)
    best = np.argmax(volumes[large] * views**3)
    length = (pieces[large[best], 3:6] - pieces[large[best], :3]).max()
    reaches = np.minimum(_REACH_PER_SIZE * np.cbrt(volumes), _REACH_PER_LENGTH * length)
    kept = np.arange(len(pieces)) == large[best]
    _attach(runs, piece_of_run, pieces, reaches, kept)
    other_bodies = ~kept[large] & (volumes[large] > _OTHER_BODY_VOLUME * volumes[kept].sum())
    crowded = (other_bodies & (views >= max(_OTHER_BODY_VIEWS, _OTHER_BODY_VIEW_SHARE * views[best]))).any()
    return Body(runs.compress(kept[piece_of_run], axis=0), bool(crowded))


def outposts_m(runs: Runs, voxel_m: float) -> Floats:
    """(14, 3): points just beyond a hull's extremes, along the axes and the diagonals."""
    ends = np.concatenate([runs[:, :3], runs[:, [0, 1, 3]] - np.array([0, 0, 1], np.int16)]).astype(np.float32)
    return np.asarray(
        (ends[(_DIRECTIONS @ ends.T).argmax(axis=1)] + 0.5 + _OUTPOST_VOXELS * _DIRECTIONS) * voxel_m, float
    )


def above_floor(runs: Runs) -> Runs:
    """Cameras that look down leave a point under each foot."""
    kept = runs.compress(runs[:, 3] > 0, axis=0)
    kept[:, 2] = np.maximum(kept[:, 2], 0)
    return kept


@kernel
def _connected_pieces(runs: Runs) -> tuple[Integers, Integers]:
    """Each run's piece, and each piece's lowest x, y, z, those past its highest, and its voxels."""
    parents = np.empty(len(runs), np.int64)
    for index in range(len(runs)):
        parents[index] = index
    for step_x in range(2):
        column = 0
        for index in range(len(runs)):
            x, y = runs[index, 0] - step_x, runs[index, 1] - 1 + step_x
            while runs[column, 0] < x or (runs[column, 0] == x and runs[column, 1] < y):
                column += 1
            other = column
            while runs[other, 0] == x and runs[other, 1] == y:
                if runs[other, 2] <= runs[index, 3] and runs[index, 2] <= runs[other, 3]:
                    unite(parents, index, other)
                other += 1
    pieces, count = np.empty((len(runs), 7), np.int64), 0
    for index in range(len(runs)):
        piece = count if parents[index] == index else parents[parents[index]]
        for axis in range(3):
            low, high = runs[index, axis], runs[index, 3] if axis == 2 else runs[index, axis] + 1
            pieces[piece, axis] = low if piece == count else min(pieces[piece, axis], low)
            pieces[piece, axis + 3] = high if piece == count else max(pieces[piece, axis + 3], high)
        pieces[piece, 6] = (0 if piece == count else pieces[piece, 6]) + runs[index, 3] - runs[index, 2]
        parents[index] = piece
        count += piece == count
    return parents, pieces[:count]


@kernel
def _attach(runs: Runs, piece_of_run: Integers, pieces: Integers, reaches: Floats, kept: Flags) -> None:
    """Keep each piece whose box is within its reach of a kept run, until there are no more."""
    grown = True
    while grown:
        grown = False
        for piece in range(len(pieces)):
            for index in range(0 if kept[piece] else len(runs)):
                dx = max(pieces[piece, 0] - runs[index, 0] - 1, runs[index, 0] - pieces[piece, 3], 0)
                if dx <= reaches[piece] and kept[piece_of_run[index]]:
                    dy = max(pieces[piece, 1] - runs[index, 1] - 1, runs[index, 1] - pieces[piece, 4], 0)
                    dz = max(pieces[piece, 2] - runs[index, 3], runs[index, 2] - pieces[piece, 5], 0)
                    if dx * dx + dy * dy + dz * dz <= reaches[piece] ** 2:
                        kept[piece] = grown = True
                        break
