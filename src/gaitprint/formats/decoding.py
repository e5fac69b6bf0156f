"""From an open container to its pictures, in the order and with the timestamps in which they are shown."""

import heapq
import math
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from itertools import chain, islice, pairwise, takewhile
from threading import Event
from typing import Any, TypeAlias

import av
from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

from gaitprint.core.errors import InputError
from gaitprint.core.footage import check_frame_size
from gaitprint.core.parallel import cores
from gaitprint.formats.containers import DECODER_LIMITS

Packet: TypeAlias = "av.Packet[Any]"

CLOCK_SLACK_S = 0.5
NOT_A_VIDEO = "check that it plays, or export it again as MP4 or MKV"
_NO_FOOTAGE = Disposition.attached_pic | Disposition.timed_thumbnails | Disposition.still_image | Disposition.dependent
_MPEG_STREAMS = ("mpeg", "mpegts")
# For these FFmpeg makes up times of showing, which B-frames put wrong.
_DECODING_TIMES_ONLY = ("avi", "asf")
_TS_PACKET_BYTES, _TS_TICKS_PER_S = 188, 90_000
# A join breaks a stream's count of packets, for which FFmpeg calls the last before it corrupt.
_PACKETS_FLAGGED_AT_A_JOIN = 3
# Streams that run side by side take turns within this many packets.
_TURN_PACKETS = 100
# Encoders put at most 16 B-frames in a row.
_LONGEST_REORDERING = 17
_MOST_READING_FAULTS = 1000
# One thread decodes such frames faster than they can be segmented, and more would only wait for each other.
_MOST_PIXELS_FOR_ONE_THREAD = 960 * 540


