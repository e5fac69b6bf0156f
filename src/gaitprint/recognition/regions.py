"""How far the average steps of two passes overlap, region by region. It describes them, and is no evidence."""

from dataclasses import dataclass

import numpy as np

from gaitprint.core.arrays import Floats
from gaitprint.core.walk import Walk
from gaitprint.matching.bands.step import HARMONICS, ROWS
from gaitprint.motion.harmonics import waves
from gaitprint.motion.network import REGIONS
from gaitprint.recognition.step_distance import whole_and_halves

_PHASES = 8


@dataclass(frozen=True)
class RegionLikeness:
    """How alike two walks are in one region of the body. It describes them, and is no evidence.

    Attributes
    ----------
    likeness : float
        The overlap of the two average steps, as intersection over union, from 0 to 1.
    within_walks : float
        The same between the halves of one walk, as the mean of the two walks: the likeness that their noise allows.
    """

    likeness: float
    within_walks: float


def region_likeness(one: Walk, other: Walk, hidden: float = 0.0) -> dict[str, RegionLikeness]:
    """From the head down. Both walks lack the lowest `hidden` share of the height, and its regions are left out."""
    steps = [
        np.tensordot(waves(np.arange(_PHASES) / _PHASES, HARMONICS), whole_and_halves(w), (1, 1)) for w in (one, other)
    ]
    (first, *first_halves), (second, *second_halves) = (step.clip(0, 1).swapaxes(0, 1) for step in steps)
    region_of_row = ((np.arange(ROWS) + 0.5) / ROWS * (1 - hidden) * len(REGIONS)).astype(int)

    def overlaps(a: Floats, b: Floats) -> Floats:
        shared, either = (np.bincount(region_of_row, f(a, b).sum(axis=(0, 2))) for f in (np.minimum, np.maximum))
        return np.asarray(shared / (either + 1e-9))

    between, within = overlaps(first, second), (overlaps(*first_halves) + overlaps(*second_halves)) / 2
    shown = REGIONS[: round((1 - hidden) * len(REGIONS))]
    return {name: RegionLikeness(float(between[i]), float(within[i])) for i, name in enumerate(shown)}
