"""Interlaced footage that doesn't say so, as recorders often write it. Only what moves gives it away."""

import numpy as np

from gaitprint.core.arrays import Image
from gaitprint.core.kernel import kernel

# In grey levels: a smaller zigzag is noise.
_TOOTH_LEVELS = 10
# Texture zigzags both ways. Combing does so many times more down the columns, and more than in a few places.
_DOWN_OVER_ACROSS, _FEWEST_TEETH = 3, 16


@kernel
def is_combed(seen: Image, expected: Image) -> bool:
    """Whether the change from the background zigzags down the columns, and far more so than along the rows."""
    rows, columns = seen.shape
    change, down, across = np.empty((rows, columns), np.int16), 0, 0
    for row in range(rows):
        for column in range(columns):
            change[row, column] = np.int16(seen[row, column]) - np.int16(expected[row, column])
    for row in range(rows - 3):
        first, second, third, fourth = change[row], change[row + 1], change[row + 2], change[row + 3]
        for at in range(columns - 3):
            down += _zigzags(first[at], second[at], third[at], fourth[at])
            across += _zigzags(first[at], first[at + 1], first[at + 2], first[at + 3])
    return down > _DOWN_OVER_ACROSS * across + max(rows // 2, _FEWEST_TEETH)


@kernel
def _zigzags(first: int, second: int, third: int, fourth: int) -> bool:
    one, two, three = first - second, third - second, third - fourth
    return (min(one, two, three) > _TOOTH_LEVELS) | (max(one, two, three) < -_TOOTH_LEVELS)


def one_field(planes: Image, first_row: int) -> Image:
    """(planes, rows, columns) with each odd row of the frame made from the even ones beside it."""
    field, odd = planes.copy(), 1 + first_row % 2
    above, below = planes[:, odd - 1 : -2 : 2], planes[:, odd + 1 :: 2]
    field[:, odd:-1:2] = above // 2 + below // 2 + (above & below & 1)
    return field
