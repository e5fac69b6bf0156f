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

_PHASES = np.arange(24) / 24
_TEMPOS = (1, 0.5, 0.7, 1.4)
_SPREADS, _LEANS = np.array([0.5, 1, 1.5]), np.linspace(-0.09, 0.09, 7)
_TOES_M = 0.1
_SWAY = 0.012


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
    """The trajectory places the legs, and the legs correct it; twice. `period` is a guess at a step's time."""
    lines, times = SightLines.of(walk, camera), walk.times
    trajectory = _trajectory(lines, times, lines.foot_distance_m + _TOES_M, period, 0.4)
    legs = LegFit(walk.silhouettes, camera, trajectory.floor_m, trajectory.stature_m)
    scores = _phase_scores(legs, lines, trajectory, times, leg_joints(_PHASES, trajectory.step[:, None]), period)
    step = np.quantile(trajectory.step, 0.75) / period
    paths = [follow_phase(times, scores, period * tempo) for tempo in _TEMPOS]
    # The guess may be an octave out, so a tempo also counts by how usual a step it implies.
    phases = max(paths, key=lambda path: path[1] - 3 * (step * _period(times, path[0]) - USUAL_STEP) ** 2)[0]
    # A slow path can't bend to suit the wrong foot.
    trajectory, period = _corrected(lines, trajectory, times, phases, 0.5), _period(times, phases)

    legs = LegFit(walk.silhouettes, camera, trajectory.floor_m, trajectory.stature_m)
    spread, lean = _stance(legs, trajectory, times, phases, period)
    joints = leg_joints(_PHASES, trajectory.step[:, None], spread, lean[:, None])
    scores = _phase_scores(legs, lines, trajectory, times, joints, period)
    phases = smooth_path(times, follow_phase(times, scores, period)[0][:, None], 0.15 * period)[0][:, 0]
    margin = float(np.mean(scores_along(scores, phases) - scores_along(scores, phases + 0.5)))
    trajectory = _corrected(lines, trajectory, times, phases, 0.25)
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
    line_m, drift = smooth_path(times, measured_m, 0.7 * period)
    distance_m = np.linalg.norm(path_m - lines.centre_m[:2], axis=1)
    floor_m, heights_m = lines.floor_m(distance_m), lines.head_heights_m(distance_m)
    stature_m = float(np.median(heights_m))
    # The slower path gives the heading where the walker hardly moves.
    heading_rad = np.unwrap(np.angle((velocity + 0.5 * drift) @ [1, 1j]))
    step = np.linalg.norm(velocity + drift, axis=1) / 2 * period / stature_m
    sway = ((floor_m - line_m) @ [1, 1j] * np.exp(-1j * lines.bearing_rad)).imag / stature_m
    return Trajectory(distance_m, floor_m, heading_rad, heights_m, stature_m, step, sway)


def _stance(legs: LegFit, trajectory: Trajectory, times: Floats, phases: Floats, period: float) -> tuple[float, Floats]:
    """How wide this walker treads, and how far the feet swing out in each frame, as they do on a bend."""
    either_foot = (phases[:, None] + [0, 0.5])[..., None, None]
    joints = leg_joints(either_foot, trajectory.step[:, None, None, None], _SPREADS[:, None], _LEANS)
    scores = (
        legs.scores(trajectory.heading_rad, joints.reshape(len(times), -1, 10, 3)).reshape(joints.shape[:4]).max(axis=1)
    )
    best = scores.max(axis=2).sum(axis=0).argmax()
    steady = smooth_path(times, scores[:, best], 0.4 * period)[0] - 10 * _LEANS**2
    weights = np.exp(20 * (steady - steady.max(axis=1, keepdims=True)))
    return float(_SPREADS[best]), weights @ _LEANS / weights.sum(axis=1)


def _phase_scores(
    legs: LegFit, lines: SightLines, trajectory: Trajectory, times: Floats, joints: Floats, period: float
) -> Floats:
    """The legs' fit, and for where one hides the other, the nearest foot's place, the head's bob and the sway."""
    foot = -np.log1p((_foot_errors_m(lines, trajectory, joints) / 0.1) ** 2)
    bob_m = trajectory.head_heights_m[:, None] - smooth_path(times, trajectory.head_heights_m[:, None], 0.3 * period)[0]
    # The head is highest just before a mid-stance, and the body is over the standing foot just after it.
    bob = bob_m / np.sqrt(2 * np.mean(bob_m**2) + 1e-9) * np.cos(4 * np.pi * (_PHASES + 0.04))
    leftwards = np.clip(trajectory.sway / _SWAY, -1, 1) * np.cos(trajectory.heading_rad - lines.bearing_rad)
    sway = -np.outer(leftwards, np.cos(2 * np.pi * (_PHASES - 0.06)))
    return np.asarray(legs.scores(trajectory.heading_rad, joints) + 0.2 * foot + 0.15 * bob + 0.4 * sway)


def _foot_errors_m(lines: SightLines, trajectory: Trajectory, joints: Floats) -> Floats:
    """(frames, trials): how much further off the nearest foot is seen than these legs would put it."""
    turn_rad, distance = trajectory.heading_rad - lines.bearing_rad, trajectory.distance_m / trajectory.stature_m
    expected = nearest_on_floor(joints, turn_rad[:, None], distance[:, None], lines.centre_m[2] / trajectory.stature_m)
    return np.asarray(lines.foot_distance_m[:, None] - expected * trajectory.stature_m)
