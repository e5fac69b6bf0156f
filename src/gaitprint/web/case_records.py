"""A case as JSON."""

from dataclasses import asdict

from gaitprint.api.casework.cases import Case
from gaitprint.api.casework.choices import Choices
from gaitprint.api.casework.clips import Clip
from gaitprint.api.casework.history import entries
from gaitprint.api.casework.outcome import CaseOutcome, question_of
from gaitprint.core.errors import InputError
from gaitprint.core.walk import Corrections
from gaitprint.geometry.calibration.walker.upright import Upright, tilt_and_roll_deg
from gaitprint.motion.camera_gait import camera_gait
from gaitprint.recognition.two_clips import ClipComparison
from gaitprint.reports.case import DECISIONS, overlay_note
from gaitprint.reports.footage_facts import passes_in_words, quality
from gaitprint.reports.overlays import shared_frames
from gaitprint.web.jobs import Record
from gaitprint.web.wording import for_the_page
from gaitprint.web.workspace import Workspace

_MOST_PLAYED_FRAMES = 90


def case_record(workspace: Workspace, case: Case) -> Record:
    """`result` is "none", "outdated" if the gallery has changed since, or "stands"; `finding` may be still to do."""
    outcome, event = workspace.outcome(case), case.comparison
    result = "none" if not event else "stands" if event.details["basis"] == workspace.look().basis else "outdated"
    return {
        "title": case.title,
        "notes": case.notes,
        "version": case.version,
        "clips": [_clip(case, clip) | {"has_footage": bool(workspace.frames(case, clip))} for clip in case.clips],
        "points": list(map(asdict, case.choices.points)),
        "camera": _camera(case.choices),
        "camera_fault": for_the_page(case.choices.camera_fault),
        "history": list(map(asdict, entries(case.history))),
        "question": event and asdict(question_of(case)),
        "result": result,
        "finding": _finding(outcome) if outcome and result == "stands" else None,
    }


def gait_record(case: Case, pass_id: int) -> Record:
    corrections = asdict(case.choices.corrections.get(pass_id, Corrections()))
    try:
        gait = camera_gait(case.walk(pass_id), whole_cycle=False)
    except InputError as error:
        return {"corrections": corrections, "fault": for_the_page(error.reason)}
    return {
        "corrections": corrections,
        "mid_stance_times": gait.mid_stance_times.tolist(),
        "left_foot_passes": gait.left_foot_passes.tolist(),
        "feet_known": gait.feet_known,
        "stature_m": gait.stature_m if case.walk(pass_id).to_scale else None,
    }


def estimate_record(case: Case) -> Record:
    """The camera that the walker shows, as it may have been adjusted; or the `fault`, if there is none."""
    estimate, adjusted = case.estimate, case.choices.adjusted_camera
    found = estimate if isinstance(estimate, Upright) else None
    if not (camera := adjusted or (found and found.camera)):
        return {"fault": estimate.cause if isinstance(estimate, InputError) else "no track is marked as the walker"}
    tilt_deg, roll_deg = tilt_and_roll_deg(camera)
    return {
        "tilt_deg": tilt_deg,
        "roll_deg": roll_deg,
        "focal_px": float(camera.matrix[1, 1]),
        "height_m": float(camera.centre_m[2]),
        "adjusted": adjusted is not None,
        "doubt": found and {"tilt_deg": found.tilt_std_deg, "focal": found.focal_std},
    }


def played_frames(outcome: CaseOutcome) -> list[int]:
    frames = shared_frames(*outcome.overlays)
    return list(map(int, frames[max(len(frames) - _MOST_PLAYED_FRAMES, 0) // 2 :][:_MOST_PLAYED_FRAMES]))


def _clip(case: Case, clip: Clip) -> Record:
    passes = [
        {
            "id": key,
            "track": walk.origin.track,
            "start": float(walk.times[0]),
            "middle": float(walk.times[len(walk) // 2]),
            "end": float(walk.times[-1]),
            "role": (role := case.choices.roles.get(key)),
            "quality": quality(walk) if role in ("walker", "known") else None,
        }
        for key, walk in clip.passes.items()
    ]
    return {name: getattr(clip, name) for name in ("id", "name", "sha256", "timed", "size")} | {
        "frames": len(clip.times),
        "times": clip.shown_times,
        "start_s": clip.options.start_s,
        "end_s": clip.options.end_s,
        "passes": passes,
        "fault": for_the_page(clip.fault),
        "warnings": list(map(for_the_page, clip.warnings)),
    }


def _camera(choices: Choices) -> Record | None:
    if (camera := choices.camera) is None:
        return None
    return {
        "height_m": float(camera.centre_m[2]),
        "focal_px": float(camera.matrix[1, 1]),
        "doubts": choices.camera_doubts(),
        "fit": choices.fit and choices.plain()["fit"] | {"error_px": choices.fit.error_px},
        "has_file": choices.file_camera is not None,
        "is_estimate": camera is choices.adjusted_camera,
    }


def _finding(outcome: CaseOutcome) -> Record:
    probe, finding, result = outcome.overlays[0], outcome.finding, outcome.result
    shared: Record = {
        "walker": passes_in_words(outcome.case.walks("walker")),
        "track": probe.origin.track,
        "times": probe.times[played_frames(outcome)].tolist(),
        "timed": probe.timed,
        "weight": outcome.weight and asdict(outcome.weight),
        "no_weight": for_the_page(outcome.no_weight),
        "cautions": [*outcome.cautions, *(f"Warning: {for_the_page(text)}." for text in outcome.warnings)],
    }
    if isinstance(result, ClipComparison):
        return shared | {
            "name": f"the person in {result.known}",
            "method": result.method,
            "candidates": [{"name": result.known, "score": None}],
            "overlay_note": overlay_note(projected=result.projected),
            "conditions": result.conditions,
            "differences": result.differences,
            "to_film": list(map(for_the_page, result.to_film)),
        }
    assert finding
    return shared | {
        "name": finding.name,
        "method": finding.method,
        "decision": finding.decision,
        "meaning": finding.decision and DECISIONS[finding.decision],
        "candidates": [{"name": name, "score": score} for name, score in finding.scores.items()],
        "search_note": finding.search_note,
        "overlay_note": finding.overlay_note,
    }
