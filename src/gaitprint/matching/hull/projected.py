"""What Abdulsattar's methods share: render the enrolled cycle where the probe walked, then match in 2D."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from gaitprint.core.arrays import Floats, Integers
from gaitprint.core.camera import Camera
from gaitprint.core.runs import Hulls, Silhouettes
from gaitprint.core.walk import HullWalk, Walk
from gaitprint.features.normalisation import Window, centroids, resample
from gaitprint.formats.packing import walk_from_arrays
from gaitprint.geometry.projection import pixels_per_metre, project_hulls
from gaitprint.matching.camera_matcher import CameraMatcher
from gaitprint.matching.hull.aligners import Aligner, within_cycle
from gaitprint.matching.hull.cycles import Cycle, cycles_of, gait_from_arrays, gait_to_arrays
from gaitprint.matching.matcher import Signature
from gaitprint.motion.hull_gait import hull_gait

PIXELS_PER_M = 72
"""Features see every walker at this scale, whatever the camera and the distance."""
_WINDOW_PX = 192
_WAIST_M = 0.9


class ProjectedMatcher(CameraMatcher):
    """A method is an aligner, a feature and a comparison. The score is minus the comparison's distance.

    Attributes
    ----------
    share, part
        How much of the cycle is matched, and from where in it (5.6.3).
    """

    share: float = Field(1, ge=0.1, le=1)
    part: Literal["start", "middle", "end"] = "start"

    aligner: ClassVar[Aligner]

    @model_validator(mode="after")
    def _part_has_a_share(self) -> Self:
        if self.share == 1 and self.part != "start":
            raise ValueError("part needs a share below 1")
        return self

    @abstractmethod
    def features(self, silhouettes: Silhouettes) -> Floats:
        """(frames, parts, features) of a cycle's silhouettes, which are at `PIXELS_PER_M`."""

    def probe_features(self, silhouettes: Silhouettes) -> Floats:
        return self.features(silhouettes)

    @abstractmethod
    def distance(self, probe: Floats, enrolled: Floats) -> float: ...

    def sampled(self, cycle: Cycle, shift: float = 0) -> Floats:
        """The phases that are matched, counted from the phase `shift`; by default those of the cycle's own frames."""
        return np.sort((cycle.phases[:-1] - shift) % 1)

    def probe_cycle(self, cycles: Sequence[Cycle], camera: Camera, gallery_middle_m: Floats) -> Cycle:
        """The probe's plainest cycle, as walks are enrolled straight and steady more often than not."""
        return min(cycles, key=lambda cycle: cycle.irregularity)

    def describe(self, walk: HullWalk) -> Signature:
        """The hulls of the cycle in the middle of the walk, where a rig's cameras see best."""
        gait = hull_gait(walk)
        cycle = Cycle.of(gait, gait.middle_cycle)
        hulls = walk.hulls.take(cycle.frames)
        shapes: Signature = {"runs": hulls.runs, "starts": hulls.starts, "voxel_m": np.array([hulls.voxel_m])}
        return shapes | gait_to_arrays(cycle.gait)

    def fit(self, signatures: Sequence[Signature], people: Sequence[str]) -> "ProjectedScorer":
        return ProjectedScorer(self, [_Enrolled.of(signature) for signature in signatures])

    @property
    def signature_key(self) -> str:
        return f"{__name__}/{self.version}"


@dataclass(frozen=True, eq=False)
class _Enrolled:
    hulls: Hulls
    cycle: Cycle

    @classmethod
    def of(cls, signature: Signature) -> Self:
        hulls = Hulls(signature["runs"], signature["starts"], signature["voxel_m"].item())
        return cls(hulls, Cycle(gait_from_arrays(signature)))


@dataclass(frozen=True, eq=False)
class _Probe:
    walk: Walk
    camera: Camera
    cycle: Cycle
    features: Floats


