"""Every frame of a walk at one place and size, with its phase in the step."""

from dataclasses import dataclass

import numpy as np

from gaitprint.core.arrays import Floats
from gaitprint.core.walk import Walk
from gaitprint.features.normalisation import Window, resample
from gaitprint.motion.box_smoothing import smooth_boxes
from gaitprint.motion.direction import walking_direction
from gaitprint.motion.harmonics import locked_steps, wave_fitter, waves
from gaitprint.motion.period import frame_interval, step_period

ROWS, COLUMNS = 64, 48
_STEP_HARMONICS = 2
# More frames add time but no precision. A longer walk is thinned first, and then cut.
_MOST_FRAMES, _ENOUGH_FRAMES_A_STEP = 400, 15
# The working canvas. Places are in heights of the walker: x forwards from the body, y down from the head's top.
_CELLS, _CELLS_ABOVE = 64, 8
_X, _Y = (np.arange(64) - 31.5) / _CELLS, (np.arange(80) + 0.5 - _CELLS_ABOVE) / _CELLS
_HEAD, _KNEES, _SHINS = (0, 0.13), (0.6, 0.85), (0.7, 0.95)
# Down the body: its breadth from the front over its sweep from the side. Shoulders are broad, and legs swing far.
_DEPTHS, _BREADTH_RATIOS = (0.1, 0.2, 0.45, 0.55, 0.7, 0.95), (0.9, 1.6, 1.6, 1.2, 0.7, 0.4)
_MOST_OBLIQUE = np.radians(60)  # From further round, too little of the side shows to be restored.
# The head bobs by about a hundredth of the height. Far more is a fault in the mask.
_MOST_DIP = 0.02
# The crown and the soles are where the body has half the width that it has between these depths. A picture shows this
# share of the body's height beyond each.
_UNDER_CROWN, _OVER_SOLES, _PICTURE_MARGIN = (0.02, 0.1), (0.8, 0.95), 0.02
# A frame keeps its weight up to so many times a clean frame's squared misfit, and then loses it by this power. The
# quantile is a clean frame's even if half are spoilt, and no mask fits better than to one cell.
_CLEAN_QUANTILE, _CLEAN_MISFITS, _WEIGHT_POWER, _LEAST_MISFIT = 0.4, 1.5, 3, 1.0


@dataclass(frozen=True, eq=False)
class RegisteredFrames:
    """`cells` (frames, rows, columns) show a walker who faces right, with room to spare all round.

    `steps` is each frame's phase, a whole number where the feet are furthest apart. `weights` are up to 1.
    `obliquity` is the angle in radians between the view and a side view.
    """

    times: Floats
    cells: Floats
    steps: Floats
    weights: Floats
    obliquity: float

    def sources(self, *, upright: bool = True, side_on: bool = False) -> tuple[Floats, Floats]:
        """The canvas's column and row for each cell of a picture (ROWS, COLUMNS) that the walker fills.

        `upright` puts the head above the knees, and `side_on` undoes an oblique view.
        """
        mean = np.tensordot(wave_fitter(waves(self.steps, _STEP_HARMONICS), self.weights)[0], self.cells, 1).clip(0)
        return _sources(mean, upright=upright, obliquity=self.obliquity if side_on else 0)


