"""Finding everyone in a stream of frames, and keeping them apart."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from gaitprint.core.arrays import Floats, Image
from gaitprint.core.footage import Frame
from gaitprint.core.tracks import Track
from gaitprint.segmentation.camera_motion import CameraMotion, Motion
from gaitprint.segmentation.person.blazepose import Crop
from gaitprint.segmentation.person.observation import (
    SMALLEST_HEIGHT_PX,
    Observation,
    covered_share,
    lock_on,
    misfit,
)
from gaitprint.segmentation.person.proposals import Proposer, grid
from gaitprint.segmentation.person.small_movers import SmallMovers
from gaitprint.segmentation.person.tracklet import Tracklet
from gaitprint.segmentation.tracking import LONGEST_TRACK_S, NOMINAL_FPS

# Someone who is found late is followed back through the frames that are held.
_HELD_S, _MOST_HELD_PIXELS = 4.0, 90_000_000
# Runs of the model that may go on looking for people and find no one: at once, and for each second of footage.
_SEARCH_BURST, _SEARCH_PER_S = 40.0, 10.0
# A crop this much wider shows the whole person if they are this much taller, and cover this share of the first.
_WIDER, _TALLER, _COVERING = 1.7, 1.15, 0.6
# A burnt-in mask has at most the first share of its pixels between these greys, and at least the second above them.
_DARKEST_GREY, _LIGHTEST_GREY, _MOST_GREY_SHARE, _LEAST_WHITE_SHARE = 45, 205, 0.2, 0.15
# Shares of a person's outline that another's covers: from the first the mask is spoilt, from the second it is lost.
_TOUCHING, _HIDDEN = 0.12, 0.4

Map = Callable[[Callable[[Tracklet], Observation | None], list[Tracklet]], Iterable[Observation | None]]


@dataclass(frozen=True, eq=False)
class _Held:
    """`taken` has the outline of everyone who is known to be in the frame, seen or not."""

    frame: Frame
    time_s: float
    taken: dict[Tracklet, Floats] = field(default_factory=dict)

    def is_free(self, outline: Floats) -> bool:
        return all(
            max(covered_share(outline, one), covered_share(one, outline)) < _HIDDEN for one in self.taken.values()
        )


class Tracker:
    """`each` is a `map` that may work on several people at once."""

    def __init__(self, frame_size: tuple[int, int], each: Map, *, timed: bool) -> None:
        self._size, self._each, self._units_per_s = frame_size, each, 1 if timed else NOMINAL_FPS
        self._timed = timed
        self._camera = CameraMotion(frame_size, timed=timed)
        self._proposer = Proposer(self._camera.scale, SMALLEST_HEIGHT_PX)
        self.small_movers = SmallMovers(self._camera.scale)
        self._held, self._people = deque[_Held](), list[Tracklet]()
        self._lost, self._entering = list[Tracklet](), list[Floats]()
        self._allowance, self.found_anyone = _SEARCH_BURST, False

    def add(self, frame: Frame) -> list[Track]:
        """Take the next frame, and return the tracks that have ended."""
        now = _Held(frame, frame.time / self._units_per_s)
        before_s = self._held[-1].time_s if self._held else now.time_s
        self._allowance = min(self._allowance + _SEARCH_PER_S * (now.time_s - before_s), _SEARCH_BURST)
        self._held.append(now)
        while now.time_s - self._held[0].time_s > _HELD_S or len(self._held) * frame.luma.size > _MOST_HELD_PIXELS:
            self._held.popleft()
        # Time in which no frame came counts against nobody.
        lost = [one for one in self._people if one.is_lost(before_s, self._size)]
        ended = [one for one in self._people if now.time_s - one.since_s > LONGEST_TRACK_S and one not in lost]
        self._people = [one for one in self._people if one not in lost + ended]
        ended += [one for one in self._lost + lost if not one.may_return(before_s, self._size)]
        self._lost = [one for one in self._lost + lost if one not in ended]
        self._advance(now)
        boxes = [one.last.box for one in self._people if one.last.time_s == now.time_s or self._skips(one, now)]
        if motion := self._camera.observe(frame, boxes):
            self.small_movers.observe(motion, now.time_s)
            self._search(motion, now)
        return list(self._tracks(ended))

    def sweep(self) -> None:
        """Look all over the last frame, for people who don't move."""
        for crop in grid(self._size, SMALLEST_HEIGHT_PX) if self._held else ():
            self._try(crop, self._held[-1], at_sides=True)

    def finish(self) -> Iterator[Track]:
        return self._tracks(self._lost + self._people)

    def _advance(self, now: _Held) -> None:
        expected = {one: one.expected_outline(now.time_s) for one in self._people}
        covering = {one: _covering(one, expected, _HIDDEN) for one in self._people}
        for one, others in covering.items():
            one.crossing |= others
        due = [one for one in self._people if not self._skips(one, now)]
        now.taken.update({one: outline for one, outline in expected.items() if one not in due})
        visible = [one for one in due if not _hidden(one, covering[one], expected)]
        for one in {*due} - {*visible}:
            one.hide(now.time_s)
        looks = self._each(lambda one: one.look(now.frame, now.time_s), visible)
        seen = {
            one: found
            for one, found in zip(visible, looks, strict=True)
            if found and (covering[one] or not _jumped(one, found, self._people))
        }
        outlines = expected | {one: found.outline for one, found in seen.items()}
        for one in due:
            touching = _covering(one, outlines, _TOUCHING)
            if one in seen:
                one.crossing &= _covering(one, outlines, 0)
                one.add(seen[one], merged=bool(one.crossing) or any(_nearer(other, one) for other in touching))
            elif touching or one.crossing:
                one.merged_times.append(now.frame.time)
            if one in seen or one.crossing:
                now.taken[one] = outlines[one]
            self.found_anyone = self.found_anyone or one.confirmed

    def _skips(self, person: Tracklet, now: _Held) -> bool:
        """Frames without a rate may be few already."""
        return self._timed and person.may_skip(now.time_s)

    def _search(self, motion: Motion, now: _Held) -> None:
        proposals, self._entering = self._proposer.proposals(motion, now.time_s), []
        while proposals and self._allowance > 0:
            best = max(proposals, key=self._proposer.worth)
            if not self._proposer.worth(best):
                return
            proposals.remove(best)
            self._try(best.crop, now)

    def _try(self, crop: Crop, now: _Held, *, at_sides: bool = False) -> None:
        """Someone who is still coming in at a side is left until they are whole, and then followed back."""
        if any(_centred_in(crop, outline) for outline in [*now.taken.values(), *self._entering]):
            return
        seen, looks = lock_on(now.frame, now.time_s, crop)
        if seen:
            seen = _whole(seen, now)
            if not at_sides and (seen.box.left == 0 or seen.box.right == self._size[0]):
                self._allowance -= looks
                self._entering.append(seen.outline)
                return
            if seen.height >= SMALLEST_HEIGHT_PX and self._is_new(seen, now):
                self._admit(self._followed_back(seen), drawn=_two_valued(now.frame.luma[seen.box.cells]))
                return
        self._allowance -= looks
        self._proposer.note_failure(crop, now.time_s)

    def _is_new(self, seen: Observation, now: _Held) -> bool:
        missed = (one.expected_outline(now.time_s) for one in self._people)
        inside = 0 <= seen.crop.x < self._size[0] and 0 <= seen.crop.y < self._size[1]
        return inside and now.is_free(seen.outline) and all(covered_share(seen.outline, o) < _HIDDEN for o in missed)

    def _followed_back(self, latest: Observation) -> list[tuple[Observation, _Held]]:
        """This person in the held frames, the earliest first."""
        backwards, found = Tracklet(latest), [(latest, self._held[-1])]
        for held in list(self._held)[-2::-1]:
            if not held.is_free(backwards.expected_outline(held.time_s)):
                break
            if (seen := backwards.look(held.frame, held.time_s)) and held.is_free(seen.outline):
                backwards.add(seen)
                found.append((seen, held))
            if backwards.is_lost(held.time_s, self._size):
                break
        return found[::-1]

    def _admit(self, found: list[tuple[Observation, _Held]], *, drawn: bool) -> None:
        """Someone who was lost a moment ago goes on in their own track, if no one else in view looks like them."""
        newcomer = Tracklet(found[0][0], drawn=drawn)
        alike = [one for one in self._lost + self._people if one.confirmed and not one.looks_unlike(newcomer)]
        returns = (
            len(alike) == 1
            and alike[0].reappears_as(found[0][0])
            and all(map(newcomer.looks_unlike, alike[0].crossing))
        )
        person = alike[0] if returns else newcomer
        person.crossing, person.merged_times = set(), [t for t in person.merged_times if t < found[0][1].frame.time]
        for seen, held in found[0 if returns else 1 :]:
            touched = (covered_share(seen.outline, outline) for one, outline in held.taken.items() if one is not person)
            person.add(seen, merged=max(touched, default=0) > _TOUCHING)
        for seen, held in found:
            held.taken[person] = seen.outline
        self._lost = [one for one in self._lost if one is not person]
        self._people = [*(one for one in self._people if one is not person), person]

    def _tracks(self, people: Iterable[Tracklet]) -> Iterator[Track]:
        for one in people:
            if one.confirmed and not (one.drawn and one.stays_in_place):
                self.found_anyone = True
                detections = one.evenly_spaced() if self._timed else one.detections
                yield Track(detections, one.merged_times, self._camera.spans_during(one.detections))


