"""How unusual a walker's traits are in a population (Lee 2002, 7.4)."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np

from gaitprint.core.errors import InputError
from gaitprint.motion.traits import Profile, Traits

FEWEST_PEOPLE = 5  # A trait that fewer have shows no spread.
# These follow from the others, and would count them twice.
_DERIVED = ("stride_m", "speed_m_per_s")


@dataclass(frozen=True)
class Distinctiveness:
    """How unusual a walker's traits are in a gallery. It describes them, and is no weight of evidence.

    Attributes
    ----------
    share : float
        The share of the people who are nearer to the average than the walker, over all traits. Near 1 is rare.
    people : int
        How many people could be compared.
    shares_below : dict of {str: float}
        For each trait, the share of the people who have less of it.
    """

    share: float
    people: int
    shares_below: dict[str, float]


def distinctiveness(walker: Profile, population: Sequence[Traits], source: str) -> Distinctiveness:
    """Distances are root mean squares of standard scores, over the traits that the walker and enough people have."""
    traits = walker.traits
    names = np.array(list(asdict(traits)))
    values = np.array([list(asdict(one).values()) for one in (traits, *population)], float)
    shared = np.isfinite(values[0]) & (np.isfinite(values[1:]).sum(axis=0) >= FEWEST_PEOPLE)
    if not (counted := shared & ~np.isin(names, _DERIVED)).any():
        cause = "this walk shows no trait that the gallery's walks show too"
        raise InputError(source, cause, "use side views with a frame rate, or a calibration")
    known = np.isfinite(values[1:, shared]).sum(axis=0)
    below = (values[1:, shared] < values[0, shared]).sum(axis=0) / known
    # The walker counts towards the average too, so that everyone is measured alike.
    values = values[np.isfinite(values[:, counted]).any(axis=1)][:, counted]
    # Differences that are within a trait's uncertainty make no one unusual.
    errors = np.array(list(asdict(walker.uncertainty).values()), float)[counted] / 2
    scores = (values - np.nanmean(values, axis=0)) / np.maximum(np.nanstd(values, axis=0), errors)
    distances = np.nanmean(scores**2, axis=1)
    shares_below = dict(zip(names[shared].tolist(), below.tolist(), strict=True))
    return Distinctiveness(float(np.mean(distances[1:] < distances[0])), len(distances) - 1, shares_below)
