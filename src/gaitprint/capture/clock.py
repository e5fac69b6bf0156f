"""Putting each camera's timestamps on the station's clock.

That is `time.perf_counter`, as `time.monotonic` moves in steps of 16 ms on Windows before Python 3.13.
"""

import math
from collections import deque
from dataclasses import dataclass
from statistics import median
from threading import Lock

import av

# In seconds a second: more than quartz clocks drift apart.
_DRIFT = 2e-4
# An offset has settled once it has not fallen by more than jitter for a while, or in any case after the longest wait.
_FALL_S, _STEADY_S, _LONGEST_SETTLING_S = 0.004, 0.5, 4.0
# The frame rate is the median of about a second of intervals, and of a few at first.
_INTERVALS_REMEMBERED, _INTERVALS_NEEDED = 31, 5


class Clock:
    """The offset from a source's timestamps to the station's clock.

    Networks and busy processors only ever delay a frame, so the offset is that of the frame that came soonest.
    It creeps up between such frames, to follow a camera whose clock is slow. A stream opens with a burst of old
    frames, so the clock is `settled` only once the offset has stopped falling.
    """

    def __init__(self) -> None:
        self.offset_s, self.settled, self._lock = math.inf, False, Lock()
        self._first_s, self._fell_s, self._latest_s = math.inf, -math.inf, -math.inf

    def observe(self, stamp_s: float, arrival_s: float) -> None:
        with self._lock:
            if arrival_s - stamp_s < self.offset_s - _FALL_S:
                self._fell_s = arrival_s
            self.offset_s = min(self.offset_s + _DRIFT * max(arrival_s - self._latest_s, 0), arrival_s - stamp_s)
            self._first_s, self._latest_s = min(arrival_s, self._first_s), max(arrival_s, self._latest_s)
            self.settled |= arrival_s - self._fell_s > _STEADY_S or arrival_s - self._first_s > _LONGEST_SETTLING_S

    def pin(self, stamp_s: float, time_s: float) -> None:
        """For a file, whose frames have no arrival."""
        self.observe(stamp_s, time_s)
        self.settled = True


@dataclass(frozen=True, eq=False)
class Picture:
    """An upright frame, with the timestamp that its source gave it."""

    frame: av.VideoFrame
    stamp_s: float
    clock: Clock
    pixel_aspect: float = 1.0

    @property
    def time_s(self) -> float:
        """On the station's clock, by the best estimate so far."""
        return self.stamp_s + self.clock.offset_s

    @property
    def size_bytes(self) -> int:
        return sum(plane.buffer_size for plane in self.frame.planes)


class FrameCounter:
    """Counts frames, and those missing from the gaps between their times."""

    def __init__(self) -> None:
        self.frames, self.dropped, self.fps = 0, 0, 0.0
        self._intervals_s: deque[float] = deque(maxlen=_INTERVALS_REMEMBERED)

    def count(self, interval_s: float | None) -> None:
        """`interval_s` is the time since the frame before, if there was one."""
        self.frames += 1
        if interval_s is None or interval_s <= 0:
            return
        self._intervals_s.append(interval_s)
        if len(self._intervals_s) >= _INTERVALS_NEEDED:
            self.fps = 1 / median(self._intervals_s)
            judged_s = self._intervals_s if len(self._intervals_s) == _INTERVALS_NEEDED else [interval_s]
            self.dropped += sum(max(round(one * self.fps) - 1, 0) for one in judged_s)
