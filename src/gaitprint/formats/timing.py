"""From a video's timestamps to the seconds that passed in front of the camera."""

import math
from collections.abc import Callable, Iterator

import av
from av.format import Flags

from gaitprint.formats.decoding import CLOCK_SLACK_S, Decoder

_CAPTURE_RATE_TAG = "com.android.capture.fps"
# Slow motion and time-lapse play at an ordinary rate, and differ from the rate of capture by a half or more.
_PLAYBACK_FPS = (23, 61)
_LEAST_RETIMING = 1.45
# A phone that is set to this rate or less may halve it in dim light, and still state the setting.
_FASTEST_ORDINARY_FPS = 61


class Timing:
    """How a video's pictures are timed: by `fps` if it is given, else by their timestamps or their codec's rate.

    Attributes
    ----------
    stamped
        Whether the pictures have timestamps of their own.
    timed, clock_start
        As in `Footage`.
    interval_s
        The usual time between pictures, or FFmpeg's guess at it.
    """

    def __init__(self, decoder: Decoder, first: av.VideoFrame, fps: float | None, warn: Callable[[str], None]) -> None:
        stream, self._warn = decoder.stream, warn
        self.stamped = first.pts is not None and Flags.no_timestamps not in Flags(decoder.container.format.flags)
        self._fps = fps or (None if self.stamped else float(stream.codec_context.framerate or 0))
        self.timed = self._fps != 0
        self._real_s_per_s = 1.0 if self._fps is not None else _retiming(decoder, warn)
        self.clock_start = first.time * self._real_s_per_s if self.stamped else 0.0
        self.interval_s = self._real_s_per_s / float(stream.guessed_rate or 25)

    def stamp_at(self, time_s: float) -> float | None:
        """The timestamp at this time, or None if every frame must be counted to find it."""
        return None if self._fps is not None else (self.clock_start + time_s) / self._real_s_per_s

    def timed_pictures(self, pictures: Iterator[av.VideoFrame]) -> Iterator[tuple[float, av.VideoFrame]]:
        """Rising times. Where the clock starts again, as between joined recordings, time goes on."""
        zero_s, previous, late = self.clock_start, -math.inf, 0
        for index, picture in enumerate(pictures):
            if self._fps is not None:
                time = index / (self._fps or 1)
            elif picture.pts is None:
                time = max(previous + self.interval_s, 0)
            else:
                stamp_s = picture.time * self._real_s_per_s
                if stamp_s - zero_s < previous - CLOCK_SLACK_S:
                    zero_s = stamp_s - previous - self.interval_s
                time = round(stamp_s - zero_s, 6)
            if time > previous:
                previous = time
                yield time, picture
            elif (late := late + 1) > 2 + index // 10:
                self._warn("many frames have no later time than the one before, so they are left out; give --fps")


def _retiming(decoder: Decoder, warn: Callable[[str], None]) -> float:
    """Real seconds in a second of playback. Android stamps slow motion and time-lapse as they are to be played."""
    container, stream = decoder.container, decoder.stream
    tags = {key.lower(): value for key, value in (container.metadata | stream.metadata).items()}
    try:
        captured = float(tags.get(_CAPTURE_RATE_TAG, ""))
    except ValueError:
        return 1.0
    usual, mean = float(stream.guessed_rate or 0), float(stream.average_rate or 0)
    # Dropped frames lower the mean, and jitter can make FFmpeg guess a multiple of the usual rate.
    played = usual if not mean or mean <= usual < _LEAST_RETIMING * mean else mean
    if not (0 < captured < math.inf and _PLAYBACK_FPS[0] < played < _PLAYBACK_FPS[1]):
        return 1.0
    if max(captured / played, played / captured) < _LEAST_RETIMING:
        return 1.0
    seen = f"it states that it was filmed at {captured:g} frames/s, and plays at {played:.4g}"
    if captured < _FASTEST_ORDINARY_FPS and container.streams.audio:
        warn(f"{seen} with sound, so it is taken to play in real time; if it does not, give --fps {captured:g}")
        return 1.0
    warn(f"{seen}, so its times are those of the filming; if it plays in real time, give --fps {played:.4g}")
    return played / captured
