"""The camera cohort: other people who were filmed by a clip's camera. They need no names, and are not stored."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np

from gaitprint.core.errors import InputError
from gaitprint.core.notices import warn
from gaitprint.core.parallel import try_each
from gaitprint.core.reading import ReadOptions
from gaitprint.core.walk import AnyWalk, Corrections, Walk, overlap_in_time
from gaitprint.formats.manifest import read_manifest
from gaitprint.intake.sources import Source, read_passes
from gaitprint.recognition.passes import PassSignatures, extract_signatures, memory_passes, walks_of
from gaitprint.recognition.signatures import SignatureExtractor

# The boxes of one pass that was read twice differ by less than this, and those of two people by more.
_SAME_BOX_HEIGHTS = 0.1

_Footage = tuple[str, Source, ReadOptions]


def read_cohort(sources: Sequence[Source], options: ReadOptions, extractor: SignatureExtractor) -> list[PassSignatures]:
    """Each person's passes, read as the clip is but whole.

    A WALK is one person, and so are the rows of a walks.csv that share a subject. Where people walk at the same time,
    each pass is a person. An unusable walk is left out with a warning, unless all are: then its error is raised.
    """
    options = replace(options, start_s=None, end_s=None, track=None, corrections=Corrections())
    footage = [one for number, source in enumerate(sources) for one in _footage(str(number), source, options)]
    people, errors = dict[str, PassSignatures](), list[InputError]()
    for found in try_each(partial(_people_in, extractor), footage, "Reading the cohort"):
        if isinstance(found, InputError):
            errors.append(found)
            continue
        for person, passes in found.items():
            people.setdefault(person, {}).update(passes)
    if errors and not people:
        raise errors[0]
    for error in errors:
        warn("cohort", error.source, f"this is left out of the cohort: {error.cause}")
    return _distinct(list(people.values()))


def without_walker(cohort: Sequence[PassSignatures], probes: PassSignatures) -> Sequence[PassSignatures]:
    """The clip itself may be among the cohort's footage, for the sake of the others in it."""
    clips = walks_of(probes)
    kept = [passes for passes in cohort if not any(_same(one, clip) for one in walks_of(passes) for clip in clips)]
    return cohort if len(kept) == len(cohort) else kept


def _footage(label: str, source: Source, options: ReadOptions) -> Iterator[_Footage]:
    if isinstance(source, str | os.PathLike) and Path(source).suffix.lower() == ".csv":
        for row in read_manifest(source, named=False):
            yield f"{label} {row.subject}", row.path, row.read_options(options)
    else:
        yield label, source, options


def _people_in(extractor: SignatureExtractor, footage: _Footage) -> dict[str, PassSignatures]:
    label, source, options = footage
    passes = extract_signatures(memory_passes(read_passes(source, options), probes=True), extractor)
    walks = walks_of(passes)
    if not any(_at_once(*pair) for pair in combinations(walks, 2)):
        return {label: passes}
    return {
        f"{label} {w.origin.name} {w.origin.track}": {one: passes[one]} for one, w in zip(passes, walks, strict=True)
    }


def _distinct(people: list[PassSignatures]) -> list[PassSignatures]:
    """Footage that is given twice makes no second person."""
    kept: list[PassSignatures] = []
    for passes in people:
        if without_walker(kept, passes) is kept:
            kept.append(passes)
    return kept


def _at_once(one: AnyWalk, other: AnyWalk) -> bool:
    same_file = one.origin.name == other.origin.name
    return same_file and overlap_in_time(one, other)


def _same(one: AnyWalk, other: AnyWalk) -> bool:
    """Whether they are one pass of one file, however that was trimmed."""
    if one is other or not one.origin.sha256 or one.origin.sha256 != other.origin.sha256:
        return one is other
    _, own, theirs = np.intersect1d(one.times, other.times, return_indices=True)
    if not (len(own) and isinstance(one, Walk) and isinstance(other, Walk)):
        return bool(len(own))
    boxes, others = one.silhouettes.boxes[own], other.silhouettes.boxes[theirs]
    return bool(np.median(np.abs(boxes - others).max(axis=1) / (boxes[:, 3] - boxes[:, 1])) < _SAME_BOX_HEIGHTS)
