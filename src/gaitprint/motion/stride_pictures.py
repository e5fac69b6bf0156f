"""A walk as pictures of its average stride, which is what the network sees."""

import cv2
import numpy as np

from gaitprint.core.arrays import Floats
from gaitprint.motion.harmonics import waves
from gaitprint.motion.registration import RegisteredFrames

HARMONICS = 4
ORDERS = (np.arange(1 + 2 * HARMONICS) + 1) // 2
"""Each picture's harmonic of the stride. The odd ones hold what differs between the left step and the right."""
OTHER_FOOT_FIRST = np.where(ORDERS % 2, -1, 1).astype(np.float32)
"""Times these, the pictures show the same stride begun one step later."""

# Where few frames can't tell two harmonics apart, the step's own gets the motion, as it is the strongest.
_RIDGES = np.array([0, 0.01, 0.002, 0.03, 0.015])[ORDERS]


def stride_pictures(registered: RegisteredFrames) -> Floats:
    """(9, ROWS, COLUMNS) of `motion.registration`: the mean silhouette, then two pictures for each harmonic."""
    design = waves(registered.steps / 2, HARMONICS)
    weighted = design.T * registered.weights
    fitter = np.linalg.solve(weighted @ design + np.diag(_RIDGES * registered.weights.sum()), weighted)
    x, y = registered.sources()
    amounts = np.tensordot(fitter.astype(np.float32), registered.cells, 1)
    return np.array([cv2.remap(amount, x, y, cv2.INTER_LINEAR) for amount in amounts])
