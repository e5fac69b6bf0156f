"""Telling masks from pictures.

Masks show no scene and no texture: one value fills the background, and whatever else there is has flat values and
moves. Two values may have been blurred by compression or resizing; more must be exact.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from statistics import median_low

import cv2
import numpy as np

from gaitprint.core.arrays import Image, Integers
from gaitprint.core.footage import Footage, Frame
from gaitprint.core.runs import Runs, mask_runs

_SHAPES_TO_SEE = 3
# Of a shape's pixels, this share changes when it moves, and fewer when a caption is compressed anew.
_LEAST_MOVEMENT = 0.02
_MOST_IDLE_FRAMES = 25
_FAINTEST_LOSSY_CONTRAST = 24
_BRIGHTEST_BLACK = 40
# Models of body parts have up to 28, and those of instances seldom find more people.
_MOST_LABELS = 64
# A floor or a wall would take more of the rim, and a walker who is cropped tightly takes less.
_LEAST_BACKGROUND_OF_RIM = 0.7
# The share of pixels that lie in blocks of 2x2 of one value: high in the parts of a small walker, low in noise.
_LEAST_FLAT = 0.6
# In a compressed mask, the first share of the pixels lies within the second, of the contrast, from their level.
_NEAR_SHARE, _NEAR_ERROR = 0.9, 0.2
_EXACT_SHARE, _EXACT_ERROR = 0.5, 0.02


@dataclass(frozen=True, order=True)
class MaskLevels:
    """The grey of the background and of a walker. In `exact` masks, other values may be people or their parts."""

    background: int
    walker: int
    exact: bool = False

    def runs(self, luma: Image) -> Runs:
        return self.labelled_runs(luma)[0]

    def labelled_runs(self, luma: Image) -> tuple[Runs, bool]:
        """The foreground, and whether it has several flat values."""
        walker = self.walker
        if self.exact:
            runs = _unless_filled(mask_runs(_differs(luma, self.background)), luma)
            if not len(runs):
                return runs, False
            box = luma[runs[0, 0] : runs[-1, 0] + 1, runs[:, 1].min() : runs[:, 2].max()]
            counts = _counts(box, without=self.background)
            several, faint = np.count_nonzero(counts) > 1, abs(walker - self.background) < _FAINTEST_LOSSY_CONTRAST
            # Compression may leave the first frames exact, and blur the later ones.
            if faint or (_stand_out(counts, self.background) and (not several or _is_flat(box, counts))):
                return runs, bool(several)
            walker = max(walker, int(counts.argmax()), key=lambda value: abs(value - self.background))
        side = cv2.THRESH_BINARY if walker > self.background else cv2.THRESH_BINARY_INV
        return _unless_filled(mask_runs(cv2.threshold(luma, (self.background + walker) // 2, 1, side)[1]), luma), False


def recognise_masks(footage: Footage, *, stated: bool = False) -> tuple[MaskLevels | None, Iterator[Frame]]:
    """The levels if the frames are masks, and all the frames.

    The first few that show something decide. If nothing moves in them, as in a title, samples of the whole do.
    Footage that is `stated` to be masks needs only to show something.
    """
    frames, seen, found = footage.frames(), list[Frame](), list[MaskLevels]()
    shape, idle = np.empty(0, np.uint8), 0
    for frame in frames:
        if seen and np.array_equal(frame.luma, seen[-1].luma):
            # Sharing the planes keeps a long empty opening from filling the memory.
            seen.append(replace(seen[-1], time=frame.time))
            continue
        seen.append(frame)
        levels = _stated_levels(frame.luma) if stated else _levels(frame.luma)
        if levels and _has_moved(shape, shape := _foreground(frame.luma, levels)):
            found.append(levels)
        elif not levels and not _is_blank(frame.luma):
            found.clear()
            break
        elif (idle := idle + 1) == _MOST_IDLE_FRAMES:
            found = found if stated else _by_vote(found, footage.samples())
            break
        if len(found) == _SHAPES_TO_SEE:
            break
    agreed = replace(median_low(found), exact=all(levels.exact for levels in found)) if found else None
    return agreed, chain(_drained(seen), frames)


def _by_vote(found: list[MaskLevels], samples: Iterable[Frame]) -> list[MaskLevels]:
    judged = [(_levels(frame.luma), _is_blank(frame.luma)) for frame in samples]
    masks = [levels for levels, _ in judged if levels]
    pictures = sum(not levels and not blank for levels, blank in judged)
    # A title may last longer than the footage after it.
    return masks or found if pictures < 2 else []


def _drained(frames: list[Frame]) -> Iterator[Frame]:
    frames.reverse()
    while frames:
        yield frames.pop()


def _is_blank(luma: Image) -> bool:
    darkest, brightest, *_ = cv2.minMaxLoc(luma)
    return brightest - darkest < _FAINTEST_LOSSY_CONTRAST


def _foreground(luma: Image, levels: MaskLevels) -> Image:
    if levels.exact:
        return np.asarray(luma != levels.background, np.uint8)
    return np.asarray(cv2.threshold(luma, (levels.background + levels.walker) // 2, 1, cv2.THRESH_BINARY)[1], np.uint8)


def _has_moved(before: Image, now: Image) -> bool:
    if before.shape != now.shape:
        return True
    area = cv2.countNonZero(now)
    return cv2.countNonZero(before ^ now) > _LEAST_MOVEMENT * min(area, now.size - area)


def _levels(luma: Image) -> MaskLevels | None:
    """Of one frame, if it is a mask that shows something."""
    counts = _counts(luma)
    values = np.flatnonzero(counts)
    if len(values) < 2:
        return None
    rim = _rim(luma)
    background = int(np.bincount(rim).argmax())
    counts[background] = 0
    distinct = _stand_out(counts, background)
    if len(values) == 2:
        return MaskLevels(background, int(counts.argmax()), exact=True) if distinct or values[0] == 0 else None
    if distinct and np.mean(rim == background) >= _LEAST_BACKGROUND_OF_RIM and _is_flat(luma, counts):
        return MaskLevels(background, int(counts.argmax()), exact=True)
    return _lossy_levels(luma, (int(values[0]) + int(values[-1])) // 2)


def _stated_levels(luma: Image) -> MaskLevels | None:
    """Whatever differs from the rim is a walker: by anything if the values are faint, else by more than noise."""
    if levels := _levels(luma):
        return levels
    background = int(np.bincount(_rim(luma)).argmax())
    counts = _counts(luma, without=background)
    if _is_blank(luma):
        flat = counts.any() and _is_flat(luma, counts)
        return MaskLevels(background, int(counts.argmax()), exact=True) if flat else None
    return MaskLevels(
        background, background + (_FAINTEST_LOSSY_CONTRAST if background < 128 else -_FAINTEST_LOSSY_CONTRAST)
    )


def _stand_out(counts: Integers, background: int) -> bool:
    """Faint steps elsewhere than at zero are a dark or blank picture's rounding noise."""
    return background == 0 or bool(np.abs(np.flatnonzero(counts) - background).min() >= _FAINTEST_LOSSY_CONTRAST)


