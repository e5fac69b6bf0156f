"""Where to show the person model a crop: at motion of a person's shape, or failing that on a coarse grid."""

import math
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from gaitprint.core.arrays import Floats
from gaitprint.segmentation.camera_motion import Motion
from gaitprint.segmentation.person.blazepose import SIDE_HEIGHTS, Crop

# The model locks on from a crop that is 1.6 times too large, so sizes may lie this far apart.
_SIZE_STEP = 1.4
# A person is so many cells tall, in a window with two cells of margin.
_CELLS = 10
_BODY = np.pad(np.ones((_CELLS, 4), np.float32), 2)
_TEMPLATE = _BODY / _BODY.sum() - (1 - _BODY) / (1 - _BODY).sum()
_LEAST_SCORE = 0.14
_PEAKS_A_SIZE = 6
# Leaves keep moving in one place, and count the less for it. This is the share of each comparison in that memory.
_RESTLESS_RATE, _RESTLESS_DAMPING = 0.1, 3.0
_FAILURE_MEMORY_S, _FAILURE_WEIGHT = 3.0, 0.4
# Two crops are the same look if they lie within this share of a side, and so many steps of size.
_SAME_PLACE, _SAME_SIZE_STEPS = 0.3, 1.5
# Of the frame's height: the tallest person who is looked for, and those of the grid.
_TALLEST_SHARE, _GRID_HEIGHTS = 1.2, (0.8, 0.45, 0.27)
# In heights of a person: the model finds one who is half this far off a crop's middle.
_GRID_SPACING = 0.6


class Proposal(NamedTuple):
    score: float
    crop: Crop


class Proposer:
    """`scale` is the size of the pictures of motion over the frame's."""

    def __init__(self, scale: float, smallest_height_px: float) -> None:
        self._scale, self._smallest = scale, max(smallest_height_px * scale, _CELLS)
        self._restless: Floats | None = None
        self._failures = deque[tuple[float, Crop]]()

    def proposals(self, motion: Motion, time_s: float) -> list[Proposal]:
        """Upright patches of motion with calm round them."""
        while self._failures and time_s - self._failures[0][0] > _FAILURE_MEMORY_S:
            self._failures.popleft()
        moving = motion.moving.astype(np.float32)
        restless = np.zeros_like(moving) if self._restless is None else self._restless
        if motion.warp is not None:
            restless = np.asarray(cv2.warpPerspective(restless, motion.warp, moving.shape[::-1]), np.float32)
        self._restless = np.asarray(cv2.addWeighted(restless, 1 - _RESTLESS_RATE, moving, _RESTLESS_RATE, 0))
        if cv2.countNonZero(motion.moving) < _CELLS:
            return []
        novel: Floats = moving / (1 + _RESTLESS_DAMPING * cv2.blur(restless, (7, 7)))
        found, height = list[Proposal](), self._smallest
        while height < _TALLEST_SHARE * len(moving):
            cells = np.maximum(np.rint(np.array(moving.shape[::-1]) * _CELLS / height), 1).astype(int)
            novel = np.asarray(cv2.resize(novel, cells.tolist(), interpolation=cv2.INTER_AREA), np.float32)
            found += self._peaks(novel, np.array(moving.shape[::-1]) / cells / self._scale)
            height *= _SIZE_STEP
        return found

    def worth(self, proposal: Proposal) -> float:
        """0 if it isn't worth a look. Each recent look nearby that found no one counts against it.

        Large ones go first, as the edge of any moving thing has the shape of a small person.
        """
        score = proposal.score * _FAILURE_WEIGHT ** sum(_alike(proposal.crop, crop) for _, crop in self._failures)
        return float(score * math.sqrt(proposal.crop.side)) if score > _LEAST_SCORE else 0.0

    def note_failure(self, crop: Crop, time_s: float) -> None:
        self._failures.append((time_s, crop))

    def _peaks(self, shares: Floats, cell_px: Floats) -> Iterator[Proposal]:
        # The root favours a box that has some motion all over to one that has much in a corner.
        scores = cv2.filter2D(np.sqrt(shares), -1, _TEMPLATE, borderType=cv2.BORDER_CONSTANT)
        rows, columns = np.nonzero((scores > _LEAST_SCORE) & (scores == cv2.dilate(scores, np.ones((7, 5), np.uint8))))
        for peak in np.argsort(-scores[rows, columns])[:_PEAKS_A_SIZE]:
            x, y = (columns[peak], rows[peak]) * cell_px
            yield Proposal(float(scores[rows[peak], columns[peak]]), Crop(x, y, SIDE_HEIGHTS * _CELLS * cell_px[1]))


def grid(frame_size: tuple[int, int], smallest_height_px: float) -> Iterator[Crop]:
    """Crops that lie within reach of anyone who is at least a fifth as tall as the frame, the largest first."""
    width, height = frame_size
    for person in (share * height for share in _GRID_HEIGHTS if share * height >= smallest_height_px):
        columns, rows = (
            math.ceil(width / (_GRID_SPACING * person)),
            round((height - person) / (_GRID_SPACING * person)) + 1,
        )
        for y in np.linspace(person / 2, height - person / 2, rows) if rows > 1 else [height / 2]:
            yield from (Crop((column + 0.5) * width / columns, y, SIDE_HEIGHTS * person) for column in range(columns))


def _alike(one: Crop, other: Crop) -> bool:
    near = math.hypot(2 * (one.x - other.x), one.y - other.y) < _SAME_PLACE * max(one.side, other.side)
    return near and abs(math.log(one.side / other.side)) < _SAME_SIZE_STEPS * math.log(_SIZE_STEP)
