"""The frames of two passes, paired by their content alone, since a copy can have any clock and any frame size."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gaitprint.core.arrays import Floats, Integers
from gaitprint.core.kernel import kernel
from gaitprint.core.walk import Walk
from gaitprint.features.moments import moment_window
from gaitprint.features.normalisation import resample

_COLUMNS, _ROWS = 24, 48
_WALKER_SHARE_OF_WINDOW = 0.76  # Of the height of a `moment_window`.
# Legs and shadows move the outline; these rows say where the walker is.
_HEAD_AND_TRUNK = slice(4, 26)
# Frames are described in blocks, and sought in stretches, so that time grows only as the longer pass does.
_BLOCK_FRAMES, _STRETCH_FRAMES = 128, 1024
_RIDGE = 0.003  # Of a frame's mean square. It keeps the blend of the other frames from fitting their noise.
# Correlations of detail: what any two frames reach, and the least that a faint copy has.
_CHANCE_DETAIL, _LEAST_DETAIL = 0.05, 0.1
_FEWEST_PAIRS = 8  # Fewer frames can agree by chance.
_SMOOTHED_PAIRS = 5  # A running median of so many takes out two bad masks in a row.


class ColumnMap(NamedTuple):
    """From a column of one picture to the other's. A negative `scale` mirrors."""

    scale: float
    shift_px: float


@dataclass(frozen=True, eq=False)
class _Frames:
    """`pictures` and `details` are (frames, rows, columns); `middles_px` has the middle of each row of the trunk."""

    pictures: Floats
    details: Floats
    middles_px: Floats
    heights_px: Floats
    width_px: int


