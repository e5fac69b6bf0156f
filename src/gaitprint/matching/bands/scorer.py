"""Scores against a gallery, band by band, and what they rest on."""

from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np

from gaitprint.core.arrays import Floats, Integers
from gaitprint.matching.bands.signature import frames_of, pictures_of
from gaitprint.matching.bands.space import BandSpace
from gaitprint.matching.bands.step import step_pictures
from gaitprint.matching.bands.variation import features, made_up_changes, seen_changes
from gaitprint.matching.matcher import Signature
from gaitprint.matching.similarity import part_margins, similarity
from gaitprint.matching.support import Support
from gaitprint.motion.network import REGIONS

_SAMPLE_WALKS, _SAMPLE_WALKS_EACH, _CHANGED_WALKS = 256, 8, 12
_WALKS_AT_ONCE = 256


class BandScorer:
    """A score is the mean over the bands of -log(1 - 0.95 cosine), less the probe's usual score in the gallery."""

    def __init__(self, signatures: Sequence[Signature], people: Sequence[str], *, without: Collection[str]) -> None:
        self._without, self._people = without, people
        self._sample, owners = _sample(signatures, people)
        self._others_share = np.float32(1 - 1 / (owners.max() + 1))
        sample = self._features(pictures_of([signatures[index] for index in self._sample]))
        changes = [sample[:0]]
        if "made-up" not in without:
            changes.append(made_up_changes(sample[:: -(-len(sample) // _CHANGED_WALKS)]))
        if "seen" not in without:
            changes.append(seen_changes(sample, owners))
        bands = zip(self._bands(sample), self._bands(np.concatenate(changes)), strict=True)
        self._spaces = [BandSpace(walks, own_changes) for walks, own_changes in bands]
        blocks = [self._gallery_vectors(block) for block in _blocks(signatures)]
        self._gallery = [np.concatenate(parts) for parts in zip(*blocks, strict=True)]

    def __call__(self, probes: Sequence[Signature]) -> Floats:
        scores = np.empty((len(probes), len(self._people)), np.float32)
        for first in range(0, len(probes), _WALKS_AT_ONCE):
            scores[first : first + _WALKS_AT_ONCE] = self._similarity(probes[first : first + _WALKS_AT_ONCE])
        # A noisy or oblique probe is far from everyone. Measuring from its usual score puts all probes on one scale.
        scores -= self._others_share * scores[:, self._sample].mean(axis=1, keepdims=True)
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
        by_band = part_margins(vectors, self._gallery, walk_index, self._others(walk_index))
        whole, *partial = by_band.mean(axis=0, dtype=float)
        regions = dict(zip(REGIONS if len(by_band) > 1 else ("body",), by_band[:, 0].tolist(), strict=True))
        owed = (count - 1) * (whole - np.array(partial))
        # Any frame lowers the noise, whoever it shows, so only what it brings beyond the others counts.
        owed += frames.weights * (whole - owed.sum() / frames.weights.sum())
        return Support(regions, frames.times, owed)

    def _similarity(self, probes: Sequence[Signature]) -> Floats:
        return similarity(self._probe_vectors(pictures_of(probes), self._clear(probes)), self._gallery)

    def _clear(self, probes: Sequence[Signature]) -> Floats:
        """(regions, probes, 1): how far each counts, up to 1."""
        return np.ones((len(REGIONS), len(probes), 1), np.float32)

    def _others(self, walk_index: int) -> list[int]:
        return [index for index in self._sample if self._people[index] != self._people[walk_index]]

    def _features(self, pictures: Floats) -> Floats:
        return features(pictures, motion="motion" not in self._without)

    def _bands(self, walks: Floats) -> list[Floats]:
        parts = np.split(walks, 1 if "bands" in self._without else len(REGIONS), axis=2)
        return [part.reshape(len(part), np.prod(part.shape[1:])) for part in parts]

    def _gallery_vectors(self, signatures: Sequence[Signature]) -> list[Floats]:
        bands = self._bands(self._features(pictures_of(signatures)))
        return [space.gallery_vectors(band) for space, band in zip(self._spaces, bands, strict=True)]

    def _probe_vectors(self, pictures: Floats, clear: Floats) -> list[Floats]:
        bands = self._bands(self._features(pictures))
        shares = clear if len(bands) > 1 else [1]
        return [
            space.probe_vectors(band) * share for space, band, share in zip(self._spaces, bands, shares, strict=True)
        ]


def _blocks(signatures: Sequence[Signature]) -> list[Sequence[Signature]]:
    return [signatures[first : first + _WALKS_AT_ONCE] for first in range(0, len(signatures), _WALKS_AT_ONCE)]


def _sample(signatures: Sequence[Signature], people: Sequence[str]) -> tuple[list[int], Integers]:
    """The walks to learn from, whatever the gallery's order, and their people numbered from 0."""
    walks_of = defaultdict(list)
    for index, person in enumerate(people):
        walks_of[person].append(index)
    each = max(_SAMPLE_WALKS_EACH, _SAMPLE_WALKS // len(walks_of))
    total = sum(min(len(walks), each) for walks in walks_of.values())
    groups = [
        sorted(walks_of[person], key=lambda index: signatures[index]["step"].tobytes())[:each]
        for person in sorted(walks_of)[:: -(-total // _SAMPLE_WALKS)]
    ]
    return [index for group in groups for index in group], np.repeat(range(len(groups)), [*map(len, groups)])
