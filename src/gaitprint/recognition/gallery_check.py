"""What looks wrong in a gallery. Each walk gets the tests of an enrolment, against all the others."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

import numpy as np

from gaitprint.core.names import name_order
from gaitprint.core.progress import tracked
from gaitprint.core.walk import AnyWalk
from gaitprint.gallery.store import Gallery, StoredPass
from gaitprint.gallery.thumbnails import Thumbnails
from gaitprint.recognition.condition_mismatch import MEASURED, gaps
from gaitprint.recognition.conditions import RECORD, Conditions, usual, view_in_words, view_of
from gaitprint.recognition.enrolment import Neighbours, step_shape, unlike_tracks

_PASSES_IN_MEMORY = 256
# The views that are tried as the gallery's usual one lie this far apart.
_VIEW_STEP_DEG = 5


@dataclass(frozen=True)
class GalleryDoubt:
    """Something in a gallery for a person to look at.

    Attributes
    ----------
    kind : {"duplicate", "misfiled", "mixed", "view", "segmenter"}
        A walk that copies another, is like someone else's, or mixes several people's passes; or a person whose view or
        segmenter is not that of the rest.
    name : str
        Whom it concerns.
    text : str
        What was seen, in words.
    walk_id : int or None
        The walk's id in `list_walks`. None if it concerns all of the person's walks.
    file : str or None
        That walk's file.
    other_name : str or None
        Whose walk it copies or is much more like, if there is one.
    other_walk_id : int or None
        The id of that walk.
    """

    kind: Literal["duplicate", "misfiled", "mixed", "view", "segmenter"]
    name: str
    text: str
    walk_id: int | None = None
    file: str | None = None
    other_name: str | None = None
    other_walk_id: int | None = None


@dataclass
class _Recording:
    passes: list[StoredPass] = field(default_factory=list)

    def doubt(
        self, kind: Literal["duplicate", "misfiled", "mixed"], text: str, other: StoredPass | None
    ) -> GalleryDoubt:
        own, theirs = self.passes[0], (other.person, other.recording_id) if other else (None, None)
        return GalleryDoubt(kind, own.person, text, own.recording_id, own.file_name, *theirs)


def doubts_about(gallery: Gallery) -> list[GalleryDoubt]:
    """By name. Only the comparison of thumbnails, of 192 bytes each, grows faster than the number of passes."""
    if not (stored := gallery.passes()):
        return []
    recordings = defaultdict[int, _Recording](_Recording)
    for one in stored:
        recordings[one.recording_id].passes.append(one)
    load = lru_cache(_PASSES_IN_MEMORY)(gallery.walk)
    shape, thumbnails = lru_cache(_PASSES_IN_MEMORY)(step_shape), Thumbnails.of(gallery)
    records: list[tuple[StoredPass, Conditions]] = []
    doubts = []

    def neighbours(recording: _Recording, *, earlier: bool) -> Neighbours:
        ids = [one.id for one in recording.passes]
        apart = thumbnails.gaps_of(ids)
        apart[:, thumbnails.ids >= ids[0] if earlier else np.isin(thumbnails.ids, ids)] = np.inf
        return Neighbours(gallery, recording.passes[0].person, list(map(load, ids)), thumbnails.ids, apart, load, shape)

    for recording in tracked(recordings.values(), "Looking for copies"):
        near = neighbours(recording, earlier=True)
        records += zip(recording.passes, map(_record, near.passes), strict=True)
        for original in {one.recording_id: one for _, one in near.copies()}.values():
            text = f"it looks like a copy of walk {original.recording_id}, {original.file_name} of {original.person!r}"
            doubts.append(recording.doubt("duplicate", text, original))
    # Each of two copies under different names is most like the other, which is said already.
    twice = {id_ for one in doubts if one.other_name != one.name for id_ in (one.walk_id, one.other_walk_id)}
    # A person's walks have the same neighbours, which are then still in memory.
    for recording in tracked(sorted(recordings.values(), key=lambda one: one.passes[0].person), "Comparing walks"):
        near = neighbours(recording, earlier=False)
        if text := unlike_tracks(near.passes):
            doubts.append(recording.doubt("mixed", text, None))
        elif recording.passes[0].recording_id not in twice and (unlike := near.unlikeness()):
            doubts.append(recording.doubt("misfiled", *unlike))
    return sorted([*doubts, *_odd_people(records)], key=lambda one: (name_order(one.name), one.walk_id or 0))


def _record(walk: AnyWalk) -> Conditions:
    """Of the conditions, only the view and the segmenter."""
    record = np.ones(1, RECORD).view(np.recarray)
    record.view_deg, record.segmenter = view_of(walk), walk.segmenter.encode("ascii", "replace")
    return record


def _odd_people(records: list[tuple[StoredPass, Conditions]]) -> Iterator[GalleryDoubt]:
    """Those with no pass of the kind, from the view, or by the segmenter that most people have."""
    everyone = {one.person for one, _ in records}
    having = {kind: {one.person for one, _ in records if one.in_3d == kind} for kind in (True, False)}
    in_3d = max(having, key=lambda kind: len(having[kind]))
    theirs, others = ("2D", "3D") if in_3d else ("3D", "2D")
    for name in everyone - having[in_3d]:
        yield GalleryDoubt("view", name, f"is enrolled only in {theirs}, and {len(having[in_3d])} others in {others}")
    names, owners = np.unique([one.person for one, _ in records if one.in_3d == in_3d], return_inverse=True)
    passes = np.concatenate([record for one, record in records if one.in_3d == in_3d]).view(np.recarray)
    views = np.round(passes.view_deg / _VIEW_STEP_DEG)
    known = np.flatnonzero(~np.isnan(views).any(axis=1))
    for kind, places in (
        ("view", known[np.unique(views[known], axis=0, return_index=True)[1]]),
        ("segmenter", np.unique(passes.segmenter, return_index=True)[1]),
    ):
        choices = []
        for place in places:
            # An unrecorded segmenter may be any of several, and so would suit everyone.
            if kind == "view" or passes.segmenter[place]:
                apart = gaps(passes[[place]].view(np.recarray), passes, passes.view_deg[place])[:, MEASURED.index(kind)]
                sharing = np.unique(owners[~(apart > 1)])
                choices.append((len(sharing), int((apart <= 1).sum()), place, sharing))
        if not choices:
            continue
        count, _, place, sharing = max(choices, key=lambda choice: choice[:2])
        for owner in np.setdiff1d(owners, sharing):
            own, name = passes[owners == owner], str(names[owner])
            if kind == "view":
                seen, usually = view_in_words(usual(own.view_deg)), view_in_words(passes.view_deg[place])
                yield GalleryDoubt("view", name, f"is seen from {seen}, and {count} other(s) from {usually}")
            else:
                made, usually = own.segmenter[0].decode() or "an earlier release", passes.segmenter[place].decode()
                yield GalleryDoubt("segmenter", name, f"has masks from {made}, and {count} other(s) from {usually}")
