"""Finding a chessboard's or a ChArUco board's corners in a picture."""

import math
from dataclasses import dataclass
from functools import cached_property, partial

import cv2
import numpy as np

from gaitprint.core.arrays import Floats, Image, Integers
from gaitprint.core.errors import UsageError

_MOST_CORNERS_A_SIDE = 50  # More than any printed board has; the search slows with the count.
_USUAL_MARKER_SQUARES = 0.75
_FEWEST_CHARUCO_CORNERS = 8  # Twice the four that fix a pose, so that a wrong one shows.
_SEARCH_SIDE_PX = 1280  # Larger pictures are shrunk for the rough search, which is slow on them.
_GRAZING_STRETCH = 3  # It makes the squares of a board on the floor about square again, seen from 20 degrees above.
# Half the window in which a corner is refined. A wider one reaches past the half squares at many boards' edges, which
# drags the outer corners; a very small one holds too few pixels.
_REACH_SQUARES, _SMALLEST_REACH_PX = 0.3, 3
_REFINE_UNTIL = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 50, 1e-3)  # So many steps, or one of so many pixels.


@dataclass(frozen=True, eq=False)
class BoardDetection:
    """The corners seen in one picture: where they are in it (corners, 2) and on the board (corners, 3)."""

    pixels: Floats
    points_m: Floats


@dataclass(frozen=True)
class Board:
    """A chessboard or ChArUco board, for `calibrate_from_board`.

    Parameters
    ----------
    corners : (int, int)
        The inner corners across and down, from 3 to 50 each: one less than the squares.
    square_m : float
        The side of a square, in metres.
    charuco : str, optional
        For a ChArUco board, the OpenCV dictionary of its markers, such as ``"4x4_50"``.
    marker_m : float, optional
        The side of a marker, in metres. By default three quarters of a square.

    Raises
    ------
    UsageError
        If a size is out of range, or the dictionary doesn't exist or has too few markers.
    """

    corners: tuple[int, int]
    square_m: float
    charuco: str | None = None
    marker_m: float | None = None

    def __post_init__(self) -> None:
        if not all(3 <= count <= _MOST_CORNERS_A_SIDE for count in self.corners):
            raise UsageError(f"a board has from 3 to {_MOST_CORNERS_A_SIDE} inner corners each way")
        if not 0 < self.square_m < 1:
            raise UsageError(f"a square's side is in metres and under 1, not {self.square_m:g}")
        if self.marker_m is not None and not (self.charuco and 0 < self.marker_m < self.square_m):
            raise UsageError("a marker's side is for a ChArUco board, and less than a square's")
        if self.charuco and len(self._dictionary.bytesList) < math.prod(np.add(self.corners, 1)) // 2:
            raise UsageError(f"the dictionary {self.charuco} has too few markers for this board")

    @property
    def looks_the_same_turned(self) -> bool:
        """Whether a half turn leaves the pattern as it was, so that cameras can't agree on its first corner."""
        return not self.charuco and sum(self.corners) % 2 == 0

    @cached_property
    def points_m(self) -> Floats:
        """The (corners, 3) positions, row by row from the origin: x along the rows, and z out of the printed face."""
        down, across = np.divmod(np.arange(math.prod(self.corners)), self.corners[0])
        return np.asarray(np.column_stack([across, -down, np.zeros(len(down))]) * self.square_m)

    def find(self, grey: Image) -> BoardDetection | None:
        """Look for the board in a picture.

        Parameters
        ----------
        grey : (rows, columns) ndarray of uint8
            The picture.

        Returns
        -------
        object or None
            The ``pixels`` and ``points_m`` of the corners that are seen, or None if the board is not found.
        """
        found = self._charuco_corners(grey) if self.charuco else self._chessboard_corners(grey)
        return found and BoardDetection(found[0], self.points_m[found[1]])

    @property
    def _dictionary(self) -> cv2.aruco.Dictionary:
        code = getattr(cv2.aruco, f"DICT_{str(self.charuco).upper().removeprefix('DICT_')}", None)
        if code is None:
            raise UsageError(f"OpenCV has no marker dictionary {self.charuco}; they have names such as 4x4_50")
        return cv2.aruco.getPredefinedDictionary(code)

    def _charuco_corners(self, grey: Image) -> tuple[Floats, Integers] | None:
        squares = self.corners[0] + 1, self.corners[1] + 1
        marker_m = self.marker_m or _USUAL_MARKER_SQUARES * self.square_m
        board = cv2.aruco.CharucoBoard(squares, self.square_m, marker_m, self._dictionary)
        # Before OpenCV 4.6, boards with an even number of rows began with the other colour.
        for legacy in (False, True)[: 2 - squares[1] % 2]:
            board.setLegacyPattern(legacy)
            pixels, numbers, *_ = cv2.aruco.CharucoDetector(board).detectBoard(grey)
            if (
                numbers is not None
                and len(numbers) >= _FEWEST_CHARUCO_CORNERS
                and not board.checkCharucoCornersCollinear(numbers)
            ):
                return np.asarray(pixels, float).reshape(-1, 2), np.asarray(numbers, int).ravel()
        return None

    def _chessboard_corners(self, grey: Image) -> tuple[Floats, Integers] | None:
        rough = _rough_corners(grey, self.corners)
        if rough is None:
            return None
        grid = _oriented(rough.reshape(*self.corners[::-1], 2), grey)
        spacing = min(np.linalg.norm(np.diff(grid, axis=axis), axis=2).min() for axis in (0, 1))
        reach, numbers = round(float(spacing) * _REACH_SQUARES), np.arange(len(rough))
        if reach < _SMALLEST_REACH_PX:
            return grid.reshape(-1, 2), numbers
        start = grid.reshape(-1, 1, 2).astype(np.float32)
        pixels = cv2.cornerSubPix(grey, start, (reach, reach), (-1, -1), _REFINE_UNTIL)
        return np.asarray(pixels, float).reshape(-1, 2), numbers


def _rough_corners(grey: Image, corners: tuple[int, int]) -> Floats | None:
    """Tries a stretched picture too, for a floor seen at a grazing angle, and a second detector, for small boards."""
    usual = cv2.findChessboardCorners
    second = partial(cv2.findChessboardCornersSB, flags=cv2.CALIB_CB_EXHAUSTIVE)
    shrink = min(_SEARCH_SIDE_PX / max(grey.shape), 1)
    small = cv2.resize(grey, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    for detector, stretch in ((usual, 1), (second, 1), (usual, _GRAZING_STRETCH)):
        found, pixels = detector(cv2.resize(small, None, fx=1, fy=stretch, interpolation=cv2.INTER_CUBIC), corners)
        if found:
            return np.asarray((pixels.reshape(-1, 2) + 0.5) / (shrink, shrink * stretch) - 0.5, float)
    return None


def _oriented(grid: Floats, grey: Image) -> Floats:
    """The corners (rows, columns, 2) as seen from the front, starting beside a dark square where that decides it."""
    (across_x, across_y), (down_x, down_y) = grid[0, -1] - grid[0, 0], grid[-1, 0] - grid[0, 0]
    if across_x * down_y < across_y * down_x:
        grid = grid[::-1]
    columns, rows = np.rint((grid[:-1, :-1] + grid[1:, 1:]) / 2).astype(int).transpose(2, 0, 1)
    shades, first_colour = grey[rows, columns], np.indices(rows.shape).sum(axis=0) % 2 == 0
    return grid if shades[first_colour].mean() < shades[~first_colour].mean() else grid[::-1, ::-1]
