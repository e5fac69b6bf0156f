"""A walker's trajectory and phase, by fitting a plain pair of legs to one calibrated camera's silhouettes."""

from dataclasses import dataclass

import numpy as np

from gaitprint.core.arrays import Floats
from gaitprint.core.camera import Camera
from gaitprint.core.walk import Walk
from gaitprint.motion.kalman import smooth_path
from gaitprint.motion.legs import USUAL_STEP, LegFit, leg_joints, nearest_on_floor
from gaitprint.motion.phase import follow_phase, scores_along
from gaitprint.motion.sight_lines import SightLines

_PHASES = np.arange(24) / 24  # In cycles: those at which the legs are drawn.
_TOES_M = 0.1  # The nearest foot is about this much nearer than the body, before the legs say by how much.

# The guess at the period may be the stride's, so its half is tried too. Each also counts by how usual a step it
# implies: the weight is in score for a squared stature, and the quantile leaves out starting and stopping.
_PERIOD_FACTORS = (1, 0.5)
_USUAL_STEP_WEIGHT, _SPEED_QUANTILE = 3, 0.75

# The lags of `smooth_path`. The path is stiff until the feet are known, so that it can't bend to suit the wrong one.
_STIFF_PATH_LAG_STEPS, _FINAL_PATH_LAG_STEPS = 0.5, 0.25
_MIDLINE_LAG_STEPS = 0.7  # It takes out the sway, which repeats once a stride.
_BOB_LAG_STEPS = 0.3  # It takes out the head's bob, which repeats once a step.
_PHASE_LAG_STEPS, _LEAN_LAG_STEPS = 0.15, 0.4
_MIDLINE_SHARE = 0.5  # Its velocity is added with this weight, to give a heading where the walker hardly moves.

# The feet's placements that are tried: their gap as a multiple of the usual one, and their shift to the left.
_SPREADS, _LEANS_STATURES = np.array([0.5, 1, 1.5]), np.linspace(-0.09, 0.09, 7)
_LEAN_SHARPNESS = 20  # Leans are averaged, and one that scores 0.05 less counts a third as much.

# Cues to the phase where one leg hides the other. Each runs over about 1, as the legs' own score does.
_FOOT_WEIGHT, _BOB_WEIGHT, _SWAY_WEIGHT = 0.2, 0.15, 0.4
_FOOT_NOISE_M, _USUAL_SWAY_STATURES = 0.1, 0.012
# The head is highest just before a mid-stance, and the body is over the standing foot just after it.
_BOB_EARLY_CYCLES, _SWAY_LATE_CYCLES = 0.04, 0.06


@dataclass(frozen=True, eq=False)
class Trajectory:
    """Where the walker is in each frame. `step` (a step's length) and `sway` (to the camera's left) are in statures."""

    distance_m: Floats
    floor_m: Floats
    heading_rad: Floats
    head_heights_m: Floats
    stature_m: float
    step: Floats
    sway: Floats


@dataclass(frozen=True, eq=False)
class GaitFit:
    """`foot_margin` is how much worse a frame fits, on average, with left and right swapped."""

    trajectory: Trajectory
    phases: Floats
    step_period: float
    foot_margin: float


def fit_gait(walk: Walk, camera: Camera, period: float) -> GaitFit:
    """Fit the phase to a rough trajectory, correct that by the legs, and repeat. `period` guesses a step's time."""
    lines, times = SightLines.of(walk, camera), walk.times
    trajectory = _trajectory(lines, times, lines.foot_distance_m + _TOES_M, period, _STIFF_PATH_LAG_STEPS)
    legs = LegFit(walk.silhouettes, camera, trajectory.floor_m, trajectory.stature_m)
    scores = _phase_scores(legs, lines, trajectory, times, leg_joints(_PHASES, trajectory.step[:, None]), period)
    step = np.quantile(trajectory.step, _SPEED_QUANTILE) / period
    paths = [follow_phase(times, scores, period * factor) for factor in _PERIOD_FACTORS]
    phases, _ = max(
        paths, key=lambda path: path[1] - _USUAL_STEP_WEIGHT * (step * _period(times, path[0]) - USUAL_STEP) ** 2
    )
    trajectory, period = _corrected(lines, trajectory, times, phases, _STIFF_PATH_LAG_STEPS), _period(times, phases)

    legs = LegFit(walk.silhouettes, camera, trajectory.floor_m, trajectory.stature_m)
    spread, lean = _foot_placement(legs, trajectory, times, phases, period)
    joints = leg_joints(_PHASES, trajectory.step[:, None], spread, lean[:, None])
    scores = _phase_scores(legs, lines, trajectory, times, joints, period)
    phases = smooth_path(times, follow_phase(times, scores, period)[0][:, None], _PHASE_LAG_STEPS * period)[0][:, 0]
    margin = float(np.mean(scores_along(scores, phases) - scores_along(scores, phases + 0.5)))
    trajectory = _corrected(lines, trajectory, times, phases, _FINAL_PATH_LAG_STEPS)
    return GaitFit(trajectory, np.maximum.accumulate(phases), _period(times, phases), margin)


