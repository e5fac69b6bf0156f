"""Cutting a track into passes: stretches in which one whole person walks one way."""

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
_SHORTEST_PASS_S = 0.75
_SHORTEST_PASS_FRAMES = 14
_LOWEST_FPS = 4.5
_LONG_GAP_S = 0.7
_STRIDE_HEIGHTS = 0.7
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
    if len(track.detections) < 8 and all(np.ptp(one.runs[:, 0]) + 1 < SMALLEST_HEIGHT_PX for one in track.detections):
        return
    measured = TrackMeasurements(track, camera, timed=timed)
    if refusal := _no_person(measured):
        yield refusal
    else:
        yield from (_as_pass(measured, stretch) for stretch in _stretches(measured))


def too_slow(interval_s: float) -> tuple[str, str] | None:
    """The cause and remedy, if frames this far apart can't show a gait."""
    if interval_s <= 1 / _LOWEST_FPS:
        return None
    cause = f"the frame rate of {1 / interval_s:.2g} frames/s is too low to show a gait"
    return cause, "use footage with at least 5 different frames a second"


def _no_person(measured: TrackMeasurements) -> Refusal | None:
    pixels, whole = int(measured.areas.sum()), ~measured.faults["clipped"]
    shown = np.flatnonzero(whole if whole.any() else ~whole)
    if not measured.is_person and measured.foreground_share < 0.5 and not _goes_somewhere(measured):
        return NO_ONE
    if not measured.is_person and np.median(measured.widths[shown] / measured.heights[shown]) > 1:
        if np.ptp(measured.centres[:, 0]) < max(measured.height, SMALLEST_HEIGHT_PX):
            return NO_ONE
        cause = "what moves here is wider than it is tall, like a car or a dog, and is not a walking person"
        return Refusal(cause, "use footage of a person, with the picture upright", pixels)
    if measured.height < SMALLEST_HEIGHT_PX:
        cause = f"what moves here is {measured.height:.0f} pixels tall, too small to show a gait"
        remedy = f"film the walker at least {SMALLEST_HEIGHT_PX} pixels tall"
        return Refusal(cause, remedy, pixels) if measured.travel(shown) > 2 else NO_ONE
    return None


def _goes_somewhere(measured: TrackMeasurements) -> bool:
    """Leaves and flicker stay in place or jump about. A walker keeps a size, and advances or approaches."""
    heights = measured.smoothed(measured.heights, 0.15)
    steady = np.mean(np.abs(measured.heights / heights - 1) < 0.08) > 0.7
    across = np.ptp(measured.smoothed(measured.centres[:, 0], 0.15)) / measured.height
    return bool(
        steady
        and (
            across > (_STRIDE_HEIGHTS if measured.foreground_share > 0.1 else 1.5)
            or (np.ptp(np.log(heights)) > 0.15 and measured.foreground_share > 0.15)
        )
    )


def _stretches(measured: TrackMeasurements) -> list[Integers]:
    """Frame indices, cut where the walker turns back or has stood for a while."""
    walking, cuts = np.flatnonzero(measured.usable), {0, len(measured.times)}
    if len(walking):
        cuts |= set(walking[1:][np.diff(np.cumsum(measured.faults["standing"])[walking]) > 0])
        cuts |= set(walking[_turns(measured, walking)])
    return [np.arange(start, stop) for start, stop in pairwise(sorted(cuts))]


def _turns(measured: TrackMeasurements, walking: Integers) -> list[int]:
    """Places in `walking`. Under a moving camera the walker's facing shows them, and travel in the picture doesn't."""
    nearness = np.log(measured.smoothed(measured.heights[walking], 0.4))
    across = measured.centres[walking, 0] / measured.height
    if measured.camera_moves and has_body(measured.keypoints):
        # As if they walked a height a second in the direction that they face.
        rightwards = measured.smoothed(headings(measured.keypoints[walking])[:, 0], 0.4)
        across = np.cumsum(rightwards * np.diff(measured.times_s[walking], prepend=measured.times_s[walking[0]]))
    # Someone who keeps approaching or receding as they swing across the picture is on a bend, not on the way back.
    turns = [
        turn
        for turn in _reversals(across, 0.75)
        if (nearness[turn] - nearness[0]) * (nearness[-1] - nearness[turn]) < 0.1**2
    ]
    travel = np.ptp(across) if measured.camera_moves else measured.travel(walking)
    return turns or (_reversals(nearness, 0.3) if travel < 1.5 else [])


