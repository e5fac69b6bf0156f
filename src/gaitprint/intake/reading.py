"""One segmenter's reading of one camera's footage: the walks that it finds, or why it finds none."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gaitprint.core.arrays import Floats, Integers
from gaitprint.core.errors import InputError
from gaitprint.core.footage import Footage
from gaitprint.core.reading import ReadOptions
from gaitprint.core.tracks import Segmenter, Track, UnreadError, moves_during
from gaitprint.core.walk import Origin, Walk
from gaitprint.formats.models import HOW_TO_GET, find_model
from gaitprint.intake.passes import NO_ONE, STANDING, Pass, Refusal, passes_of, too_slow
from gaitprint.motion.pace import check_pace
from gaitprint.motion.period import step_period
from gaitprint.motion.walking import check_walking
from gaitprint.segmentation.camera_motion import is_hand_held
from gaitprint.segmentation.given_masks import GivenMasks
from gaitprint.segmentation.panning import PANNING, UnsteadyError
from gaitprint.segmentation.standing import first_thumbnails, someone_stands
from gaitprint.segmentation.subtraction import METHODS
from gaitprint.segmentation.tracking import NOMINAL_FPS

_NO_PERSON = (
    "something moves here, but the person model sees no person in it",
    "use footage of a whole person, with the picture upright",
)
_HAND_HELD = "the camera is not still, and background subtraction finds no walk in its footage"
_NO_ONE_SEEN = ("no one walks through this clip: the person model finds no one in it", NO_ONE.remedy)


class Place(NamedTuple):
    """Where a walker was, and when."""

    times: Floats
    boxes: Integers

    @classmethod
    def of(cls, walk: Walk) -> "Place":
        return cls(walk.times, walk.silhouettes.boxes)

    def overlaps(self, other: "Place") -> bool:
        """Whether the boxes have half of the smaller one in common, for most of the time that the two share."""
        shared = (other.times[0] <= self.times) & (self.times <= other.times[-1])
        if not shared.any():
            return False
        own, theirs = self.boxes[shared], other.boxes[np.searchsorted(other.times, self.times[shared])]
        common = np.minimum(own[:, 2:], theirs[:, 2:]) - np.maximum(own[:, :2], theirs[:, :2])
        smaller = np.minimum(own[:, 2:] - own[:, :2], theirs[:, 2:] - theirs[:, :2])
        return bool(np.mean((2 * common > smaller).all(axis=1)) > 0.5)


def same_walker(one: Walk, other: Walk) -> bool:
    """Whether two readings of the same footage show one pass."""
    return Place.of(one).overlaps(Place.of(other))


class Reading:
    """Walkers in the places that are `taken` by an earlier reading are passed over.

    Once `walks` is exhausted, `places` has those of its walks, and `panned` counts the passes lost to camera motion.
    """

    def __init__(self, footage: Footage, segmenter: Segmenter, options: ReadOptions, taken: Sequence[Place]) -> None:
        self.footage, self.segmenter, self._options, self._taken = footage, segmenter, options, taken
        self._camera = options.camera and footage.fit(options.camera)
        self.places, self.panned, self.refusal = list[Place](), 0, NO_ONE
        self.unread: tuple[str, str] | None = None
        self._void = False

    @property
    def missed_people(self) -> bool:
        return bool(self.panned or self.unread)

    def walks(self) -> Iterator[Walk]:
        try:
            for track in self.segmenter.tracks(self.footage):
                for found in passes_of(track, self._camera, timed=self.footage.timed):
                    yield from self._kept(self._as_walk(found, track) if isinstance(found, Pass) else found, track)
        except UnreadError as error:
            self.unread, self._void = (error.cause, error.remedy), isinstance(error, UnsteadyError)

    def all_walks(self) -> list[Walk]:
        """`walks`, but none if it turns out that the camera hardly ever stood still."""
        walks = list(self.walks())
        self.places = [] if self._void else self.places
        return [] if self._void else walks

    def _kept(self, found: Walk | Refusal, track: Track) -> Iterator[Walk]:
        if isinstance(found, Refusal):
            self.refusal = max(self.refusal, found, key=lambda one: one.pixels)
        elif found.camera_moves and not track.is_person:
            self.panned += 1
        elif not any(map(Place.of(found).overlaps, self._taken)):
            # A stream is never read twice, so one place is enough to tell that there was a walk.
            if not (self.footage.live and self.places):
                self.places.append(Place.of(found))
            yield found

    def _as_walk(self, found: Pass, track: Track) -> Walk | Refusal:
        """Only rhythm tells someone on a treadmill from someone who fidgets."""
        walk = Walk(
            found.silhouettes,
            found.times,
            self.footage.timed,
            found.frame_size,
            Origin(self.footage.name),
            self._camera,
            found.frames_left_out,
            self._options.corrections,
            self.segmenter.name,
            found.keypoints,
            moves_during(track.camera_moves, found.times[0], found.times[-1]),
        )
        pixels = int(found.silhouettes.cell_counts.sum())
        if track.is_person is False:
            return Refusal(*_NO_PERSON, pixels, fleeting=True)
        if walk.camera_moves and track.is_person and self._camera:
            cause = "the camera moves during this walk, so its calibration doesn't hold"
            return Refusal(cause, "leave out --camera, or pick a steady part with --start and --end", pixels)
        if found.on_the_spot:
            try:
                step_period(walk)
            except InputError:
                return Refusal(*STANDING, pixels)
        try:
            check_pace(walk)
            check_walking(walk)
        except InputError as error:
            return Refusal(error.cause, error.remedy, pixels)
        return walk


def refusal_of(readings: Sequence[Reading]) -> InputError:
    """Why there is no walk. A segmenter that knows people when it sees them has the first word."""
    footage = readings[0].footage
    plain = [one for one in readings if one.segmenter.name in (*METHODS, GivenMasks.NAME)]
    knowing = [one for one in readings if one not in plain]
    if seen := [one.refusal for one in knowing if one.refusal is not NO_ONE]:
        return InputError(footage.name, *_looked_at_again(footage, seen[0], standing=False))
    if knowing and (not plain or plain[0].missed_people or plain[0].refusal is NO_ONE):
        nothing = _NO_ONE_SEEN if knowing[0].segmenter.name == "person" else (NO_ONE.cause, NO_ONE.remedy)
        unread = None if plain else knowing[0].unread
        refusal = Refusal(*(unread or nothing), fleeting=True)
        return InputError(footage.name, *_looked_at_again(footage, refusal, standing=False))
    if plain[0].segmenter.name == GivenMasks.NAME:
        return InputError(footage.name, *_looked_at_again(footage, plain[0].refusal, standing=True))
    # Under a camera that moves, what subtraction takes itself to have seen means nothing.
    if plain[0].missed_people or (not knowing and is_hand_held(footage)):
        cause = PANNING[0] if plain[0].missed_people else _HAND_HELD
        remedy = PANNING[1] if find_model() else f"{HOW_TO_GET}; or pick a steady part with --start and --end"
        return InputError(footage.name, cause, remedy)
    return InputError(footage.name, *_looked_at_again(footage, plain[0].refusal, standing=not knowing))


def _looked_at_again(footage: Footage, refusal: Refusal, *, standing: bool) -> tuple[str, str]:
    """Where the tracks say little, the first seconds may show too low a rate, or someone `standing`."""
    if refusal.fleeting:
        times, pictures = first_thumbnails(footage.frames(), 1 if footage.timed else NOMINAL_FPS)
        if footage.timed and len(times) > 1 and (slow := too_slow(float(np.median(np.diff(times))))):
            return slow
        if standing and someone_stands(pictures):
            return STANDING
    return refusal.cause, refusal.remedy
