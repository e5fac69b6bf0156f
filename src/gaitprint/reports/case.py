"""The case report: one page that says how strong the evidence is, what it rests on, and how to repeat it."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from urllib.parse import quote

import numpy as np

from gaitprint.core.arrays import Integers
from gaitprint.core.reading import ReadOptions
from gaitprint.core.walk import AnyWalk, Walk
from gaitprint.gallery.store import StoredPass, passes_sha256
from gaitprint.matching.support import Support
from gaitprint.recognition.decision import Decision
from gaitprint.recognition.model import MODEL
from gaitprint.recognition.passes import PassRef
from gaitprint.reports.footage_facts import manual_corrections, passes_in_words, qualities
from gaitprint.reports.overlays import overlay_tile, shared_frames
from gaitprint.reports.pages import render_page
from gaitprint.reports.repeat import Repeat, shell_words
from gaitprint.segmentation.tracking import NOMINAL_FPS

DECISIONS: Mapping[Decision, str] = {
    "match": "The first candidate stands out from the other enrolled people.",
    "unknown": "No one candidate stands out from the other enrolled people.",
    "undecided": "Too few people are enrolled to tell a match from a stranger.",
}
_OVERLAID_PEOPLE, _OVERLAID_FRAMES, _TILE = 3, 8, (176, 320)
_HALF_CYCLE_S = 0.5


@dataclass(frozen=True)
class Weight:
    """A likelihood ratio as reports and the workbench show it.

    Attributes
    ----------
    log10_lr : float
        As in `Verification`.
    interval, bounds : (float, float)
        As in `Verification`.
    ratio, ratio_interval : str
        The ratio itself and its interval, as text.
    at_bound : str
        A sentence if the ratio was held at one of its bounds, and else empty.
    in_words, same_person, another_person : str
        As in `Verification`.
    reference : dict of {str: str}
        Facts about the reference, in words.
    limits : list of str
        Where this case lies outside what was validated.
    """

    log10_lr: float
    interval: tuple[float, float]
    bounds: tuple[float, float]
    ratio: str
    ratio_interval: str
    at_bound: str
    in_words: str
    same_person: str
    another_person: str
    reference: Mapping[str, str]
    limits: Sequence[str]


@dataclass(frozen=True)
class CaseFile:
    """What a kept case adds to its report. `history` has a time and a sentence for each entry."""

    title: str
    notes: str
    history: Sequence[tuple[str, str]]


@dataclass(frozen=True, eq=False)
class Finding:
    """One walker compared with the gallery, or with one person in it.

    Attributes
    ----------
    name : str
        Whom the evidence is weighed for: the first candidate, or the person who was named.
    weight : Weight or None
        None where no ratio can be given, and `no_weight` then says why.
    decision : Decision or None
        None where a person was named.
    scores : Mapping[str, float]
        Of the candidates, best first.
    probe : Walk
        The longest of `passes`, seen from the side if it is in 3D.
    overlays : Mapping[str, Walk]
        Each candidate in the probe's frames: `projected` through its camera, or else fitted by `posed_like`.
    enrolled : Sequence[StoredPass]
        Every pass of the gallery.
    conditions : Sequence[Mapping[str, str]]
        In words, of the walk and then of the closest pass of `name`.
    warnings : Sequence[str]
        What reading the footage gave.
    notes : Sequence[str]
        Further things that were done by hand.
    """

    name: str
    method: str
    weight: Weight | None
    no_weight: str
    decision: Decision | None
    false_alarm_rate: float
    scores: Mapping[str, float]
    support: Support | None
    passes: Sequence[AnyWalk]
    probe: Walk
    overlays: Mapping[str, Walk]
    projected: bool
    enrolled: Sequence[StoredPass]
    conditions: Sequence[Mapping[str, str]]
    cohort: Sequence[PassRef]
    options: ReadOptions
    repeat: Repeat
    warnings: Sequence[str] = ()
    notes: Sequence[str] = ()

    @property
    def overlay_note(self) -> str:
        return overlay_note(projected=self.projected)

    @property
    def search_note(self) -> str:
        """Empty where the person was named beforehand."""
        if self.decision is None:
            return ""
        people = len({one.person for one in self.enrolled})
        return (
            f"{self.name} was picked as the most alike of {people} enrolled people. "
            "Someone always comes first in a search, so this ratio must be set against low prior odds."
        )


def overlay_note(*, projected: bool) -> str:
    if projected:
        return "Each candidate's 3D walk is posed on the walker's path in this camera; auto also scales it to fit."
    return (
        "Each candidate's most alike pose is scaled to the walker's height, so differences of size and timing "
        "don't show. The scores do not come from these pictures."
    )


def case_page(findings: Sequence[Finding], file: CaseFile | None = None) -> str:
    """The HTML of the report. It holds silhouettes and no colour picture."""
    return render_page("case.html", sections=[_section(finding) for finding in findings], file=file, **case_context())


def case_context() -> dict[str, object]:
    """What the macros of case_parts.html need on every page."""
    model = {name.replace("_", " "): str(value) for name, value in asdict(MODEL).items()}
    return {"shell": "PowerShell" if os.name == "nt" else "a POSIX shell", "model": model}


def repeat_context(repeat: Repeat) -> dict[str, object]:
    links = {name: f"data:text/plain;charset=utf-8,{quote(text)}" for name, text in repeat.files.items()}
    return {"command": shell_words(repeat.arguments), "files": repeat.files, "links": links}


def overlay_strips(probe: Walk, overlaid: Mapping[str, Walk]) -> dict[str, object]:
    """The `strips` of one gait cycle, by name, and their frames' `moments`."""
    frames = _one_cycle(probe, shared_frames(probe, overlaid))
    return {
        "moments": [f"{time:.2f} s" if probe.timed else f"frame {time:.0f}" for time in probe.times[frames]],
        "strips": {
            name: np.hstack([overlay_tile(probe, frame, walk, _TILE) for frame in frames])
            for name, walk in overlaid.items()
        },
    }


