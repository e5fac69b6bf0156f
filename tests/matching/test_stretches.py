"""Passes with turns, against the simulator's true headings."""

import json
from dataclasses import replace

import numpy as np
import pytest
from typer.testing import CliRunner

import gaitprint
from gaitprint.cli.app import app
from gaitprint.matching.by_stretches import parted
from gaitprint.matching.fusion import Fusion
from gaitprint.motion.direction import walking_direction
from gaitprint.motion.stretches import stretches_of
from gaitprint.motion.views import views_of
from gaitprint.simulation import Route, filmed_walk, perform, side_walk
from tests.matching.circuits import PROBE_CAMERA, circuit, passes_in, probe

FUSION = Fusion()


def test_each_stretch_has_the_true_view_and_the_right_direction():
    performance = perform(1, route=Route(50, 7, turn_deg=100, bend_m=4))
    walk = filmed_walk(performance, PROBE_CAMERA)
    sight = (performance.floor_m(walk.times) - PROBE_CAMERA.centre_m[:2]) @ [1, 1j]
    off_side = performance.heading_rad(walk.times) - np.angle(sight) + np.pi / 2
    stretches = stretches_of(walk)
    assert (stretches[0].frames.start, stretches[-1].frames.stop >= len(walk) - 1) == (0, True)
    for stretch in stretches:
        true_deg = np.degrees(np.arcsin(np.abs(np.sin(off_side[stretch.frames])))).mean()
        assert stretch.turn_deg == pytest.approx(true_deg, abs=12)
        if true_deg < 78:
            assert walking_direction(walk.take(stretch.frames)) == 1


@pytest.mark.parametrize(("heading_deg", "view"), [(0, "side"), (135, "oblique"), (90, "rear"), (270, "front")])
def test_a_straight_pass_stays_whole_and_has_one_view(heading_deg, view):
    (walk,) = probe(1, heading_deg)
    assert (stretches_of(walk), views_of([walk])) == ([], [view])


def test_a_turning_probe_fits_its_walker_better_by_stretches():
    people = range(1, 9)

    def margin(method):
        scorer = method.fit([method.signature(side_walk(one)) for one in people], list(map(str, people)))
        scores = scorer([method.probe_signature(probe(one, 40, 90)[0]) for one in people])
        return np.mean((scores.diagonal() - scores.mean(axis=1)) / scores.std(axis=1))

    assert margin(FUSION) > margin(Fusion(without=("stretches",)))


def test_a_pass_scores_as_its_stretches_do_and_is_explained_throughout():
    walks = [max(circuit(1, "one square"), key=len), side_walk(2), max(circuit(3, "one square"), key=len)]
    known, (walk,) = list(map(FUSION.signature, walks)), probe(1, 40, 90)
    owners = [name for name, one in zip("abc", known, strict=True) for _ in parted(one)]
    probes = [FUSION.probe_signature(walk), FUSION.probe_signature(side_walk(3, 1))]
    apart = FUSION.fit([stretch for one in known for stretch in parted(one)], owners)
    expected = [[apart(parted(one))[:, np.equal(owners, n)].max(axis=1).mean() for n in "abc"] for one in probes]
    scorer = FUSION.fit(known, list("abc"))
    assert scorer(probes) == pytest.approx(np.array(expected), abs=1e-5)
    support = scorer.explain(probes[0], 0)
    assert len(support.frames) == len(support.times) >= len(walk) - 1
    assert sum(support.regions.values()) > sum(scorer.explain(probes[0], 1).regions.values())


def test_list_says_which_views_are_covered(tmp_path):
    gaitprint.enroll(tmp_path / "g", "all", circuit(5, seed=7))
    gaitprint.enroll(tmp_path / "g", "few", side_walk(2))
    (walk,) = passes_in(perform(2, route=Route(270, 3)), PROBE_CAMERA)
    gaitprint.enroll(tmp_path / "g", "few", replace(walk, segmenter=side_walk(2).segmenter))

    def listed(*arguments):
        return CliRunner().invoke(app, ["list", str(tmp_path / "g"), *arguments]).stdout

    rows = [json.loads(line) for line in listed("--views", "--json").splitlines()]
    assert [(row["walks"], row["missing_views"]) for row in rows] == [(1, []), (2, ["oblique", "rear"])]
    assert [json.loads(line)["views"] for line in listed("few", "--json").splitlines()] == [["side"], ["front"]]
    assert "Views covered: side, front. Missing: oblique, rear." in listed("few")
    assert "oblique, rear" in listed("--views")
