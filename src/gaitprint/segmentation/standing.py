"""Telling an empty scene from one in which someone stands throughout, and so has become background."""

from collections.abc import Iterator

import cv2
import numpy as np

from gaitprint.core.arrays import Floats
from gaitprint.core.footage import Frame
from gaitprint.segmentation.pyramid import thumbnail

_SAMPLED_S, _INTERVAL_S = 8.0, 0.4
_FEWEST_PICTURES = 5
# A pixel has changed by this many grey levels, and this many times the usual change.
_LEAST_CHANGE, _TIMES_USUAL = 4.0, 6
# It is restless if it changes in this share of the pictures. One patch must hold most of such pixels.
_RESTLESS_SHARE, _SHARE_IN_ONE_PATCH = 0.3, 0.7
# Unlike a flash, fidgeting has a median above these shares of its mean and of its peak, added up.
_SHARE_OF_MEAN, _SHARE_OF_PEAK = 0.25, 0.1
# A person is taller than so many widths, a share of the picture, and so many pixels of a thumbnail.
_LEAST_SLIMNESS, _LEAST_SHARE_OF_HEIGHT, _LEAST_HEIGHT_PX = 1.3, 1 / 8, 12


def first_thumbnails(frames: Iterator[Frame], units_per_s: float) -> tuple[list[float], list[Floats]]:
    """The times of the frames in the first few seconds, and small pictures of some of them."""
    times, pictures = list[float](), list[Floats]()
    for frame in frames:
        times.append(frame.time)
        elapsed_s = (frame.time - times[0]) / units_per_s
        if elapsed_s >= len(pictures) * _INTERVAL_S:
            pictures.append(thumbnail(frame.luma))
        if elapsed_s > _SAMPLED_S:
            break
    return times, pictures


def someone_stands(pictures: list[Floats]) -> bool:
    """Whether one upright patch, and little else, keeps changing: no one stands quite still."""
    if len(pictures) < _FEWEST_PICTURES or len({picture.shape for picture in pictures}) > 1:
        return False
    changes = np.diff(pictures, axis=0)
    changes = np.abs(changes - np.median(changes, axis=(1, 2), keepdims=True))
    changed = changes > max(_LEAST_CHANGE, _TIMES_USUAL * float(np.median(changes)))
    restless = (changed.mean(axis=0) > _RESTLESS_SHARE).view(np.uint8)
    reach = max(restless.shape) // 16 | 1
    _, patches, extents, _ = cv2.connectedComponentsWithStats(cv2.dilate(restless, np.ones((reach, reach), np.uint8)))
    if len(extents) == 1:
        return False
    counts = np.bincount(patches[restless > 0])
    width, height = extents[counts.argmax(), 2:4] - reach + 1
    amounts = changes[:, restless > 0].mean(axis=1)
    lasting = np.median(amounts) > _SHARE_OF_MEAN * amounts.mean() + _SHARE_OF_PEAK * amounts.max()
    upright = height > max(_LEAST_SLIMNESS * width, _LEAST_SHARE_OF_HEIGHT * len(restless), _LEAST_HEIGHT_PX)
    return bool(lasting and upright and counts.max() > _SHARE_IN_ONE_PATCH * counts.sum())