def _as_pass(measured: TrackMeasurements, stretch: Integers) -> Pass | Refusal:
    usable, pixels = stretch[measured.usable[stretch]], int(measured.areas[stretch].sum())
    kept = _without_stray_ends(usable, measured.times_s)
    left_out = Counter({cause: int(flags[stretch].sum()) for cause, flags in measured.faults.items()})
    left_out["isolated"] = len(usable) - len(kept)
    first, after_last = np.append(measured.times, np.inf)[[stretch[0], stretch[-1] + 1]]
    left_out["merged"] = int(((measured.merged_times > first) & (measured.merged_times < after_last)).sum())
    interval = float(np.median(np.diff(measured.times[kept]))) if len(kept) > 1 else 0.0
    # Frames that are left out for another cause than being repeated say nothing about the rate.
    unbroken = np.diff(np.cumsum(~measured.usable & ~measured.faults["repeated"])[kept]) == 0
    if measured.timed and unbroken.sum() > 1 and (slow := too_slow(interval)):
        return Refusal(*(STANDING if _on_the_spot(measured, kept) else slow), pixels)
    if _long_enough(measured, kept, interval):
        if not measured.is_person and _sways(measured, stretch, kept):
            return Refusal(*STANDING, pixels)
        width, height = measured.frame_sizes[kept].max(axis=0).tolist()
        silhouettes, on_the_spot = measured.silhouettes.take(kept), _on_the_spot(measured, kept)
        keypoints = None if measured.keypoints is None else measured.keypoints[kept]
        return Pass(silhouettes, measured.times[kept], (width, height), dict(+left_out), on_the_spot, keypoints)
    commonest = max(_WHY_NO_FRAMES, key=left_out.__getitem__)
    if left_out[commonest] > max(2 * len(kept), 5):
        return Refusal(*_WHY_NO_FRAMES[commonest], pixels)
    length = f"{len(kept) * interval:.1f} s" if measured.timed and interval else f"{len(kept)} frame(s)"
    cause = f"the walk is too short: the whole walker is in view for {length}"
    return Refusal(cause, "use footage with at least one gait cycle, which is two steps", pixels, fleeting=True)


def _without_stray_ends(frames: Integers, times_s: Floats) -> Integers:
    """A frame or two long before or after the rest belong to the crossing before or after this one."""
    bouts = np.split(frames, np.flatnonzero(np.diff(times_s[frames]) > _LONG_GAP_S) + 1)
    long = [place for place, bout in enumerate(bouts) if len(bout) > 2]
    return np.concatenate(bouts[long[0] : long[-1] + 1]) if long else frames


def _on_the_spot(measured: TrackMeasurements, kept: Integers) -> bool:
    grows = np.ptp(np.log(measured.smoothed(measured.heights[kept], 0.4))) > 0.08
    return measured.camera_moves or not (measured.cropped or grows or measured.travel(kept) > 0.3)


def _sways(measured: TrackMeasurements, stretch: Integers, kept: Integers) -> bool:
    """Someone who sways shows as slivers that come and go, or as one rigid shape. A walker's bulk varies a little."""
    if measured.cropped or measured.travel(kept) > 1:
        return False
    whole = stretch[~measured.faults["clipped"][stretch]]
    least, most = np.percentile(measured.areas[whole] / measured.smoothed(measured.heights[whole], 0.8) ** 2, [15, 85])
    if _on_the_spot(measured, kept):
        shifts = max(measured.change_after(kept, delay_s) for delay_s in (0.3, 0.6, 1.0, 1.5)) > 0.7
        return bool(shifts or not 0.72 < least / most < 0.985)
    return bool(least / most < 0.45)


def _long_enough(measured: TrackMeasurements, kept: Integers, interval: float) -> bool:
    if measured.timed:
        return len(kept) * interval >= _SHORTEST_PASS_S and len(kept) > 2
    return len(kept) >= _SHORTEST_PASS_FRAMES or (len(kept) >= 6 and measured.travel(kept) >= _STRIDE_HEIGHTS)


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
