"""The minimum cut of a pixel grid, by tree-reweighted message passing (Kolmogorov, IEEE TPAMI 28(10), 2006).

Each pixel tells its neighbours how much it favours the foreground, but never by more than the link between them is
worth. Pixels on a diagonal don't touch, so a whole diagonal is updated at once, in vector instructions. A few sweeps
settle nearly every pixel, many times sooner than an exact maximum flow.
"""

import cv2
import numpy as np

from gaitprint.core.arrays import Image, Integers
from gaitprint.core.kernel import kernel

# Walkers' masks then overlap the exact cut's by 99%. What is left unsettled is mostly shadow and foliage.
_SWEEPS = 12
# Diagonals are padded to whole vectors of this many pixels.
_VECTOR = 32
_SPARE = 2


def minimum_cut(grid: Integers, sweeps: int = _SWEEPS) -> Image:
    """The pixels, as 0 and 1, whose total gain less the links cut around them is greatest, or very nearly so.

    Parameters
    ----------
    grid : Integers
        (3, rows, columns) of int16: each pixel's gain, and its links to the right and below. The outermost pixels must
        have a loss greater than their links, and no gain plus four links may overflow.
    sweeps : int
        How often messages cross the grid and come back.
    """
    _, rows, columns = grid.shape
    # Read with rows that are one pixel short, the grid's diagonals become columns; transposed, they become rows.
    diagonals = columns - 1
    length = -(-rows * columns // (diagonals * _VECTOR)) * _VECTOR
    padded = np.zeros((3, length * diagonals), np.int16)
    sheared = np.zeros((3, diagonals + 2 * _SPARE, length), np.int16)
    padded[:, : rows * columns] = grid.reshape(3, -1)
    for plane, target in zip(padded, sheared, strict=True):
        cv2.transpose(plane.reshape(length, diagonals), target[_SPARE:-_SPARE])
    chosen = cv2.transpose(_sweep(sheared.reshape(3, -1), length, sweeps))
    return np.asarray(chosen, np.uint8).ravel()[: rows * columns].reshape(rows, columns)


@kernel
def _sweep(sheared: Integers, length: int, sweeps: int) -> Image:
    """A pixel's right neighbour is in the next diagonal, and the one below is one place further along that.

    The last diagonal goes on into the first, one place further. Spare diagonals at each end take what is sent there.
    """
    count, one, size = sheared.shape[1] // length - 2 * _SPARE, np.uint64(1), np.uint64(length)
    first, last = np.uint64(_SPARE) * size, np.uint64(_SPARE + count - 1) * size
    gains, across, down = sheared[0], sheared[1], sheared[2]
    for at in range(size - one):
        across[first - size + one + at], down[first - size + one + at] = across[last + at], down[last + at]
    messages, shares = np.zeros((4, sheared.shape[1]), np.int16), np.empty(length, np.int16)
    from_left, from_above, from_right, from_below = messages[0], messages[1], messages[2], messages[3]
    for sweep in range(2 * sweeps):
        back = sweep % 2
        level, upright = (from_right, from_below) if back else (from_left, from_above)
        level_reply, upright_reply = (from_left, from_above) if back else (from_right, from_below)
        for step in range(np.uint64(count)):
            here = last - step * size if back else first + step * size
            beside, beyond = (here - size, here - size - one) if back else (here + size, here + size + one)
            level_link, upright_link = (beside, beyond) if back else (here, here)
            # Each loop touches few arrays, or LLVM wouldn't vectorise it.
            for at in range(size):
                heard = level[here + at] + upright[here + at] + level_reply[here + at] + upright_reply[here + at]
                total = np.int16(gains[here + at] + heard)
                # A half is sure to converge; nine sixteenths, rounded, gets there sooner.
                shares[at] = (total >> 1) + (np.int16(total + 12) >> 4)
            for at in range(size):
                level[beside + at] = _limited(shares[at] - level_reply[here + at], across[level_link + at])
            for at in range(size):
                upright[beyond + at] = _limited(shares[at] - upright_reply[here + at], down[upright_link + at])
        source, target = (first - size + one, last) if back else (last + size, first + one)
        for at in range(size - one):
            level[target + at], upright[target + at] = level[source + at], upright[source + at]
    chosen = np.empty(count * length, np.uint8)
    for at in range(np.uint64(len(chosen))):
        heard = from_left[first + at] + from_above[first + at] + from_right[first + at] + from_below[first + at]
        chosen[at] = np.int16(gains[first + at] + heard) > 0
    return chosen.reshape(count, length)


@kernel
def _limited(favour: int, link: int) -> int:
    return min(max(np.int16(favour), np.int16(-link)), np.int16(link))  # type: ignore[return-value]
