"""The first and second harmonics of the features (Lee 2002, 3.4)."""

from collections.abc import Callable, Collection, Sequence
from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from gaitprint.core.arrays import Floats
from gaitprint.core.walk import Walk
from gaitprint.features.ellipses import REGION_FEATURES
from gaitprint.matching.distances import stacked
from gaitprint.matching.ellipse.anova import Weighting
from gaitprint.matching.ellipse.distance import WeightedDistance
from gaitprint.matching.ellipse.series import FRONT_CALF_X, EllipseMatcher, bridged, mean_and_deviation, walk_series
from gaitprint.matching.matcher import Scorer, Signature
from gaitprint.motion.harmonics import harmonics
from gaitprint.motion.period import require_frames_per_step, step_period

Part = Literal["period", "magnitude", "phase"]
HARMONIC_FEATURES = (
    "first period",
    *(
        f"{order} {part} {name}"
        for order in ("first", "second")
        for part in ("magnitude", "phase")
        for name in REGION_FEATURES
    ),
)
_FIRST_PHASES = slice(29, 57)
# Harmonic k needs over 2k frames a step.
_FRAMES_FOR_FIRST, _FRAMES_FOR_SECOND = 2.5, 4.5
# The spectra of eq. 3.9: the series' rate and greatest length, and the length to which they are padded.
_SAMPLES_A_STEP, _MOST_STEPS, _FFT_SAMPLES = 8, 32, 400


def harmonic_features(walk: Walk) -> Floats:
    """The 113 `HARMONIC_FEATURES`. The period is in seconds, and NaN for a walk without a rate.

    First phases are radians after that of the front calf's x; second phases are relative to twice their first.
    """
    return _relative(_spectrum(walk)["harmonics"][None], FRONT_CALF_X).ravel()


class EllipseHarmonic(EllipseMatcher):
    """Step period, magnitudes and phases. The score is minus their weighted distance."""

    harmonics: Literal["first", "second", "both"] = "first"
    features: Literal["all"] | Part = "all"
    weighting: Weighting = "equal"

    @model_validator(mode="after")
    def _period_is_first(self) -> Self:
        if self.features == "period" and self.harmonics != "first":
            raise ValueError("the period belongs to the first harmonic alone")
        return self

    @property
    def signature_key(self) -> str:
        return f"{super().signature_key}/{self.harmonics == 'first'}"

    def describe(self, walk: Walk) -> Signature:
        if self.harmonics == "first":
            require_frames_per_step(walk, _FRAMES_FOR_FIRST, "the first harmonic")
        else:
            require_frames_per_step(walk, _FRAMES_FOR_SECOND, "the second harmonic")
        return _spectrum(walk)

    def fit(self, signatures: Sequence[Signature], people: Sequence[str]) -> Scorer:
        orders = ("first", "second") if self.harmonics == "both" else (self.harmonics,)
        parts = ("period", "magnitude", "phase") if self.features == "all" else (self.features,)
        distance = fit_harmonic_distance(signatures, people, orders=orders, parts=parts, weighting=self.weighting)
        return lambda probes: -distance(probes)


def fit_harmonic_distance(
    signatures: Sequence[Signature],
    people: Sequence[str],
    *,
    orders: Collection[str],
    parts: Collection[str],
    weighting: Weighting,
) -> Callable[[Sequence[Signature]], Floats]:
    """Distances (probes, gallery walks). Phases are relative to the feature that is purest in the gallery."""
    reference = int(np.argmin(np.nan_to_num(stacked(signatures, "impurity").mean(axis=0), nan=np.inf)))
    kinds = [name.split()[:2] for name in HARMONIC_FEATURES]
    chosen = np.array([order in orders and part in parts for order, part in kinds])
    chosen[_FIRST_PHASES.start + reference] = False
    angular = np.array([part == "phase" for _, part in kinds])[chosen]

    def vectors(walks: Sequence[Signature]) -> Floats:
        return _relative(stacked(walks, "harmonics"), reference)[:, chosen]

    decades = 10 if "second" in orders else 9
    distance = WeightedDistance(vectors(signatures), people, angular=angular, weighting=weighting, decades=decades)
    return lambda probes: distance(vectors(probes))


def _spectrum(walk: Walk) -> Signature:
    period, times = step_period(walk), walk.times - walk.times[0]
    series = bridged(times, walk_series(walk)[:, : len(REGION_FEATURES)])
    _, first, second = harmonics(times, series, period, 2)
    second_phase = np.angle(second * np.conj(first) ** 2)
    vector = [[period if walk.timed else np.nan], np.abs(first), np.angle(first), np.abs(second), second_phase]
    return {"harmonics": np.concatenate(vector, dtype=np.float32), "impurity": _impurity(times / period, series)}


def _impurity(steps: Floats, series: Floats) -> Floats:
    """Eq. 3.9: the second moment of each spectrum about the step frequency, which is 1 here."""
    samples = np.arange(0, min(steps[-1], _MOST_STEPS), 1 / _SAMPLES_A_STEP)
    even = np.array([np.interp(samples, steps, column) for column in (series - mean_and_deviation(series)[0]).T])
    spectra = np.abs(np.fft.rfft(even, _FFT_SAMPLES))[:, 1:] + 1e-12
    moments = spectra @ (np.fft.rfftfreq(_FFT_SAMPLES, 1 / _SAMPLES_A_STEP)[1:] - 1) ** 2 / spectra.sum(axis=1)
    return np.asarray(moments, np.float32)


def _relative(vectors: Floats, reference: int) -> Floats:
    phases = vectors[:, _FIRST_PHASES]
    relative = vectors.copy()
    relative[:, _FIRST_PHASES] = (phases - phases[:, [reference]] + np.pi) % (2 * np.pi) - np.pi
    return relative
