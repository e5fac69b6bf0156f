"""The one camera model: OpenCV's pinhole and fisheye, in a world of metres with z up and the floor at z = 0."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self, cast

import numpy as np
from numpy.typing import ArrayLike

from gaitprint.core.arrays import Flags, Floats
from gaitprint.core.errors import InputError
from gaitprint.core.kernel import exact_kernel

_WIDEST_ANGLE_RAD = math.radians(89)
# Video codecs code whole blocks, and pad a picture on its right and below: 1080 pixels become 1088.
_CODEC_BLOCK_PX = 16
_SAME_SHAPE = 0.005  # Ratios of width to height that differ by a smaller share are one, with its sides rounded.
_NEWTON_STEPS, _EXACT_PX = 20, 1e-8
_SHORT_OF_THE_FOLD = 0.999  # A start at the very end of the table, where the lens folds back, would have no slope.


@dataclass(frozen=True, eq=False)
class Camera:
    """A calibrated camera: its lens, and where it stands.

    The model is OpenCV's pinhole or fisheye. The world is in metres, with z up and the floor at z = 0. A world point
    ``p`` lies at ``rotation @ p + translation_m`` in the camera's frame, in which x is right, y down and z ahead. Pixel
    (0, 0) is the centre of the top left pixel.

    Parameters
    ----------
    name : str
        In a rig, its footage is named after it.
    size : (int, int)
        The width and height of its pictures, in pixels.
    matrix : (3, 3) ndarray
        The focal lengths and the principal point, in pixels.
    distortions : ndarray, optional
        OpenCV's (k1, k2, p1, p2, k3, k4, k5, k6), or (k1, k2, k3, k4) for a fisheye. Missing ones are zero.
    rotation : (3, 3) ndarray, optional
        From the world's axes to the camera's. By default none.
    translation_m : (3,) ndarray, optional
        The world's origin in the camera's frame. By default zero, which stands for a lens alone.
    fisheye : bool, default False
        Whether the lens follows the fisheye model.
    floor : bool, default True
        If False, the pose is only relative to other cameras: neither the floor nor the vertical is known.
    to_scale : bool, default True
        If False, the metre rests on a guess at a walker's height, so no length is measured or compared.

    See Also
    --------
    read_camera, read_rig : Cameras from a file.

    Examples
    --------
    >>> import gaitprint
    >>> camera = gaitprint.Camera.looking_at("door", (640, 480), 500, centre_m=(0, -5, 1), target_m=(0, 0, 1))
    >>> camera.project([1, 0, 0]).round(1).tolist()
    [419.5, 339.5]
    """

    name: str
    size: tuple[int, int]
    matrix: Floats
    distortions: Floats = field(default_factory=lambda: np.zeros(4))
    rotation: Floats = field(default_factory=lambda: np.eye(3))
    translation_m: Floats = field(default_factory=lambda: np.zeros(3))
    fisheye: bool = False
    floor: bool = True
    to_scale: bool = True

    @classmethod
    def looking_at(
        cls, name: str, size: tuple[int, int], focal_px: float, *, centre_m: ArrayLike, target_m: ArrayLike
    ) -> Self:
        """Make a camera without roll or distortion.

        Parameters
        ----------
        name : str
            Its name.
        size : (int, int)
            The width and height of its pictures, in pixels.
        focal_px : float
            Its focal length, in pixels.
        centre_m : (3,) array_like
            Where it stands, in metres.
        target_m : (3,) array_like
            The point in the middle of its picture. It must not lie straight below or above.

        Returns
        -------
        Camera
            The camera.
        """
        centre = np.asarray(centre_m, float)
        ahead = np.asarray(target_m, float) - centre
        right = np.cross(ahead, (0, 0, 1))
        axes = np.array([right, np.cross(ahead, right), ahead])
        rotation = axes / np.linalg.norm(axes, axis=1, keepdims=True)
        matrix = np.array([[focal_px, 0, (size[0] - 1) / 2], [0, focal_px, (size[1] - 1) / 2], [0, 0, 1]])
        return cls(name, size, matrix, rotation=rotation, translation_m=-rotation @ centre)

    @property
    def centre_m(self) -> Floats:
        """Where it stands, as (x, y, z) in metres."""
        return -self.rotation.T @ self.translation_m

    @property
    def has_pose(self) -> bool:
        """False for a lens alone, which stands at the origin. A posed camera can stand there only without a floor."""
        return not self.floor or bool(self.translation_m.any())

    @cached_property
    def packed(self) -> Floats:
        """The camera as one vector, for compiled kernels. The first 12 numbers are the rows of [R | t]."""
        pose = np.column_stack([self.rotation, self.translation_m]).ravel()
        (fx, skew, cx), (_, fy, cy) = self.matrix[:2]
        fold = self._radii[0][-1]
        return np.concatenate([pose, [fx, fy, cx, cy, skew], self._coefficients, [self.fisheye, fold**2]])

    def project(self, points_m: ArrayLike) -> Floats:
        """Find the pixels at which world points are seen.

        Parameters
        ----------
        points_m : (..., 3) array_like
            Positions in metres.

        Returns
        -------
        (..., 2) ndarray
            Their x and y in pixels. NaN behind the camera, and past where the lens model folds back.
        """
        points = np.ascontiguousarray(points_m, float)
        return _project_all(self.packed, points.reshape(-1, 3)).reshape(*points.shape[:-1], 2)

    def rays(self, pixels: ArrayLike) -> Floats:
        """Find the directions in which pixels look.

        Parameters
        ----------
        pixels : (..., 2) array_like
            Their x and y.

        Returns
        -------
        (..., 3) ndarray
            Unit vectors in the world. NaN for a pixel that `project` never gives.
        """
        flat = np.ascontiguousarray(pixels, float).reshape(-1, 2)
        lens = np.concatenate([np.eye(3, 4).ravel(), self.packed[12:]])
        return (_unproject_all(lens, *self._radii, flat) @ self.rotation).reshape(*np.shape(pixels)[:-1], 3)

    def reaches(self, boxes: ArrayLike) -> Flags:
        """Tell which boxes lie wholly in the part of the picture that the lens model covers.

        Parameters
        ----------
        boxes : (..., 4) array_like
            Left, top, right and bottom, in pixels.

        Returns
        -------
        (...) ndarray of bool
            Whether each has a ray through its four corners.
        """
        corners = np.asarray(boxes)[..., [[0, 1], [2, 1], [0, 3], [2, 3]]]
        return np.asarray(np.isfinite(self.rays(corners)).all(axis=(-2, -1)))

    def on_plane(self, pixels: ArrayLike, height_m: ArrayLike = 0.0) -> Floats:
        """Find where the rays through pixels meet a level plane.

        Parameters
        ----------
        pixels : (..., 2) array_like
            Their x and y.
        height_m : float or array_like, default 0.0
            The plane's height above the floor, in metres.

        Returns
        -------
        (..., 3) ndarray
            Positions in metres. NaN where a ray points away from the plane.
        """
        rays, centre = self.rays(pixels), self.centre_m
        with np.errstate(divide="ignore", invalid="ignore"):
            reach = (np.asarray(height_m) - centre[2]) / rays[..., 2]
        return centre + rays * np.where(np.isfinite(reach) & (reach > 0), reach, np.nan)[..., None]

    def resized(self, size: tuple[int, int]) -> Self:
        """Give the same camera after its pictures were stretched.

        Parameters
        ----------
        size : (int, int)
            Their new width and height, in pixels.

        Returns
        -------
        Camera
            A copy for pictures of that size.
        """
        scale = np.divide(size, self.size)
        matrix = self.matrix.astype(float)
        matrix[:2] *= scale[:, None]
        matrix[:2, 2] += (scale - 1) / 2
        return replace(self, size=size, matrix=matrix)

    def fitted_to(self, frame_size: tuple[int, int], stored_size: tuple[int, int], source: str) -> Self:
        """Give this camera for footage that may have been scaled, or padded by a codec.

        Parameters
        ----------
        frame_size : (int, int)
            The width and height at which the footage is read.
        stored_size : (int, int)
            Those before its pixels were squared.
        source : str
            The footage's name, for the error.

        Returns
        -------
        Camera
            One for pictures of `frame_size`.

        Raises
        ------
        InputError
            If the footage has another shape, and so was probably cropped or rotated.
        """
        if self.size == frame_size:
            return self
        for size in (frame_size, stored_size):
            if all(max(sides) in (min(sides), _padded(min(sides))) for sides in zip(self.size, size, strict=True)):
                return replace(self, size=size).resized(frame_size)
        shape = self.size[0] / self.size[1]
        if any(math.isclose(shape, size[0] / size[1], rel_tol=_SAME_SHAPE) for size in (frame_size, stored_size)):
            return self.resized(frame_size)
        # Full HD is the one common size that needs padding, and so the one that may have been scaled since.
        unpadded = cast(tuple[int, int], tuple(1080 if side == _padded(1080) else side for side in self.size))
        if unpadded[0] * frame_size[1] == unpadded[1] * frame_size[0]:
            return replace(self, size=unpadded).resized(frame_size)
        turned = math.isclose(shape, frame_size[1] / frame_size[0], rel_tol=_SAME_SHAPE)
        raise InputError(
            source,
            f"camera {self.name} was calibrated at {self.size[0]}x{self.size[1]} but the footage is "
            f"{frame_size[0]}x{frame_size[1]}, so it was probably {'rotated' if turned else 'cropped'}",
            "calibrate on footage recorded in the same way",
        )

    @cached_property
    def _coefficients(self) -> Floats:
        return np.concatenate([self.distortions, np.zeros(8 - len(self.distortions))])

    @cached_property
    def _radii(self) -> tuple[Floats, Floats]:
        """Distances from the axis at unit depth, and the same after distortion, for as long as those still grow."""
        radii = np.tan(np.linspace(0, _WIDEST_ANGLE_RAD, 2000))
        bent = _while_rising(self._coefficients, self.fisheye, radii)
        return radii[: len(bent)], bent


Rig = tuple[Camera, ...]

NO_FLOOR = "so the floor is not known, and no stature, stride or person's hull can be measured"
FIND_FLOOR = "find the floor with `calibrate walker --rig`, or the poses from marks with `calibrate points --lenses`"


def require_floor(cameras: Sequence[Camera], source: str) -> None:
    """Raise InputError, in the name of `source`, unless every camera knows where the floor is."""
    if lost := [camera.name for camera in cameras if not camera.floor]:
        raise InputError(source, f"camera {lost[0]} is placed only relative to other cameras, {NO_FLOOR}", FIND_FLOOR)


def _padded(side_px: int) -> int:
    return side_px + -side_px % _CODEC_BLOCK_PX


@exact_kernel
def _radial_gain(k: Floats, fisheye: bool, r2: float) -> float:
    if not fisheye:
        return float((1 + r2 * (k[0] + r2 * (k[1] + r2 * k[4]))) / (1 + r2 * (k[5] + r2 * (k[6] + r2 * k[7]))))
    if r2 < 1e-16:
        return 1.0
    angle = math.atan(math.sqrt(r2))
    a2 = angle * angle
    return float(angle * (1 + a2 * (k[0] + a2 * (k[1] + a2 * (k[2] + a2 * k[3])))) / math.sqrt(r2))


@exact_kernel
def _while_rising(k: Floats, fisheye: bool, radii: Floats) -> Floats:
    bent = np.zeros(len(radii))
    for index in range(1, len(radii)):
        bent[index] = radii[index] * _radial_gain(k, fisheye, radii[index] ** 2)
        if not bent[index] > bent[index - 1]:
            return bent[:index]
    return bent


@exact_kernel
def project_point(packed: Floats, x_m: float, y_m: float, z_m: float) -> tuple[float, float]:
    """`Camera.project` for one point, inside a kernel, from `Camera.packed`."""
    depth = packed[8] * x_m + packed[9] * y_m + packed[10] * z_m + packed[11]
    x = (packed[0] * x_m + packed[1] * y_m + packed[2] * z_m + packed[3]) / depth
    y = (packed[4] * x_m + packed[5] * y_m + packed[6] * z_m + packed[7]) / depth
    r2 = x * x + y * y
    if not (depth > 0 and r2 <= packed[26]):
        return math.nan, math.nan
    fisheye = packed[25] != 0
    gain = _radial_gain(packed[17:25], fisheye, r2)
    bent_x, bent_y = x * gain, y * gain
    if not fisheye:
        bent_x += 2 * packed[19] * x * y + packed[20] * (r2 + 2 * x * x)
        bent_y += packed[19] * (r2 + 2 * y * y) + 2 * packed[20] * x * y
    return packed[12] * bent_x + packed[16] * bent_y + packed[14], packed[13] * bent_y + packed[15]


@exact_kernel
def _project_all(packed: Floats, points_m: Floats) -> Floats:
    pixels = np.empty((len(points_m), 2))
    for index in range(len(points_m)):
        x_m, y_m, z_m = points_m[index, 0], points_m[index, 1], points_m[index, 2]
        pixels[index, 0], pixels[index, 1] = project_point(packed, x_m, y_m, z_m)
    return pixels


@exact_kernel
def _unproject_all(lens: Floats, radii: Floats, bent_radii: Floats, pixels: Floats) -> Floats:
    """Newton's method, from the radial part's answer. OpenCV's iteration fails silently on strong distortion."""
    rays = np.full((len(pixels), 3), np.nan)
    for index in range(len(pixels)):
        u, v = pixels[index, 0], pixels[index, 1]
        if math.isnan(u + v):
            continue
        y = (v - lens[15]) / lens[13]
        x = (u - lens[14] - lens[16] * y) / lens[12]
        bent = max(math.sqrt(x * x + y * y), 1e-12)
        above = min(int(np.searchsorted(bent_radii, bent)), len(radii) - 1)
        share = min((bent - bent_radii[above - 1]) / (bent_radii[above] - bent_radii[above - 1]), _SHORT_OF_THE_FOLD)
        gain = (radii[above - 1] + share * (radii[above] - radii[above - 1])) / bent
        x, y = x * gain, y * gain
        for _ in range(_NEWTON_STEPS):
            at_u, at_v = project_point(lens, x, y, 1.0)
            if abs(at_u - u) + abs(at_v - v) < _EXACT_PX:
                length = math.sqrt(x * x + y * y + 1)
                rays[index, 0], rays[index, 1], rays[index, 2] = x / length, y / length, 1 / length
                break
            # The slopes are taken towards the axis, away from the fold.
            step_x, step_y = math.copysign(1e-7, -x), math.copysign(1e-7, -y)
            (ux, vx), (uy, vy) = project_point(lens, x + step_x, y, 1.0), project_point(lens, x, y + step_y, 1.0)
            area = (ux - at_u) * (vy - at_v) - (uy - at_u) * (vx - at_v)
            x += step_x * ((u - at_u) * (vy - at_v) - (v - at_v) * (uy - at_u)) / area
            y += step_y * ((v - at_v) * (ux - at_u) - (u - at_u) * (vx - at_v)) / area
    return rays
