"""A method fitted on known people's passes, with all that is learnt from them once for many clips."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from gaitprint.core.arrays import Floats, Integers
from gaitprint.matching.matcher import Scorer, Signature
from gaitprint.recognition.camera_setup import CameraSetup
from gaitprint.recognition.conditions import Conditions
from gaitprint.recognition.model import MODEL
from gaitprint.recognition.occlusion import WholeBodies
from gaitprint.recognition.passes import PassRef, PassSignatures, extract_signatures
from gaitprint.recognition.ranking import best_by_label, best_by_number, pooled_scores
from gaitprint.recognition.ratio import Spread
from gaitprint.recognition.signatures import SignatureExtractor, conditions_of, scores_of
from gaitprint.recognition.trials import Trial, run_trials

# So many people's walks, each scored for so many others, give the spread to within a few percent.
_MOST_PROBING_PEOPLE, _MOST_SCORED_PEOPLE = 32, 500


@dataclass(frozen=True, eq=False)
class Index:
    """Scores have a column for each `known` pass. `cohort` has the probe signatures of each of its people."""

    extractor: SignatureExtractor
    known: Mapping[PassRef, Signature] = field(repr=False)
    cohort: Sequence[PassSignatures] = field(default=(), repr=False)
    _with_hidden_legs: dict[float, "Index"] = field(init=False, default_factory=dict, repr=False)
    _trials: dict[CameraSetup, list[Trial]] = field(init=False, default_factory=dict, repr=False)

    @cached_property
    def owners(self) -> list[str]:
        return [one.person for one in self.known]

    @cached_property
    def people(self) -> dict[str, int]:
        """Each person's number, in order of appearance."""
        return {person: number for number, person in enumerate(dict.fromkeys(self.owners))}

    @cached_property
    def owner_numbers(self) -> Integers:
        return np.fromiter(map(self.people.__getitem__, self.owners), np.int64, len(self.owners))

    @cached_property
    def has_hulls(self) -> bool:
        return any(one.in_3d for one in self.known)

    @cached_property
    def conditions(self) -> Conditions:
        return conditions_of(self.known.values())

    @cached_property
    def scorer(self) -> Scorer:
        return self.extractor.fit(list(self.known.values()), self.owners)

    def by_person(self, scores: Floats) -> Floats:
        """From (..., passes) to the best (..., people)."""
        return best_by_number(scores, self.owner_numbers)

    @cached_property
    def offsets(self) -> Floats:
        """What the cohort's camera adds to the score of each pass, whoever walks. A few people say little of that.

        A method that renders through the camera has no such offset: it would only raise people of unusual build.
        """
        if not self.cohort or self.extractor.matcher.needs_camera:
            return np.zeros(len(self.known), np.float32)
        return np.asarray(self._cohort_means / (1 + MODEL.cohort_prior / len(self.cohort)), np.float32)

    @cached_property
    def cohort_scores(self) -> Floats:
        """(cohort, people), less the offsets, and as far from the mean as from that of the rest of the cohort."""
        own = (self._cohort_rows - self._cohort_means) * len(self.cohort) / max(len(self.cohort) - 1, 1)
        return self.by_person(self._cohort_means - self.offsets + own)

    @cached_property
    def cohort_conditions(self) -> Conditions:
        """Of one pass of each person."""
        return conditions_of(next(iter(passes.values())) for passes in self.cohort)

    @cached_property
    def whole_bodies(self) -> WholeBodies:
        return WholeBodies(self.conditions)

    def with_legs_hidden(self, share: float) -> "Index":
        """The same people, put through that loss."""
        if share == self.extractor.hidden:
            return self
        if share not in self._with_hidden_legs:
            extractor = replace(self.extractor, hidden=share)
            cohort = [passes for person in self.cohort if (passes := extract_signatures(person, extractor))]
            self._with_hidden_legs[share] = self._extracted_by(extractor, cohort)
        return self._with_hidden_legs[share]

    def trials(self, setup: CameraSetup) -> list[Trial]:
        if setup not in self._trials:
            self._trials[setup] = run_trials(self.extractor, self.known, setup)
        return self._trials[setup]

    @cached_property
    def spread(self) -> Spread | None:
        """From some walks' scores for the other people: the cohort's, or else known walks' that can be probes."""
        if len(self.cohort) >= MODEL.fewest_controls:
            return Spread.of(list(self.cohort_scores))
        return None if self.extractor.matcher.needs_camera else self._spread_among_known()

    def _spread_among_known(self) -> Spread | None:
        sample, signatures = SpreadSample.of(self.owners), list(self.known.values())
        return sample.spread(scores_of(self.scorer, [signatures[place] for place in sample.probes])[:, sample.known])

    def _extracted_by(self, extractor: SignatureExtractor, cohort: Sequence[PassSignatures]) -> "Index":
        return Index(extractor, extract_signatures(self.known, extractor), cohort)

    @cached_property
    def _cohort_rows(self) -> Floats:
        return pooled_scores(self.scorer, [list(passes.values()) for passes in self.cohort]).astype(float)

    @cached_property
    def _cohort_means(self) -> Floats:
        compared = np.isfinite(self._cohort_rows)
        return np.asarray(np.where(compared, self._cohort_rows, 0).sum(axis=0) / np.maximum(compared.sum(axis=0), 1))


@dataclass(frozen=True, eq=False)
class SpreadSample:
    """The places of the passes that show a gallery's spread: some people's last as `probes`, and more people's all."""

    probes: Integers
    known: Integers
    owners: Sequence[str]

    @classmethod
    def of(cls, owners: Sequence[str]) -> Self:
        last = dict(zip(owners, range(len(owners)), strict=True))
        names = sorted(last)
        probes = [last[name] for name in names[:: 1 + len(names) // _MOST_PROBING_PEOPLE]]
        scored = set(names[:: 1 + len(names) // _MOST_SCORED_PEOPLE])
        return cls(np.array(probes), np.flatnonzero(list(map(scored.__contains__, owners))), owners)

    def spread(self, scores: Floats) -> Spread | None:
        """From the scores (probes, known)."""
        people, best = best_by_label(scores, [self.owners[place] for place in self.known])
        is_own = np.array([[self.owners[place] == person for person in people] for place in self.probes])
        return Spread.of(list(np.where(is_own, -np.inf, best.astype(float))))
