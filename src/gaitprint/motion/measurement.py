"""A trait's value with its errors, or the reason why there is none."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

_ERRORS_IN_A_MARGIN = 1.96  # For 95%.


@dataclass(frozen=True)
class Measurement:
    """Errors are standard errors, in the value's unit.

    Attributes
    ----------
    noise : float
        What more steps or passes would average out.
    bias : float
        What they wouldn't: the view, the calibration, and how a person's walk differs from one time to the next.
    """

    value: float
    noise: float
    bias: float

    @property
    def margin(self) -> float:
        """Half the width of the 95% interval."""
        return _ERRORS_IN_A_MARGIN * math.hypot(self.noise, self.bias)


Findings = Mapping[str, Measurement | str]
"""By the name of a trait: its measurement, or why there is none."""


def pooled(several: Sequence[Findings]) -> dict[str, Measurement | str]:
    """Each trait's median over the passes, or parts of one, that have it; or else the commonest reason."""
    findings: dict[str, Measurement | str] = {}
    for name in several[0]:
        outcomes = [one[name] for one in several]
        measured = [outcome for outcome in outcomes if isinstance(outcome, Measurement)]
        findings[name] = _median(measured) if measured else max(outcomes, key=outcomes.count)
    return findings


def _median(measured: Sequence[Measurement]) -> Measurement:
    """The median in which each counts by its precision, so that one spoilt pass doesn't spoil the others."""
    if len(measured) == 1:
        return measured[0]
    values, noises, biases = np.array(sorted((one.value, one.noise, one.bias) for one in measured)).T
    weights = 1 / (noises**2 + biases**2)
    weights /= weights.sum()
    value = np.interp(0.5, np.cumsum(weights) - weights / 2, values)
    scatter = weights @ (values - value) ** 2 * len(values) / (len(values) - 1)
    variance = max(weights**2 @ noises**2, scatter * (weights @ weights))
    return Measurement(float(value), math.sqrt(variance), float(weights @ biases))
