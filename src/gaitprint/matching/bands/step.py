"""A walk as pictures of its average step: the mean silhouette and two harmonics of its motion."""

from dataclasses import dataclass

import cv2
import numpy as np

from gaitprint.core.arrays import Floats
from gaitprint.motion.harmonics import wave_fitter, waves
from gaitprint.motion.registration import RegisteredFrames

ROWS, COLUMNS, HARMONICS = 32, 24, 2


@dataclass(frozen=True, eq=False)
class AlignedFrames:
    """`pictures` (frames, ROWS, COLUMNS) of an upright walker who faces right. The rest is as in `RegisteredFrames`."""

    times: Floats
    pictures: Floats
    steps: Floats
    weights: Floats


def align_frames(registered: RegisteredFrames, *, upright: bool = True, side_on: bool = True) -> AlignedFrames:
    x, y = registered.sources(upright=upright, side_on=side_on)
    pictures = [
        cv2.resize(cv2.remap(canvas, x, y, cv2.INTER_LINEAR), (COLUMNS, ROWS), interpolation=cv2.INTER_AREA)
        for canvas in registered.cells
    ]
    return AlignedFrames(registered.times, np.array(pictures), registered.steps, registered.weights)


def step_pictures(pictures: Floats, steps: Floats, weights: Floats) -> Floats:
    """(5, ROWS, COLUMNS): how much of each of `motion.harmonics.waves` every cell holds."""
    return np.tensordot(wave_fitter(waves(steps, HARMONICS), weights), pictures, 1)
