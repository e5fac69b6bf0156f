"""From one camera's footage to the walks in it."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from gaitprint.core.errors import InputError
from gaitprint.core.footage import Footage
from gaitprint.core.notices import warn
from gaitprint.core.reading import ReadOptions
from gaitprint.core.runs import Silhouettes
from gaitprint.core.tracks import Detection
from gaitprint.core.walk import Origin, Walk
from gaitprint.formats.footage import open_footage
from gaitprint.formats.models import HOW_TO_GET, find_model
from gaitprint.intake.reading import Reading, refusal_of, same_walker
from gaitprint.segmentation.choice import prepared, segmenters_for
from gaitprint.segmentation.given_masks import GivenMasks
from gaitprint.segmentation.person.between import filled_in
from gaitprint.segmentation.person.segmenter import PersonModel


def read_walks(source: str | os.PathLike[str], options: ReadOptions | None = None) -> list[Walk]:
    """Every usable pass of a person through a video, or a folder or archive of frames; never none.

    Raises
    ------
    InputError
        The footage can't be read or shows no usable walk; the error says what it shows instead.
    """
    with open_footage(source, options) as footage:
        return walks_in(footage, options)


def walks_in(footage: Footage, options: ReadOptions | None = None) -> list[Walk]:
    """`read_walks` for footage that is open already or in memory. Tracks count from 1 in order of appearance."""
    options = options or ReadOptions()
    found = sorted(_walks(footage, options, live=False), key=lambda walk: (walk.times[0], walk.silhouettes.boxes[0, 0]))
    sha256 = footage.sha256()
    walks = [replace(walk, origin=Origin(footage.name, sha256, track)) for track, walk in enumerate(found, 1)]
    if options.track is None:
        return walks
    if not 1 <= options.track <= len(walks):
        cause = f"there is no track {options.track}, as it has {len(walks)}"
        raise InputError(footage.name, cause, f"see the tracks with {_segment_command(walks, options)}")
    if _numbered_unlike_segment(walks, options):
        _check_numbering(walks, footage, options, options.track)
    return [walks[options.track - 1]]


def stream_walks(footage: Footage, options: ReadOptions) -> Iterator[Walk]:
    """Each walk as soon as its walker has gone, numbered in that order and with no hash, as a stream has no end yet.

    Raises
    ------
    InputError
        At the end, if there was no walk.
    """
    for track, walk in enumerate(_walks(footage, options, live=True), 1):
        yield replace(walk, origin=Origin(footage.name, track=track))


def in_every_frame(footage: Footage, walks: Sequence[Walk]) -> list[Walk]:
    """The same passes, with masks for the frames that the person segmenter skips to save time."""
    sparse = [walk for walk in walks if walk.segmenter == PersonModel().name]
    filled = dict(zip(sparse, filled_in(footage, [_detections(walk) for walk in sparse]), strict=True))
    return [_of_detections(walk, filled[walk]) if walk in filled else walk for walk in walks]


def _detections(walk: Walk) -> list[Detection]:
    keypoints = [None] * len(walk) if walk.keypoints is None else walk.keypoints
    frames = enumerate(zip(walk.times.tolist(), keypoints, strict=True))
    return [Detection(time, walk.silhouettes.frame(index), walk.frame_size, points) for index, (time, points) in frames]


def _of_detections(walk: Walk, detections: Sequence[Detection]) -> Walk:
    times, runs, _, keypoints = zip(*detections, strict=True)
    return replace(walk, silhouettes=Silhouettes.from_runs(runs), times=np.array(times), keypoints=np.array(keypoints))


def _walks(footage: Footage, options: ReadOptions, *, live: bool) -> Iterator[Walk]:
    """Where the first segmenter may have missed people and there is a second, that adds those whom it alone finds."""
    footage, segmenters = prepared(footage, options)
    readings: list[Reading] = []
    for segmenter in segmenters[: 1 if footage.live else None]:
        earlier = [place for reading in readings for place in reading.places]
        reading = Reading(footage, segmenter, options, earlier)
        yield from reading.walks() if live else reading.all_walks()
        readings.append(reading)
        if reading.places and not reading.missed_people:
            break
    if not any(reading.places for reading in readings):
        raise refusal_of(readings)
    _warn_of_mixing(readings, options)
    if len(readings) == 1 and (panned := readings[0].panned):
        warn("pass-left-out", footage.name, f"{panned} pass(es) are left out, as the camera pans or zooms during them")


def _warn_of_mixing(readings: Sequence[Reading], options: ReadOptions) -> None:
    """Masks that were given as such may have been made in any way."""
    enrolled, unknown = options.enrolled_with, ("", GivenMasks.NAME)
    for reading in readings if enrolled not in unknown else ():
        if reading.places and (used := reading.segmenter.name) not in (enrolled, *unknown):
            lacking = f"; {HOW_TO_GET}" if enrolled == PersonModel().name and not find_model() else ""
            text = f"masks are made by the segmenter {used}, and the gallery's by {enrolled}, so they match less well"
            warn("conditions", reading.footage.name, text + lacking)


def _numbered_unlike_segment(walks: Sequence[Walk], options: ReadOptions) -> bool:
    first, plain = (segmenters_for(one)[0].name for one in (options, replace(options, enrolled_with="")))
    return first != plain and any(walk.segmenter == first for walk in walks)


def _segment_command(walks: Sequence[Walk], options: ReadOptions) -> str:
    unlike = _numbered_unlike_segment(walks, options)
    return f"`gaitprint segment{f' --segmenter {options.enrolled_with}' if unlike else ''}`"


def _check_numbering(walks: Sequence[Walk], footage: Footage, options: ReadOptions, track: int) -> None:
    """The number may come from `segment`, which knows no gallery, and so have been another walker's."""
    shown = walks_in(footage, replace(options, enrolled_with="", track=None))
    if track <= len(shown) and not same_walker(shown[track - 1], walks[track - 1]):
        cause = f"track {track} is not the same pass for the gallery's segmenter as for that of `gaitprint segment`"
        remedy = f"see the tracks with {_segment_command(walks, options)}, and give that --segmenter here too"
        raise InputError(footage.name, cause, remedy)
