"""Bringing a rig's footage into agreement: one clock, and only the cameras that fit the rest."""

from dataclasses import dataclass, replace

import numpy as np

from gaitprint.core.arrays import Floats
from gaitprint.core.camera import Rig
from gaitprint.core.errors import InputError
from gaitprint.core.notices import warn
from gaitprint.core.runs import Runs, Silhouettes
from gaitprint.geometry import synchronisation
from gaitprint.geometry.agreement import LEAST_COVERAGE, find_consensus
from gaitprint.geometry.carving import Carver, quorum
from gaitprint.geometry.synchronisation import View
from gaitprint.intake.rig_faults import CONVERT
from gaitprint.intake.rig_footage import RigFootage, check_enough_cameras
from gaitprint.segmentation.figures import figures_in

_SAMPLES = 5
_GOOD_COVERAGE = 0.85  # Of the masks by the hulls. Less gets a warning.
_WELL_SEEN_QUANTILE = 0.6  # Of the number of cameras that see the subject: samples come from the better frames.
_SAME_RATE = 0.02  # As a share. A smaller difference, as of 29.97 from 30 frames a second, is not worth a note.


@dataclass(frozen=True, eq=False)
class AlignedFootage:
    """The usable cameras, and at each time each one's mask, or None where it has no frame.

    `coverage` is the share of all their foreground that the subject's hull covers.
    """

    rig: Rig
    times: Floats
    masks: list[list[Runs | None]]
    cameras_left_out: dict[str, str]
    coverage: float


def aligned(footage: RigFootage, voxel_m: float) -> AlignedFootage:
    """Warns of each camera that is late, drops frames, runs at another rate or is left out."""
    name, views = footage.origin.name, synchronisation.on_one_clock(footage.views)
    subjects = [_subject(view.masks) for view in views]
    lags = synchronisation.find_lags(views, subjects)
    times, interval = synchronisation.shared_times(views), synchronisation.usual_interval(views)
    views = [synchronisation.corrected(*pair, times, interval) for pair in zip(views, lags.frames, strict=True)]
    rig = tuple(view.camera for view in views)
    samples = _samples([replace(view, masks=subject) for view, subject in zip(views, subjects, strict=True)])
    consensus = find_consensus(Carver(rig, voxel_m=2 * voxel_m, forgive_holes=True), samples, lags.mismatches)
    if consensus.coverage < LEAST_COVERAGE:
        worst = rig[np.nan_to_num(lags.mismatches, nan=np.inf).argmax()]
        cause = (
            f"the cameras' silhouettes don't meet in one body, camera {worst.name}'s least of all, so the poses are "
            "probably inverted, out of date or under the wrong names, or the masks show different things"
        )
        raise InputError(name, cause, f"see `gaitprint calibrate check` and `gaitprint segment`, or {CONVERT}")
    cause = "its silhouettes disagree with the others': it was probably knocked, or its masks or its clock are wrong"
    left_out = footage.cameras_left_out | {rig[index].name: cause for index in consensus.outliers}
    kept = [index for index in range(len(views)) if index not in consensus.outliers]
    check_enough_cameras(len(kept), left_out, name)
    for camera, cause in left_out.items():
        warn("rig", name, f"camera {camera} is left out, as {cause}")
    if consensus.coverage < _GOOD_COVERAGE:
        remedy = "check the calibration and the masks, or allow --dissent"
        warn("rig", name, f"the hull covers only {consensus.coverage:.0%} of the masks; {remedy}")
    for index in kept:
        for note in _timing_notes(views[index], int(lags.frames[index]), interval):
            warn("rig", name, f"camera {rig[index].name} {note}")
    own_share = np.mean([subjects[i].cell_counts.sum() / max(views[i].masks.cell_counts.sum(), 1) for i in kept])
    views = [views[index] for index in kept]
    times = synchronisation.shared_times(views)
    masks = synchronisation.masks_at(views, times)
    return AlignedFootage(
        tuple(view.camera for view in views), times, masks, left_out, consensus.coverage * float(own_share)
    )


def _subject(masks: Silhouettes) -> Silhouettes:
    """The largest figure of each mask: specks elsewhere carve nothing, but would spoil comparisons of outlines."""
    figures = (figures_in(masks.frame(index)) for index in range(len(masks)))
    return Silhouettes.from_runs([found[0].runs if found else masks.runs[:0] for found in figures])


def _samples(views: list[View]) -> list[list[Runs | None]]:
    """A few frames, spread over those in which the most cameras see the subject."""
    frames = synchronisation.masks_at(views, synchronisation.shared_times(views))
    seeing = np.array([sum(mask is not None and len(mask) > 0 for mask in masks) for masks in frames])
    best = np.flatnonzero(
        seeing >= max(np.quantile(seeing, _WELL_SEEN_QUANTILE), min(quorum(len(views) + 1), seeing.max()))
    )
    return [frames[index] for index in np.unique(best[(np.arange(_SAMPLES) * 2 + 1) * len(best) // (2 * _SAMPLES)])]


def _timing_notes(view: View, lag_frames: int, interval: float) -> list[str]:
    notes = []
    if lag_frames:
        notes.append(f"is {abs(lag_frames)} frame(s) {'late' if lag_frames > 0 else 'early'}; this is corrected")
    if abs(interval / view.interval - 1) > _SAME_RATE:
        notes.append(f"runs at {interval / view.interval:.0%} of the others' rate; frames are paired by their times")
    if view.dropped_frames:
        notes.append(f"dropped {view.dropped_frames} frame(s), which are carved without it")
    return notes
