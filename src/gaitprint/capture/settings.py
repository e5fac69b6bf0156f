"""A station's settings file. Sources and their options may hold passwords, so no message repeats them."""

import os
import re
import unicodedata
from pathlib import Path
from typing import Annotated, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, SecretStr, field_validator, model_validator

from gaitprint.core.errors import InputError
from gaitprint.formats.destinations import file_name
from gaitprint.formats.text import misspelt
from gaitprint.formats.toml import read_record

MOST_CAMERAS = 64
LONGEST_RECORDING_S = 600.0

# FFmpeg ignores an option that it doesn't know, and PyAV doesn't say which, so those that suit a camera are listed.
_OPTIONS = {
    "any source": "analyzeduration avioflags err_detect fflags fpsprobesize max_delay probesize protocol_whitelist "
    "rtbufsize rw_timeout use_wallclock_as_timestamps",
    "devices": "channel framerate input_format pixel_format standard timestamps video_size",
    "DirectShow": "crossbar_video_input_pin_number use_video_device_timestamps video_device_number video_pin_name",
    "AVFoundation": "drop_late_frames video_device_index",
    "RTSP": "allowed_media_types max_port min_port reorder_queue_size rtsp_flags rtsp_transport timeout user_agent",
    "HTTP": "auth_type cookies headers http_proxy reconnect reconnect_at_eof reconnect_streamed strict_mime_boundary",
    "TLS": "ca_file cert_file key_file tls_verify verifyhost",
    "UDP and TCP": "buffer_size fifo_size listen localaddr overrun_nonfatal pkt_size reuse tcp_nodelay",
}
KNOWN_OPTIONS = frozenset(" ".join(_OPTIONS.values()).split())


def _without_escapes(text: object) -> object:
    if isinstance(text, str) and re.search("[\x00-\x1f]", text):
        raise ValueError("a backslash between double quotes is an escape, so put a Windows path in single quotes")
    return text


_AsTyped = BeforeValidator(_without_escapes)
_Share = Annotated[float, Field(ge=0, le=1)]


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, hide_input_in_errors=True)


class Source(_Table):
    """What FFmpeg opens, with the input format and options that it would take before `-i`.

    `stream` chooses among several video streams, from 1.
    """

    source: Annotated[SecretStr, _AsTyped] = Field(min_length=1)
    format: str | None = Field(None, min_length=1)
    stream: int | None = Field(None, ge=1)
    options: dict[str, str | int | float] = Field({}, repr=False)

    @field_validator("options")
    @classmethod
    def _known(cls, options: dict[str, str | int | float]) -> dict[str, str | int | float]:
        if unknown := sorted(options.keys() - KNOWN_OPTIONS):
            meant = misspelt(unknown, KNOWN_OPTIONS).get(unknown[0])
            hint = f"did you mean {meant}?" if meant else f"they are {', '.join(sorted(KNOWN_OPTIONS))}"
            raise ValueError(f"{unknown[0]} is no option for a camera ({hint})")
        return options


class Zone(_Table):
    """`box` is left, top, right and bottom, as shares of the camera's picture."""

    camera: str
    box: tuple[_Share, _Share, _Share, _Share]

    @field_validator("camera")
    @classmethod
    def _composed(cls, name: str) -> str:
        return unicodedata.normalize("NFC", name)

    @model_validator(mode="after")
    def _has_area(self) -> Self:
        if self.box[0] >= self.box[2] or self.box[1] >= self.box[3]:
            raise ValueError("box is [left, top, right, bottom], with left < right and top < bottom")
        return self


class Zones(_Table):
    entry: Zone
    exit: Zone
    longest_walk_s: float = Field(30.0, gt=0, le=LONGEST_RECORDING_S)


class Settings(_Table):
    """`synchronised` says that all the sources' timestamps are on one clock already. `segmenter` reads the walks."""

    recordings: Annotated[Path, _AsTyped]
    rig: Annotated[Path | None, _AsTyped] = None
    synchronised: bool = False
    segmenter: str = "auto"
    timeout_s: float = Field(5.0, gt=0, le=120)
    cameras: dict[str, Source] = Field(min_length=1, max_length=MOST_CAMERAS)
    zones: Zones | None = None

    @field_validator("cameras")
    @classmethod
    def _named_as_files(cls, cameras: dict[str, Source]) -> dict[str, Source]:
        named = {unicodedata.normalize("NFC", name): source for name, source in cameras.items()}
        if not all(re.fullmatch(r"\w[\w .-]{0,63}", name) for name in named):
            raise ValueError("a name is up to 64 letters, digits, spaces, dots and hyphens, as it names a file")
        if refused := [name for name in named if file_name(name) != name]:
            raise ValueError(f"{refused[0]!r} can't name a file on Windows")
        if len({name.casefold() for name in named}) < len(cameras):
            raise ValueError("two names differ only in case")
        return named

    @model_validator(mode="after")
    def _zones_are_seen(self) -> Self:
        if self.zones and not {self.zones.entry.camera, self.zones.exit.camera} <= self.cameras.keys():
            raise ValueError(f"zones: each zone's camera must be one of {', '.join(self.cameras)}")
        return self


def read_settings(path: str | os.PathLike[str]) -> Settings:
    """Paths in the file, those of video files included, are relative to it. One error names every fault."""
    remedy = "correct the file; `gaitprint capture --help` has an example"
    try:
        settings = read_record(path, Settings, remedy)
    except InputError as error:
        raise InputError(path, _keyless(error.cause), error.remedy) from None
    folder = Path(path).absolute().parent
    located = {
        "recordings": folder / settings.recordings.expanduser(),
        "rig": settings.rig and folder / settings.rig.expanduser(),
        "cameras": {name: _located(source, folder) for name, source in settings.cameras.items()},
    }
    return settings.model_copy(update=located)


def _keyless(text: str) -> str:
    """The text without addresses: one that was typed where a key belongs would be quoted with its password."""
    return re.sub(r"\S*(://|@)\S*", "<an address>", text)


def _located(source: Source, folder: Path) -> Source:
    file = folder / source.source.get_secret_value()
    # Path.is_file raises, with the name, if that is too long.
    is_file = os.path.isfile(file)  # noqa: PTH113
    return source.model_copy(update={"source": SecretStr(f"file:{file}")}) if is_file else source
