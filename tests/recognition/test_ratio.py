import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from gaitprint.features.framing import height_px
from gaitprint.motion.period import frame_interval
from gaitprint.recognition.camera_setup import CameraSetup, Placement
from gaitprint.recognition.conditions import measure
from gaitprint.recognition.decision import false_match_probability, student_tail
from gaitprint.recognition.ranking import best_by_label, pool_passes
from gaitprint.recognition.ratio import (
    Spread,
    in_words,
    log10_bounds,
    log10_lr,
    normalised_among,
    normalised_score,
)
from gaitprint.simulation import side_walk
from tests.matching.simulated import camera_walk, hull_walk


def is_match(scores, rate, deviation=None):
    *others, best = np.sort(scores)
    return false_match_probability(best, np.array(others), deviation and Spread(deviation)) <= rate


@given(st.floats(-5, 40), st.integers(2, 60))
def test_student_tail_agrees_with_scipy(t, freedom):
    assert student_tail(t, freedom) == pytest.approx(stats.t.sf(t, freedom), rel=1e-3)


@pytest.mark.parametrize("people", [10, 30, 1000])
def test_strangers_are_called_a_match_no_more_often_than_stated(people):
    strangers = np.random.default_rng(people).normal(size=(2000, people))
    rate = np.mean([is_match(scores, 0.05) for scores in strangers])
    assert rate < 0.06
    assert rate > 0.03 or people > 20


def test_a_heavy_tail_in_a_large_gallery_raises_no_more_alarms():
    strangers = np.random.default_rng(0).exponential(size=(1000, 500))
    assert np.mean([is_match(scores, 0.05, 1.0) for scores in strangers]) < 0.065


def test_a_spread_that_is_known_from_rendered_walks_keeps_the_stated_rate():
    random = np.random.default_rng(0)
    spread = Spread.of(list(random.normal(size=(60, 14))), rendered=True)
    chances = [
        false_match_probability(scores[-1], scores[:-1], spread) for scores in np.sort(random.normal(size=(2000, 15)))
    ]
    assert 0.02 < np.mean(np.array(chances) <= 0.05) < 0.06


def test_a_clear_lead_is_a_match_unless_someone_else_has_one_too():
    scores = np.append(np.random.default_rng(0).normal(size=9), 12)
    assert is_match(scores, 0.01)
    assert not is_match(np.zeros(12), 0.01)
    assert not is_match(np.append(scores, 11.5), 0.01, 1.0)


def test_leads_among_equals_leaving_each_out():
    scores = np.random.default_rng(0).normal(5, 2, 12)
    slow = [(scores[i] - np.delete(scores, i).mean()) / np.delete(scores, i).std(ddof=1) for i in range(12)]
    assert normalised_among(scores) == pytest.approx(slow)


@given(st.lists(st.floats(-3, 1e12), max_size=20), st.integers(10, 5000))
def test_ratios_are_finite_bounded_and_never_fall_as_the_lead_grows(genuine_scores, people):
    ratios = log10_lr(np.array([-np.inf, *np.linspace(-4, 20, 49), np.inf]), people, np.array(genuine_scores))
    least, most = log10_bounds(people)
    assert ((least <= ratios) & (ratios <= most)).all()
    assert np.diff(ratios).min() > -0.02


def test_other_people_average_a_ratio_of_at_most_about_one():
    """Any sound likelihood ratio has a mean of 1 where the other proposition holds."""
    scores = np.random.default_rng(0).normal(size=(40000, 21))
    ratios = 10 ** log10_lr(normalised_score(scores[:, 0], scores[:, 1:]), 20, np.array([6.0, 8, 10]))
    assert 0.2 < ratios.mean() < 1.1


def test_a_reference_that_hardly_tells_people_apart_gives_weak_evidence():
    ratios = log10_lr(np.array([0.0, 9.0]), 100, np.array([0.5, 1, 1.5]))
    assert np.abs(ratios).max() < 0.6


def test_a_clip_whose_scores_all_lie_close_earns_no_larger_lead_by_that():
    scores = np.array([-1.0, 0, 1])
    assert normalised_score(5, scores, 1) == normalised_score(5, scores, 0.1) == 5
    assert normalised_score(0.05, scores / 100, 1) < 0.1


def test_words():
    assert "moderate support for the same person" in in_words(1.5)
    assert "weak support for another person" in in_words(-0.8)
    assert "neither" in in_words(0.1)


def test_passes_pool_and_people_take_their_best_walk():
    pooled = pool_passes(np.array([[1, 5, -np.inf, -np.inf], [3, 1, 7, -np.inf]]))
    assert pooled.tolist() == [2, 3, 7, -np.inf]
    names, best = best_by_label(pooled, ["b", "a", "b", "c"])
    assert (names, best.tolist()) == (["b", "a", "c"], [7, 3, -np.inf])


def test_reference_walks_take_on_the_probes_rate_size_and_camera():
    probe = side_walk(1, fps=10)
    flat = CameraSetup.of(measure(probe)).imitated(camera_walk(2))
    assert (frame_interval(flat), height_px(flat)) == pytest.approx((0.1, height_px(probe)), rel=0.18)
    far = camera_walk(1, "cctv")
    filmed = CameraSetup.of(measure(far), Placement.of(far)).imitated(hull_walk(1))
    assert filmed.camera is far.camera
    assert height_px(filmed) == pytest.approx(height_px(far), rel=0.13)
