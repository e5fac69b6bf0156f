"""What `bands` learns from a sample of a gallery, and the vectors that this makes of any walk."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

import numpy as np

from gaitprint.core.arrays import Arrays, Floats, Integers
from gaitprint.matching.bands.signature import pictures_of
from gaitprint.matching.bands.space import BandSpace
from gaitprint.matching.bands.variation import features, made_up_changes, seen_changes
from gaitprint.matching.matcher import Signature
from gaitprint.matching.similarity import as_stored
from gaitprint.motion.network import REGIONS

# Learning takes time as the cube of the walks. One person's many walks must not crowd out the other people.
_SAMPLE_WALKS, _SAMPLE_WALKS_EACH = 256, 8
# Each of these gives seven made-up changes, and only the main directions of them all are kept.
_CHANGED_WALKS = 12


def training_walks(people: Sequence[str]) -> list[int]:
    """The places of the walks of those who are learnt from: everyone, or in a large gallery some.

    They are drawn by a hash of their names, so enrolling or forgetting someone seldom changes who they are.
    """
    counts, chosen, room = Counter(people), set(), _SAMPLE_WALKS
    for person in sorted(counts, key=lambda name: (zlib.crc32(name.encode(errors="replace")), name)):
        chosen.add(person)
        if (room := room - min(counts[person], _walks_each(len(counts)))) <= 0:
            break
    return [place for place, person in enumerate(people) if person in chosen]


def learn(signatures: Sequence[Signature], people: Sequence[str], without: Collection[str]) -> Arrays:
    """From the `training_walks`. The result's `sample` has the places of those among them that were used."""
    places, owners = _sample(signatures, people)
    sample = _features(pictures_of([signatures[place] for place in places]), without)
    changes = [sample[:0]]
    if "made-up" not in without:
        changes.append(made_up_changes(sample[:: -(-len(sample) // _CHANGED_WALKS)]))
    if "seen" not in without:
        changes.append(seen_changes(sample, owners))
    model: Arrays = {"sample": np.array(places), "others_share": np.array(1 - 1 / (owners.max() + 1), np.float32)}
    for number, band in enumerate(zip(_bands(sample, without), _bands(np.concatenate(changes), without), strict=True)):
        model |= {f"{name} {number}": array for name, array in BandSpace.learnt(*band)._asdict().items()}
    return model


def gallery_vectors(model: Arrays, signatures: Sequence[Signature], without: Collection[str]) -> Arrays:
    bands = _in_spaces(model, pictures_of(signatures), without)
    return {f"band {number}": as_stored(space.gallery_vectors(band)) for number, (space, band) in enumerate(bands)}


def probe_vectors(model: Arrays, pictures: Floats, without: Collection[str]) -> list[Floats]:
    return [space.probe_vectors(band) for space, band in _in_spaces(model, pictures, without)]


def _in_spaces(model: Arrays, pictures: Floats, without: Collection[str]) -> list[tuple[BandSpace, Floats]]:
    bands = enumerate(_bands(_features(pictures, without), without))
    return [(BandSpace(*(model[f"{name} {number}"] for name in BandSpace._fields)), band) for number, band in bands]


def _features(pictures: Floats, without: Collection[str]) -> Floats:
    return features(pictures, motion="motion" not in without)


def _bands(walks: Floats, without: Collection[str]) -> list[Floats]:
    parts = np.split(walks, 1 if "bands" in without else len(REGIONS), axis=2)
    return [part.reshape(len(part), np.prod(part.shape[1:])) for part in parts]


def _walks_each(people: int) -> int:
    return max(_SAMPLE_WALKS_EACH, _SAMPLE_WALKS // people)


def _sample(signatures: Sequence[Signature], people: Sequence[str]) -> tuple[list[int], Integers]:
    """Some walks of each person, whatever the gallery's order, and their people numbered from 0."""
    walks_of = defaultdict(list)
    for index, person in enumerate(people):
        walks_of[person].append(index)
    each = _walks_each(len(walks_of))
    # People were chosen by their passes, and a pass with turns has many stretches.
    while each > 1 and sum(min(len(walks), each) for walks in walks_of.values()) > 2 * _SAMPLE_WALKS:
        each //= 2
    groups = [
        sorted(walks_of[person], key=lambda index: signatures[index]["step"].tobytes())[:each]
        for person in sorted(walks_of)
    ]
    return [index for group in groups for index in group], np.repeat(range(len(groups)), [*map(len, groups)])
