"""A hull's surface as triangles."""

from dataclasses import dataclass

import numpy as np

from gaitprint.core.arrays import Flags, Floats, Integers
from gaitprint.core.kernel import kernel
from gaitprint.core.runs import Hulls

_SMOOTHING_ROUNDS = 6
_STEP_IN, _STEP_OUT = 0.7, -0.6  # Shares of the way to the mean of the neighbours.
_FURTHEST_MOVE_VOXELS = 0.45  # Under a half, so that neighbouring corners can't cross.


@dataclass(frozen=True, eq=False)
class Mesh:
    """A closed surface. Each row of `triangles` indexes three vertices, anticlockwise as seen from outside."""

    vertices_m: Floats
    triangles: Integers


def hull_mesh(hulls: Hulls, index: int) -> Mesh:
    """The outer faces of one hull's voxels, with the steps relaxed.

    No vertex moves by half a voxel along any axis, so every voxel's centre stays on its own side of the surface
    (a constrained surface net).
    """
    runs = hulls.frame(index).astype(np.int64)
    low = runs[:, :3].min(axis=0) - 1
    shape = runs[:, [0, 1, 3]].max(axis=0) - low + 2
    strides = np.array([shape[1] * shape[2], shape[2], 1])
    firsts = (runs[:, :3] - low) @ strides
    corners, quads = _faces(firsts, firsts + runs[:, 3] - runs[:, 2], strides, np.zeros(shape.prod(), bool))
    vertices = _relaxed(np.column_stack(np.unravel_index(corners, shape)).astype(float), quads)
    return Mesh((vertices + low) * hulls.voxel_m, quads.take([0, 1, 2, 0, 2, 3], axis=1).reshape(-1, 3))


@kernel
def _faces(firsts: Integers, stops: Integers, strides: Integers, filled: Flags) -> tuple[Integers, Integers]:
    """From runs of cells in a flat grid: the cell at each vertex, and the four vertices of each outer face."""
    count = 0
    for run in range(len(firsts)):
        for cell in range(firsts[run], stops[run]):
            filled[cell] = True
    for run in range(len(firsts)):
        for cell in range(firsts[run], stops[run]):
            for stride in strides:
                count += (not filled[cell - stride]) + (not filled[cell + stride])
    quads, corners = np.empty((count, 4), np.int64), np.empty(4 * count, np.int64)
    numbers, faces, vertices = np.zeros(len(filled), np.int32), 0, 0
    for run in range(len(firsts)):
        for cell in range(firsts[run], stops[run]):
            for side in range(6):
                axis, far = side // 2, side % 2
                if filled[cell + (2 * far - 1) * strides[axis]]:
                    continue
                across, up = strides[(axis + 2 - far) % 3], strides[(axis + 1 + far) % 3]
                for turn in range(4):
                    corner = cell + far * strides[axis] + across * (0 < turn < 3) + up * (turn > 1)
                    if not numbers[corner]:
                        corners[vertices], vertices = corner, vertices + 1
                        numbers[corner] = vertices
                    quads[faces, turn] = numbers[corner] - 1
                faces += 1
    return corners[:vertices], quads


@kernel
def _relaxed(corners: Floats, quads: Integers) -> Floats:
    """Taubin's steps in and out, which round the surface off without shrinking it."""
    vertices = corners.copy()
    for step in range(2 * _SMOOTHING_ROUNDS):
        sums, pull = np.zeros((len(corners), 4)), _STEP_OUT if step % 2 else _STEP_IN
        for face in range(len(quads)):
            for turn in range(4):
                own, neighbour = np.uint64(quads[face, turn]), np.uint64(quads[face, (turn + 1) & 3])
                sums[own, 3] += 1
                for axis in range(3):
                    sums[own, axis] += vertices[neighbour, axis]
        for index in range(len(corners)):
            for axis in range(3):
                place, corner = vertices[index, axis], corners[index, axis]
                place += pull * (sums[index, axis] / sums[index, 3] - place)
                vertices[index, axis] = min(max(place, corner - _FURTHEST_MOVE_VOXELS), corner + _FURTHEST_MOVE_VOXELS)
    return vertices
