"""Scores against a gallery, band by band, and what they rest on."""

from collections.abc import Collection, Sequence

import numpy as np

from gaitprint.core.arrays import Array, Arrays, Floats
from gaitprint.matching.bands.projection import probe_vectors
from gaitprint.matching.bands.signature import frames_of, pictures_of
from gaitprint.matching.bands.step import step_pictures
from gaitprint.matching.matcher import Signature
from gaitprint.matching.similarity import part_margins, similarity
from gaitprint.matching.staged_fit import WALKS_AT_ONCE
from gaitprint.matching.support import Support
from gaitprint.motion.network import REGIONS


class BandScorer:
    """A score is the mean over the bands of -log(1 - 0.95 cosine), less the probe's usual score in the gallery."""

    def __init__(
        self, model: Arrays, vectors: Arrays, people: Sequence[str], training: Sequence[int], without: Collection[str]
    ) -> None:
        self._model, self._vectors, self._people, self._without = model, vectors, people, without
        self._sample = [training[place] for place in model["sample"]]

    def __call__(self, probes: Sequence[Signature]) -> Floats:
        scores = np.empty((len(probes), len(self._people)), np.float32)
        for first in range(0, len(probes), WALKS_AT_ONCE):
            scores[first : first + WALKS_AT_ONCE] = self._similarity(probes[first : first + WALKS_AT_ONCE])
        # A noisy or oblique probe is far from everyone. Measuring from its usual score puts all probes on one scale.
        scores -= self._model["others_share"] * scores[:, self._sample].mean(axis=1, keepdims=True)
        return scores

    def explain(self, probe: Signature, walk_index: int) -> Support:
        """By how much each band, and each frame, fits this gallery walk better than it fits other people's.

        A frame's value is the jackknife's: what the whole walk's margin owes to having that frame in it.
        """
        frames = frames_of(probe)
        count = len(frames.times)
        left_out = [None, *range(count)]
        variants = [
            step_pictures(frames.pictures, frames.steps, frames.weights * (np.arange(count) != one)) for one in left_out
        ]
        vectors = self._probe_vectors(np.array(variants), self._clear([probe]))
        by_band = part_margins(vectors, self._gallery("band"), walk_index, self._others(walk_index))
        whole, *partial = by_band.mean(axis=0, dtype=float)
        regions = dict(zip(REGIONS if len(by_band) > 1 else ("body",), by_band[:, 0].tolist(), strict=True))
        owed = (count - 1) * (whole - np.array(partial))
        # Any frame lowers the noise, whoever it shows, so only what it brings beyond the others counts.
        owed += frames.weights * (whole - owed.sum() / frames.weights.sum())
        return Support(regions, frames.times, owed)

    def _similarity(self, probes: Sequence[Signature]) -> Floats:
        return similarity(self._probe_vectors(pictures_of(probes), self._clear(probes)), self._gallery("band"))

    def _clear(self, probes: Sequence[Signature]) -> Floats:
        """(regions, probes, 1): how far each counts, up to 1."""
        return np.ones((len(REGIONS), len(probes), 1), np.float32)

    def _others(self, walk_index: int) -> list[int]:
        return [index for index in self._sample if self._people[index] != self._people[walk_index]]

    def _gallery(self, kind: str) -> list[Array]:
        """The vectors (walks, size) that are named `kind` and a number."""
        return [self._vectors[name] for name in sorted(self._vectors) if name.startswith(kind)]

    def _probe_vectors(self, pictures: Floats, clear: Floats) -> list[Floats]:
        bands = probe_vectors(self._model, pictures, self._without)
        return [band * share for band, share in zip(bands, clear if len(bands) > 1 else [1], strict=True)]