@dataclass(frozen=True, eq=False)
class ProjectedScorer:
    matcher: ProjectedMatcher
    gallery: Sequence[_Enrolled]

    def __call__(self, probes: Sequence[Signature]) -> Floats:
        rows = [[-self._best(probe, walk)[0] for walk in self.gallery] for probe in map(self._probe, probes)]
        return np.array(rows, np.float32).reshape(len(probes), len(self.gallery))

    def rendered(self, probe: Signature, walk_index: int) -> Walk:
        """That gallery walk as the probe's camera would have seen it, at the times of the cycle that was matched.

        Each silhouette is moved in the picture until its centroid is the probe's, as it is for the features.
        """
        seen, enrolled = self._probe(probe), self.gallery[walk_index]
        frames, poses, _ = self._posed(seen, enrolled, seen.cycle.phases, self._best(seen, enrolled)[1])
        draw = partial(project_hulls, enrolled.hulls, seen.camera, frames=frames, poses=poses)
        walk, unmoved = seen.walk.take(seen.cycle.frames), draw()
        offsets = centroids(unmoved) - centroids(walk.silhouettes)
        moved = draw(windows=np.hstack([offsets, np.tile([1, *walk.frame_size], (len(walk), 1))]))
        return replace(walk, silhouettes=moved).take((unmoved.cell_counts > 0) & (moved.cell_counts > 0))

    @cached_property
    def _middle_m(self) -> Floats:
        return np.asarray(np.median([walk.cycle.key_floor_m[1] for walk in self.gallery], axis=0))

    def _probe(self, signature: Signature) -> _Probe:
        walk = walk_from_arrays(signature)
        assert isinstance(walk, Walk) and walk.camera
        cycle = self.matcher.probe_cycle(cycles_of(gait_from_arrays(signature)), walk.camera, self._middle_m)
        phases = self._phases(cycle, 0)
        left, top, scale = _windows(walk.camera, cycle.floor_at(phases))[:, :3].T
        side = _WINDOW_PX / scale
        window = Window(left + side / 2, top, side, side, 0 * side)
        pictures = resample(walk.silhouettes.take(cycle.frames_at(phases)), window, (_WINDOW_PX, _WINDOW_PX))
        return _Probe(walk, walk.camera, cycle, self.matcher.probe_features(Silhouettes.from_masks(pictures > 0.5)))

    def _phases(self, cycle: Cycle, shift: float) -> Floats:
        phases = self.matcher.sampled(cycle, shift)
        count = max(round(self.matcher.share * len(phases)), 1)
        first = (len(phases) - count) * ("start", "middle", "end").index(self.matcher.part) // 2
        return phases[first : first + count]

    def _best(self, probe: _Probe, enrolled: _Enrolled) -> tuple[float, float]:
        """The least distance, and the shift of phase that gives it."""
        return min((self._distance(probe, enrolled, shift), shift) for shift in enrolled.cycle.half_shifts(probe.cycle))

    def _distance(self, probe: _Probe, enrolled: _Enrolled, shift: float) -> float:
        frames, poses, floor_m = self._posed(probe, enrolled, self._phases(enrolled.cycle, shift), shift)
        windows = _windows(probe.camera, floor_m)
        drawn = project_hulls(enrolled.hulls, probe.camera, frames=frames, poses=poses, windows=windows)
        if not drawn.cell_counts.all():
            return np.inf
        return self.matcher.distance(probe.features, self.matcher.features(drawn))

    def _posed(
        self, probe: _Probe, enrolled: _Enrolled, phases: Floats, shift: float
    ) -> tuple[Integers, Floats, Floats]:
        """The hulls at these phases of the probe, their poses, and where on the floor those put them."""
        cycle, own_phases = enrolled.cycle, within_cycle(phases + shift)
        poses = type(self.matcher).aligner(cycle, phases + shift, probe.cycle, phases, probe.camera)
        floor_m = (poses[:, :2, :2] @ cycle.floor_at(own_phases)[:, :, None])[..., 0] + poses[:, :2, 3]
        return cycle.frames_at(own_phases) - cycle.frames[0], poses, floor_m


def _windows(camera: Camera, floor_m: Floats) -> Floats:
    """The projector's windows around walkers at these places; NaN for one that is out of the lens's reach."""
    waists_m = np.column_stack([floor_m, np.full(len(floor_m), _WAIST_M)])
    scale = PIXELS_PER_M / pixels_per_metre(camera, waists_m)[:, None]
    return np.hstack([camera.project(waists_m) - _WINDOW_PX / 2 / scale, scale, np.full((len(scale), 2), _WINDOW_PX)])
