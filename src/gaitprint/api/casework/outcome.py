"""From a case to its result and its report, by the path that the commands take."""

import hashlib
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from gaitprint.api.casework.cases import REFUSED, Case, StaleError
from gaitprint.api.casework.findings import finding_of, weight_of
from gaitprint.api.casework.history import entries
from gaitprint.api.compare import compare
from gaitprint.core.errors import InputError, UsageError
from gaitprint.core.names import canonical_name
from gaitprint.core.walk import Corrections, Walk
from gaitprint.gallery import cases as rows
from gaitprint.gallery.database import GalleryError
from gaitprint.gallery.editing import person_id
from gaitprint.gallery.store import Gallery, open_gallery, passes_sha256
from gaitprint.recognition.enrolment import unlike_tracks
from gaitprint.recognition.recogniser import Recogniser
from gaitprint.recognition.results import Identification, Verification
from gaitprint.recognition.settings import Settings
from gaitprint.recognition.two_clips import ClipComparison
from gaitprint.reports.case import CaseFile, Finding, Weight, case_page
from gaitprint.reports.footage_facts import manual_corrections, passes_in_words
from gaitprint.reports.pose_overlay import posed_like
from gaitprint.reports.repeat import Repeat
from gaitprint.reports.two_clips import comparison_page
from gaitprint.segmentation.given_masks import GivenMasks

# Results that agree to this many decimals are one entry in the history.
_DIGITS = 3


@dataclass(frozen=True)
class Question:
    """A "search" of the gallery, the evidence for one `name`, or a comparison with the known person's "clip".

    A known clip is weighed `against_gallery`, or else against the settings' reference; and against any cohort.
    """

    action: str = "search"
    name: str = ""
    method: str = "auto"
    against_gallery: bool = False


@dataclass(frozen=True, eq=False)
class CaseOutcome:
    """What `repeat_case` gives.

    Attributes
    ----------
    case : object
        The case as it stood, with its ``id``, ``title`` and ``notes``.
    result : Identification or Verification or ClipComparison
        What `identify`, `verify` or `compare` gives for its passes.
    weight : Weight or None
        The likelihood ratio as it is shown, if one can be given.
    cautions : list of str
        What a reader of the result must know, such as that a search came before a person was named.
    settings : Settings
        The gallery, reference and cohort that were given.
    finding : object or None
        What the report is made from. It is None for a comparison of two clips.
    """

    case: Case
    result: Identification | Verification | ClipComparison
    weight: Weight | None
    cautions: Sequence[str]
    settings: Settings = field(repr=False)
    finding: Finding | None = field(repr=False)

    @cached_property
    def overlays(self) -> tuple[Walk, Mapping[str, Walk]]:
        """The walker's longest pass, and each candidate in its frames."""
        if isinstance(self.result, ClipComparison):
            known, probe = self.result.shown
            return probe, {self.result.known: known if self.result.projected else posed_like(probe, known)}
        assert self.finding
        return self.finding.probe, self.finding.overlays

    @property
    def no_weight(self) -> str:
        """Why there is no likelihood ratio, or empty."""
        if isinstance(self.result, ClipComparison):
            return self.result.no_ratio and f"{self.result.no_ratio[0].upper()}{self.result.no_ratio[1:]}."
        return self.finding.no_weight if self.finding else ""

    @property
    def warnings(self) -> list[str]:
        """The warnings from reading the clips that are used, and from the comparison."""
        used = [clip for clip in self.case.clips if clip.passes.keys() & self.case.choices.roles.keys()]
        read = [f"{clip.name}: " * (len(used) > 1) + warning for clip in used for warning in clip.warnings]
        return [*read, *self.result.warnings]

    def report(self) -> str:
        """Make the case report.

        Returns
        -------
        str
            A self-contained HTML page.
        """
        case, finding = self.case, self.finding
        file = CaseFile(case.title, case.notes, [(one.time_utc, one.text) for one in entries(case.history)])
        notes = [*self._choices_in_words(), *case.choices.calibration_notes(), *self.cautions]
        if finding is None:
            assert isinstance(self.result, ClipComparison)
            notes += [f"Warning: {text}." for text in self.warnings if text not in self.result.warnings]
            return comparison_page(self.result, self.weight, file=file, notes=notes, command=self._command())
        repeat = finding.repeat if _is_one_pass(case) else self._command()
        return case_page([replace(finding, notes=notes, warnings=self.warnings, repeat=repeat)], file)

    def _choices_in_words(self) -> list[str]:
        """The report has those of a single pass from the result's own options."""
        case, notes, people = self.case, [], {"the walker": self.case.pass_ids("walker")}
        if self.finding is None:
            people["the known person"] = case.pass_ids("known")
        elif _is_one_pass(case):
            return []
        for who, keys in people.items():
            for key in keys:
                walk = case.walk(key)
                changed = manual_corrections(replace(case.options_of(key), track=None), timed=walk.timed)
                notes.append(" ".join([f"Taken as {who}: {passes_in_words([walk])}.", *changed]))
        if cohort := case.walks("cohort"):
            notes.append(f"Taken as other people, a different one in each pass: {passes_in_words(cohort)}.")
        return notes

    def _command(self) -> Repeat:
        asked, comparison = self.settings, self.case.comparison
        assert comparison
        flags = [f"--entry={comparison.id}", *(f"--cohort={one}" for one in asked.cohort), "--report=repeated.html"]
        flags += [f"--reference={asked.reference}"] if asked.reference else []
        return Repeat(["gaitprint", "case", *flags, "--", os.fspath(asked.gallery or ""), str(self.case.id)], {})


