from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from gaitprint.core.errors import InputError
from gaitprint.core.runs import Silhouettes
from gaitprint.intake.walks import walks_in
from gaitprint.motion.network import FILE, REGIONS, predict
from gaitprint.motion.registration import RegisteredFrames, register_frames
from gaitprint.motion.stride_pictures import OTHER_FOOT_FIRST, stride_pictures
from gaitprint.motion.walking import check_walking
from gaitprint.simulation import side_walk
from tests.matching.test_bands import redrawn, walk
from tests.segmentation.planted import Clip, moved, walker


def seen(one):
    return predict(register_frames(one))


def test_the_file_is_small():
    assert FILE.stat().st_size < 8e6


def test_stride_pictures_recover_a_planted_harmonic():
    steps, body = np.linspace(0, 6, 90, endpoint=False), np.zeros((80, 64), np.float32)
    body[8:72, 20:44] = 1
    cells = body * (0.5 + 0.3 * np.cos(np.pi * steps) - 0.1 * np.sin(2 * np.pi * steps))[:, None, None]
    registered = RegisteredFrames(steps, cells.astype(np.float32), steps, np.ones(90), 0)
    pictures = stride_pictures(registered)
    assert pictures[:, 32, 24] == pytest.approx([0.5, 0.3, 0, 0, 0.1, 0, 0, 0, 0], abs=0.01)
    later = stride_pictures(replace(registered, steps=steps + 1))
    assert later == pytest.approx(pictures * OTHER_FOOT_FIRST[:, None, None], abs=1e-4)


@pytest.mark.parametrize("heading_deg", [0, 30, 60, 90, 150, 270])
def test_it_sees_the_view(heading_deg):
    turn_deg, _ = seen(walk(3, heading_deg=heading_deg)).view_deg
    assert turn_deg == pytest.approx(np.degrees(np.arcsin(abs(np.sin(np.radians(heading_deg))))), abs=12)


def test_it_sees_a_rucksack_where_it_is():
    plain, loaded = (dict(zip(REGIONS, seen(walk(1, 1, bag=bag)).load, strict=True)) for bag in (False, True))
    assert max(plain.values()) < 0.1
    assert loaded["chest"] > 0.9 and loaded["head"] < 0.1 and loaded["feet"] < 0.1


def test_threads_share_the_network_without_mixing_their_walks():
    registered = [register_frames(side_walk(person)) for person in (1, 2, 3)] * 10
    with ThreadPoolExecutor(6) as pool:
        together = [one.wholes for one in pool.map(predict, registered)]
    assert np.array_equal(together, [predict(one).wholes for one in registered])


@pytest.mark.parametrize(
    "conditions",
    [{"pace": 0.6}, {"pace": 1.25}, {"limp": 1}, {"bag": True}, {"fps": 5}, {"heading_deg": 90, "fps": 6}],
    ids=str,
)
def test_every_kind_of_walk_passes(conditions):
    assert min(seen(walk(person, **conditions)).walking for person in (1, 2)) > 0.5


@pytest.mark.parametrize("height_px", [26, 40])
def test_a_tiny_walker_passes(height_px):
    step = round(np.ptp(walk(1).silhouettes.boxes[0, [1, 3]]) / height_px)
    assert seen(redrawn(walk(1), lambda mask, _: mask[::step, ::step])).walking > 0.5


def test_an_upside_down_clip_is_refused_at_intake():
    with pytest.raises(InputError, match=r"not a walking person.*upside down"):
        walks_in(Clip(walker()[:, ::-1]))


def test_hopping_with_the_feet_together_is_refused():
    shapes = Silhouettes.from_masks(walker())
    upright = int(np.argmin(shapes.boxes[:, 2] - shapes.boxes[:, 0]))
    masks = [moved(walker()[upright], 2 * n - 40, -9 * abs(np.sin(np.pi * n / 13))) for n in range(len(shapes))]
    hops = replace(walk(1).take(slice(len(masks))), silhouettes=Silhouettes.from_masks(masks))
    with pytest.raises(InputError, match="is not walking"):
        check_walking(hops)
