"""One camera from a walker's silhouettes: planted cameras, and probes that come without one."""

from dataclasses import replace

import numpy as np
import pytest

import gaitprint
from gaitprint.core.camera import Camera
from gaitprint.core.errors import InputError
from gaitprint.formats.cameras import read_camera
from gaitprint.motion.self_calibration import estimate_camera, measured_camera
from gaitprint.simulation import Route, filmed_walk, perform, write_clip
from tests.matching.simulated import camera_walk, hull_walk

CAMERA = Camera.looking_at("hall", (480, 360), 380, centre_m=(0, -5.5, 2.8), target_m=(0, 0, 0.7))
SQUARE = [
    Route(30 + 90 * side, 4, (1.5 * np.sin(at), -1.5 * np.cos(at)))
    for side, at in enumerate(np.radians([30, 120, 210, 300]))
]


def passes(people, camera=CAMERA):
    walks = (
        filmed_walk(perform(person, route=route), camera, fps=15) for person, route in zip(people, SQUARE, strict=False)
    )
    return [replace(walk, camera=None) for walk in walks]


def tilt_error_deg(camera):
    return np.degrees(np.linalg.norm(camera.rotation[:, 2] - CAMERA.rotation[:, 2]))


def test_a_square_and_a_height_give_a_camera_that_measures_someone_else(tmp_path):
    clips = [
        write_clip(tmp_path / f"{i}.mp4", perform(1, route=r), CAMERA, colour=False, fps=15)
        for i, r in enumerate(SQUARE)
    ]
    (found,) = gaitprint.calibrate_from_walker(clips, tmp_path / "hall.toml", height_m=perform(1).stature_m)
    camera = read_camera(f"{tmp_path}/hall.toml:hall")
    assert tilt_error_deg(camera) < 2 * found.tilt_std_deg < 3
    assert camera.matrix[0, 0] == pytest.approx(380, rel=0.1)
    assert camera.centre_m[2] == pytest.approx(2.8, rel=0.05)
    other = replace(passes([2])[0], camera=camera)
    assert gaitprint.describe([other]).traits.stature_m == pytest.approx(perform(2).stature_m, abs=0.04)


def test_different_people_give_a_camera_without_a_scale():
    camera = measured_camera(passes([1, 2, 3, 4]), None, None).camera
    assert tilt_error_deg(camera) < 2.5
    assert not camera.to_scale


def test_one_straight_pass_knows_its_doubt_and_gives_no_file():
    found = estimate_camera(passes([1]))
    assert tilt_error_deg(found.camera) < 2 * found.tilt_std_deg
    with pytest.raises(InputError, match="four sides of a large square"):
        measured_camera(passes([1]), None, None)


def test_walks_from_two_cameras_are_refused():
    low = Camera.looking_at("low", CAMERA.size, 380, centre_m=(0, -5.5, 1), target_m=(0, 0, 1.5))
    with pytest.raises(InputError, match="no one camera"):
        measured_camera(passes([1] * 4) + passes([1] * 4, low), None, 1.75)


@pytest.fixture(scope="module")
def gallery(tmp_path_factory):
    path = tmp_path_factory.mktemp("3d") / "3d.gallery"
    for person in range(1, 5):
        gaitprint.enroll(path, f"p{person}", hull_walk(person))
    return path


@pytest.mark.parametrize(
    ("person", "camera", "kind"), [(1, "side", "straight"), (2, "cctv", "turn"), (3, "rear", "veer")]
)
def test_auto_names_a_probe_without_a_camera_and_says_so(gallery, person, camera, kind):
    (result,) = gaitprint.identify(gallery, [replace(camera_walk(person, camera, kind), camera=None)])
    assert result.candidates[0].name == f"p{person}"
    assert any("camera was estimated" in notice.text for notice in result.notices)


def test_a_probe_from_a_moving_camera_names_the_other_ways(gallery):
    with pytest.raises(InputError, match=r"camera moves.*--camera.*hull-sideview"):
        gaitprint.identify(gallery, [replace(camera_walk(1), camera=None, camera_moves=True)])
