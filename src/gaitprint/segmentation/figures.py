"""One frame's foreground, sorted into figures: pieces that lie together as the parts of one body do."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from gaitprint.core.arrays import Integers
from gaitprint.core.kernel import kernel
from gaitprint.core.pieces import unite
from gaitprint.core.runs import Runs
from gaitprint.segmentation.pyramid import Box

MOST_FIGURES = 48
_FEWEST_PIXELS = 20
# Lengths are shares of the height that a piece and a figure would have together.
# A tall piece that is level with the figure is another person, unless the two are as slim as one body.
_TALL_PIECE, _LEVEL_OVERLAP, _WIDEST_BODY = 0.55, 0.4, 0.35
# Pieces with a gap between them are no body if they would be over so many widths tall.
_TOUCHING_GAP, _SLIMMEST_BODY = 0.02, 7
# A head floats far above the legs where a top matches the background. Its area is a share of theirs.
_TALLEST_HEAD, _TALLEST_TRUNK, _LONGEST_LEGS, _SMALLEST_HEAD_AREA = 0.3, 0.42, 0.65, 0.08
# Any other piece may lie this far off, and no further than the root of its area; up or down, 1.5 times that.
_GAP_ACROSS, _GAP_DOWN, _REACH_DOWN = 0.08, 0.2, 1.5


@dataclass(frozen=True, eq=False, slots=True)
class Figure:
    """`right` and `bottom` lie past the last column and row."""

    runs: Runs
    left: int
    top: int
    right: int
    bottom: int
    area: int

    @property
    def height(self) -> int:
        return self.bottom - self.top

    @property
    def box(self) -> Box:
        return Box(self.left, self.top, self.right, self.bottom)

    def joined(self, other: Self) -> "Figure":
        runs = np.concatenate([self.runs, other.runs])
        corner = min(self.left, other.left), min(self.top, other.top)
        far_corner = max(self.right, other.right), max(self.bottom, other.bottom)
        return Figure(runs[np.lexsort((runs[:, 1], runs[:, 0]))], *corner, *far_corner, self.area + other.area)


def figures_in(runs: Runs) -> list[Figure]:
    """The figures, in the order of their largest pieces. Far specks belong to none."""
    if not len(runs):
        return []
    piece_of_run, pieces = connected_pieces(runs)
    if len(pieces) == 1:
        return [Figure(runs, *pieces[0].tolist())] if pieces[0, 4] >= _FEWEST_PIXELS else []
    figure_of_piece, figures = _gather(pieces, np.argsort(-pieces[:, 4], kind="stable"))
    owners = figure_of_piece[piece_of_run]
    return [Figure(runs.compress(owners == index, axis=0), *extent) for index, extent in enumerate(figures.tolist())]


@kernel
def connected_pieces(runs: Runs) -> tuple[Integers, Integers]:
    """Each run's 8-connected piece, and each piece's (left, top, right, bottom, area)."""
    parents = np.empty(len(runs), np.int64)
    above = 0
    for index in range(len(runs)):
        parents[index] = index
        row, start, stop = runs[index, 0], runs[index, 1], runs[index, 2]
        while runs[above, 0] < row - 1 or (runs[above, 0] == row - 1 and runs[above, 2] < start):
            above += 1
        other = above
        while runs[other, 0] == row - 1 and runs[other, 1] <= stop:
            unite(parents, index, other)
            other += 1
    # A parent always comes before its child, so one sweep turns parents into piece numbers.
    pieces, count = np.empty((len(runs), 5), np.int64), 0
    for index in range(len(runs)):
        row, start, stop = runs[index, 0], runs[index, 1], runs[index, 2]
        if parents[index] == index:
            parents[index] = count
            pieces[count, 0], pieces[count, 1], pieces[count, 2], pieces[count, 4] = start, row, stop, 0
            count += 1
        else:
            parents[index] = parents[parents[index]]
        piece = pieces[parents[index]]
        piece[0], piece[2], piece[3] = min(piece[0], start), max(piece[2], stop), row + 1
        piece[4] += stop - start
    return parents, pieces[:count]


@kernel
def _gather(pieces: Integers, largest_first: Integers) -> tuple[Integers, Integers]:
    """Each piece's figure (-1 for none), and each figure's extent in the form of a piece's."""
    owners, figures, count = np.empty(len(pieces), np.int64), np.empty((MOST_FIGURES, 5), np.int64), 0
    for index in range(len(pieces)):
        owners[index] = -1
    for seed in largest_first:
        if owners[seed] >= 0 or pieces[seed, 4] < _FEWEST_PIXELS or count == MOST_FIGURES:
            continue
        figure, owners[seed], grown = figures[count], count, True
        for column in range(5):
            figure[column] = pieces[seed, column]
        while grown:
            grown = False
            for index in largest_first:
                piece = pieces[index]
                if owners[index] < 0 and _belongs(piece, figure):
                    owners[index], grown = count, True
                    figure[0], figure[1] = min(figure[0], piece[0]), min(figure[1], piece[1])
                    figure[2], figure[3] = max(figure[2], piece[2]), max(figure[3], piece[3])
                    figure[4] += piece[4]
        count += 1
    return owners, figures[:count]


@kernel
def _belongs(piece: Integers, figure: Integers) -> bool:
    """The larger a piece, the further it may lie from the body: a head may float, a speck may not."""
    gap_x, gap_y = max(piece[0] - figure[2], figure[0] - piece[2]), max(piece[1] - figure[3], figure[1] - piece[3])
    height = max(piece[3], figure[3]) - min(piece[1], figure[1])
    width, reach = max(piece[2], figure[2]) - min(piece[0], figure[0]), piece[4] ** 0.5
    own_height, own_width = piece[3] - piece[1], piece[2] - piece[0]
    if own_height > _TALL_PIECE * height and gap_y < -_LEVEL_OVERLAP * height:
        return bool(width < _WIDEST_BODY * height)
    if gap_y > _TOUCHING_GAP * height and height > _SLIMMEST_BODY * width:
        return False
    head = own_height < min(_TALLEST_HEAD * height, 2 * own_width) and piece[4] > _SMALLEST_HEAD_AREA * figure[4]
    above_legs = 0 <= figure[1] - piece[3] < _TALLEST_TRUNK * height and figure[3] - figure[1] < _LONGEST_LEGS * height
    if head and gap_x < 0 and above_legs:
        return True
    return bool(gap_x <= min(_GAP_ACROSS * height, reach) and gap_y <= min(_GAP_DOWN * height, _REACH_DOWN * reach))
