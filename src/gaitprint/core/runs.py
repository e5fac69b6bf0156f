"""Sequences of binary shapes, held as runs of set cells. Memory follows the outline, not the frame."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gaitprint.core.arrays import Array, Floats, Image, Integers
from gaitprint.core.bits import bit_count, lowest_bit, nonzero_bits
from gaitprint.core.kernel import kernel

Runs = NDArray[np.int16]


@dataclass(frozen=True, eq=False)
class RunSequence:
    """Frame `i` owns `runs[starts[i]:starts[i + 1]]`. A run's last two columns are its start and its stop."""

    runs: Runs
    starts: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.starts) - 1

    def frame(self, index: int) -> Runs:
        """Give the runs of one frame.

        Parameters
        ----------
        index : int
            The frame, from 0.

        Returns
        -------
        ndarray of int16
            A view of its rows of ``runs``.
        """
        return self.runs[self.starts[index] : self.starts[index + 1]]

    def take(self, frames: ArrayLike | slice) -> Self:
        """Pick some of the frames.

        Parameters
        ----------
        frames : array_like or slice
            Indices, flags or a slice.

        Returns
        -------
        Silhouettes or Hulls
            A copy with only those frames.
        """
        chosen = np.arange(len(self))[frames if isinstance(frames, slice) else np.asarray(frames)]
        runs, starts = join_frames([self.frame(index) for index in chosen], self.runs.shape[1])
        return replace(self, runs=runs, starts=starts)

    @cached_property
    def cell_counts(self) -> Integers:
        """The number of pixels or voxels in each frame."""
        total = np.concatenate([[0], np.cumsum(self.runs[:, -1] - self.runs[:, -2], dtype=np.int64)])
        return np.diff(total[self.starts])


def join_frames(frames: Sequence[Runs], columns: int) -> tuple[Runs, NDArray[np.int64]]:
    """The `runs` and `starts` of a sequence, from each frame's runs."""
    runs = np.concatenate([np.empty((0, columns), np.int16), *frames], dtype=np.int16)
    return runs, np.cumsum([0, *map(len, frames)], dtype=np.int64)


@dataclass(frozen=True, eq=False)
class Silhouettes(RunSequence):
    """A sequence of masks, held as horizontal runs of pixels.

    Memory follows the outline and not the frame. Make one with `from_masks`, and get pictures back with `mask` or
    `crop`.

    Parameters
    ----------
    runs : (N, 3) ndarray of int16
        The row, the first column and the column past the last of each run. A frame's runs are sorted by row and column.
    starts : (frames + 1,) ndarray of int64
        Frame ``i`` owns ``runs[starts[i]:starts[i + 1]]``.

    Examples
    --------
    >>> import gaitprint
    >>> import numpy as np
    >>> masks = gaitprint.Silhouettes.from_masks([np.array([[0, 1, 1], [0, 0, 1]])])
    >>> masks.runs.tolist()
    [[0, 1, 3], [1, 2, 3]]
    >>> masks.crop(0).tolist()
    [[1, 1], [0, 1]]
    """

    @classmethod
    def from_runs(cls, frames: Sequence[Runs]) -> Self:
        """Join the runs of single frames.

        Parameters
        ----------
        frames : list of (N, 3) ndarray
            The runs of each frame.

        Returns
        -------
        Silhouettes
            The sequence.
        """
        return cls(*join_frames(frames, 3))

    @classmethod
    def from_masks(cls, masks: Iterable[Array]) -> Self:
        """Make a sequence from pictures.

        Parameters
        ----------
        masks : iterable of (rows, columns) ndarray
            Whole frames, of any sizes, in which every value but zero is the walker.

        Returns
        -------
        Silhouettes
            The sequence.
        """
        return cls.from_runs([mask_runs(mask) for mask in masks])

    @cached_property
    def boxes(self) -> Integers:
        """The (frames, 4) bounding boxes: left, top, and the column and row past the end. An empty frame has zeros."""
        return _boxes(self.runs, self.starts)

    @property
    def heights_px(self) -> Integers:
        """The height of each frame's box."""
        return self.boxes[:, 3] - self.boxes[:, 1]

    def crop(self, index: int) -> Image:
        """Draw one mask, cut to its box.

        Parameters
        ----------
        index : int
            The frame, from 0.

        Returns
        -------
        (rows, columns) ndarray of uint8
            1 for the walker, and 0 elsewhere.
        """
        left, top, right, bottom = self.boxes[index]
        return draw_runs(self.frame(index), (right - left, bottom - top), left, top)

    def mask(self, index: int, size: tuple[int, int]) -> Image:
        """Draw one mask in a whole frame.

        Parameters
        ----------
        index : int
            The frame, from 0.
        size : (int, int)
            The frame's width and height, such as a walk's ``frame_size``.

        Returns
        -------
        (height, width) ndarray of uint8
            1 for the walker, and 0 elsewhere.
        """
        return draw_runs(self.frame(index), size)


