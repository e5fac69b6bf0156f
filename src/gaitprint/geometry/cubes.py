"""The search behind `Carver`: cubes are split 4 x 4 x 4 until their cells are voxels.

A camera is dropped from a cube once it says the same of all that is in it. Votes are one number: the objections
of the pixels that a cell falls on, plus `_UNSEEN` for each camera that has it out of view.
"""

import numpy as np

from gaitprint.core.arrays import Array, Floats, Image, Integers
from gaitprint.core.bits import borrowed, lowest_bit, nonzero_bits
from gaitprint.core.camera import project_point
from gaitprint.core.kernel import kernel
from gaitprint.core.runs import Runs
from gaitprint.geometry.footprints import ACROSS, CELLS, DOWN, EDGES, INNER, OUTER, U, V, bound_reach, estimate_pixels

REACH_VOXELS = 1 << 13
"""The grid spans this many voxels each way from the world's origin."""
HOLE, BACKGROUND = 1, 2
"""A pixel's objection to the voxels that fall on it."""
WIDTH, HEIGHT, LEFT, TOP, CROP_WIDTH, CROP_HEIGHT, FIRST_PIXEL, FIRST_SUM = range(8)
"""A view: the picture's size, its crop's place and size, and where the crop's pixels and running sums start."""

_UNSEEN = 256
# Rows of the cells' boxes: where each starts in the running sums, its size, and how it lies in the picture.
_FIRST, _COLUMNS, _ROWS, _LIE = range(4)
_INSIDE, _ASTRIDE, _HIDDEN, _UNKNOWN = range(4)
# Ten times the error of single precision, as a share of the picture's size.
_ROUNDING = 2e-6


@kernel
def search(
    packed: Floats,
    unfolded: Floats,
    bounds: Floats,
    pixels: Image,
    sums: Integers,
    views: Integers,
    voxel_m: float,
    box: Integers,
    voters: int,
    limits: tuple[int, int, int],
    bricks: Integers,
) -> int:
    """Fill `bricks` with (place, 64 voxels as bits), until it is full, and count them. `pixels[0]` must be zero.

    Bricks that miss `box` (two corners) are skipped. `voters` has a bit for each camera. `limits` are the most
    objections, cameras without a view, and cameras that give no support, that a voxel survives.
    """
    most_against, most_unseen, most_unsupporting = np.uint8(limits[0]), np.uint8(limits[1]), np.int32(limits[2])
    packed, unfolded, bounds, views = borrowed(packed), borrowed(unfolded), borrowed(bounds), borrowed(views)
    flags = np.empty(CELLS, np.uint8)
    work, places = np.empty((INNER + 1) * CELLS, np.float32), np.empty((_LIE + 1) * CELLS, np.int32)
    votes, unsupporting, pending = np.empty(CELLS, np.int32), np.empty(CELLS, np.int32), np.empty(CELLS, np.int64)
    # Rows of x, y, z, a cell's edge, the cameras still undecided, and the votes of the others.
    stack = np.zeros((8 * CELLS, 6), np.int64)
    stack[0, 0] = stack[0, 1] = stack[0, 2] = -REACH_VOXELS
    stack[0, 3], stack[0, 4] = REACH_VOXELS // 2, voters
    depth, count = 1, 0
    while depth and count < len(bricks):
        depth -= 1
        x, y, z, edge = stack[depth, 0], stack[depth, 1], stack[depth, 2], stack[depth, 3]
        undecided, settled = stack[depth, 4], stack[depth, 5]
        for cell in range(CELLS):
            votes[cell], pending[cell] = settled, undecided
            unsupporting[cell] = (settled >> 8) + (settled & 255) // BACKGROUND
        alive = np.int64(-1)
        while alive and undecided:
            camera, undecided = lowest_bit(np.uint64(undecided)), undecided & undecided - 1
            lens, view = (packed if edge == 1 else unfolded)[camera], views[camera]
            estimate_pixels(
                lens, (x + edge / 2) * voxel_m, (y + edge / 2) * voxel_m, (z + edge / 2) * voxel_m, edge * voxel_m, work
            )
            if edge == 1:
                unsure = alive & _vote(work, pixels, view, places, flags, votes)
                if unsure:
                    _vote_exactly(lens, pixels, view, x, y, z, voxel_m, unsure, votes)
            else:
                bound_reach(lens, (edge - 1) / 2 * voxel_m, work)
                _box_cells(work, bounds[camera], view, places)
                _judge(places, sums, view, alive, 1 << camera, votes, unsupporting, pending)
            for cell in range(CELLS):
                stands = (np.uint8(votes[cell]) <= most_against) & (np.uint8(votes[cell] >> 8) <= most_unseen)
                flags[cell] = stands & (unsupporting[cell] <= most_unsupporting)
            alive = np.int64(nonzero_bits(flags, 0))
        if edge == 1:
            bricks[count, 0] = (x + REACH_VOXELS) << 32 | (y + REACH_VOXELS) << 16 | z + REACH_VOXELS
            bricks[count, 1] = alive
            count += alive != 0
            continue
        while alive:
            cell, alive = lowest_bit(np.uint64(alive)), alive & alive - 1
            i, j, k = x + (cell >> 4) * edge, y + (cell >> 2 & 3) * edge, z + (cell & 3) * edge
            stack[depth, 0], stack[depth, 1], stack[depth, 2], stack[depth, 3] = i, j, k, edge // 4
            stack[depth, 4], stack[depth, 5] = pending[cell], votes[cell]
            beyond = max(i - box[1, 0], j - box[1, 1], k - box[1, 2]) >= 0
            depth += not beyond and max(box[0, 0] - i, box[0, 1] - j, box[0, 2] - k) < edge
    return count


