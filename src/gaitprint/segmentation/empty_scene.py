"""Finding the empty scene in footage that is never empty."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from gaitprint.core.arrays import Image
from gaitprint.core.footage import Frame
from gaitprint.segmentation.background_model import BackgroundModel, Difference, bridged
from gaitprint.segmentation.pyramid import planes_of, warped

# Large frames get fewer samples, to keep within this many pixels of memory.
_MOST_SAMPLES, _FEWEST_SAMPLES, _MOST_SAMPLE_PIXELS = 20, 6, 26_000_000
# A cell is never seen if it lies between parts of a figure in this share of the samples, yet differs in few.
_OFTEN_ENCLOSED, _SELDOM_COVERED = 0.4, 0.3
# Round such a trunk, in eighths of its height: room for the head above, the legs below, and the arms at each side.
_HEAD_EIGHTHS, _LEG_EIGHTHS, _ARM_EIGHTHS = 2, 5, 1
_PAINTING_RADIUS_CELLS = 5
# Rows of all the samples that stay in the processor's cache together.
_BAND_ROWS = 32


class BackgroundEstimator:
    """Keeps a few of the frames that it is shown, evenly spread, under the first one's pose and exposure."""

    def __init__(self, first: Frame) -> None:
        self._model, self._samples, self._shown, self._step = BackgroundModel(first), list[Difference](), 0, 1
        self._most = min(_MOST_SAMPLES, max(_MOST_SAMPLE_PIXELS // first.luma.size // 2 * 2, _FEWEST_SAMPLES))

    def add(self, frame: Frame) -> bool:
        """False, with the frame left out, if the camera has turned away."""
        difference = self._model.difference(frame)
        if difference.camera_moved:
            return False
        if self._shown % self._step == 0:
            if len(self._samples) == self._most:
                self._samples, self._step = self._samples[::2], 2 * self._step
            self._samples.append(difference)
        self._shown += 1
        return True

    def model(self, *, known_empty: bool = False) -> BackgroundModel:
        """Of the median of the samples, rid of anyone who stayed in one place for most of them."""
        samples = [_steadied(self._samples.pop(0)) for _ in range(len(self._samples))] or [self._model.background.frame]
        medians = [_median(planes) for planes in zip(*map(planes_of, samples), strict=False)]
        model = BackgroundModel(_with_planes(samples[0], medians), absorbs=not known_empty)
        _expel_ghosts(model, samples)
        if not known_empty and (hidden := _never_seen(model, samples)).any():
            planes = [_painted_over(plane, hidden) for plane in planes_of(model.background.frame)]
            model = BackgroundModel(_with_planes(samples[0], planes))
            _expel_ghosts(model, samples)
        return model


def _expel_ghosts(model: BackgroundModel, samples: Sequence[Frame]) -> None:
    for sample in (samples[0], samples[-1], samples[len(samples) // 2], samples[0]):
        model.expel_ghosts(model.difference(sample))


def _never_seen(model: BackgroundModel, samples: Sequence[Frame]) -> Image:
    """Cells that hardly change, yet mostly lie inside a figure: what a walk along the line of sight always hides."""
    covered = np.array([model.covered_cells(model.difference(sample)) for sample in samples])
    enclosed = np.mean([bridged(cells) > cells for cells in covered], axis=0) > _OFTEN_ENCLOSED
    hidden = enclosed & (covered.mean(axis=0) < _SELDOM_COVERED)
    trunk = cv2.morphologyEx(hidden.view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3)))
    eighth = 2 + min(cv2.boundingRect(trunk)[3], len(trunk) // 3) // 8
    body = np.ones(((_HEAD_EIGHTHS + _LEG_EIGHTHS) * eighth + 1, 2 * _ARM_EIGHTHS * eighth + 1))
    return np.asarray(cv2.dilate(trunk, body, anchor=(_ARM_EIGHTHS * eighth, _LEG_EIGHTHS * eighth)), np.uint8)


def _painted_over(plane: Image, cells: Image) -> Image:
    small = cv2.resize(plane, cells.shape[::-1], interpolation=cv2.INTER_AREA)
    small = cv2.inpaint(small, cells, _PAINTING_RADIUS_CELLS, cv2.INPAINT_TELEA)
    hidden = cv2.resize(cells, plane.shape[::-1], interpolation=cv2.INTER_NEAREST)
    return np.where(hidden, cv2.resize(small, plane.shape[::-1]), plane).astype(np.uint8)


def _with_planes(frame: Frame, planes: Sequence[Image]) -> Frame:
    return replace(frame, luma=planes[0], chroma=(planes[1], planes[2]) if len(planes) > 1 else None)


def _steadied(sample: Difference) -> Frame:
    frame, back = sample.picture.frame, None if sample.warp is None else np.linalg.inv(sample.warp)
    undone = [np.array([1 / gain, -offset / gain]) for gain, offset in sample.tones]
    planes = [warped(plane, min(index, 1), back, undone[index]) for index, plane in enumerate(planes_of(frame))]
    return _with_planes(frame, planes)


def _median(planes: Sequence[Image]) -> Image:
    """A bubble sort of whole bands of rows, as far as the middle: far quicker than sorting each pixel's values."""
    middle = np.empty_like(planes[0])
    for top in range(0, len(middle), _BAND_ROWS):
        bands = [plane[top : top + _BAND_ROWS] for plane in planes]
        for _ in range(len(bands) // 2 + 1):
            largest = bands.pop()
            for index, band in enumerate(bands):
                bands[index], largest = np.minimum(band, largest), np.maximum(band, largest)
        middle[top : top + _BAND_ROWS] = largest
    return middle
