"""A rig from one person's joints in all its cameras: clocks, rough poses, bundle adjustment and the floor."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from gaitprint.core.arrays import Floats
from gaitprint.core.camera import Rig
from gaitprint.core.errors import InputError
from gaitprint.core.notices import warn
from gaitprint.core.parallel import try_each
from gaitprint.geometry.calibration.walker.bundle import Adjusted, Known, adjust, shared_instants
from gaitprint.geometry.calibration.walker.clocks import likely_offsets_s
from gaitprint.geometry.calibration.walker.floor import moved, on_the_floor
from gaitprint.geometry.calibration.walker.joints import Joints
from gaitprint.geometry.calibration.walker.priors import USUAL_STATURE_M
from gaitprint.geometry.calibration.walker.resection import clock_margins
from gaitprint.geometry.calibration.walker.start import rough_poses

WHAT_TO_FILM = "film one person, whole in every camera, who walks a figure of eight over the whole floor"
# The false offsets of even walks along a line or round a circle stay under 1.
_CLEAR_MARGIN = 1.2
# Sound fits leave up to 0.016.
_WORST_ERROR_STATURES = 0.025
# Standard errors above which a rig is refused, and above which it gets a warning. Those of focal lengths are shares.
_WORST_TURN_STD_DEG, _WORST_FOCAL_STD = 2.0, 0.08
_ROUGH_FOCAL_STD, _ROUGH_TILT_DEG = 0.04, 1.2
_LEAST_SHARED_S = 0.8  # Of the walker in two views at once: the fewest ticks that the clocks are fitted on.
_STATURES_M = (1.0, 2.2)  # Outside these, the rig is more likely in another unit.


@dataclass(frozen=True, eq=False)
class RigRecording:
    """One walk, by camera. `equally_long` says that the files are so, as those of synchronised cameras are."""

    name: str
    joints: Sequence[Joints]
    equally_long: bool


@dataclass(frozen=True, eq=False)
class WalkerRig:
    """The cameras on the floor, the adjustment that gave them, and the standard error of the floor's tilt."""

    rig: Rig
    fit: Adjusted
    tilt_std_deg: float


def rig_from_walker(
    cameras: Rig, recordings: Sequence[RigRecording], known: Known, stature_m: float | None
) -> WalkerRig:
    """Place cameras by one person who walks before them all.

    Parameters
    ----------
    cameras : Rig
        What is `known` of them is kept, and the rest is only a start.
    stature_m : float or None
        The walker's height. Without it, known poses keep their scale, and others get an assumed one.

    Raises
    ------
    InputError
        The footage doesn't fix the cameras; the error says what to film.
    """
    recordings, offsets_s = _on_one_clock(cameras, recordings, known)
    walks, source = [recording.joints for recording in recordings], recordings[0].name
    fit = _fitted(cameras, walks, offsets_s, known, roughly=False)
    _check_fit(fit, source, posed=known == "poses")
    found = on_the_floor(fit, walks)
    if not np.isfinite(found.stature) or min(camera.centre_m[2] for camera in found.rig) <= 0:
        raise InputError(source, "the cameras don't show one whole person on a floor below them", WHAT_TO_FILM)
    if found.tilt_std_deg > _ROUGH_TILT_DEG:
        doubt = f"the floor's tilt is unsure by {found.tilt_std_deg:.1f} degrees"
        warn("calibration", source, f"{doubt}, as the walker covers little of it")
    keeps_scale = known == "poses" and stature_m is None
    if keeps_scale and not _STATURES_M[0] < found.stature < _STATURES_M[1]:
        cause = f"the rig makes the walker {found.stature:.3g} m tall, so its unit is probably not metres"
        raise InputError(source, cause, "give the walker's height with --height")
    rig = moved(found.rig, np.eye(3), np.zeros(3), 1 if keeps_scale else (stature_m or USUAL_STATURE_M) / found.stature)
    measured = stature_m is not None or (keeps_scale and all(camera.to_scale for camera in cameras))
    rig = tuple(replace(camera, floor=True, to_scale=measured) for camera in rig)
    return WalkerRig(rig, fit, found.tilt_std_deg)


def _on_one_clock(cameras: Rig, recordings: Sequence[RigRecording], known: Known) -> tuple[list[RigRecording], Floats]:
    """The walks whose clocks are beyond doubt, and their offsets."""
    outcomes = list(try_each(partial(_offsets_s, cameras, known), recordings, "Finding the clocks"))
    refusals = [outcome for outcome in outcomes if isinstance(outcome, InputError)]
    if len(refusals) == len(recordings):
        raise refusals[0]
    for refusal in refusals:
        warn("pass-left-out", refusal.source, f"this walk is left out, as {refusal.cause}")
    kept = [index for index, outcome in enumerate(outcomes) if not isinstance(outcome, InputError)]
    return [recordings[index] for index in kept], np.array([outcomes[index] for index in kept])


def _offsets_s(cameras: Rig, known: Known, recording: RigRecording) -> Floats:
    """Each camera's offset. Files of one length that fit with none are in step, even if the walk repeats itself."""
    offsets_s, may_be_in_step = likely_offsets_s(cameras, recording.joints, posed=known == "poses")
    if may_be_in_step and recording.equally_long:
        return 0 * offsets_s
    margins = np.full(len(cameras), np.nan)
    if shared_instants([recording.joints], offsets_s[None])[1] > _LEAST_SHARED_S:
        fit = _fitted(cameras, [recording.joints], offsets_s[None], known, roughly=True)
        margins = clock_margins(fit.rig, recording.joints, fit.offsets_s[0], posed=known == "poses")
        if margins.min() >= _CLEAR_MARGIN:
            return np.asarray(fit.offsets_s[0])
    name = cameras[margins.argmin()].name
    cause = (
        f"camera {name} hardly sees the walker at the same time as two others that look from different sides"
        if np.isnan(margins.min())
        else f"it is unclear when camera {name} started: the walk repeats itself, as along a line or round a circle, "
        "or the cameras follow different people"
    )
    raise InputError(recording.name, cause, WHAT_TO_FILM)


def _fitted(
    cameras: Rig, walks: Sequence[Sequence[Joints]], offsets_s: Floats, known: Known, *, roughly: bool
) -> Adjusted:
    start = cameras if known == "poses" else rough_poses(cameras, walks, offsets_s)
    return adjust(start, walks, offsets_s, known, roughly=roughly)


def _check_fit(fit: Adjusted, source: str, *, posed: bool) -> None:
    errors, names = np.nan_to_num(fit.errors_statures, nan=np.inf), [camera.name for camera in fit.rig]
    if errors.max() > _WORST_ERROR_STATURES:
        likely = "the rig file doesn't fit this footage" if posed else "it moved, or follows someone else"
        cause = f"camera {names[errors.argmax()]} disagrees with the others about the walker's joints: perhaps {likely}"
        raise InputError(source, cause, f"keep the cameras still, and {WHAT_TO_FILM}")
    doubts = np.maximum(fit.turn_stds_deg / _WORST_TURN_STD_DEG, fit.focal_stds / _WORST_FOCAL_STD)
    if doubts.max() > 1:
        cause = f"the walker covers too little of the view of camera {names[doubts.argmax()]} to fix it"
        raise InputError(source, cause, WHAT_TO_FILM)
    if (doubt := fit.focal_stds.max()) > _ROUGH_FOCAL_STD:
        unsure = f"the focal length and distance of camera {names[fit.focal_stds.argmax()]} are unsure by {doubt:.0%}"
        warn("calibration", source, f"{unsure}; a walk over more of the floor would mend that")
