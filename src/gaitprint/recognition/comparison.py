"""One walker, scored once against an index. Rankings, decisions, ratios and overlays are all read from that."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from gaitprint.core.arrays import Floats, Integers
from gaitprint.core.errors import UsageError
from gaitprint.core.walk import AnyWalk, Walk
from gaitprint.matching.matcher import Signature
from gaitprint.matching.support import Explains, Renders, Support
from gaitprint.recognition.camera_setup import CameraSetup, Placement
from gaitprint.recognition.conditions import Conditions
from gaitprint.recognition.index import Index
from gaitprint.recognition.model import MODEL
from gaitprint.recognition.occlusion import WholeBodies, mostly_hidden
from gaitprint.recognition.passes import PassRef, PassSignatures, extract_signatures, walks_of
from gaitprint.recognition.ranking import pool_passes
from gaitprint.recognition.ratio import Spread
from gaitprint.recognition.signatures import bare, conditions_of
from gaitprint.recognition.trials import Trial


@dataclass(frozen=True, eq=False)
class Comparison:
    """`probes` are one person's passes. Make one with `of`."""

    index: Index
    probes: PassSignatures

    @classmethod
    def of(cls, index: Index, probes: PassSignatures) -> Self:
        """Over the parts of the body that both sides show. `probes` are from the index's extractor."""
        whole = cls(index, probes)
        if index.extractor.matcher.needs_camera:
            return whole
        if share := index.whole_bodies.hidden_share(whole.conditions):
            return whole._with_legs_hidden(share, in_clip_already=True)
        return whole._as_hidden_in(index.conditions)

    def suited_to(self, person: str) -> Self:
        """The same, without the legs that are hidden in that person's walks alone."""
        if self.index.extractor.hidden or self.index.extractor.matcher.needs_camera:
            return self
        return self._as_hidden_in(self.index.conditions[self.index.owner_numbers == self.index.people[person]])

    @property
    def name(self) -> str:
        return next(iter(self.probes)).name

    @cached_property
    def passes(self) -> list[AnyWalk]:
        return walks_of(self.probes)

    @property
    def longest(self) -> AnyWalk:
        return self.passes[int(self.conditions.frames.argmax())]

    @property
    def camera_is_estimated(self) -> bool:
        return (
            self.index.extractor.matcher.estimates_camera
            and isinstance(probe := self.longest, Walk)
            and not probe.to_scale
        )

    @cached_property
    def conditions(self) -> Conditions:
        return conditions_of(self.probes.values())

    @cached_property
    def pass_scores(self) -> Floats:
        """(passes, known passes), less the camera cohort's offsets."""
        return np.asarray(self.index.scorer(self._bare) - self.index.offsets)

    @cached_property
    def scores(self) -> Floats:
        """Pooled, for each known pass."""
        return pool_passes(self.pass_scores)

    @cached_property
    def closest_passes(self) -> Integers:
        """The place of each person's best pass."""
        order = np.argsort(-self.scores, kind="stable")
        return order[np.unique(self.index.owner_numbers[order], return_index=True)[1]]

    @cached_property
    def person_scores(self) -> Floats:
        return self.scores[self.closest_passes].astype(float)

    def ranking(self, top: int) -> dict[str, float]:
        """The best people who could be compared, with their scores."""
        names, best = list(self.index.people), np.argsort(-self.person_scores, kind="stable")[:top]
        return {names[i]: float(self.person_scores[i]) for i in best if np.isfinite(self.person_scores[i])}

    def closest(self, person: str) -> PassRef:
        return list(self.index.known)[self._closest_place(person)]

    def conditions_of(self, person: str) -> Conditions:
        """Of their closest pass."""
        return self.index.conditions[[self._closest_place(person)]].view(np.recarray)

    @cached_property
    def trials(self) -> list[Trial]:
        """Of the known people, filmed like this clip."""
        probe = self.longest if self.index.extractor.matcher.needs_camera else None
        return self.index.trials(
            CameraSetup.of(self.conditions, Placement.of(probe) if isinstance(probe, Walk) else None)
        )

    @cached_property
    def spread(self) -> Spread | None:
        """The usual one among a stranger's scores, where it can be told."""
        # A large gallery shows its own spread, and rendering trials would be slow there.
        if self.index.spread or len(self.index.people) > 2 * MODEL.most_trials:
            return self.index.spread
        return Spread.of([trial.other_scores for trial in self.trials], rendered=True)

    def support(self, person: str) -> Support | None:
        """What the person's score for the longest pass rests on, where the method can say."""
        if isinstance(self.index.scorer, Explains):
            return self.index.scorer.explain(self._bare[self.conditions.frames.argmax()], self._closest_place(person))
        return None

    @property
    def can_render(self) -> bool:
        return isinstance(self.index.scorer, Renders) and isinstance(self.longest, Walk)

    def renderings(self, people: Sequence[str]) -> tuple[Walk, dict[str, Walk]]:
        """The longest pass, and each person's closest 3D walk as its camera would have seen it."""
        scorer, probe, signature = self.index.scorer, self.longest, self._bare[self.conditions.frames.argmax()]
        if not isinstance(scorer, Renders) or not isinstance(probe, Walk):
            raise UsageError("overlays need everyone enrolled with --rig, and one camera's probe")
        return probe, {name: scorer.rendered(signature, self._closest_place(name)) for name in people}

    @cached_property
    def _bare(self) -> list[Signature]:
        """Kept, as a scorer may know a probe again by its identity."""
        return list(map(bare, self.probes.values()))

    def _closest_place(self, person: str) -> int:
        return int(self.closest_passes[self.index.people[person]])

    def _as_hidden_in(self, known: Conditions) -> Self:
        if not mostly_hidden(known) or mostly_hidden(self.conditions):
            return self
        hidden = known[known.legs_hidden]
        share = self.index.whole_bodies.hidden_share(hidden) or WholeBodies(self.conditions).hidden_share(hidden)
        return self._with_legs_hidden(share) if share else self

    def _with_legs_hidden(self, share: float, *, in_clip_already: bool = False) -> Self:
        index = self.index.with_legs_hidden(share)
        probes = self.probes if in_clip_already else extract_signatures(self.probes, index.extractor)
        # A method that needs the feet can use the whole walks or nothing.
        return type(self)(index, probes) if probes and index.people.keys() == self.index.people.keys() else self
