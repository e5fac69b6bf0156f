"""The two theses' segmenters. Both take the first ten frames to be empty, unless there is an empty shot."""

from collections.abc import Iterator
from itertools import chain, islice

import cv2
import numpy as np

from gaitprint.core.arrays import Floats, Image
from gaitprint.core.errors import InputError
from gaitprint.core.footage import Footage, Frame
from gaitprint.core.runs import Runs, mask_runs

_EMPTY_FRAMES = 10
_MOST_EMPTY_FRAMES = 100
_LEARNING_RATE = 0.001
# The thesis's 1.2 passes a quarter of all noise.
_DEVIATIONS = 4.0
# Compression freezes a still background, so its measured deviation can be none at all.
_LEAST_DEVIATION = 0.015
_LEAST_COLOUR = 4


def mixture(footage: Footage, frames: Iterator[Frame], empty: Iterator[Frame] | None) -> Iterator[tuple[Frame, Runs]]:
    """Three slowly adapting Gaussians a pixel (Lee 2.1), in Zivkovic's variant of Stauffer and Grimson's model."""
    model = cv2.createBackgroundSubtractorMOG2(detectShadows=False)
    model.setNMixtures(3)
    lessons, frames = _empty_frames(frames, empty)
    for count, frame in enumerate(lessons, 1):
        model.apply(frame.rgb(), learningRate=1 / (2 * count))
    for frame in frames:
        mask = cv2.morphologyEx(model.apply(frame.rgb(), learningRate=_LEARNING_RATE), cv2.MORPH_OPEN, _square(3))
        yield frame, mask_runs(cv2.morphologyEx(mask, cv2.MORPH_CLOSE, _square(5)))


def normalised_colour(
    footage: Footage, frames: Iterator[Frame], empty: Iterator[Frame] | None
) -> Iterator[tuple[Frame, Runs]]:
    """One fixed Gaussian a pixel, of colour divided by brightness (Abdulsattar 3.2.1.1). Blind to grey on grey."""
    lessons, frames = _empty_frames(frames, empty)
    total, squares = np.zeros((2, *footage.size[::-1], 3))
    count, coloured = 0, False
    for frame in lessons:
        colours = _normalised(frame)
        total, squares, count = total + colours, squares + colours**2, count + 1
    mean = (total / max(count, 1)).astype(np.float32)
    variance = (squares / max(count, 1) - mean**2).sum(axis=2)
    limits = (_DEVIATIONS**2 * np.maximum(variance, _LEAST_DEVIATION**2)).astype(np.float32)
    for frame in frames:
        coloured = coloured or _has_colour(frame)
        distances = cv2.transform((_normalised(frame) - mean) ** 2, np.ones((1, 3)))
        mask = cv2.medianBlur((distances > limits).view(np.uint8), 3)
        yield frame, mask_runs(cv2.morphologyEx(mask, cv2.MORPH_CLOSE, _square(5)))
    if not coloured:
        raise InputError(
            footage.name, "this footage is grey, to which normalised colour is blind", "use --segmenter auto"
        )


def _empty_frames(frames: Iterator[Frame], empty: Iterator[Frame] | None) -> tuple[Iterator[Frame], Iterator[Frame]]:
    """The frames to learn from, and all those to segment."""
    if empty is not None:
        return islice(empty, _MOST_EMPTY_FRAMES), frames
    first_frames = list(islice(frames, _EMPTY_FRAMES))
    return iter(first_frames), chain(first_frames, frames)


def _normalised(frame: Frame) -> Floats:
    # One level more keeps black from dividing by zero.
    rgb = frame.rgb().astype(np.float32) + 1
    return np.asarray(rgb / cv2.transform(rgb, np.full((3, 3), 1 / 3)))


def _has_colour(frame: Frame) -> bool:
    return any(plane.max() > 128 + _LEAST_COLOUR or plane.min() < 128 - _LEAST_COLOUR for plane in frame.chroma or ())


def _square(side_px: int) -> Image:
    return np.ones((side_px, side_px), np.uint8)
