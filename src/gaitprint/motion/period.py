"""The rhythm of a walk."""

from dataclasses import dataclass

import numpy as np

from gaitprint.core.arrays import Flags
from gaitprint.core.errors import InputError
from gaitprint.core.walk import Walk
from gaitprint.motion.memo import PassMemo
from gaitprint.motion.step_search import FEWEST_FRAMES_A_STEP, MOST_STEPS, fit_steps

_FEWEST_FRAMES = 6  # A trend and one wave have four unknowns.
_MOST_FRAMES = 320  # Of one part. More are thinned, as the spectra's cost grows with their square.
_FEWEST_STEPS = 1.7  # One gait cycle, less the error in the period of so short a walk.
_LOWEST_FPS = 4.5  # A brisk walk has over two steps a second, and each needs two frames.
# Timestamps are often whole milliseconds, so one interval alone is off by up to 3%. Those within this share are pooled.
_INTERVAL_JITTER = 0.1
# Cadence drifts, so a long walk is measured in parts, and a few parts are enough.
_PART_S, _PART_FRAMES, _MOST_PARTS = 8.0, MOST_STEPS * FEWEST_FRAMES_A_STEP, 9
# Slow steps show in a short part as too few steps, or as no clear rhythm. Parts are then made so many times longer.
_FEWEST_STEPS_A_PART, _PART_GROWTHS = 5, (1, 4, 16)
SAME_RHYTHM = 0.2  # Periods that differ by a larger share are of different things.
_TIMING_ERROR_STEPS = 0.06  # Fitted to the errors of short stretches of real walks.
# The error of a frequency falls with the signal's length to this power (Rife and Boorstyn 1974).
_ERROR_POWER = 1.5


@dataclass(frozen=True)
class Rhythm:
    """The steps of one pass.

    Attributes
    ----------
    period : float
        The time of one step (half a gait cycle), in seconds if the walk is timed, else in frames.
    error : float
        The standard error of the period, as a share of it.
    clear : bool
        False where another rhythm, such as half or twice this one, is nearly as likely to be the step.
    """

    period: float
    error: float
    clear: bool


_rhythms = PassMemo[Rhythm]()


def step_rhythm(walk: Walk) -> Rhythm:
    """Find the likeliest rhythm of a walker's steps, at any pace and from any view.

    Parameters
    ----------
    walk : Walk
        One pass. It may have gaps and uneven frame times.

    Returns
    -------
    Rhythm
        Its period is in the walk's unit of time. Use it only if it is ``clear``.

    Raises
    ------
    InputError
        If nothing moves in a walking rhythm, there is under about one cycle, or there are under 4.5 frames a second.
    """
    facts = (walk.timed, walk.camera_moves, walk.keypoints is None, walk.frame_size)
    return _rhythms.of(walk, facts, lambda: _measure(walk))


def step_period(walk: Walk) -> float:
    """The `period` of `step_rhythm`."""
    return step_rhythm(walk).period


def frame_interval(walk: Walk) -> float:
    """The usual time from one frame to the next, gaps aside."""
    intervals = np.diff(walk.times)
    usual = np.quantile(intervals, 0.5, method="lower")
    return float(intervals[np.abs(intervals - usual) <= _INTERVAL_JITTER * usual].mean())


def require_frames_per_step(walk: Walk, needed: float, purpose: str) -> None:
    """Raise an `InputError` that names the rate, unless each step has `needed` frames."""
    period, interval = step_period(walk), frame_interval(walk)
    if period / interval >= needed:
        return
    have, need = (1 / interval, needed / period) if walk.timed else (period / interval, needed)
    unit = "frames/s" if walk.timed else "frames a step"
    cause = f"{have:.3g} {unit} is too few for {purpose}, which needs {np.ceil(need):.0f} {unit} for this walk"
    raise InputError(walk.origin.name, cause, "use footage at a higher rate, or the default method")


def whole_steps(walk: Walk) -> Flags:
    """Flags the frames of the longest stretch of whole steps, in the middle of the walk."""
    period, interval = step_period(walk), frame_interval(walk)
    span = float(np.ptp(walk.times)) + interval
    length = (span + interval / 2) // period * period
    start = walk.times[0] + max(span - length, 0) / 2 // interval * interval - interval / 2
    return np.asarray((walk.times >= start) & (walk.times < start + length))


def _measure(walk: Walk) -> Rhythm:
    if len(walk) < _FEWEST_FRAMES:
        raise _too_short(walk)
    interval, duration = frame_interval(walk), float(np.ptp(walk.times))
    if walk.timed and 1 / interval < _LOWEST_FPS:
        cause = f"{1 / interval:.3g} frames/s is too few to follow the steps"
        raise InputError(walk.origin.name, cause, "use footage of at least 6 frames/s")
    guesses = []
    for growth in _PART_GROWTHS:
        count = int(np.ceil(duration / growth / (_PART_S if walk.timed else _PART_FRAMES * interval)))
        outcome = _in_parts(walk, max(count, 1))
        if isinstance(outcome, Rhythm) and (count <= 1 or duration / count >= _FEWEST_STEPS_A_PART * outcome.period):
            if outcome.clear:
                return outcome
            guesses.append(outcome)
        if count <= 1:
            break
    outcome = guesses[0] if guesses else outcome
    if isinstance(outcome, InputError):
        raise outcome
    return outcome


def _in_parts(walk: Walk, count: int) -> Rhythm | InputError:
    elapsed = walk.times - walk.times[0]
    part_of = np.minimum(elapsed / elapsed[-1] * count, count - 1).astype(int)
    parts, rhythms, errors = np.unique(part_of), [], []
    for part in parts[:: int(np.ceil(len(parts) / _MOST_PARTS))]:
        try:
            rhythms.append(_of_part(walk if count == 1 else walk.take(part_of == part)))
        except InputError as error:
            errors.append(error)
    if not rhythms:
        return errors[0]
    if len(rhythms) == 1:
        return rhythms[0]
    usable = [rhythm for rhythm in rhythms if rhythm.clear] or rhythms
    periods, period_errors = np.array([(rhythm.period, rhythm.error) for rhythm in usable]).T
    alike = np.abs(np.log(periods / np.quantile(periods, 0.5, method="higher"))) < SAME_RHYTHM
    spread = max(np.log(periods[alike]).std(), np.median(period_errors[alike]))
    clear = usable[0].clear and alike.mean() > 0.5
    return Rhythm(float(np.median(periods[alike])), float(spread / np.sqrt(alike.sum())), bool(clear))


def _of_part(walk: Walk) -> Rhythm:
    if len(walk) < _FEWEST_FRAMES:
        raise _too_short(walk)
    if len(walk) > _MOST_FRAMES:
        walk = walk.take(slice(None, None, len(walk) // _MOST_FRAMES + 1))
    interval = frame_interval(walk)
    fit = fit_steps(walk, interval)
    if not fit.rhythmic:
        cause = "nothing here moves in the rhythm of a walk"
        raise InputError(walk.origin.name, cause, "use footage of someone walking, with their legs in view")
    steps = (float(np.ptp(walk.times)) + interval) * fit.frequency
    if steps < _FEWEST_STEPS:
        raise _too_short(walk)
    error = _TIMING_ERROR_STEPS * np.sqrt(1 / fit.share) / (steps - 1) ** _ERROR_POWER
    return Rhythm(1 / fit.frequency, float(error), fit.clear)


def _too_short(walk: Walk) -> InputError:
    cause = f"the walk is too short: {len(walk)} usable frames hold less than one gait cycle"
    return InputError(walk.origin.name, cause, "use footage with at least two whole steps in view")
