"""The pages of a case. Each change is a job, and each request names the versions that its page holds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Depends
from pydantic import Field

from gaitprint.api.casework import editing
from gaitprint.api.casework.cases import Case, StaleError
from gaitprint.api.casework.choices import KnownPoint, Role
from gaitprint.api.casework.editing import Editor
from gaitprint.api.casework.outcome import CaseOutcome, Question, examine, question_of
from gaitprint.api.casework.stored_cases import delete_case
from gaitprint.core.errors import InputError, UsageError
from gaitprint.web.case_records import case_record, estimate_record, gait_record
from gaitprint.web.jobs import Record
from gaitprint.web.workspace import Form, InWorkspace, Part, Reading, Workspace

router = APIRouter(prefix="/api/cases")
_MOST_POINTS, _LONGEST_TITLE = 200, 200


class Describing(Form):
    title: Annotated[str, Field(max_length=_LONGEST_TITLE)] = ""
    notes: str = ""


class Opening(Reading, Describing):
    pass


class Adding(Reading):
    role: Role


class OfClip(Form):
    clip: int


class Showing(OfClip):
    footage: str


class Trimming(OfClip, Part):
    pass


class Assigning(Form):
    roles: dict[int, Role | None]


class Clicking(OfClip):
    points: Annotated[list[KnownPoint], Field(max_length=_MOST_POINTS)]


class CameraFile(OfClip):
    file: str
    name: str = ""


class Adjusting(Form):
    tilt_deg: Annotated[float, Field(ge=-45, le=85)]
    roll_deg: Annotated[float, Field(ge=-45, le=45)]
    focal_px: Annotated[float, Field(ge=20, le=1e5)]


class Correcting(Form):
    pass_id: int
    mid_stance_times: list[float] | None = None
    left_foot_passes_first: bool | None = None


class Comparing(Form):
    action: Literal["search", "name", "clip"] = "search"
    name: str = ""
    method: str = "auto"
    against_gallery: bool = False


@dataclass
class OpenCase:
    """A case as one page holds it. The gallery's version matters only to results."""

    workspace: InWorkspace
    case_id: int
    case_version: int
    gallery_version: str

    def case(self) -> Case:
        return self.workspace.case(self.case_id, self.case_version)

    def outcome(self) -> CaseOutcome:
        self.workspace.require_gallery(self.gallery_version)
        if outcome := self.workspace.outcome(case := self.case()):
            # The title and the notes may be newer than the result.
            return outcome if outcome.case.version == case.version else replace(outcome, case=case)
        raise StaleError("the case or the gallery has changed since it was compared")

    def change(self, title: str, change: Callable[[Editor], None], uploads: Sequence[str] = ()) -> Record:
        workspace = self.workspace
        return workspace.start(
            title, lambda: change(Editor(workspace.gallery, workspace.passphrase, self.case())), uploads=uploads
        )

    def footage(self, clip_id: int) -> Path:
        case = self.case()
        if frames := self.workspace.frames(case, clip := case.clip(clip_id)):
            return frames.path
        raise UsageError(f"this needs the footage; give {clip.name} again, under Walker")


OnPage = Annotated[OpenCase, Depends()]


@router.post("")
def open_case(workspace: InWorkspace, form: Opening) -> Record:
    def work() -> Record:
        footage = workspace.uploads.only_entry(form.footage)
        case_id = editing.open_case(
            workspace.gallery, workspace.passphrase, footage, form.options(), form.title, form.notes
        )
        _keep_newest_footage(workspace, case_id, form.footage)
        return {"id": case_id}

    return workspace.start(f"Opening {workspace.uploads.only_entry(form.footage).name}", work, uploads=[form.footage])


@router.get("/{case_id}")
def show(workspace: InWorkspace, case_id: int, gallery_version: str) -> Record:
    workspace.require_gallery(gallery_version)
    return case_record(workspace, workspace.case(case_id))


@router.get("/{case_id}/passes/{pass_id}/gait")
def gait(held: OnPage, pass_id: int) -> Record:
    return gait_record(held.case(), pass_id)


@router.get("/{case_id}/estimate")
def estimate(held: OnPage) -> Record:
    return estimate_record(held.case())


@router.post("/{case_id}/delete")
def delete(held: OnPage) -> Record:
    return held.change("Deleting a case", lambda it: delete_case(it.gallery, it.case.id, passphrase=it.passphrase))


