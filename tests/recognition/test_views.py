"""Judging a clip's view, and keeping it from passing for likeness."""

import functools
from dataclasses import replace

import numpy as np
import pytest

import gaitprint
from gaitprint.core.camera import Camera
from gaitprint.matching.choice import choose
from gaitprint.motion.viewpoint import viewpoint_deg
from gaitprint.recognition.conditions import view_of
from gaitprint.simulation import Route, filmed_walk, perform, side_walk
from tests.matching.circuits import circuit, probe
from tests.matching.simulated import hull_walk


@functools.cache
def seen(person, turn_deg=0, elevation_deg=0, take=0, distance_m=6):
    elevation = np.radians(elevation_deg)
    centre_m = (0, -distance_m * np.cos(elevation), 1 + distance_m * np.sin(elevation))
    camera = Camera.looking_at("c", (320, 240), 384, centre_m=centre_m, target_m=(0, 0, 1))
    performance = perform(person, take, route=Route(heading_deg=turn_deg, length_m=4))
    return replace(filmed_walk(performance, camera, fps=15), camera=None)


@pytest.mark.parametrize("planted", [(0, 0), (0, 25), (45, 0), (30, 20), (90, 15)])
def test_a_planted_view_is_recovered(planted):
    assert viewpoint_deg(seen(1, *planted)) == pytest.approx(planted, abs=6)


def test_where_the_walker_hardly_travels_the_network_still_tells_the_view():
    short = side_walk(1).take(slice(28))
    assert np.isnan(viewpoint_deg(short)).all() and view_of(short) == pytest.approx((0, 5), abs=12)


def test_a_long_lens_does_not_hide_the_turn():
    camera = Camera.looking_at("c", (320, 240), 1900, centre_m=(0, -30, 1.5), target_m=(0, 0, 1))
    walk = replace(filmed_walk(perform(1, route=Route(heading_deg=50, length_m=4)), camera, fps=15), camera=None)
    assert viewpoint_deg(walk)[0] < 25 and view_of(walk)[0] == pytest.approx(50, abs=10)


def enrolled(walks, path):
    for person, walk in enumerate(walks):
        gaitprint.enroll(path, f"p{person}", walk)
    return gaitprint.Identifier(path)


def test_no_stranger_matches_the_one_person_who_was_enrolled_from_their_view(tmp_path):
    identifier = enrolled([seen(0, 30, 20), *map(seen, range(1, 12))], tmp_path / "g")
    for result in (identifier.rank([seen(person, 30, 20)]) for person in range(20, 24)):
        assert (result.candidates[0].name, result.decision) == ("p0", "unknown")
        assert [notice.kind for notice in result.notices] == ["conditions"]
        assert "only 1 of 12 people were enrolled from this clip's view (about" in result.warnings[0]
    with pytest.raises(gaitprint.InputError, match="only 1 of 12"):
        gaitprint.verify(tmp_path / "g", "p0", seen(20, 30, 20))
    assert identifier.rank([seen(3, take=1)]).decision == "match"
    assert gaitprint.verify(tmp_path / "g", "p0", seen(0, take=1)).log10_lr >= -0.3, "another view clears no one"


def test_no_cohort_makes_the_front_comparable_with_the_side(tmp_path):
    enrolled(map(seen, range(12)), tmp_path / "g")
    cohort = [seen(person, 88) for person in range(20, 25)]
    with pytest.raises(gaitprint.InputError, match="p0 was not enrolled from anywhere near"):
        gaitprint.verify(tmp_path / "g", "p0", seen(0, 88, take=1), cohort=cohort)


def test_a_pace_outside_the_validation_is_a_limit(tmp_path):
    enrolled(map(seen, range(12)), tmp_path / "g")
    usual = seen(0, take=1)
    for walk, expected in ((usual, False), (replace(usual, times=1.8 * usual.times), True)):
        limits = gaitprint.verify(tmp_path / "g", "p0", walk).limits
        assert any("steps a minute" in limit for limit in limits) == expected


def test_a_circuit_counts_for_all_its_views_and_as_one_walk(tmp_path):
    identifier = enrolled([circuit(1), *map(seen, range(2, 13))], tmp_path / "g")
    for result in (identifier.rank(probe(person, *route)) for person in (20, 21) for route in [(50,), (45, 90)]):
        assert result.decision == "unknown"
        assert result.candidates[0].name != "p0" or "only 1 of 12 people were enrolled from" in result.warnings[0]
    for heading_deg in 50, 90:
        with pytest.raises(gaitprint.InputError, match="only 1 of 12"):
            gaitprint.verify(tmp_path / "g", "p0", probe(20, heading_deg))
    assert not identifier.rank([seen(3, take=1)]).comparison.trials


def test_side_views_of_a_3d_gallery_weigh_an_uncalibrated_clip_only_from_near_the_level_side(tmp_path):
    enrolled([hull_walk(1), hull_walk(2)], tmp_path / "g")
    identifier = gaitprint.Identifier(tmp_path / "g", method="hull-sideview")
    assert not identifier.rank([seen(1)]).notices
    for walk in seen(1, 0, 35), seen(1, 80, 0):
        (warning,) = identifier.rank([walk]).warnings
        assert "was not enrolled from anywhere near" in warning and "--camera" in warning


@pytest.mark.parametrize(
    ("kinds", "calibrated", "in_3d", "expected"),
    [
        ("2 2", True, False, ("Fusion", {False})),
        ("23 2", True, False, ("Fusion", {False})),
        ("23 23", False, False, ("Fusion", {False})),
        ("23 23", True, False, ("HullFit", {True})),
        ("23 3", False, False, ("HullFit", {True})),
        ("23 23", False, True, ("HullSideview", {True})),
        ("2 2", False, True, ("HullSideview", {False})),
    ],
)
def test_auto_takes_a_kind_of_walk_that_everyone_has(kinds, calibrated, in_3d, expected):
    enrolled = [(f"p{person}", kind == "3") for person, own in enumerate(kinds.split()) for kind in own]
    matcher, used = choose("auto", enrolled, calibrated_probe=calibrated, probe_in_3d=in_3d)
    assert (type(matcher).__name__, used) == expected
