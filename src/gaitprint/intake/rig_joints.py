"""One person's joints in each camera of a rig that is still to be calibrated."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from gaitprint.core.camera import Camera, Rig
from gaitprint.core.errors import InputError
from gaitprint.core.keypoints import has_body
from gaitprint.core.parallel import parallel_map
from gaitprint.core.reading import ReadOptions
from gaitprint.core.tracks import Detection, Track, UnreadError, extent_heights, moves_during, without_bystanders
from gaitprint.formats.archives import is_archive, unpacked
from gaitprint.formats.footage import open_footage
from gaitprint.geometry.calibration.walker.joints import Joints
from gaitprint.geometry.calibration.walker.priors import usual_lens
from gaitprint.geometry.calibration.walker.rig import WHAT_TO_FILM, RigRecording
from gaitprint.intake.rig_footage import camera_entries, camera_names
from gaitprint.segmentation.choice import prepared
from gaitprint.segmentation.given_masks import GivenMasks

_FEWEST_FRAMES = 12


def cameras_in(source: str | os.PathLike[str]) -> list[str]:
    """The names of the cameras that have footage in a rig's WALK; none for one camera's WALK."""
    with _as_folder(source) as folder:
        names = camera_names(folder) if folder.is_dir() else []
    return names if len(names) > 1 else []


def read_joints(
    source: str | os.PathLike[str], names: Sequence[str], known: Rig, options: ReadOptions
) -> tuple[Rig, RigRecording]:
    """The named cameras at their footage's size, with usual lenses unless they are `known`, and what each saw.

    Raises
    ------
    InputError
        A camera's footage is missing, is masks, has no rate, moves, or shows no one.
    """
    name, by_name = os.fspath(source), {camera.name: camera for camera in known}
    options = replace(options, segmenter="person" if options.segmenter == "auto" else options.segmenter)
    with _as_folder(source) as folder:
        entries = camera_entries(folder, names, name) if folder.is_dir() else {}
        if missing := [camera for camera in names if camera not in entries]:
            remedy = "give a folder with a video for each camera, named after it"
            raise InputError(name, f"there is no footage for {', '.join(missing)}", remedy)
        jobs = [(camera, entries[camera], by_name.get(camera)) for camera in names]
        cameras, joints, counts = zip(*parallel_map(partial(_read, options), jobs, f"Reading {name}"), strict=True)
    return cameras, RigRecording(name, joints, all(counts) and bool(np.ptp(counts) <= 1))


@contextmanager
def _as_folder(source: str | os.PathLike[str]) -> Iterator[Path]:
    if not (path := Path(source)).exists():
        raise InputError(source, "there is no such file or folder", "check the path")
    with unpacked(path) if is_archive(path) else nullcontext(path) as folder:
        yield folder


def _read(options: ReadOptions, job: tuple[str, Path, Camera | None]) -> tuple[Camera, Joints, int | None]:
    name, path, known = job
    with open_footage(path, options, whole_frames=True) as footage:
        if not footage.timed:
            raise InputError(path, "these frames have no rate", "give --fps")
        camera = footage.fit(known) if known else usual_lens(name, footage.size)
        footage, (segmenter, *_) = prepared(footage, options)
        if isinstance(segmenter, GivenMasks):
            raise InputError(path, "this is masks, which show no joints", "give the cameras' own pictures")
        tracks: list[Track] = []
        with suppress(UnreadError):
            tracks.extend(segmenter.tracks(footage))
    detections = _walkers_detections(tracks)
    if len(detections) < _FEWEST_FRAMES:
        raise InputError(path, "no one is seen here for as long as a second", WHAT_TO_FILM)
    if any(one.keypoints is None or not has_body(one.keypoints[None]) for one in detections):
        raise InputError(path, f"the segmenter {segmenter.name} finds no joints", "leave out --segmenter")
    if any(moves_during(one.camera_moves, one.detections[0].time, one.detections[-1].time) for one in tracks):
        raise InputError(
            path, "the camera moves", "stand it on something, or pick a steady part with --start and --end"
        )
    return camera, Joints.of(detections), footage.frame_count


def _walkers_detections(tracks: Sequence[Track]) -> list[Detection]:
    """At each time, of whoever goes furthest. A walker who leaves the view comes back as another track."""
    chosen: list[Sequence[Detection]] = []
    for track in sorted(without_bystanders(tracks), key=lambda one: extent_heights(one.masks), reverse=True):
        own = track.detections
        if all(own[-1].time < other[0].time or other[-1].time < own[0].time for other in chosen):
            chosen.append(own)
    return sorted((one for own in chosen for one in own), key=lambda one: one.time)
