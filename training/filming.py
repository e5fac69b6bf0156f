"""A camera somewhere about a moving figure, and what it sees."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from gaitprint.core.arrays import Floats, Image, Integers
from gaitprint.core.kernel import kernel
from gaitprint.simulation.skeleton import rotations
from training.bodies import HAIR, Figure
from training.gaits import Motion
from training.posing import posed

FRAME_PX = 4000
_BITS = 10
_MARGIN = 0.13  # Statures round the joints, for the flesh, a bag and a shadow.


@dataclass(frozen=True, eq=False)
class Film:
    """`materials` (frames, rows, columns) are windows on the frames, whose first pixels lie at `corners` (frames, 2).

    `turn_deg` is 0 for a side view and 90 for the front or the rear.
    """

    materials: Image
    corners: Integers
    height_px: float
    turn_deg: float
    elevation_deg: float


def film(
    figure: Figure, motion: Motion, cycles: Floats, random: Generator, view_deg: tuple[float, float] | None = None
) -> Film:
    """From the given turn and elevation, or from any: most often level, and more often from the side."""
    turn = random.choice([random.normal(0, 6), random.uniform(0, 90), random.normal(90, 6)], p=[0.3, 0.5, 0.2])
    elevation = random.choice(
        [random.uniform(-2, 10), random.uniform(8, 28), random.uniform(25, 50)], p=[0.7, 0.22, 0.08]
    )
    turn, elevation = view_deg or (turn, elevation)
    along = (cycles - cycles.mean()) * motion.stride
    distance = max(np.exp(random.uniform(np.log(2.2), np.log(10))), 1.6 * np.ptp(along))
    bend = random.normal(0, 0.3 if random.random() < 0.1 else 0.03)
    heading = np.radians(random.choice([turn, -turn, 180 - turn, 180 + turn])) + bend * along
    floor = np.cumsum(
        np.diff(along, prepend=along[0])[:, None] * np.column_stack([np.cos(heading), np.sin(heading)]), 0
    )
    bones = posed(figure, motion, cycles, heading, random)
    bones[:, :, :2, 3] += (floor - floor.mean(axis=0))[:, None]

    height_px = random.uniform(30, 60) if random.random() < 0.12 else random.uniform(60, 112)
    pan, tilt, roll = np.radians(random.normal(0, (6, 3, 8 if random.random() < 0.08 else 1.5)))
    tilt += np.radians(elevation)
    forwards, left, up = rotations([np.pi / 2 + pan], tilt, roll)[0].T
    eye = np.array([0, -np.cos(np.radians(elevation)), np.sin(np.radians(elevation))]) * distance + (0, 0, 0.5)
    bones[:, :, :, 3] -= eye
    seen = np.array([-left * height_px * distance, -up * height_px * distance, forwards]) @ bones
    if random.random() < 0.04:
        # Through a wide lens, a walker leans one way on entering and the other way on leaving.
        seen = rotations(random.normal(0, 0.25) * (cycles - cycles.mean()))[:, None] @ seen
    joints = np.einsum("fbrc,bc->fbr", seen[..., :3], figure.joints) + seen[..., 3]
    pixels, margin_px = joints[..., :2] / joints[..., 2:], _MARGIN * height_px * distance / joints[..., 2].min()
    corners = np.floor(pixels.min(axis=1) - margin_px * np.array([1.3, 1])).astype(int)
    columns, rows = np.ceil((pixels.max(axis=1) - corners).max(axis=0) + margin_px * np.array([1.3, 0.7])).astype(int)
    seen[:, :, :2] -= corners[:, None, :, None] * seen[:, :, 2:]
    materials = np.zeros((len(cycles), rows, columns), np.uint8)
    mesh = figure.vertices, figure.bones, figure.shares, figure.triangles, figure.materials
    draw_figure(materials, np.ascontiguousarray(seen, np.float32), *mesh)
    return Film(materials, corners + FRAME_PX // 2, height_px, 90 - abs(90 - abs(turn)), elevation)


@kernel
def draw_figure(
    pictures: Image, seen: Floats, rest: Floats, bones: Image, shares: Floats, triangles: Integers, materials: Image
) -> None:
    _, rows, columns = pictures.shape
    zero, right, bottom = np.float32(0), np.float32(columns - 1), np.float32(rows - 1)
    # A triangle marks only its two ends in each row. A running sum then counts every material's layers at once.
    ends = np.zeros((rows, columns + 1), np.int64)
    xs, ys = np.empty((2, len(rest)), np.float32)
    for frame in range(len(pictures)):
        picture, moves = pictures[frame], seen[frame]
        for vertex in range(len(rest)):
            x, y, z = rest[vertex, 0], rest[vertex, 1], rest[vertex, 2]
            u = v = w = np.float32(0)
            for slot in range(3):
                bone, share = bones[vertex, slot], shares[vertex, slot]
                u += share * (moves[bone, 0, 0] * x + moves[bone, 0, 1] * y + moves[bone, 0, 2] * z + moves[bone, 0, 3])
                v += share * (moves[bone, 1, 0] * x + moves[bone, 1, 1] * y + moves[bone, 1, 2] * z + moves[bone, 1, 3])
                w += share * (moves[bone, 2, 0] * x + moves[bone, 2, 1] * y + moves[bone, 2, 2] * z + moves[bone, 2, 3])
            xs[vertex], ys[vertex] = min(max(u / w, zero), right), min(max(v / w, zero), bottom)
        for index in range(len(triangles)):
            a, b, c = triangles[index, 0], triangles[index, 1], triangles[index, 2]
            a, b = (a, b) if ys[a] <= ys[b] else (b, a)
            b, c = (b, c) if ys[b] <= ys[c] else (c, b)
            a, b = (a, b) if ys[a] <= ys[b] else (b, a)
            ax, ay, bx, by, cx, cy = xs[a], ys[a], xs[b], ys[b], xs[c], ys[c]
            long, upper, lower = (cx - ax) / (cy - ay), (bx - ax) / (by - ay), (cx - bx) / (cy - by)
            mark = 1 << _BITS * (materials[index] - 1)
            for row in range(np.uint32(ay) + np.uint32(1), np.uint32(cy) + np.uint32(1)):
                y = np.float32(row)
                one, other = ax + (y - ay) * long, bx + (y - by) * (upper if y <= by else lower)
                ends[row, np.uint32(abs(min(one, other)))] += mark
                ends[row, np.uint32(abs(max(one, other)))] -= mark
        for row in range(rows):
            layers = 0
            for column in range(columns):
                layers, ends[row, column] = layers + ends[row, column], layers
        for row in range(rows):
            for column in range(columns):
                material = 0
                for shift in range(0, _BITS * HAIR, _BITS):
                    material += ends[row, column] >> shift > 0
                picture[row, column], ends[row, column] = material, 0