def _whole(seen: Observation, now: _Held) -> Observation:
    """The model can take a dark coat or trousers for a small person. A wider crop shows whose they are."""
    wider = seen.crop._replace(side=_WIDER * seen.crop.side)
    larger, _ = lock_on(now.frame, now.time_s, wider)
    if larger and larger.height > _TALLER * seen.height and covered_share(seen.outline, larger.outline) > _COVERING:
        return larger
    return seen


def _two_valued(luma: Image) -> bool:
    """Whether this is white on black, like the silhouette that some programs burn into a corner of their video."""
    black, white = np.mean(luma < _DARKEST_GREY), np.mean(luma > _LIGHTEST_GREY)
    return bool(1 - black - white < _MOST_GREY_SHARE and white > _LEAST_WHITE_SHARE)


def _covering(person: Tracklet, outlines: dict[Tracklet, Floats], least_share: float) -> set[Tracklet]:
    others = (other for other in outlines if other is not person and other.confirmed)
    return {other for other in others if covered_share(outlines[person], outlines[other]) > least_share}


def _hidden(person: Tracklet, covering: set[Tracklet], expected: dict[Tracklet, Floats]) -> bool:
    """The model jumps to the nearer of two who overlap, and between two who look alike that would go unnoticed."""
    alike = {other for other in person.crossing if not person.looks_unlike(other)}
    return bool(alike & _covering(person, expected, 0)) or not all(_nearer(person, other) for other in covering)


def _jumped(person: Tracklet, found: Observation, people: list[Tracklet]) -> bool:
    """Whether the model has gone a third of the way to a neighbour of about the same size, or further."""
    neighbours = (other for other in people if other is not person and other.confirmed)
    own, _ = misfit(found.crop, person.expected(found.time_s))
    return any(max(misfit(found.crop, other.expected(found.time_s))) < 2 * own for other in neighbours)


def _nearer(one: Tracklet, other: Tracklet) -> bool:
    """On a floor seen from above it, the nearer of two people reaches further down the picture."""
    return one.last.crop.y + one.last.height / 2 > other.last.crop.y + other.last.height / 2


def _centred_in(crop: Crop, outline: Floats) -> bool:
    return bool((outline.min(axis=0) < crop[:2]).all() and (crop[:2] < outline.max(axis=0)).all())
