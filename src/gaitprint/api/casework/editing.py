"""Changing a case. Each change is one transaction that adds to the history, and is refused if the case has moved on."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from gaitprint.api.casework.cases import Case, StaleError
from gaitprint.api.casework.choices import Choices, KnownPoint, Role, fit_to
from gaitprint.api.casework.clips import Clip
from gaitprint.core.errors import InputError, UsageError
from gaitprint.core.reading import ReadOptions
from gaitprint.core.walk import Corrections, Walk
from gaitprint.formats.cameras import read_camera
from gaitprint.formats.footage import open_footage
from gaitprint.formats.packing import pack_walk
from gaitprint.gallery import cases as rows
from gaitprint.gallery.store import Gallery, as_enrolled, open_gallery
from gaitprint.motion.camera_gait import camera_gait
from gaitprint.motion.self_calibration import adjusted_camera

_FEWEST_KEY_FRAMES = 3
# No one walks at over 240 steps a minute; and a step can't be told from fewer frames.
_SHORTEST_STEP_S, _SHORTEST_STEP_FRAMES = 0.25, 2
_ROLES = {"walker": "the walker", "cohort": "someone else", "known": "the known person", None: "not used"}


def open_case(
    gallery: Path, passphrase: str | None, footage: Path, options: ReadOptions, title: str = "", notes: str = ""
) -> int:
    """Read a clip and keep it as a new case, whose id is returned. A missing gallery is made."""
    clip = Clip.read(footage, as_enrolled(options, gallery, passphrase))
    with open_gallery(gallery, create=True, passphrase=passphrase) as store, store.database.transaction():
        case = rows.add_case(store.database, title.strip() or clip.name, notes)
        _record(store, case, "open", f"Opened with {clip.name}.", _with_clip(store, case, Choices(), clip, "walker"))
    return case


@dataclass(frozen=True)
class Editor:
    """Makes one change to `case`."""

    gallery: Path
    passphrase: str | None
    case: Case

    def describe(self, title: str, notes: str) -> None:
        with self._changing() as store:
            rows.set_description(store.database, self.case.id, title.strip() or self.case.title, notes)
            _record(store, self.case.id, "describe", "The title or the notes were edited.", self.case.choices)

    def add_clip(self, footage: Path, options: ReadOptions, role: Role) -> None:
        """If it has only one pass, that gets `role`."""
        clip = Clip.read(footage, replace(options, enrolled_with=self._segmenter()))
        for other in self.case.clips:
            if other.sha256 == clip.sha256 and other.times[0] <= clip.times[-1] and clip.times[0] <= other.times[-1]:
                raise InputError(clip.name, f"this footage is in the case already, as {other.name}", "use its tracks")
        with self._changing() as store:
            choices = _with_clip(store, self.case.id, self.case.choices, clip, role)
            _record(store, self.case.id, "add", f"{clip.name} was added, for {_ROLES[role]}.", choices)

    def remove_clip(self, clip_id: int) -> None:
        """What was measured in it is erased, so comparisons that used it can't be repeated."""
        clip = self.case.clip(clip_id)
        others = [other for other in self.case.clips if other is not clip]
        if not others:
            raise UsageError("a case needs a clip; delete the case instead")
        with self._changing() as store:
            if all(other.sha256 != clip.sha256 for other in others):
                rows.erase_footage(store, self.case.id, clip.sha256)
            _record(store, self.case.id, "remove", f"{clip.name} was removed.", self._without(clip))

    def trim(self, clip_id: int, footage: Path, start_s: float | None, end_s: float | None) -> None:
        """Tracks are numbered afresh, so their roles and corrections are dropped. Earlier results keep their passes."""
        old = self.case.clip(clip_id)
        clip = old.trimmed(footage, start_s, end_s, self._segmenter())
        roles = {self.case.choices.roles[key] for key in old.passes if key in self.case.choices.roles}
        role = roles.pop() if len(roles) == 1 else "walker" if old is self.case.clips[0] else None
        with self._changing() as store:
            choices = _with_clip(store, self.case.id, self._without(old), clip, role)
            order = [choices.clips[-1] if key == old.id else key for key in self.case.choices.clips]
            start, end = clip.options.start_s or 0, f"{clip.options.end_s:g} s" if clip.options.end_s else "its end"
            text = f"{clip.name} was read again, from {start:g} s to {end}."
            _record(store, self.case.id, "trim", text, replace(choices, clips=order))

    def assign(self, roles: Mapping[int, Role | None]) -> None:
        """Say who is in these passes; None leaves one out."""
        said = [f"{self._named(key)} is {_ROLES[role]}" for key, role in roles.items()]
        merged = {key: role for key, role in {**self.case.choices.roles, **roles}.items() if role}
        for clip in self.case.clips:
            for role in ("walker", "known"):
                own = [walk for key, walk in clip.passes.items() if merged.get(key) == role]
                for one, other in pairwise(own):
                    if other.times[0] <= one.times[-1]:
                        tracks = f"tracks {one.origin.track} and {other.origin.track}"
                        raise UsageError(f"{tracks} are in view at the same time, so only one can be {_ROLES[role]}")
        self._choose("assign", f"Chosen: {'; '.join(said)}.", roles=merged)

    def calibrate(self, clip_id: int, points: Sequence[KnownPoint]) -> None:
        fit, fault = fit_to(points, self.case.clip(clip_id).size)
        self._choose("calibrate", "The camera's known points were edited.", points=points, fit=fit, camera_fault=fault)

    def load_camera(self, clip_id: int, footage: Path, camera_file: Path, name: str = "") -> None:
        """Use a camera file in place of clicked points; `name` picks one of several cameras."""
        clip, camera = self.case.clip(clip_id), read_camera(f"{camera_file}:{name}" if name else camera_file)
        with open_footage(footage, clip.untrimmed) as opened:
            camera = opened.fit(camera)
        text = f"The camera was taken from {camera_file.name}."
        self._choose("calibrate", text, points=(), fit=None, camera_fault="", file_camera=camera)

    def drop_camera_file(self) -> None:
        self._choose("calibrate", "The camera file was removed.", file_camera=None)

    def adjust_estimate(self, tilt_deg: float, roll_deg: float, focal_px: float) -> None:
        """Use the camera that the walker shows, with these values in place of the estimated ones."""
        start = self.case.choices.adjusted_camera or self.case.shown_camera
        if not (start and (walks := self.case.walker_as_filmed)):
            raise UsageError("there is no estimate to adjust; pick a walker who shows the camera, or click points")
        camera = adjusted_camera(walks, start, tilt_deg, roll_deg, focal_px)
        self._choose("calibrate", "The camera's estimate was adjusted.", adjusted_camera=camera)

    def drop_adjustment(self) -> None:
        self._choose("calibrate", "The adjustment of the camera's estimate was undone.", adjusted_camera=None)

    def correct(self, pass_id: int, times: Sequence[float] | None, left_foot_passes_first: bool | None) -> None:
        """Replace a pass's key frames or its first passing foot; what is None stays. No times undo all corrections."""
        walk = self.case.walk(pass_id)
        if walk.camera is None:
            raise UsageError("key frames are used with a calibrated camera only; calibrate it first")
        corrections = walk.corrections
        if times is not None:
            corrections = _with_key_frames(walk, sorted(times)) if times else Corrections()
        if left_foot_passes_first is not None:
            corrections = replace(corrections, left_foot_passes_first=left_foot_passes_first)
        text = f"The key frames or the feet of {self._named(pass_id)} were edited."
        self._choose("correct", text, corrections={**self.case.choices.corrections, pass_id: corrections})

    def _named(self, pass_id: int) -> str:
        origin = self.case.clip_of(pass_id).passes[pass_id].origin
        return f"track {origin.track} of {origin.name}"

    def _segmenter(self) -> str:
        """The gallery's; while no one is enrolled, that of the case's other clips."""
        used = (walk.segmenter for clip in self.case.clips for walk in clip.passes.values())
        return as_enrolled(ReadOptions(), self.gallery, self.passphrase).enrolled_with or next(used, "")

    def _without(self, clip: Clip) -> Choices:
        choices = self.case.choices
        return replace(
            choices,
            clips=[key for key in choices.clips if key != clip.id],
            roles={key: role for key, role in choices.roles.items() if key not in clip.passes},
            corrections={key: one for key, one in choices.corrections.items() if key not in clip.passes},
        )

    def _choose(self, action: str, text: str, **changes: Any) -> None:
        with self._changing() as store:
            _record(store, self.case.id, action, text, replace(self.case.choices, **changes))

    @contextmanager
    def _changing(self) -> Iterator[Gallery]:
        with open_gallery(self.gallery, passphrase=self.passphrase) as store, store.database.transaction():
            if rows.version(store.database, self.case.id) != self.case.version:
                raise StaleError("the case was changed elsewhere")
            yield store


