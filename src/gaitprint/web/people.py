"""The People page: list, look at a walk, mend, check and erase. Each request names the gallery's version."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Annotated

from fastapi import APIRouter, Query, Response

from gaitprint.api import edit_gallery
from gaitprint.api.capture import link_station
from gaitprint.api.check_gallery import check_gallery
from gaitprint.api.enrolled_walks import covered_views, enrolled_walk, list_walks, walk_picture
from gaitprint.api.people import forget, list_people, list_unenrolled
from gaitprint.core.names import canonical_name, folded_name, visible_name
from gaitprint.core.walk import AnyWalk
from gaitprint.gallery.database import gallery_exists
from gaitprint.web.jobs import Record
from gaitprint.web.workspace import Form, InWorkspace, Workspace, picture_response

router = APIRouter(prefix="/api/people")


class Named(Form):
    name: str


class Renaming(Named):
    new: str
    merge: bool = False


class Moving(Named):
    walk_id: int


class Consenting(Named):
    note: str
    walk_id: int | None = None


class Erasing(Named):
    videos: bool = True
    walk_id: int | None = None


@router.get("")
def people(workspace: InWorkspace, gallery_version: str) -> list[Record]:
    workspace.require_gallery(gallery_version)
    found = list_people(workspace.gallery, passphrase=workspace.passphrase) if gallery_exists(workspace.gallery) else []
    return [asdict(person) | {"folded": folded_name(person.name)} for person in found]


@router.get("/unenrolled")
def unenrolled(workspace: InWorkspace, gallery_version: str) -> list[Record]:
    workspace.require_gallery(gallery_version)
    found = (
        list_unenrolled(workspace.gallery, passphrase=workspace.passphrase) if gallery_exists(workspace.gallery) else []
    )
    return list(map(asdict, found))


@router.get("/alike")
def alike(workspace: InWorkspace, name: str) -> Record:
    """The name as it would be stored, and the names that are the same but for case and accents."""
    name = canonical_name(name)
    return {
        "name": name,
        "alike": sorted(one for one in workspace.look().names if folded_name(one) == folded_name(name)),
    }


@router.get("/walks")
def walks(workspace: InWorkspace, gallery_version: str, name: str) -> Record:
    workspace.require_gallery(gallery_version)
    found = list_walks(workspace.gallery, name, passphrase=workspace.passphrase)
    return {"walks": [asdict(walk) | {"view": walk.view} for walk in found], **covered_views(found)}


@router.get("/passes/{pass_id}")
def one_pass(workspace: InWorkspace, gallery_version: str, pass_id: int) -> Record:
    walk = _walk(workspace, gallery_version, pass_id)
    return {"times": walk.times.tolist(), "timed": walk.timed}


@router.get("/passes/{pass_id}/{frame}")
def pass_picture(
    workspace: InWorkspace,
    gallery_version: str,
    pass_id: int,
    frame: int,
    turn_deg: Annotated[float, Query(allow_inf_nan=False)] = 0,
) -> Response:
    return picture_response(walk_picture(_walk(workspace, gallery_version, pass_id), frame, turn_deg=turn_deg))


@router.post("/check")
def check(workspace: InWorkspace, gallery_version: str) -> Record:
    def work() -> list[Record]:
        workspace.require_gallery(gallery_version)
        return list(map(asdict, check_gallery(workspace.gallery, passphrase=workspace.passphrase)))

    return workspace.start("Checking the gallery", work)


@router.post("/rename")
def rename(workspace: InWorkspace, gallery_version: str, form: Renaming) -> Record:
    def work() -> str:
        change = edit_gallery.rename(
            workspace.gallery, form.name, form.new, merge=form.merge, passphrase=workspace.passphrase
        )
        return f"{change.former_name} is now {change.name}."

    return _mend(workspace, gallery_version, f"Renaming {form.name}", form.new, work)


@router.post("/move")
def move(workspace: InWorkspace, gallery_version: str, form: Moving) -> Record:
    def work() -> str:
        change = edit_gallery.move_walk(workspace.gallery, form.walk_id, form.name, passphrase=workspace.passphrase)
        return f"Walk {form.walk_id} was moved from {change.former_name!r} to {change.name!r}."

    return _mend(workspace, gallery_version, f"Moving a walk to {form.name}", form.name, work)


@router.post("/consent")
def consent(workspace: InWorkspace, gallery_version: str, form: Consenting) -> Record:
    def work() -> str:
        change = edit_gallery.set_consent(
            workspace.gallery, form.name, form.note, walk_id=form.walk_id, passphrase=workspace.passphrase
        )
        return f"The note of {_counted(len(change.walk_ids), 'walk')} was replaced."

    return _mend(workspace, gallery_version, f"Editing the consent note of {form.name}", form.name, work)


@router.post("/erase")
def erase(workspace: InWorkspace, gallery_version: str, form: Erasing) -> Record:
    def work() -> str:
        if workspace.station and form.walk_id is None:
            workspace.station.forget(form.name)
        if workspace.capture and form.videos:
            link_station(workspace.capture, workspace.gallery, passphrase=workspace.passphrase)
        erased = forget(
            workspace.gallery,
            form.name,
            walk_id=form.walk_id,
            keep_recordings=not form.videos,
            passphrase=workspace.passphrase,
        )
        if form.walk_id is None:
            workspace.forget([erased.name])
        counts = {"recording": erased.recordings, "case": erased.cases}
        more = " and ".join(_counted(count, thing) for thing, count in counts.items() if count)
        what = erased.name if form.walk_id is None else f"walk {form.walk_id} of {erased.name}"
        titles = ", ".join(f"“{title}”" for title in erased.case_titles.values())
        return f"Erased {what}{f', with {more}' if more else ''}{f': {titles}' if titles else ''}."

    # With no person of its own, the word that someone was erased outlasts that erasure.
    return _mend(workspace, gallery_version, "Erasing", "", work)


def _mend(workspace: Workspace, version: str, title: str, person: str, change: Callable[[], str]) -> Record:
    def work() -> None:
        workspace.look(surely=True)
        workspace.require_gallery(version)
        workspace.jobs.say("done", change())

    return workspace.start(title, work, person=visible_name(person))


def _counted(count: int, thing: str) -> str:
    return f"{count} {thing}{'s' * (count != 1)}"


def _walk(workspace: Workspace, version: str, pass_id: int) -> AnyWalk:
    workspace.require_gallery(version)
    if (walk := workspace.viewed.get(pass_id)) is None:
        walk = enrolled_walk(workspace.gallery, pass_id, passphrase=workspace.passphrase)
        workspace.viewed = {pass_id: walk}
    return walk
