"""What is assumed of a camera and a walker until footage says otherwise."""

import numpy as np

from gaitprint.core.camera import Camera

USUAL_STATURE_M = 1.72  # An adult's, of either sex.
WALKING_SHORTER = 0.992
"""At the top of a step, a walker has this share of their height."""
FOCAL_SPREAD = 0.4
"""Of the logarithm of the focal length."""
# In longer sides of the picture: a view 60 degrees wide, between a phone's and a surveillance camera's.
_USUAL_FOCAL = 0.87


def usual_lens(name: str, size: tuple[int, int]) -> Camera:
    """A lens with square pixels and no distortion, whose axis meets the middle of the picture."""
    focal_px, (width, height) = _USUAL_FOCAL * max(size), size
    return Camera(name, size, np.array([[focal_px, 0, (width - 1) / 2], [0, focal_px, (height - 1) / 2], [0, 0, 1]]))
