from dataclasses import replace

import cv2
import numpy as np
import pytest

from gaitprint.core.runs import Silhouettes
from gaitprint.geometry.projection import project_hulls
from gaitprint.matching.fit.matcher import HullFit
from gaitprint.matching.fit.outlines import Outlines
from gaitprint.matching.fit.posing import Refiner, body_poses, fit_alignment, initial_alignment
from gaitprint.matching.fit.template import Template, template_arrays
from gaitprint.motion.camera_gait import camera_gait
from gaitprint.simulation import filmed_walk, perform
from tests.matching.simulated import CAMERAS, STRAIGHT, camera_walk, hull_walk

PEOPLE = range(1, 7)


@pytest.fixture(scope="module")
def scorer():
    return HullFit().fit([template_arrays(hull_walk(person)) for person in PEOPLE], [f"p{n}" for n in PEOPLE])


def best_person(scorer, walk):
    return PEOPLE[scorer([HullFit().probe_signature(walk)]).argmax()]


def overlap(one, other, index, size=(640, 480)):
    first, second = one.silhouettes.mask(index, size), other.silhouettes.mask(index, size)
    return (first & second).sum() / (first | second).sum()


@pytest.mark.parametrize("grown_px", [0, 3])
def test_offsets_recover_a_planted_outline(grown_px):
    template, camera, phase = Template.of(template_arrays(hull_walk(1))), CAMERAS["side"], np.array([8])
    pose = body_poses(np.array([[0, 0, 0.92]]), np.array([np.pi / 2]), np.zeros((1, 3)))
    hulls, posed = template.posed(pose, phase)
    mask = project_hulls(template.hulls, camera, frames=hulls, poses=posed).mask(0, camera.size)
    grown = cv2.distanceTransform(1 - mask, cv2.DIST_L2, cv2.DIST_MASK_PRECISE) <= grown_px
    outlines = Outlines.of(Silhouettes.from_masks([grown]), camera)
    offsets_px = outlines.offsets_px(template, pose, phase) / outlines.windows[0, 2]
    assert offsets_px.mean() == pytest.approx(-grown_px, abs=0.5)


def test_a_replayed_template_walks_in_step_with_its_walk():
    walk, camera = hull_walk(1), CAMERAS["side"]
    hulls, poses = HullFit().replayed(walk, template_arrays(walk))
    true = filmed_walk(perform(1, route=STRAIGHT), camera, fps=20)
    drawn = replace(true, silhouettes=project_hulls(hulls, camera, poses=poses[:, :3]))
    assert len(true) == len(walk)
    assert np.quantile([overlap(true, drawn, index) for index in range(len(true))], 0.1) > 0.7


def test_posing_recovers_a_wrong_start_and_the_stature():
    walk, template = camera_walk(2, "side", "veer"), Template.of(template_arrays(hull_walk(2)))
    true = initial_alignment(walk, camera_gait(walk), 30)
    wrong = replace(true, pivots_m=true.pivots_m + np.array([0.1, 0.04, 0.03]), phases=true.phases + 18)
    fitted, _ = fit_alignment(wrong, [template], foot_is_given=False)
    fitted = Refiner.at(wrong, fitted, [template]).refined(fitted, [template], 2)
    assert np.abs(fitted.offsets_px([template])).mean() < 0.5 * np.abs(wrong.offsets_px([template])).mean()
    assert np.median(np.abs((fitted.phases - true.phases + 16) % 32 - 16)) <= 1
    assert np.median(fitted.statures_m()) == pytest.approx(perform(2).stature_m, abs=0.03)


@pytest.mark.parametrize(("person", "camera"), [(1, "side"), (2, "rear"), (3, "cctv")])
def test_a_turn_is_recognised_from_any_camera(scorer, person, camera):
    assert best_person(scorer, camera_walk(person, camera, "turn")) == person


def test_a_calibration_ten_pixels_off_changes_no_first_rank(scorer):
    walk = camera_walk(4, "cctv", "veer")
    tilted = cv2.Rodrigues(np.array([10 / walk.camera.matrix[0, 0], 0, 0]))[0]
    rough = replace(
        walk.camera, rotation=tilted @ walk.camera.rotation, translation_m=tilted @ walk.camera.translation_m
    )
    assert best_person(scorer, replace(walk, camera=rough)) == 4


def test_support_and_renderings_tell_the_walker_from_another(scorer):
    walk = camera_walk(5)
    probe = HullFit().probe_signature(walk)
    right, wrong = scorer.explain(probe, 4), scorer.explain(probe, 0)
    assert sum(right.regions.values()) > 0 > sum(wrong.regions.values())
    assert sum(right.regions.values()) == pytest.approx(right.frames.mean(), rel=1e-3)
    drawn = scorer.rendered(probe, 4)
    seen = walk.take(np.isin(walk.times, drawn.times))
    assert np.mean([overlap(seen, drawn, index) for index in range(len(drawn))]) > 0.8


def test_a_shortlist_keeps_the_first_rank_and_scores_everyone():
    walks = [template_arrays(hull_walk(person)) for person in PEOPLE]
    others = [walks[n % 5 + 1] | {"stature_m": np.array(1.5 + n / 100)} for n in range(40)]
    shortlisting = HullFit(shortlist=16).fit([*others, walks[0]], [f"p{n}" for n in range(41)])
    (scores,) = shortlisting([HullFit().probe_signature(camera_walk(1))])
    assert scores.argmax() == 40
    assert np.isfinite(scores).all()


def test_a_slow_first_step_counts_as_one():
    walk = camera_walk(2, "rear")
    gait = camera_gait(walk)
    keys = gait.mid_stance_times[1:] - np.eye(len(gait.mid_stance_times) - 1)[0] * 0.7 * gait.step_period
    slow = replace(gait, mid_stance_times=keys, left_foot_passes=gait.left_foot_passes[1:])
    slip = initial_alignment(walk, slow, 30).phases[-1] - initial_alignment(walk, gait, 30).phases[-1]
    assert abs((slip + 16) % 32 - 16) <= 1
