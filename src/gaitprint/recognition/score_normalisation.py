"""One person's score for a clip, normalised against cohorts. Decisions and likelihood ratios both rest on it.

The gallery cohort is the other enrolled people who were recorded under matching conditions. The camera cohort
(`--cohort`, and plain `cohort` elsewhere) is other people who were filmed by the clip's camera.
"""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from gaitprint.core.arrays import Flags, Floats, Integers
from gaitprint.core.errors import InputError
from gaitprint.core.notices import Kind
from gaitprint.core.walk import Walk
from gaitprint.motion.camera_gait import camera_gait
from gaitprint.motion.floor_traits import height_change
from gaitprint.motion.self_calibration import with_camera
from gaitprint.motion.sight_lines import SightLines
from gaitprint.recognition.comparison import Comparison
from gaitprint.recognition.condition_mismatch import (
    MEASURED,
    Atypicality,
    atypicality,
    bulge,
    gaps,
    too_far,
    view_gaps_deg,
)
from gaitprint.recognition.conditions import Conditions, usual, view_in_words
from gaitprint.recognition.model import MODEL
from gaitprint.recognition.occlusion import mostly_hidden
from gaitprint.recognition.ratio import normalised_score

_MOST_PEOPLE_LOOKED_AT = 40
_CHECK_CALIBRATION = "see whether it fits with `gaitprint calibrate check --views`"
_FILM_OTHERS = "give a --cohort of other people who were filmed like the clip, or enrol everyone in one way"


class WithheldError(InputError):
    """A decision or a ratio would mislead."""

    def __init__(self, source: str, cause: str, remedy: str, kind: Kind = "conditions") -> None:
        super().__init__(source, cause, remedy)
        self.kind = kind


@dataclass(frozen=True, eq=False)
class CohortScores:
    """The clip's `score` for the person, and scores that chance gives."""

    score: float
    other_scores: Floats
    usual_deviation: float = 0

    @property
    def normalised(self) -> float:
        return float(normalised_score(self.score, self.other_scores, self.usual_deviation))


@dataclass(frozen=True, eq=False)
class ScoreNormalisation:
    """Of `person`, in a `comparison` that suits their walks.

    Attributes
    ----------
    gallery_cohort : CohortScores
        The clip's scores for the other known people who are a fair comparison.
    camera_cohort : CohortScores or None
        The scores of `--cohort` scores for the person, if it is large enough to have a spread.
    unlike : list[str]
        The conditions in which the clip differs from the person's walk.
    """

    comparison: Comparison
    person: str
    gallery_cohort: CohortScores
    camera_cohort: CohortScores | None
    atypicality: Atypicality
    unlike: list[str]

    @property
    def share_kept(self) -> float:
        """Of the normalised score: what is rare in both walks may be a condition that they share."""
        kept = MODEL.share_kept_if_estimated if self.comparison.camera_is_estimated else 1
        return kept / math.sqrt(1 + MODEL.discount * self.atypicality.shared)


def normalise_score(comparison: Comparison, person: str, without: Collection[str] = ()) -> ScoreNormalisation:
    """`without` names known people to leave out. Raises `WithheldError` where the person can't be weighed fairly."""
    comparison = comparison.suited_to(person)
    index, scores, number = comparison.index, comparison.person_scores, comparison.index.people[person]
    if not np.isfinite(scores[number]):
        raise WithheldError(comparison.name, f"this walk can't be compared with any of {person}", "try the method auto")
    others = np.isfinite(scores)
    others[[number, *(index.people[name] for name in without if name in index.people)]] = False
    own, cohort = comparison.conditions_of(person), None
    deviation = index.spread.deviation if index.spread else 0
    if len(index.cohort) >= MODEL.fewest_controls:
        column = index.cohort_scores[:, number]
        cohort = CohortScores(scores[number], column[np.isfinite(column)], deviation)
        cohort = cohort if len(cohort.other_scores) >= MODEL.fewest_controls else None
    matched, unlike = _gallery_cohort(comparison, person, own, others, has_cohort=bool(cohort))
    known = CohortScores(scores[number], scores[matched], deviation)
    if index.extractor.matcher.needs_camera:
        _require_sound_calibration(comparison, person, own, known)
        _require_no_load(comparison, person, own, matched, known)
    found = _atypicality(comparison, own, matched, has_cohort=bool(cohort))
    if found.shared > MODEL.most_shared_atypicality:
        cause = (
            f"this clip and the walk of {person} differ from the other people's in the same way ({found.where}), as "
            f"a load, a coat, a shadow or another camera would make them, so anyone who was recorded in that way "
            f"would seem like {person}"
        )
        raise WithheldError(comparison.name, cause, _FILM_OTHERS)
    hidden_in_one = mostly_hidden(comparison.conditions) != mostly_hidden(own)
    unlike += ["hidden legs"] * bool(index.extractor.hidden or hidden_in_one)
    unlike += ["the look of the masks"] * (found.clip > MODEL.most_clip_atypicality)
    return ScoreNormalisation(comparison, person, known, cohort, found, unlike)


