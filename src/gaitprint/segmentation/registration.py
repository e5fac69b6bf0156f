"""Registering a frame to the background: the small camera motion since the background was seen."""

import cv2
import numpy as np

from gaitprint.core.arrays import Floats, Image
from gaitprint.core.kernel import kernel
from gaitprint.segmentation.pyramid import Pyramid

_STRIPS, _BANDS = 11, 10
# A squared slope past which an edge gains no weight, lest one hard shadow outvote the rest of the scene.
_FULL_STEEPNESS = 36.0
# In cells. A smaller motion is none, and a smaller step ends the search.
_SMALLEST_SHIFT, _SMALLEST_STEP, _MOST_STEPS = 0.06, 0.03, 6
# For (right, down, zoom, roll), in squared slopes. Where the scene says less, steps are damped.
_DAMPING = (30.0, 30.0, 80.0, 60.0)
# A spring of this share of the damping returns the motion to rest.
_SPRING = 0.25
# An edge is missed if it has faded to this share of its slope, and its value is off by this many grey levels.
_FADED, _LEAST_MISS = 0.3, 4
# The frame is lost if this share of the edges' strength is missed. A bare scene is credited with some.
_MOST_MISSED, _CREDITED_STRENGTH = 0.5, 200.0
# Gauss-Seidel sweeps that solve for the four unknowns.
_SOLVER_SWEEPS = 12
_GREY = 128


class Registration:
    """Follows shift, zoom and roll by Lucas-Kanade steps on the background's strongest edges, coarse then fine.

    `motion` is (right, down, zoom, roll), each as the distance that it moves the picture's side, in half widths.
    """

    def __init__(self, background: Pyramid) -> None:
        self._centre = (complex(*background.whole.size) * 2**background.top - complex(1, 1)) / 2
        self._half_width = background.whole.size[0] / 2
        self._scale = 2**background.top
        self.motion, self.lost = np.zeros(4), False
        self.refer_to(background)

    def refer_to(self, background: Pyramid) -> None:
        self._landmarks = [_landmarks(luma) for luma in _coarse_then_fine(background.overview[0])]

    def follow(self, picture: Pyramid, gain: float) -> Floats | None:
        """The 3x3 map from the picture's pixels to the background's, or None if they coincide."""
        for landmarks, luma in zip(self._landmarks, _coarse_then_fine(picture.overview[0]), strict=True):
            self.lost = _refine(self.motion, landmarks, luma, gain) > _MOST_MISSED
        right, down, zoom, roll = self.motion.tolist()
        if max(abs(right), abs(down), abs(zoom), abs(roll)) * self._half_width < _SMALLEST_SHIFT:
            return None
        # As complex numbers, a zoom and a roll are one factor.
        factor = 1 / complex(1 + zoom, roll)
        shift = self._centre - factor * (self._centre + complex(right, down) * self._half_width * self._scale)
        return np.array([[factor.real, -factor.imag, shift.real], [factor.imag, factor.real, shift.imag], [0, 0, 1]])


def _coarse_then_fine(luma: Image) -> list[Image]:
    """Detail alone, around 128: a soft shadow that creeps over a bare wall would pass for a pan."""
    half = cv2.resize(luma, None, None, 0.5, 0.5, cv2.INTER_AREA)
    return [
        np.asarray(cv2.addWeighted(cv2.GaussianBlur(level, kept, 0), 1, cv2.blur(level, removed), -1, _GREY), np.uint8)
        for level, kept, removed in ((half, (5, 5), (11, 11)), (luma, (3, 3), (9, 9)))
    ]


