"""Each pixel's evidence that a body covers the background there, rather than a shadow or nothing."""

from typing import NamedTuple

import cv2
import numpy as np

from gaitprint.core.arrays import Image, Integers
from gaitprint.core.kernel import kernel

UNIT = 1024
"""Evidence is counted in what it costs to cut between two pixels with no edge between them: this many integer steps."""

# Single precision throughout puts twice the pixels in each vector instruction.
_Real = np.float32
_ZERO, _ONE, _GREY = _Real(0), _Real(1), _Real(128)


class _Cue(NamedTuple):
    """Evidence of `rate` for each step by which a measure passes `start`, between `least` and `most`."""

    start: _Real
    rate: _Real
    least: _Real
    most: _Real


def _cue(*, start: float = 0, rate: float = 1, least: float = 0, most: float = 1) -> _Cue:
    return _Cue(_Real(start), _Real(rate), _Real(least), _Real(most))


# These were set by eye on KTH's shadows and CDnet's pedestrians. Changes and slopes are in grey levels.
# A change is tolerated up to a floor, a share of the noise, and a share of the background's slope, as edges jitter.
_TOLERANCE, _TOLERATED_NOISE, _TOLERATED_SLOPE = 2, 0.7, _Real(0.12)
# Against a body: a change of less than the tolerance; more faintly, any pixel at all, and more so one in soft shade.
_UNCHANGED, _DOUBT, _DOUBT_IN_SHADE = _Real(0.25), _Real(0.02), _Real(0.14)
# How deep the shade is, by the share of the light that it takes.
_SHADE = _cue(rate=4)
# How sharp a change is, by what soft shading leaves of it. Shadows never brighten, so that counts for more.
_SHARP, _BRIGHTENING, _TOLERATED_STEEPNESS = _cue(rate=0.15), _Real(1.4), _Real(0.6)
# For a body: a sharp change, if the pixel bears it out itself. Smoothing spills a change onto the neighbours.
_ABRUPT = _cue(start=0.5, rate=0.5, most=0.25)
# For a body: less of the light left than a shadow leaves, and than one with a sharp edge does.
_DARK, _DARK_AND_SHARP = _cue(start=0.35, rate=-4, most=0.5), _cue(start=0.55, rate=-4, most=0.5)
# For or against: by how much a dimmed background's slopes miss those seen, beyond the size of those.
_COVERED = _cue(rate=0.04, least=-0.3, most=0.2)
# For a body: a colour that is off by more than a floor, the noise and a share of the background's saturation.
_TINTED, _TOLERATED_TINT, _TOLERATED_SATURATION = _cue(start=1, rate=0.2, most=0.2), 10, _Real(0.15)
# Against a body: the background's texture or colour, seen so many times more strongly than it is missed.
_TEXTURE_KEPT, _TEXTURE_OVER_MISS = _cue(start=1, rate=0.2, most=0.6), _Real(1.5)
_COLOUR_KEPT, _COLOUR_OVER_MISS = _cue(start=4, rate=0.1, most=0.3), _Real(3)
# With less of the light than this share, what looks like the background's texture is chance.
_DEEPEST_TEXTURED_SHADOW = _Real(0.45)
# Added to both brightnesses, so that their ratio stays calm near black.
_BLACK_FLOOR = 4
# A larger difference between rows is an edge, and not noise.
_MOST_NOISE = 4

# Slopes, in grey levels a pixel, are stated for a box of this height.
_REFERENCE_ROWS = 120
# Soft shading follows gentle slopes exactly, and others at a slow pace. Both grow by a share of the depth reached.
_GENTLE_SLOPE, _GENTLE_GROWTH, _PACE, _PACE_GROWTH = 4, 0.12, 2.5, 0.05
# Smoothed changes are held as integers, in this many steps a grey level.
_STEPS = 16


def body_evidence(seen: Image, expected: Image, black: int, evidence: Integers) -> float:
    """Fill in `evidence` (rows, columns) of int16 but for its rim, and return the noise in grey levels.

    Both pictures are (Y, Cb, Cr) stacked.
    """
    fineness = min(1.0, _REFERENCE_ROWS / seen.shape[1])
    change, noise = _smoothed_change(seen[0], expected[0])
    shading = np.asarray(cv2.transpose(_shading(np.asarray(cv2.transpose(change), np.int16), fineness)), np.int16)
    _weigh(seen, expected, change, shading, black, noise, fineness, evidence)
    return noise


@kernel
def _smoothed_change(seen: Image, expected: Image) -> tuple[Integers, float]:
    """The change under a 3x3 binomial filter, in `_STEPS`, and its usual difference between neighbouring rows."""
    rows, columns = seen.shape
    count, row, one = np.uint64(rows * columns), np.uint64(columns), np.uint64(1)
    now, usual = seen.reshape(-1), expected.reshape(-1)
    change, across = np.empty(count, np.int16), np.empty(count, np.int16)
    for at in range(count):
        change[at] = np.int16(now[at]) - np.int16(usual[at])
    for at in range(one, count - one):
        across[at] = change[at - one] + 2 * change[at] + change[at + one]
    for at in range(0, rows * columns, columns):
        across[at] = 2 * (change[at] + change[at + 1])
        across[at + columns - 1] = 2 * (change[at + columns - 1] + change[at + columns - 2])
    for at in range(row, count - row):
        change[at] = across[at - row] + 2 * across[at] + across[at + row]
    for at in range(row):
        change[at] = 2 * (across[at] + across[at + row])
        change[count - row + at] = 2 * (across[count - row + at] + across[count - row - row + at])
    total = 0
    for at in range(count - row):
        total += min(abs(change[at + row] - change[at]), _MOST_NOISE * _STEPS)
    return change.reshape(rows, columns), total / (_STEPS * (count - row))


