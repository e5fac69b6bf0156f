"""The person segmenter on real footage. The boxes of real-clips/people.json are model-labelled, by DETR."""

import json
import os

import cv2
import numpy as np
import pytest

import gaitprint
from gaitprint.core.parallel import parallel_map
from gaitprint.core.runs import draw_runs
from gaitprint.formats.footage import open_footage
from gaitprint.intake.walks import read_walks, walks_in
from tests.segmentation.planted import Clip

LEAST_HEIGHT_PX = 60
# How many people over that height take two steps in each clip. One leaves cctv-wide and comes back.
WALKERS = {"group-front-1": 4, "group-front-2": 4, "group-side": 4, "cctv-wide": 5, "cctv-tree": 0}
SHIRTS = {"navy": (45, 50, 75), "grey": (115, 110, 112), "white": (220, 220, 230), "yellow": (215, 205, 145)}


@pytest.fixture(scope="module", autouse=True)
def _with_model(model_file):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GAITPRINT_MODELS", os.fspath(model_file.parent))
        yield


@pytest.fixture(scope="module")
def clips(data, _with_model):
    paths = sorted(data.glob("real-clips/*.mp4"))
    return dict(zip(paths, parallel_map(read_walks, paths, ""), strict=True))


def box_at(walk, time_s):
    nearest = np.abs(walk.times - time_s).argmin()
    return walk.silhouettes.boxes[nearest] if abs(walk.times[nearest] - time_s) < 0.05 else None


def agree(box, other):
    common = np.clip(np.minimum(box[2:], other[2:]) - np.maximum(box[:2], other[:2]), 0, None).prod()
    return common > 0.35 * (np.prod(box[2:] - box[:2]) + np.prod(other[2:] - other[:2]) - common)


def test_every_walker_gets_a_pass_and_nothing_else_does(data, clips):
    labels, covered, total = json.loads((data / "real-clips/people.json").read_text()), 0, 0
    for path, walks in clips.items():
        with open_footage(path) as footage:
            times = [frame.time for frame in footage.frames()]
        people = {times[int(frame)]: np.array(boxes).reshape(-1, 4) for frame, boxes in labels[path.name].items()}
        for walk in walks:
            own = {time: box for time in people if (box := box_at(walk, time)) is not None}
            on_someone = [any(agree(box, other) for other in people[time]) for time, box in own.items()]
            assert np.mean(on_someone or [True]) >= 0.6, f"{path.name}: track {walk.origin.track} is no person"
        for time, boxes in people.items():
            ours = [box for walk in walks if (box := box_at(walk, time)) is not None]
            tall = boxes[boxes[:, 3] - boxes[:, 1] > LEAST_HEIGHT_PX]
            covered, total = covered + sum(any(agree(one, box) for one in ours) for box in tall), total + len(tall)
        heights = [np.median(np.diff(walk.silhouettes.boxes[:, 1::2])) for walk in walks]
        tall_passes = sum(height > LEAST_HEIGHT_PX for height in heights)
        print(f"\n{path.name}: {len(walks)} passes, {tall_passes} of people over {LEAST_HEIGHT_PX} px", end="")
        assert WALKERS.get(path.stem, 1) <= tall_passes <= WALKERS.get(path.stem, 1) * 5 // 4
    print(f"\nlabelled boxes over {LEAST_HEIGHT_PX} px that lie in a pass: {covered} of {total}")
    assert covered >= 0.8 * total


def shirt(path, walk):
    """By its colour, which gaitprint never uses to name anyone."""
    index = len(walk) // 2
    with open_footage(path) as footage:
        picture = next(frame for frame in footage.frames() if frame.time == walk.times[index]).rgb()
    left, top, right, bottom = walk.silhouettes.boxes[index]
    chest = picture[top + (bottom - top) // 4 : top + (bottom - top) * 2 // 5, (left + right) // 2]
    return min(SHIRTS, key=lambda name: np.linalg.norm(np.median(chest, axis=0) - SHIRTS[name]))


def test_four_men_who_walk_towards_a_hand_held_camera_are_named_as_they_walk_away(data, clips, tmp_path):
    towards, away = (data / f"real-clips/group-front-{number}.mp4" for number in (1, 2))
    for walk in clips[towards]:
        gaitprint.enroll(
            tmp_path / "gallery", shirt(towards, walk), walk, options=gaitprint.ReadOptions(track=walk.origin.track)
        )
    results = gaitprint.identify(tmp_path / "gallery", clips[away])
    named = [(shirt(away, result.passes[0]), result.candidates[0].name) for result in results]
    print(f"\ngroup-front-2, true and first candidate: {named}")
    assert {true for true, first in named if true == first} == set(SHIRTS)


@pytest.mark.parametrize("clip", ["handheld-side", "hall-a"])
def test_a_real_man_who_crosses_his_own_mirror_image_is_never_swapped_with_it(data, clips, clip):
    (walk,) = clips[path := data / f"real-clips/{clip}.mp4"]
    with open_footage(path) as footage:
        frames = {frame.time: frame.rgb() for frame in footage.frames()}
    pictures = []
    for index, time in enumerate(walk.times.tolist()):
        mask = draw_runs(walk.silhouettes.frame(index), walk.frame_size)
        pictures.append(cv2.copyTo(cv2.flip(frames[time], 1), cv2.flip(mask, 1), frames[time]))
    walks = walks_in(Clip(pictures, (len(walk) - 1) / np.ptp(walk.times)))
    steps = [np.diff(one.silhouettes.boxes[:: len(one) // 4, ::2].mean(axis=1)) for one in walks]
    assert len(walks) >= 2 and all((one > 0).all() or (one < 0).all() for one in steps)


def test_no_kth_video_is_refused(data):
    evaluation = gaitprint.evaluate(data / "kth/walks.csv", evidence=True)
    rank1 = {result.condition: result.rank1.value for result in evaluation.results}
    print("\nKTH with the person model:", ", ".join(f"{name} {rate:.1%}" for name, rate in rank1.items()))
    for name, found in ((result.condition, result.evidence) for result in evaluation.results):
        over_10 = f"over 10: {found.true_claims_over_10:.0%} of true claims, {found.false_claims_over_10:.1%} of false"
        print(f"{name}: {over_10}; Cllr {found.cllr:.3f}, at least {found.min_cllr:.3f}")
        assert found.cllr < 1 and found.false_claims_over_10 <= 0.01
    assert not evaluation.failures
    assert rank1["indoors"] >= 0.8 and rank1["other-clothes"] >= 0.7
