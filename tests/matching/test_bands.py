from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from gaitprint.core.runs import Silhouettes
from gaitprint.matching.bands.matcher import Bands
from gaitprint.matching.support import Explains
from gaitprint.motion.box_smoothing import smooth_boxes
from gaitprint.motion.period import step_period
from gaitprint.simulation import Route, filmed_walk, perform, side_camera

PEOPLE = range(1, 9)
BANDS = Bands()


@cache
def walk(person, take=0, heading_deg=0, fps=25, **conditions):
    performance = perform(person, take, route=Route(heading_deg=heading_deg, length_m=4), **conditions)
    return filmed_walk(performance, side_camera(), fps=fps)


@cache
def scorer(matcher=BANDS):
    """One walk a person."""
    return matcher.fit([matcher.signature(walk(person)) for person in PEOPLE], [str(person) for person in PEOPLE])


def scores(probes, matcher=BANDS):
    return scorer(matcher)([matcher.signature(probe) for probe in probes])


def recognised(probes, matcher=BANDS):
    return (scores(probes, matcher).argmax(axis=1) == np.arange(len(PEOPLE))).sum()


def redrawn(original, change):
    masks = (original.silhouettes.mask(index, original.frame_size) for index in range(len(original)))
    return replace(original, silhouettes=Silhouettes.from_masks(change(mask, n) for n, mask in enumerate(masks)))


@pytest.mark.parametrize(
    "conditions",
    [{"heading_deg": 180}, {"bag": True}, {"day": 1}, {"pace": 1.1}, {"fps": 6}, {"fps": 60}],
    ids=str,
)
def test_people_are_recognised_in_other_conditions(conditions):
    assert recognised([walk(person, 1, **conditions) for person in PEOPLE]) == len(PEOPLE)


def test_standing_the_walker_upright_defeats_a_bag_and_a_rolled_camera():
    def rolled(mask, _):
        return np.array([np.roll(line, round((row - 120) * 0.08)) for row, line in enumerate(mask)])

    probes = [redrawn(walk(person, 1, bag=True), rolled) for person in PEOPLE]
    assert recognised(probes) == len(PEOPLE) > recognised(probes, Bands(without=("upright",)))


@pytest.mark.parametrize("heading_deg", [0, 30, 135, 300])
def test_the_view_is_measured_from_growth_and_travel(heading_deg):
    oblique = walk(1, heading_deg=heading_deg)
    track = smooth_boxes(oblique, oblique.times / step_period(oblique))
    assert np.degrees(track.obliquity) == pytest.approx(abs((heading_deg + 90) % 180 - 90), abs=5)


def test_an_oblique_view_is_turned_towards_the_side():
    probes = [walk(person, 1, heading_deg=35) for person in PEOPLE]
    assert np.trace(scores(probes)) > 1.04 * np.trace(scores(probes, Bands(without=("side-on",))))
    assert recognised(probes) >= 6


def test_a_lopsided_scene_matters_less_between_the_front_and_the_rear():
    def with_a_hole(mask, _):
        rows, columns = np.nonzero(mask)
        top, height, middle = rows.min(), np.ptp(rows), int(columns.mean())
        mask[top + height // 4 : top + height // 2, middle - height // 12 : middle] = 0
        return mask

    def gap(matcher):
        front, rear = (matcher.signature(redrawn(walk(1, heading_deg=way), with_a_hole)) for way in (90, 270))
        return np.linalg.norm(front["step"] - rear["step"].astype(float))

    assert gap(BANDS) < 0.6 * gap(Bands(without=("symmetric",)))


def test_tight_crops_and_untimed_frames_score_like_clean_masks():
    probes = [walk(person, 1) for person in PEOPLE]
    crops = [
        replace(one, silhouettes=Silhouettes.from_masks(map(one.silhouettes.crop, range(len(one))))) for one in probes
    ]
    untimed = [replace(one, times=np.rint(one.times * 25), timed=False) for one in probes]
    assert recognised(crops) == len(PEOPLE)
    np.testing.assert_allclose(scores(crops), scores(probes), atol=0.25)
    np.testing.assert_allclose(scores(untimed), scores(probes), atol=0.01)


def test_a_high_speed_recording_is_thinned():
    probe = walk(1, 1, fps=240)
    assert len(scorer().explain(BANDS.probe_signature(probe), 0).times) < 100 < 500 < len(probe)
    np.testing.assert_allclose(scores([probe]), scores([walk(1, 1)]), atol=0.1)


def test_one_cycle_is_enough():
    assert recognised([walk(person, 1).take(slice(20, 52)) for person in PEOPLE]) == len(PEOPLE)


def test_a_passer_by_is_weighed_out_and_supports_no_one():
    probe = walk(1, 1)
    spoilt = redrawn(probe, lambda mask, frame: mask | np.roll(mask, -22, axis=1) * (30 <= frame < 40))
    unweighed = Bands(without=("frame-weights",))
    assert scores([spoilt])[0, 0] > 0.9 * scores([probe])[0, 0] > scores([spoilt], unweighed)[0, 0]
    support = scorer().explain(BANDS.probe_signature(spoilt), 0)
    np.testing.assert_array_equal(support.times, probe.times)
    assert support.frames[30:40].max() < 0.1 * support.frames.mean()


def test_support_comes_from_the_regions_that_are_the_candidates():
    own, other = (BANDS.probe_signature(walk(person, 1, bag=person == 1)) for person in (1, 2))
    assert isinstance(scorer(), Explains)
    regions = scorer().explain(own, 0).regions
    assert min(regions["head"], regions["thighs"]) > 2 * abs(regions["chest"])
    assert scorer().explain(other, 0).frames.mean() < 0.3 * scorer().explain(other, 1).frames.mean()


@pytest.mark.parametrize("takes", [(0,), (0, 0), (0, 2, 3)])
def test_a_gallery_of_one_person(takes):
    alone = BANDS.fit([BANDS.signature(walk(1, take)) for take in takes], ["p01"] * len(takes))
    own, *others = alone([BANDS.signature(walk(person, 1)) for person in PEOPLE]).max(axis=1)
    assert own > max(others)
    assert min(alone.explain(BANDS.probe_signature(walk(1, 1)), 0).regions.values()) > 0


def test_a_gallery_beyond_the_sample_scores_alike_in_any_order():
    random = np.random.default_rng(0)
    real = [BANDS.signature(walk(person)) for person in PEOPLE]
    halves = random.integers(len(real), size=(600, 2))
    blends = [
        real[one] | {"step": real[one]["step"] // 2 + np.roll(real[other]["step"], 1, 1) // 2} for one, other in halves
    ]
    gallery, people = real + blends, [f"p{number:03d}" for number in range(608)]
    probes = [BANDS.signature(walk(person, 1)) for person in PEOPLE]
    result = BANDS.fit(gallery, people)(probes)
    assert result.argmax(axis=1).tolist() == list(range(len(PEOPLE)))
    np.testing.assert_allclose(BANDS.fit(gallery[::-1], people[::-1])(probes)[:, ::-1], result, atol=1e-3)


def test_a_signature_takes_under_four_kilobytes():
    assert sum(array.nbytes for array in BANDS.signature(walk(1)).values()) < 4000


def test_clean_and_ragged_probes_share_one_scale():
    random = np.random.default_rng(0)
    clean = [walk(person, 1) for person in PEOPLE]
    ragged = redrawn(clean[0], lambda mask, _: mask * (random.random(mask.shape) > 0.3))
    result = scores([ragged, *clean[1:]])
    assert np.diag(result).min() > result[~np.eye(len(PEOPLE), dtype=bool)].max()
