"""A picture of the empty scene, kept up to date, and what differs from it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain

import cv2
import numpy as np

from gaitprint.core.arrays import Floats, Image
from gaitprint.core.footage import Frame
from gaitprint.core.kernel import kernel
from gaitprint.core.runs import Runs, draw_runs, mask_runs
from gaitprint.segmentation.changes import boxes_around, changed_cells
from gaitprint.segmentation.exposure import exposure_tones
from gaitprint.segmentation.fields import is_combed, one_field
from gaitprint.segmentation.outline import outline
from gaitprint.segmentation.pyramid import Box, Pyramid, planes_of, warped
from gaitprint.segmentation.registration import Registration
from gaitprint.segmentation.resampling import as_byte

# A taller box is outlined at half size or less, as every method scales its walkers down further than that.
_TALLEST_OUTLINE_PX = 300
# Takes the steps out of an outline that is enlarged again.
_SMOOTHING_PX = 0.6
# An update costs a pass over every pixel, so frames of this many halvings get half as many.
_UPDATE_INTERVAL_S, _LARGE_HALVINGS = 0.4, 3
# A region is furniture once nine tenths of it have been still for this long.
_FURNITURE_AFTER_S, _RESTLESS_SHARE = 30.0, 0.1
# The background isn't updated this near to someone.
_MARGIN_CELLS = 2
# In grey levels an update. Shadows pass, so the background darkens slowly.
_MOST_DARKENING, _MOST_BRIGHTENING = 2, 6
# A region is a ghost if its outline is sharper in the background than in the frame: by a factor, and grey levels.
_GHOST_FACTOR, _GHOST_LEVELS = 1.3, 5
# In half widths of the picture. A hand-held camera wanders this far, but never zooms, so a zoom counts twice.
_LARGEST_DRIFT, _ZOOM_WEIGHT = 0.24, 2
# The camera has moved if this share of the cells has changed, or the smaller one and the registration is lost.
_MOST_CHANGED, _MOST_CHANGED_IF_LOST = 0.8, 0.2
_VIDEO_BLACK = 16
_KEEP, _NUDGE, _REPLACE = range(3)
_SQUARE = np.ones((3, 3), np.uint8)
NO_RUNS = np.empty((0, 3), np.int16)


@dataclass(frozen=True, eq=False)
class Difference:
    """A frame beside the background: `expected` is the background's overview under the frame's warp and tones.

    `displacement` is how far the camera has turned since the background was seen, in half widths of the picture.
    """

    picture: Pyramid
    warp: Floats | None
    tones: Floats
    expected: Image
    changed: Image
    displacement: float
    camera_moved: bool


class BackgroundModel:
    """`background` is the empty scene, under the camera's pose and exposure that it was first seen with."""

    def __init__(self, empty: Frame, *, absorbs: bool = True) -> None:
        """With `absorbs`, what has not moved for half a minute becomes background."""
        chroma = empty.chroma and (empty.chroma[0].copy(), empty.chroma[1].copy())
        self.background = Pyramid(replace(empty, luma=empty.luma.copy(), chroma=chroma))
        self._registration, self._absorbs = Registration(self.background), absorbs
        self._registered, self._motion_before = self.background.overview, self._registration.motion
        self._updates, self._updated_s, self._last_update = 0, -math.inf, self.background.overview
        self._still_s = np.zeros(self.background.overview.shape[1:], np.float32)

    def difference(self, frame: Frame) -> Difference:
        """Frames are to come in order, as each one's camera motion is sought from the last."""
        picture, background, registration = Pyramid(frame), self.background, self._registration
        tones = exposure_tones(picture.overview, self._registered, _black(background))
        self._motion_before = registration.motion.copy()
        warp = registration.follow(picture, tones[0, 0])
        self._registered = background.overview if warp is None else background.crop(picture.top, picture.whole, warp)
        expected = np.empty_like(self._registered)
        for plane, (gain, offset), target in zip(self._registered, tones.tolist(), expected, strict=True):
            cv2.addWeighted(plane, gain, plane, 0, offset, target)
        changed = changed_cells(picture, expected, warp)
        right, down, zoom, roll = registration.motion.tolist()
        displacement = max(abs(right), abs(down), _ZOOM_WEIGHT * abs(zoom), abs(roll))
        most_changed = _MOST_CHANGED_IF_LOST if registration.lost else _MOST_CHANGED
        moved = displacement > _LARGEST_DRIFT or cv2.countNonZero(changed) > most_changed * changed.size
        return Difference(picture, warp, tones, expected, changed, displacement, moved)

    def rewind(self) -> None:
        """Seek the next frame's camera motion from the one before the last, in order to go back."""
        self._registration.motion = self._motion_before

    def foreground(self, difference: Difference) -> Runs:
        parts = [runs for box in boxes_around(difference.changed) if len(runs := self._outlined(difference, box))]
        if len(parts) < 2:
            return parts[0] if parts else NO_RUNS
        runs = np.concatenate(parts)
        return runs[np.lexsort((runs[:, 1], runs[:, 0]))]

    def update(self, difference: Difference, runs: Runs, time_s: float) -> None:
        """Follow slow changes where no one is, and take in what stays still and proves to be background."""
        picture, elapsed_s = difference.picture, time_s - self._updated_s
        if elapsed_s < _UPDATE_INTERVAL_S * (1 if picture.top < _LARGE_HALVINGS else 2):
            return
        still = changed_cells(picture, self._last_update) == 0
        self._still_s = (self._still_s + min(elapsed_s, 1)) * still
        self._updated_s, self._last_update = time_s, picture.overview
        covered, taken = _cells_under(runs, picture), np.zeros_like(difference.changed)
        for box, region in _regions(covered):
            still_s = np.sort(self._still_s[box.cells][region > 0])[int(_RESTLESS_SHARE * cv2.countNonZero(region))]
            is_furniture = self._absorbs and still_s > _FURNITURE_AFTER_S
            if is_furniture or (still_s > 0 and _is_ghost(difference, box, region)):
                taken[box.cells] |= region
        self._blend(difference, kept=_grown(covered), taken=_grown(taken))

    def covered_cells(self, difference: Difference) -> Image:
        return _cells_under(self.foreground(difference), difference.picture)

    def expel_ghosts(self, difference: Difference) -> None:
        """Take from the frame each part that the background hides behind a picture of someone."""
        taken, covered = np.zeros_like(difference.changed), self.covered_cells(difference)
        # Someone who walks along the line of sight stands inside their own ghost, whose outer rim alone tells.
        for box, region in chain(_regions(covered), _regions(bridged(covered))):
            if _is_ghost(difference, box, region):
                taken[box.cells] |= region
        if taken.any():
            self._blend(difference, kept=np.ones_like(taken), taken=_grown(taken))

    def _outlined(self, difference: Difference, cells: Box) -> Runs:
        picture = difference.picture
        top, (width, height) = picture.top, picture.frame.size
        level = min(top, max(0, math.ceil(math.log2((cells.size[1] << top) / _TALLEST_OUTLINE_PX))))
        box = Box(*(edge << top - level for edge in cells))
        seen, expected = picture.crop(level, box), self.background.crop(level, box, difference.warp, difference.tones)
        if level == 0 and is_combed(seen[0], expected[0]):
            seen, expected = one_field(seen, box.top), one_field(expected, box.top)
        mask = outline(seen, expected, _black(picture))
        left, upper, columns, rows = cv2.boundingRect(mask)
        if not rows:
            return NO_RUNS
        # Only the part that holds something is enlarged, with room for the smoothing.
        part = Box(
            max(left - 2, 0), max(upper - 2, 0), min(left + columns + 2, box.size[0]), min(upper + rows + 2, len(mask))
        )
        mask = _enlarged(mask[part.cells], 2**level) if level else mask[part.cells]
        # The overview drops the few last rows and columns that fill no whole cell.
        below = height % 2**top if box.top + part.bottom == picture.whole.bottom << top - level else 0
        beyond = width % 2**top if box.left + part.right == picture.whole.right << top - level else 0
        mask = np.pad(mask, [(0, below), (0, beyond)], "edge") if below or beyond else mask
        return mask_runs(mask, box.left + part.left << level, box.top + part.top << level)

    def _blend(self, difference: Difference, *, kept: Image, taken: Image) -> None:
        self._updates += 1
        back, top = None if difference.warp is None else np.linalg.inv(difference.warp), self.background.top
        actions = warped(np.where(taken, _REPLACE, np.where(kept, _KEEP, _NUDGE)).astype(np.uint8), top, back)
        pairs = zip(planes_of(self.background.frame), planes_of(difference.picture.frame), strict=False)
        for index, (usual, seen) in enumerate(pairs):
            level, tone = min(index, 1), difference.tones[index]
            _nudge(usual, warped(seen, level, back), tone, actions, top - level, self._updates * 3 % 4)
        self.background = Pyramid(self.background.frame)
        self._registered = self.background.crop(top, self.background.whole, difference.warp)
        self._registration.refer_to(self.background)


