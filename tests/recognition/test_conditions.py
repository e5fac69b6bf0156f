"""What a clip shares with one person, other than their gait, is no evidence."""

import json
import math
from dataclasses import replace

import numpy as np
import pytest
from typer.testing import CliRunner

import gaitprint
from gaitprint.cli.app import app
from gaitprint.recognition.condition_mismatch import atypicality
from gaitprint.recognition.conditions import RECORD, in_words, measure
from gaitprint.recognition.occlusion import WholeBodies
from gaitprint.recognition.passes import memory_passes
from gaitprint.recognition.recogniser import Recogniser
from gaitprint.recognition.weight_of_evidence import weigh_evidence
from gaitprint.simulation import perform, side_camera, side_walk, write_clip
from tests.matching.simulated import camera_walk, hull_walk
from tests.recognition.spoiling import CONDITIONS, behind_wall

# Person 32 is a true look-alike of person 30, under any conditions.
STRANGERS = (31, 33, 34, 35)


@pytest.fixture(scope="module")
def gallery(tmp_path_factory):
    path = tmp_path_factory.mktemp("conditions") / "g"
    for person in range(12):
        gaitprint.enroll(path, f"p{person}", side_walk(person))
    return path


def ratio(recogniser, walk, person="named"):
    try:
        return weigh_evidence(recogniser.comparison([walk]), person).log10_lr
    except gaitprint.InputError:
        return math.nan


@pytest.mark.parametrize(("condition", "method"), [("kerb", "auto"), ("fat masks", "auto"), ("floor shadow", "gei")])
def test_strangers_who_share_a_condition_with_one_person_get_no_strong_ratio(gallery, condition, method):
    spoil, settings = CONDITIONS[condition], gaitprint.Settings(gallery, method=method)
    recogniser = Recogniser.for_person(settings, "named", [spoil(side_walk(30))])
    for walk in (spoil(side_walk(person)) for person in STRANGERS):
        assert not ratio(recogniser, walk) > 1
        assert recogniser.rank([walk]).decision == "unknown"


def test_a_shared_load_is_named_and_a_cohort_that_shares_it_too_lets_the_evidence_count(gallery):
    def loaded(person, take=0):
        return CONDITIONS["rucksack"](side_walk(person, take))

    settings = gaitprint.Settings(gallery)
    with pytest.raises(gaitprint.InputError, match=r"differ from the other people's in the same way \(chest\)"):
        Recogniser.for_person(settings, "named", [loaded(30)]).verify("named", loaded(30, 1))
    settings = replace(settings, cohort=[loaded(person) for person in range(40, 51)])
    recogniser = Recogniser.for_person(settings, "named", [loaded(30)])
    result = recogniser.verify("named", loaded(30, 1))
    assert result.log10_lr > 0.5 and result.reference.description == "the 11 people of the cohort"
    assert not any(ratio(recogniser, loaded(person)) > 0.5 for person in STRANGERS)


def test_a_segmenter_that_only_the_named_person_shares_withholds_the_ratio(gallery):
    own, clip = (replace(side_walk(30, take), segmenter="person") for take in (0, 1))
    with pytest.raises(gaitprint.InputError, match="only 1 of 13 people were enrolled with a segmenter like"):
        Recogniser.for_person(gaitprint.Settings(gallery), "named", [own]).verify("named", clip)


@pytest.mark.parametrize("share", [0, 0.1, 0.2, 0.35])
def test_a_planted_wall_is_measured(share):
    whole = np.concatenate([measure(side_walk(person)) for person in range(12)]).view(np.recarray)
    walk = behind_wall(share, side_walk(20)) if share else side_walk(20)
    assert WholeBodies(whole).hidden_share(measure(walk)) == pytest.approx(share, abs=0.04)


def test_a_load_is_named_among_the_conditions(gallery):
    loaded = CONDITIONS["rucksack"](side_walk(3, 1))
    assert in_words(measure(side_walk(3, 1)))["load"] == "none seen" and "chest" in in_words(measure(loaded))["load"]
    assert any("seems to carry something" in limit for limit in gaitprint.verify(gallery, "p3", loaded).limits)


