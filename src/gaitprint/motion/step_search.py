"""Finding the step's frequency in a stretch of a walk, among all that its frames can show.

A walk also repeats once a stride and twice a step, so the search is mostly a choice between octaves. The clock has
little say in it, as the walker may be slow or the frame rate wrong: the legs, the head and the travel decide.
"""

from dataclasses import dataclass

import numpy as np

from gaitprint.core.arrays import Floats
from gaitprint.core.walk import Walk
from gaitprint.features.normalisation import normalise
from gaitprint.motion.leg_keypoints import leading_leg
from gaitprint.motion.spectrum import Spectrum
from gaitprint.motion.travel import places_heights, velocity_heights

# The frequencies that are tried.
FEWEST_FRAMES_A_STEP = 2.15  # Just above the sampling limit of two.
MOST_STEPS = 80  # In one stretch, which bounds the search.
_FEWEST_STEPS_TRIED = 2 / 3  # Under one cycle, so that a walk which is too short is seen to be.
_TRIALS_A_STEP = 6  # A spectral peak is about one step of the stretch wide.
_SIZE, _SHINS = (24, 24), slice(-7, None)  # Of the pictures, in cells, and their rows below the knees.

# The support for each as the step's. It is a product of factors for the outline, pace, travel, legs and head.
# Drift and the stride are stronger than the step in oblique views, so slow rhythms count for less, by this power.
_FREQUENCY_POWER = 1.6
_LEAST_SWAY = 0.03  # As a share of the outline's change: side views show none, and must not be ruled out for it.
_USUAL_STEP_S, _USUAL_STEP_LOG_SPREAD = 0.55, 0.25  # 109 steps a minute, and 85 to 140 within one spread.
# A step's length in heights. Longer ones soon become impossible, while the frail and the slow take shorter ones.
_USUAL_STEP_HEIGHTS, _LOG_SPREADS = (0.35, 0.45), (0.35, 0.22)
_LENSES_FRAMES = (0.65, 2.0)  # Focal lengths between which travel towards the camera is judged.
_LEAST_TRAVEL_HEIGHTS = 0.3  # Tight crops and treadmills wander by less.
_WIDE_OPENING_HEIGHTS = 0.03  # Root mean square. Side views have 0.03 to 0.05, and frontal ones under 0.015.
_LEGS_WEIGHT = 0.9  # Under 1, so that even perfectly regular legs leave other rhythms a tenth of their support.
_LARGEST_BOB_HEIGHTS = 0.025  # Root mean square. A top that moves by more is specks, or a head that comes and goes.
_BOB_FLOOR, _BOB_POWER = 0.5, 1.5  # A head that bobs at just this rhythm gives five times the support of none.
_MOST_TREND_DEGREE = 7  # Of the polynomial that takes the path out of the head's height.

# Whether the best is clear.
_CLEAR_SUPPORT_RATIO = 2.0  # Of the best frequency's support over that of any other rhythm.
_OTHER_RHYTHM = 1.57  # A ratio of frequencies that is beyond the peak's own width, and short of an octave.
_FAIRLY_USUAL = 1.1  # Of `_usual_pace`: 64 to 186 steps a minute.
_LEAST_SECOND_SIGN = 0.15  # The shares of the head's bob and of the legs, together, that confirm any other pace.

# Refining it. Multiples of the step's frequency are in the order in which they are added as the frames allow.
_ALL_MULTIPLES, _FRAMES_A_MULTIPLE = (1, 2, 0.5, 3, 1.5), 4
_STEPS_FOR_ALL_MULTIPLES = 3.5  # With under two strides, all of them together would fit any period.
_UNEVEN_STEPS_GAIN = 1.5  # In a shorter walk the stride is fitted if it explains so many times more than the step.
_STEPS_FOR_BOB = 2.5  # In fewer, the head's bob can't be told from its trend.
# As shares of the variance: what even the right frequency leaves unexplained, in the outline and in the other
# signals, so that no perfect fit decides alone.
_SHAPE_NOISE, _SIGNAL_NOISE = 0.001, 0.02
_FINE_TRIALS = 25

# Whether there is a rhythm at all. Two waves of noise explain 4 / (frames - 2) of the variance.
_TIMES_CHANCE, _ENOUGH_SHARE = 1.3, 0.2  # The second spares very short walks, in which chance is high.
_LEAST_MOTION = 0.02  # Root mean square, in coverage of a cell. Frontal walks have 0.04 and more, side views 0.1.


