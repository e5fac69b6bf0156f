"""From a rig's footage to a walk in 3D."""

import os
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

import numpy as np

from gaitprint.core.arrays import Flags
from gaitprint.core.camera import Rig, require_floor
from gaitprint.core.errors import InputError, UsageError
from gaitprint.core.notices import HeldNotices, keeping_notices, warn
from gaitprint.core.parallel import parallel_map
from gaitprint.core.reading import ReadOptions
from gaitprint.core.runs import Hulls, Runs
from gaitprint.core.walk import HullWalk
from gaitprint.geometry.bodies import above_floor, main_body, outposts_m, viewers
from gaitprint.geometry.carving import Carver, HullTooLargeError, check_carving, quorum
from gaitprint.intake.rig_alignment import aligned
from gaitprint.intake.rig_faults import check_person, check_rig, too_large
from gaitprint.intake.rig_footage import NO_FOOTAGE, RigFootage, read_rig_footage
from gaitprint.motion.hull_gait import hull_gait
from gaitprint.segmentation.choice import segmenters_for
from gaitprint.segmentation.given_masks import GivenMasks

_FRAMES_A_JOB = 16
_LEAST_VOLUME = 0.6  # As a share of the usual one. A smaller hull has lost part of the body.
_MOST_CROWDED = 0.2  # The share of the frames that may show a second body, as a ghost now and then does.
_LONGEST_GAP_S, _LONGEST_GAP_FRAMES = 1.0, 30  # A gap of about a whole cycle ends a pass.
# About the volume of a foot: less is a scrap, whatever the subject's size.
_SCRAP_VOXELS = 500
# With good masks and a good calibration, hulls cover more of the masks than this.
_SOUND_AGREEMENT = 0.93


def read_hull_walk(source: str | os.PathLike[str], options: ReadOptions) -> HullWalk:
    """The walk in a folder or archive that holds footage from each camera of `options.rig`, named after it.

    If the walker crosses the rig more than once, this is the longest pass, or the one that `options.track` names.

    Raises
    ------
    InputError
        As `read_hulls` does, and if no one walks a whole gait cycle in view.
    """
    return longest_pass(read_hulls(source, options), options.track)


def read_hulls(source: str | os.PathLike[str], options: ReadOptions, *, person: bool = True) -> HullWalk:
    """Carve a hull for each frame in which a rig sees the whole subject, who needn't move.

    Cameras are synchronised, and those that are missing or disagree with the rest are left out, with a warning. If the
    first segmenter of ``auto`` gives no hull, or a poor one, all cameras are read again with the second.

    Parameters
    ----------
    source : path
        A folder or archive with footage from each camera, named after it. One still a camera is enough.
    options : ReadOptions
        With the rig.
    person : bool, default True
        Require a subject who is upright, on the floor and of a person's size, which catches most wrong calibrations.
        What lies under the floor is then cut off.

    Returns
    -------
    HullWalk
        All the frames, not yet cut into passes.

    Raises
    ------
    InputError
        If the footage can't be read, or the calibration doesn't fit it.
    UsageError
        If there is no rig, or it can't carve with these options.
    """
    if not options.rig:
        raise UsageError("a walk in 3D needs the rig's cameras")
    check_carving(options.rig, options.voxel_m, options.dissent)
    require_floor(options.rig if person else (), os.fspath(source))
    check_rig(options.rig, options.voxel_m, os.fspath(source))
    attempts: list[_Attempt] = []
    for segmenter in segmenters_for(options)[: None if person else 1]:
        attempts.append(attempt := _attempt(source, options.rig, replace(options, segmenter=segmenter), person))
        # Hulls of another segmenter than the gallery's are a last resort, as they are less like its own.
        enough = 0 if segmenter.name == options.enrolled_with else _SOUND_AGREEMENT
        if attempt.agreement > enough or attempt.of_masks:
            break
    best = max(attempts, key=lambda one: (one.agreement, one.saw_someone))
    best.notices.release()
    if isinstance(best.outcome, InputError):
        raise best.outcome
    return best.outcome


def carve_footage(footage: RigFootage, options: ReadOptions, *, person: bool = True) -> HullWalk:
    """`read_hulls` for masks that are in memory."""
    return _carve_footage(footage, options, person)[0]


@dataclass(eq=False)
class _Attempt:
    """One segmenter's hulls. `agreement` is the share of all cameras' masks that they cover, and 0 without hulls."""

    outcome: HullWalk | InputError
    notices: HeldNotices
    agreement: float
    saw_someone: bool
    of_masks: bool


def _attempt(source: str | os.PathLike[str], rig: Rig, options: ReadOptions, person: bool) -> _Attempt:
    notices, footage, agreement = HeldNotices(), None, 0.0
    outcome: HullWalk | InputError
    with keeping_notices(notices):
        try:
            footage = read_rig_footage(source, rig, options)
            outcome, coverage = _carve_footage(footage, options, person)
            filmed = [cause for cause in outcome.cameras_left_out.values() if cause != NO_FOOTAGE]
            agreement = coverage * len(outcome.rig) / (len(outcome.rig) + len(filmed))
        except InputError as error:
            outcome = error
    of_masks = footage is not None and footage.segmenter == GivenMasks.NAME
    return _Attempt(outcome, notices, agreement, footage is not None, of_masks)


