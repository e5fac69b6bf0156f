"""A rig from a walker: planted cameras and clocks, with joints as noisy and as often swapped as a pose model's."""

import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
from typer.testing import CliRunner

import gaitprint
from gaitprint.cli.app import app
from gaitprint.core.camera import Camera
from gaitprint.core.errors import InputError
from gaitprint.formats.cameras import read_rig, write_rig
from gaitprint.formats.packing import pack_walk, unpack_walk
from gaitprint.geometry.calibration.walker.floor import moved
from gaitprint.geometry.calibration.walker.joints import LIMB_OF_JOINT, Joints
from gaitprint.geometry.calibration.walker.priors import usual_lens
from gaitprint.geometry.calibration.walker.rig import RigRecording, rig_from_walker
from gaitprint.simulation import Route, perform, silhouettes, write_clip
from gaitprint.simulation.routes import resampled
from tests.matching.simulated import camera_walk

PLACES = {"a": (330, (4.4, 2.1, 1.2)), "b": (380, (-2.6, 4.5, 2.2)), "c": (300, (-0.8, -4.4, 1.7))}
RIG = tuple(Camera.looking_at(n, (480, 300), f, centre_m=at, target_m=(0, 0, 0.9)) for n, (f, at) in PLACES.items())
LENSES = tuple(usual_lens(camera.name, camera.size) for camera in RIG)
EIGHT, LINE = perform(1, route=Route(20, 8, weave_deg=138)), perform(1, route=Route(20, 4))
STARTS_S = np.array([-0.43, 0.31, -1.22])


def joints_m(walker, times):
    body, pairs = walker.skeleton, []
    for side, arm, leg in zip((1, -1), body.arms, body.legs, strict=True):
        feet = [leg.ankle_m + leg.foot @ [ahead, 0, -0.05] for ahead in (-0.05, 0.15)]
        ear = body.head_m + body.head @ [0, 0.07 * side, 0]
        pairs.append([ear, arm.shoulder_m, leg.hip_m, arm.elbow_m, arm.wrist_m, leg.knee_m, leg.ankle_m, *feet])
    return resampled(np.transpose(pairs, (2, 1, 0, 3)), walker.progress.times_s, times)


def seen_by(camera, walker, start_s):
    random, times = np.random.default_rng(ord(camera.name)), np.arange(start_s, walker.duration_s, 1 / 15)
    times = times[times >= 0]
    points_m = joints_m(walker, times)
    points_m += random.normal(0, 0.015, points_m.shape)
    swapped = random.random((len(times), 3))[:, LIMB_OF_JOINT] < 0.2
    points_m[swapped] = points_m[swapped][:, ::-1]
    depths_m = (points_m - camera.centre_m) @ camera.rotation[2]
    depths_px = (depths_m / depths_m.mean(axis=(1, 2), keepdims=True) - 1) * camera.matrix[0, 0]
    pixels = camera.project(points_m)
    inside = ((pixels > 0) & (pixels < camera.size)).all(axis=-1)
    points_px = np.concatenate([pixels, depths_px[..., None]], axis=-1)
    return Joints(times - start_s, points_px, 1.0 * inside, silhouettes(walker, camera, times))


def recording(walker, starts_s=STARTS_S):
    return RigRecording(
        "walk", [seen_by(*one) for one in zip(RIG, [walker] * 3, starts_s, strict=True)], not starts_s.any()
    )


def assert_like_the_truth(rig, *, deg, share):
    """In what doesn't depend on the origin: turns and distances between cameras, their heights, and the vertical."""
    for one, true in zip(rig, RIG, strict=True):
        turn = one.rotation @ rig[0].rotation.T @ RIG[0].rotation @ true.rotation.T
        assert np.degrees(np.linalg.norm(cv2.Rodrigues(turn)[0])) < deg
        assert np.degrees(np.linalg.norm(one.rotation[:, 2] - true.rotation[:, 2])) < deg
        gaps_m = [np.linalg.norm(a.centre_m - b.centre_m) for a, b in ((one, rig[0]), (true, RIG[0]))]
        assert gaps_m[0] == pytest.approx(gaps_m[1], rel=share)
        assert one.centre_m[2] == pytest.approx(true.centre_m[2], abs=4 * share)
        assert one.matrix[0, 0] == pytest.approx(true.matrix[0, 0], rel=share)


def test_a_figure_of_eight_gives_poses_lenses_clocks_and_the_floor():
    found = rig_from_walker(LENSES, [recording(EIGHT)], "nothing", EIGHT.stature_m)
    assert_like_the_truth(found.rig, deg=1, share=0.03)
    assert found.fit.offsets_s[0] - found.fit.offsets_s[0, 0] == pytest.approx(STARTS_S[0] - STARTS_S, abs=0.012)
    assert all(camera.to_scale for camera in found.rig)


