"""The default for a 3D gallery and one camera's probe. The method is explained in docs/auto-3d.md."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal

import numpy as np
from pydantic import Field

from gaitprint.core.arrays import Floats, Integers
from gaitprint.core.errors import InputError
from gaitprint.core.parallel import parallel_map
from gaitprint.core.runs import Hulls
from gaitprint.core.walk import AnyWalk, HullWalk, Walk
from gaitprint.formats.packing import walk_from_arrays
from gaitprint.geometry.projection import project_hulls
from gaitprint.matching.camera_matcher import CameraMatcher
from gaitprint.matching.fit.costs import Scale, point_costs, quick_costs, stature_evidence
from gaitprint.matching.fit.posing import Alignment, Refiner, body_poses, fit_alignment, initial_alignment
from gaitprint.matching.fit.refocusing import refined_camera
from gaitprint.matching.fit.template import Template, template_arrays
from gaitprint.matching.hull.cycles import gait_from_arrays
from gaitprint.matching.matcher import Signature
from gaitprint.matching.support import Support
from gaitprint.motion.camera_gait import camera_gait
from gaitprint.motion.gait import Gait
from gaitprint.motion.hull_gait import hull_gait
from gaitprint.motion.self_calibration import with_camera

Step = Literal["own-pose", "trust", "fatness", "stature", "camera"]

# Lower edges, on the standard body.
_REGIONS_M = {"head": 1.45, "shoulders and chest": 1.15, "waist and hips": 0.8, "thighs": 0.48, "shins and feet": -9.0}
# Each walk costs a rendering, and more of them change a person's mean little.
_MOST_WALKS_EACH = 4
# The score that one nat of stature's evidence is worth. At twice this, a rough calibration overrules the shape.
_STATURE_WEIGHT = 0.05
# People from all down the ranking who get both scores: enough to fit a line through.
_YARDSTICKS = 8
# The pose is first fitted to the likeliest of so many people, and in a large gallery to the average of so many.
_SAMPLED_PEOPLE, _AVERAGED_PEOPLE = 64, 8
# Someone who was not compared in full stays under this quantile of those who were.
_HIGHEST_PREDICTED_QUANTILE = 0.75
_PEOPLE_A_JOB = 100
_ESTIMATED = "camera_is_estimated"
# An estimated camera and the pose improve each other in turn.
_CAMERA_ROUNDS = 2


class HullFit(CameraMatcher):
    """Scores are minus the logarithm of a misfit. A person's walks are pooled, so they all get one score.

    Attributes
    ----------
    frames : int
        How many frames are matched, spread over the whole pass.
    shortlist : int
        In a gallery of more people, only so many, or a tenth of all, get the full comparison.
    without : tuple[Step, ...]
        Steps to leave out, to measure what they are worth.
    """

    frames: int = Field(30, ge=8, le=300)
    shortlist: int = Field(48, ge=2 * _YARDSTICKS)
    without: tuple[Step, ...] = ()

    needs_three_mid_stances = False
    estimates_camera = True

    def describe(self, walk: HullWalk) -> Signature:
        return template_arrays(walk)

    def probe_signature(self, walk: AnyWalk) -> Signature:
        if not isinstance(walk, Walk) or walk.camera:
            return super().probe_signature(walk)
        try:
            return super().probe_signature(with_camera(walk)) | {_ESTIMATED: np.array(True)}
        except InputError as error:
            cause = f"the camera can't be estimated from this walk: {error.cause}"
            remedy = "give its calibration with --camera or, for a side view, use --method hull-sideview"
            raise InputError(error.source, cause, remedy) from None

    def fit(self, signatures: Sequence[Signature], people: Sequence[str]) -> "FitScorer":
        walks_of = defaultdict(list)
        for signature, person in zip(signatures, people, strict=True):
            walks_of[person].append(Template.of(signature))
        places = {person: place for place, person in enumerate(walks_of)}
        latest = [walks[-_MOST_WALKS_EACH:] for walks in walks_of.values()]
        return FitScorer(self, latest, np.array([places[person] for person in people]))

    def replayed(self, walk: HullWalk, signature: Signature) -> tuple[Hulls, Floats]:
        return Template.of(signature).along(hull_gait(walk))

    @property
    def signature_key(self) -> str:
        return f"{__name__}/{self.version}"


@dataclass(frozen=True, eq=False)
class _Comparison:
    """`scores` are of everyone. `alignment` and `costs` (frames, points) are of the people compared in full."""

    walk: Walk
    scores: Floats
    alignment: dict[int, Alignment]
    costs: dict[int, Floats]
    heights_m: Floats


@dataclass(frozen=True, eq=False)
class FitScorer:
    options: HullFit
    people: list[list[Template]]
    owners: Integers
    _recent: list[tuple[Signature, _Comparison]] = field(default_factory=list)

    def __call__(self, probes: Sequence[Signature]) -> Floats:
        rows = [row[self.owners] for row in parallel_map(self._scores, probes, "Fitting the gallery's walks")]
        return np.array(rows, np.float32).reshape(len(probes), len(self.owners))

    def explain(self, probe: Signature, walk_index: int) -> Support:
        """How much lower the person's cost is than that of their runner-up."""
        person = int(self.owners[walk_index])
        comparison = self._comparison(probe, person)
        runner_up = max(comparison.costs.keys() - {person}, key=lambda other: comparison.scores[other], default=person)
        margin = comparison.costs[runner_up] - comparison.costs[person]
        bands = np.digitize(comparison.heights_m, list(_REGIONS_M.values()))
        regions = {name: float(margin[bands == band].sum() / margin.size) for band, name in enumerate(_REGIONS_M)}
        return Support(regions, comparison.alignment[person].times, margin.mean(axis=1))

    def rendered(self, probe: Signature, walk_index: int) -> Walk:
        """The person's latest walk, posed in the frames from the first to the last that were matched."""
        person = int(self.owners[walk_index])
        comparison = self._comparison(probe, person)
        alignment, template = comparison.alignment[person], self.people[person][-1]
        walk = comparison.walk.take(
            slice(*np.searchsorted(comparison.walk.times, alignment.times[[0, -1]]) + np.array([0, 1]))
        )
        known = np.column_stack(
            [alignment.pivots_m, alignment.sight * alignment.roll_rad[:, None], alignment.heading_rad, alignment.phases]
        )
        state = np.column_stack([np.interp(walk.times, alignment.times, series) for series in known.T])
        hulls, poses = template.posed(
            body_poses(state[:, :3], state[:, 6], state[:, 3:6]), state[:, 7].round().astype(int)
        )
        drawn = project_hulls(template.hulls, alignment.outlines.camera, frames=hulls, poses=poses)
        return replace(walk, silhouettes=drawn).take(drawn.cell_counts > 0)

    def _scores(self, probe: Signature) -> Floats:
        return self._comparison(probe).scores

    def _comparison(self, probe: Signature, including: int | None = None) -> _Comparison:
        """Explaining and drawing follow scoring, so the last few comparisons are kept."""
        for known, comparison in list(self._recent):
            if known is probe and (including is None or including in comparison.alignment):
                return comparison
        comparison = self._compare(probe, including)
        self._recent[:] = [*self._recent[-7:], (probe, comparison)]
        return comparison

    def _compare(self, probe: Signature, including: int | None) -> _Comparison:
        walk = walk_from_arrays(probe)
        assert isinstance(walk, Walk)
        sample = [walks[-1] for walks in self.people[:: 1 + len(self.people) // _SAMPLED_PEOPLE]]
        start, shared, closest = self._shared_pose(walk, gait_from_arrays(probe), sample)
        for _ in range(_CAMERA_ROUNDS if _ESTIMATED in probe and "camera" not in self.options.without else 0):
            # A camera that can't place the walker is no improvement.
            with suppress(InputError):
                refined = replace(walk, camera=refined_camera(shared))
                start, shared, closest = self._shared_pose(refined, camera_gait(refined, whole_cycle=False), sample)
        refiner, without = Refiner.at(start, shared, closest), self.options.without
        scores = None
        if len(self.people) > self.options.shortlist:
            # Seen from above, a nearer body mimics other legs, so the pose of a false likeness can be half a metre out.
            average = refiner.refined(shared, sample[:: len(sample) // _AVERAGED_PEOPLE], 3)
            scores = self._quick_scores(average, closest)
        chosen = list(range(len(self.people))) if scores is None else self._shortlist(scores, including)
        pose = partial(_posed, None if "own-pose" in without else refiner, shared)
        posed = list(parallel_map(pose, [self.people[person] for person in chosen], "Posing"))
        alignment = {person: own for person, (own, _) in zip(chosen, posed, strict=True)}
        scale = Scale.at(shared, refiner.turn_slopes, shared.phase_slopes(closest))
        offsets_px = np.concatenate([offsets for _, offsets in posed])
        owners = np.repeat(np.arange(len(chosen)), [len(self.people[person]) for person in chosen])
        costs = point_costs(
            scale, offsets_px, owners, reweight="trust" not in without, fatness="fatness" not in without
        )
        statures_m = np.array([np.median(alignment[person].statures_m()) for person in chosen])
        full = self._score(costs.mean(axis=(0, 1)), statures_m, chosen)
        scores = full if scores is None else _merged(scores, chosen, full)
        return _Comparison(
            walk, scores, alignment, dict(zip(chosen, np.moveaxis(costs, 2, 0), strict=True)), scale.heights_m
        )

    def _shared_pose(
        self, walk: Walk, gait: Gait, sample: list[Template]
    ) -> tuple[Alignment, Alignment, list[Template]]:
        """The first alignment, the one that suits the most similar walks, and those walks."""
        start = initial_alignment(walk, gait, self.options.frames)
        return start, *fit_alignment(start, sample, foot_is_given=walk.corrections.left_foot_passes_first is not None)

    def _score(self, costs: Floats, statures_m: Floats, people: Sequence[int]) -> Floats:
        enrolled_m = np.array([np.mean([template.stature_m for template in self.people[person]]) for person in people])
        # If one person's stature is unknown, no one's counts: theirs alone could never be wrong.
        known = np.isfinite(statures_m).all() and all(np.isfinite(one.stature_m) for own in self.people for one in own)
        evidence = stature_evidence(statures_m - enrolled_m) if known and "stature" not in self.options.without else 0
        return np.asarray(_STATURE_WEIGHT * evidence - np.log(costs + 1e-6))

    def _quick_scores(self, shared: Alignment, closest: list[Template]) -> Floats:
        """Of everyone, from one walk each, in half of the frames and in one pose for all."""
        few = shared.take(slice(None, None, 2))
        scale = Scale.at(few, few.turn_slopes(closest), few.phase_slopes(closest))
        latest = [walks[-1] for walks in self.people]
        jobs = [latest[first : first + _PEOPLE_A_JOB] for first in range(0, len(latest), _PEOPLE_A_JOB)]
        costs = np.concatenate(
            [*parallel_map(lambda job: quick_costs(scale, few.offsets_px(job)), jobs, "Shortlisting")]
        )
        return self._score(costs, np.median(shared.statures_m(), keepdims=True), range(len(self.people)))

    def _shortlist(self, quick_scores: Floats, including: int | None) -> list[int]:
        """The best, and a few from all down the ranking by which to put the rest on the same scale."""
        ranking, best = np.argsort(-quick_scores), max(self.options.shortlist, len(self.people) // 10) - _YARDSTICKS
        yardsticks = ranking[np.linspace(best, len(ranking) - 1, _YARDSTICKS).astype(int)]
        return sorted({*ranking[:best].tolist(), *yardsticks.tolist(), *([] if including is None else [including])})


def _posed(refiner: Refiner | None, alignment: Alignment, walks: list[Template]) -> tuple[Alignment, Floats]:
    """A person's own alignment, and the offsets of their walks in it."""
    if refiner:
        alignment = refiner.refined(refiner.refined(alignment, walks[:1], 1), walks[-1:], 1)
    return alignment, alignment.offsets_px(walks)


def _merged(quick_scores: Floats, chosen: list[int], full_scores: Floats) -> Floats:
    """Full scores where there are any; for the others, what their quick scores predict, but never a high rank."""
    predicted = np.polyval(np.polyfit(quick_scores[chosen], full_scores, 1), quick_scores)
    scores = np.minimum(predicted, np.quantile(full_scores, _HIGHEST_PREDICTED_QUANTILE))
    scores[chosen] = full_scores
    return np.asarray(scores)
