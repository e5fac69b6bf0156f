"""How made-up people walk: habits of their own, changed by the day, the pace and the take."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from numpy.random import Generator

from gaitprint.core.arrays import Floats
from gaitprint.simulation import Route, perform
from training import recorded, spreads
from training.curves import AT, HALF_A_STRIDE_LATER, NAMES, measured_curves, read_curves

SPREADS, _RECORDED = read_curves(spreads.FILE), read_curves(recorded.FILE)
# What one unit of pace, a third more speed, adds to the curves. The brisk takes are half as fast again as the slow.
_FASTER = 0.7 * (_RECORDED["brisk"] - _RECORDED["slow"])
LEGS = [AT[name] for name in ("thigh", "shank", "foot", "bob")]
ARMS = [AT[name] for name in ("upper_arm", "forearm", "upper_arm_out", "forearm_out")]
# Degrees. The markers show none of these: the curve of the back, the neck's slope, the head's pitch, roll and yaw,
# and each shoulder's lift and reach.
_POSTURE_MEAN = np.array([1, 2, 2, 0, 0, -2, -2, 2, 2])
_POSTURE_BETWEEN = np.array([4, 7, 5, 2, 2, 4, 4, 5, 5])
_POSTURE_WITHIN = np.array([0.8, 2, 4, 1.2, 5, 1, 1, 1, 1])
_SKELETONS, _LIMPING_SHARE = 400, 0.08


@dataclass(frozen=True, eq=False)
class Motion:
    """`curves` (left and right, curves, 7) are each on their own side's clock; the trunk follows the left's.

    A cycle takes `cycle_s` and covers `stride` statures. `facing_deg` turns the body from its path. If `grounded`,
    the lower foot is on the floor, but for the `bob`.
    """

    curves: Floats
    posture_deg: Floats
    cycle_s: float
    stride: float
    facing_deg: float = 0.0
    grounded: bool = False

    def on_one_clock(self) -> Floats:
        return self.curves * np.array([np.ones(7), HALF_A_STRIDE_LATER])[:, None]


def habits(random: Generator) -> Motion:
    """A person's usual walk: between the recorded one and that of one of the simulator's skeletons, and then varied."""
    curves = _RECORDED["brisk"] - 0.3 * _FASTER
    curves[AT["toe_out"], 0] += 8  # The recorded man's feet point straight ahead, and most people's don't.
    curves[AT["upper_arm_out"], 0] += 3  # His shoulders' joints lie wide of a real arm's.
    curves += random.beta(1, 1.6) * (_skeleton_curves(random.integers(_SKELETONS)) - curves)
    # Outdoors, people stride further, bob more and swing their arms more than in a laboratory.
    curves[LEGS, 1:] *= random.normal(1.08, 0.085)
    curves[AT["bob"]] *= random.uniform(0.9, 1.6)
    curves[ARMS[:2], 1:] *= np.exp(random.normal(0.3, 0.38))
    curves[[AT["knee_out"], AT["ankle_out"]], 0] -= random.uniform(0, 8)
    curves[ARMS[:2], 0] += random.normal(0, 2.5)
    curves += 0.85 * SPREADS["between"] * random.normal(size=curves.shape)
    sides = np.array([1, -1])[:, None, None]
    curves = curves + sides * 0.8 * SPREADS["side"] * random.normal(size=curves.shape)
    curves[:, ARMS, 1:] *= 1 + sides * random.normal(0.05, 0.22)
    deviations = random.normal(size=len(_POSTURE_MEAN))
    deviations[[6, 8]] = 0.9 * deviations[[5, 7]] + 0.44 * deviations[[6, 8]]
    return Motion(curves, _POSTURE_MEAN + _POSTURE_BETWEEN * deviations, random.normal(1.1, 0.08), 0.72)


def varied(motion: Motion, random: Generator, share: float, pace: float) -> Motion:
    """By `share` of the spread within one person, at a `pace` from about -2 (slow) to 1 (fast)."""
    noise = random.normal(size=(len(NAMES), 7)) + 0.5 * random.normal(size=motion.curves.shape)
    curves = motion.curves + share * SPREADS["within"] * noise
    curves[:, LEGS] += pace * _FASTER[LEGS]
    curves[:, ARMS, 1:] *= np.exp(0.35 * pace + share * random.normal(0, 0.12, (2, 1, 1)))
    posture_deg = motion.posture_deg + share * _POSTURE_WITHIN * random.normal(size=len(_POSTURE_WITHIN))
    return Motion(curves, posture_deg, motion.cycle_s * 0.85**pace, motion.stride * 1.15**pace)


def with_busy_arm(motion: Motion, side: int, random: Generator, *, carrying: bool) -> Motion:
    """The arm carries a bag, or the hand is in a pocket, on a strap or at a telephone."""
    curves = motion.curves.copy()
    curves[side, ARMS, 1:] *= random.uniform(0.1, 0.7 if carrying else 0.25)
    holds = [(-14, 35, 14, -18), (-14, 35, 14, -18), (-5, 85, 8, -25), (10, 150, 12, -15)]
    held = (-2, 5, 9, 7) if carrying else holds[random.integers(len(holds))]
    curves[side, ARMS, 0] = held + random.normal(0, 3, 4)
    return replace(motion, curves=curves)


@cache
def _skeleton_curves(number: int) -> Floats:
    limp = 0.8 * max(1 - number / (_LIMPING_SHARE * _SKELETONS), 0)
    performance = perform(1000 + int(number), route=Route(length_m=2), limp=limp)
    skeleton, times_s = performance.skeleton, performance.progress.times_s
    (leg, other_leg), (arm, other_arm) = skeleton.legs, skeleton.arms
    joints = {
        **{"pelvis": skeleton.pelvis_m, "neck": skeleton.neck_m, "hip": leg.hip_m, "knee": leg.knee_m},
        **{"ankle": leg.ankle_m, "heel": leg.ankle_m, "toe": leg.ankle_m + leg.foot[:, :, 0]},
        **{"shoulder": arm.shoulder_m, "elbow": arm.elbow_m, "wrist": arm.wrist_m},
        **{"other_hip": other_leg.hip_m, "other_ankle": other_leg.ankle_m, "other_shoulder": other_arm.shoulder_m},
    }
    strides = times_s * performance.cadence_steps_per_min / 120
    chosen = np.flatnonzero((strides >= 0) & (strides < 1))[::3]
    return measured_curves({name: at[chosen] / performance.stature_m for name, at in joints.items()}, strides[chosen])
