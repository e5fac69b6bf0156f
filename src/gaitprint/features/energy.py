"""The gait energy image."""

import numpy as np

from gaitprint.core.arrays import Floats
from gaitprint.core.runs import Silhouettes
from gaitprint.features.normalisation import normalise

_FRAMES_AT_ONCE = 256


def energy_image(
    silhouettes: Silhouettes,
    *,
    size: tuple[int, int] = (64, 64),
    mirror: bool = False,
    height_px: float | None = None,
) -> Floats:
    """Make a gait energy image [1]_ [2]_: the mean of the normalised silhouettes.

    Parameters
    ----------
    silhouettes : Silhouettes
        Whole gait cycles.
    size : (int, int), default (64, 64)
        The picture's width and height.
    mirror : bool, default False
        Swap left and right.
    height_px : float, optional
        Keep the walker's true size, as in `normalise`.

    Returns
    -------
    (height, width) ndarray
        From 0 to 1.

    References
    ----------
    .. [1] J. Han and B. Bhanu, "Individual recognition using gait energy image", IEEE Transactions on Pattern Analysis
       and Machine Intelligence 28(2), 316-322, 2006.
    .. [2] Fatimah Abdulsattar, *Identification by a Hybrid 3D/2D Gait Recognition Algorithm*, PhD thesis, University of
       Southampton, 2016, equation 3.8.
    """
    total = np.zeros(size[::-1], np.float32)
    for first in range(0, len(silhouettes), _FRAMES_AT_ONCE):
        part = Silhouettes(silhouettes.runs, silhouettes.starts[first : first + _FRAMES_AT_ONCE + 1])
        total += normalise(part, size=size, mirror=mirror, height_px=height_px).sum(axis=0)
    return total / np.float32(len(silhouettes))