@dataclass(frozen=True, eq=False)
class Hulls(RunSequence):
    """A sequence of 3D shapes, held as vertical runs of voxels.

    Voxel (x, y, z) has its centre at ``(x + 0.5, y + 0.5, z + 0.5) * voxel_m`` in the rig's world.

    Parameters
    ----------
    runs : (N, 4) ndarray of int16
        The x, the y, the lowest z and the z past the highest of each run. A frame's runs are sorted in that order.
    starts : (frames + 1,) ndarray of int64
        Frame ``i`` owns ``runs[starts[i]:starts[i + 1]]``.
    voxel_m : float
        The edge of a voxel, in metres.
    """

    voxel_m: float

    @classmethod
    def from_runs(cls, frames: Sequence[Runs], voxel_m: float) -> Self:
        """Join the runs of single frames.

        Parameters
        ----------
        frames : list of (N, 4) ndarray
            The runs of each frame.
        voxel_m : float
            The edge of a voxel, in metres.

        Returns
        -------
        Hulls
            The sequence.
        """
        return cls(*join_frames(frames, 4), voxel_m)

    def voxels(self, index: int) -> Integers:
        """List the voxels of one hull.

        Parameters
        ----------
        index : int
            The frame, from 0.

        Returns
        -------
        (voxels, 3) ndarray of int64
            Their x, y and z on the grid.
        """
        runs = self.frame(index).astype(np.int64)
        lengths = runs[:, 3] - runs[:, 2]
        cells = np.repeat(runs[:, :3], lengths, axis=0)
        cells[:, 2] += np.arange(len(cells)) - np.repeat(np.cumsum(lengths) - lengths, lengths)
        return cells

    def points_m(self, index: int) -> Floats:
        """List the centres of the voxels of one hull.

        Parameters
        ----------
        index : int
            The frame, from 0.

        Returns
        -------
        (voxels, 3) ndarray
            Their x, y and z in metres.
        """
        return (self.voxels(index) + 0.5) * self.voxel_m


def mask_runs(mask: Array, left: int = 0, top: int = 0) -> Runs:
    """The runs of a mask whose first pixel lies at (`left`, `top`) in the frame."""
    return scan_mask(np.ascontiguousarray(mask if mask.dtype == np.uint8 else (mask != 0).view(np.uint8)), left, top)


def draw_runs(runs: Runs, size: tuple[int, int], left: int = 0, top: int = 0) -> Image:
    """A mask of 0 and 1 and of `size` (width, height), whose first pixel lies at (`left`, `top`)."""
    mask = np.zeros(size[::-1], np.uint8)
    fill_mask(mask, runs, int(left), int(top))
    return mask


@kernel
def scan_mask(mask: Image, left: int, top: int) -> Runs:
    """`mask_runs` inside a kernel."""
    height, width = mask.shape
    pixels, one = mask.reshape(-1), np.uint64(1)
    # One bit for each column, and one past the last, at which the row changes.
    edges, count = np.empty((height, width // 64 + 1), np.uint64), 0
    for row in range(height):
        before = np.uint64(0)
        for word in range(edges.shape[1]):
            first, remaining, bits = row * width + 64 * word, width - 64 * word, np.uint64(0)
            if first + 64 <= len(pixels):
                bits = nonzero_bits(pixels, first)
                bits = bits if remaining >= 64 else bits & (one << np.uint64(remaining)) - one
            else:
                for column in range(min(remaining, 64)):
                    bits |= np.uint64(pixels[first + column] != 0) << np.uint64(column)
            edges[row, word], before = bits ^ (bits << one | before), bits >> np.uint64(63)
            count += bit_count(edges[row, word])
    runs, count = np.empty((count // 2, 3), np.int16), 0
    for row in range(height):
        for word in range(edges.shape[1]):
            bits = edges[row, word]
            while bits:
                index = np.uint64(count >> 1)
                runs[index, 0], runs[index, np.uint64(1 + (count & 1))] = top + row, left + 64 * word + lowest_bit(bits)
                bits, count = bits & bits - one, count + 1
    return runs


@kernel
def fill_mask(mask: Image, runs: Runs, left: int, top: int) -> None:
    """`draw_runs` inside a kernel."""
    height, width = mask.shape
    for index in range(len(runs)):
        row = runs[index, 0] - top
        if 0 <= row < height:
            for column in range(max(runs[index, 1] - left, 0), min(runs[index, 2] - left, width)):
                mask[row, np.uint64(column)] = 1


@kernel
def _boxes(runs: Runs, starts: Integers) -> Integers:
    boxes = np.zeros((len(starts) - 1, 4), np.int64)
    for frame in range(len(boxes)):
        first, stop = starts[frame], starts[frame + 1]
        if stop > first:
            left, right = runs[first, 1], runs[first, 2]
            for index in range(first, stop):
                left, right = min(left, runs[index, 1]), max(right, runs[index, 2])
            boxes[frame, 0], boxes[frame, 1] = left, runs[first, 0]
            boxes[frame, 2], boxes[frame, 3] = right, runs[stop - 1, 0] + 1
    return boxes