@kernel
def _box_cells(work: Floats, bounds: Floats, view: Integers, boxes: Integers) -> None:
    """Fill the rows of `boxes` with each cell's box in the crop, and how it lies in the picture. It vectorises."""
    single = np.float32
    width, height, crop_left, crop_top = (
        single(view[WIDTH]),
        single(view[HEIGHT]),
        single(view[LEFT]),
        single(view[TOP]),
    )
    crop_width, crop_height = single(view[CROP_WIDTH]), single(view[CROP_HEIGHT])
    hidden_ring, fold_ring = single(bounds[EDGES, 0]), single(bounds[EDGES, 1])
    zero, half, one, slack = single(0), single(0.5), single(1), single(0.01 + 10 * _ROUNDING * (width + height))
    for cell in range(CELLS):
        ring = np.uint32(np.int32(work[OUTER * CELLS + cell]))
        across, down = work[ACROSS * CELLS + cell], work[DOWN * CELLS + cell]
        work[ACROSS * CELLS + cell] = bounds[ring, 0] * across + bounds[ring, 1] * down + slack
        work[DOWN * CELLS + cell] = bounds[ring, 2] * across + bounds[ring, 3] * down + slack
    for cell in range(CELLS):
        u, v = work[U * CELLS + cell] + half, work[V * CELLS + cell] + half
        across, down = work[ACROSS * CELLS + cell], work[DOWN * CELLS + cell]
        known = abs(across) + abs(down) + abs(u) + abs(v) < single(1e9)
        left, right = (np.floor(u - across) if known else zero), (np.floor(u + across) + one if known else one)
        top, bottom = (np.floor(v - down) if known else zero), (np.floor(v + down) + one if known else one)
        hidden = (right <= zero) | (bottom <= zero) | (left >= width) | (top >= height)
        hidden |= work[INNER * CELLS + cell] >= hidden_ring
        inside = (left >= zero) & (top >= zero) & (right <= width) & (bottom <= height)
        inside &= work[OUTER * CELLS + cell] < fold_ring
        # The crop's rim stands for all the background beyond it.
        left, right = min(max(left - crop_left, zero), crop_width - one), min(max(right - crop_left, one), crop_width)
        top, bottom = min(max(top - crop_top, zero), crop_height - one), min(max(bottom - crop_top, one), crop_height)
        boxes[_FIRST * CELLS + cell] = np.int32(top) * np.int32(crop_width + one) + np.int32(left)
        boxes[_COLUMNS * CELLS + cell], boxes[_ROWS * CELLS + cell] = np.int32(right - left), np.int32(bottom - top)
        boxes[_LIE * CELLS + cell] = _HIDDEN if hidden else (_INSIDE if inside else _ASTRIDE) if known else _UNKNOWN


@kernel
def _judge(
    boxes: Integers,
    sums: Integers,
    view: Integers,
    alive: np.int64,
    camera_bit: int,
    votes: Integers,
    unsupporting: Integers,
    pending: Integers,
) -> None:
    """Add one camera's word on each living cell of a cube, where it is the same for all the voxels in the cell."""
    stride, origin, living = view[CROP_WIDTH] + 1, view[FIRST_SUM], np.uint64(alive)
    while living:
        place, living = np.uint64(lowest_bit(living)), living & living - np.uint64(1)
        upper, columns = origin + boxes[np.uint64(_FIRST * CELLS) + place], boxes[np.uint64(_COLUMNS * CELLS) + place]
        lower = upper + stride * boxes[np.uint64(_ROWS * CELLS) + place]
        total = sums[np.uint64(lower + columns)] - sums[np.uint64(lower)]
        boxes[np.uint64(_FIRST * CELLS) + place] = total + sums[np.uint64(upper)] - sums[np.uint64(upper + columns)]
    for cell in range(CELLS):
        total, lie = boxes[_FIRST * CELLS + cell], boxes[_LIE * CELLS + cell]
        refused = total == np.int32(BACKGROUND * boxes[_COLUMNS * CELLS + cell] * boxes[_ROWS * CELLS + cell])
        hidden, inside = lie == _HIDDEN, lie == _INSIDE
        votes[cell] += np.int32(_UNSEEN if hidden else BACKGROUND if inside & refused else 0)
        unsupporting[cell] += np.int32(hidden | (refused & (lie != _UNKNOWN)))
        pending[cell] ^= camera_bit if hidden | (inside & (refused | (total == 0))) else 0


