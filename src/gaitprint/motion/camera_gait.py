"""Path, key frames and feet from one calibrated camera (Abdulsattar 5.1.1 and 6.1.2.1)."""

from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np

from gaitprint.core.arrays import Flags, Floats, Integers
from gaitprint.core.errors import InputError
from gaitprint.core.walk import Walk
from gaitprint.features.moments import first_invariant
from gaitprint.features.normalisation import Window, centroids, resample
from gaitprint.motion.gait import Gait
from gaitprint.motion.gait_fit import GaitFit, fit_gait
from gaitprint.motion.period import frame_interval, step_period
from gaitprint.motion.sight_lines import foot_point_m

Detector = Literal["legs", "moment", "width", "height", "aspect"]

_MOST_FRAMES_A_STEP = 20  # More add time but no precision.
_SURE_FOOT_MARGIN = 0.3  # Of `GaitFit.foot_margin`: with less, left and right may be swapped.
_SEEN_WITHIN_STEPS = 0.3  # A mid-stance that lies further from any frame fell in a gap.
_STATURE_QUANTILE = 0.85  # Of the head's heights: near the top of its bob, but below a speck in one frame.
# A gap counts as two steps from 1.7 of the usual one on: a slow step, as from standing, is shorter than that.
_STEP_SLACK = 0.3
# The thesis's detectors. Valleys that lie closer than half a step are ripples on one.
_SIGNAL_SMOOTHING_FRAMES, _VALLEYS_APART_STEPS = 1.5, 0.5

# A walk from standing. Its first steps are watched in a fixed window about the feet.
_WATCHED_STEPS, _FEET_CELLS = 3, (80, 24)
_FEET_WINDOW_HEIGHTS = (0.2, 1, 0.3)  # How far above the soles it starts, its width and its height.
_FEET_MOVED_SHARE = 0.2  # Of their area: when so much has changed, the walk has begun.
# Someone stood if that took so long, and they went at under this share of their top speed meanwhile.
_LEAST_STANDING_STEPS, _STANDING_SPEED_SHARE = 0.3, 0.3
_FIRST_STEP_PERIODS = 1.25  # The first step is slow, so a mid-stance that is found sooner is the same one.

_gaits: WeakKeyDictionary[Walk, dict[str, Gait]] = WeakKeyDictionary()


def camera_gait(walk: Walk, *, detector: Detector = "legs", whole_cycle: bool = True) -> Gait:
    """Find a walker's path on the floor and their mid-stances, from one calibrated camera.

    The floor must be level, but the path may bend and be seen from any side. The hips give the bearing and the lowest
    foot the distance. A plain pair of legs, drawn through the camera at each phase, gives the mid-stances and the
    passing foot, and says how far that foot is from the hips.

    Parameters
    ----------
    walk : Walk
        A pass with a ``camera``. Its ``corrections`` override what is found.
    detector : {"legs", "moment", "width", "height", "aspect"}, default "legs"
        All but the first take mid-stances from the valleys of one signal, as [1]_ does: the first affine moment
        invariant, or the box's width, height or aspect ratio. They are weak from the front and the rear.
    whole_cycle : bool, default True
        If False, two mid-stances will do. There may then be no cycle, and so no stride or period.

    Returns
    -------
    object
        It has ``floor_m`` and ``heading_rad`` for each frame, ``mid_stance_times`` and ``left_foot_passes``, and
        ``stature_m`` and ``stride_m``.

    Raises
    ------
    InputError
        If there is no calibration, it gives the walker no human size, the feet are hidden, or the walk holds no whole
        cycle.

    References
    ----------
    .. [1] Fatimah Abdulsattar, *Identification by a Hybrid 3D/2D Gait Recognition Algorithm*, PhD thesis, University of
       Southampton, 2016, section 5.1.1 and figure 5.3.
    """
    known = _gaits.setdefault(walk, {})
    if detector not in known:
        known[detector] = _measure(walk, detector)
    gait = known[detector]
    if len(gait.mid_stance_times) < 2 or (whole_cycle and not len(gait.cycles)):
        seen, needed = len(gait.mid_stance_times), "three evenly spaced" if whole_cycle else "two"
        cause = f"there is no whole gait cycle: it takes {needed} mid-stances, and this walk shows {seen}"
        raise InputError(walk.origin.name, cause, "use footage with at least three steps of the whole body in view")
    return gait


def cycle_signals(walk: Walk) -> dict[str, Floats]:
    """The signals of the thesis's fig. 5.3, by detector, smoothed over a frame and a half."""
    from scipy.ndimage import gaussian_filter1d

    width, height = (walk.silhouettes.boxes[:, 2:] - walk.silhouettes.boxes[:, :2]).T.astype(float)
    signals = {"moment": first_invariant(walk.silhouettes), "width": width, "height": height, "aspect": width / height}
    return {name: gaussian_filter1d(signal, _SIGNAL_SMOOTHING_FRAMES) for name, signal in signals.items()}