class Decoder:
    """One pass over one video stream.

    Parameters
    ----------
    choice : int or None
        Which of several video streams, from 1.
    warn : Callable[[str], None]
        Is told of damage.
    reopen : Callable[[int], InputContainer] or None
        Opens the same file from a byte on. With it, a transport stream is read across its joins.
    prompt : bool
        Whether each picture is wanted as soon as it comes, as from a camera, rather than many quickly.
    stop : Event or None
        Ends the reading once it is set, even if nothing decodes.

    Raises
    ------
    InputError
        There is no video, or no valid choice among several.
    """

    def __init__(
        self,
        container: InputContainer,
        name: str,
        choice: int | None,
        warn: Callable[[str], None],
        *,
        reopen: Callable[[int], InputContainer] | None = None,
        prompt: bool = False,
        stop: Event | None = None,
    ) -> None:
        self.container, self._warn, self._prompt = container, warn, prompt
        self._reopen = reopen if container.format.name == "mpegts" else None
        self._streams, self._packets = _concurrent_streams(container)
        if stop:
            self._packets = takewhile(lambda _: not stop.is_set(), self._packets)
        self.place = _chosen_place(self._streams, choice, name)
        self.stream = self._streams[self.place]
        check_frame_size((self.stream.width, self.stream.height), name)
        self._reached_s, self._last_byte = 0.0, 0
        self._shown, self._damaged = False, False
        self._codec = self.stream.codec_context
        self._fault: av.FFmpegError | None = None

    def seek(self, time_s: float) -> None:
        """To a key frame at or before this timestamp. A file without an index stays where it is."""
        with suppress(av.FFmpegError, OverflowError):
            self.container.seek(int(time_s * av.time_base))
            self._packets = _demuxed(self.container)

    def pictures(self) -> Iterator[av.VideoFrame]:
        """Every picture that decodes. Faults of the file or the connection itself are raised."""
        yield from self._part(self.stream, self._packets)
        yield from self._later_parts()
        if self._fault:
            raise self._fault
        stated_s = _stated_length_s(self.container, self.stream)
        if self._shown and 0 < self._reached_s < stated_s - CLOCK_SLACK_S:
            self._warn(
                f"it is cut off at {self._reached_s:.1f} s of a stated {stated_s:.1f} s; "
                "the frames that decode are used"
            )
        elif self._shown and _ends_mid_packet(self.container):
            self._warn("it is cut off; the frames that decode are used")

    def pixel_aspect(self) -> float:
        """As the codec states it for the pictures that are coming now, which a recording may change."""
        return float(self._codec.sample_aspect_ratio or 1)

    def next_picture(self) -> Iterator[av.VideoFrame]:
        """The first picture after a seek, if there is one."""
        self.stream.codec_context.flush_buffers()
        return islice(self._decoded(self.stream, self._packets_of(self.stream, self._packets)), 1)

    def _later_parts(self) -> Iterator[av.VideoFrame]:
        """Each of several joined recordings may have its own stream numbers and codec, so it is opened afresh."""
        offset = 0
        while self._reopen and offset < (offset := self._last_byte + _TS_PACKET_BYTES):
            with ExitStack() as opened:
                try:
                    streams, packets = _concurrent_streams(opened.enter_context(self._reopen(offset)), sure=True)
                except av.FFmpegError:
                    return
                if len(streams) == len(self._streams):
                    yield from self._part(streams[self.place], packets)
                elif {stream.id for stream in streams} - {stream.id for stream in self._streams}:
                    self._warn("a recording with another number of video streams is joined to it, and is left out")

    def _part(self, stream: VideoStream, packets: Iterator[Packet]) -> Iterator[av.VideoFrame]:
        self._codec = codec = stream.codec_context
        codec.options = dict(DECODER_LIMITS)
        if not self._prompt:
            alone = cores() == 1 or stream.width * stream.height <= _MOST_PIXELS_FOR_ONE_THREAD
            # 0 leaves the number to FFmpeg.
            codec.thread_type, codec.thread_count = "AUTO", 1 if alone else 0
        pictures = self._decoded(stream, self._packets_of(stream, packets))
        # MPEG's own containers always state when a picture is shown, and their clocks may start again at any time.
        trusted = self._prompt or self.container.format.name in _MPEG_STREAMS
        suspect = self.container.format.name in _DECODING_TIMES_ONLY
        if codec.has_b_frames and (suspect or not trusted):
            return _with_sorted_stamps(pictures, suspect=suspect)
        return pictures

    def _packets_of(self, stream: VideoStream, packets: Iterator[Packet]) -> Iterator[Packet]:
        """Up to a join, or to a fault, which waits until the decoder has given up its pictures."""
        ticks_s = [float(each.time_base or 0) for each in stream.container.streams]
        recent = deque[Packet](maxlen=_PACKETS_FLAGGED_AT_A_JOIN)
        try:
            for packet in packets:
                # The sound may run on after the last picture, so it too counts towards the stated length.
                if (stamp := packet.dts if packet.pts is None else packet.pts) is not None:
                    end_s = (stamp + (packet.duration or 0)) * ticks_s[packet.stream_index]
                    self._reached_s = max(self._reached_s, end_s)
                if packet.stream is not stream:
                    continue
                if self._reopen and any(_is_join(before, packet) for before in _last_stamped(recent)):
                    return
                self._damaged |= len(recent) == recent.maxlen and recent[0].is_corrupt
                self._last_byte = max(packet.pos or 0, self._last_byte)
                recent.append(packet)
                yield packet
        except av.FFmpegError as error:
            self._fault = error
        self._damaged |= any(packet.is_corrupt for packet in recent)

    def _decoded(self, stream: VideoStream, packets: Iterator[Packet]) -> Iterator[av.VideoFrame]:
        by_decoding_time, tick_s = self.container.format.name in _DECODING_TIMES_ONLY, stream.time_base
        for packet in chain(packets, [None]):
            if packet is not None and by_decoding_time:
                packet.pts = packet.dts
            try:
                pictures = stream.decode(packet)
            except av.FFmpegError:
                # Decoders report a bad packet by all manner of codes.
                pictures, self._damaged = [], True
            for picture in pictures:
                if packet is None:
                    picture.time_base = tick_s
                self._shown, self._damaged = True, self._damaged or picture.is_corrupt
                yield picture
            if self._damaged and self._shown:
                self._warn("it is cut off or damaged; the frames that decode are used")


def ignore(_: str) -> None:
    """In place of a warning."""


def _demuxed(container: InputContainer) -> Iterator[Packet]:
    """The packets of video and sound, past any that are bad."""
    for _ in range(_MOST_READING_FAULTS):
        with suppress(av.InvalidDataError):
            for packet in container.demux(*container.streams.video, *container.streams.audio):
                if packet.size:
                    yield packet
                elif packet.dts is None and packet.pts is None:
                    # PyAV's closing packets, the last of which fail if a stream began after the file was opened.
                    return
            return


