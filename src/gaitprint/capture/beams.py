"""Zones of a picture that stand in for the light beams at the tunnel's ends (Abdulsattar 2016, 4.1 and 4.4)."""

import math

import cv2
import numpy as np

from gaitprint.core.arrays import Array, Image

THUMBNAIL_WIDTH_PX = 160  # Small enough to watch every camera, and a zone still has hundreds of pixels.
_CHANGE_LEVELS = 20  # Of 255, in any colour: well above a camera's noise.
_SAMPLES = 151  # Pixels of the whole picture, which give the exposure. A prime, so that they fall in no one column.
# Of a zone's pixels. The gap between the two keeps a beam from flickering.
_BROKEN_SHARE, _CLEAR_SHARE = 0.1, 0.04
_CLEAR_S = 0.4  # A beam stays broken this long, so that one walker's two legs break it once.
_STILL_S = 2.0  # Whatever keeps still for longer is no walker.
_LEARNING_S = 5.0  # The time constant with which the empty scene follows the light.


class Beam:
    """Broken while a tenth of a box differs from the empty scene, whatever the camera's exposure.

    Whatever keeps still for two seconds becomes the scene, so a bag, a lamp or someone waiting can't jam it.
    """

    def __init__(self, box: tuple[float, float, float, float]) -> None:
        self.box, self.broken = box, False
        self._scene: Array = np.empty(0, np.float32)
        self._held = self._scene
        self._seen_s = self._moved_s = self._filled_s = -math.inf

    def breaks(self, thumbnail: Image, time_s: float) -> bool:
        """Take the next RGB picture, and say whether the beam has just been broken."""
        # The box, then a sample of the whole picture, which gives the exposure.
        everywhere = np.linspace(0, thumbnail.size // 3 - 1, _SAMPLES, dtype=int)
        parts = thumbnail[self.pixels(thumbnail)].reshape(-1, 3), thumbnail.reshape(-1, 3)[everywhere]
        picture = np.concatenate(parts, dtype=np.float32)
        if picture.shape != self._scene.shape:
            self._scene = self._held = picture
            self._seen_s = self._moved_s = time_s
        if _changed_share(picture, self._held) > _CLEAR_SHARE:
            self._held, self._moved_s = picture, time_s
        share, was_broken = _changed_share(picture, self._scene), self.broken
        if share > _CLEAR_SHARE:
            self._filled_s = time_s
            if time_s - self._moved_s > _STILL_S:
                self._scene = picture
        else:
            weight = min(max(time_s - self._seen_s, 0) / _LEARNING_S, 1)
            self._scene = self._scene + weight * (picture - self._scene)
        self.broken = share > _BROKEN_SHARE or (was_broken and time_s - self._filled_s < _CLEAR_S)
        self._seen_s = time_s
        return self.broken and not was_broken

    def pixels(self, picture: Array) -> tuple[slice, slice]:
        (height, width), (left, top, right, bottom) = picture.shape[:2], self.box
        return slice(int(top * height), math.ceil(bottom * height)), slice(int(left * width), math.ceil(right * width))

    def draw(self, picture: Image, label: str) -> None:
        rows, columns = self.pixels(picture)
        colour = (235, 60, 50) if self.broken else (20, 170, 90)
        cv2.rectangle(picture, (columns.start, rows.start), (columns.stop - 1, rows.stop - 1), colour, 2)
        corner = (columns.start + 2, max(rows.start - 5, 12))
        cv2.putText(picture, label, corner, cv2.FONT_HERSHEY_SIMPLEX, 0.5, colour, 1, cv2.LINE_AA)


def _changed_share(picture: Array, reference: Array) -> float:
    gain = np.median((reference[-_SAMPLES:, 1] + 1) / (picture[-_SAMPLES:, 1] + 1))
    return float((np.abs(picture * gain - reference)[:-_SAMPLES].max(axis=1) > _CHANGE_LEVELS).mean())