def _measure(walk: Walk, detector: Detector) -> Gait:
    if walk.camera is None:
        raise InputError(walk.origin.name, "the camera's calibration is needed", "give it with --camera FILE[:NAME]")
    given = _corrected_times(walk)
    period = float(np.median(np.diff(given))) if len(given) > 1 else step_period(walk)
    sparse = walk.take(slice(None, None, max(1, round(period / frame_interval(walk) / _MOST_FRAMES_A_STEP))))
    fit = fit_gait(sparse, walk.camera, period)
    if len(given):
        mid_stances = given
    elif detector == "legs":
        halves = np.arange(np.floor(2 * fit.phases[0]) + 1, 2 * fit.phases[-1]) / 2
        mid_stances = _with_first_step(sparse, fit, np.interp(halves, fit.phases, sparse.times), fit.step_period)
    else:
        mid_stances = _valleys(walk, detector, period)
    steps = _steps_taken(given) if len(given) > 1 else np.arange(len(mid_stances))
    left_passes, feet_known = _passing_feet(walk, fit, np.interp(mid_stances, sparse.times, fit.phases), steps)
    key_frames = np.interp(mid_stances, walk.times, np.arange(len(walk))).round().astype(int)
    seen = np.abs(mid_stances - walk.times[key_frames]) < max(_SEEN_WITHIN_STEPS * period, frame_interval(walk))
    return Gait(
        walk.times,
        np.column_stack([np.interp(walk.times, sparse.times, axis) for axis in fit.trajectory.floor_m.T]),
        np.interp(walk.times, sparse.times, fit.trajectory.heading_rad),
        mid_stances[seen],
        left_passes[seen],
        np.reshape([foot_point_m(walk.silhouettes, frame, walk.camera) for frame in key_frames[seen]], (-1, 2)),
        float(np.quantile(fit.trajectory.head_heights_m, _STATURE_QUANTILE)),
        feet_known,
    )


def _corrected_times(walk: Walk) -> Floats:
    given = np.array([time for time in walk.corrections.mid_stance_times if walk.times[0] <= time <= walk.times[-1]])
    if walk.corrections.mid_stance_times and not len(given):
        span = f"{walk.times[0]:.4g} to {walk.times[-1]:.4g} {'s' if walk.timed else '(frame numbers)'}"
        cause = f"none of the corrected mid-stances lies in this pass, which lasts from {span}"
        raise InputError(walk.origin.name, cause, "give times from the start of the footage, and the pass with --track")
    return given


def _steps_taken(mid_stances: Floats) -> Integers:
    """The steps from the first mid-stance to each, so that one which was left out doesn't swap the later feet."""
    gaps = np.diff(mid_stances)
    steps = np.floor(gaps / np.quantile(gaps, 0.5, method="lower") + _STEP_SLACK).clip(1)
    return np.append(0, np.cumsum(steps)).astype(int)


def _passing_feet(walk: Walk, fit: GaitFit, key_phases: Floats, steps: Integers) -> tuple[Flags, bool]:
    """Whether the left foot passes at each mid-stance, and whether that is sure. The feet take turns, so all vote."""
    told = walk.corrections.left_foot_passes_first
    votes = np.cos(np.pi * (2 * key_phases - steps)).sum()
    sure = told is not None or bool(fit.foot_margin > _SURE_FOOT_MARGIN and abs(votes) > len(steps) / 2)
    return (steps % 2 == 0) == (votes > 0 if told is None else told), sure


def _with_first_step(walk: Walk, fit: GaitFit, mid_stances: Floats, period: float) -> Floats:
    """The mid-stances of a walk from standing, whose first is when a foot starts to move; others are unchanged."""
    _, top, _, bottom = walk.silhouettes.boxes[0]
    early = walk.silhouettes.take(walk.times < walk.times[0] + _WATCHED_STEPS * period)
    above, width, height = np.outer(_FEET_WINDOW_HEIGHTS, np.full(len(early), bottom - top))
    centre = np.full(len(early), centroids(early)[0, 0])
    feet = resample(early, Window(centre, bottom - above, width, height, np.zeros(len(early))), _FEET_CELLS)
    onset = int(np.argmax(np.abs(feet - feet[0]).sum(axis=(1, 2)) > _FEET_MOVED_SHARE * feet[0].sum()))
    steps = fit.trajectory.step
    waited = walk.times[onset] - walk.times[0] >= _LEAST_STANDING_STEPS * period
    if not waited or steps[: onset + 1].mean() > _STANDING_SPEED_SHARE * steps.max():
        return mid_stances
    later = mid_stances > walk.times[onset] + _FIRST_STEP_PERIODS * period
    return np.append(walk.times[onset - 1 : onset + 1].mean(), mid_stances[later])


def _valleys(walk: Walk, detector: Detector, period: float) -> Floats:
    from scipy.signal import find_peaks

    least_frames = max(1, _VALLEYS_APART_STEPS * period / frame_interval(walk))
    return np.asarray(walk.times[find_peaks(-cycle_signals(walk)[detector], distance=least_frames)[0]])
