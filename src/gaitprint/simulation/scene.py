"""Colour pictures: the walker in a tiled room, with sensor noise and an optional shadow."""

import zlib
from collections.abc import Iterator
from functools import lru_cache
from itertools import repeat

import cv2
import numpy as np
from numpy.typing import ArrayLike

from gaitprint.core.arrays import Array, Image
from gaitprint.core.camera import Camera
from gaitprint.simulation.masks import Patch, patches
from gaitprint.simulation.performance import Performance

_LAMP_M = np.array([-9.0, -6.0, 14.0])
_SHADOW_DEPTH = 0.35
_TILE_M = 0.6
_RAY_SPACING_PX = 8
_NOISE_SLACK = 64


def colour_frames(
    performance: Performance, camera: Camera, times_s: ArrayLike, *, noise: float = 2.0, shadow: bool = False
) -> Iterator[Image]:
    """Draw a simulated walker in a room.

    Parameters
    ----------
    performance : Performance
        The walk, from `perform`.
    camera : Camera
        The camera that films it.
    times_s : (N,) array_like
        Moments on the performance's clock, in seconds.
    noise : float, default 2.0
        The standard deviation of the sensor's noise, in grey levels.
    shadow : bool, default False
        Cast a shadow on the floor.

    Yields
    ------
    (height, width, 3) ndarray of uint8
        An RGB picture for each moment.
    """
    room, (width, height) = empty_room(camera), camera.size
    random = np.random.default_rng(zlib.crc32(f"{performance.name} {camera.name}".encode()))
    grain = np.rint(noise * random.standard_normal((height + _NOISE_SLACK, width + _NOISE_SLACK, 3), np.float32))
    grain = grain.clip(-127, 127).astype(np.int8)
    palette = np.vstack([np.zeros(3), performance.body.colours]).astype(np.float32)
    palette *= random.uniform(0.85, 1.1, (len(palette), 1))
    shadows = patches(performance, camera, times_s, lamp_m=_LAMP_M) if shadow else repeat(None)
    for walker, shade in zip(patches(performance, camera, times_s), shadows, strict=False):
        picture = room.copy()
        if shade is not None:
            _blend(picture, shade, np.zeros_like(palette), _SHADOW_DEPTH, softness_px=1.5)
        _blend(picture, walker, palette, 1, softness_px=0.5)
        down, across = random.integers(_NOISE_SLACK, size=2)
        noisy = cv2.add(picture, grain[down : down + height, across : across + width], dtype=cv2.CV_8U)
        yield np.asarray(noisy, np.uint8)


@lru_cache(maxsize=16)
def empty_room(camera: Camera) -> Image:
    """Draw the simulated room without the walker: a floor and four walls of pale tiles.

    Parameters
    ----------
    camera : Camera
        The camera that films it.

    Returns
    -------
    (height, width, 3) ndarray of uint8
        An RGB picture. It is cached, so copy it before you change it.
    """
    columns, rows = (side // _RAY_SPACING_PX + 1 for side in camera.size)
    coarse = camera.resized((columns, rows)).rays(np.dstack(np.meshgrid(np.arange(columns), np.arange(rows))))
    # Past the fold of a lens model there are no rays.
    coarse = np.nan_to_num(coarse, nan=1)
    rays, centre = cv2.resize(coarse.astype(np.float32), camera.size), camera.centre_m.astype(np.float32)
    half_m = max(9.0, float(np.abs(centre).max()) + 2)
    walls_m = np.where(rays > 0, np.float32(half_m), np.array([-half_m, -half_m, 0], np.float32))
    reaches = np.abs(walls_m - centre) / np.maximum(np.abs(rays), 1e-6)
    reach = np.minimum(np.minimum(reaches[..., 0], reaches[..., 1]), reaches[..., 2])
    tiles = np.floor((centre + rays * reach[..., None]) / _TILE_M + 0.01).astype(int)
    random = np.random.default_rng(0)
    tints = (random.uniform(135, 185, (251, 1)) + random.uniform(-9, 9, (251, 3))).astype(np.float32)
    picture = tints[tiles @ (1, 17, 59) % len(tints)] + np.float32(25) * (reach < reaches[..., 2])[..., None]
    picture += 8 * random.standard_normal((*reach.shape, 1), np.float32)
    return np.asarray(cv2.GaussianBlur(picture, (0, 0), 0.8).clip(0, 255), np.uint8)


def _blend(picture: Image, patch: Patch, palette: Array, opacity: float, *, softness_px: float) -> None:
    if not patch.labels.size:
        return
    cover = np.where(np.arange(len(palette)) > 0, opacity, 0).astype(np.float32)[:, None].repeat(3, axis=1)
    paint, alpha = (
        cv2.GaussianBlur(table.take(patch.labels, axis=0), (0, 0), softness_px, borderType=cv2.BORDER_REPLICATE)
        for table in (palette, cover)
    )
    picture[patch.window] = (picture[patch.window] * (1 - alpha) + paint).clip(0, 255)
