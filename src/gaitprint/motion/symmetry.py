"""How alike the left and right steps are, from the opening of the legs as it is seen from the side.

Like steps repeat once a step, and whatever repeats only once a stride tells them apart. A limp does that in the same
way in every stride, and a fault in the masks doesn't, so each stride is measured by itself.
"""

import math
from dataclasses import replace

import numpy as np

from gaitprint.core.arrays import Array, Floats
from gaitprint.motion.harmonics import harmonics, locked_steps
from gaitprint.motion.measurement import Measurement

_FEWEST_STEPS = 2.8  # Nearly three, so that strides begun on either foot are seen.
_FEWEST_FRAMES_A_STEP = 4.5  # The fit has the step's second harmonic, which needs over four.
# A stride is fitted so often, if its frames cover so much of its two steps.
_HOP_STEPS, _LEAST_SEEN_STEPS, _FEWEST_STRIDES = 0.25, 1.7, 3
_CLEAN_MISFIT = 0.07  # Of a stride's fit in clean masks, as a share of the step's amplitude.
# The line through the strides' unevenness has least absolute residuals, of which smaller ones than this count alike.
_LEAST_RESIDUAL, _REFITS = 0.05, 6
_DRIFT_RIDGE = 0.3  # In squared steps. It keeps a few strides from passing their faults off as drift.
_WALK_TO_WALK = 0.035  # The standard deviation between the walks of one person.
# The feet tread side by side, so from any other angle one step looks longer than the other.
_ERROR_A_DEGREE = 0.009
# Symmetries: one that will be read as a limp, one that ordinary walks reach, and a margin that can't separate them.
_UNEVEN, _ORDINARY, _WIDEST_MARGIN = 0.8, 0.9, 0.2


def step_symmetry(steps: Floats, opening: Floats, turn_deg: float) -> Measurement | str:
    """1 minus the `opening` that repeats once a stride, over that which repeats once a step.

    `steps` is each frame's time in steps, and `turn_deg` how far the view may be from square to the path.
    """
    interval = float(np.median(np.diff(steps)))
    if interval > 1 / _FEWEST_FRAMES_A_STEP:
        return f"it needs {_FEWEST_FRAMES_A_STEP} frames a step"
    strides = _strides(locked_steps(steps, opening), opening, interval)
    if np.ptp(steps) + interval < _FEWEST_STEPS or len(strides) < _FEWEST_STRIDES:
        return "it needs three steps in a row"
    middles, misfits = strides[:, [0, 2]].real.T
    weights = 1 / (misfits**2 + _CLEAN_MISFIT**2)
    unevenness, scatter = _unevenness_at_middle(middles - steps.mean(), strides[:, 1], weights)
    independent = 0.5 + weights.sum() / weights.max() * _HOP_STEPS / 2
    noise = math.hypot(scatter, np.average(misfits, weights=weights) / 2) / math.sqrt(2 * independent)
    # Noise alone makes steps look uneven, as it adds to both parts of a complex number.
    value = max(1 - math.sqrt(max(unevenness**2 - 2 * noise**2, 0)), 0)
    return Measurement(value, noise, math.hypot(_WALK_TO_WALK, _ERROR_A_DEGREE * turn_deg))


def corroborated(symmetry: Measurement | str, second: Measurement | str) -> Measurement | str:
    """`symmetry`, made less certain by as much as a `second` and noisier look finds the steps more even."""
    if isinstance(symmetry, str) or isinstance(second, str):
        return symmetry
    return replace(symmetry, noise=math.hypot(symmetry.noise, max(second.value - symmetry.value, 0) / 2))


def if_conclusive(symmetry: Measurement) -> Measurement | str:
    """A low symmetry will be read as a limp, so it is given only if an ordinary walk can't have caused it."""
    if symmetry.margin <= _WIDEST_MARGIN and (symmetry.value > _UNEVEN or symmetry.value + symmetry.margin < _ORDINARY):
        return symmetry
    if symmetry.noise > symmetry.bias:
        return "the legs' outline varies too much from stride to stride to tell a limp from faults in the masks"
    return "the view is not known to be square to the path, and from an angle even steps look like a limp"


def _strides(steps: Floats, opening: Floats, interval: float) -> Array:
    """For each stride: its middle, its complex unevenness, and what its fit leaves; both over the steps' amplitude."""
    found = []
    for start in np.arange(steps[0], steps[-1] + interval - 2, _HOP_STEPS):
        inside = np.abs(steps - start - 1) < 1 + interval / 2
        if inside.sum() * interval >= _LEAST_SEEN_STEPS:
            amounts = harmonics(steps[inside], opening[inside, None], 2, 4)[:, 0]
            fitted = (np.exp(1j * np.pi * np.outer(steps[inside], range(5))) @ amounts).real
            step = abs(amounts[2]) + 1e-9
            found.append((start + 1, amounts[1] / step, np.std(opening[inside] - fitted) / step))
    return np.array(found)


def _unevenness_at_middle(times: Floats, unevenness: Array, weights: Floats) -> tuple[float, float]:
    """The size of the unevenness at time 0, and its scatter. It drifts as the walker passes the camera."""
    design, robust_weights = np.column_stack([np.ones(len(times)), times]), weights / weights.sum()
    for _ in range(_REFITS):
        weighted = design.T * robust_weights
        line = np.linalg.solve(weighted @ design + np.diag([0, _DRIFT_RIDGE]), weighted @ unevenness)
        misses = np.abs(unevenness - design @ line)
        robust_weights = weights / np.maximum(misses, _LEAST_RESIDUAL)
        robust_weights /= robust_weights.sum()
    return float(abs(line[0])), math.sqrt(np.average(misses**2, weights=weights))
