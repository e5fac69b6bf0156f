"""The `bands` method."""

from collections.abc import Iterator, Sequence
from typing import Literal

from gaitprint.core.arrays import Arrays
from gaitprint.core.walk import AnyWalk, Walk
from gaitprint.matching.bands.projection import gallery_vectors, learn, training_walks
from gaitprint.matching.bands.scorer import BandScorer
from gaitprint.matching.bands.signature import signature_of, with_frames
from gaitprint.matching.bands.step import AlignedFrames, align_frames
from gaitprint.matching.by_stretches import ByStretches, joined
from gaitprint.matching.matcher import Scorer, Signature
from gaitprint.matching.silhouette_matcher import SilhouetteMatcher, seen_by_one_camera
from gaitprint.matching.staged_fit import fit_in_stages
from gaitprint.motion.period import step_period
from gaitprint.motion.registration import RegisteredFrames, register_frames
from gaitprint.motion.stretches import stretches_of

Step = Literal["stretches", "upright", "side-on", "symmetric", "frame-weights", "motion", "made-up", "seen", "bands"]
_FRAME_STEPS = ("upright", "side-on", "symmetric", "frame-weights")
_SIGNATURE_STEPS = ("stretches", *_FRAME_STEPS)


class Bands(SilhouetteMatcher):
    """Shape and phase-aligned motion in eight bands of the body, each whitened by how one person varies.

    `without` leaves out steps, to measure what they bring; docs/auto-2d.md explains each.
    """

    without: tuple[Step, ...] = ()

    @property
    def signature_key(self) -> str:
        return "/".join(["bands", str(self.version), *(step for step in _SIGNATURE_STEPS if step in self.without)])

    def describe(self, walk: Walk) -> Signature:
        return joined([signature for signature, _ in self._extract(walk)])

    def probe_signature(self, walk: AnyWalk) -> Signature:
        return joined([with_frames(*stretch) for stretch in self._extract(seen_by_one_camera(walk))])

    def fit(self, signatures: Sequence[Signature], people: Sequence[str]) -> Scorer:
        return fit_in_stages(ByStretches(self), signatures, people)

    def training_walks(self, people: Sequence[str]) -> list[int]:
        return training_walks(people)

    def learn(self, signatures: Sequence[Signature], people: Sequence[str]) -> Arrays:
        return learn(signatures, people, self.without)

    def project(self, model: Arrays, signatures: Sequence[Signature]) -> Arrays:
        return gallery_vectors(model, signatures, self.without)

    def scorer(self, model: Arrays, vectors: Arrays, people: Sequence[str], training: Sequence[int]) -> Scorer:
        return BandScorer(model, vectors, people, training, self.without)

    def _extract(self, walk: Walk) -> Iterator[tuple[Signature, AlignedFrames]]:
        """Of each stretch, or of the whole pass if it has one view."""
        upright, side_on, symmetric, weighted = (step not in self.without for step in _FRAME_STEPS)
        stretches = [] if "stretches" in self.without else stretches_of(walk)
        for part in [walk.take(stretch.frames) for stretch in stretches] or [walk]:
            registered = register_frames(part, weighted=weighted, period=step_period(walk))
            frames = align_frames(registered, upright=upright, side_on=side_on, symmetric=symmetric)
            yield signature_of(frames) | self._more(walk, registered), frames

    def _more(self, walk: Walk, registered: RegisteredFrames) -> Signature:
        """What a method that builds on this one also keeps."""
        return {}