def _section(finding: Finding) -> dict[str, object]:
    return {
        "finding": finding,
        "subject": passes_in_words(finding.passes),
        "decision": finding.decision and DECISIONS[finding.decision],
        "false_alarm_rate": f"{100 * finding.false_alarm_rate:g}%",
        "qualities": qualities(finding.passes),
        "corrections": [*manual_corrections(finding.options, timed=finding.probe.timed), *finding.notes],
        "hashes": _hashes(finding),
        **overlay_strips(finding.probe, dict(list(finding.overlays.items())[:_OVERLAID_PEOPLE])),
        **repeat_context(finding.repeat),
    }


def _one_cycle(probe: Walk, frames: Integers) -> Integers:
    """From the middle of the pass: frames spread over all of it can each catch the same pose."""
    away = np.abs(probe.times[frames] - np.median(probe.times[frames])) / (1 if probe.timed else NOMINAL_FPS)
    near = frames[away <= max(_HALF_CYCLE_S, np.sort(away)[:_OVERLAID_FRAMES][-1])]
    return np.unique(near[np.linspace(0, len(near) - 1, _OVERLAID_FRAMES).round().astype(int)])


def _hashes(finding: Finding) -> list[tuple[str, str]]:
    own = {one.recording_id: one for one in finding.enrolled if one.person == finding.name}
    # The gallery file itself changes whenever its cache of features does.
    return [
        *dict.fromkeys((f"Questioned footage: {one.origin.name}", one.origin.sha256) for one in finding.passes),
        *((f"Enrolled as {finding.name}: {one.file_name}", one.sha256) for one in own.values()),
        (f"The list of the gallery's {len(finding.enrolled)} passes", passes_sha256(finding.enrolled)),
        *dict.fromkeys((f"Cohort: {one.name}", one.sha256) for one in finding.cohort),
        *((name, _sha256(text)) for name, text in finding.repeat.files.items()),
    ]


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
