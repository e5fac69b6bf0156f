"""Finding, at low resolution, the boxes that are worth a close look."""

import cv2
import numpy as np

from gaitprint.core.arrays import Floats, Image, Integers
from gaitprint.core.kernel import kernel
from gaitprint.core.runs import scan_mask
from gaitprint.segmentation.figures import connected_pieces
from gaitprint.segmentation.pyramid import Box, Pyramid
from gaitprint.segmentation.resampling import source_of

# Limits that keep rain or foliage from taking all the time. The largest pieces come first.
_MOST_BOXES, _MOST_PIECES = 16, 128
_FEWEST_CELLS = 6
# In grey levels: more than a codec's noise. An edge that has shifted by half a cell is forgiven too.
_LEAST_LUMA_CHANGE, _LEAST_CHROMA_CHANGE, _SLOPES_PER_CHANGE = 9, 6, 4
# A box's margin at the sides is so many cells and a share of the piece's height. It is twice that above and below.
_MARGIN_CELLS, _HEIGHTS_PER_MARGIN = 2, 12


def changed_cells(picture: Pyramid, expected: Image, warp: Floats | None = None) -> Image:
    """Where the overview differs from `expected` by more than noise and a slight shift could make it.

    What `warp` reads from beyond the background's rim is unknown, and so unchanged.
    """
    changed = _changed(picture.overview, expected)
    # An overview at full size has averaged no noise away.
    changed = changed if picture.top else np.asarray(cv2.medianBlur(changed, 3), np.uint8)
    if warp is not None:
        _clear_unknown(changed, warp, picture.top)
    return changed


def boxes_around(changed: Image) -> list[Box]:
    """Boxes, none overlapping another, around the changed cells with room for faint parts of a body."""
    pieces = connected_pieces(scan_mask(changed, 0, 0))[1]
    largest = pieces[np.argsort(-pieces[:, 4])[:_MOST_PIECES]]
    return [Box(*box) for box in _merged(largest, *changed.shape)[:_MOST_BOXES].tolist()]


@kernel
def _merged(pieces: Integers, rows: int, columns: int) -> Integers:
    """Only a piece of some size starts a box, but any piece may extend one."""
    boxes, count = np.empty((len(pieces), 4), np.int64), 0
    for piece in pieces:
        margin = _MARGIN_CELLS + (piece[3] - piece[1]) // _HEIGHTS_PER_MARGIN
        left, top = max(piece[0] - margin, 0), max(piece[1] - 2 * margin, 0)
        right, bottom = min(piece[2] + margin, columns), min(piece[3] + 2 * margin, rows)
        index, place = 0, count
        while index < count:
            box = boxes[index]
            if box[0] <= right and left <= box[2] and box[1] <= bottom and top <= box[3]:
                left, top, right, bottom = min(left, box[0]), min(top, box[1]), max(right, box[2]), max(bottom, box[3])
                box[0], place, index = 2 * columns, min(place, index), 0
            else:
                index += 1
        if place < count or piece[4] >= _FEWEST_CELLS:
            boxes[place, 0], boxes[place, 1], boxes[place, 2], boxes[place, 3] = left, top, right, bottom
            count = max(count, place + 1)
    kept = 0
    for index in range(count):
        for edge in range(4):
            boxes[kept, edge] = boxes[index, edge]
        kept += boxes[index, 0] < columns
    return boxes[:kept]


@kernel
def _changed(seen: Image, expected: Image) -> Image:
    rows, columns = seen.shape[1:]
    changed, row, one = np.zeros(rows * columns, np.uint8), np.uint64(columns), np.uint64(1)
    for plane in range(3):
        now, usual = seen[plane].reshape(-1), expected[plane].reshape(-1)
        floor = np.int16(_LEAST_CHROMA_CHANGE if plane else _LEAST_LUMA_CHANGE)
        for at in range(row, np.uint64(max(rows - 1, 0) * columns)):
            across = abs(np.int16(np.int16(usual[at + one]) - np.int16(usual[at - one])))
            down = abs(np.int16(np.int16(usual[at + row]) - np.int16(usual[at - row])))
            change = abs(np.int16(np.int16(now[at]) - np.int16(usual[at])))
            changed[at] |= np.int16(_SLOPES_PER_CHANGE * (change - floor)) > np.int16(across + down)
    for first in range(0, rows * columns, columns):
        changed[first] = changed[first + columns - 1] = 0
    return changed.reshape(rows, columns)


@kernel
def _clear_unknown(cells: Image, warp: Floats, level: int) -> None:
    """What is known of a row is one stretch, so each row is cleared from its ends."""
    rows, columns = cells.shape
    for row in range(rows):
        for first, step in ((0, 1), (columns - 1, -1)):
            for column in range(first, first + step * columns, step):
                x, y = source_of(warp, level, column, row)
                if -0.5 < x < columns - 0.5 and -0.5 < y < rows - 0.5:
                    break
                cells[row, column] = 0