def _period(times: Floats, phases: Floats) -> float:
    return float(np.ptp(times)) / max(2 * float(np.ptp(phases)), 1)


def _corrected(
    lines: SightLines, trajectory: Trajectory, times: Floats, phases: Floats, lag_steps: float
) -> Trajectory:
    errors_m = _foot_errors_m(lines, trajectory, leg_joints(phases[:, None], trajectory.step[:, None]))[:, 0]
    return _trajectory(lines, times, trajectory.distance_m + errors_m, _period(times, phases), lag_steps)


def _trajectory(lines: SightLines, times: Floats, distance_m: Floats, period: float, lag_steps: float) -> Trajectory:
    measured_m = lines.floor_m(distance_m)
    path_m, velocity = smooth_path(times, measured_m, lag_steps * period)
    line_m, drift = smooth_path(times, measured_m, _MIDLINE_LAG_STEPS * period)
    distance_m = np.linalg.norm(path_m - lines.centre_m[:2], axis=1)
    floor_m, heights_m = lines.floor_m(distance_m), lines.head_heights_m(distance_m)
    stature_m = float(np.median(heights_m))
    heading_rad = np.unwrap(np.angle((velocity + _MIDLINE_SHARE * drift) @ [1, 1j]))
    step = np.linalg.norm(velocity + drift, axis=1) / 2 * period / stature_m
    sway = ((floor_m - line_m) @ [1, 1j] * np.exp(-1j * lines.bearing_rad)).imag / stature_m
    return Trajectory(distance_m, floor_m, heading_rad, heights_m, stature_m, step, sway)


def _foot_placement(
    legs: LegFit, trajectory: Trajectory, times: Floats, phases: Floats, period: float
) -> tuple[float, Floats]:
    """How wide this walker treads, and how far the feet swing out in each frame, as they do on a bend."""
    either_foot = (phases[:, None] + [0, 0.5])[..., None, None]
    joints = leg_joints(either_foot, trajectory.step[:, None, None, None], _SPREADS[:, None], _LEANS_STATURES)
    scores = legs.scores(trajectory.heading_rad, joints.reshape(len(times), -1, 10, 3))
    scores = scores.reshape(joints.shape[:4]).max(axis=1)
    best = scores.max(axis=2).sum(axis=0).argmax()
    steady = smooth_path(times, scores[:, best], _LEAN_LAG_STEPS * period)[0]
    weights = np.exp(_LEAN_SHARPNESS * (steady - steady.max(axis=1, keepdims=True)))
    return float(_SPREADS[best]), weights @ _LEANS_STATURES / weights.sum(axis=1)


def _phase_scores(
    legs: LegFit, lines: SightLines, trajectory: Trajectory, times: Floats, joints: Floats, period: float
) -> Floats:
    """(frames, phases): the legs' fit, plus cues from the nearest foot's place, the head's bob and the sway."""
    foot = -np.log1p((_foot_errors_m(lines, trajectory, joints) / _FOOT_NOISE_M) ** 2)
    heights_m = trajectory.head_heights_m[:, None]
    bob_m = heights_m - smooth_path(times, heights_m, _BOB_LAG_STEPS * period)[0]
    bob = bob_m / np.sqrt(2 * np.mean(bob_m**2) + 1e-9) * np.cos(4 * np.pi * (_PHASES + _BOB_EARLY_CYCLES))
    leftwards = np.clip(trajectory.sway / _USUAL_SWAY_STATURES, -1, 1) * np.cos(
        trajectory.heading_rad - lines.bearing_rad
    )
    sway = -np.outer(leftwards, np.cos(2 * np.pi * (_PHASES - _SWAY_LATE_CYCLES)))
    fit = legs.scores(trajectory.heading_rad, joints)
    return np.asarray(fit + _FOOT_WEIGHT * foot + _BOB_WEIGHT * bob + _SWAY_WEIGHT * sway)


def _foot_errors_m(lines: SightLines, trajectory: Trajectory, joints: Floats) -> Floats:
    """(frames, trials): how much further off the nearest foot is seen than these legs would put it."""
    turn_rad, distance = trajectory.heading_rad - lines.bearing_rad, trajectory.distance_m / trajectory.stature_m
    expected = nearest_on_floor(joints, turn_rad[:, None], distance[:, None], lines.centre_m[2] / trajectory.stature_m)
    return np.asarray(lines.foot_distance_m[:, None] - expected * trajectory.stature_m)
