"""95% intervals from resampling people, since one person's walks succeed or fail together."""

import functools
import math
from dataclasses import dataclass

import numpy as np

from gaitprint.core.arrays import Floats, Integers

RESAMPLES = 1000
_Z = 1.959964


@dataclass(frozen=True)
class Estimate:
    """A figure and its 95% interval, from resampling the people.

    Attributes
    ----------
    value : float
        The figure. NaN where the data can't give it.
    low, high : float
        The ends of the interval.
    """

    value: float
    low: float
    high: float

    @classmethod
    def of(cls, values: Floats) -> "Estimate":
        """Make an estimate from a statistic's values.

        Parameters
        ----------
        values : ndarray
            The statistic on the data itself, and then on each resample.

        Returns
        -------
        Estimate
            The first value, with the central 95% of the rest.
        """
        drawn = values[1:][np.isfinite(values[1:])]
        low, high = np.percentile(drawn, [2.5, 97.5]) if len(drawn) else (math.nan, math.nan)
        return cls(float(values[0]), float(low), float(high))

    def covering(self, trials: int) -> "Estimate":
        """Widen a rate's interval to Wilson's, since resampling finds no doubt in 100%.

        Parameters
        ----------
        trials : int
            How many independent trials the rate is of.

        Returns
        -------
        Estimate
            The same rate, with an interval that covers both.
        """
        if not trials or math.isnan(self.value):
            return self
        rate, pull = self.value, _Z**2 / trials
        middle = (rate + pull / 2) / (1 + pull)
        reach = math.sqrt(max(pull * rate * (1 - rate), 0) + pull**2 / 4) / (1 + pull)
        return Estimate(rate, max(min(self.low, middle - reach), 0), min(max(self.high, middle + reach), 1))


@functools.lru_cache(maxsize=2)
def resamples(people: int) -> Floats:
    """(1 + RESAMPLES, people): how often each person is drawn. The first row is the sample itself. Always the same."""
    draws = np.random.default_rng(0).multinomial(people, np.full(people, 1 / people), RESAMPLES)
    return np.vstack([np.ones(people), draws])


def mean_over_people(values: Floats, people: Integers, draws: Floats, weights: Floats | float = 1.0) -> Estimate:
    """The weighted mean of `values`, each of which belongs to one of the `people` that `draws` resamples."""
    weights = np.broadcast_to(weights, len(values))
    totals, counts = (draws @ np.bincount(people, part, draws.shape[1]) for part in (values * weights, weights))
    with np.errstate(invalid="ignore"):
        means = totals / counts
    return Estimate.of(np.round(means, 12))
