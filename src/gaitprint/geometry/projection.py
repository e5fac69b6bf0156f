"""The one projector: the silhouette of a posed hull through any camera.

A hull needs no preparation: its vertical runs are drawn as they are stored. Every point of a run has one bearing from
the camera, so in a table of picture rows by bearings a run is a mark at its first row and another after its last.
Adding up down the rows gives the silhouette, whose edges are then bent to the picture's columns. The cost follows the
runs and the rows, not the voxels or the pixels. Views from overhead or on their side are drawn stroke by stroke.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from gaitprint.core.arrays import Array, Floats
from gaitprint.core.camera import Camera, project_point
from gaitprint.core.kernel import kernel
from gaitprint.core.runs import Hulls, Runs, Silhouettes, scan_mask

_BINS_PER_VOXEL = 3
# Voxel centres fall short of a rounded surface by about this much, so whole cubes would draw it too fat.
_MARGIN_VOXELS = 0.37
_STEEPEST_VIEW = 2.0
_STEEPEST_SLANT = 1.2
_STROKE_VOXELS = 8
_ORTHOGRAPHIC_DISTANCE_M = 1e4
_FULL_WORD = np.uint64(0x0101010101010101)
# From values at evenly spaced nodes on [-1, 1] to a polynomial's coefficients.
_QUADRATIC, _QUARTIC = (np.linalg.inv(np.vander(np.linspace(-1, 1, nodes), increasing=True)) for nodes in (3, 5))


def project_hulls(
    hulls: Hulls,
    camera: Camera,
    *,
    frames: ArrayLike | None = None,
    poses: ArrayLike | None = None,
    windows: ArrayLike | None = None,
) -> Silhouettes:
    """Draw hulls as a camera would see them.

    Parameters
    ----------
    hulls : Hulls
        The shapes.
    camera : Camera
        Any camera. ``orthographic_camera`` in the same module gives a parallel view.
    frames : (N,) array_like, optional
        Which hull each silhouette shows. By default each in turn.
    poses : (3, 4) or (N, 3, 4) array_like, optional
        Invertible affine maps from the hulls' metres to the camera's world. By default the hulls stay where they are.
    windows : (5,) or (N, 5) array_like, optional
        Left, top, scale, width and height. A window's corner lies at that of the frame's pixel (left, top), and it has
        ``scale`` pixels for each of the frame's. By default the whole frame.

    Returns
    -------
    Silhouettes
        They are clipped to the picture or window, and empty for a hull that is out of view.
    """
    chosen = np.arange(len(hulls)) if frames is None else np.asarray(frames)
    poses = np.broadcast_to(np.eye(3, 4) if poses is None else poses, (len(chosen), 3, 4)).astype(float, "C")
    windows = np.broadcast_to((0, 0, 1, *camera.size) if windows is None else windows, (len(chosen), 5))
    return Silhouettes.from_runs(
        [
            project_runs(hulls.frame(index), hulls.voxel_m, pose, camera.packed, window)
            for index, pose, window in zip(chosen.tolist(), poses, windows.astype(float, "C"), strict=True)
        ]
    )


def floor_poses(from_m: ArrayLike, to_m: ArrayLike, turn_rad: ArrayLike) -> Floats:
    """Poses (..., 3, 4) that turn anticlockwise about the floor points `from_m` (..., 2) and carry them to `to_m`."""
    source, target = (np.asarray(points, float) @ np.array([1, 1j]) for points in (from_m, to_m))
    source, target, turn = np.broadcast_arrays(source, target, np.exp(1j * np.asarray(turn_rad)))
    level = np.stack([turn, 1j * turn, 0 * turn, target - turn * source], axis=-1)
    return np.stack([level.real, level.imag, np.broadcast_to([0.0, 0, 1, 0], level.shape)], axis=-2)


def orthographic_camera(size: tuple[int, int], pixels_per_m: float, *, target_m: ArrayLike, ahead: ArrayLike) -> Camera:
    """A parallel view in the direction `ahead`, with `target_m` in the middle: a camera so far off that it is one."""
    back_m = np.asarray(ahead, float) * _ORTHOGRAPHIC_DISTANCE_M / np.linalg.norm(np.asarray(ahead, float))
    focal_px = pixels_per_m * _ORTHOGRAPHIC_DISTANCE_M
    return Camera.looking_at("orthographic", size, focal_px, centre_m=np.asarray(target_m) - back_m, target_m=target_m)


def pixels_per_metre(camera: Camera, points_m: Floats) -> Floats:
    """How large things at these points (..., 3) look, across the line of sight."""
    pixels = camera.project(points_m[..., None, :] + 0.01 * np.eye(4, 3))
    return np.asarray(np.sqrt(((pixels[..., :3, :] - pixels[..., 3:, :]) ** 2).sum(axis=(-2, -1)) / 2) * 100)


@kernel
def project_runs(runs: Runs, voxel_m: float, pose: Floats, packed: Floats, window: Floats) -> Runs:
    """One silhouette of `project_hulls`, in its window's pixels; callable from kernels, with `Camera.packed`."""
    view = _view(packed, pose, voxel_m, window)
    if len(runs) == 0 or math.isnan(view[3] + view[14]):
        return np.empty((0, 3), np.int16)
    width, height = int(window[3]), int(window[4])
    middle = runs[len(runs) // 2]
    x, y = float(middle[0]), float(middle[1])
    eye_x, eye_y, eye_z = _eye(view)
    distance = math.hypot(x + 0.5 - eye_x, y + 0.5 - eye_y)
    ahead_x, ahead_y = (x + 0.5 - eye_x) / distance, (y + 0.5 - eye_y) / distance
    # Sight lines are followed to the upright plane through the middle run that faces the camera.
    plane = (x, y, ahead_x, ahead_y, 1 / distance, eye_z / distance)
    marks, left, right, low, high, nearest = _on_plane(runs.reshape(-1), plane)
    half_width, half_height = (right - left) / 2 + 1, (high - low) / 2
    mid_width, mid_height = (left + right) / 2, (low + high) / 2
    nodes = np.empty((2, 3, 5))
    usable = nearest > 0.5 and max(abs(eye_z - low), abs(eye_z - high)) < _STEEPEST_VIEW * distance
    for line in range(3):
        aside = mid_width + (line - 1) * half_width
        for node in range(5):
            nodes[0, line, node], nodes[1, line, node] = project_point(
                view, x + 0.5 + aside * ahead_y, y + 0.5 - aside * ahead_x, mid_height + (node / 2 - 1) * half_height
            )
            if node:
                across = nodes[0, line, node] - nodes[0, line, node - 1]
                usable &= abs(across) < _STEEPEST_SLANT * abs(nodes[1, line, node] - nodes[1, line, node - 1])
    if not usable:
        # A literal would compile the scan a second time.
        return scan_mask(_strokes(runs, view, width, height), np.int64(0), np.int64(0))  # type: ignore[arg-type]
    # Upside down or mirrored, bearings run against the columns.
    slant = (nodes[0, 1, 0] - nodes[0, 1, 4]) / (nodes[1, 1, 0] - nodes[1, 1, 4])
    sense = math.copysign(1.0, nodes[0, 2, 2] - nodes[0, 0, 2] - slant * (nodes[1, 2, 2] - nodes[1, 0, 2]))
    half_bins = half_width * _BINS_PER_VOXEL * nearest
    table, top = _tabulate(marks, nodes[1], (mid_width, half_width, mid_height, half_height), sense * half_bins, height)
    return _trace(table, top, nodes, sense * half_bins, _MARGIN_VOXELS * _BINS_PER_VOXEL * nearest, width)


@kernel
def _view(packed: Floats, pose: Floats, voxel_m: float, window: Floats) -> Floats:
    """The packed camera that takes the hull's grid straight to the window's pixels."""
    view = packed.copy()
    for row in range(3):
        for column in range(4):
            total = packed[4 * row + 3] if column == 3 else 0.0
            for axis in range(3):
                total += packed[4 * row + axis] * pose[axis, column] * (1.0 if column == 3 else voxel_m)
            view[4 * row + column] = total
    scale = window[2]
    view[12], view[13], view[16] = packed[12] * scale, packed[13] * scale, packed[16] * scale
    view[14], view[15] = (packed[14] + 0.5 - window[0]) * scale - 0.5, (packed[15] + 0.5 - window[1]) * scale - 0.5
    return view


@kernel
def _eye(view: Floats) -> tuple[float, float, float]:
    """The point that the view's first twelve numbers take to zero, by Cramer's rule."""
    minors = np.empty(4)
    for skipped in range(4):
        a, b, c = int(skipped < 1), 1 + int(skipped < 2), 2 + int(skipped < 3)
        minors[skipped] = (
            view[a] * (view[4 + b] * view[8 + c] - view[4 + c] * view[8 + b])
            - view[b] * (view[4 + a] * view[8 + c] - view[4 + c] * view[8 + a])
            + view[c] * (view[4 + a] * view[8 + b] - view[4 + b] * view[8 + a])
        )
    return -minors[0] / minors[3], minors[1] / minors[3], -minors[2] / minors[3]


@kernel
def _on_plane(cells: Runs, plane: tuple[float, ...]) -> tuple[Floats, float, float, float, float, float]:
    """Each run's place across, foot and head on the plane; their bounds; and the least depth, the plane's being 1."""
    real = np.float32
    x, y, ahead_x, ahead_y = real(plane[0]), real(plane[1]), real(plane[2]), real(plane[3])
    nearness, slope = real(plane[4]), real(plane[5])
    count = len(cells) // 4
    marks = np.empty((3, count), np.float32)
    # Bounds are kept as integers, whose minima vectorise.
    left = low = nearest = np.int32(2**30)
    right = high = np.int32(-(2**30))
    for index in range(count):
        east, north = real(cells[4 * index]) - x, real(cells[4 * index + 1]) - y
        depth = east * ahead_x + north * ahead_y
        relative = max(real(1) + depth * nearness, real(0.25))
        shrink = real(1) / relative
        aside = (east * ahead_y - north * ahead_x) * shrink
        foot = (real(cells[4 * index + 2]) + depth * slope) * shrink
        head = (real(cells[4 * index + 3]) + depth * slope) * shrink
        # From above, a run must be drawn longer to meet the one behind it.
        extra = max(abs(head * nearness - slope) - real(1), real(0)) * real(0.5) + real(_MARGIN_VOXELS - 0.5)
        marks[0, index], marks[1, index], marks[2, index] = aside, foot - extra, head + max(extra, real(0.01))
        left, right = min(left, np.int32(aside)), max(right, np.int32(aside))
        low, high = min(low, np.int32(foot)), max(high, np.int32(head))
        nearest = min(nearest, np.int32(relative * real(1024)))
    return marks, left - 1.0, right + 1.0, low - 2.0, high + 2.0, nearest / 1024


@kernel
def _tabulate(
    marks: Floats, node_rows: Floats, box: tuple[float, ...], half_bins: float, height: int
) -> tuple[Array, int]:
    """The table, with +1 at each run's first row and -1 after its last, and the picture's row at its top."""
    real = np.float32
    terms = np.zeros((3, 5), np.float32)
    top, bottom = float(height), 0.0
    for line in range(3):
        for node in range(5):
            top, bottom = min(top, node_rows[line, node] - 1), max(bottom, node_rows[line, node] + 2)
            for across in range(3):
                for up in range(5):
                    terms[across, up] += _QUADRATIC[across, line] * _QUARTIC[up, node] * node_rows[line, node]
    first = int(max(top, 0.0))
    rows, bins = max(int(min(bottom, float(height))) - first, 0), (int(2 * abs(half_bins)) + 71) // 64 * 64
    terms[0, 0] += 1 - first
    mid_width, per_width, mid_height, per_height = real(box[0]), real(1 / box[1]), real(box[2]), real(1 / box[3])
    stretch, centre, last = real(half_bins), real(abs(half_bins) + 4), real(rows)
    places = np.empty((2, marks.shape[1]), np.int32)
    for index in range(marks.shape[1]):
        aside = (marks[0, index] - mid_width) * per_width
        foot, head = (marks[1, index] - mid_height) * per_height, (marks[2, index] - mid_height) * per_height
        foot_row = head_row = real(0)
        for up in range(4, -1, -1):
            term = terms[0, up] + aside * (terms[1, up] + aside * terms[2, up])
            foot_row, head_row = foot_row * foot + term, head_row * head + term
        bearing = np.int32(aside * stretch + centre)
        places[0, index] = np.int32(min(max(min(foot_row, head_row), real(0)), last)) * np.int32(bins) + bearing
        places[1, index] = np.int32(min(max(max(foot_row, head_row), real(0)), last)) * np.int32(bins) + bearing
    table = np.zeros((rows + 1) * bins, np.uint8)
    for index in range(marks.shape[1]):
        table[np.uint32(places[0, index])] += np.uint8(1)
        table[np.uint32(places[1, index])] -= np.uint8(1)
    return table.reshape(rows + 1, bins), first


@kernel
def _trace(table: Array, top: int, nodes: Floats, half_bins: float, margin_bins: float, width: int) -> Runs:
    """Add up the table's rows, close the gaps between neighbouring runs, and bend the edges to the picture."""
    rows, bins = table.shape
    counts, covered = table.reshape(-1), np.zeros(table.size, np.uint8)
    for row in range(1, rows):
        above, here = table[row - 1], table[row]
        for place in range(bins):
            here[place] += above[place]
    for place in range(table.size - bins):
        covered[place] = (counts[place] | counts[place + 1] | counts[place + 2] | counts[place + 3]) != 0
    edges = _edges(covered.view(np.uint64))
    # Newton's divided differences give each node line's column as a polynomial of the row.
    for line in range(3):
        for order in range(1, 5):
            for node in range(4, order - 1, -1):
                rise = nodes[1, line, node] - nodes[1, line, node - order]
                nodes[0, line, node] = (nodes[0, line, node] - nodes[0, line, node - 1]) / rise
    runs, count, columns = np.empty((len(edges) // 2, 3), np.int16), 0, np.empty(3)
    for index in range(len(runs)):
        line_number = np.uint32(edges[2 * index]) // np.uint32(bins)
        picture_row, origin = top + np.int64(line_number), np.int64(line_number) * bins + abs(half_bins) + 4
        for line in range(3):
            column = nodes[0, line, 4]
            for node in range(3, -1, -1):
                column = column * (picture_row - nodes[1, line, node]) + nodes[0, line, node]
            columns[line] = column
        lean, bend = (columns[2] - columns[0]) / 2, (columns[2] + columns[0]) / 2 - columns[1]
        first = (edges[2 * index] + 3.5 - margin_bins - origin) / half_bins
        last = (edges[2 * index + 1] - 0.5 + margin_bins - origin) / half_bins
        start = int(min(max(columns[1] + first * (lean + first * bend) + 1, 0.0), float(width)))
        stop = int(min(max(columns[1] + last * (lean + last * bend) + 1, 0.0), float(width)))
        if count and runs[count - 1, 0] == picture_row and runs[count - 1, 2] >= start:
            runs[count - 1, 2] = stop
        elif stop > start:
            runs[count, 0], runs[count, 1], runs[count, 2] = picture_row, start, stop
            count += 1
    return runs[:count]


@kernel
def _edges(words: Array) -> Array:
    """The places at which bytes of 0 and 1, read eight at a time, change. No branch depends on the data."""
    changes, owners, found, before = np.empty_like(words), np.empty(len(words), np.int64), 0, np.uint64(0)
    for index in range(len(words)):
        word = words[index]
        change = word ^ (word << np.uint64(8) | before >> np.uint64(56))
        changes[np.uint64(found)], owners[np.uint64(found)], before = change, index, word
        found += change != 0
    edges, count = np.empty(8 * found, np.int64), 0
    for index in range(found):
        change = changes[index]
        while change:
            rest = change & (change - np.uint64(1))
            bytes_below = ((change ^ rest) - np.uint64(1) & _FULL_WORD) * _FULL_WORD >> np.uint64(56)
            edges[np.uint64(count)], change = 8 * owners[index] + np.int64(bytes_below), rest
            count += 1
    return edges[:count]


@kernel
def _strokes(runs: Runs, view: Floats, width: int, height: int) -> Array:
    """The mask, with each run drawn as short round-ended strokes, each just wide enough to meet its neighbours."""
    mask = np.zeros((height, width), np.uint8)
    for index in range(len(runs)):
        x, y = runs[index, 0] + 0.5, runs[index, 1] + 0.5
        for z in range(runs[index, 2], runs[index, 3], _STROKE_VOXELS):
            u, v = project_point(view, x, y, z + 0.5)
            end_u, end_v = project_point(view, x, y, min(z + _STROKE_VOXELS + 0.5, runs[index, 3] - 0.5))
            east_u, east_v = project_point(view, x + 1, y, z + 0.5)
            north_u, north_v = project_point(view, x, y + 1, z + 0.5)
            radius = math.sqrt((east_u - u) ** 2 + (east_v - v) ** 2 + (north_u - u) ** 2 + (north_v - v) ** 2) / 2
            along_u, along_v = end_u - u, end_v - v
            length2 = along_u**2 + along_v**2 + 1e-12
            if not math.isfinite(radius + length2):
                continue
            left, right = max(min(u, end_u) - radius + 1, 0.0), min(max(u, end_u) + radius + 1, float(width))
            top, bottom = max(min(v, end_v) - radius + 1, 0.0), min(max(v, end_v) + radius + 1, float(height))
            for row in range(int(top), int(bottom)):
                for column in range(int(left), int(right)):
                    share = min(max(((column - u) * along_u + (row - v) * along_v) / length2, 0.0), 1.0)
                    if (column - u - share * along_u) ** 2 + (row - v - share * along_v) ** 2 <= radius**2:
                        mask[row, column] = 1
    return mask
