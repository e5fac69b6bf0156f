"""Cutting a track into passes: the parts in which one whole person walks one way."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from gaitprint.core.arrays import Floats, Integers
from gaitprint.core.camera import Camera
from gaitprint.core.keypoints import has_body
from gaitprint.core.runs import Silhouettes
from gaitprint.core.tracks import Track
from gaitprint.intake.track_measurements import TrackMeasurements
from gaitprint.motion.facing import headings

SMALLEST_HEIGHT_PX = 24
"""In a smaller walker a leg is two pixels wide."""
# A stride, which is the least that shows a gait, in heights of the walker.
_STRIDE_HEIGHTS = 0.7

# Is it a person? These judge what only differs from the background.
# So brief a track of something too small is noise. It gets a message only if it crosses so many of its heights.
_FEWEST_SMALL_FRAMES, _SMALL_TRAVEL_HEIGHTS = 8, 2
# What makes up this share of its frames' foreground is the clip's subject. Anything else must go somewhere.
_MAIN_SHARE = 0.5
# That is a stride across the picture, or this logarithm of a change in size with this share of the foreground.
_APPROACH_GROWTH, _APPROACH_SHARE = 0.15, 0.15
# A median that reaches so far to either side takes out jumps of a frame or two.
_JITTER_S = 0.15

# Where does it turn back? After so many heights across the picture or, with less travel than the second, after this
# logarithm of a change in size.
_REVERSAL_HEIGHTS, _HEAD_ON_TRAVEL_HEIGHTS, _REVERSAL_GROWTH = 0.75, 1.5, 0.3
# On a bend, the size changes by this logarithm both before and after the swing.
_BEND_GROWTH = 0.1

# Is it long enough? A brisk stride takes this long, or so many frames at the usual rate.
_SHORTEST_PASS_S, _SHORTEST_PASS_FRAMES = 0.75, 14
# Without a rate, so few frames will do if they cover a stride.
_FEWEST_STRIDE_FRAMES = 6
# A step needs more than two frames.
_LOWEST_FPS = 4.5
# A cause is blamed for a short walk if it took so many times the frames that are left.
_BLAMED_TIMES = 2

# Does it stay on the spot? Then the travel in heights and the logarithm of the change in size stay below these.
_SPOT_TRAVEL_HEIGHTS, _SPOT_GROWTH = 0.3, 0.08

STANDING = ("someone is standing here, but no one walks", "use a part in which they walk")
_WHY_NO_FRAMES = {
    "clipped": ("the walker is partly outside the frame nearly all the time", "film the whole body"),
    "distorted": (
        "the walker is outside the part of the picture that the camera's lens model covers",
        "calibrate with the board in the picture's corners too",
    ),
    "merged": ("the walker overlaps someone else nearly all the time", "use a part in which they are apart"),
    "standing": STANDING,
}


@dataclass(frozen=True, eq=False)
class Pass:
    silhouettes: Silhouettes
    times: Floats
    frame_size: tuple[int, int]
    frames_left_out: dict[str, int]
    on_the_spot: bool
    keypoints: Floats | None


@dataclass(frozen=True)
class Refusal:
    """Why something that was seen is no walk. The one with the most `pixels` speaks for a clip.

    A `fleeting` one rests on so little that the parts of someone who sways on the spot could have caused it.
    """

    cause: str
    remedy: str
    pixels: int = 0
    fleeting: bool = False


NO_ONE = Refusal(
    "no one walks through this clip: it is empty, or someone is standing so still as to pass for background",
    "use footage of a whole person walking",
    fleeting=True,
)


def passes_of(track: Track, camera: Camera | None, *, timed: bool) -> Iterator[Pass | Refusal]:
    """The usable passes of a track, and the reason against each other part of it."""
    if len(track.detections) < _FEWEST_SMALL_FRAMES and all(
        np.ptp(one.runs[:, 0]) + 1 < SMALLEST_HEIGHT_PX for one in track.detections
    ):
        return
    measured = TrackMeasurements(track, camera, timed=timed)
    if refusal := _no_person(measured):
        yield refusal
    else:
        yield from (_as_pass(measured, part) for part in _parts(measured))


def too_slow(interval_s: float) -> tuple[str, str] | None:
    """The cause and remedy, if frames this far apart can't show a gait."""
    if interval_s <= 1 / _LOWEST_FPS:
        return None
    cause = f"the frame rate of {1 / interval_s:.2g} frames/s is too low to show a gait"
    return cause, "use footage with at least 5 different frames a second"


def _no_person(measured: TrackMeasurements) -> Refusal | None:
    pixels, whole = int(measured.areas.sum()), ~measured.faults["clipped"]
    shown = np.flatnonzero(whole if whole.any() else ~whole)
    if not measured.is_person and measured.foreground_share < _MAIN_SHARE and not _goes_somewhere(measured):
        return NO_ONE
    if not measured.is_person and np.median(measured.widths[shown] / measured.heights[shown]) > 1:
        if np.ptp(measured.centres[:, 0]) < max(measured.height, SMALLEST_HEIGHT_PX):
            return NO_ONE
        cause = "what moves here is wider than it is tall, like a car or a dog, and is not a walking person"
        return Refusal(cause, "use footage of a person, with the picture upright", pixels)
    if measured.height < SMALLEST_HEIGHT_PX:
        cause = f"what moves here is {measured.height:.0f} pixels tall, too small to show a gait"
        remedy = f"film the walker at least {SMALLEST_HEIGHT_PX} pixels tall"
        return Refusal(cause, remedy, pixels) if measured.travel(shown) > _SMALL_TRAVEL_HEIGHTS else NO_ONE
    return None