def test_a_straight_walk_cannot_tell_when_cameras_started():
    with pytest.raises(InputError, match=r"when camera . started.*figure of eight"):
        rig_from_walker(LENSES, [recording(LINE)], "nothing", None)


def test_walks_are_pooled_with_clocks_of_their_own_and_known_lenses_are_kept(caplog):
    lenses = tuple(Camera(camera.name, camera.size, camera.matrix) for camera in RIG)
    walks = [recording(LINE, np.zeros(3)), recording(LINE), recording(EIGHT)]
    found = rig_from_walker(lenses, walks, "lenses", EIGHT.stature_m)
    assert_like_the_truth(found.rig, deg=1, share=0.03)
    assert [camera.matrix[0, 0] for camera in found.rig] == [330, 380, 300]
    assert np.ptp(found.fit.offsets_s, axis=1) == pytest.approx([0, np.ptp(STARTS_S)], abs=0.02)
    assert "this walk is left out" in caplog.text


@pytest.fixture(scope="module")
def floorless():
    return tuple(replace(one, floor=False) for one in moved(RIG, RIG[0].rotation, RIG[0].centre_m, 1))


def test_a_rig_whose_origin_is_a_camera_gets_its_floor_even_from_a_straight_walk(floorless):
    found = rig_from_walker(floorless, [recording(LINE)], "poses", None)
    assert_like_the_truth(found.rig, deg=1.5, share=0.025)
    assert all(camera.floor and camera.to_scale for camera in found.rig)


def test_a_rig_file_in_another_unit_or_of_other_cameras_is_refused(floorless):
    in_step = [recording(EIGHT, np.zeros(3))]
    with pytest.raises(InputError, match="probably not metres"):
        rig_from_walker(moved(floorless, np.eye(3), np.zeros(3), 1000), in_step, "poses", None)
    with pytest.raises(InputError):
        rig_from_walker((floorless[0], floorless[2], floorless[1]), in_step, "poses", None)


def test_a_camera_that_follows_someone_else_is_refused():
    other = seen_by(RIG[2], perform(2, route=Route(100, 7, turn_deg=200, bend_m=7)), 0)
    with pytest.raises(InputError, match="figure of eight"):
        rig_from_walker(LENSES, [RigRecording("walk", [*recording(EIGHT).joints[:2], other], False)], "nothing", None)


def test_videos_give_a_file_that_says_that_its_scale_is_assumed(tmp_path, with_model):
    walker = perform(3, route=Route(20, 5, weave_deg=100))
    for camera in RIG:
        write_clip(tmp_path / "walk" / f"{camera.name}.mp4", walker, camera, fps=12)
    command = ["calibrate", "walker", str(tmp_path / "walk"), "--out", str(tmp_path / "rig.toml"), "--json"]
    result = CliRunner().invoke(app, command, catch_exceptions=False)
    assert [json.loads(line)["to_scale"] for line in result.stdout.splitlines()] == [False] * 3
    rig = read_rig(tmp_path / "rig.toml")
    assert not any(camera.to_scale for camera in rig)
    assert_like_the_truth(moved(rig, np.eye(3), np.zeros(3), walker.stature_m / 1.72), deg=2.5, share=0.06)


def test_masks_are_refused_and_nothing_is_written(tmp_path):
    for camera in RIG:
        write_clip(tmp_path / "walk" / f"{camera.name}.mp4", LINE, camera, colour=False, fps=5)
    with pytest.raises(InputError, match="masks, which show no joints"):
        gaitprint.calibrate_from_walker([tmp_path / "walk"], tmp_path / "rig.toml")
    assert not (tmp_path / "rig.toml").exists()


def test_an_assumed_scale_survives_conversion_and_storage_and_gives_no_metres(tmp_path):
    write_rig(tmp_path / "rig.toml", [replace(camera, to_scale=False) for camera in RIG])
    converted = gaitprint.convert_calibration([tmp_path / "rig.toml"], tmp_path / "new.toml")
    assert not any(one.camera.to_scale for one in converted)
    walk = camera_walk(1)
    found = gaitprint.describe([unpack_walk(pack_walk(replace(walk, camera=replace(walk.camera, to_scale=False))))])
    assert (found.traits.stature_m, found.traits.speed_m_per_s) == (None, None)
    assert "assumed" in found.left_out["stride_m"]
    assert found.traits.stride_over_height
