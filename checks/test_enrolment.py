"""Copies of real footage, and the doubts of `enroll`. GAITPRINT_ALL_PEOPLE=1 gives the figures of docs/gallery.md."""

import os
from collections import Counter, defaultdict
from contextlib import suppress
from itertools import combinations

import av
import cv2
import numpy as np
import pytest

from gaitprint import DoubtfulEnrolmentError, InputError, ReadOptions, check_gallery, enroll, move_walk
from gaitprint.gallery.store import open_gallery
from gaitprint.intake.sources import read_passes
from gaitprint.recognition.copies import copies_among
from gaitprint.recognition.enrolment import doubt_of_one_walker, enrolled_original
from tests.recognition.test_copies import CHANGES, is_copy

ALL = "GAITPRINT_ALL_PEOPLE" in os.environ


def resized(frames, width, height):
    return np.array([cv2.resize(frame, (width, height), interpolation=cv2.INTER_AREA) for frame in frames])


def sped_up(frames, factor):
    return frames[np.arange(0, len(frames) - 1, factor).round().astype(int)]


# Each gives the frames, their rate and H.264's quality factor.
VIDEO_CHANGES = {
    "mirrored": lambda frames: (frames[:, :, ::-1], 25, 23),
    "sped up by a fifth": lambda frames: (sped_up(frames, 1.2), 25, 23),
    "cropped": lambda frames: (frames[:, 2:118, 24:150], 25, 23),
    "a third of the frames": lambda frames: (frames[::3], 8, 23),
    "padded": lambda frames: (np.pad(frames, ((0, 0), (10, 30), (40, 8))), 25, 23),
    "two thirds of the size": lambda frames: (resized(frames, 106, 80), 25, 23),
    "trimmed, at CRF 30": lambda frames: (frames[37:-60], 25, 30),
    "all at once, at CRF 28": lambda frames: (resized(sped_up(frames[20:, 2:118, 150:14:-1], 1.3), 204, 174), 25, 28),
}


def passes_in(path, **options):
    with suppress(InputError):
        return read_passes(path, ReadOptions(**options))
    return []


def encoded(path, frames, fps, crf):
    with av.open(path, "w") as file:
        stream = file.add_stream("libx264", fps, options={"crf": str(crf), "preset": "veryfast", "threads": "1"})
        stream.height, stream.width = frames[0].shape
        for frame in frames:
            file.mux(stream.encode(av.VideoFrame.from_ndarray(np.ascontiguousarray(frame), "gray")))
        file.mux(stream.encode())
    return path


@pytest.fixture(scope="module", params=["KTH", "CASIA-A", "CASIA-C"])
def recordings(request, data, unpacked):
    """The set's name, and for each person the passes of each of their recordings."""
    if request.param == "KTH":
        people = {n: sorted(data.glob(f"kth/person{n:02}_*.mp4")) for n in range(1, 13 if ALL else 3)}
    else:
        top = unpacked(request.param.lower(), f"GaitDataset{request.param[-1]}-silh")
        people = {one.name: sorted(one.iterdir()) for one in sorted(top.iterdir())[: None if ALL else 4]}
    read = {person: [passes_in(path, fps=25) for path in paths] for person, paths in people.items()}
    # Two of CASIA-C's folders hold the same files.
    unique = {str(person): {one[0].origin.sha256: one for one in own if one} for person, own in read.items()}
    return request.param, {person: list(own.values()) for person, own in unique.items()}


def test_other_walks_of_a_person_are_no_copies(recordings):
    name, people = recordings
    pairs = [pair for own in people.values() for pair in combinations([w for passes in own for w in passes], 2)]
    taken = sum(is_copy(*pair) for pair in pairs)
    print(f"\n{name}: {taken} of {len(pairs)} pairs of one person's passes are taken for copies")
    assert taken == 0


def test_copies_are_found(recordings, tmp_path):
    name, people = recordings
    originals, found = [passes for own in people.values() for passes in own], defaultdict(list)
    if name == "KTH":
        # The limits were set on the other half of the videos.
        for passes in originals[1 :: 2 if ALL else 6]:
            with av.open(passes[0].origin.name) as file:
                frames = np.array([frame.to_ndarray(format="gray") for frame in file.decode(video=0)])
            for change in list(VIDEO_CHANGES)[: None if ALL else 3]:
                if copy := passes_in(encoded(tmp_path / "copy.mp4", *VIDEO_CHANGES[change](frames))):
                    found[change].append(any(copies_among(copy, passes)))
                    found[f"{change}, one pass alone"] += [any(copies_among([walk], passes)) for walk in copy]
    else:
        for walk, *_ in originals[1::4]:
            for change in CHANGES.keys() - {"trimmed"}:
                found[change].append(is_copy(CHANGES[change](walk), walk))
    print(f"\n{name}:", "; ".join(f"{change} {sum(hits)} of {len(hits)}" for change, hits in found.items()))
    assert np.mean([hit for change, hits in found.items() if "alone" not in change for hit in hits]) >= 0.85