def bridged(cells: Image) -> Image:
    """With gaps as wide as a body filled in."""
    return np.asarray(cv2.morphologyEx(cells, cv2.MORPH_CLOSE, np.ones((5, len(cells) // 4 | 1), np.uint8)), np.uint8)


def _black(picture: Pyramid) -> int:
    return 0 if picture.frame.full_range else _VIDEO_BLACK


def _enlarged(mask: Image, factor: int) -> Image:
    """With a smooth outline in place of steps."""
    soft = cv2.resize(cv2.GaussianBlur(mask * np.uint8(255), (3, 3), _SMOOTHING_PX), None, None, factor, factor)
    return np.asarray(cv2.threshold(soft, 127, 1, cv2.THRESH_BINARY)[1], np.uint8)


def _grown(cells: Image) -> Image:
    return np.asarray(cv2.dilate(cells, _SQUARE, iterations=_MARGIN_CELLS), np.uint8)


def _cells_under(runs: Runs, picture: Pyramid) -> Image:
    coarse = (runs + np.array([0, 0, 2**picture.top - 1], np.int16)) >> picture.top
    return draw_runs(coarse, picture.whole.size)


def _regions(cells: Image) -> Iterator[tuple[Box, Image]]:
    """Each connected region as a mask within a box that leaves it a margin."""
    if not cv2.countNonZero(cells):
        return
    _, labels, extents, _ = cv2.connectedComponentsWithStats(cells)
    for label, (left, top, width, height, _) in enumerate(extents[1:].tolist(), 1):
        box = Box(max(left - 2, 0), max(top - 2, 0), left + width + 2, top + height + 2)
        yield box, (labels[box.cells] == label).view(np.uint8)


def _is_ghost(difference: Difference, box: Box, region: Image) -> bool:
    """A region's outline shows in the picture that holds the thing. If that is the background, the thing has left."""
    rim = cv2.morphologyEx(region, cv2.MORPH_GRADIENT, _SQUARE)
    seen, expected = (
        sum(cv2.mean(cv2.morphologyEx(plane[box.cells], cv2.MORPH_GRADIENT, _SQUARE), rim)[0] for plane in picture)
        for picture in (difference.picture.overview, difference.expected)
    )
    return bool(expected > _GHOST_FACTOR * seen + _GHOST_LEVELS)


@kernel
def _nudge(background: Image, seen: Image, tone: Floats, actions: Image, halvings: int, dither: int) -> None:
    """Move the background a quarter of the way to the frame, all the way or not at all, as each cell's action says."""
    rows, columns = background.shape
    wanted, gain, offset = np.empty(columns, np.uint8), np.float32(tone[0]), np.float32(tone[1] + 0.5)
    for row in range(rows):
        cell_row = (row >> halvings) if halvings >= 0 else 2 * row
        if halvings <= 0 or row == cell_row << halvings:
            for column in range(columns):
                cell = (column >> halvings) if halvings >= 0 else 2 * column
                wanted[column] = actions[min(cell_row, len(actions) - 1), min(cell, actions.shape[1] - 1)]
        line, now = background[row], seen[row]
        for column in range(columns):
            error = np.int16(np.int16(now[column]) - np.int16(as_byte(gain * np.float32(line[column]) + offset)))
            nudge = min(max(np.int16(error + dither) >> 2, -_MOST_DARKENING), _MOST_BRIGHTENING)
            step = error if wanted[column] == _REPLACE else np.int16(wanted[column] * nudge)
            line[column] = min(max(np.int16(line[column] + step), 0), 255)