@kernel
def _shading(change: Integers, fineness: float) -> Integers:
    """As much of `change` (columns, rows) as can be reached from the sides without climbing a steep slope."""
    (count, rows), wanted = change.shape, change.reshape(-1)
    shading, reached, size = wanted.copy(), wanted[:rows].astype(np.float32), np.uint64(rows)
    gentle, gentle_growth = _Real(_STEPS * _GENTLE_SLOPE * fineness**0.5), _Real(_GENTLE_GROWTH * fineness**0.5)
    pace, pace_growth = _Real(_STEPS * _PACE * fineness**0.5), _Real(_PACE_GROWTH * fineness)
    for step in range(1, 2 * count - 1):
        column, before = (step, step - 1) if step < count else (2 * count - 2 - step, 2 * count - 1 - step)
        here, last = np.uint64(column) * size, np.uint64(before) * size
        for at in range(size):
            depth, slope = abs(reached[at]), abs(_Real(wanted[here + at]) - _Real(wanted[last + at]))
            climb = max(pace + pace_growth * depth, slope if slope < gentle + gentle_growth * depth else _ZERO)
            lowest, highest = min(reached[at], _ZERO) - climb, max(reached[at], _ZERO) + climb
            reached[at] = min(max(_Real(shading[here + at]), lowest), highest)
            shading[here + at] = np.int32(reached[at])
    return shading.reshape(count, rows)


@kernel
def _weigh(
    seen: Image,
    expected: Image,
    changes: Integers,
    shadings: Integers,
    black: int,
    noise: float,
    fineness: float,
    evidence: Integers,
) -> None:
    now, usual, weights = seen.reshape(3, -1), expected.reshape(3, -1), evidence.reshape(-1)
    row, one, changed, shaded = np.uint64(seen.shape[2]), np.uint64(1), changes.reshape(-1), shadings.reshape(-1)
    lift, level, fine = _Real(_BLACK_FLOOR - black), _Real(1 / _STEPS), _Real(fineness)
    least_tolerance, least_tint = _Real(_TOLERANCE + _TOLERATED_NOISE * noise), _Real(_TOLERATED_TINT + noise)
    for at in range(row, np.uint64(len(weights)) - row):
        light, usual_light = max(_Real(now[0, at]) + lift, _ONE), max(_Real(usual[0, at]) + lift, _ONE)
        right = _Real(now[0, at + one]) - _Real(now[0, at - one])
        down = _Real(now[0, at + row]) - _Real(now[0, at - row])
        usual_right = _Real(usual[0, at + one]) - _Real(usual[0, at - one])
        usual_down = _Real(usual[0, at + row]) - _Real(usual[0, at - row])
        change, shading, scale = level * _Real(changed[at]), level * _Real(shaded[at]), _ONE / usual_light
        ratio, tolerance = light * scale, least_tolerance + _TOLERATED_SLOPE * (abs(usual_right) + abs(usual_down))
        surplus = abs(change) / tolerance - _ONE

        steepness = abs(change - shading) * (_BRIGHTENING if change > _ZERO else _ONE)
        sharp = _by(_SHARP, steepness - _TOLERATED_STEEPNESS * tolerance)
        shade = _by(_SHADE, -shading * scale) * (_ONE - sharp)
        unchanged = min(_UNCHANGED * surplus, -(_DOUBT + _DOUBT_IN_SHADE * shade) * fine)
        abrupt = sharp * _by(_ABRUPT, abs(light - usual_light) / (abs(change) + _ONE))
        dark = _by(_DARK, ratio) + sharp * _by(_DARK_AND_SHARP, ratio)

        texture, missed = abs(right) + abs(down), abs(right - ratio * usual_right) + abs(down - ratio * usual_down)
        texture_kept = _by(_TEXTURE_KEPT, texture - _TEXTURE_OVER_MISS * missed)
        textured = _by(_COVERED, missed - texture) - (
            texture_kept if (ratio > _DEEPEST_TEXTURED_SHADOW) & (ratio < _ONE) else _ZERO
        )

        blue, red, dimming = _Real(now[1, at]) - _GREY, _Real(now[2, at]) - _GREY, min(ratio, _ONE)
        usual_blue, usual_red = _Real(usual[1, at]) - _GREY, _Real(usual[2, at]) - _GREY
        off_dimmed = abs(blue - dimming * usual_blue) + abs(red - dimming * usual_red)
        off_colour = min(off_dimmed, abs(blue - usual_blue) + abs(red - usual_red))
        tinted = _by(_TINTED, off_colour / (least_tint + _TOLERATED_SATURATION * (abs(usual_blue) + abs(usual_red))))
        colour_kept = _by(_COLOUR_KEPT, abs(blue) + abs(red) - _COLOUR_OVER_MISS * off_dimmed)

        sure = min(max(surplus, _ZERO), _ONE)
        weights[at] = np.int32(_Real(UNIT) * (unchanged + abrupt + tinted + sure * (dark + textured - colour_kept)))


@kernel
def _by(cue: _Cue, measure: _Real) -> _Real:
    return min(max(cue.rate * (measure - cue.start), cue.least), cue.most)