def _is_flat(luma: Image, counts: Integers) -> bool:
    """Of the values that are counted. The commonest is not judged, as it is flat within a blurred outline too."""
    if np.count_nonzero(counts) > _MOST_LABELS:
        return False
    judged = (counts > 0).astype(np.uint8)
    judged[counts.argmax()] = np.count_nonzero(counts) == 1
    block = np.ones((2, 2), np.uint8)
    corners = (cv2.erode(luma, block) == cv2.dilate(luma, block)).view(np.uint8)
    flat = cv2.dilate(corners, block, anchor=(0, 0))
    return bool(cv2.mean(flat, mask=cv2.LUT(luma, judged))[0] >= _LEAST_FLAT)


def _lossy_levels(luma: Image, halfway: int) -> MaskLevels | None:
    """Compression and resizing disturb a mask near its outline; a picture of a scene varies everywhere."""
    bright = np.asarray(cv2.threshold(luma, halfway, 1, cv2.THRESH_BINARY)[1], np.uint8)
    away_from_outline = (cv2.erode(side, np.ones((3, 3), np.uint8)) for side in (1 - bright, bright))
    counts = [cv2.calcHist([luma], [0], side, [256], [0, 256]).ravel() for side in away_from_outline]
    if not counts[0].any() or not counts[1].any():
        # Specks that are all outline.
        counts = [cv2.calcHist([luma], [0], side, [256], [0, 256]).ravel() for side in (1 - bright, bright)]
    low, high = (int(side.argmax()) for side in counts)
    errors = [np.abs(np.arange(256) - level) / max(high - low, 1) for level in (low, high)]
    sides = list(zip(counts, errors, strict=True))
    near = all(side[error < _NEAR_ERROR].sum() >= _NEAR_SHARE * side.sum() for side, error in sides)
    flat = sum(side[error < _EXACT_ERROR].sum() for side, error in sides) >= _EXACT_SHARE * np.sum(counts)
    if not (near and flat and low <= _BRIGHTEST_BLACK and high - low >= _FAINTEST_LOSSY_CONTRAST):
        return None
    return MaskLevels(high, low) if _rim(bright).mean() > 0.5 else MaskLevels(low, high)


def _rim(luma: Image) -> Image:
    return np.concatenate([luma[0], luma[-1], luma[:, 0], luma[:, -1]])


def _counts(luma: Image, without: int | None = None) -> Integers:
    counts = cv2.calcHist([luma], [0], None, [256], [0, 256]).ravel().astype(np.int64)
    if without is not None:
        counts[without] = 0
    return counts


def _differs(luma: Image, background: int) -> Image:
    return luma if background == 0 else (luma != background).view(np.uint8)


def _unless_filled(runs: Runs, luma: Image) -> Runs:
    """Among inverted masks, an empty frame may still be black."""
    filled = len(runs) == len(luma) and (runs[:, 2] - runs[:, 1]).min() == luma.shape[1]
    return runs[:0] if filled else runs
