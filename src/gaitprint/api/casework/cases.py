"""A case as it stands at one version: plain data, from which its result is computed."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from gaitprint.api.casework.choices import Choices, Role
from gaitprint.api.casework.clips import Clip
from gaitprint.core.camera import Camera
from gaitprint.core.errors import GaitprintError, InputError, UsageError
from gaitprint.core.reading import ReadOptions
from gaitprint.core.walk import Corrections, Walk
from gaitprint.gallery import cases as rows
from gaitprint.gallery.cases import Event
from gaitprint.gallery.store import Gallery
from gaitprint.geometry.calibration.walker.upright import Upright
from gaitprint.motion.pace import check_pace
from gaitprint.motion.self_calibration import estimate_camera

COMPARISONS = ("search", "name", "clip")
"""The actions that give a result: a search, a named person, and a known person's clip."""
REFUSED = "refused"
"""The action of a comparison that gave no result."""
# Each pass adds up to a quarter of a second to the wait for the estimate, and more would hardly improve it.
_MOST_ESTIMATED_FROM = 6


class StaleError(GaitprintError):
    """What was asked for rests on a version of a case or a gallery that is no longer the latest."""


@dataclass(frozen=True, eq=False)
class Case:
    id: int
    title: str
    notes: str
    choices: Choices
    clips: Sequence[Clip]
    history: Sequence[Event]

    @classmethod
    def load(cls, gallery: Gallery, case_id: int, entry: int | None = None) -> Self:
        """As it is, or as it was at the comparison with the id `entry`. Raises `InputError` if there is none such."""
        database = gallery.database
        database.rows("BEGIN")
        try:
            (title, notes, plain), history = rows.description(database, case_id), rows.history(database, case_id)
            if entry is not None:
                history = [event for event in history if event.id <= entry]
                if not history or history[-1].id != entry or history[-1].action not in COMPARISONS:
                    raise InputError(gallery.path, f"case {case_id} has no comparison {entry}", "see its history")
                plain = history[-1].details["choices"]
            stored = rows.clips(database, plain["clips"])
        finally:
            database.rows("COMMIT")
        if len(stored) < len(plain["clips"]):
            raise InputError(gallery.path, "a clip of this comparison has been removed since", "repeat a later one")
        return cls(case_id, title, notes, Choices.of(plain), list(map(Clip.of, stored)), history)

    @property
    def version(self) -> int:
        return self.history[-1].id

    @cached_property
    def comparison(self) -> Event | None:
        """The last one, unless the clips or the choices have changed since."""
        last = next(event for event in reversed(self.history) if event.action not in ("describe", REFUSED))
        # Repeating an earlier comparison adds an entry for other choices than those that stand.
        is_ours = last.action in COMPARISONS and last.details["choices"] == json.loads(json.dumps(self.choices.plain()))
        return last if is_ours else None

    @property
    def walker_as_filmed(self) -> list[Walk]:
        """Their longest passes in clips of the first one's size, without a camera."""
        walks = [self.clip_of(key).passes[key] for key in self.pass_ids("walker")]
        return sorted((one for one in walks if one.frame_size == walks[0].frame_size), key=len)[-_MOST_ESTIMATED_FROM:]

    @cached_property
    def estimate(self) -> Upright | InputError | None:
        """The camera that the walker shows, or why they show none. None if no one has been picked."""
        try:
            return estimate_camera(walks) if (walks := self.walker_as_filmed) else None
        except InputError as error:
            return error.with_traceback(None)

    @property
    def shown_camera(self) -> Camera | None:
        """The one that was chosen, or else the estimate."""
        return self.choices.camera or (self.estimate.camera if isinstance(self.estimate, Upright) else None)

    def clip(self, clip_id: int) -> Clip:
        for clip in self.clips:
            if clip.id == clip_id:
                return clip
        raise UsageError(f"there is no clip {clip_id} in this case")

    def clip_of(self, pass_id: int) -> Clip:
        for clip in self.clips:
            if pass_id in clip.passes:
                return clip
        raise UsageError(f"there is no pass {pass_id} in this case")

    def pass_ids(self, role: Role) -> list[int]:
        return [key for clip in self.clips for key in clip.passes if self.choices.roles.get(key) == role]

    def walk(self, pass_id: int) -> Walk:
        """With its corrections, and unless it is the known person's with the camera, as reading with that gives it."""
        if pass_id not in self._walks:
            clip, camera = self.clip_of(pass_id), self.choices.camera
            walk = clip.passes[pass_id]
            if camera and self.choices.roles.get(pass_id) != "known":
                if clip.size != camera.size or walk.camera_moves:
                    cause = "the camera moves during this walk" if walk.camera_moves else "this is another camera's"
                    raise InputError(clip.name, f"{cause}, so the calibration doesn't hold", "remove one or the other")
                covered = camera.reaches(walk.silhouettes.boxes)
                if not covered.any():
                    raise InputError(clip.name, "the lens model doesn't cover this walk", "calibrate the camera again")
                if not covered.all():
                    left_out = {**walk.frames_left_out, "distorted": int((~covered).sum())}
                    walk = replace(walk.take(covered.nonzero()[0]), frames_left_out=left_out)
                walk = replace(walk, camera=camera, corrections=self.choices.corrections.get(pass_id, Corrections()))
                check_pace(walk)
            self._walks[pass_id] = walk
        return self._walks[pass_id]

    def walks(self, role: Role) -> list[Walk]:
        return list(map(self.walk, self.pass_ids(role)))

    def options_of(self, pass_id: int) -> ReadOptions:
        """With which a command would read that pass from its file."""
        clip, walk = self.clip_of(pass_id), self.walk(pass_id)
        track = walk.origin.track if len(clip.passes) > 1 else None
        return replace(clip.options, track=track, camera=walk.camera, corrections=walk.corrections)

    @cached_property
    def _walks(self) -> dict[int, Walk]:
        """Measurements are remembered by walk, so each pass stays one object."""
        return {}