@dataclass(frozen=True, eq=False)
class FramePairs:
    """Frames of a shorter pass, each with its frame of a longer one.

    `shared_detail` is the mean correlation of what a frame shows and the other frames of its pass don't. A frame
    without a partner counts as 0.
    """

    shorter: _Frames
    longer: _Frames
    in_shorter: Integers
    in_longer: Integers
    handedness: int
    shared_detail: float

    def __len__(self) -> int:
        return len(self.in_shorter)

    @property
    def longer_frames(self) -> int:
        return len(self.longer.pictures)

    @property
    def whole_picture(self) -> ColumnMap:
        """If neither was cropped or padded."""
        width = self.longer.width_px
        return ColumnMap(self.handedness * width / self.shorter.width_px, width * (self.handedness < 0))

    @cached_property
    def best_column_map(self) -> ColumnMap:
        """By Theil and Sen's median slope, which a few wrong pairs don't move."""
        source, target = (np.median(middles, axis=1) for middles in self._middles_px)
        early, late = np.triu_indices(len(self), len(self) // 3)
        scale = float(np.median((target[late] - target[early]) / (source[late] - source[early] + 1e-9)))
        return ColumnMap(scale, float(np.median(self._misses_px(ColumnMap(scale, 0)))))

    def drift_heights(self, column_map: ColumnMap) -> float:
        """How far apart the two trunks are, in the walker's heights; more by as much as they travel less than one."""
        travel_px = np.ptp(np.median(self._middles_px[1], axis=1))
        height_px = np.median(self.longer.heights_px[self.in_longer])
        # The scale of a walker who stays in one place is not known, nor their place worth anything.
        reach_px = min(travel_px, height_px)
        return _steady_size(self._misses_px(column_map), _SMOOTHED_PAIRS) / reach_px if reach_px > 1 else np.inf

    @cached_property
    def lag(self) -> float:
        """How far one's limbs are ahead of the other's, as a share of how much the pose varies in the walk."""
        poses = _flat(self.longer.pictures)
        motion = poses[np.minimum(self.in_longer + 1, len(poses) - 1)] - poses[np.maximum(self.in_longer - 1, 0)]
        gaps = _flat(self.shorter.pictures[self.in_shorter, :, :: self.handedness]) - poses[self.in_longer]
        ahead = ((gaps - gaps.mean(axis=0)) * motion).sum(axis=1) / (np.linalg.norm(motion, axis=1) + 1e-6)
        return _steady_size(ahead, max(len(self) // 3, 3)) / float(np.sqrt(poses.var(axis=0).sum()) + 1e-6)

    @cached_property
    def _middles_px(self) -> tuple[Floats, Floats]:
        return self.shorter.middles_px[self.in_shorter], self.longer.middles_px[self.in_longer]

    def _misses_px(self, column_map: ColumnMap) -> Floats:
        source, target = self._middles_px
        return np.asarray(np.median(target - column_map.scale * source, axis=1) - column_map.shift_px)


def pair_frames(one: Walk, other: Walk) -> FramePairs | None:
    """The pairing, in order of time and mirrored or not, that shares most detail. None if it shares next to none."""
    few, many = sorted((one, other), key=len)
    if len(few) < _FEWEST_PAIRS:
        return None
    shorter, longer = _frames(few), _frames(many)
    first = max(len(few) - _BLOCK_FRAMES, 0) // 2
    sought, found = shorter.details[first : first + _BLOCK_FRAMES], []
    for handedness in (1, -1):
        correlations = _flat(sought[:, :, ::handedness]) @ _flat(longer.details).T
        for start in range(0, max(len(many) - _STRETCH_FRAMES // 2, 1), _STRETCH_FRAMES // 2):
            rows, columns = _best_chain(correlations[:, start : start + _STRETCH_FRAMES] - _CHANCE_DETAIL)
            shared = float(correlations[rows, start + columns].sum()) / len(sought)
            found.append(FramePairs(shorter, longer, first + rows, start + columns, handedness, shared))
    best = max(found, key=lambda pairs: pairs.shared_detail)
    return best if len(best) >= _FEWEST_PAIRS and best.shared_detail >= _LEAST_DETAIL else None


_described: WeakKeyDictionary[Walk, _Frames] = WeakKeyDictionary()


def _frames(walk: Walk) -> _Frames:
    if walk not in _described:
        window = moment_window(walk.silhouettes)
        pictures = resample(walk.silhouettes, window, (_COLUMNS, _ROWS))
        trunk = pictures[:, _HEAD_AND_TRUNK]
        middles = trunk @ ((np.arange(_COLUMNS) + 0.5) / _COLUMNS - 0.5) / (trunk.sum(axis=2) + 1e-6)
        details = [_details(block) for block in np.array_split(pictures, -(-len(walk) // _BLOCK_FRAMES))]
        _described[walk] = _Frames(
            pictures,
            np.concatenate(details),
            window.centre[:, None] + window.width[:, None] * middles,
            window.height * _WALKER_SHARE_OF_WINDOW,
            walk.frame_size[0],
        )
    return _described[walk]


def _details(pictures: Floats) -> Floats:
    """What is left of each picture after the best blend of all the others is taken from it, at unit length."""
    flat = _flat(pictures - pictures.mean(axis=0)).astype(float)
    products = flat @ flat.T
    left = np.linalg.inv(products + (_RIDGE * products.diagonal().mean() + 1e-6) * np.eye(len(flat))) @ flat
    return np.asarray(left / (np.linalg.norm(left, axis=1, keepdims=True) + 1e-9), np.float32).reshape(pictures.shape)


def _flat(pictures: Floats) -> Floats:
    return pictures.reshape(len(pictures), -1)


def _steady_size(values: Floats, span: int) -> float:
    """The mean size of their running median: noise comes and goes, but a difference between walks lasts."""
    return float(np.abs(np.median(sliding_window_view(values, span), axis=1)).mean())


@kernel
def _best_chain(gains: Floats) -> tuple[Integers, Integers]:
    """The rising rows and rising columns of the cells whose gains have the largest sum."""
    row, column = gains.shape
    totals = np.zeros((row + 1, column + 1))
    for i in range(row):
        for j in range(column):
            totals[i + 1, j + 1] = max(totals[i, j + 1], totals[i + 1, j], totals[i, j] + gains[i, j])
    rows, columns, first = np.empty(row, np.int64), np.empty(row, np.int64), row
    while row and column:
        if totals[row, column] == totals[row - 1, column]:
            row -= 1
        elif totals[row, column] == totals[row, column - 1]:
            column -= 1
        else:
            row, column, first = row - 1, column - 1, first - 1
            rows[first], columns[first] = row, column
    return rows[first:], columns[first:]