def register_frames(walk: Walk, *, weighted: bool = True, period: float | None = None) -> RegisteredFrames:
    """Up to 400 frames from the middle of the walk. `weighted` gives odd frames less weight.

    The step's `period` is measured unless it is given, which raises `InputError` for a walk that shows none.
    """
    period, direction = period or step_period(walk), walking_direction(walk)
    if len(walk) > _MOST_FRAMES:
        stride = max(int(period / frame_interval(walk) / _ENOUGH_FRAMES_A_STEP), 1)
        first = max(len(walk) - _MOST_FRAMES * stride, 0) // 2
        walk = walk.take(slice(first, first + _MOST_FRAMES * stride, stride))
    clock = (walk.times - walk.times[0]) / period
    smoothed = smooth_boxes(walk, clock)
    height = smoothed.height
    top = smoothed.top - height * (_CELLS_ABOVE / _CELLS)
    window = Window(smoothed.column, top, direction * height, len(_Y) / _CELLS * height, np.zeros_like(height))
    cells = resample(walk.silhouettes, window, (len(_X), len(_Y)))
    dip = np.clip((walk.silhouettes.boxes[:, 1] - smoothed.top) / height, -_MOST_DIP, _MOST_DIP)
    steps, weights = _phases_and_weights(cells, dip, clock, rounds=2 if weighted else 0)
    return RegisteredFrames(walk.times, cells, steps, weights, smoothed.obliquity)


def _phases_and_weights(registered: Floats, dip: Floats, clock: Floats, *, rounds: int) -> tuple[Floats, Floats]:
    """Frames that the average step explains badly, such as those with a passer-by or a shadow, lose weight."""
    shins = registered[:, _within(_SHINS)].sum(axis=1)
    shins /= shins.sum(axis=1, keepdims=True) + 1e-6
    # From the front the legs barely part, but the head still dips as they do.
    spread = np.sqrt(np.maximum(shins @ _X**2 - (shins @ _X) ** 2, 0)) + dip
    cells, weights = registered.reshape(len(clock), -1), np.ones(len(clock))
    for _ in range(rounds):
        design = waves(locked_steps(clock, spread, weights), _STEP_HARMONICS)
        misses = cells - design @ (wave_fitter(design, weights) @ cells)
        misfit = np.einsum("ij,ij->i", misses, misses) + _LEAST_MISFIT
        weights = np.minimum(1, _CLEAN_MISFITS * np.quantile(misfit, _CLEAN_QUANTILE) / misfit) ** _WEIGHT_POWER
    return locked_steps(clock, spread, weights), weights


def _sources(mean: Floats, *, upright: bool, obliquity: float) -> tuple[Floats, Floats]:
    top, bottom = _end(mean.sum(axis=1), _Y, _UNDER_CROWN), _end(mean.sum(axis=1)[::-1], _Y[::-1], _OVER_SOLES)
    depths = (np.arange(ROWS) + 0.5) / ROWS * (1 + 2 * _PICTURE_MARGIN) - _PICTURE_MARGIN
    y = top + depths * (bottom - top)
    # No bag or coat reaches the head or the knees. The line through both also takes out a camera's roll.
    head, knees = (_middle(mean, part) if upright else 0 for part in (_HEAD, _KNEES))
    axis = head + (knees - head) * (y - np.mean(_HEAD)) / (np.mean(_KNEES) - np.mean(_HEAD))
    angle = min(obliquity, _MOST_OBLIQUE)
    widening = np.hypot(np.cos(angle), np.interp(depths, _DEPTHS, _BREADTH_RATIOS) * np.sin(angle))
    x = axis[:, None] + np.outer(widening, np.arange(COLUMNS) - COLUMNS / 2 + 0.5) / _CELLS
    rows = np.broadcast_to((y[:, None] - _Y[0]) * _CELLS, x.shape)
    return ((x - _X[0]) * _CELLS).astype(np.float32), np.ascontiguousarray(rows, np.float32)


def _within(part: tuple[float, float]) -> slice:
    return slice(*np.searchsorted(_Y, part))


def _middle(mean: Floats, part: tuple[float, float]) -> float:
    profile = mean[_within(part)].sum(axis=0)
    return float(profile @ _X / (profile.sum() + 1e-6))


def _end(widths: Floats, places: Floats, inside: tuple[float, float]) -> float:
    """The first place at which the body has half the width that it has just `inside`."""
    half = widths[(places > inside[0]) & (places < inside[1])].mean() / 2
    first = max(int(np.argmax(widths >= half)), 1)
    return float(np.interp(half, np.sort(widths[first - 1 : first + 1]), places[first - 1 : first + 1]))