def test_few_right_enrolments_are_stopped(recordings, tmp_path):
    """Everyone's recordings are enrolled in a random order, and each is first tried under another enrolled name."""
    (name, people), random, outcomes = recordings, np.random.default_rng(7), defaultdict(list)
    labelled = [(person, passes) for person, own in people.items() for passes in own]
    for gallery in (tmp_path / str(n) for n in range(-(-200 // len(labelled)) if ALL else 1)):
        enrolled = Counter()
        for person, passes in map(labelled.__getitem__, random.permutation(len(labelled))):
            if others := sorted(enrolled.keys() - {person}):
                kind = "another enrolled person's walks" if person in enrolled else "strangers' walks"
                with open_gallery(gallery) as store:
                    outcomes[kind].append(stopped(enrolled_original, store, str(random.choice(others)), passes))
            outcomes["right enrolments"].append(stopped(enroll, gallery, person, passes))
            enrolled[person] += 1
    print(f"\n{name}, stopped:", "; ".join(f"{sum(stops)} of {len(stops)} {kind}" for kind, stops in outcomes.items()))
    assert np.mean(outcomes["right enrolments"]) < 0.01
    assert name != "CASIA-C" or np.mean(outcomes["another enrolled person's walks"]) > 0.7


def test_two_people_in_one_recording_are_told_from_one(recordings):
    """A recording is made up of two passes that were filmed in one scene and, if of one person, in the same clothes."""
    (name, people), random, scenes = recordings, np.random.default_rng(7), defaultdict(list)
    for person, own in people.items():
        for walk in (walk for passes in own for walk in passes):
            scenes[walk.origin.name.removesuffix(".mp4")[-2 if name == "KTH" else -4 :][:2]].append((person, walk))
    pairs = [pair for scene in scenes.values() for pair in combinations(scene, 2)]
    rates = {}
    for same in (True, False):
        chosen = [(one, other) for (a, one), (b, other) in pairs if (a == b) == same]
        sample = [chosen[index] for index in random.permutation(len(chosen))[: 200 if ALL else 20]]
        stops = [doubt_of_one_walker([one, other]) is not None for one, other in sample]
        print(f"\n{name}: {sum(stops)} of {len(stops)} recordings of {'one person' if same else 'two people'} stopped")
        rates[same] = np.mean(stops)
    assert rates[True] < 0.01
    assert name != "CASIA-C" or rates[False] > (0.8 if ALL else 0.6)


def stopped(function, *arguments):
    try:
        function(*arguments)
    except DoubtfulEnrolmentError:
        return True
    return False


def test_the_gallery_check_finds_planted_misfilings(recordings, tmp_path):
    """A tenth of the recordings are moved to another enrolled person, in each of several draws."""
    (name, people), random, counts = recordings, np.random.default_rng(11), Counter()
    labelled = [(person, passes) for person, own in people.items() for passes in own]
    with open_gallery(gallery := tmp_path / "gallery", create=True) as store:
        for person, passes in labelled:
            store.add(person, passes, ReadOptions())
    clean = check_gallery(gallery)
    print(f"\n{name}, {len(labelled)} right recordings of {len(people)} people:", Counter(one.kind for one in clean))
    for _ in range(3 if ALL else 1):
        moved = {int(at) + 1: labelled[at][0] for at in random.permutation(len(labelled))[: len(labelled) // 10 or 1]}
        for walk_id, person in moved.items():
            move_walk(gallery, walk_id, str(random.choice(sorted(people.keys() - {person}))))
        found = {one.walk_id: one.other_name for one in check_gallery(gallery) if one.walk_id}
        counts.update(
            planted=len(moved), found=len(found.keys() & moved), owner_named=len(found.items() & moved.items())
        )
        counts.update(right=len(labelled) - len(moved), false_alarms=len(found.keys() - moved))
        for walk_id, person in moved.items():
            move_walk(gallery, walk_id, person)
    print(dict(counts))
    assert name != "CASIA-C" or (
        counts["found"] >= 0.6 * counts["planted"] and counts["false_alarms"] < 0.05 * counts["right"]
    )
