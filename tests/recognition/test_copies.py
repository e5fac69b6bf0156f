from dataclasses import replace
from itertools import combinations

import cv2
import numpy as np
import pytest

from gaitprint.core.runs import Silhouettes
from gaitprint.core.walk import Origin, Walk
from gaitprint.features.normalisation import normalise
from gaitprint.recognition.copies import copies_among
from gaitprint.recognition.frame_pairs import _best_chain, pair_frames
from gaitprint.simulation import perform, side_walk, silhouettes
from tests.matching.simulated import RIG, STRAIGHT, hull_walk


def is_copy(probe, known):
    return any(copies_among([probe], [known]))


def redrawn(walk, change):
    masks = [change(255 * walk.silhouettes.mask(frame, walk.frame_size)) > 127 for frame in range(len(walk))]
    return replace(walk, silhouettes=Silhouettes.from_masks(masks), frame_size=masks[0].shape[::-1])


def resized(mask, across, down):
    return cv2.resize(mask, None, fx=across, fy=down, interpolation=cv2.INTER_AREA)


def on_a_new_clock(walk):
    return replace(walk, times=np.arange(len(walk), dtype=float), timed=False)


def tight(walk):
    return replace(walk, silhouettes=Silhouettes.from_masks(normalise(walk.silhouettes) > 0.5), frame_size=(64, 64))


CHANGES = {
    "another rate": lambda walk: replace(walk, times=walk.times * 1.2),
    "sped up": lambda walk: on_a_new_clock(walk.take(np.arange(0, len(walk) - 1, 1.3).astype(int))),
    "frames dropped": lambda walk: on_a_new_clock(walk.take(np.random.default_rng(0).random(len(walk)) > 0.3)),
    "trimmed": lambda walk: walk.take(slice(40, 70)),
    "mirrored": lambda walk: redrawn(walk, np.fliplr),
    "padded": lambda walk: redrawn(walk, lambda mask: np.pad(mask, ((2, 31), (45, 0)))),
    "squeezed": lambda walk: redrawn(walk, lambda mask: resized(mask, 0.75, 1)),
    "tight crops": tight,
    "all": lambda walk: redrawn(walk.take(slice(9, 90, 2)), lambda mask: resized(mask[7:, :4:-1], 0.7, 0.7)),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_copy_is_found_whichever_was_enrolled(change):
    for person in range(3):
        walk = side_walk(person)
        copy = CHANGES[change](walk)
        assert is_copy(copy, walk)
        assert is_copy(walk, copy)


@pytest.mark.parametrize("change", [lambda walk: walk, tight])
def test_other_walks_of_one_person_are_no_copies(change):
    walks = [change(side_walk(0, take, leftwards=take > 4)) for take in range(7)]
    assert not any(is_copy(*pair) for pair in combinations(walks, 2))


def test_the_planted_frames_and_placement_are_recovered():
    walk, chosen = side_walk(1), np.arange(10, 80, 2)
    pairs = pair_frames(redrawn(walk.take(chosen), lambda mask: resized(mask[:, :9:-1], 0.5, 0.5)), walk)
    assert np.sum(pairs.in_longer == chosen[pairs.in_shorter]) > 0.9 * len(chosen)
    assert pairs.best_column_map == pytest.approx((-2, walk.frame_size[0]), abs=0.3)


def test_an_excerpt_is_found_in_a_long_pass():
    takes = [tight(side_walk(2, take)) for take in range(12)]
    frames = [walk.silhouettes.frame(index) for walk in takes for index in range(len(walk))]
    long = Walk(Silhouettes.from_runs(frames), np.arange(len(frames)) / 25, True, (64, 64), Origin("treadmill"))
    assert len(long) > 1024
    assert is_copy(takes[-2], long)
    assert not is_copy(tight(side_walk(2, 12)), long)


def test_a_clip_is_a_copy_of_the_3d_walk_that_was_carved_from_it():
    def clip(take):
        performance = perform(0, take, route=STRAIGHT)
        times = performance.frame_times(20)
        return Walk(silhouettes(performance, RIG[1], times), times, True, RIG[1].size, Origin("clip"))

    carved = hull_walk(0)
    assert [is_copy(clip(take), carved) for take in (0, 1)] == [True, False]
    assert [is_copy(hull_walk(0, take).take(slice(5, None)), carved) for take in (0, 1)] == [True, False]


def test_each_copied_pass_is_named_with_its_original():
    first, second, new = (side_walk(3, take) for take in range(3))
    copy = CHANGES["mirrored"](second)
    assert list(copies_among([new, copy], [first, second])) == [(copy, second)]


def test_a_still_or_tiny_pass_is_no_copy():
    walk = side_walk(0)
    still = replace(walk, silhouettes=walk.silhouettes.take([0] * len(walk)))
    assert not is_copy(still, walk)
    assert not is_copy(walk.take(slice(3)), walk)


def test_the_chain_is_the_best_of_all_chains():
    random = np.random.default_rng(0)
    for _ in range(20):
        gains = random.normal(size=(4, 5)).astype(np.float32)
        chains = (
            (list(rows), list(columns))
            for length in range(5)
            for rows in combinations(range(4), length)
            for columns in combinations(range(5), length)
        )
        assert gains[_best_chain(gains)].sum() == pytest.approx(max(gains[chain].sum() for chain in chains))
