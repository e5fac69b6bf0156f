"""How the camera's exposure has changed since the background was seen."""

import numpy as np

from gaitprint.core.arrays import Floats, Image, Integers
from gaitprint.core.kernel import kernel

# Every fourth cell of every fourth row is enough for a median.
_SPACING = 4
# The index in a histogram that stands for zero.
_ZERO = 512
_GREY = 128.0
# In grey levels. Where the quartiles are closer, their medians say little about other tones: a gain is assumed.
_FULL_CONTRAST = 60
# A gain is measured against at least this brightness, and lies within these bounds.
_DIMMEST, _LEAST_GAIN, _MOST_GAIN = 16.0, 0.25, 3.0


@kernel
def exposure_tones(seen: Image, usual: Image, black: int) -> Floats:
    """(3, 2): the gain and the offset that turn the background's Y, Cb and Cr into those of the present exposure.

    Medians ignore the walker. Those of the darker and the brighter half make a line that fits a gain or an offset.
    """
    # Histograms: of the background; of the rises in its two halves; of the colour casts.
    counts = np.zeros((5, 2 * _ZERO), np.int32)
    rows, columns = seen.shape[1:]
    for row in range(_SPACING // 2, rows, _SPACING):
        for column in range(_SPACING // 2, columns, _SPACING):
            counts[0, _ZERO + usual[0, row, column]] += 1
    dark, middle, bright = _quantile(counts[0], 0.25), _quantile(counts[0], 0.5), _quantile(counts[0], 0.75)
    for row in range(_SPACING // 2, rows, _SPACING):
        for column in range(_SPACING // 2, columns, _SPACING):
            before = np.int64(usual[0, row, column])
            counts[1, _ZERO + seen[0, row, column] - before] += before <= middle
            counts[2, _ZERO + seen[0, row, column] - before] += before >= middle
    dark_rise, bright_rise = _quantile(counts[1], 0.5), _quantile(counts[2], 0.5)
    level, rise = (dark + bright) / 2, (dark_rise + bright_rise) / 2
    weight = min((bright - dark) / _FULL_CONTRAST, 1.0) ** 2
    fitted, assumed = (bright_rise - dark_rise) / max(bright - dark, 1), rise / max(level - black, _DIMMEST)
    gain = min(max(1 + weight * fitted + (1 - weight) * assumed, _LEAST_GAIN), _MOST_GAIN)
    tones = np.empty((3, 2))
    for plane in range(3):
        if plane:
            for row in range(_SPACING // 2, rows, _SPACING):
                for column in range(_SPACING // 2, columns, _SPACING):
                    cast = seen[plane, row, column] - _GREY - gain * (usual[plane, row, column] - _GREY)
                    counts[2 + plane, int(_ZERO + 0.5 + cast)] += 1
            level, rise = _GREY, float(_quantile(counts[2 + plane], 0.5))
        tones[plane, 0], tones[plane, 1] = gain, level + rise - gain * level
    return tones


@kernel
def _quantile(counts: Integers, share: float) -> int:
    total = passed = 0
    for index in range(len(counts)):
        total += counts[index]
    for index in range(len(counts)):
        passed += counts[index]
        if passed > share * total:
            return index - _ZERO
    return 0
