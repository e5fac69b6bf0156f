"""A frame at every halving of its size, so that each job reads no more pixels than it needs."""

from typing import NamedTuple

import cv2
import numpy as np

from gaitprint.core.arrays import Floats, Image
from gaitprint.core.footage import Frame
from gaitprint.segmentation.resampling import resample

_WIDEST_OVERVIEW_PX, _NARROWEST_TO_HALVE_PX, _THUMBNAIL_PX = 256, 32, 192
_GREY = 128
_NO_WARP, _NO_TONE = np.eye(3), np.array([1.0, 0.0])


class Box(NamedTuple):
    """`right` and `bottom` lie past the last column and row."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def size(self) -> tuple[int, int]:
        return self.right - self.left, self.bottom - self.top

    @property
    def cells(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom), slice(self.left, self.right)


class Pyramid:
    """Level `k` has pixels of 2**k. The top level, `overview`, is (Y, Cb, Cr) stacked; its pixels are called cells."""

    def __init__(self, frame: Frame) -> None:
        self.frame, self.top, (width, height) = frame, 0, frame.size
        self._planes = [[plane] for plane in planes_of(frame)]
        longer, shorter = max(width, height), min(width, height)
        while longer >> self.top > _WIDEST_OVERVIEW_PX and shorter >> self.top >= _NARROWEST_TO_HALVE_PX:
            self.top += 1
        self.whole = Box(0, 0, width >> self.top, height >> self.top)
        self.overview = self.crop(self.top, self.whole)

    def crop(self, level: int, box: Box, warp: Floats | None = None, tones: Floats | None = None) -> Image:
        """(3, rows, columns) of `box`, in that level's pixels.

        `warp` says where a full-size pixel is to be read, and `tones` (3, 2) has each plane's gain and offset.
        """
        stack = np.empty((3, box.bottom - box.top, box.right - box.left), np.uint8)
        stack[len(self._planes) :] = _GREY
        for index, halvings in enumerate(self._planes):
            tone = None if tones is None else tones[index]
            if index and not level:
                stack[index] = _doubled(halvings[0], box, warp, tone)
                continue
            while len(halvings) <= level - bool(index):
                halvings.append(_halved(halvings[-1]))
            _read(halvings[level - bool(index)], level, box, warp, tone, stack[index])
        return stack


def planes_of(frame: Frame) -> list[Image]:
    return [frame.luma, *(frame.chroma or ())]


def thumbnail(luma: Image) -> Floats:
    scale = min(_THUMBNAIL_PX / max(luma.shape), 1)
    size = (max(round(luma.shape[1] * scale), 1), max(round(luma.shape[0] * scale), 1))
    # Averaging all of a frame's pixels by odd shares would cost more than the rest, so sample to a whole multiple.
    multiple = 4 if scale < 1 / 4 else 2 if scale < 1 else 1
    sampled = cv2.resize(luma, (multiple * size[0], multiple * size[1]))
    return cv2.resize(sampled, size, interpolation=cv2.INTER_AREA).astype(np.float32)


def warped(plane: Image, level: int, warp: Floats | None, tone: Floats | None = None) -> Image:
    """A copy of a whole plane of `level`, read through `warp` and given the `tone`'s gain and offset."""
    result = np.empty(plane.shape, np.uint8)
    _read(plane, level, Box(0, 0, *plane.shape[::-1]), warp, tone, result)
    return result


def _read(plane: Image, level: int, box: Box, warp: Floats | None, tone: Floats | None, result: Image) -> None:
    if warp is None and tone is None:
        result[:] = plane[box.cells]
    else:
        warp, tone = _NO_WARP if warp is None else warp, _NO_TONE if tone is None else tone
        resample(np.ascontiguousarray(plane), warp, level, box.left, box.top, tone, result)


def _doubled(chroma: Image, box: Box, warp: Floats | None, tone: Floats | None) -> Image:
    """A box of full-size pixels from a plane that is stored at half size."""
    left, top = max(box.left - 1, 0) // 2, max(box.top - 1, 0) // 2
    half = Box(left, top, min(box.right // 2 + 1, chroma.shape[1]), min(box.bottom // 2 + 1, len(chroma)))
    small = np.empty(half.size[::-1], np.uint8)
    _read(chroma, 1, half, warp, tone, small)
    large = np.asarray(cv2.resize(small, None, None, 2, 2), np.uint8)
    return large[box.top - 2 * top : box.bottom - 2 * top, box.left - 2 * left : box.right - 2 * left]


def _halved(plane: Image) -> Image:
    rows, columns = plane.shape[0] // 2, plane.shape[1] // 2
    return np.asarray(
        cv2.resize(plane[: 2 * rows, : 2 * columns], (columns, rows), None, 0, 0, cv2.INTER_AREA), np.uint8
    )