@kernel
def _vote(work: Floats, pixels: Image, view: Integers, places: Integers, flags: Image, votes: Integers) -> np.int64:
    """Add one camera's vote on each voxel of a brick, but for those returned as bits, whose pixel is in doubt."""
    single = np.float32
    width, height, left, top = single(view[WIDTH]), single(view[HEIGHT]), single(view[LEFT]), single(view[TOP])
    last_column, last_row = single(view[CROP_WIDTH] - 1), single(view[CROP_HEIGHT] - 1)
    stride, first = np.int32(view[CROP_WIDTH]), np.int32(view[FIRST_PIXEL])
    zero, half, safe = single(0), single(0.5), single(0.5 - _ROUNDING * (width + height))
    for cell in range(CELLS):
        u, v = work[U * CELLS + cell], work[V * CELLS + cell]
        column, row = np.floor(u + half), np.floor(v + half)
        sure = (abs(u - column) < safe) & (abs(v - row) < safe)
        seen = (column >= zero) & (column < width) & (row >= zero) & (row < height)
        column, row = min(max(column - left, zero), last_column), min(max(row - top, zero), last_row)
        places[cell] = np.int32(first + np.int32(row) * stride + np.int32(column)) if sure & seen else np.int32(0)
        places[CELLS + cell] = np.int32((0 if seen else _UNSEEN) if sure else 1)
    for cell in range(CELLS):
        flags[cell] = places[CELLS + cell] & 1
    for cell in range(CELLS):
        votes[cell] += places[CELLS + cell] & _UNSEEN
    for cell in range(CELLS):
        votes[cell] += pixels[np.uint32(places[cell])]
    return np.int64(nonzero_bits(flags, 0))


@kernel
def _vote_exactly(
    packed: Floats,
    pixels: Image,
    view: Integers,
    x: int,
    y: int,
    z: int,
    voxel_m: float,
    cells: np.int64,
    votes: Integers,
) -> None:
    while cells:
        cell, cells = lowest_bit(np.uint64(cells)), cells & cells - 1
        i, j, k = x + (cell >> 4), y + (cell >> 2 & 3), z + (cell & 3)
        u, v = project_point(packed, (i + 0.5) * voxel_m, (j + 0.5) * voxel_m, (k + 0.5) * voxel_m)
        if 0 <= u + 0.5 < view[WIDTH] and 0 <= v + 0.5 < view[HEIGHT]:
            column = min(max(int(u + 0.5) - view[LEFT], 0), view[CROP_WIDTH] - 1)
            row = min(max(int(v + 0.5) - view[TOP], 0), view[CROP_HEIGHT] - 1)
            votes[cell] += pixels[view[FIRST_PIXEL] + row * view[CROP_WIDTH] + column]
        else:
            votes[cell] += _UNSEEN


@kernel
def _group_end(bricks: Array, first: int, shift: int) -> int:
    stop = first
    while stop < len(bricks) and bricks[stop, 0] >> shift == bricks[first, 0] >> shift:
        stop += 1
    return stop


@kernel
def brick_runs(bricks: Array) -> Runs:
    """Vertical runs in order of x, y and z, from bricks in that order."""
    runs = np.empty((len(bricks) * CELLS // 2 + 1, 4), np.int16)
    count = slab = 0
    while slab < len(bricks):
        slab_end = _group_end(bricks, slab, 32)
        for dx in range(4):
            pillar = slab
            while pillar < slab_end:
                pillar_end = _group_end(bricks, pillar, 16)
                x, y = (bricks[pillar, 0] >> 32) - REACH_VOXELS + dx, (bricks[pillar, 0] >> 16 & 65535) - REACH_VOXELS
                for dy in range(4):
                    reached = -2 * REACH_VOXELS
                    for brick in range(pillar, pillar_end):
                        bits, z = bricks[brick, 1] >> (16 * dx + 4 * dy) & 15, (bricks[brick, 0] & 65535) - REACH_VOXELS
                        while bits:
                            if bits & 1:
                                if z != reached:
                                    runs[count, 0], runs[count, 1], runs[count, 2] = x, y + dy, z
                                    count += 1
                                reached = runs[count - 1, 3] = z + 1
                            bits, z = bits >> 1, z + 1
                pillar = pillar_end
        slab = slab_end
    return runs[:count].copy()