def _landmarks(luma: Image) -> Floats:
    """Rows of (x, y, value, slope across, slope down, weight): each cell's steepest slope across, and that down.

    No upright strip may outweigh the median one, so that a walker before a bare wall is not taken for the camera.
    """
    landmarks = _steepest(luma)
    steepness = (landmarks[..., 3:5] ** 2).sum(axis=3)
    landmarks[..., 5] *= _FULL_STEEPNESS / np.maximum(steepness, _FULL_STEEPNESS)
    strengths = (landmarks[..., 5] * steepness).sum(axis=2, keepdims=True)
    landmarks[..., 5] *= np.minimum(2 * np.sort(strengths, axis=1)[:, _STRIPS // 2, None] / (strengths + 1e-3), 1)
    return landmarks[landmarks[..., 5] > 0]


@kernel
def _steepest(luma: Image) -> Floats:
    rows, columns = luma.shape
    landmarks = np.zeros((2, _STRIPS, _BANDS, 6))
    for strip in range(_STRIPS):
        for y in range(3, rows - 3):
            band = y * _BANDS // rows
            for x in range(max(strip * columns // _STRIPS, 3), min((strip + 1) * columns // _STRIPS, columns - 3)):
                across, down = (
                    (float(luma[y, x + 1]) - luma[y, x - 1]) / 2,
                    (float(luma[y + 1, x]) - luma[y - 1, x]) / 2,
                )
                for axis in range(2):
                    if abs(down if axis else across) > abs(landmarks[axis, strip, band, 3 + axis]):
                        best = landmarks[axis, strip, band]
                        best[0], best[1], best[2], best[3], best[4], best[5] = x, y, luma[y, x], across, down, 1.0
    return landmarks


@kernel
def _refine(motion: Floats, landmarks: Floats, luma: Image, gain: float) -> float:
    """Improve `motion` in place, and return the share of the edges that it leaves unexplained."""
    rows, columns = luma.shape
    half, normal, effects, step = columns / 2, np.empty((4, 5)), np.empty(5), np.empty(4)
    missed = total = 0.0
    for _ in range(_MOST_STEPS):
        for one in range(4):
            for other in range(4):
                normal[one, other] = _DAMPING[one] * (one == other)
            normal[one, 4], step[one] = _SPRING * normal[one, one] * motion[one] * half, 0.0
        missed, total = 0.0, _CREDITED_STRENGTH
        for index in range(len(landmarks)):
            across, down = landmarks[index, 3], landmarks[index, 4]
            u, v = landmarks[index, 0] - (columns - 1) / 2, landmarks[index, 1] - (rows - 1) / 2
            x = landmarks[index, 0] + motion[0] * half + motion[2] * u - motion[3] * v
            y = landmarks[index, 1] + motion[1] * half + motion[2] * v + motion[3] * u
            if not (0 <= x < columns - 1 and 0 <= y < rows - 1):
                continue
            left, top = int(x), int(y)
            upper = luma[top, left] + (x - left) * (float(luma[top, left + 1]) - luma[top, left])
            lower = luma[top + 1, left] + (x - left) * (float(luma[top + 1, left + 1]) - luma[top + 1, left])
            error = upper + (y - top) * (lower - upper) - _GREY - gain * (landmarks[index, 2] - _GREY)
            steepness = across * across + down * down
            # An error that no small shift explains is someone, or their shadow, in front of the landmark.
            weight = landmarks[index, 5] / (1 + error * error / (1 + 2 * steepness)) ** 2
            kept = (float(luma[top, left + 1]) - luma[top, left]) * across + (lower - upper) * down
            missed += landmarks[index, 5] * steepness * (kept < _FADED * steepness and abs(error) > _LEAST_MISS)
            total += landmarks[index, 5] * steepness
            effects[0], effects[1], effects[4] = across, down, error
            effects[2], effects[3] = (across * u + down * v) / half, (down * u - across * v) / half
            for one in range(4):
                for other in range(5):
                    normal[one, other] += weight * effects[one] * effects[other]
        for sweep in range(4 * _SOLVER_SWEEPS):
            one, rest = sweep % 4, 0.0
            for other in range(4):
                rest += normal[one, other] * step[other]
            step[one] += (normal[one, 4] - rest) / normal[one, one]
        largest = 0.0
        for one in range(4):
            motion[one] -= step[one] / half
            largest = max(largest, abs(step[one]))
        if largest < _SMALLEST_STEP:
            break
    return missed / total