def _concurrent_streams(container: InputContainer, *, sure: bool = False) -> tuple[list[VideoStream], Iterator[Packet]]:
    """The video streams that the container starts with, and its packets. If `sure`, a packet of each was seen."""
    streams = [
        stream
        for stream in container.streams.video
        if stream.codec_context and not stream.disposition & _NO_FOOTAGE and stream.frames != 1
    ] or [stream for stream in container.streams.video if stream.codec_context][:1]
    packets = _demuxed(container)
    if container.format.name != "mpegts" or (len(streams) < 2 and not sure):
        return streams, packets
    # FFmpeg also lists the streams of recordings that are joined on, and those announced but never sent.
    opening = list(islice((packet for packet in packets if packet.stream in streams), _TURN_PACKETS))
    owners = [packet.stream for packet in sorted(opening, key=lambda packet: packet.pos or 0) if packet.pos is not None]
    running = [stream for stream in streams if stream in owners[:1] or _take_turns(owners, stream)]
    return running, chain(opening, packets)


def _take_turns(owners: list[av.stream.Stream], other: VideoStream) -> bool:
    """Whether the first packet's stream and another alternate more often than joined recordings could."""
    pair = [owner is other for owner in owners if owner is other or owner is owners[0]]
    return sum(one != after for one, after in pairwise(pair)) > 3


def _chosen_place(streams: list[VideoStream], choice: int | None, name: str) -> int:
    if not streams:
        raise InputError(name, "it holds no video", NOT_A_VIDEO)
    if len(streams) == 1:
        return 0
    if choice is None or choice > len(streams):
        listed = "; ".join(f"{place}: {_described(stream)}" for place, stream in enumerate(streams, 1))
        raise InputError(name, f"it holds {len(streams)} video streams ({listed})", "say which with --stream")
    return choice - 1


def _described(stream: VideoStream) -> str:
    title = stream.metadata.get("title")
    return f"{stream.width}x{stream.height}" + (f", {title!r}" if title else "")


def _last_stamped(recent: deque[Packet]) -> Iterator[Packet]:
    return islice((packet for packet in reversed(recent) if packet.dts is not None and packet.pos is not None), 1)


def _is_join(before: Packet, packet: Packet) -> bool:
    """Whether the clock starts again, or leaps over bytes that may hold another recording."""
    if before.dts is None or packet.dts is None or before.pos is None or packet.pos is None:
        return False
    step_s = (packet.dts - before.dts) / _TS_TICKS_PER_S
    # Headers and tables add under a tenth to a frame, and some packets.
    skips_bytes = packet.pos - before.pos > 1.1 * before.size + 10 * _TS_PACKET_BYTES
    return step_s < -CLOCK_SLACK_S or (step_s > CLOCK_SLACK_S and skips_bytes and packet.is_keyframe)


def _with_sorted_stamps(pictures: Iterator[av.VideoFrame], *, suspect: bool) -> Iterator[av.VideoFrame]:
    """Pictures leave a decoder in the right order. Where they bear the times of decoding, those are dealt out anew.

    Unless they are `suspect`, pictures are held back only near the start, or once a stamp was out of order.
    """
    held, stamps = deque[av.VideoFrame](), list[int]()
    latest = -math.inf

    def released(keep: int) -> Iterator[av.VideoFrame]:
        while len(held) > keep:
            held[0].pts = heapq.heappop(stamps)
            yield held.popleft()

    for count, picture in enumerate(pictures):
        # A stamp before all that are held is no B-frame's: the clock starts again.
        if picture.pts is None or (held and picture.pts <= stamps[0] and len(held) == _LONGEST_REORDERING):
            yield from released(0)
        if picture.pts is None:
            yield picture
            continue
        suspect, latest = suspect or picture.pts < latest, picture.pts
        held.append(picture)
        heapq.heappush(stamps, picture.pts)
        yield from released(_LONGEST_REORDERING if count and (suspect or count < _LONGEST_REORDERING) else 0)
    yield from released(0)


def _stated_length_s(container: InputContainer, stream: VideoStream) -> float:
    if container.format.name == "avi":
        # FFmpeg shortens an AVI's duration to suit the size of the file, but leaves its count of frames.
        return float(stream.frames * (stream.time_base or 0))
    # An MPEG stream states none: FFmpeg estimates it.
    return 0 if container.format.name in _MPEG_STREAMS else (container.duration or 0) / av.time_base


def _ends_mid_packet(container: InputContainer) -> bool:
    """A transport stream states no length, but its packets are all of one size."""
    size = container.size or 0
    return container.format.name == "mpegts" and size > 0 and all(size % packet for packet in (188, 192, 204))
