"""Reading a plane through a warp that is nearly a shift, as a shaking camera's is, and under another exposure."""

import math

import numpy as np

from gaitprint.core.arrays import Floats, Image
from gaitprint.core.kernel import kernel

# So many pixels of a row are read from consecutive ones, in one vector. The few that a zoom or a roll takes past the
# next whole pixel are extrapolated.
_SPAN = 32


@kernel
def resample(plane: Image, warp: Floats, level: int, left: int, top: int, tone: Floats, result: Image) -> None:
    """Fill `result`, whose first pixel is (`left`, `top`), bilinearly. The plane's rim goes on beyond it.

    `warp` (3, 3) says where a full-size pixel is to be read, and this plane's are 2**`level` of those wide.
    `tone` is the gain and the offset that the values get.
    """
    (rows, columns), (height, width) = plane.shape, result.shape
    pixels, out, one = plane.reshape(-1), result.reshape(-1), np.uint64(1)
    gain, offset, middle = np.float32(tone[0]), np.float32(tone[1] + 0.5), _SPAN // 2
    drift_x, drift_y = np.float32(warp[0, 0] - 1), np.float32(warp[1, 0])
    for row in range(height):
        row_x, row_y = source_of(warp, level, left, top + row)
        for start in range(0, width, _SPAN):
            x, y = row_x + start * warp[0, 0], row_y + start * warp[1, 0]
            column, line = math.floor(x + middle * drift_x), math.floor(y + middle * drift_y)
            upper, lower = min(max(line, 0), rows - 1) * columns, min(max(line + 1, 0), rows - 1) * columns
            across, down, target = np.float32(x - column), np.float32(y - line), row * width + start
            count = min(_SPAN, width - start)
            # A span may overhang a row, but not an array. What it gets wrong is done again, pixel by pixel.
            before, after = count, count
            if upper + column >= 0 and lower + column + _SPAN < len(pixels) and target + _SPAN <= len(out):
                first, second = np.uint64(upper + column), np.uint64(lower + column)
                for at in range(np.uint64(_SPAN)):
                    step = np.float32(np.int32(at))
                    above = _between(pixels[first + at], pixels[first + at + one], across + step * drift_x)
                    below = _between(pixels[second + at], pixels[second + at + one], across + step * drift_x)
                    out[np.uint64(target) + at] = as_byte(gain * _between(above, below, down + step * drift_y) + offset)
                before = min(max(-column, 0), count)
                after = min(max(columns - 1 - column, before), count)
            for index in range(before + count - after):
                place = index if index < before else index - before + after
                near, far = min(max(column + place, 0), columns - 1), min(max(column + place + 1, 0), columns - 1)
                step = np.float32(place)
                above = _between(pixels[upper + near], pixels[upper + far], across + step * drift_x)
                below = _between(pixels[lower + near], pixels[lower + far], across + step * drift_x)
                out[target + place] = as_byte(gain * _between(above, below, down + step * drift_y) + offset)


@kernel
def source_of(warp: Floats, level: int, x: float, y: float) -> tuple[float, float]:
    """Where a pixel of a level is read, in that level's pixels."""
    size = 1 << level
    rim = (size - 1) / (2 * size)
    return (
        warp[0, 0] * (x + rim) + warp[0, 1] * (y + rim) + warp[0, 2] / size - rim,
        warp[1, 0] * (x + rim) + warp[1, 1] * (y + rim) + warp[1, 2] / size - rim,
    )


@kernel
def _between(first: np.number, second: np.number, share: np.floating) -> np.float32:
    return np.float32(first) + np.float32(share) * (np.float32(second) - np.float32(first))


@kernel
def as_byte(value: np.float32) -> np.uint8:
    return np.uint8(np.int32(min(max(value, np.float32(0)), np.float32(255))))
