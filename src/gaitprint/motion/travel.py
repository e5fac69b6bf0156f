"""How fast a walker travels, in their own heights, judged without a calibration."""

import numpy as np

from gaitprint.core.arrays import Floats
from gaitprint.core.walk import Walk
from gaitprint.features.normalisation import centroids


def places_heights(walk: Walk, focal_px: float) -> Floats:
    """(frames, 2): how far the walker is to the right of the camera's axis and along it, in their heights."""
    across = centroids(walk.silhouettes)[:, 0] - walk.frame_size[0] / 2
    return np.asarray(np.column_stack([across, np.full(len(walk), focal_px)]) / walk.silhouettes.heights_px[:, None])


def velocity_heights(times: Floats, places: Floats) -> Floats:
    """(2,): the steady velocity that fits `places_heights` best."""
    centred = times - times.mean()
    return np.asarray(centred @ places / (centred @ centred))
