"""Measures how far gaits spread, on markers: `python -m training.spreads FOLDER` rewrites spreads.json.

FOLDER holds C3D files of Schreiber and Moissenet (Scientific Data 6:111, 2019), a normal (C4) and a fast (C5) walk of
each person, and their anthropometrics.csv. Only standard deviations over all of the people are kept, and no gait.
"""

import csv
import sys
from pathlib import Path

import numpy as np

from gaitprint.core.arrays import Floats
from training.curves import measured_curves, write_curves

FILE = Path(__file__).with_suffix(".json")
_PAIRED = {
    "hip": ["FTC"],
    "knee": ["FLE", "FME"],
    "ankle": ["FAL", "TAM"],
    "heel": ["FCC"],
    "toe": ["FM2"],
    "shoulder": ["SAE"],
    "elbow": ["HLE", "HME"],
    "wrist": ["RSP", "UHE"],
}
_CENTRAL = {"pelvis": ["L_IAS", "R_IAS", "L_IPS", "R_IPS"], "neck": ["CV7", "SJN"]}


def _both_sides(file: Path, stature_m: float) -> list[Floats]:
    import ezc3d

    recording = ezc3d.c3d(str(file))
    points, events = recording["parameters"]["POINT"], recording["parameters"]["EVENT"]
    tracks = recording["data"]["points"][:3].transpose(1, 2, 0) / 1000 / stature_m
    markers = dict(zip(points["LABELS"]["value"], tracks, strict=True))
    first, second = (events["TIMES"]["value"][1][events["LABELS"]["value"].index(f"Foot Strike{n}")] for n in (1, 2))
    strides = np.arange(tracks.shape[1]) / points["RATE"]["value"][0] / (second - first)
    sides = []
    for own, other, sign in (("L", "R", 1), ("R", "L", -1)):
        names = _CENTRAL | {
            prefix + joint: [f"{side}_{name}" for name in pair]
            for prefix, side in (("", own), ("other_", other))
            for joint, pair in _PAIRED.items()
        }
        joints = np.array([np.mean([markers[n] for n in group if n in markers], axis=0) for group in names.values()])
        seen = np.isfinite(joints).all(axis=(0, 2))
        x, y = np.polyfit(strides[seen], joints[0, seen, :2], 1)[0]
        turn = np.array([[x, -y, 0], [y, x, 0], [0, 0, np.hypot(x, y)]]) / np.hypot(x, y) * (1, sign, 1)
        sides.append(measured_curves(dict(zip(names, joints[:, seen] @ turn, strict=True)), strides[seen]))
    return sides


def main(folder: Path) -> None:
    """The deviations `between` people, `within` one once the pace is allowed for, and of one `side` from both."""
    with (folder / "anthropometrics.csv").open(encoding="utf-8") as file:
        statures_m = {row["subjectID"]: float(row["height"]) for row in csv.DictReader(file)}
    normal, fast = (
        np.array([_both_sides(file, statures_m[file.name[:7]]) for file in sorted(folder.glob(f"*_{pace}_*.c3d"))])
        for pace in ("C4", "C5")
    )
    change = (fast - normal).mean(axis=1)
    found = {
        "between": normal.mean(axis=1).std(axis=0),
        "within": change.std(axis=0) / 2**0.5,
        "side": (normal[:, 0] - normal[:, 1]).std(axis=0) / 2,
    }
    write_curves(FILE, found)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
