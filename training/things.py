"""Masks of things that move and are no person: foliage, flicker, vehicles and animals."""

import cv2
import numpy as np
from numpy.random import Generator

from gaitprint.core.arrays import Floats, Image

_SIDE_PX = 96


def thing(times_s: Floats, random: Generator) -> Image:
    """(frames, rows, columns), of 0 and 1."""
    masks = np.zeros((len(times_s), _SIDE_PX, _SIDE_PX), np.uint8)
    [_foliage, _foliage, _rigid, _animal][random.integers(4)](
        masks, 2 * np.pi * random.uniform(0.6, 2.5) * times_s, random
    )
    return masks


def _foliage(masks: Image, phases: Floats, random: Generator) -> None:
    """Patches that come and go inside an outline."""
    cells = random.integers(5, 24, 2)
    fixed, one, other = random.normal(size=(3, *cells))
    y, x = np.ogrid[-1 : 1 : _SIDE_PX * 1j, -1 : 1 : _SIDE_PX * 1j]
    outline = random.uniform(0.5, 2.5) * (1 - ((x - random.normal(0, 0.2) * y) / random.uniform(0.2, 0.8)) ** 2 - y**2)
    sway, flicker = random.uniform(0.1, 0.8, 2)
    for mask, phase in zip(masks, phases, strict=True):
        field = 0.6 * fixed + sway * (one * np.cos(phase) + other * np.sin(phase)) + flicker * random.normal(size=cells)
        mask[:] = cv2.resize(field, mask.shape) + outline > 0.3


def _rigid(masks: Image, phases: Floats, random: Generator) -> None:
    """A block or a few lumps, which rock."""
    lumps = random.uniform((35, 25, 10, 20, -30), (61, 70, 50, 70, 30), (random.integers(1, 5), 5))
    rocking, square = random.uniform(0, 8), random.random() < 0.5
    for mask, phase in zip(masks, phases, strict=True):
        for x, y, width, height, angle in lumps + random.normal(0, 0.7, lumps.shape):
            box = (x, y), (width, height), angle * (not square) + rocking * np.sin(phase)
            if square:
                cv2.fillConvexPoly(mask, cv2.boxPoints(box).astype(np.int32), 1)
            else:
                cv2.ellipse(mask, box, 1, -1)


def _animal(masks: Image, phases: Floats, random: Generator) -> None:
    """On four legs, foreshortened as from any side."""
    length, depth, legs, neck = random.uniform((10, 16, 14, 4), (34, 30, 34, 22))
    thickness, lags = int(random.integers(3, 8)), random.uniform(0, 7, 4)
    for mask, phase in zip(masks, phases, strict=True):
        cv2.ellipse(mask, ((48, 48), (2 * length, depth), 0), 1, -1)
        cv2.line(mask, (int(42 + length), 46), (int(50 + length), int(46 - neck)), 1, 12)
        for hip, lag in zip(48 + 0.7 * length * np.array([-1, -0.8, 0.8, 1]), lags, strict=True):
            foot = int(hip + 0.35 * length * np.sin(phase + lag)), int(48 + depth / 2 + legs)
            cv2.line(mask, (int(hip), 48), foot, 1, thickness)


def swayed(masks: Image, times_s: Floats, random: Generator) -> Image:
    """One of the frames, rocking and shifting on the spot.

    Half of the time the figure passes for background, so that only its edges show, with some of what they enclose.
    """
    still, (rows, columns) = masks[random.integers(len(masks))], masks.shape[1:]
    swings = np.sin(2 * np.pi * (times_s / random.uniform(0.8, 2.5) + random.random()))
    swings += random.normal(0, random.choice([0, 0.15, 1]), len(times_s))
    lean, shift_px = random.normal(0, (0.04, 2.5))
    moves = (np.array([[1, lean * swing, (shift_px - lean * rows) * swing], [0, 1, 0]]) for swing in swings)
    frames = np.array([cv2.warpAffine(still, move, (columns, rows)) for move in moves])
    if random.random() < 0.5:
        return frames
    edges = frames ^ (frames.mean(axis=0) > 0.5)
    enclosed = np.minimum(np.maximum.accumulate(edges, 2), np.maximum.accumulate(edges[..., ::-1], 2)[..., ::-1])
    ends = np.sort(random.uniform(0, rows, 2) + random.normal(0, rows / 5, (len(frames), 2)))[..., None]
    filled = (ends[:, 0] < np.arange(rows)) & (np.arange(rows) < ends[:, 1]) & (random.random() < 0.7)
    tall = (edges | enclosed * filled[..., None]).reshape(-1, columns)
    return cv2.morphologyEx(tall, cv2.MORPH_CLOSE, np.ones([random.integers(1, 8)] * 2, np.uint8)).reshape(frames.shape)
