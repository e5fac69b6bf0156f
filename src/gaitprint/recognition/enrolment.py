"""Reasons to stop an enrolment until the user has looked: a copy, several people, or the wrong name.

The limits lie beyond what one person's walks reached on real footage; docs/gallery.md has the rates. However large the
gallery, only a few of its passes are read: those with the nearest thumbnails.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import combinations

import numpy as np

from gaitprint.core.arrays import Flags, Floats, Integers
from gaitprint.core.errors import DoubtfulEnrolmentError, InputError
from gaitprint.core.walk import AnyWalk, HullWalk, Walk
from gaitprint.gallery.store import Gallery, StoredPass
from gaitprint.gallery.thumbnails import thumbnail_gaps
from gaitprint.motion.network import REGIONS
from gaitprint.motion.stretches import stretches_of
from gaitprint.recognition.copies import copies_among
from gaitprint.recognition.step_distance import StepShape

# The thumbnails of 99% of real copies were within 0.05 of their original's, and among its 4 nearest of 538.
_COPY_GAP, _COPY_CANDIDATES = 0.06, 4
_OWN_CANDIDATES, _OTHER_CANDIDATES = 6, 8
# Log excesses. Clothes don't change within a recording; between two, only the regions below can be trusted.
_MOST_IN_ONE_RECORDING, _MOST_BETWEEN_RECORDINGS = 0.1, 0.8
_LEAST_COVERED = [REGIONS.index(name) for name in ("head", "shoulders", "thighs", "knees and shins")]
# A log distance under which passes are alike, however steady each of them is.
_CLOSE = -1.3
# Log distances: that of a walk which is like someone's, and its margin over the named person's and over a third's.
_ALIKE, _MARGIN_OVER_NAMED, _MARGIN_OVER_OTHERS = -0.3, 0.9, 0.3


def doubt_of_one_walker(passes: Sequence[AnyWalk]) -> DoubtfulEnrolmentError | None:
    remedy = "pick one with --track (`gaitprint segment` shows them), or add --confirm if they are one person"
    return DoubtfulEnrolmentError(passes[0].origin.name, cause, remedy) if (cause := unlike_tracks(passes)) else None


def unlike_tracks(passes: Sequence[AnyWalk]) -> str:
    """Empty unless the passes of one recording fall into groups that are plainly unlike; then it names two."""
    shapes = _shapes(passes) if len(passes) > 1 else {}
    groups, unlike = {walk: {walk} for walk in shapes}, []
    for (one, shape), (other, other_shape) in combinations(shapes.items(), 2):
        if other in groups[one] or not shape.comparable(other_shape):
            continue
        close = shape.log_distances(other_shape).mean() < _CLOSE
        if not close and shape.log_excesses(other_shape).mean() > _MOST_IN_ONE_RECORDING:
            unlike.append((one, other))
        else:
            joined = groups[one] | groups[other]
            groups |= dict.fromkeys(joined, joined)
    for one, other in unlike:
        if other not in groups[one]:
            return f"{_tracks(groups[one])} and {_tracks(groups[other])} seem to show different people"
    return ""


def enrolled_original(gallery: Gallery, name: str, passes: Sequence[AnyWalk]) -> StoredPass | None:
    """A pass of `name` if all of `passes` are copies of theirs, and None if they are new and may well be theirs.

    Raises
    ------
    DoubtfulEnrolmentError
        Some are copies of other enrolled footage, or they are plainly not of that person.
    """
    near = Neighbours(gallery, name, passes, *thumbnail_gaps(gallery, passes), cache(gallery.walk), cache(step_shape))
    if copies := near.copies():
        return _only_original(passes, copies, name)
    if unlike := near.unlikeness():
        raise DoubtfulEnrolmentError(
            passes[0].origin.name, unlike[0], "check the name, or add --confirm if it is right"
        )
    return None


@dataclass(frozen=True)
class Neighbours:
    """The enrolled passes that are nearest to the `passes` of one recording, which are said to be of `name`.

    `ids` and `gaps` are as `thumbnail_gaps` gives them; an infinite gap leaves a pass out. `load` and `shape` are
    `gallery.walk` and `step_shape`, with a cache.
    """

    gallery: Gallery
    name: str
    passes: Sequence[AnyWalk]
    ids: Integers
    gaps: Floats
    load: Callable[[int], AnyWalk]
    shape: Callable[[AnyWalk], StepShape | None]

    def copies(self) -> list[tuple[AnyWalk, StoredPass]]:
        """Each of the passes that is a copy, with its original."""
        near = np.where(self.gaps < _COPY_GAP, self.gaps, np.inf)
        rows = [*near, *np.where(self._is_own(), near, np.inf)]
        originals = {self.load(one.id): one for row in rows for one in self._nearest(row, _COPY_CANDIDATES)}
        return [(copy, originals[known]) for copy, known in copies_among(self.passes, list(originals))]

    def unlikeness(self) -> tuple[str, StoredPass | None] | None:
        """Why they are plainly not of that person, and any pass that they are much more like; None if they may be."""
        least, is_own = self.gaps.min(axis=0, initial=np.inf), self._is_own()
        if not (own := self._nearest(np.where(is_own, least, np.inf), _OWN_CANDIDATES)):
            return None
        # Whoever is much more alike has the nearest thumbnail, so most right enrolments read one enrolled pass.
        others = [] if is_own[least.argmin()] else self._nearest(np.where(is_own, np.inf, least), _OTHER_CANDIDATES)
        distance = excess = np.inf
        for stored in own:
            for shape, known in self._comparable(stored):
                distance = min(distance, shape.log_distances(known).mean())
                excess = min(excess, shape.log_excesses(known)[_LEAST_COVERED].mean())
            if not others and excess < _MOST_BETWEEN_RECORDINGS:
                return None
        if distance == np.inf:
            return None
        apart = [(shape.log_distances(known).mean(), one) for one in others for shape, known in self._comparable(one)]
        best, alike = min(apart, key=lambda pair: pair[0], default=(np.inf, own[0]))
        second = min((gap for gap, one in apart if one.person != alike.person), default=np.inf)
        if best < min(_ALIKE, distance - _MARGIN_OVER_NAMED, second - _MARGIN_OVER_OTHERS):
            return f"this walk is much more like {alike.person!r} than like {self.name!r}", alike
        if excess > _MOST_BETWEEN_RECORDINGS and distance > _CLOSE:
            return f"this walk is very unlike those that are enrolled as {self.name!r}", None
        return None

    def _is_own(self) -> Flags:
        return np.isin(self.ids, self.gallery.pass_ids(self.name))

    def _nearest(self, among: Floats, count: int) -> list[StoredPass]:
        in_3d = isinstance(self.passes[0], HullWalk)
        return [one for one in self.gallery.passes_by_id(_nearest(self.ids, among, count)) if one.in_3d == in_3d]

    def _comparable(self, stored: StoredPass) -> list[tuple[StepShape, StepShape]]:
        known = self.shape(self.load(stored.id))
        return [(shape, known) for shape in map(self.shape, self.passes) if shape and known and shape.comparable(known)]


def step_shape(walk: AnyWalk) -> StepShape | None:
    """None for a pass without whole steps, or with turns, which blur its average step."""
    with suppress(InputError):
        return None if isinstance(walk, Walk) and stretches_of(walk) else StepShape.of(walk)
    return None


def _only_original(passes: Sequence[AnyWalk], copies: Sequence[tuple[AnyWalk, StoredPass]], name: str) -> StoredPass:
    copy, original = max(copies, key=lambda pair: pair[1].person != name)
    if original.person != name:
        cause = f"this footage looks like a copy of {original.file_name}, which is enrolled as {original.person!r}"
        raise DoubtfulEnrolmentError(copy.origin.name, cause, "check the name, or add --confirm if it is no copy")
    if new := set(passes) - {copy for copy, _ in copies}:
        cause = f"but for {_tracks(new)}, this footage looks like a copy of {original.file_name}, which is enrolled"
        remedy = "pick what is new with --track or --start and --end, or add --confirm if it is no copy"
        raise DoubtfulEnrolmentError(copy.origin.name, cause, remedy)
    return original


def _shapes(passes: Sequence[AnyWalk]) -> dict[AnyWalk, StepShape]:
    return {walk: shape for walk in passes if (shape := step_shape(walk))}


def _nearest(ids: Integers, gaps: Floats, count: int) -> list[int]:
    chosen = np.flatnonzero(gaps < np.inf)
    if len(chosen) > count:
        chosen = chosen[np.argpartition(gaps[chosen], count)[:count]]
    return [int(one) for one in ids[chosen[np.argsort(gaps[chosen], stable=True)]]]


def _tracks(passes: set[AnyWalk]) -> str:
    numbers = sorted(walk.origin.track for walk in passes)
    return f"track{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers))}"
