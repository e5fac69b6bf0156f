"""Signals of the steps from a walk's keypoints, unaffected by a model that mixes up left and right."""

import numpy as np

from gaitprint.core.arrays import Floats
from gaitprint.core.keypoints import ANKLES, DEPTH, KNEES, SHOULDERS, X, Y
from gaitprint.core.walk import Walk

_LEAST_SWING_HEIGHTS = 1e-3  # A signal that is flat, such as a missing depth, stays so when it is scaled.
_LEAST_FOUND = 0.8  # The share of the frames that must have the keypoints.
# The shoulders' span in the picture, in heights, from where it begins to show which is which to where it is plain.
_SHOULDER_SPANS = (0.06, 0.12)


def ankle_opening(walk: Walk) -> Floats | None:
    """Half the ankles' distance across the picture, in heights. It is the same if they are swapped."""
    gaps = _gaps(walk, ANKLES)
    return None if gaps is None else np.abs(gaps[:, X]) / 2


def leading_leg(walk: Walk) -> tuple[Floats, float] | None:
    """(frames, 4): by how much the leg on the picture's right is lower and further off, at the ankle and the knee.

    These swing once a stride in a view from the front or the rear. Also gives how frontal the view is, from 0 to 1:
    from the side the model swaps the legs, and they then swing once a step.
    """
    ankles, knees, shoulders = (_gaps(walk, pair) for pair in (ANKLES, KNEES, SHOULDERS))
    if ankles is None or knees is None or shoulders is None:
        return None
    # A person who is taken to face the other way has all their sides swapped, shoulders too.
    swings = np.hstack([ankles[:, [Y, DEPTH]], knees[:, [Y, DEPTH]]]) * np.sign(shoulders[:, [X]])
    frontal = np.interp(np.median(np.abs(shoulders[:, X])), _SHOULDER_SPANS, (0, 1))
    return swings / (swings.std(axis=0) + _LEAST_SWING_HEIGHTS), float(frontal)


def _gaps(walk: Walk, pair: list[int]) -> Floats | None:
    """(frames, 3): the left keypoint less the right one, in heights; None if they are missing too often."""
    if walk.keypoints is None:
        return None
    heights = walk.silhouettes.heights_px[:, None]
    gaps = (walk.keypoints[:, pair[0], : DEPTH + 1] - walk.keypoints[:, pair[1], : DEPTH + 1]) / heights
    # A segmenter may give no depth.
    gaps[:, DEPTH] = np.nan_to_num(gaps[:, DEPTH])
    found = np.isfinite(gaps).all(axis=1)
    if found.mean() < _LEAST_FOUND:
        return None
    return np.column_stack([np.interp(walk.times, walk.times[found], axis) for axis in gaps[found].T])
