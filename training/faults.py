"""What segmenters make of a film: holes, shadows, fat and thin outlines, and things in the way."""

from functools import cache

import cv2
import numpy as np
from numpy.random import Generator

from gaitprint.core.arrays import Floats, Image, Integers
from gaitprint.core.kernel import kernel
from gaitprint.motion.network import REGIONS
from training.bodies import BAG, HAIR, SHOES, SKIN, TOP, TROUSERS
from training.filming import Film

_TEXTURE_PX = 512
_BANDS = len(REGIONS)


def segmented(film: Film, random: Generator) -> tuple[Image, Floats, Floats, float]:
    """The masks; for each region the share of the body that is lost and the share that a load adds; and the share of
    the height that is missing at the bottom."""
    materials, size = film.materials, film.height_px / 90
    spans = _spans(materials)
    # A material is lost wherever the scene behind it is within `closeness` of its tone.
    tones, closeness = random.normal(0, 1.3, HAIR + 1), np.zeros(HAIR + 1)
    shadow = np.zeros(5)
    if person_model := random.random() < 0.3:
        closeness[BAG] = 9 * (random.random() < 0.7)
        blur_px, level = random.uniform(0.9, 2) * size, random.uniform(0.3, 0.58)
    else:
        if random.random() < 0.7:
            closeness = random.exponential(0.07, HAIR + 1)
            if random.random() < 0.5:
                closeness[random.choice([TOP, TOP, TOP, SKIN, SKIN, TOP, HAIR, TROUSERS, SHOES])] = random.exponential(
                    0.8
                )
        if random.random() < 0.3:
            on_wall = random.random() < 0.35
            shadow[:] = (
                on_wall,
                random.normal(0, 0.08 if on_wall else 2),
                *random.uniform((0.1, 0.02, -1), (0.5, 0.09, 1)),
            )
        blur_px, level = random.uniform(0.5, 1.2) * size, np.clip(random.normal(0.46, 0.13), 0.14, 0.72)
    scene = _texture(*random.choice([2, 5, 12], 2) * (random.choice([1, 4]), 1))
    places = film.corners + random.integers(_TEXTURE_PX, size=2)
    masks = _subtracted(materials, spans, places, scene, tones, closeness, shadow)
    _hide(masks, spans, random)
    masks = _outlined(masks, blur_px, level, random.uniform(0, 0.06 if person_model else 0.13), random)
    if not person_model and random.random() < 0.4:
        tall = masks.reshape(-1, masks.shape[2])
        for step in random.permutation([cv2.MORPH_OPEN, cv2.MORPH_CLOSE])[: random.integers(1, 3)]:
            side = 5 if step == cv2.MORPH_CLOSE and size > 0.9 and random.random() < 0.3 else 3
            tall[:] = cv2.morphologyEx(tall, step, np.ones((side if size > 0.8 else 1, side), np.uint8))
    body, kept, load = _counts(materials, masks, spans) + 1e-6
    cut_off = np.median((spans[:, 1] - _spans(masks)[:, 1]) / np.maximum(spans[:, 1] - spans[:, 0], 1))
    _clutter(masks, spans, random)
    return masks, 1 - kept / body, load / body, max(float(cut_off), 0)


@cache
def _texture(across_px: float, down_px: float) -> Floats:
    """Smooth noise of unit variance, with some grain."""
    noise = np.random.default_rng(0).standard_normal((_TEXTURE_PX, _TEXTURE_PX), np.float32)
    smooth = cv2.GaussianBlur(noise, (0, 0), across_px, sigmaY=down_px)
    grain = cv2.GaussianBlur(noise.T, (0, 0), 1.2)
    return smooth / smooth.std() + 0.15 * grain / grain.std()


@cache
def _ripples(blur_px: int) -> Floats:
    noise = cv2.GaussianBlur(np.random.default_rng(1).standard_normal((8192, 400), np.float32), (0, 0), blur_px)
    return np.clip(noise / noise.std(), -2, 2)


def _outlined(masks: Image, blur_px: float, level: float, roughness: float, random: Generator) -> Image:
    tall = cv2.GaussianBlur(masks.reshape(-1, masks.shape[2]), (0, 0), blur_px)
    ripples = _ripples(int(random.integers(1, 4)))
    rows, columns = (random.integers(have) for have in ripples.shape)
    _threshold(tall, ripples, rows, columns, 255 * level, 255 * min(roughness, level / 2.2))
    return tall.reshape(masks.shape)


