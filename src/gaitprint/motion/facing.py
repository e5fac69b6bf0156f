"""Which way a walker faces, from their keypoints: it holds however the camera moves."""

import numpy as np

from gaitprint.core.arrays import Floats
from gaitprint.core.keypoints import DEPTH, EARS, HEELS, HIPS, NOSE, SHOULDERS, TOES

# How far the nose is ahead of the ears plus the toes ahead of the heels, and the shoulders' breadth.
_AHEAD_TRUNKS, _BREADTH_TRUNKS = 0.5, 0.62
# The share of their breadth by which the shoulders swing and waver in a side view.
_JITTER = 0.1


def headings(keypoints: Floats) -> Floats:
    """(frames, 2): how far each frame's walker faces right, and towards the camera, each from about -1 to 1."""
    points = keypoints[..., :DEPTH]
    trunk = points[:, SHOULDERS].mean(axis=1) - points[:, HIPS].mean(axis=1)
    # Rightwards for someone upright, in lengths of the trunk.
    across = trunk[:, ::-1] * [-1, 1] / np.maximum((trunk**2).sum(axis=1, keepdims=True), 1)
    ahead = points[:, NOSE] - points[:, EARS].mean(axis=1) + (points[:, TOES] - points[:, HEELS]).mean(axis=1)
    shoulders = points[:, SHOULDERS[0]] - points[:, SHOULDERS[1]]
    return np.column_stack(
        [(ahead * across).sum(axis=1) / _AHEAD_TRUNKS, (shoulders * across).sum(axis=1) / _BREADTH_TRUNKS]
    )


def turn_deg(keypoints: Floats) -> float:
    """The usual angle from a side view, up to 90 for the front or the rear."""
    right, towards = headings(keypoints).T
    # The model may take the rear for the front, frame by frame.
    right, towards = abs(np.median(right)), max(np.median(np.abs(towards)) - _JITTER, 0)
    return float(np.degrees(np.arctan2(towards, right)))
