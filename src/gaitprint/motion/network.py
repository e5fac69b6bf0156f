"""What a small network, trained on simulation alone, makes of a walk. docs/network.md is its model card."""

import threading
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from gaitprint.core.arrays import Floats
from gaitprint.motion.registration import RegisteredFrames
from gaitprint.motion.stride_pictures import OTHER_FOOT_FIRST, stride_pictures

FILE = Path(__file__).with_suffix(".onnx")
OUTPUTS = ["wholes", "parts", "facts"]
REGIONS = ("head", "shoulders", "chest", "waist", "hips", "thighs", "knees and shins", "feet")
WHOLES, WHOLE_SIZE, PART_SIZE = 2, 64, 24
FACTS = (3, 5, 6)
"""Where the output `facts` is split: into the kind of thing, the view, the share cut off, and the regions' faults."""
VIEW_UNIT_DEG, CUT_OFF_UNIT = 30, 0.1
LOAD_SHARE = 0.15
"""A load that adds this share to a region's area, or more, has a `load` of 1."""

_one_at_a_time = threading.Lock()


@dataclass(frozen=True, eq=False)
class Prediction:
    """The network's word on one pass.

    Attributes
    ----------
    wholes : Floats
        (2, WHOLE_SIZE) embeddings of the whole walker in any clothes: for any view, and for a like one.
    parts : Floats
        (regions, PART_SIZE) embeddings of each of `REGIONS`.
    walking : float
        The probability of a person who walks.
    other_action : float
        The probability of a person who does something else. What is left is that of no upright person.
    view_deg : Floats
        The turn, from 0 for a side view to 90 for the front or the rear, and the elevation.
    cut_off : float
        The share of the height that is missing at the bottom, as behind a kerb or a wall.
    hidden : Floats
        For each region, the share of the body that is missing from the masks.
    load : Floats
        For each region, from 0 to 1, how far something carried changes the outline.
    """

    wholes: Floats
    parts: Floats
    walking: float
    other_action: float
    view_deg: Floats
    cut_off: float
    hidden: Floats
    load: Floats


def predict(registered: RegisteredFrames) -> Prediction:
    """A silhouette doesn't show which foot is which, so the network sees the stride begun on each, and is averaged."""
    pictures = stride_pictures(registered)
    both = np.array([pictures, pictures * OTHER_FOOT_FIRST[:, None, None]])
    with _one_at_a_time:
        _network().setInput(both)
        wholes, parts, facts = (output.mean(axis=0) for output in _network().forward(OUTPUTS))
    kinds, view, cut, faults = np.split(facts, FACTS)
    odds = np.exp(kinds - kinds.max())
    walking, other_action, _ = (odds / odds.sum()).tolist()
    hidden, load = np.split(0.5 + 0.5 * np.tanh(faults / 2), 2)
    view_deg, cut_off = np.clip(view * VIEW_UNIT_DEG, 0, 90), max(cut.item() * CUT_OFF_UNIT, 0)
    # The first embedding knows people by the day's clothes. It serves the training, and misleads on another day.
    wholes, parts = wholes.reshape(-1, WHOLE_SIZE)[1:], parts.reshape(len(REGIONS), PART_SIZE)
    return Prediction(wholes, parts, walking, other_action, view_deg, cut_off, hidden, load)


@cache
def _network() -> cv2.dnn.Net:
    # From bytes, as OpenCV can't open every path that Python can.
    return cv2.dnn.readNetFromONNX(np.fromfile(FILE, np.uint8))