@router.post("/{case_id}/describe")
def describe(held: OnPage, form: Describing) -> Record:
    return held.change("Saving the notes", lambda editor: editor.describe(form.title, form.notes))


@router.post("/{case_id}/add")
def add_clip(held: OnPage, form: Adding) -> Record:
    footage = held.workspace.uploads.only_entry(form.footage)

    def change(editor: Editor) -> None:
        editor.add_clip(footage, form.options(), form.role)
        _keep_newest_footage(held.workspace, held.case_id, form.footage)

    return held.change(f"Adding {footage.name}", change, [form.footage])


@router.post("/{case_id}/remove")
def remove_clip(held: OnPage, form: OfClip) -> Record:
    def change(editor: Editor) -> None:
        editor.remove_clip(form.clip)
        held.workspace.release_footage(held.case_id, editor.case.clip(form.clip).sha256)

    return held.change("Removing a clip", change)


@router.post("/{case_id}/footage")
def show_footage(held: OnPage, form: Showing) -> Record:
    def change(editor: Editor) -> None:
        clip, footage = editor.case.clip(form.clip), held.workspace.uploads.only_entry(form.footage)
        if not clip.is_in(footage):
            raise InputError(footage, f"this is not the file that was read as {clip.name}", "give that very file")
        held.workspace.keep_footage(held.case_id, clip, form.footage)

    return held.change("Checking the footage", change, [form.footage])


@router.post("/{case_id}/trim")
def trim(held: OnPage, form: Trimming) -> Record:
    return held.change(
        "Finding the walkers", lambda editor: editor.trim(form.clip, held.footage(form.clip), form.start_s, form.end_s)
    )


@router.post("/{case_id}/roles")
def assign(held: OnPage, form: Assigning) -> Record:
    return held.change("Choosing tracks", lambda editor: editor.assign(form.roles))


@router.post("/{case_id}/points")
def calibrate(held: OnPage, form: Clicking) -> Record:
    return held.change("Fitting the camera", lambda editor: editor.calibrate(form.clip, form.points))


@router.post("/{case_id}/camera")
def load_camera(held: OnPage, form: CameraFile) -> Record:
    def change(editor: Editor) -> None:
        editor.load_camera(form.clip, held.footage(form.clip), held.workspace.uploads.only_entry(form.file), form.name)

    return held.change("Reading the camera", change, [form.file])


@router.post("/{case_id}/no-camera")
def drop_camera_file(held: OnPage) -> Record:
    return held.change("Removing the camera file", Editor.drop_camera_file)


@router.post("/{case_id}/adjust")
def adjust_estimate(held: OnPage, form: Adjusting) -> Record:
    return held.change("Adjusting the camera", lambda editor: editor.adjust_estimate(**form.model_dump()))


@router.post("/{case_id}/no-adjustment")
def drop_adjustment(held: OnPage) -> Record:
    return held.change("Going back to the estimate", Editor.drop_adjustment)


@router.post("/{case_id}/corrections")
def correct(held: OnPage, form: Correcting) -> Record:
    return held.change(
        "Correcting the key frames",
        lambda editor: editor.correct(form.pass_id, form.mid_stance_times, form.left_foot_passes_first),
    )


@router.post("/{case_id}/compare")
def compare(held: OnPage, form: Comparing) -> Record:
    title = f"Comparing with {form.name}" if form.name else "Comparing"
    return _examine(held, title, form.name, lambda _: Question(**form.model_dump()))


@router.post("/{case_id}/recall")
def recall(held: OnPage) -> Record:
    """Compute the result that stands in the case's history again, as after a restart."""
    return _examine(held, "Computing the case's result", "", question_of)


@router.post("/{case_id}/report")
def report(held: OnPage) -> Record:
    return held.workspace.start("Writing the report", lambda: held.outcome().report())


def _examine(held: OpenCase, title: str, person: str, question: Callable[[Case], Question]) -> Record:
    def work() -> None:
        held.workspace.require_gallery(held.gallery_version)
        case = held.case()
        held.workspace.keep_outcome(outcome := examine(case, question(case), held.workspace.settings))
        held.workspace.jobs.unsay([notice.text for notice in outcome.result.notices])

    return held.workspace.start(title, work, person=person)


def _keep_newest_footage(workspace: Workspace, case_id: int, batch: str) -> None:
    workspace.look(surely=True)
    workspace.keep_footage(case_id, workspace.case(case_id).clips[-1], batch)
