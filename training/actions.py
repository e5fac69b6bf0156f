"""What people do other than walk, for the network to refuse. Each curve is given by values spread over its cycle."""

import numpy as np
from numpy.random import Generator

from training.curves import AT, HALF_A_STRIDE_LATER, through
from training.gaits import ARMS, LEGS, SPREADS, Motion

_Keys = dict[str, list[float]]
_RUN: _Keys = {
    "thigh": [25, 15, -8, -18, -8, 15, 35, 35],
    "shank": [5, -25, -36, -38, -65, -78, -42, 2],
    "foot": [-8, 0, 12, 55, 80, 80, 35, -5],
    "upper_arm": [-38, -15, 5, -15],
    "forearm": [45, 70, 100, 70],
    "forearm_out": [0, -10, -25, -10],
    "trunk": [7],
    "bob": [-5, -22, 5, 25] * 2,
}
_HOP: _Keys = {
    "thigh": [22, 30, 18, 2, 0, 10, 20, 22],
    "shank": [-2, -24, -28, -18, -14, -20, -12, 0],
    "foot": [5, 0, 5, 35, 40, 25, 10, 5],
    "upper_arm": [-12, -12, 0, 0],
    "forearm": [25, 25, 50, 50],
    "trunk": [8, 12, 5, 4],
    "bob": [0, 0, 0, 5, 40, 60, 45, 12],
}
_LIFTED_LEG: _Keys = {"thigh": [5, 15, 20, 10], "shank": [-70, -65, -55, -65], "foot": [85]}
_APART: _Keys = {"knee_out": [45, 75, 115, 75], "ankle_out": [30, 95, 180, 95]}
_BOUNCE: _Keys = {"thigh": [15, 3, 15, 3], "shank": [-14, -3, -14, -3], "bob": [0, 35, 0, 35]}
_ARM_UP: _Keys = {"upper_arm_out": [10, 80, 150, 80], "forearm_out": [10, 95, 185, 95]}
_WAVE: _Keys = {"upper_arm_out": [70, 110, 150, 110], "forearm_out": [90, 145, 200, 145]}
_BEND: _Keys = {"trunk": [3, 45, 90, 45], "thigh": [0, 15, 30, 15], "upper_arm": [0, 8, 15, 8]}
_SQUAT: _Keys = {"trunk": [3, 20, 35, 20], "thigh": [3, 40, 80, 40], "shank": [-3, -20, -32, -20]}
_PEDAL: _Keys = {
    **{"thigh": [55, 30, 45, 72], "shank": [5, -12, -45, -28], "foot": [5, 20, 35, 10]},
    **{"trunk": [30], "upper_arm": [45], "forearm": [65]},
}
# Each: the left side, the right side, the cycle in seconds, the stride in statures, and how often it is chosen.
_ACTIONS: dict[str, tuple[_Keys, _Keys, float, float, float]] = {
    "run": (_RUN, _RUN, 0.75, 1.2, 5),
    "hop": (_HOP, _HOP | _LIFTED_LEG, 0.48, 0.5, 3),
    "jump": (_HOP, _HOP, 0.55, 0.4, 2),
    "jump on the spot": (_HOP, _HOP, 0.58, 0, 2),
    "gallop sideways": (_HOP | _APART, _HOP | _APART, 0.58, 0.6, 3),
    "jumping jack": (_APART | _BOUNCE | _ARM_UP, _APART | _BOUNCE | _ARM_UP, 1.1, 0, 1),
    "wave": (_WAVE, {}, 1.2, 0, 0.4),
    "wave both": (_WAVE, _WAVE, 1.2, 0, 0.4),
    "bend": (_BEND, _BEND, 2.4, 0, 1),
    "squat": (_SQUAT, _SQUAT, 1.8, 0, 0.4),
    "stand": ({}, {}, 2, 0, 1.2),
    "cycle": (_PEDAL, _PEDAL, 0.9, 2, 0.6),
}
_CHANCES = np.array([action[-1] for action in _ACTIONS.values()])


def other_action(walk: Motion, random: Generator, name: str = "") -> tuple[str, Motion]:
    """Something else that the person with this walk might do, and its name."""
    name = name or list(_ACTIONS)[random.choice(len(_ACTIONS), p=_CHANCES / _CHANCES.sum())]
    *sides, cycle_s, stride, _ = _ACTIONS[name]
    curves = walk.curves * ([1] + [name == "run"] * 6)
    curves[:, LEGS] = 0
    for side, keys in enumerate(sides):
        for curve, values in keys.items():
            curves[side, AT[curve]] = through(values)
    curves[:, LEGS] *= random.uniform(0.75, 1.2) if name in ("run", "cycle") else random.uniform(0.5, 1.3)
    curves[:, AT["bob"]] *= random.uniform(0.7, 1.5)
    curves[:, ARMS[:2]] *= random.uniform(0.3, 1.3)
    curves[:, AT["ankle_out"], 1:] *= random.uniform(0.8, 1.3)
    curves += 1.5 * SPREADS["between"] * random.normal(size=curves.shape[1:]) * ([1] + [0.5] * 6)
    if name == "stand":
        # The weight shifts from foot to foot, and nothing else keeps time.
        curves[:, :, 1:] *= 0.3
        curves[:, AT["sway"], 1], curves[:, AT["trunk_roll"], 1] = random.uniform((0, -4), (40, 4))
        curves[:, AT["ankle_out"], 0] += random.uniform(0, 50)
    if name == "gallop sideways":
        # The legs close at any time from the landing to the top of the hop.
        for curve in _APART:
            curves[:, AT[curve]] = through(list(np.roll(_APART[curve], random.integers(4)) * random.uniform(0.9, 1.3)))
    if name not in ("run", "cycle"):
        curves[1] *= HALF_A_STRIDE_LATER
    facing_deg = 90 * (name == "gallop sideways")
    cycle_s, stride = np.array([cycle_s, stride]) * random.uniform(0.8, 1.25, 2)
    return name, Motion(curves, walk.posture_deg, cycle_s, stride, facing_deg, grounded=name != "run")
