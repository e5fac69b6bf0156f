"""A walk as pictures of its average step: the mean silhouette and two harmonics of its motion."""

from dataclasses import dataclass

import cv2
import numpy as np

from gaitprint.core.arrays import Floats
from gaitprint.motion.harmonics import wave_fitter, waves
from gaitprint.motion.registration import RegisteredFrames

ROWS, COLUMNS, HARMONICS = 32, 24, 2
# Head on, most of what is lopsided comes from the scene or the path, and changes sides when the walker turns round.
# Between these angles from a side view, a growing share of each picture is its own mirror image.
_HEAD_ON_DEG, _MIRRORED_SHARE = (60, 75), 0.35


@dataclass(frozen=True, eq=False)
class AlignedFrames:
    """`pictures` (frames, ROWS, COLUMNS) of an upright walker who faces right. The rest is as in `RegisteredFrames`."""

    times: Floats
    pictures: Floats
    steps: Floats
    weights: Floats


def align_frames(
    registered: RegisteredFrames, *, upright: bool = True, side_on: bool = True, symmetric: bool = True
) -> AlignedFrames:
    x, y = registered.sources(upright=upright, side_on=side_on)
    pictures: Floats = np.array(
        [
            cv2.resize(cv2.remap(canvas, x, y, cv2.INTER_LINEAR), (COLUMNS, ROWS), interpolation=cv2.INTER_AREA)
            for canvas in registered.cells
        ]
    )
    if symmetric and (share := float(np.interp(np.degrees(registered.obliquity), _HEAD_ON_DEG, (0, _MIRRORED_SHARE)))):
        pictures += share * (pictures[:, :, ::-1] - pictures)
    return AlignedFrames(registered.times, pictures, registered.steps, registered.weights)


def step_pictures(pictures: Floats, steps: Floats, weights: Floats) -> Floats:
    """(5, ROWS, COLUMNS): how much of each of `motion.harmonics.waves` every cell holds."""
    return np.tensordot(wave_fitter(waves(steps, HARMONICS), weights), pictures, 1)
