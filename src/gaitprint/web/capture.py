"""The Capture page. The cameras are those of the settings file given to `serve`, and open only on request."""

from dataclasses import asdict
from typing import Literal

from fastapi import APIRouter, Response

from gaitprint.api.capture import RecordedWalk, SessionPlan, Station
from gaitprint.api.people import list_unenrolled
from gaitprint.core.errors import UsageError
from gaitprint.gallery.database import gallery_exists
from gaitprint.web.jobs import Record
from gaitprint.web.workspace import Form, InWorkspace, Workspace

router = APIRouter(prefix="/api/capture")


class Planning(Form):
    subject: str
    consent: str
    seconds: float | None = None
    walks: int | None = None
    role: Literal["gallery", "probe"] = "gallery"


class Connecting(Form):
    enrol: bool


class Disconnecting(Form):
    stop: bool = False


class Choosing(Form):
    path: str
    track: int


@router.get("")
def status(workspace: InWorkspace) -> Record | None:
    if (station := workspace.station) is None:
        return None
    now = station.status()
    return asdict(now) | {"walks": [_walk_record(workspace, walk) for walk in now.walks]}


@router.get("/unenrolled")
def unenrolled(workspace: InWorkspace) -> list[Record]:
    found = (
        list_unenrolled(workspace.gallery, passphrase=workspace.passphrase) if gallery_exists(workspace.gallery) else []
    )
    return [asdict(person) for person in found if person.recordings]


@router.get("/preview")
def preview(workspace: InWorkspace, camera: str) -> Response:
    return _jpeg(_station(workspace).preview(camera))


@router.get("/pass")
def pass_picture(workspace: InWorkspace, path: str, track: int) -> Response:
    return _jpeg(_station(workspace).pass_picture(path, track))


@router.post("/connect")
def connect(workspace: InWorkspace, form: Connecting) -> Record:
    def work() -> None:
        if workspace.capture is None:
            raise UsageError("to record, start the workbench again with --capture SETTINGS")
        if workspace.station:
            workspace.station.connect(enroll=form.enrol)
        else:
            workspace.station = Station(
                workspace.capture, gallery=workspace.gallery, enroll=form.enrol, passphrase=workspace.passphrase
            )

    return workspace.jobs.start("Connecting the cameras", work)


@router.post("/background")
def background(workspace: InWorkspace) -> Record:
    return workspace.jobs.start("Shooting the background", lambda: str(_station(workspace).shoot_background()))


# These are no jobs: the walker can't wait for a comparison to end.
@router.post("/start")
def start(workspace: InWorkspace, form: Planning) -> None:
    _station(workspace).start(SessionPlan(**form.model_dump()))


@router.post("/stop")
def stop(workspace: InWorkspace) -> None:
    _station(workspace).stop()


@router.post("/disconnect")
def disconnect(workspace: InWorkspace, form: Disconnecting) -> None:
    _station(workspace).disconnect(stop=form.stop)


@router.post("/choose")
def choose(workspace: InWorkspace, form: Choosing) -> None:
    _station(workspace).enroll_pass(form.path, form.track)


def _walk_record(workspace: Workspace, walk: RecordedWalk) -> Record:
    def plain(message: str) -> str:
        return workspace.reworded(message.removeprefix(f"{walk.path}: "))

    # The remedy of a doubt is the command's; the page has a button.
    error = walk.error.rpartition("; ")[0] if walk.enrolment == "held" else walk.error
    return asdict(walk) | {
        "notes": walk.notes,
        "whole_cameras": walk.whole_cameras,
        "error": plain(error),
        "warnings": list(map(plain, walk.warnings)),
    }


def _jpeg(picture: bytes | None) -> Response:
    return Response(picture, 200 if picture else 204, media_type="image/jpeg")


def _station(workspace: Workspace) -> Station:
    if workspace.station is None:
        raise UsageError("the cameras are not connected")
    return workspace.station