def _hide(masks: Image, spans: Integers, random: Generator) -> None:
    """A wall or grass in front of the legs, a rail, or a pole in some frames."""
    chance = random.random()
    if chance < 0.045:
        # A wall's edge doesn't bob with the walker, and grass ends raggedly.
        share, rows = min(0.03 + random.exponential(0.15), random.uniform(0.35, 0.5)), np.arange(masks.shape[1])
        edges = spans[:, 1:] - share * np.diff(spans) + random.normal(0, 0.4, (len(masks), 1))
        blades = random.normal(0, random.choice([0, 0, 2.5]), (len(masks), masks.shape[2]))
        masks *= rows[:, None] < (edges + blades)[:, None]
    elif chance < 0.075:
        start = random.uniform(-0.05, 0.7)
        stop = start + random.uniform(0.05, 0.2)
        for mask, (top, bottom) in zip(masks, spans, strict=True):
            mask[max(int(top + start * (bottom - top)), 0) : int(top + stop * (bottom - top))] = 0
    elif chance < 0.11:
        first, width = random.integers(len(masks)), masks.shape[2]
        for step, mask in enumerate(masks[first : first + 4]):
            mask[:, step * width // 5 : (step + 1) * width // 5] = 0


def _clutter(masks: Image, spans: Integers, random: Generator) -> None:
    """Something else that moves, briefly or for long, or a box that a camera's software drew round the walker."""
    chance, (_, rows, columns) = random.random(), masks.shape
    if chance < 0.15:
        first = random.integers(len(masks))
        for mask in masks[first : first + random.integers(1, 5)]:
            centre, axes = (
                random.uniform((0.3, 0.1), (0.7, 0.9)) * (columns, rows),
                random.uniform(0.02, 0.12, 2) * rows,
            )
            cv2.ellipse(mask, (tuple(centre), tuple(2 * axes), random.uniform(0, 180)), 1, -1)
    elif chance < 0.21:
        first, place = random.integers(len(masks)), random.uniform((0.25, 0), (0.75, 0.12 if chance < 0.19 else 1))
        for mask in masks[first : first + random.integers(len(masks))]:
            for centre in (place + random.normal(0, (0.08, 0.02), (3, 2))) * (columns, rows):
                cv2.circle(mask, centre.astype(int).tolist(), int(random.uniform(0.01, 0.035) * rows), 1, -1)
    elif chance < 0.225:
        for mask in masks:
            left, top, width, height = cv2.boundingRect(mask)
            cv2.rectangle(mask, (left - 2, top - 3), (left + width + 2, top + height + 2), 1)


@kernel
def _spans(materials: Image) -> Integers:
    """Each frame's first row with the figure in it, and the row past its last."""
    spans = np.zeros((len(materials), 2), np.int64)
    for frame in range(len(materials)):
        for row in range(materials.shape[1]):
            total = 0
            for column in range(materials.shape[2]):
                total += materials[frame, row, column]
            if total:
                spans[frame, 0], spans[frame, 1] = spans[frame, 0] if spans[frame, 1] else row, row + 1
    return spans


@kernel
def _subtracted(
    materials: Image, spans: Integers, places: Integers, scene: Floats, tones: Floats, closeness: Floats, shadow: Floats
) -> Image:
    """`shadow`: whether on a wall, its slant or offset, its squashing or top, its reach, and how patchy it is."""
    masks, wrap = np.zeros_like(materials), _TEXTURE_PX - 1
    on_wall, slant, squash, reach, patchiness = shadow
    for frame in range(len(masks)):
        top, bottom = spans[frame]
        height, columns = bottom - top, masks.shape[2]
        for row in range(top, bottom):
            behind, line, mask = scene[(row + places[frame, 1]) & wrap], materials[frame, row], masks[frame, row]
            for column in range(columns):
                material = line[column]
                if material:
                    contrast = abs(behind[(column + places[frame, 0]) & wrap] - tones[material])
                    mask[column] = 255 * (contrast >= closeness[material])
            above = bottom - 1 - row
            if reach and above < (1.5 * squash if on_wall else reach) * height:
                source = row if on_wall else max(int(bottom - 1 - above / squash), 0)
                shift = int(slant * (height if on_wall else above / squash / 2))
                for column in range(max(shift, 0), min(columns + shift, columns)):
                    dark = behind[(column + places[frame, 0] + 99) & wrap] > patchiness - 0.5
                    if dark and materials[frame, source, column - shift]:
                        mask[column] = 255
    return masks


@kernel
def _threshold(tall: Image, ripples: Floats, first_row: int, first_column: int, level: float, roughness: float) -> None:
    columns = min(tall.shape[1], ripples.shape[1])
    first_column %= ripples.shape[1] - columns + 1
    for row in range(len(tall)):
        line, ripple = tall[row], ripples[(row + first_row) % len(ripples), first_column:]
        for column in range(columns):
            line[column] = np.float32(line[column]) > np.float32(level) + np.float32(roughness) * ripple[column]
        line[columns:] = 0


@kernel
def _counts(materials: Image, masks: Image, spans: Integers) -> Floats:
    counts = np.zeros((3, _BANDS))
    for frame in range(len(masks)):
        top, bottom = spans[frame]
        for row in range(top, bottom):
            line, mask, body, kept, load = materials[frame, row], masks[frame, row], 0, 0, 0
            for column in range(len(line)):
                body += line[column] > BAG
                kept += (line[column] > BAG) & (mask[column] > 0)
                load += (line[column] == BAG) & (mask[column] > 0)
            band = (row - top) * _BANDS // (bottom - top)
            counts[0, band] += body
            counts[1, band] += kept
            counts[2, band] += load
    return counts