def _carve_footage(footage: RigFootage, options: ReadOptions, person: bool) -> tuple[HullWalk, float]:
    name = footage.origin.name
    try:
        frames = aligned(footage, options.voxel_m)
        misses = min(options.dissent, quorum(len(frames.rig)) - 1)
        carver = Carver(frames.rig, voxel_m=options.voxel_m, allowed_misses=misses, forgive_holes=True)
        jobs = [frames.masks[first : first + _FRAMES_A_JOB] for first in range(0, len(frames.masks), _FRAMES_A_JOB)]
        carved = list(chain.from_iterable(parallel_map(partial(_carve_each, carver), jobs, f"Carving {name}")))
    except HullTooLargeError as error:
        raise too_large(tuple(view.camera for view in footage.views), str(error), name) from None
    hulls = Hulls.from_runs([frame.runs for frame in carved], options.voxel_m)
    usable = _usable(carved, hulls, name)
    walk = HullWalk(
        hulls, frames.times, footage.timed, footage.origin, frames.rig, frames.cameras_left_out, footage.segmenter
    )
    if not person:
        return walk.take(usable), frames.coverage
    check_person(hulls.take(usable), frames.rig, name)
    standing = [above_floor(hulls.frame(index)) for index in np.flatnonzero(usable).tolist()]
    walk = replace(walk, hulls=Hulls.from_runs(standing, options.voxel_m), times=walk.times[usable])
    return walk.take(walk.hulls.cell_counts > 0), frames.coverage


def hull_passes(recording: HullWalk) -> list[HullWalk]:
    """The stretches that hold a gait cycle; never none."""
    breaks = np.flatnonzero(np.diff(recording.times) > (_LONGEST_GAP_S if recording.timed else _LONGEST_GAP_FRAMES))
    stretches = [recording.take(frames) for frames in np.split(np.arange(len(recording)), breaks + 1)]
    passes: list[HullWalk] = []
    refusals = {}
    for stretch in stretches:
        walk = replace(stretch, origin=replace(stretch.origin, track=len(passes) + 1))
        try:
            hull_gait(walk)
            passes.append(walk)
        except InputError as error:
            refusals[len(walk)] = error
    if not passes:
        raise refusals[max(refusals)]
    return passes


def longest_pass(recording: HullWalk, track: int | None = None) -> HullWalk:
    """Of `hull_passes`, the longest, or the one numbered `track` from 1."""
    passes = hull_passes(recording)
    if track is not None and not 1 <= track <= len(passes):
        raise InputError(recording.origin.name, f"there is no track {track}, as it has {len(passes)}", "omit --track")
    chosen = max(passes, key=len) if track is None else passes[track - 1]
    if track is None and len(passes) > 1:
        note = f"of {len(passes)} passes, the longest (track {chosen.origin.track}) is used; --track picks another"
        warn("pass-left-out", recording.origin.name, note)
    return chosen


@dataclass(frozen=True, eq=False)
class _Carved:
    runs: Runs
    crowded: bool = False
    whole: bool = False


def _carve_each(carver: Carver, frames: list[list[Runs | None]]) -> list[_Carved]:
    return [_carve(carver, masks) for masks in frames]


def _carve(carver: Carver, masks: list[Runs | None]) -> _Carved:
    needed = max(quorum(len(carver.rig)), min(3, len(carver.rig)))
    seeing = [mask if mask is not None and len(mask) else None for mask in masks]
    if sum(mask is not None for mask in seeing) < needed:
        return _Carved(np.empty((0, 4), np.int16))
    runs = carver.carve(masks)
    if (runs[:, 3] - runs[:, 2]).sum() < _SCRAP_VOXELS:
        # A camera that loses the subject for a frame would erase it.
        masks, runs = seeing, carver.carve(seeing)
    rig = tuple(camera for camera, mask in zip(carver.rig, masks, strict=True) if mask is not None)
    body = main_body(runs, rig, carver.voxel_m)
    whole = len(runs) > 0 and viewers(rig, outposts_m(body.runs, carver.voxel_m)).min() >= quorum(len(rig))
    return _Carved(body.runs, body.crowded, bool(whole))


def _usable(carved: list[_Carved], hulls: Hulls, name: str) -> Flags:
    whole, crowded = np.array([[frame.whole, frame.crowded] for frame in carved]).T
    if not whole.any():
        cause = "the whole subject is never in view of half of the cameras"
        raise InputError(name, cause, "see the area that the rig covers with `gaitprint calibrate check`")
    if (whole & crowded).sum() > _MOST_CROWDED * whole.sum():
        cause = "there is more than one person in the rig"
        raise InputError(name, cause, "record one at a time, or choose a part with --start and --end")
    volumes = hulls.cell_counts
    # Weighted by volume, the usual volume is the subject's even if most frames hold only scraps.
    usual = np.quantile(volumes[whole], 0.5, weights=np.sqrt(volumes[whole]), method="inverted_cdf")
    return np.asarray(whole & (volumes >= _LEAST_VOLUME * usual))