def basis(store: Gallery, settings: Settings) -> str:
    """A hash of all that a result rests on outside its case: who is enrolled with what, the reference and cohort."""
    parts = [passes_sha256(store.passes())]
    if settings.reference is not None:
        with open_gallery(settings.reference, passphrase=settings.reference_passphrase) as reference:
            parts.append(passes_sha256(reference.passes()))
    files = [Path(one) for one in settings.cohort if isinstance(one, str | os.PathLike)]
    parts += [f"{file.name!a} {file.stat().st_size if file.is_file() else ''}" for file in files]
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()


def question_of(case: Case) -> Question:
    """That of its latest comparison. Raises `UsageError` if it has changed since."""
    if (event := case.comparison) is None:
        raise UsageError("this case has not been compared since it was last changed; compare it in the workbench")
    return Question(event.action, event.name or "", event.details["method"], event.details["against_gallery"])


def examine(case: Case, question: Question, settings: Settings) -> CaseOutcome:
    """Compute a result, and add it to the case's history unless it is the one that stands there already.

    A comparison that is refused is added too.

    Raises
    ------
    InputError, UsageError
        The passes can't be compared in that way.
    StaleError
        The gallery changed meanwhile.
    """
    gallery, passphrase = Path(settings.gallery or ""), settings.passphrase
    question = replace(question, name=canonical_name(question.name) if question.action == "name" else "")
    with open_gallery(gallery, passphrase=passphrase) as store:
        rested_on = basis(store, settings)
    try:
        result = _result(case, question, settings)
    except InputError as refusal:
        with suppress(GalleryError), open_gallery(gallery, passphrase=passphrase) as store:
            _record_refusal(store, case, question, refusal)
        raise
    if isinstance(result, ClipComparison):
        finding, weight = None, weight_of(result.verification) if result.verification else None
    else:
        weight = (finding := finding_of(result)).weight
    found = {
        "method": question.method,
        "against_gallery": question.against_gallery,
        "basis": rested_on,
        "decision": finding and finding.decision,
        "log10_lr": weight and round(float(weight.log10_lr), _DIGITS),
        "score": finding and round(float(finding.scores[finding.name]), _DIGITS),
    }
    with open_gallery(gallery, passphrase=passphrase) as store:
        database, stands = store.database, case.comparison
        if not (stands and question_of(case) == question and found.items() <= stands.details.items()):
            with database.transaction():
                rows.description(database, case.id)
                if basis(store, settings) != rested_on:
                    raise StaleError("the gallery changed during the comparison")
                scores = finding.scores if finding and question.action == "search" else None
                details = found | {"choices": case.choices.plain()}
                rows.add_event(database, case.id, question.action, details, question.name, scores)
                case = replace(case, history=rows.history(database, case.id))
        assert case.comparison
        searched = question.action == "name" and rows.searched_before(database, case.id, case.comparison.id)
        cautions = _cautions(case, store.segmenter()) if finding else []
    if searched:
        cautions.append(f"The gallery had been searched with this footage before {question.name} was named.")
    return CaseOutcome(case, result, weight, cautions, settings, finding)


