"""How a walker fits in the picture."""

import numpy as np

from gaitprint.core.walk import Walk


def height_px(walk: Walk) -> float:
    """The walker's usual height."""
    return float(np.median(walk.silhouettes.heights_px))


def in_full_view(walk: Walk) -> Walk:
    """Without the frames in which the walker is absent or touches the picture's edge."""
    boxes = walk.silhouettes.boxes
    return walk.take((boxes[:, :2] > 0).all(axis=1) & (boxes[:, 2:] < walk.frame_size).all(axis=1))
