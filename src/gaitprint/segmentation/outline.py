"""Telling a body from its shadow, inside a box.

A shadow dims the background only so far, keeps its colour and texture, and mostly fades out sideways. A body
breaks at least one of these rules somewhere. Each pixel gives evidence for or against, and a minimum cut settles it:
cutting is cheap only along the crest of a new edge, so a grey shirt with an outline is kept whole, while an equally
grey shadow beside it is not.
"""

import numpy as np

from gaitprint.core.arrays import Image, Integers
from gaitprint.core.kernel import kernel
from gaitprint.segmentation.cut import minimum_cut
from gaitprint.segmentation.shadows import UNIT, body_evidence

_SMALLEST_BOX_PX = 4
# In `UNIT`s. Even the sharpest edge costs something to cut along, so that outlines stay short.
_LEAST_LINK = np.float32(0.03)
# In grey levels, beyond the noise: the step between two pixels that halves their link.
_HALVING_STEP = 2
# The box's rim counts as background, at half price: a body may run out of the picture, a shadow had better not.
_RIM_EVIDENCE, _RIM_LINK = -8 * UNIT, UNIT // 2
# In heights of the walker. Feet are in the lowest fifth, and none is a third as long as its owner is tall.
_FEET_BELOW, _LONGEST_FOOT = 0.8, 0.3


def outline(seen: Image, expected: Image, black: int) -> Image:
    """A mask of 0 and 1 of what covers the background. Both pictures are (Y, Cb, Cr) stacked."""
    if min(seen.shape[1:]) < _SMALLEST_BOX_PX:
        return np.zeros(seen.shape[1:], np.uint8)
    grid = np.empty(seen.shape, np.int16)
    noise = body_evidence(seen, expected, black, grid[0])
    _link(seen, expected, noise, grid)
    mask = minimum_cut(grid)
    _finish(mask)
    return mask


@kernel
def _link(seen: Image, expected: Image, noise: float, grid: Integers) -> None:
    """Fill in the cost of a cut to the right of and below each pixel, and the rim."""
    _, rows, columns = seen.shape
    count, sharp = np.uint64(rows * columns), np.float32(_HALVING_STEP + noise)
    planes, usual_planes, steps = seen.reshape(3, -1), expected.reshape(3, -1), np.empty(count, np.int16)
    for axis in range(2):
        stride, links = np.uint64(columns if axis else 1), grid[1 + axis].reshape(-1)
        for at in range(count):
            steps[at] = links[at] = 0
        for plane in range(3):
            now, usual = planes[plane], usual_planes[plane]
            for at in range(count - stride):
                # An edge counts only if it is in the frame and was not in the background.
                step = np.int16(np.int16(now[at + stride]) - np.int16(now[at]))
                new_step = np.int16(step - np.int16(usual[at + stride]) + np.int16(usual[at]))
                steps[at] += min(abs(step), abs(new_step))
        for at in range(stride, count - stride):
            here, crest = np.float32(steps[at]), np.float32(max(steps[at - stride], steps[at], steps[at + stride]))
            cost = sharp * sharp / (sharp * sharp + here * here) + (crest - here) / (crest + sharp)
            links[at] = np.int32(np.float32(UNIT) * (cost + _LEAST_LINK))
    for row in range(rows):
        grid[0, row, 0] = grid[0, row, -1] = _RIM_EVIDENCE
        grid[1, row, 0] = grid[1, row, -2] = _RIM_LINK
    for column in range(columns):
        grid[0, 0, column] = grid[0, -1, column] = _RIM_EVIDENCE
        grid[2, 0, column] = grid[2, -2, column] = _RIM_LINK


@kernel
def _finish(mask: Image) -> None:
    """Trim a shadow on the floor, and give the rim the values beside it."""
    top, bottom = len(mask), 0
    for row in range(len(mask)):
        line, filled = mask[row], np.uint8(0)
        for column in range(len(line)):
            filled |= line[column]
        top, bottom = (min(top, row), row + 1) if filled else (top, bottom)
    _trim_floor_shadow(mask, top, bottom - top)
    for row in range(len(mask)):
        mask[row, 0], mask[row, -1] = mask[row, 1], mask[row, -2]
    for column in range(mask.shape[1]):
        mask[0, column], mask[-1, column] = mask[1, column], mask[-2, column]


@kernel
def _trim_floor_shadow(mask: Image, top: int, height: int) -> None:
    """From a row with a run that is too long for a foot down, keep only what hangs from above."""
    shadowed = False
    for row in range(top + int(_FEET_BELOW * height) + 1, top + height):
        line, above, start = mask[row], mask[row - 1], 0
        for stop in range(1, len(line)):
            if line[stop] and not line[stop - 1]:
                start = stop
            elif line[stop - 1] and not line[stop]:
                long, hangs = stop - start > _LONGEST_FOOT * height, False
                shadowed = shadowed or long
                for column in range(start, stop):
                    held = above[column - 1] | above[column] | above[column + 1]
                    hangs = hangs or held != 0
                    line[column] = held if long else 1
                for column in range(start, stop if shadowed and not hangs else start):
                    line[column] = 0