def test_hidden_legs_are_left_out_of_everyones_walk_whichever_side_has_them(gallery):
    result = gaitprint.verify(gallery, "p3", behind_wall(0.3, side_walk(3, 1)))
    assert result.log10_lr > 1 and any("was left out of everyone's" in limit for limit in result.limits)
    assert gaitprint.verify(gallery, "p4", behind_wall(0.3, side_walk(3, 1))).log10_lr >= math.log10(0.5)
    recogniser = Recogniser.for_person(gaitprint.Settings(gallery), "named", [behind_wall(0.3, side_walk(30))])
    assert ratio(recogniser, side_walk(30, 1)) > 1


def test_only_a_departure_that_both_walks_share_counts():
    def found(*loads):
        """The clip, the known walk and then other people carry these shares of a load."""
        passes = np.zeros(22, RECORD).view(np.recarray)
        appearances = np.random.default_rng(0).normal(100, 10, passes.appearance.shape)
        appearances[: len(loads), :, 8:10] += 60 * np.reshape(loads, (-1, 1, 1, 1))
        passes.appearance = appearances
        return atypicality(passes[:1], passes[1:2], passes[2:])

    # The load's squares over the noise's.
    assert (found(1, 1).shared, found(1, 1).where) == (pytest.approx(36 / 8, rel=0.2), "hips")
    assert max(found(*loads).shared for loads in ((1, 0), (0, 1), (1, -1))) < 0.2
    assert found(1, 1, 1, 1, 1).shared > 3, "a few more people with the load change little"


def test_a_cohort_is_read_from_clips_and_lists_and_never_holds_the_walker(gallery, tmp_path):
    clip, *others = (
        str(write_clip(tmp_path / f"{person}.mkv", perform(person, 1), side_camera(), colour=False))
        for person in (3, 41, 42, 43)
    )
    (tmp_path / "walks.csv").write_text("path\n41.mkv\n42.mkv\n3.mkv\nmissing.mkv\n")
    before, listed = gaitprint.list_people(gallery), str(tmp_path / "walks.csv")
    (result,) = gaitprint.identify(gallery, clip, cohort=[listed, others[2], others[0]])
    assert len(result.comparison.index.cohort) == 3 and [notice.kind for notice in result.notices] == ["cohort"]
    plain = [gaitprint.identify(gallery, walk, top=12)[0].candidates for walk in (clip, *others)]
    own, *theirs = ({one.name: one.score for one in ranking}["p3"] for ranking in plain)
    assert result.candidates[0].score == pytest.approx(own - 3 / 5 * np.mean(theirs), abs=1e-4)
    report = tmp_path / "report.html"
    arguments = ["verify", str(gallery), "p3", clip, "--cohort", listed, "--json", "--report", str(report)]
    assert json.loads(CliRunner().invoke(app, arguments).stdout)["log10_lr"] > 1
    assert f"--cohort={listed}" in report.read_text("utf-8") and gaitprint.list_people(gallery) == before


def test_a_calibration_that_gives_another_stature_is_reported(tmp_path):
    for person in (1, 2):
        gaitprint.enroll(tmp_path / "g", f"p{person}", hull_walk(person))
    probe = camera_walk(1)
    scaled = replace(probe.camera, translation_m=probe.camera.translation_m * 1.2)
    (sound,), (tall,) = (
        gaitprint.identify(tmp_path / "g", replace(probe, camera=one), options=gaitprint.ReadOptions(camera=one))
        for one in (probe.camera, scaled)
    )
    assert not sound.notices and [notice.kind for notice in tall.notices] == ["stature"]


def test_a_likeness_to_the_one_3d_walk_with_a_rucksack_is_withheld():
    known = [one for person in (1, 2, 3, 4) for one in memory_passes([hull_walk(person)], f"p{person}")]
    clip = camera_walk(5, bag=True)
    settings = gaitprint.Settings(None, gaitprint.ReadOptions(camera=clip.camera))
    result = Recogniser(settings, [*known, *memory_passes([hull_walk(5, bag=True)], "named")]).rank([clip])
    assert result.candidates[0].name == "named" and "as with a load or a coat" in result.warnings[0]
