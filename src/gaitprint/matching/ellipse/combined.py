"""Orientation histograms together with parts of the first harmonic (Lee 2002, 4.6)."""

from collections.abc import Sequence

import numpy as np
from pydantic import Field

from gaitprint.core.arrays import Floats
from gaitprint.core.walk import Walk
from gaitprint.matching.ellipse.harmonic import EllipseHarmonic, Part, fit_harmonic_distance
from gaitprint.matching.ellipse.histogram import EllipseHistogram
from gaitprint.matching.ellipse.series import EllipseMatcher
from gaitprint.matching.matcher import Scorer, Signature

_HISTOGRAMS = EllipseHistogram(features="orientation")
_SAMPLE = 100  # Of the gallery's walks: enough for the spread of each part's scores.


class EllipseCombined(EllipseMatcher):
    """The histograms' score less the harmonic distance, scaled so that both spread alike in the gallery (eq. 4.4)."""

    add: tuple[Part, ...] = Field(("period", "phase"), min_length=1)

    def describe(self, walk: Walk) -> Signature:
        return _HISTOGRAMS.describe(walk) | EllipseHarmonic().describe(walk)

    def fit(self, signatures: Sequence[Signature], people: Sequence[str]) -> Scorer:
        similarity = _HISTOGRAMS.fit(signatures, people)
        distance = fit_harmonic_distance(signatures, people, orders=["first"], parts=self.add, weighting="equal")
        sample = np.arange(0, len(signatures), len(signatures) // _SAMPLE + 1)
        walks = [signatures[index] for index in sample.tolist()]
        distances = distance(walks)
        pairs = np.isfinite(distances) & (sample[:, None] != np.arange(len(signatures)))
        factor, usual = 0.0, 0.0
        if pairs.any() and (spread := distances[pairs].std()) > 1e-6:
            factor, usual = float(similarity(walks)[pairs].std() / spread), float(distances[pairs].mean())

        def score(probes: Sequence[Signature]) -> Floats:
            # A period that is missing speaks neither for nor against.
            return similarity(probes) - factor * np.nan_to_num(distance(probes), posinf=usual)

        return score