def _goes_somewhere(measured: TrackMeasurements) -> bool:
    """Leaves and flicker stay in place. A walker advances or approaches."""
    across = np.ptp(measured.smoothed(measured.centres[:, 0], _JITTER_S)) / measured.height
    growth = np.ptp(np.log(measured.smoothed(measured.heights, _JITTER_S)))
    return bool(across > _STRIDE_HEIGHTS or (growth > _APPROACH_GROWTH and measured.foreground_share > _APPROACH_SHARE))


def _parts(measured: TrackMeasurements) -> list[Integers]:
    """Frame indices, cut where the walker turns back or has stood for a while."""
    walking, cuts = np.flatnonzero(measured.usable), {0, len(measured.times)}
    if len(walking):
        cuts |= set(walking[1:][np.diff(np.cumsum(measured.faults["standing"])[walking]) > 0])
        cuts |= set(map(measured.cut_near, walking[_turns(measured, walking)]))
    return [np.arange(start, stop) for start, stop in pairwise(sorted(cuts))]


def _turns(measured: TrackMeasurements, walking: Integers) -> list[int]:
    """Places in `walking`. Under a moving camera the walker's facing shows them, and travel in the picture doesn't."""
    nearness = np.log(measured.smoothed(measured.heights[walking]))
    across = measured.centres[walking, 0] / measured.height
    if measured.camera_moves and has_body(measured.keypoints):
        # As if they walked a height a second in the direction that they face.
        rightwards = measured.smoothed(headings(measured.keypoints[walking])[:, 0])
        across = np.cumsum(rightwards * np.diff(measured.times_s[walking], prepend=measured.times_s[walking[0]]))
    # Someone who keeps approaching or receding as they swing across the picture is on a bend, not on the way back.
    turns = [
        turn
        for turn in _reversals(across, _REVERSAL_HEIGHTS)
        if (nearness[turn] - nearness[0]) * (nearness[-1] - nearness[turn]) < _BEND_GROWTH**2
    ]
    travel = np.ptp(across) if measured.camera_moves else measured.travel(walking)
    return turns or (_reversals(nearness, _REVERSAL_GROWTH) if travel < _HEAD_ON_TRAVEL_HEIGHTS else [])


def _as_pass(measured: TrackMeasurements, part: Integers) -> Pass | Refusal:
    kept, pixels = part[measured.usable[part]], int(measured.areas[part].sum())
    left_out = Counter({cause: int(flags[part].sum()) for cause, flags in measured.faults.items()})
    first, after_last = np.append(measured.times, np.inf)[[part[0], part[-1] + 1]]
    left_out["merged"] = int(((measured.merged_times > first) & (measured.merged_times < after_last)).sum())
    interval = float(np.median(np.diff(measured.times[kept]))) if len(kept) > 1 else 0.0
    # Frames that are left out for another cause than being repeated say nothing about the rate.
    unbroken = np.diff(np.cumsum(~measured.usable & ~measured.faults["repeated"])[kept]) == 0
    if measured.timed and unbroken.sum() > 1 and (slow := too_slow(interval)):
        return Refusal(*(STANDING if _on_the_spot(measured, kept) else slow), pixels)
    if _long_enough(measured, kept, interval):
        width, height = measured.frame_sizes[kept].max(axis=0).tolist()
        silhouettes, on_the_spot = measured.silhouettes.take(kept), _on_the_spot(measured, kept)
        keypoints = None if measured.keypoints is None else measured.keypoints[kept]
        return Pass(silhouettes, measured.times[kept], (width, height), dict(+left_out), on_the_spot, keypoints)
    commonest = max(_WHY_NO_FRAMES, key=left_out.__getitem__)
    if left_out[commonest] > _BLAMED_TIMES * len(kept):
        return Refusal(*_WHY_NO_FRAMES[commonest], pixels)
    length = f"{len(kept) * interval:.1f} s" if measured.timed and interval else f"{len(kept)} frame(s)"
    cause = f"the walk is too short: the whole walker is in view for {length}"
    return Refusal(cause, "use footage with at least one gait cycle, which is two steps", pixels, fleeting=True)


def _on_the_spot(measured: TrackMeasurements, kept: Integers) -> bool:
    grows = np.ptp(np.log(measured.smoothed(measured.heights[kept]))) > _SPOT_GROWTH
    return measured.camera_moves or not (measured.cropped or grows or measured.travel(kept) > _SPOT_TRAVEL_HEIGHTS)


def _long_enough(measured: TrackMeasurements, kept: Integers, interval: float) -> bool:
    if measured.timed:
        return len(kept) * interval >= _SHORTEST_PASS_S and len(kept) > 2
    return len(kept) >= _SHORTEST_PASS_FRAMES or (
        len(kept) >= _FEWEST_STRIDE_FRAMES and measured.travel(kept) >= _STRIDE_HEIGHTS
    )


def _reversals(positions: Floats, least: float) -> list[int]:
    """The extremes that are both reached and left by at least `least`."""
    turns, lowest, highest, heading = [], 0, 0, 0
    values = positions.tolist()
    for index, value in enumerate(values):
        lowest, highest = index if value < values[lowest] else lowest, index if value > values[highest] else highest
        if heading <= 0 and value - values[lowest] >= least:
            turns += [lowest] if heading else []
            heading, highest = 1, index
        elif heading >= 0 and values[highest] - value >= least:
            turns += [highest] if heading else []
            heading, lowest = -1, index
    return turns
