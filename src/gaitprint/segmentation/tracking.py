"""Following figures from frame to frame."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from gaitprint.core.footage import Frame
from gaitprint.core.tracks import Detection, Track
from gaitprint.segmentation.figures import Figure
from gaitprint.segmentation.person.confirmation import Confirmation

# Only to size the tracker's patience where frames have no rate; no result is given this rate.
NOMINAL_FPS = 25.0
# A track is waited for about a step if it is lost, and longer if it has merged with another.
_PATIENCE_S, _LONGEST_MERGE_S = 0.7, 5.0
# Bounds the memory that something takes which never leaves.
LONGEST_TRACK_S = 120.0
# A track's speed is taken over about a step, in which its swaying cancels.
_MEMORY_S = 0.6
# A lower figure, in pixels or as a share of the frame, starts no track.
_SMALLEST_START_PX, _SMALLEST_START_SHARE = 12, 1 / 40
# Detections before a track is worth the person model's look, and before it can hide behind another.
_FEWEST_TO_CONFIRM, _FEWEST_TO_HIDE = 3, 4
# In heights. A figure may lie this far from where it was expected, and further along for the time that has passed.
_REACH, _FASTEST_HEIGHTS_PER_S, _MOST_TRAVEL, _MOST_RESIZING = 0.4, 1.5, 0.6, 0.7
# In heights too: a track that has lasted goes before one that a stray piece has just begun.
_COST_OF_YOUTH = 0.3
# A figure holds two people if its area is this many times the larger one's, and it covers this share of the other.
_AREA_OF_TWO, _SHARE_HIDDEN = 1.15, 0.5
# A loose part lies by this share within the expected box, and within so many heights of the body's middle.
_PART_WITHIN, _PART_REACH = 0.6, 0.35
# It is lower than this share of the body that was seen, or of the one that was expected.
_PART_OF_SEEN, _PART_OF_EXPECTED = 0.7, 0.6


class _Box(NamedTuple):
    """A centre and a size, at a time."""

    time_s: float
    x: float
    y: float
    width: float
    height: float
    area: int

    @classmethod
    def around(cls, figure: Figure, time_s: float) -> "_Box":
        x, y = (figure.left + figure.right) / 2, (figure.top + figure.bottom) / 2
        return cls(time_s, x, y, figure.right - figure.left, figure.height, figure.area)

    def share_within(self, other: "_Box") -> float:
        across = min((self.width + other.width) / 2 - abs(self.x - other.x), self.width, other.width)
        down = min((self.height + other.height) / 2 - abs(self.y - other.y), self.height, other.height)
        return max(across, 0) * max(down, 0) / (self.width * self.height)


@dataclass(eq=False)
class _Followed:
    """One thing's detections, and the times at which it could not be told from another."""

    confirmation: Confirmation | None
    detections: list[Detection] = field(default_factory=list)
    merged_times: list[float] = field(default_factory=list)
    _recent: deque[_Box] = field(default_factory=deque)
    _present_s: float = 0.0
    _area: int = 0
    _all_area: int = 0

    def see(self, frame: Frame, figure: Figure, time_s: float, all_area: int) -> None:
        """`all_area` counts the pixels of the frame's whole foreground."""
        self.detections.append(Detection(frame.time, figure.runs, frame.size))
        self._area, self._all_area = self._area + figure.area, self._all_area + all_area
        if self.confirmation and len(self.detections) >= _FEWEST_TO_CONFIRM:
            self.confirmation.see(frame, figure, time_s)
        self._recent.append(_Box.around(figure, time_s))
        self._present_s = time_s
        while len(self._recent) > 3 and time_s - self._recent[0].time_s > _MEMORY_S:
            self._recent.popleft()

    @property
    def is_merged(self) -> bool:
        return bool(self.merged_times) and self.merged_times[-1] > self.detections[-1].time

    def hide(self, time: float, time_s: float, *, surely: bool) -> None:
        """Without a figure large enough for two, the track is waited for no longer than one that was lost."""
        self.merged_times.append(time)
        self._present_s = time_s if surely else self._present_s

    def expected(self, time_s: float) -> _Box:
        first, middle, last = self._recent[0], self._recent[len(self._recent) // 2], self._recent[-1]
        ahead = (time_s - last.time_s) / max(last.time_s - first.time_s, _MEMORY_S / 3)
        x, y = last.x + ahead * (last.x - first.x), last.y + ahead * (last.y - first.y)
        return _Box(last.time_s, x, y, max(last.width, middle.width), max(last.height, middle.height), middle.area)

    def is_over(self, time_s: float) -> bool:
        return time_s - self._present_s > _PATIENCE_S or time_s - self._recent[-1].time_s > _LONGEST_MERGE_S

    def as_track(self) -> Track:
        is_person = False if self.confirmation and self.confirmation.rules_out_a_person() else None
        return Track(self.detections, self.merged_times, (), is_person, self._area / self._all_area)


def follow(frames: Iterable[tuple[Frame, list[Figure]]], *, timed: bool, confirm: bool = False) -> Iterator[Track]:
    """The tracks, each as soon as it has ended. One that never ends is cut every two minutes.

    With `confirm`, the person model marks those that are no person.
    """
    units_per_s, tracks, previous_s = 1 if timed else NOMINAL_FPS, list[_Followed](), 0.0
    for frame, figures in frames:
        time_s, all_area = frame.time / units_per_s, sum(figure.area for figure in figures)
        # Time in which no frame came counts against nobody.
        over = [
            t for t in tracks if t.is_over(previous_s) or time_s - t.detections[0].time / units_per_s > LONGEST_TRACK_S
        ]
        yield from (track.as_track() for track in over)
        tracks = [track for track in tracks if track not in over]
        found, hidden, new = _assign(tracks, figures, time_s)
        for track, surely in hidden.items():
            track.hide(frame.time, time_s, surely=surely)
        for figure in new:
            if figure.height >= max(_SMALLEST_START_PX, _SMALLEST_START_SHARE * frame.size[1]):
                tracks.append(_Followed(Confirmation() if confirm else None))
                found[tracks[-1]] = figure
        for track, figure in found.items():
            track.see(frame, figure, time_s, all_area)
        previous_s = time_s
    yield from (track.as_track() for track in tracks)


def _assign(
    tracks: list[_Followed], figures: list[Figure], time_s: float
) -> tuple[dict[_Followed, Figure], dict[_Followed, bool], list[Figure]]:
    """The tracks with a figure to themselves, those that share one (and whether surely), and the new figures."""
    expected = {track: track.expected(time_s) for track in tracks}
    boxes = {figure: _Box.around(figure, time_s) for figure in figures}
    found: dict[_Followed, Figure] = {}
    for track, figure in _likeliest_first(expected, boxes):
        if track not in found and figure not in found.values():
            found[track] = figure
    new = [figure for figure in figures if figure not in found.values()]
    hidden: dict[_Followed, bool] = {}
    for track in tracks:
        if track not in found and len(track.detections) >= _FEWEST_TO_HIDE:
            for host, figure in found.items():
                holds_two = figure.area > _AREA_OF_TWO * max(expected[host].area, expected[track].area)
                if (holds_two or track.is_merged) and _hides(boxes[figure], expected[host], expected[track]):
                    hidden |= {track: holds_two, host: True}
    found = {track: figure for track, figure in found.items() if track not in hidden}
    for track, figure in found.items():
        for part in [part for part in new if _is_part(boxes[part], boxes[figure], expected[track])]:
            found[track] = found[track].joined(part)
            new.remove(part)
    return found, hidden, new


def _likeliest_first(expected: dict[_Followed, _Box], boxes: dict[Figure, _Box]) -> list[tuple[_Followed, Figure]]:
    costs = {}
    for track, guess in expected.items():
        for figure, box in boxes.items():
            height = max(guess.height, box.height)
            reach = _REACH + min(_FASTEST_HEIGHTS_PER_S * (box.time_s - guess.time_s), _MOST_TRAVEL)
            across, down = abs(box.x - guess.x) / height, abs(box.y - guess.y) / height
            resized = abs(box.height - guess.height) / height
            if across < reach and down < _REACH and resized < _MOST_RESIZING:
                costs[track, figure] = across + down + resized + _COST_OF_YOUTH / len(track.detections)
    return sorted(costs, key=costs.__getitem__)


def _hides(seen: _Box, host: _Box, guest: _Box) -> bool:
    """Whether what was seen holds a second body, and not just a piece that has rejoined the first."""
    return guest.share_within(seen) > _SHARE_HIDDEN and guest.height > max(host.height / 2, guest.width)


def _is_part(part: _Box, seen: _Box, expected: _Box) -> bool:
    near = part.share_within(expected) > _PART_WITHIN and abs(part.x - seen.x) < _PART_REACH * expected.height
    return near and part.height < max(_PART_OF_SEEN * seen.height, _PART_OF_EXPECTED * expected.height)
