"""A gait as curves over one stride, each a mean and three harmonics, and how they are measured from joints."""

import json
from pathlib import Path

import numpy as np

from gaitprint.core.arrays import Floats
from gaitprint.motion.harmonics import waves

# Degrees, but for the last four, which are thousandths of the stature. Limbs swing forwards from hanging straight.
NAMES = (
    *("thigh", "shank", "foot", "toe_out", "upper_arm", "forearm", "upper_arm_out", "forearm_out"),
    *("trunk", "trunk_roll", "shoulder_yaw", "shoulder_roll", "pelvis_yaw", "pelvis_roll"),
    *("knee_out", "ankle_out", "bob", "sway"),
)
AT = {name: index for index, name in enumerate(NAMES)}
HARMONICS = 3
HALF_A_STRIDE_LATER = np.array([1, -1, -1, 1, 1, -1, -1])


def measured_curves(joints: dict[str, Floats], strides: Floats) -> Floats:
    """(curves, 7) of the left side. `joints` are (samples, 3), in statures: forwards, leftwards and up.

    Those of the right side are named `other_...`. The stride begins where the left ankle leads most.
    """

    def angle(first: str, second: str, axis: int, base: int = 2) -> Floats:
        span = joints[second] - joints[first]
        return np.degrees(np.arctan2(span[:, axis], np.abs(span[:, base])))

    def outwards(first: str, second: str) -> Floats:
        span = joints[second] - joints[first]
        return np.degrees(np.arcsin(span[:, 1] / np.linalg.norm(span, axis=1)))

    pelvis, neck = joints["pelvis"], joints["neck"]
    series = [
        *(angle("hip", "knee", 0), angle("knee", "ankle", 0), -angle("heel", "toe", 2, 0), outwards("heel", "toe")),
        *(angle("shoulder", "elbow", 0), angle("elbow", "wrist", 0)),
        *(outwards("shoulder", "elbow"), outwards("elbow", "wrist")),
        *(angle("pelvis", "neck", 0), -angle("pelvis", "neck", 1)),
        *(-angle("other_shoulder", "shoulder", 0, 1), angle("other_shoulder", "shoulder", 2, 1)),
        *(-angle("other_hip", "hip", 0, 1), angle("other_hip", "hip", 2, 1)),
        *(1000 * (joints[name] - pelvis)[:, 1] for name in ("knee", "ankle")),
        *(1000 * (values - values.mean()) for values in (neck[:, 2], pelvis[:, 1])),
    ]
    lead = _fitted(strides, (joints["ankle"] - joints["other_ankle"])[:, 0])
    return _fitted(strides + np.arctan2(lead[2], lead[1]) / (2 * np.pi), np.column_stack(series)).T


def through(keys: list[float]) -> Floats:
    """The curve through values that are spread evenly over one cycle."""
    cycle = np.arange(24) / 24
    return _fitted(cycle, np.interp(cycle, np.arange(len(keys)) / len(keys), keys, period=1))


def read_curves(file: Path) -> dict[str, Floats]:
    """Each kind of figure in the file as (curves, 7)."""
    table = json.loads(file.read_text(encoding="utf-8"))
    return {kind: np.array([table[name][kind] for name in NAMES]) for kind in table[NAMES[0]]}


def write_curves(file: Path, kinds: dict[str, Floats]) -> None:
    lines = [
        f'"{name}": ' + json.dumps({kind: (values[index].round(1) + 0).tolist() for kind, values in kinds.items()})
        for index, name in enumerate(NAMES)
    ]
    file.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def _fitted(strides: Floats, series: Floats) -> Floats:
    return np.linalg.lstsq(waves(strides, HARMONICS), series, rcond=None)[0]
