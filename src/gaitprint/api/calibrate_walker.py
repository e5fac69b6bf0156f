"""Making a camera file from nothing but footage of someone who walks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from gaitprint.api.calibrate import Location, lenses_alone
from gaitprint.core.blas import one_blas_thread
from gaitprint.core.camera import Camera, Rig
from gaitprint.core.errors import InputError, UsageError
from gaitprint.core.notices import warn
from gaitprint.core.reading import ReadOptions
from gaitprint.core.walk import Walk
from gaitprint.formats.cameras import pick_camera, read_rig, write_rig
from gaitprint.formats.destinations import new_file
from gaitprint.formats.footage import open_footage
from gaitprint.geometry.calibration.walker.bundle import Known
from gaitprint.geometry.calibration.walker.priors import USUAL_STATURE_M
from gaitprint.geometry.calibration.walker.rig import rig_from_walker
from gaitprint.geometry.carving import MOST_CAMERAS
from gaitprint.intake.rig_joints import cameras_in, read_joints
from gaitprint.intake.sources import read_one_person, read_passes
from gaitprint.motion.self_calibration import measured_camera

_HEIGHTS_M = (0.8, 2.5)
_FEWEST_CAMERAS = 3
_ALIKE = "film all walks with the same cameras and settings"


@dataclass(frozen=True)
class SelfCalibrated:
    """One camera that was calibrated from a walker. Each doubt is a standard error.

    Attributes
    ----------
    camera : Camera
        As it was written.
    focal_std : float
        Of the focal length, as a share of it.
    tilt_std_deg : float
        Of the vertical, in degrees.
    turn_std_deg : float or None
        In a rig, of its direction relative to the other cameras, in degrees.
    error_px : float or None
        In a rig, the median error of the walker's joints, in pixels.
    offsets_s : tuple of float
        In a rig, for each walk that was used, how many seconds before the first camera this one started.
    height_std : float or None
        For a lone camera, of its height, as a share of it.
    """

    camera: Camera
    focal_std: float
    tilt_std_deg: float
    turn_std_deg: float | None = None
    error_px: float | None = None
    offsets_s: tuple[float, ...] = ()
    height_std: float | None = None


@one_blas_thread()
def calibrate_from_walker(
    walks: Sequence[Location],
    out: Location,
    *,
    height_m: float | None = None,
    lenses: Location | None = None,
    rig: Location | None = None,
    options: ReadOptions | None = None,
    overwrite: bool = False,
) -> list[SelfCalibrated]:
    """Calibrate cameras from a person who walks upright on a level floor.

    Parameters
    ----------
    walks : list of path
        One fixed camera's footage. For a rig of three cameras or more, folders with a video of one person from each.
    out : path
        The camera file to write.
    height_m : float, optional
        The person's height in their shoes, from 0.8 to 2.5 metres. Without it the scale is assumed, the file says so,
        and stature is neither measured nor compared.
    lenses : path, optional
        A camera file whose lenses are kept.
    rig : path, optional
        A camera file whose lenses and relative poses are kept, so that only the floor is found.
    options : ReadOptions, optional
        How the footage is read. By default all of it, with the segmenter ``auto``.
    overwrite : bool, default False
        Replace `out` if it exists.

    Returns
    -------
    list of SelfCalibrated
        Each camera, with its uncertainty.

    Raises
    ------
    InputError
        If `out` exists, or the footage doesn't fix the cameras. The error says what to film, and nothing is written.
    UsageError
        If there is no walk, the height is out of range, or both `lenses` and `rig` are given.

    Notes
    -----
    :doc:`/docs/calibrate-from-a-walker` says what to film, and how accurate the result is.
    """
    if not walks or (lenses and rig):
        raise UsageError("give at least one WALK, and either --lenses or --rig")
    if height_m is not None and not _HEIGHTS_M[0] <= height_m <= _HEIGHTS_M[1]:
        raise UsageError("the height is in metres, from {} to {}".format(*_HEIGHTS_M))
    path, options = new_file(out, overwrite=overwrite), options or ReadOptions()
    known = read_rig(rig) if rig else lenses_alone(lenses)
    if rig and not all(camera.has_pose for camera in known):
        raise InputError(rig, "this file holds lenses without poses", "give it as --lenses")
    if rig or cameras_in(walks[0]):
        results = _rig(walks, known, "poses" if rig else "lenses" if lenses else "nothing", height_m, options)
    else:
        lens = pick_camera(known, None, lenses) if lenses else None
        results = [_one_camera(walks, lens, lens.name if lens else path.stem, height_m, options)]
    if not results[0].camera.to_scale:
        assumed = f"the scale assumes a walker of {USUAL_STATURE_M} m, so stature will be neither measured nor compared"
        warn("calibration", path, f"{assumed}; --height sets it")
    write_rig(path, [result.camera for result in results])
    return results


def _one_camera(
    walks: Sequence[Location], lens: Camera | None, name: str, height_m: float | None, options: ReadOptions
) -> SelfCalibrated:
    """With a height, the passes are all that person's; without, they may be anyone's."""
    read = read_passes if height_m is None else read_one_person
    passes = [one for walk in walks for one in read(walk, options) if isinstance(one, Walk)]
    if other := next((one for one in passes if one.frame_size != passes[0].frame_size), None):
        raise InputError(other.origin.name, f"its pictures differ in size from those of {walks[0]}", _ALIKE)
    if lens:
        with open_footage(walks[0], options) as footage:
            lens = footage.fit(lens)
    found = measured_camera(passes, lens, height_m)
    camera = replace(found.camera, name=name)
    return SelfCalibrated(camera, found.focal_std, found.tilt_std_deg, height_std=found.height_std)


def _rig(
    walks: Sequence[Location], given: Rig, known: Known, height_m: float | None, options: ReadOptions
) -> list[SelfCalibrated]:
    names = [camera.name for camera in given] or cameras_in(walks[0])
    if not _FEWEST_CAMERAS <= len(names) <= MOST_CAMERAS:
        cause = f"a walker calibrates a rig of {_FEWEST_CAMERAS} to {MOST_CAMERAS} cameras, not {len(names)}"
        raise InputError(walks[0], cause, "give a folder with a video for each, or use `calibrate points` or `board`")
    cameras, first = read_joints(walks[0], names, given, options)
    recordings = [first]
    for walk in walks[1:]:
        own, recording = read_joints(walk, names, given, options)
        if [camera.size for camera in own] != [camera.size for camera in cameras]:
            raise InputError(walk, f"its pictures differ in size from those of {first.name}", _ALIKE)
        recordings.append(recording)
    found = rig_from_walker(cameras, recordings, known, height_m)
    fit, offsets_s = found.fit, found.fit.offsets_s - found.fit.offsets_s[:, :1]
    return [
        SelfCalibrated(
            camera,
            float(fit.focal_stds[index]),
            found.tilt_std_deg,
            float(fit.turn_stds_deg[index]),
            float(fit.errors_px[index]),
            tuple(offsets_s[:, index].tolist()),
        )
        for index, camera in enumerate(found.rig)
    ]