def _record_refusal(store: Gallery, case: Case, question: Question, refusal: InputError) -> None:
    """The cause is kept without the person's name, which may yet be changed or erased."""
    name, database = question.name, store.database
    cause = re.split(rf"(?<!\w){re.escape(name)}(?!\w)", refusal.cause) if name else [refusal.cause]
    details, last = {"asked": question.action, "method": question.method, "cause": cause}, case.history[-1]
    if isinstance(refusal, GalleryError) or (last.details, last.name or "") == (details, name):
        return
    with database.transaction():
        if rows.version(database, case.id) is not None and (not name or person_id(database, name) is not None):
            rows.add_event(database, case.id, REFUSED, details, name)


def _result(case: Case, question: Question, settings: Settings) -> Identification | Verification | ClipComparison:
    if not (walker := case.walks("walker")):
        first = case.clips[0]
        raise UsageError(f"{first.name}: {first.fault or 'pick the walker among the tracks'}")
    options = case.options_of(case.pass_ids("walker")[0])
    if not _is_one_pass(case):
        options = replace(options, start_s=None, end_s=None, track=None, corrections=Corrections())
    cohort = [*settings.cohort, *case.walks("cohort")]
    settings = replace(settings, options=options, method=question.method, cohort=cohort)
    if question.action == "search":
        return Recogniser.for_search(replace(settings, reference=None)).rank(walker)
    if question.action == "name":
        return Recogniser.for_person(settings, question.name).verify(question.name, walker)
    if not (known := case.walks("known")):
        raise UsageError("no track is marked as the known person; add their clip, or mark one")
    if question.against_gallery:
        settings = replace(settings, reference=settings.gallery, reference_passphrase=settings.passphrase)
    return compare(
        known,
        walker,
        reference=settings.reference,
        cohort=cohort,
        method=question.method,
        options=options,
        reference_passphrase=settings.reference_passphrase,
    )


def _cautions(case: Case, segmenter: str) -> list[str]:
    """A case can outlive the state of the gallery for which its clips were read."""
    clips = dict.fromkeys(map(case.clip_of, case.pass_ids("walker")))
    used = {clip: {walk.segmenter for walk in clip.passes.values()} - {segmenter, GivenMasks.NAME} for clip in clips}
    cautions = [
        f"{clip.name} was read before the gallery's masks were made by the segmenter {segmenter}, so it matches "
        "less well. Read it again with “Whole clip”."
        for clip in clips
        if used[clip] and segmenter not in (clip.options.enrolled_with, GivenMasks.NAME)
    ]
    for clip in clips:
        if cause := unlike_tracks([case.walk(key) for key in case.pass_ids("walker") if key in clip.passes]):
            cautions.append(f"In {clip.name}, {cause}, but they were pooled.")
    return cautions


def _is_one_pass(case: Case) -> bool:
    """Then `identify` or `verify` can repeat it from the footage."""
    return len(case.pass_ids("walker")) == 1 and not case.pass_ids("cohort")
