"""What the pages share while the server runs. The gallery is the truth; all here is derived from it, or is footage."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from threading import Event, RLock, Thread
from typing import Annotated, NamedTuple

from fastapi import Depends, Request, Response
from pydantic import BaseModel, ConfigDict

from gaitprint.api.capture import Station
from gaitprint.api.casework.cases import Case, StaleError
from gaitprint.api.casework.clips import Clip
from gaitprint.api.casework.outcome import CaseOutcome
from gaitprint.api.casework.pictures import Frames, jpeg
from gaitprint.core.arrays import Image
from gaitprint.core.errors import InputError
from gaitprint.core.parallel import cores
from gaitprint.core.reading import Masks, ReadOptions
from gaitprint.core.walk import AnyWalk
from gaitprint.gallery.store import open_gallery
from gaitprint.recognition.settings import Settings
from gaitprint.web.drafts import Draft
from gaitprint.web.jobs import Jobs, Record
from gaitprint.web.uploads import Uploads
from gaitprint.web.versions import Snapshot, file_stamps
from gaitprint.web.wording import for_the_page

# An erasure by another process must reach the uploads even if no page is open.
_WATCH_S = 1


class _Footage(NamedTuple):
    batch: str
    frames: Frames


class Workspace:
    """`viewed` holds the one enrolled walk that is on show, by its id. `drafts` are walks that await an answer."""

    def __init__(self, settings: Settings, capture: Path | None, uploads: Uploads) -> None:
        self.settings, self.capture, self.uploads = settings, capture, uploads
        self.gallery, self.passphrase = Path(settings.gallery or ""), settings.passphrase
        self.station: Station | None = None
        # A station's warnings are on the Capture page, beside their walks.
        self.jobs = Jobs(self.reworded, cores(), lambda: self.station is None)
        self.viewed: dict[int, AnyWalk] = {}
        self.drafts: dict[str, Draft] = {}
        self._lock, self._closed, self._snapshot = RLock(), Event(), Snapshot()
        self._stamps: object = None
        self._cases: dict[int, Case] = {}
        self._outcomes: dict[int, CaseOutcome] = {}
        self._footage: dict[tuple[int, str], _Footage] = {}
        Thread(target=self._watch, daemon=True).start()

    def reworded(self, message: str) -> str:
        """In the terms of the pages: their fields, and uploads by the names that they were sent with."""
        return for_the_page(self.uploads.without_folders(message))

    def look(self, *, surely: bool = False) -> Snapshot:
        """The gallery as it stands. It is read only if it looks changed, or `surely` is; what has left it is let go."""
        with self._lock:
            if (stamps := file_stamps(self.settings)) != self._stamps or surely:
                self._adopt(Snapshot.of(self.settings))
                self._stamps = stamps
            return self._snapshot

    def require_gallery(self, version: str) -> None:
        if self.look().version != version:
            raise StaleError("the gallery was changed elsewhere")

    def start(self, title: str, work: Callable[[], object], *, person: str = "", uploads: Sequence[str] = ()) -> Record:
        """A job. However it ends, these uploads are deleted unless a case has taken them for its footage."""

        def tidy() -> None:
            for batch in set(uploads) - {one.batch for one in list(self._footage.values())}:
                self.uploads.delete(batch)
            with suppress(InputError, OSError):
                self.look(surely=True)

        return self.jobs.start(title, work, person=person, afterwards=tidy)

    def case(self, case_id: int, version: int | None = None) -> Case:
        """Raises `StaleError` if it is gone, or is not at `version`."""
        with self._lock:
            if (summary := self.look().cases.get(case_id)) is None:
                raise StaleError("the case has been deleted or erased")
            if case_id not in self._cases or self._cases[case_id].version != summary.version:
                with open_gallery(self.gallery, passphrase=self.passphrase) as store:
                    self._cases[case_id] = Case.load(store, case_id)
            if version not in (None, (case := self._cases[case_id]).version):
                raise StaleError("the case was changed elsewhere")
            return case

    def outcome(self, case: Case) -> CaseOutcome | None:
        """Of the comparison that stands in the case, if it has been computed for the gallery as it is."""
        outcome = self._outcomes.get(case.id)
        return outcome if outcome and case.comparison and outcome.case.comparison == case.comparison else None

    def keep_outcome(self, outcome: CaseOutcome) -> None:
        """It is dropped again by the look that ends the job, if the gallery has changed meanwhile."""
        with self._lock:
            self._outcomes[outcome.case.id] = outcome

    def frames(self, case: Case, clip: Clip) -> Frames | None:
        """If the clip's file has been given since the server started."""
        footage = self._footage.get((case.id, clip.sha256))
        return footage.frames if footage else None

    def keep_footage(self, case_id: int, clip: Clip, batch: str) -> None:
        with self._lock:
            self.release_footage(case_id, clip.sha256)
            frames = Frames(self.uploads.only_entry(batch), replace(clip.options, start_s=None, end_s=None))
            self._footage[case_id, clip.sha256] = _Footage(batch, frames)

    def release_footage(self, case_id: int, sha256: str) -> None:
        with self._lock:
            if footage := self._footage.pop((case_id, sha256), None):
                footage.frames.close()
                self.uploads.delete(footage.batch)

    def forget(self, names: Collection[str]) -> None:
        """What is held of people who were erased."""
        self.jobs.forget(names)
        self.drafts = {key: draft for key, draft in list(self.drafts.items()) if draft.name not in names}

    def close(self) -> None:
        self._closed.set()
        try:
            self.jobs.shut_down()
            if self.station:
                self.station.close()
        finally:
            for key in list(self._footage):
                self.release_footage(*key)
            self.uploads.close()

    def _adopt(self, now: Snapshot) -> None:
        before, self._snapshot = self._snapshot, now
        if now.version != before.version:
            self.viewed = {}
        if before.walk_ids - now.walk_ids:
            self.forget(before.names - now.names)
        # A history names people too.
        self._cases = {key: one for key, one in self._cases.items() if key in now.cases and now.names == before.names}
        self._outcomes = {
            key: one
            for key, one in self._outcomes.items()
            if key in now.cases and one.case.comparison and one.case.comparison.details["basis"] == now.basis
        }
        for case_id, sha256 in list(self._footage):
            if case_id not in now.cases:
                self.release_footage(case_id, sha256)

    def _watch(self) -> None:
        while not self._closed.wait(_WATCH_S):
            # A gallery that can't be read is reported by the requests that need it.
            with suppress(InputError, OSError):
                self.look()


class Form(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Part(Form):
    start_s: float | None = None
    end_s: float | None = None


class Reading(Part):
    """An upload, and how to read it."""

    footage: str
    fps: float | None = None
    stream: int | None = None
    segmenter: str = "auto"
    masks: Masks = "auto"

    def options(self) -> ReadOptions:
        return ReadOptions(**{name: getattr(self, name) for name in Reading.model_fields if name != "footage"})


def picture_response(picture: Image) -> Response:
    return Response(jpeg(picture), media_type="image/jpeg")


def _workspace(request: Request) -> Workspace:
    workspace: Workspace = request.app.state.workspace
    return workspace


InWorkspace = Annotated[Workspace, Depends(_workspace)]