def _record(store: Gallery, case: int, action: str, text: str, choices: Choices) -> None:
    rows.set_choices(store.database, case, choices.plain())
    rows.add_event(store.database, case, action, {"text": text})


def _with_clip(store: Gallery, case: int, choices: Choices, clip: Clip, role: Role | None) -> Choices:
    packed = list(map(pack_walk, clip.passes.values()))
    key, passes = rows.add_clip(store.database, case, clip.name, clip.sha256, clip.reading(), packed)
    roles = dict.fromkeys(passes, role) if role and len(passes) == 1 else {}
    return replace(choices, clips=[*choices.clips, key], roles={**choices.roles, **roles})


def _with_key_frames(walk: Walk, times: Sequence[float]) -> Corrections:
    """A foot that was set stays with its key frame, though another may now be the first."""
    shortest, unit = (_SHORTEST_STEP_S, "s") if walk.timed else (_SHORTEST_STEP_FRAMES, "frames")
    if len(times) < _FEWEST_KEY_FRAMES:
        raise UsageError(f"a gait cycle takes at least {_FEWEST_KEY_FRAMES} key frames")
    if np.diff(times).min() < shortest:
        raise UsageError(f"two key frames can't be under {shortest:g} {unit} apart, as no step is so short; move one")
    if times[0] < walk.times[0] or times[-1] > walk.times[-1]:
        raise UsageError(f"a key frame must lie in the pass, from {walk.times[0]:.4g} to {walk.times[-1]:.4g} {unit}")
    corrections = Corrections(tuple(times))
    if len(camera_gait(replace(walk, corrections=corrections), whole_cycle=False).mid_stance_times) < len(times):
        raise UsageError("the walker has no mask at that time, so it can't be a key frame")
    if walk.corrections.left_foot_passes_first is None:
        return corrections
    before = camera_gait(walk, whole_cycle=False)
    nearest = int(np.abs(before.mid_stance_times - times[0]).argmin())
    steps = round((times[0] - before.mid_stance_times[nearest]) / np.median(np.diff(before.mid_stance_times)))
    return replace(corrections, left_foot_passes_first=bool(before.left_foot_passes[nearest]) == (steps % 2 == 0))
