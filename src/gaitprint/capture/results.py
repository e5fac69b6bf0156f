"""What came of each walk of a session."""

from dataclasses import dataclass, field
from typing import Literal

from gaitprint.capture.recording import VideoSummary

# A camera that misses more of a walk than this has lost about a step of it.
_MOST_DROPPED_SHARE = 0.1


@dataclass(frozen=True)
class RecordedPass:
    """One crossing of the view that was found in a recording.

    Attributes
    ----------
    track : int
        Its number, for `Station.pass_picture` and `Station.enroll_pass`.
    start_s, end_s : float
        Its times in the recording, in seconds.
    enrolled : bool
        Whether it is in the gallery.
    """

    track: int
    start_s: float
    end_s: float
    enrolled: bool = False


@dataclass(frozen=True)
class RecordedWalk:
    """One walk that a `Station` recorded.

    Attributes
    ----------
    path : str
        Its folder, which can be read as a walk.
    subject, consent, role : str
        As in the `SessionPlan`.
    seconds : float
        Its length.
    cameras : list of VideoSummary
        What each camera recorded.
    background : str
        The folder of its empty shot, or empty.
    enrolment : {"", "pending", "enrolled", "held", "failed"}
        Empty if none was asked for. It is held while it is in doubt which of the `passes`, if any, is the subject's.
    error : str
        Why it is held or failed.
    started : str
        The local time, in ISO 8601.
    passes : list of RecordedPass
        Those that were found in it.
    warnings : list of str
        Those from reading it.
    """

    path: str
    subject: str
    consent: str
    role: str
    seconds: float
    cameras: list[VideoSummary]
    background: str = ""
    enrolment: Literal["", "pending", "enrolled", "held", "failed"] = ""
    error: str = ""
    started: str = ""
    passes: list[RecordedPass] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def whole_cameras(self) -> int:
        """How many cameras recorded it from start to end, with few drops."""
        ran = [one for one in self.cameras if one.frames and not one.fault]
        return sum(one.dropped <= _MOST_DROPPED_SHARE * (one.frames + one.dropped) for one in ran)

    @property
    def notes(self) -> str:
        """Which cameras dropped frames or stopped early; empty if none did."""
        drops = [f"{one.camera} dropped {one.dropped} frame(s)" for one in self.cameras if one.dropped]
        stops = [f"{one.camera} stopped after {one.frames} frame(s): {one.fault}" for one in self.cameras if one.fault]
        return "; ".join(drops + stops)


@dataclass(frozen=True)
class MissedWalk:
    """Someone crossed the entry zone and not the exit zone.

    That may not have been the subject, so nothing is kept.

    Attributes
    ----------
    subject : str
        That of the session.
    started : str
        The local time, in ISO 8601.
    cause : str
        What happened, in words.
    """

    subject: str
    started: str
    cause: str