def _gallery_cohort(
    comparison: Comparison, person: str, own: Conditions, others: Flags, *, has_cohort: bool
) -> tuple[Flags, list[str]]:
    """Those of the `others` who were filmed about as much like the clip as `own` was, and how `own` is unlike it."""
    index, clip = comparison.index, comparison.conditions
    if index.extractor.matcher.needs_camera:
        return others, []
    # A clip that shows no view is taken to share the person's, which is the worst case.
    view_deg = own.view_deg[0] if np.isnan(seen_deg := usual(clip.view_deg)).any() else seen_deg
    own_gaps = gaps(clip, own, view_deg)[0]
    unlike = [name for name, gap in zip(MEASURED, own_gaps, strict=True) if gap > 1]
    in_3d = index.has_hulls and not next(iter(comparison.probes)).in_3d
    remedy = "give its calibration with --camera" if in_3d else _FILM_OTHERS
    view = f"this clip's view ({view_in_words(view_deg, float(usual(clip.sweep_deg)))})"
    too_distant = f"{person} was not enrolled from anywhere near {view}"
    view_apart = view_gaps_deg(clip, own, view_deg)[0] / MODEL.farthest_view_deg
    # From the side to the front, real people's scores are no better than chance, and no cohort mends that.
    if view_apart[0] > 1:
        raise WithheldError(comparison.name, too_distant, remedy if in_3d else "use a walk of theirs from this view")
    if has_cohort and too_far(gaps(clip, index.cohort_conditions, view_deg), own_gaps).any(axis=1).mean() <= 0.5:
        return others, unlike
    if np.linalg.norm(view_apart) > 1:
        raise WithheldError(comparison.name, too_distant, remedy)
    far = too_far(gaps(clip, index.conditions, view_deg), own_gaps)
    matched = others & (np.bincount(index.owner_numbers, ~far.any(axis=1)) > 0)
    if matched.sum() >= MODEL.fewest_people:
        return matched, unlike
    # A minority that is further off only widens the spread.
    if 2 * matched.sum() >= others.sum():
        return others, unlike
    condition = MEASURED[far.sum(axis=0).argmax()]
    how = f"from {view}" if condition == "view" else f"with a {condition} like this clip's"
    cause = f"only {matched.sum() + 1} of {others.sum() + 1} people were enrolled {how}, so anyone would seem like them"
    raise WithheldError(comparison.name, cause, remedy)


def _atypicality(comparison: Comparison, own: Conditions, matched: Flags, *, has_cohort: bool) -> Atypicality:
    """Against the known people or the cohort, whichever shares more of the conditions."""
    index = comparison.index
    if index.extractor.matcher.needs_camera:
        return Atypicality()
    groups = [_closest_conditions(comparison, matched), *([_some(index.cohort_conditions)] if has_cohort else [])]
    found = [atypicality(comparison.conditions, own, group) for group in groups if len(group) >= MODEL.fewest_controls]
    if not found:
        return Atypicality()
    least, most = (pick(found, key=lambda one: one.shared) for pick in (min, max))
    # A cohort takes out what a condition adds for everyone, but not what it does to the differences between people.
    residue = MODEL.cohort_residue * max(min(most.shared, MODEL.most_shared_atypicality) - least.shared, 0)
    return replace(least, shared=least.shared + residue)


def _closest_conditions(comparison: Comparison, people: Flags) -> Conditions:
    """Of their best passes, whatever the order of enrolment."""
    by_name = np.argsort(np.array(list(comparison.index.people))[people])
    return _some(comparison.index.conditions, comparison.closest_passes[people][by_name])


def _some(conditions: Conditions, places: Integers | None = None) -> Conditions:
    places = np.arange(len(conditions)) if places is None else places
    return conditions[places[:: 1 + len(places) // _MOST_PEOPLE_LOOKED_AT]].view(np.recarray)


def _require_no_load(comparison: Comparison, person: str, own: Conditions, matched: Flags, known: CohortScores) -> None:
    """A clip's look can't be set beside a 3D walk's, so any clip that is like it is taken to share its conditions."""
    if matched.sum() < MODEL.fewest_controls or known.normalised <= MODEL.chance_score:
        return
    factor, region = bulge(own, _closest_conditions(comparison, matched))
    if factor > MODEL.most_bulge:
        cause = (
            f"the 3D walk of {person} is {factor - 1:.0%} deeper at the {region} than their build explains, as with a "
            f"load or a coat, so anyone who has one would seem like {person}"
        )
        raise WithheldError(comparison.name, cause, "enrol them again without it, or everyone with it")


def _require_sound_calibration(comparison: Comparison, person: str, own: Conditions, known: CohortScores) -> None:
    if isinstance(given := comparison.longest, Walk) and (probe := with_camera(given)).camera:
        gait = camera_gait(probe, whole_cycle=False)
        fault = (
            "the camera moves"
            if probe.camera_moves
            else height_change(probe.camera, SightLines.of(probe, probe.camera), gait)
        )
        if fault and not given.camera:
            cause = f"no camera above a level floor fits this clip: {fault}"
            raise WithheldError(comparison.name, cause, "pick a part on level ground, or give --camera", "calibration")
        if fault:
            cause = f"the calibration of camera {probe.camera.name} doesn't fit this clip: {fault}"
            raise WithheldError(comparison.name, cause, _CHECK_CALIBRATION, "calibration")
    seen_m, enrolled_m = usual(comparison.conditions.stature_m), own.stature_m[0]
    # Where the shapes differ too, another stature is only what another person would have.
    alike = len(known.other_scores) < MODEL.fewest_controls or known.normalised > MODEL.chance_score
    if alike and abs(seen_m - enrolled_m) > MODEL.most_stature_error_m:
        cause = (
            f"by the calibration the walker is {seen_m:.2f} m tall, but {person} is {enrolled_m:.2f} m, "
            "so either the calibration is wrong or this is someone else"
        )
        raise WithheldError(comparison.name, cause, _CHECK_CALIBRATION, "stature")
