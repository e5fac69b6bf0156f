"""Measures the usual walk on recorded motion: `python -m training.recorded FOLDER` rewrites recorded.json.

FOLDER holds the ASF and AMC files of subject 16 of the CMU motion capture database (mocap.cs.cmu.edu, funded by NSF
EIA-0196217), which is free for all uses.
"""

import re
import sys
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from gaitprint.core.arrays import Floats
from training.curves import AT, measured_curves, write_curves

FILE = Path(__file__).with_suffix(".json")
# Straight walks at about 1 and 1.5 m/s.
_TAKES = {"slow": (15, 16, 31, 32), "brisk": (21, 22, 47, 58)}
_ENDS = {"hip": "hipjoint", "knee": "femur", "ankle": "tibia", "heel": "tibia", "toe": "foot"}
_ENDS |= {"shoulder": "clavicle", "elbow": "humerus", "wrist": "radius"}
_LEG_STATURES = 0.485
_FORWARDS_LEFT_UP = [2, 0, 1]
# The first frames of a take lack some markers.
_SETTLING_FRAMES = 20
_FRAMES_A_STRIDE = np.arange(100, 180)


def _bone_ends(skeleton: str, take: str) -> dict[str, Floats]:
    """(frames, 3) for each bone, in statures."""
    bones = {}
    for block in re.findall(r"begin(.*?)end", skeleton.partition(":hierarchy")[0], re.DOTALL):
        fields = {words[0]: words[1:] for words in map(str.split, block.strip().splitlines())}
        bones[fields["name"][0]] = fields
    stature = sum(float(bones[name]["length"][0]) for name in ("lfemur", "ltibia")) / _LEG_STATURES

    def channels(name: str) -> Floats:
        return np.loadtxt(re.findall(rf"^{name} (.*)", take, re.MULTILINE), ndmin=2)[_SETTLING_FRAMES:]

    root = channels("root")
    ends, turns = {"root": root[:, :3]}, {"root": Rotation.from_euler("xyz", root[:, 3:], degrees=True)}
    for parent, *children in map(str.split, skeleton.partition(":hierarchy")[2].strip().splitlines()):
        for name in children:
            bone, angles = bones[name], np.zeros((len(root), 3))
            if "dof" in bone:
                angles[:, ["xyz".index(axis[1]) for axis in bone["dof"]]] = channels(name)
            axes = Rotation.from_euler("xyz", np.array(bone["axis"][:3], float), degrees=True)
            turns[name] = turns[parent] * axes * Rotation.from_euler("xyz", angles, degrees=True) * axes.inv()
            ends[name] = ends[parent] + float(bone["length"][0]) * turns[name].apply(np.array(bone["direction"], float))
    return {name: end[:, _FORWARDS_LEFT_UP] / stature for name, end in ends.items()}


def _both_sides(ends: dict[str, Floats]) -> list[Floats]:
    frames = np.arange(len(ends["root"]))
    x, y = np.polyfit(frames, ends["root"][:, :2], 1)[0]
    turn = Rotation.from_euler("z", np.arctan2(y, x)).as_matrix()
    lead = (ends["ltibia"] - ends["rtibia"]) @ turn[:, 0]
    strides = frames / _FRAMES_A_STRIDE[np.abs(np.exp(2j * np.pi * frames / _FRAMES_A_STRIDE[:, None]) @ lead).argmax()]
    sides = []
    for own, other, sign in (("l", "r", 1), ("r", "l", -1)):
        names = {"pelvis": "root", "neck": "thorax"} | {joint: own + bone for joint, bone in _ENDS.items()}
        names |= {f"other_{joint}": other + bone for joint, bone in _ENDS.items()}
        curves = measured_curves({joint: ends[bone] @ turn * (1, sign, 1) for joint, bone in names.items()}, strides)
        # The foot's bone slopes down from the ankle. The sole is level a quarter of a stride after the heel lands.
        curves[AT["foot"], 0] -= curves[AT["foot"]] @ (1, 0, -1, -1, 0, 0, 1)
        sides.append(curves)
    return sides


def main(folder: Path) -> None:
    skeleton = (folder / "16.asf").read_text(encoding="ascii")

    def curves(number: int) -> list[Floats]:
        return _both_sides(_bone_ends(skeleton, (folder / f"16_{number}.amc").read_text(encoding="ascii")))

    write_curves(FILE, {pace: np.mean([*map(curves, numbers)], axis=(0, 1)) for pace, numbers in _TAKES.items()})


if __name__ == "__main__":
    main(Path(sys.argv[1]))
