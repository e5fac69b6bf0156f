"""Enrolling from the People page. What is in doubt becomes a question with pictures, and nothing of it is stored."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from fastapi import APIRouter, Response

from gaitprint.api.casework.pictures import Frames, close_up, jpeg
from gaitprint.api.enroll import enroll
from gaitprint.api.people import list_people
from gaitprint.core.camera import Rig
from gaitprint.core.errors import DoubtfulEnrolmentError, InputError, UsageError
from gaitprint.core.names import canonical_name, name_order
from gaitprint.core.notices import HeldNotices, keeping_notices
from gaitprint.core.parallel import try_each
from gaitprint.core.reading import ReadOptions
from gaitprint.core.walk import AnyWalk, Walk
from gaitprint.formats.archives import is_archive
from gaitprint.formats.cameras import read_rig
from gaitprint.formats.pictures import is_picture, visible_entries
from gaitprint.gallery.database import GalleryError, gallery_exists
from gaitprint.gallery.store import as_enrolled
from gaitprint.intake.rig_footage import camera_entries
from gaitprint.intake.sources import read_every_pass, read_one_person
from gaitprint.recognition.enrolment import doubt_of_one_walker
from gaitprint.reports.strips import walk_strip
from gaitprint.web.drafts import Draft
from gaitprint.web.jobs import Record
from gaitprint.web.workspace import Form, InWorkspace, Reading, Workspace

router = APIRouter(prefix="/api/enrolments")
_FLAT_AMONG_3D = (
    "everyone else is enrolled in 3D, and this walk would be in 2D, which the method auto can't search together. "
    "For a 3D walk, enrol all its cameras at once, with the rig file"
)


class Enrolling(Reading):
    name: str
    rig: str | None = None
    consent: str = ""
    same_person: bool = False


class Answering(Form):
    tracks: list[int]


@router.post("")
def enrol(workspace: InWorkspace, form: Enrolling) -> Record:
    name = canonical_name(form.name)

    def work() -> None:
        folder = workspace.uploads.folder(form.footage)
        rig = _rig(workspace.uploads.only_entry(form.rig) if form.rig else None, folder)
        options = as_enrolled(replace(form.options(), rig=rig), workspace.gallery, workspace.passphrase)
        people = (
            list_people(workspace.gallery, passphrase=workspace.passphrase) if gallery_exists(workspace.gallery) else []
        )
        doubts = {
            _FLAT_AMONG_3D: not rig and people and all(one.hull_walks >= one.walks for one in people),
            f"someone is enrolled as {name!r} already, who must be this walker": not form.same_person
            and any(one.name == name for one in people),
        }
        doubt = "; and ".join(text for text, applies in doubts.items() if applies)
        if not (paths := list(_walks_in(folder, rig))):
            raise UsageError("no footage was sent; choose some")
        for path, found in zip(paths, try_each(partial(_read, folder, options), paths, "Reading"), strict=True):
            if isinstance(found, InputError):
                workspace.jobs.say("error", str(found))
                continue
            pictures = {walk.origin.track: _picture(path, options, walk) for walk in found}
            draft = Draft(name, found, options, form.consent, pictures, _proposed(found), doubt)
            if doubt or len(found) > 1:
                _hold(workspace, draft)
            else:
                _store(workspace, draft, found, confirm=False)

    return workspace.start(f"Enrolling {name}", work, person=name, uploads=[form.footage, form.rig or ""])


@router.post("/{key}")
def answer(workspace: InWorkspace, key: str, form: Answering) -> Record:
    def work() -> None:
        draft = _draft(workspace, key)
        if not (picked := [walk for walk in draft.passes if walk.origin.track in form.tracks]):
            raise UsageError("tick the tracks that show this person")
        if _at_once(picked):
            raise UsageError("some of these tracks are in view at the same time, so they are not one person's")
        del workspace.drafts[key]
        _store(workspace, draft, picked, confirm=draft.needs_confirming and set(form.tracks) == set(draft.ticked))

    name = _draft(workspace, key).name
    return workspace.start(f"Enrolling {name}", work, person=name)


@router.delete("/{key}")
def discard(workspace: InWorkspace, key: str) -> None:
    workspace.drafts.pop(key, None)


@router.get("/{key}/{track}")
def track_picture(workspace: InWorkspace, key: str, track: int) -> Response:
    picture = _draft(workspace, key).pictures.get(track)
    return Response(picture, 200 if picture else 404, media_type="image/jpeg")


def _draft(workspace: Workspace, key: str) -> Draft:
    if key not in workspace.drafts:
        raise UsageError("this question has been answered already")
    return workspace.drafts[key]


def _hold(workspace: Workspace, draft: Draft) -> None:
    workspace.drafts[secrets.token_hex(8)] = draft


def _store(workspace: Workspace, draft: Draft, picked: Sequence[AnyWalk], *, confirm: bool) -> None:
    """A whole clip is one walk, as for the command; tracks that were picked out are one each, as with --track."""
    whole = len(picked) == len(draft.passes) and (len(picked) == 1 or not draft.options.rig)
    left = list(picked)
    try:
        if not confirm and (doubt := doubt_of_one_walker(picked)):
            raise doubt
        for passes in [picked] if whole else [[walk] for walk in picked]:
            track = None if whole else passes[0].origin.track
            options, walk = replace(draft.options, track=track), f"{draft.walk}{f', track {track}' if track else ''}"
            done = enroll(
                workspace.gallery,
                draft.name,
                passes,
                options=options,
                consent=draft.consent,
                confirm=confirm,
                passphrase=workspace.passphrase,
            )
            left = left[len(passes) :]
            if done.added:
                workspace.jobs.say("done", f"Enrolled {walk} as {done.name}: {done.frames} frames.")
            else:
                copy = f"is a copy of {done.copy_of}, which " if done.copy_of else ""
                workspace.jobs.say("warning", f"{walk} {copy}was enrolled already.")
    except DoubtfulEnrolmentError as error:
        tracks = [walk.origin.track for walk in left]
        _hold(workspace, replace(draft, ticked=tracks, doubt=error.cause, needs_confirming=True))
    except GalleryError:
        raise
    except InputError as error:
        workspace.jobs.say("error", str(error))


def _rig(given: Path | None, folder: Path) -> Rig | None:
    """A rig file among the footage is meant as such."""
    files = [given] if given else [path for path in folder.rglob("*") if _is_toml(path) and path.name[0] != "."]
    if len(files) > 1:
        raise UsageError("the footage holds several TOML files; choose the rig's as the rig file")
    return read_rig(files[0]) if files else None


def _is_toml(path: Path) -> bool:
    return path.suffix.lower() == ".toml"


def _walks_in(folder: Path, rig: Rig | None) -> Iterator[Path]:
    """A folder is one walk if it holds frames, or with a rig its cameras' footage. Else each thing in it is one."""
    entries = sorted((one for one in visible_entries(folder) if not _is_toml(one)), key=lambda p: name_order(p.name))
    if len(entries) == 1 and entries[0].is_dir():
        is_one = False
    elif rig:
        with keeping_notices(HeldNotices()):
            named = camera_entries(folder, [camera.name for camera in rig], str(folder))
        is_one = bool(named) or not any(one.is_dir() or is_archive(one) for one in entries)
    else:
        is_one = sum(map(is_picture, entries)) > 1
    if is_one and entries:
        yield folder
        return
    for entry in entries:
        if entry.is_dir():
            yield from _walks_in(entry, rig)
        elif not rig or is_archive(entry):
            yield entry


def _read(upload: Path, options: ReadOptions, path: Path) -> list[AnyWalk]:
    """Loose files that are one walk have no folder to name it after."""
    passes, name = read_every_pass(path, options), path.name
    if path == upload:
        first, *others = sorted(one.name for one in visible_entries(path) if not _is_toml(one))
        name = f"{first} and {len(others)} more"
    return [replace(walk, origin=replace(walk.origin, name=name)) for walk in passes]


def _picture(path: Path, options: ReadOptions, walk: AnyWalk) -> bytes:
    if not isinstance(walk, Walk):
        return jpeg(walk_strip(walk, 3))
    with closing(Frames(path, options)) as frames:
        return jpeg(close_up(frames, walk, len(walk) // 2))


def _at_once(passes: Sequence[AnyWalk]) -> bool:
    try:
        read_one_person(passes)
    except InputError:
        return True
    return False


def _proposed(passes: Sequence[AnyWalk]) -> list[int]:
    """Of several tracks none: a passer-by must not be enrolled by a press of Enter."""
    return [passes[0].origin.track] if len(passes) == 1 else []
