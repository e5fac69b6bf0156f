"""From a comparison to a likelihood ratio for one known person."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import product

import numpy as np

from gaitprint.core.arrays import Floats
from gaitprint.core.walk import overlap_in_time
from gaitprint.recognition.comparison import Comparison
from gaitprint.recognition.copies import require_no_copy
from gaitprint.recognition.model import MODEL
from gaitprint.recognition.passes import walks_of
from gaitprint.recognition.ratio import log10_bounds, log10_lr, normalised_score
from gaitprint.recognition.score_normalisation import CohortScores, ScoreNormalisation, WithheldError, normalise_score
from gaitprint.recognition.trials import Trial

_INTERVAL_QUANTILES, _RESAMPLES = (0.025, 0.975), 400  # A 95% interval, with ten resamples beyond each end.


@dataclass(frozen=True, eq=False)
class WeightOfEvidence:
    """The `reference` sets the ratio's bounds. `least` is the cohort that gives the lowest normalised score."""

    normalisation: ScoreNormalisation
    reference: CohortScores
    least: CohortScores
    trials: list[Trial]

    @property
    def normalised(self) -> float:
        return self.least.normalised * self.normalisation.share_kept

    @property
    def bounds(self) -> tuple[float, float]:
        least, most = log10_bounds(len(self.reference.other_scores))
        return max(least, MODEL.least_log10_lr_if_unlike) if self.normalisation.unlike else least, most

    @property
    def log10_lr(self) -> float:
        return self._ratio(self.least.normalised, self._genuine_scores)

    def interval(self) -> tuple[float, float]:
        """95% of the ratios that other samples of as many people would give (a seeded bootstrap)."""
        random, least, genuine_scores = np.random.default_rng(0), self.least, self._genuine_scores
        others = random.choice(np.sort(least.other_scores), (_RESAMPLES, len(least.other_scores)))
        normalised = normalised_score(least.score, others, least.usual_deviation).tolist()
        ratios = [self._ratio(one, random.choice(genuine_scores, len(genuine_scores))) for one in normalised]
        low, high = np.quantile(ratios, _INTERVAL_QUANTILES)
        return min(float(low), self.log10_lr), max(float(high), self.log10_lr)

    def _ratio(self, undiscounted: float, genuine_scores: Floats) -> float:
        normalised = undiscounted * np.array([1, self.normalisation.share_kept])
        same_view = self.normalisation.comparison.index.extractor.matcher.needs_camera
        whole, kept = log10_lr(normalised, len(self.reference.other_scores), genuine_scores, same_view)
        # Similarity that a shared condition may cause says nothing, so discounting it must not count against anyone.
        return float(np.clip(max(kept, min(whole, 0)), *self.bounds))

    @property
    def _genuine_scores(self) -> Floats:
        return np.array([trial.genuine_score for trial in self.trials])


def weigh_evidence(
    comparison: Comparison, person: str, *, without: Collection[str] = (), own_gallery: Comparison | None = None
) -> WeightOfEvidence:
    """Weigh "the walker is `person`" against "it is someone like the other known people, or like the cohort".

    Parameters
    ----------
    without : Collection[str]
        Known people who are to be no part of the reference.
    own_gallery : Comparison or None
        The clip against the person's own gallery, if the reference is another. What the clip shares with everyone there
        is no evidence.

    Raises
    ------
    WithheldError
        The ratio would mislead; the error says why.
    """
    require_enough(comparison.name, len(comparison.index.people) - 1, len(comparison.index.cohort))
    normalisation = normalise_score(comparison, person, without)
    comparison, known, cohort = normalisation.comparison, normalisation.gallery_cohort, normalisation.camera_cohort
    require_enough(comparison.name, len(known.other_scores), len(cohort.other_scores) if cohort else 0)
    reference = cohort if cohort and len(cohort.other_scores) >= MODEL.fewest_people else known
    samples = [known, cohort, own_gallery and _in_own_gallery(own_gallery, person)]
    usable = [sample for sample in samples if sample and len(sample.other_scores) >= MODEL.fewest_controls]
    least = min(usable, key=lambda sample: sample.normalised)
    _require_one_walker(comparison, person)
    if least.normalised > MODEL.chance_score:
        require_new_footage(comparison, person)
    trials = [
        one for one in comparison.trials if one.person not in (person, *without) and np.isfinite(one.genuine_score)
    ]
    return WeightOfEvidence(normalisation, reference, least, trials)


def require_enough(source: str, people: int, cohort: int) -> None:
    if max(people, cohort) < MODEL.fewest_people:
        cause = f"a likelihood ratio needs a reference of at least {MODEL.fewest_people} other people, and there are "
        remedy = "give a larger gallery with --reference, or a --cohort of people filmed by the clip's camera"
        raise WithheldError(source, f"{cause}{max(people, cohort)}", remedy)


def require_new_footage(comparison: Comparison, person: str) -> None:
    own = walks_of(one for one in comparison.index.known if one.person == person)
    for probe, walk in product(comparison.passes, own):
        if overlap_in_time(probe, walk) and probe.origin.sha256 and probe.origin.sha256 == walk.origin.sha256:
            cause = f"this footage is itself enrolled as {person}, so its likeness is no evidence"
            raise WithheldError(comparison.name, cause, "verify another recording")
    require_no_copy(comparison.passes, own, person)


def _in_own_gallery(comparison: Comparison, person: str) -> CohortScores:
    comparison = comparison.suited_to(person)
    scores, number = comparison.person_scores, comparison.index.people[person]
    others = np.delete(scores, number)
    return CohortScores(scores[number], others[np.isfinite(others)])


def _require_one_walker(comparison: Comparison, person: str) -> None:
    index = comparison.index
    if len(comparison.probes) == 1 or len(index.people) <= MODEL.fewest_controls:
        return
    number, rows = index.people[person], index.by_person(comparison.pass_scores)
    normalised = {
        int(track): float(normalised_score(row[number], np.delete(row, number)))
        for track, row in zip(comparison.conditions.track, rows, strict=True)
        if np.isfinite(row).all()
    }
    if normalised and max(normalised.values()) > MODEL.clear_score and min(normalised.values()) < MODEL.chance_score:
        like, unlike = max(normalised, key=normalised.__getitem__), min(normalised, key=normalised.__getitem__)
        cause = f"track {like} is like {person} and track {unlike} is not, so they may show different people"
        raise WithheldError(comparison.name, cause, "say which with --track; `gaitprint segment` shows them")