@dataclass(frozen=True)
class StepFit:
    """`share` is how much of the outline's change repeats with the step and the stride.

    It is `rhythmic` if that is more than chance gives, and `clear` if no other rhythm is nearly as likely a step.
    """

    frequency: float
    share: float
    rhythmic: bool
    clear: bool


def fit_steps(walk: Walk, interval: float) -> StepFit:
    """The steps of a stretch with up to `MOST_STEPS` steps, whose frames are usually `interval` apart."""
    span = float(np.ptp(walk.times)) + interval
    most_steps = min(span / interval / FEWEST_FRAMES_A_STEP, MOST_STEPS)
    frequencies = np.arange(_FEWEST_STEPS_TRIED, most_steps, 1 / _TRIALS_A_STEP) / span
    pictures = normalise(walk.silhouettes, size=_SIZE)[:, _SIZE[1] // 3 :]
    rough, clear = _rough_frequency(walk, pictures, frequencies, span)
    shape = Spectrum(walk.times, pictures, 1)
    frequency = _refined_frequency(walk, shape, rough, span)
    share = float(shape.share(np.array([frequency]), (0.5, 1))[0])
    least_share = min(_TIMES_CHANCE * 4 / (len(walk) - 2), _ENOUGH_SHARE)
    rhythmic = share >= least_share and share * shape.total / pictures.size >= _LEAST_MOTION**2
    return StepFit(frequency, share, rhythmic, clear)


def leg_opening(shins: Floats) -> Floats:
    """The deviation of the covered columns in pictures (frames, rows, columns) of the lower legs, in picture widths."""
    columns, legs = np.arange(shins.shape[2]) / shins.shape[2], shins.sum(axis=1, dtype=float)
    legs /= np.maximum(legs.sum(axis=1, keepdims=True), 1e-9)
    return np.asarray(np.sqrt(np.maximum(legs @ columns**2 - (legs @ columns) ** 2, 0)))


def _rough_frequency(walk: Walk, pictures: Floats, frequencies: Floats, span: float) -> tuple[float, bool]:
    """The frequency with the most support as the step's, and whether it is clear."""
    usual = _usual_pace(walk, frequencies)
    support = (frequencies * span) ** _FREQUENCY_POWER * _outline_support(walk, pictures, frequencies) * usual
    across, away = velocity_heights(walk.times, places_heights(walk, max(walk.frame_size)))
    if not walk.camera_moves and np.hypot(across, away) * span >= _LEAST_TRAVEL_HEIGHTS:
        support *= _step_length_support(across, away, frequencies)
    legs = np.maximum(_opening_share(walk, pictures, frequencies), _leading_leg_share(walk, frequencies))
    support *= 1 - _LEGS_WEIGHT * (legs.max() - legs)
    bob = _bob_share(walk, frequencies, round(frequencies[np.argmax(support)] * span))
    support *= (_BOB_FLOOR + bob) ** _BOB_POWER
    best = np.argmax(support)
    others = support[np.abs(np.log(frequencies / frequencies[best])) > np.log(_OTHER_RHYTHM)]
    # The outline alone is not enough to confirm an unusual pace.
    confirmed = not walk.timed or usual[best] > _FAIRLY_USUAL or legs[best] + bob[best] > _LEAST_SECOND_SIGN
    clear = bool(confirmed and support[best] > _CLEAR_SUPPORT_RATIO * others.max(initial=0))
    # In doubt, the best guess is that the walker's pace is a usual one.
    return float(frequencies[best if clear else np.argmax(support * usual**2)]), clear


def _outline_support(walk: Walk, pictures: Floats, frequencies: Floats) -> Floats:
    """How well the outline's change fits a step at each frequency.

    Folding the picture down its middle makes left and right steps alike from the front, as they are from the side.
    What folding takes out, the sway and the lifted leg, then repeats once a stride.
    """
    left, right = pictures[:, :, : _SIZE[0] // 2], pictures[:, :, : _SIZE[0] // 2 - 1 : -1]
    folded, sway = Spectrum(walk.times, left + right, 1), Spectrum(walk.times, left - right, 1)
    swaying = sway.share(frequencies / 2) * sway.total / (folded.total + sway.total)
    shares = folded.share(frequencies)
    # The step and the stride together make most of the motion, which a step's higher harmonics don't.
    with_stride = shares + np.interp(frequencies / 2, frequencies, shares, left=0)
    return np.asarray(shares * np.sqrt(with_stride * (_LEAST_SWAY + swaying)))


def _opening_share(walk: Walk, pictures: Floats, frequencies: Floats) -> Floats:
    """How well the legs' opening repeats at each frequency. A small one may be the stride's, and doesn't count."""
    opening = Spectrum(walk.times, leg_opening(pictures[:, _SHINS]), 1)
    weight = np.clip(2 * np.sqrt(opening.total / len(walk)) / _WIDE_OPENING_HEIGHTS - 1, 0, 1)
    return np.asarray(weight * opening.share(frequencies))


def _leading_leg_share(walk: Walk, frequencies: Floats) -> Floats | float:
    """How well the leading leg alternates at each frequency. From the front only keypoints show it."""
    found = leading_leg(walk)
    return 0.0 if found is None else found[1] * Spectrum(walk.times, found[0], 1).share(frequencies / 2)


def _bob_share(walk: Walk, frequencies: Floats, steps: float) -> Floats:
    """How well the head's height repeats at each frequency. It counts for less if it moves more than a head does."""
    bob = _bob(walk, steps)
    weight = min(len(walk) * (_LARGEST_BOB_HEIGHTS * np.median(walk.silhouettes.heights_px)) ** 2 / bob.total, 1)
    return np.asarray(weight * bob.share(frequencies))


def _usual_pace(walk: Walk, frequencies: Floats) -> Floats:
    """2 at the usual cadence, and 1 far from it."""
    return np.asarray(
        1 + walk.timed * np.exp(-0.5 * (np.log(frequencies * _USUAL_STEP_S) / _USUAL_STEP_LOG_SPREAD) ** 2)
    )


def _step_length_support(across: float, away: float, frequencies: Floats) -> Floats:
    """Up to 1 where a step is a usual share of the height, through some ordinary lens."""
    slowest, fastest = np.hypot(across, away * np.array(_LENSES_FRAMES))
    too_short = np.log(_USUAL_STEP_HEIGHTS[0] * frequencies / fastest).clip(0) / _LOG_SPREADS[0]
    too_long = np.log(slowest / frequencies / _USUAL_STEP_HEIGHTS[1]).clip(0) / _LOG_SPREADS[1]
    return np.asarray(1 / (1 + too_short**2 + too_long**2))


def _bob(walk: Walk, steps: float) -> Spectrum:
    """The spectrum of the head's height, less a trend that is as supple as it can be without following the steps."""
    degree = int(np.clip(min(steps, len(walk) / 4), 1, _MOST_TREND_DEGREE))
    return Spectrum(walk.times, walk.silhouettes.boxes[:, 1], degree)


def _refined_frequency(walk: Walk, shape: Spectrum, rough: float, span: float) -> float:
    """The likeliest frequency near `rough`: the head and the shape each count by how well they fit."""
    steps, at_rough = span * rough, np.array([rough])
    if steps > _STEPS_FOR_ALL_MULTIPLES:
        multiples: tuple[float, ...] = _ALL_MULTIPLES
    else:
        steps_differ = shape.share(at_rough, (1, 0.5))[0] > _UNEVEN_STEPS_GAIN * shape.share(at_rough)[0]
        multiples = (1, 0.5) if steps_differ else (1, 2, 3)
    frequencies = rough + np.linspace(-0.5, 0.5, _FINE_TRIALS) / span
    fitted = multiples[: max(1, (len(walk) - 2) // _FRAMES_A_MULTIPLE)]
    fit = -2 * np.log(1 + _SHAPE_NOISE - shape.share(frequencies, fitted))
    if steps > _STEPS_FOR_BOB or 0.5 in multiples:
        fit -= np.log(1 + _SIGNAL_NOISE - _bob(walk, steps - 1).share(frequencies))
    fit -= np.log(1 + _SIGNAL_NOISE - _leading_leg_share(walk, frequencies))
    best = int(np.clip(np.argmax(fit), 1, len(fit) - 2))
    before, peak, after = fit[best - 1 : best + 2]
    shift = np.clip((after - before) / max(2 * (2 * peak - before - after), 1e-12), -1, 1)
    return float(frequencies[best] + shift * (frequencies[1] - frequencies[0]))
