"""The probe as points on its outlines, and how far a posed template's edge lies from each of them."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from gaitprint.core.arrays import Floats, Integers
from gaitprint.core.camera import Camera
from gaitprint.core.kernel import kernel
from gaitprint.core.runs import Runs, Silhouettes, fill_mask
from gaitprint.geometry.projection import project_runs
from gaitprint.matching.fit.template import Template

POINTS = 160
"""On each outline: one in about 3 cm."""
REACH_PX = 8
"""About 9 cm: an edge that is further off is most often another limb's."""
# A pixel is then about a voxel.
_BODY_PX = 150
# A hull that fills a slit is charged this share of its width.
_GAP_SHARE = 0.25
# Directions come from a wider blur than places do, as ragged edges turn much more than they move.
_PLACE_BLUR_PX, _DIRECTION_BLUR_PX = 0.7, 1.6
# The true edge lies within this of a border pixel, and a blurred edge falls by at least this much a pixel.
_FURTHEST_EDGE_PX, _LEAST_FALL_PER_PX = 1.2, 0.1
# Against aliasing when a mask is shrunk, in the window's pixels.
_SHRINKING_BLUR_PX = 0.4
_MARGIN_PX = REACH_PX + 3


@dataclass(frozen=True, eq=False)
class Outlines:
    """Each frame is seen in a window, as the projector takes them, in which the walker is `_BODY_PX` long.

    Attributes
    ----------
    windows : Floats
        (frames, 5).
    points, normals : Floats
        (frames, POINTS, 2) in the window's pixels. Normals point outwards.
    rooms_px : Floats
        (frames, POINTS): the most that an edge outside each point counts for; small in a narrow gap.
    """

    camera: Camera
    windows: Floats
    points: Floats
    normals: Floats
    rooms_px: Floats

    @classmethod
    def of(cls, silhouettes: Silhouettes, camera: Camera) -> Self:
        traced = [_trace(silhouettes, index) for index in range(len(silhouettes))]
        return cls(camera, *map(np.array, zip(*traced, strict=True)))

    def take(self, frames: slice) -> "Outlines":
        return Outlines(self.camera, *(getattr(self, field.name)[frames].copy() for field in fields(self)[1:]))

    @cached_property
    def rays(self) -> Floats:
        """(frames, POINTS, 3): unit sight lines that graze the body."""
        return self._rays_through(self.points)

    @cached_property
    def outwards(self) -> Floats:
        """(frames, POINTS, 3): how the sight line changes for a step of one pixel along the normal."""
        return self._rays_through(self.points + self.normals) - self.rays

    def offsets_px(self, template: Template, poses: Floats, phases: Integers) -> Floats:
        """(frames, POINTS): how far the template's edge lies outside each point, up to `REACH_PX` either way."""
        offsets = np.empty(self.rooms_px.shape, np.float32)
        hulls, posed = template.posed(poses, phases)
        shapes = (template.hulls.runs, template.hulls.starts, hulls, template.hulls.voxel_m)
        _measure(offsets, shapes, posed, self.camera.packed, (self.windows, self.points, self.normals))
        # Carving can't open a narrow gap, as beside an arm, so a hull that fills one is only a little out.
        return np.asarray(np.minimum(offsets, self.rooms_px))

    def _rays_through(self, window_pixels: Floats) -> Floats:
        corners, scales = self.windows[:, None, :2], self.windows[:, None, 2:3]
        return self.camera.rays((window_pixels + 0.5) / scales + corners - 0.5)


def _trace(silhouettes: Silhouettes, index: int) -> tuple[Floats, Floats, Floats, Floats]:
    window, cover = _windowed(silhouettes, index)
    inside = cover > cover.max() / 2
    border = np.concatenate(cv2.findContours(inside.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0])[:, 0]
    pixels = border[np.arange(POINTS) * len(border) // POINTS]
    inwards = _slopes(np.asarray(cv2.GaussianBlur(cover, (0, 0), _DIRECTION_BLUR_PX)), pixels) + 1e-9
    normals = -inwards / np.linalg.norm(inwards, axis=1, keepdims=True)
    fall = np.maximum(-(_slopes(cover, pixels) * normals).sum(axis=1), _LEAST_FALL_PER_PX)
    points = pixels + normals * ((cover[pixels[:, 1], pixels[:, 0]] - 0.5) / fall).clip(0, _FURTHEST_EDGE_PX)[:, None]
    walked_px = np.arange(2, 2 * REACH_PX)
    columns, rows = np.rint(points + walked_px[:, None, None] * normals).astype(int).T
    blocked = np.pad(inside, REACH_PX)[rows + REACH_PX, columns + REACH_PX]
    rooms_px = np.where(blocked.any(axis=1), _GAP_SHARE * walked_px[blocked.argmax(axis=1)], REACH_PX + 0.5)
    return window, points, normals, rooms_px.astype(np.float32)


def _windowed(silhouettes: Silhouettes, index: int) -> tuple[Floats, Floats]:
    """A frame's window, and how much of each of its pixels the walker covers."""
    mask = silhouettes.crop(index).astype(np.float32)
    scale = _BODY_PX / max(mask.shape)
    width, height = (int(side * scale) + 2 * _MARGIN_PX for side in mask.shape[::-1])
    if scale < 1:
        mask = np.asarray(cv2.GaussianBlur(mask, (0, 0), _SHRINKING_BLUR_PX / scale, borderType=cv2.BORDER_CONSTANT))
    shift = _MARGIN_PX + 0.5 * scale - 0.5
    zoomed = cv2.warpAffine(mask, np.array([[scale, 0, shift], [0, scale, shift]]), (width, height))
    window = np.array([*(silhouettes.boxes[index, :2] - _MARGIN_PX / scale), scale, width, height])
    return window, np.asarray(cv2.GaussianBlur(zoomed, (0, 0), _PLACE_BLUR_PX))


def _slopes(picture: Floats, pixels: Integers) -> Floats:
    column, row = pixels.T
    across, down = (
        picture[row, column + 1] - picture[row, column - 1],
        picture[row + 1, column] - picture[row - 1, column],
    )
    return np.asarray(np.column_stack([across, down]) / 2, float)


@kernel
def _measure(
    offsets: Floats,
    shapes: tuple[Runs, Integers, Integers, float],
    poses: Floats,
    packed: Floats,
    outlines: tuple[Floats, Floats, Floats],
) -> None:
    runs, starts, hulls, voxel_m = shapes
    windows, points, normals = outlines
    for frame in range(len(hulls)):
        hull = runs[starts[hulls[frame]] : starts[hulls[frame] + 1]]
        drawn = project_runs(hull, voxel_m, poses[frame], packed, windows[frame])
        mask = np.zeros((int(windows[frame, 4]), int(windows[frame, 3])), np.uint8)
        fill_mask(mask, drawn, np.int64(0), np.int64(0))  # type: ignore[arg-type]  # A literal 0 compiles anew.
        for point in range(POINTS):
            x, y = points[frame, point, 0] + 0.5, points[frame, point, 1] + 0.5
            covered = mask[np.uint32(y), np.uint32(x)]
            way = 1.0 if covered else -1.0
            step_x, step_y = way * normals[frame, point, 0], way * normals[frame, point, 1]
            steps = 1
            while steps <= REACH_PX and mask[np.uint32(y + steps * step_y), np.uint32(x + steps * step_x)] == covered:
                steps += 1
            offsets[frame, point] = way * (steps - 0.5)
